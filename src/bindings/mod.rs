//! The `robotsfile._core` module: the only place that knows pyo3 and Arrow. It decides nothing.

mod arguments;

mod agent_cache;
mod arrays;
mod columns;
mod net;
mod parallel;

mod arrow_input;
mod urls;

mod contents;
mod file;
mod verdict;

mod batch;
mod catalogue;
mod diff;
mod documents;
mod fast_call;
mod lint;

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
        arguments::{escape_for_display, without_credentials},
        batch::{
            Coverage, allowed_column, allowed_list, check_across, check_column, coverage,
            host_counts, sites, snapshot, url_columns,
        },
        catalogue::{Identity, catalogue, identify, named_crawlers},
        columns::Columns,
        contents::{
            CrawlerAccess, GroupLines, Hours, Rate, RuleLine, Size, SourceLine, access_by_crawler,
            groups, request_rate, rule_columns, size, source_lines, visit_time,
        },
        diff::{
            AccessChange, Changes, FlipCause, Flips, GroupChange, SettingChange, count_uncovered,
            diff, flipped, unnamed_crawlers,
        },
        documents::{OddCell, PageTags, Resource, Sitemap, odd_cells, read_page, read_sitemap},
        fast_call::{has_fast_call, install_fast_call},
        file::File,
        lint::{
            Check, Finding, Findings, Fixed, Omitted, Problem, checks, diagnose, file_problem, fix,
            unified_diff,
        },
        net::{Freshness, Site, join, outcome, redact, site, size_limit},
        verdict::{Verdict, deciding_group_line, matching_rules},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_REDIRECTS: usize = crate::robots::MAX_REDIRECTS;
    #[pymodule_export]
    const SITEMAP_BYTES: usize = crate::documents::sitemap::MAX_BYTES;
}
