#![no_main]

use robotsfile::crawlers::Agent;
use robotsfile::documents::page::{Headers, MAX_RESOURCES, Page};
use robotsfile::documents::sitemap::Sitemap;
use robotsfile::lists::url_cell::{self, Context};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let sitemap = Sitemap::read(data);
    let is_empty = sitemap.pages.is_empty() && sitemap.sitemaps.is_empty();
    assert!(!is_empty || sitemap.problem.is_some());

    let (text, agent) = (String::from_utf8_lossy(data), Agent::named("Googlebot"));
    let [robots_tag, link, refresh] = [(); 3].map(|()| vec![text.to_string()]);
    let headers = Headers { robots_tag, link, refresh };
    let page = Page::read(&text, "https://a.example/", &headers, &agent, 0);
    assert!(page.resources.len() <= MAX_RESOURCES);
    assert!(page.resources.iter().all(|resource| resource.url.starts_with("http")));

    let context = Context { is_line: data.len().is_multiple_of(2), may_have_columns: true };
    assert!(url_cell::read(data, context).ok().is_none_or(|(url, _)| url.len() <= data.len()));
});
