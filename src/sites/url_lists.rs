//! What can be said of listed URLs without any rules: their origins and hosts.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Host, Scheme};
use crate::robots::RobotsFile;
use crate::target::{Dialect, Origin, Site, Target, as_text};

/// All that stands before the path, as written. An invalid URL has none.
#[inline]
pub fn written_site(url: &[u8]) -> Option<&[u8]> {
    Target::parse(url, Dialect::Google).ok().map(|target| target.site)
}

/// As [`written_site`] but faster, and only for a URL that starts with `http://` or `https://` and
/// has no credentials. It reads up to the first `/`, and does not check what it finds.
#[inline(always)]
pub fn site_without_credentials(url: &[u8]) -> Option<&[u8]> {
    let (Some(_), after_scheme) = Scheme::split(url) else { return None };
    let host_length = memchr::memchr2(b'/', b'@', after_scheme).unwrap_or(after_scheme.len());
    if after_scheme.get(host_length) == Some(&b'@') {
        return None;
    }
    let scheme_length = url.len() - after_scheme.len();
    Some(&url[..scheme_length + host_length])
}

/// Calls `read` with the HTTP origin of a URL or bare domain, or with `None`. Most URLs spell their
/// origin in the standard way already, and then it is not copied.
#[inline]
pub fn with_origin<T>(url: &[u8], read: impl FnOnce(Option<&str>) -> T) -> T {
    if let Some(origin) = origin_if_standard(url) {
        return read(Some(&origin));
    }
    let site = Site::parse_http(url).ok();
    read(site.as_ref().map(|site| site.origin.as_str()))
}

#[inline]
fn origin_if_standard(url: &[u8]) -> Option<Cow<'_, str>> {
    let site = written_site(url)?;
    let (Some(_), name) = Scheme::split(site) else { return None };
    let host = Host::parse(site, Scheme::Https)?;
    (*host.name == *name).then(|| as_text(site))
}

/// The origin that a question to the file is about: the URL's or, for a bare path, the file's.
pub fn origin_asked_about(file: &RobotsFile, url: &[u8]) -> Option<Origin> {
    let site = Target::parse(url, file.dialect()).map(|target| target.site).unwrap_or_default();
    let scheme = file.origin().map_or("https", Origin::scheme);
    Origin::parse(site, scheme).or_else(|| file.origin().cloned())
}

/// Counts URLs by their host. Bare paths and invalid URLs have none.
#[derive(Default)]
pub struct HostCounter {
    /// Finding the host is slow, so it is done once for each spelling of a site, at the end.
    by_site: HashMap<Vec<u8>, usize>,
    /// The last URL's site with a `/` behind it, and how many in a row have had it.
    run: (Vec<u8>, usize),
}

impl HostCounter {
    #[inline]
    pub fn add(&mut self, url: Option<&[u8]>) {
        let Some(url) = url else { return };
        let (start, count) = &mut self.run;
        if *count > 0 && url.starts_with(start) {
            *count += 1;
        } else if let Some(site) = written_site(url).filter(|site| !site.is_empty()) {
            self.end_run();
            self.run = ([site, b"/"].concat(), 1);
        }
    }

    fn end_run(&mut self) {
        let (mut site, count) = std::mem::take(&mut self.run);
        if site.pop().is_some() {
            *self.by_site.entry(site).or_default() += count;
        }
    }

    pub fn finish(mut self) -> BTreeMap<String, usize> {
        self.end_run();
        let mut by_host = BTreeMap::new();
        for (site, count) in self.by_site {
            if let Some(origin) = Origin::parse(&site, "https") {
                *by_host.entry(origin.host().to_owned()).or_default() += count;
            }
        }
        by_host
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    #[test]
    fn an_origin_has_one_spelling() {
        let origin = |url: &str| with_origin(url.as_bytes(), |origin| origin.map(str::to_owned));
        for url in ["https://a.example/x", "HTTPS://me:pw@A.example:443/x", "a.example"] {
            assert_eq!(origin(url).unwrap(), "https://a.example", "{url}");
        }
        assert_eq!(origin("/x"), None);
    }

    #[test]
    fn the_quick_reading_refuses_credentials_and_bare_domains() {
        assert_eq!(site_without_credentials(b"http://a.example/@x").unwrap(), b"http://a.example");
        assert_eq!(site_without_credentials(b"http://me@a.example/"), None);
        assert_eq!(site_without_credentials(b"a.example/"), None);
    }

    #[test]
    fn what_a_url_leaves_out_of_its_origin_is_the_files() {
        let file = file("").located_at(b"http://a.example").unwrap();
        assert_eq!(origin_asked_about(&file, b"/x").unwrap().as_str(), "http://a.example");
        assert_eq!(origin_asked_about(&file, b"b.example/x").unwrap().as_str(), "http://b.example");
    }

    #[test]
    fn every_spelling_of_a_host_counts_for_it() {
        let mut counter = HostCounter::default();
        for url in ["https://a.example/1", "https://a.example/2", "http://A.example/", "/path"] {
            counter.add(Some(url.as_bytes()));
        }
        assert_eq!(counter.finish(), BTreeMap::from([("a.example".to_owned(), 3)]));
    }
}
