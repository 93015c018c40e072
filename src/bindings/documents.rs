//! Sitemaps and pages.

use pyo3::prelude::*;

use super::arguments::{agent_of, argument, text};
use crate::documents::{page, sitemap};

/// `problem` says why `urls` may be incomplete. Those of an index are further sitemaps.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Sitemap {
    is_index: bool,
    urls: Vec<String>,
    problem: Option<String>,
}

#[pyfunction]
pub fn read_sitemap(py: Python<'_>, content: &[u8]) -> Sitemap {
    let sitemap::Sitemap { is_index, urls, problem } =
        py.detach(|| sitemap::Sitemap::read(content));
    Sitemap { is_index, urls, problem }
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
#[derive(Clone)]
pub struct Resource {
    url: String,
    kind: &'static str,
}

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct PageTags {
    noindex_sources: Vec<String>,
    resources: Vec<Resource>,
    has_more_resources: bool,
}

/// `headers` are the values of the answer's `X-Robots-Tag` headers.
#[pyfunction]
pub fn read_page(
    html: &Bound<'_, PyAny>,
    url: &str,
    headers: Vec<String>,
    user_agent: &Bound<'_, PyAny>,
) -> PyResult<PageTags> {
    let (agent, bytes) = (&*agent_of(user_agent)?, argument("html", html)?);
    let page::Page { noindex_sources, resources, has_more_resources } =
        html.py().detach(|| page::Page::read(&text(&bytes), url, &headers, agent));
    let resources =
        resources.into_iter().map(|page::Resource { url, kind }| Resource { url, kind }).collect();
    Ok(PageTags { noindex_sources, resources, has_more_resources })
}
