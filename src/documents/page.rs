//! What a web page tells a crawler, and which files it needs, read as a browser would.

use foldhash::HashSet;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use url::Url;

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
    /// `headers` are the values of the answer's `X-Robots-Tag` headers.
    pub fn read(html: &str, url: &str, headers: &[String], agent: &Agent) -> Page {
        let (mut page, mut base, mut links) = (Page::default(), None, Vec::new());
        for tag in start_tags(html) {
            match &tag.name[..] {
                b"base" if base.is_none() => base = attribute(&tag, "href"),
                b"meta" => page.noindex_sources.extend(noindex_tag(&tag, agent)),
                _ => links.extend(links_of(&tag)),
            }
        }
        let headers = headers.iter().filter(|rules| says_noindex(rules, agent));
        page.noindex_sources.extend(headers.map(|rules| format!("X-Robots-Tag: {rules}")));
        if let Ok(url) = Url::parse(url) {
            page.resolve(&base.and_then(|base| url.join(&base).ok()).unwrap_or(url), &links);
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

fn start_tags(html: &str) -> impl Iterator<Item = StartTag<()>> {
    let mut emitter = DefaultEmitter::default();
    // Otherwise the text of a script or a text area would be read as tags.
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).filter_map(|token| match token {
        Ok(Token::StartTag(tag)) => Some(tag),
        _ => None,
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
        b"link" if has_relation("modulepreload") => ("script", vec![value("href")]),
        b"link" if has_relation("preload") => match value("as").as_str() {
            "style" => ("stylesheet", vec![value("href")]),
            "script" => ("script", vec![value("href")]),
            "image" => ("image", vec![value("href")]),
            _ => return Vec::new(),
        },
        b"img" => ("image", [vec![value("src")], srcset_urls(&value("srcset"))].concat()),
        b"source" => ("image", srcset_urls(&value("srcset"))),
        _ => return Vec::new(),
    };
    urls.into_iter().filter(|url| !url.is_empty()).map(|url| Resource { url, kind }).collect()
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

fn noindex_tag(tag: &StartTag<()>, agent: &Agent) -> Option<String> {
    let (name, rules) = (attribute(tag, "name")?.to_lowercase(), attribute(tag, "content")?);
    let applies = name == "robots" || agent.answers_to(name.as_bytes());
    (applies && says_noindex(&rules, agent))
        .then(|| format!("<meta name=\"{name}\" content=\"{rules}\">"))
}

/// Whether a list such as `nofollow, googlebot: noindex` has a noindex for the crawler.
fn says_noindex(rules: &str, agent: &Agent) -> bool {
    let mut applies = true;
    rules.to_lowercase().split(',').any(|mut rule| {
        if let Some((name, rest)) = rule.trim().split_once(':')
            && !RULES_WITH_VALUES.contains(&name.trim())
            && !name.trim().contains(' ')
        {
            (applies, rule) = (agent.answers_to(name.trim().as_bytes()), rest);
        }
        let words: Vec<_> = rule.split(';').flat_map(str::split_whitespace).collect();
        applies && (words.contains(&"noindex") || words == ["none"])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::agent;

    fn read(html: &str, crawler: &str) -> Page {
        Page::read(html, "https://a.example/b/", &[], &agent(crawler))
    }

    #[test]
    fn a_crawler_heeds_tags_for_those_it_falls_back_to() {
        let html = "<meta name=Googlebot content=noindex>";
        let heeds = |crawler| !read(html, crawler).noindex_sources.is_empty();
        assert_eq!(["Googlebot-News", "bingbot", "*"].map(heeds), [true, false, false]);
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
