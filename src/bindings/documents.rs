//! Sitemaps and pages.

use std::collections::HashMap;

use pyo3::prelude::*;

use super::arguments::{agent_of, argument, text};
use super::arrays::{categories, texts};
use super::columns::Columns;
use crate::documents::{page, sitemap};

/// `pages` and `links` have the columns url, kind and lastmod. `problem` says why they may be
/// incomplete, and `flaws` are faults that were read past.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Sitemap {
    pages: Columns,
    links: Columns,
    sitemaps: Vec<String>,
    problem: Option<String>,
    flaws: Vec<String>,
    /// The length of all the URLs together, in bytes.
    size: usize,
}

#[pyfunction]
pub fn read_sitemap(py: Python<'_>, content: &[u8]) -> PyResult<Sitemap> {
    let sitemap::Sitemap { pages, links, sitemaps, problem, flaws } =
        py.detach(|| sitemap::Sitemap::read(content));
    let columns = |entries: &[sitemap::Entry]| {
        Columns::of([
            ("url", texts(entries.iter().map(|entry| Some(&entry.url)))),
            ("kind", categories(entries.iter().map(|entry| Some(entry.kind)), str::to_owned)),
            ("lastmod", texts(entries.iter().map(|entry| entry.lastmod.as_ref()))),
        ])
    };
    let urls = pages.iter().chain(&links).map(|entry| &entry.url).chain(&sitemaps);
    let size = urls.map(String::len).sum();
    Ok(Sitemap { pages: columns(&pages)?, links: columns(&links)?, sitemaps, problem, flaws, size })
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct Resource {
    url: String,
    kind: &'static str,
    is_platform_file: bool,
}

impl Resource {
    fn of(file: page::Resource) -> Resource {
        Resource { is_platform_file: file.is_platform_file(), url: file.url, kind: file.kind }
    }
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct PageTags {
    noindex_sources: Vec<String>,
    unread_dates: Vec<String>,
    resources: Vec<Resource>,
    has_more_resources: bool,
    is_challenge: bool,
}

#[pyfunction]
pub fn read_page(
    html: &Bound<'_, PyAny>,
    url: &str,
    mut headers: HashMap<String, Vec<String>>,
    user_agent: &Bound<'_, PyAny>,
    now: i64,
) -> PyResult<PageTags> {
    let agent = &*agent_of(user_agent)?;
    let bytes = argument("html", html)?;
    let mut values = |name: &str| headers.remove(name).unwrap_or_default();
    let headers = page::Headers {
        robots_tag: values("x-robots-tag"),
        link: values("link"),
        refresh: values("refresh"),
    };
    let page::Page { noindex_sources, unread_dates, resources, has_more_resources, is_challenge } =
        html.py().detach(|| page::Page::read(&text(&bytes), url, &headers, agent, now));
    let resources = resources.into_iter().map(Resource::of).collect();
    Ok(PageTags { noindex_sources, unread_dates, resources, has_more_resources, is_challenge })
}
