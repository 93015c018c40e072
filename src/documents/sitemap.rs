//! Reads the URLs out of a sitemap, a sitemap index or a text list.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

/// The format's own limits for one file.
pub const MAX_URLS: usize = 50_000;
pub const MAX_BYTES: usize = 50 << 20;

#[derive(Debug, Default, PartialEq)]
pub struct Sitemap {
    /// Its URLs are those of further sitemaps.
    pub is_index: bool,
    pub urls: Vec<String>,
    /// Why the list may be incomplete.
    pub problem: Option<String>,
}

impl Sitemap {
    pub fn read(content: &[u8]) -> Sitemap {
        let text = content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(content).trim_ascii_start();
        let mut sitemap = Sitemap::default();
        let source = &text[..text.len().min(MAX_BYTES)];
        let outcome = if text.starts_with(b"<") {
            sitemap.read_xml(source)
        } else {
            sitemap.read_text(source)
        };
        sitemap.problem = outcome.err().or(text.is_empty().then(|| "it is empty".to_owned()));
        if content.len() > MAX_BYTES && sitemap.urls.len() < MAX_URLS {
            // The last line of a text list is likely to be cut.
            sitemap
                .urls
                .truncate(sitemap.urls.len().saturating_sub(usize::from(!text.starts_with(b"<"))));
            sitemap.problem = Some(format!("stopped at the limit of {} MiB", MAX_BYTES >> 20));
        }
        sitemap
    }

    fn push(&mut self, url: &str) -> Result<(), String> {
        if self.urls.len() == MAX_URLS {
            return Err(format!("stopped at the limit of {MAX_URLS} URLs"));
        }
        self.urls.push(url.trim().to_owned());
        Ok(())
    }

    fn read_text(&mut self, text: &[u8]) -> Result<(), String> {
        let lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        for line in lines.filter(|line| !line.is_empty()) {
            let line = str::from_utf8(line).map_err(|_| "it is neither XML nor UTF-8 text")?;
            if self.urls.is_empty() && !line.contains("://") {
                return Err("it is neither XML nor a list of URLs".to_owned());
            }
            self.push(line)?;
        }
        Ok(())
    }

    fn read_xml(&mut self, source: &[u8]) -> Result<(), String> {
        let mut reader = Reader::from_reader(source);
        reader.config_mut().expand_empty_elements = true;
        // Only `urlset/url/loc` is a page: `image:loc` and its kin lie deeper.
        let (mut depth, mut location) = (0_usize, None::<String>);
        loop {
            let event = reader.read_event().map_err(|error| {
                format!(
                    "broken XML after {} URLs, so the rest was not read: {error}",
                    self.urls.len()
                )
            })?;
            match (event, &mut location) {
                (Event::Start(tag), _) if depth == 0 => {
                    depth = 1;
                    match tag.local_name().as_ref() {
                        "urlset" => {}
                        "sitemapindex" => self.is_index = true,
                        other => {
                            return Err(format!(
                                "it is not a sitemap: its root element is <{other}>"
                            ));
                        }
                    }
                }
                (Event::Start(tag), _) => {
                    depth += 1;
                    location = (depth == 3 && tag.local_name().as_ref() == "loc").then(String::new);
                }
                (Event::End(_), _) => {
                    depth -= 1;
                    if depth == 0 {
                        return Ok(());
                    }
                    location.take().map_or(Ok(()), |url| self.push(&url))?;
                }
                (Event::Text(text), Some(url)) => url.push_str(&text),
                (Event::CData(text), Some(url)) => url.push_str(&text),
                (Event::GeneralRef(name), Some(url)) => match name.resolve_char_ref() {
                    Ok(Some(character)) => url.push(character),
                    _ => url.push_str(
                        resolve_predefined_entity(&name)
                            .ok_or("it uses an entity of its own, which is never expanded")?,
                    ),
                },
                (Event::Eof, _) => return Err("broken XML: it ends too soon".to_owned()),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_locations_of_pages_count() {
        let xml = "\u{feff}\n<?xml version='1.0'?><urlset><url><loc> /a?b&amp;c&#61; </loc>\
            <image:image><image:loc>/i</image:loc></image:image></url>\
            <url><loc><![CDATA[/d&e]]></loc></url></urlset>";
        let urls = vec!["/a?b&c=".to_owned(), "/d&e".to_owned()];
        assert_eq!(Sitemap::read(xml.as_bytes()), Sitemap { is_index: false, urls, problem: None });
        assert_eq!(Sitemap::read(b"<urlset/>"), Sitemap::default());
    }

    #[test]
    fn a_broken_file_keeps_what_came_before() {
        let sitemap =
            Sitemap::read(b"<sitemapindex><sitemap><loc>/a</loc></sitemap><sitemap><loc>/b");
        assert!(sitemap.is_index && sitemap.urls == ["/a"] && sitemap.problem.is_some());
    }

    #[test]
    fn a_text_list_may_have_any_line_ends() {
        assert_eq!(Sitemap::read(b"http://a/\rhttp://b/\r\n\nhttp://c/").urls.len(), 3);
    }

    #[test]
    fn entities_are_never_expanded() {
        let sitemap = Sitemap::read(
            b"<!DOCTYPE u [<!ENTITY e 'x'>]><urlset><url><loc>&e;</loc></url></urlset>",
        );
        assert!(sitemap.urls.is_empty() && sitemap.problem.unwrap().contains("entity"));
    }
}
