//! What a web page tells a crawler, and which files it needs, read as a browser would.

use chrono::{DateTime, NaiveDate, NaiveTime};
use foldhash::HashSet;
use html5gum::{StartTag, Token, Tokenizer, naive_next_state};
use url::{Position, Url};

use crate::crawlers::Agent;

pub const MAX_RESOURCES: usize = 1_000;
/// Each link repeats the page's `<base>`, so a small page can spell out gigabytes of URLs.
const MAX_RESOLVED_BYTES: usize = 16 << 20;

/// In `X-Robots-Tag`, any other word before a colon names a crawler.
const RULES_WITH_VALUES: [&str; 4] =
    ["max-image-preview", "max-snippet", "max-video-preview", "unavailable_after"];

#[derive(Debug, PartialEq)]
pub struct Resource {
    pub url: String,
    pub kind: &'static str,
}

/// The values of an answer's `X-Robots-Tag` and `Link` headers.
#[derive(Default)]
pub struct Headers {
    pub robots_tag: Vec<String>,
    pub link: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Page {
    /// Each tag and header that keeps the crawler from indexing the page.
    pub noindex_sources: Vec<String>,
    /// The files that are fetched over HTTP, once each.
    pub resources: Vec<Resource>,
    /// A limit was reached, so `resources` are only the first.
    pub has_more_resources: bool,
}

impl Page {
    /// `now` is in seconds since 1970.
    pub fn read(html: &str, url: &str, headers: &Headers, agent: &Agent, now: i64) -> Page {
        let (mut page, mut base) = (Page::default(), None);
        let mut links: Vec<_> =
            headers.link.iter().flat_map(|list| canonical_links(list)).collect();
        for (tag, style) in start_tags(html) {
            match &tag.name[..] {
                b"base" if base.is_none() => base = attribute(&tag, "href"),
                b"meta" => page.noindex_sources.extend(noindex_tag(&tag, agent, now)),
                _ => {}
            }
            links.extend(links_of(&tag).into_iter().chain(imports(&style)));
        }
        let headers = headers.robots_tag.iter().filter(|rules| says_noindex(rules, agent, now));
        page.noindex_sources.extend(headers.map(|rules| format!("X-Robots-Tag: {rules}")));
        if let Ok(url) = Url::parse(url) {
            page.resolve(
                base.and_then(|base| url.join(&base).ok()).as_ref().unwrap_or(&url),
                &links,
            );
            let home = &url[..Position::BeforePath];
            page.resources.retain(|link| match link.kind {
                "canonical" | "redirect" => link.url != url.as_str(),
                // Another site's frame, such as an advertisement, is no part of the page.
                "frame" => link.url.strip_prefix(home).is_some_and(|path| path.starts_with('/')),
                _ => true,
            });
        }
        page
    }

    fn resolve(&mut self, base: &Url, links: &[Resource]) {
        let (mut written, mut resolved, mut bytes) = (HashSet::default(), HashSet::default(), 0);
        for link in links.iter().filter(|link| written.insert(&link.url)) {
            let Ok(mut url) = base.join(&link.url) else { continue };
            bytes += url.as_str().len();
            url.set_fragment(None);
            let is_new = matches!(url.scheme(), "http" | "https") && resolved.insert(url.clone());
            if resolved.len() > MAX_RESOURCES || bytes > MAX_RESOLVED_BYTES {
                self.has_more_resources = true;
                return;
            }
            if is_new {
                self.resources.push(Resource { url: url.into(), kind: link.kind });
            }
        }
    }
}

/// As a browser that runs no scripts reads them, which is how a crawler first sees a page. A
/// `<style>` comes with its text.
fn start_tags(html: &str) -> impl Iterator<Item = (StartTag<()>, String)> {
    let (mut tokens, mut svg_depth) = (Tokenizer::new(html), 0_usize);
    std::iter::from_fn(move || {
        loop {
            match tokens.next()? {
                Ok(Token::StartTag(tag)) => {
                    svg_depth += usize::from(tag.name == b"svg" && !tag.self_closing);
                    // In HTML `<title/>` opens a title, but in SVG it is a whole one.
                    let has_no_text =
                        tag.name == b"noscript" || (svg_depth > 0 && tag.self_closing);
                    // Otherwise the text of a script or a text area would be read as tags.
                    if let Some(state) = naive_next_state(&tag.name).filter(|_| !has_no_text) {
                        tokens.set_state(state);
                    }
                    let has_style = tag.name == b"style" && !has_no_text;
                    return Some(match has_style.then(|| tokens.next()).flatten() {
                        Some(Ok(Token::String(text))) => {
                            (tag, String::from_utf8_lossy(&text).into())
                        }
                        _ => (tag, String::new()),
                    });
                }
                Ok(Token::EndTag(tag)) if tag.name == b"svg" => {
                    svg_depth = svg_depth.saturating_sub(1)
                }
                _ => {}
            }
        }
    })
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    let value = tag.attributes.get(name.as_bytes())?;
    Some(String::from_utf8_lossy(value.trim_ascii()).into_owned())
}

/// The files that a tag loads, with their URLs as written.
fn links_of(tag: &StartTag<()>) -> Vec<Resource> {
    let value = |name| attribute(tag, name).unwrap_or_default();
    let has_relation =
        |wanted| value("rel").split_whitespace().any(|found| found.eq_ignore_ascii_case(wanted));
    let (kind, urls) = match &tag.name[..] {
        b"script" => ("script", vec![value("src")]),
        b"link" if has_relation("stylesheet") => ("stylesheet", vec![value("href")]),
        b"link" if has_relation("canonical") => ("canonical", vec![value("href")]),
        b"link" if ["icon", "apple-touch-icon"].into_iter().any(has_relation) => {
            ("favicon", vec![value("href")])
        }
        b"link" if has_relation("modulepreload") => ("script", vec![value("href")]),
        b"link" if has_relation("preload") => match value("as").as_str() {
            "style" => ("stylesheet", vec![value("href")]),
            "script" => ("script", vec![value("href")]),
            "image" => ("image", vec![value("href")]),
            _ => return Vec::new(),
        },
        b"img" => ("image", [vec![value("src")], srcset_urls(&value("srcset"))].concat()),
        b"source" if value("src").is_empty() => ("image", srcset_urls(&value("srcset"))),
        b"source" | b"video" => ("video", vec![value("src"), value("poster")]),
        b"iframe" => ("frame", vec![value("src")]),
        b"meta" if value("http-equiv").eq_ignore_ascii_case("refresh") => {
            let content = value("content");
            let target = content.split_once('=').unwrap_or_default().1;
            ("redirect", vec![target.trim_matches([' ', '"', '\'']).to_owned()])
        }
        _ => return Vec::new(),
    };
    urls.into_iter().filter(|url| !url.is_empty()).map(|url| Resource { url, kind }).collect()
}

/// In a `Link` header, such as `<https://a.example/>; rel="canonical"`.
fn canonical_links(list: &str) -> impl Iterator<Item = Resource> {
    let links = list.split('<').filter_map(|link| link.split_once('>'));
    links
        .filter(|(_, rest)| rest.to_lowercase().replace(['"', ' '], "").contains("rel=canonical"))
        .map(|(url, _)| Resource { url: url.into(), kind: "canonical" })
}

fn imports(style: &str) -> impl Iterator<Item = Resource> {
    style.split("@import").skip(1).filter_map(|rule| {
        let rule =
            rule.trim_start().trim_start_matches("url(").trim_start_matches([' ', '"', '\'']);
        let (url, _) = rule.split_once(['"', '\'', ')', ' '])?;
        Some(Resource { url: url.into(), kind: "stylesheet" })
    })
}

/// A URL runs to the next white space and may hold commas. A size runs to the next comma.
fn srcset_urls(srcset: &str) -> Vec<String> {
    let mut expects_url = true;
    let url_in = |word: &str| {
        let url = if expects_url { word } else { word.split_once(',').unwrap_or_default().1 };
        expects_url = word.ends_with(',');
        url.trim_matches(',').to_owned()
    };
    srcset.split_whitespace().map(url_in).collect()
}

fn noindex_tag(tag: &StartTag<()>, agent: &Agent, now: i64) -> Option<String> {
    let (name, rules) = (attribute(tag, "name")?.to_lowercase(), attribute(tag, "content")?);
    let applies = name == "robots" || agent.heeds_tags_for(name.as_bytes());
    (applies && says_noindex(&rules, agent, now))
        .then(|| format!("<meta name=\"{name}\" content=\"{rules}\">"))
}

/// Whether a list such as `nofollow, googlebot: noindex` has a noindex for the crawler, or an
/// `unavailable_after` that is past.
fn says_noindex(rules: &str, agent: &Agent, now: i64) -> bool {
    let (rules, mut applies) = (rules.to_lowercase(), true);
    let rules: Vec<_> = rules.split(',').collect();
    rules.iter().enumerate().any(|(at, &(mut rule))| {
        // A date such as `25-aug-2007 15:00` has a colon too, and names no crawler.
        if let Some((name, rest)) = rule.trim().split_once(':')
            && !RULES_WITH_VALUES.contains(&name.trim())
            && !name.trim().contains(' ')
        {
            (applies, rule) = (agent.heeds_tags_for(name.trim().as_bytes()), rest);
        }
        // The name of a day is followed by a comma.
        let end = rule.trim().strip_prefix("unavailable_after").and_then(|date| {
            moment(date.trim_start_matches([':', ' '])).or_else(|| moment(rules.get(at + 1)?))
        });
        let words: Vec<_> = rule.split(';').flat_map(str::split_whitespace).collect();
        applies
            && (words.contains(&"noindex")
                || words == ["none"]
                || end.is_some_and(|end| end <= now))
    })
}

/// A date as RFC 822, RFC 850 or ISO 8601 write it. With no zone that is understood, its day's start.
fn moment(text: &str) -> Option<i64> {
    let text = text.trim().to_uppercase();
    let exact = DateTime::parse_from_rfc3339(&text).or_else(|_| {
        DateTime::parse_from_rfc2822(&text.replacen(
            '-',
            " ",
            2 * usize::from(text.get(2..3) == Some("-")),
        ))
    });
    let day = |format| NaiveDate::parse_and_remainder(&text, format).ok();
    exact.map(|moment| moment.timestamp()).ok().or_else(|| {
        let days = ["%d-%B-%y", "%Y-%m-%d", "%d %B %Y", "%d-%B-%Y"].into_iter().filter_map(day);
        let (day, _) = days.into_iter().find(|(_, rest)| !rest.starts_with(char::is_numeric))?;
        Some(day.and_time(NaiveTime::MIN).and_utc().timestamp())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::agent;

    fn read(html: &str, crawler: &str) -> Page {
        Page::read(html, "https://a.example/b/", &Headers::default(), &agent(crawler), 0)
    }

    #[test]
    fn a_crawler_heeds_tags_for_its_operators_other_crawlers() {
        let html = "<meta name=Googlebot content=noindex>";
        let heeds = |crawler| !read(html, crawler).noindex_sources.is_empty();
        assert_eq!(["Googlebot-News", "Applebot", "*"].map(heeds), [true, false, false]);
    }

    #[test]
    fn each_file_is_listed_once() {
        let page = read("<img src=c#1><img src=../b/c srcset='data:,1 2x'>", "a");
        assert_eq!(
            page.resources,
            [Resource { url: "https://a.example/b/c".into(), kind: "image" }]
        );
    }

    #[test]
    fn a_long_base_is_not_repeated_without_end() {
        let links: String = (0..2000).map(|number| format!("<img src=c#{number}>")).collect();
        let page = read(&format!("<base href=/{}/>{links}", "a".repeat(30_000)), "a");
        assert_eq!((page.resources.len(), page.has_more_resources), (1, true));
    }
}
