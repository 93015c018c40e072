//! The `robotsfile._core` module: the only place that knows pyo3 and Arrow. It decides nothing.

mod arguments;
mod arrow_input;
mod columns;
mod parallel;
mod regulars;
mod urls;

mod file;
mod verdict;

mod fast_call;

mod batch;
mod catalogue;
mod diff;
mod lint;
mod net;

use pyo3::prelude::*;

pyo3::create_exception!(
    robotsfile,
    OutOfScopeError,
    pyo3::exceptions::PyValueError,
    "The URL belongs to another scheme, host or port than the robots.txt does."
);

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        OutOfScopeError,
        arguments::shown,
        batch::{allowed_column, allowed_list, check_across, check_column, coverage, sites},
        catalogue::{catalogue, identify},
        columns::Columns,
        diff::{diff, flipped},
        fast_call::speed_up_can_fetch,
        file::File,
        lint::{checks, fix, lint, unified_diff},
        net::{Freshness, join, page_tags, read_sitemap, redact, site, size_limit},
        verdict::Verdict,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_REDIRECTS: usize = crate::robots::MAX_REDIRECTS;
    #[pymodule_export]
    const SITEMAP_BYTES: usize = crate::sitemap::MOST_BYTES;
}
