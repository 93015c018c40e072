//! The `robotsfile._core` module: the only place that knows pyo3 and Arrow. It decides nothing.

mod access;
mod agent_cache;
mod arguments;
mod arrays;
mod arrow_input;
mod batch;
mod captures;
mod catalogue;
mod columns;
mod comparison;
mod contents;
mod diff;
mod documents;
mod edit;
mod extensible;
mod fast_call;
mod file;
mod fresh_files;
mod harm;
mod json_lines;
mod kept_rows;
mod lint;
mod list_batch;
mod list_reader;
mod log_files;
mod logs;
mod losses;
mod moments;
mod net;
mod page_list;
mod parallel;
mod problems;
mod remedy;
mod row_writer;
mod site_rows;
mod site_set;
mod sources;
mod url_columns;
mod url_objects;
mod urls;
mod verdict;
mod versions;

use pyo3::prelude::*;

pyo3::create_exception!(
    robotsfile,
    OutOfScopeError,
    pyo3::exceptions::PyValueError,
    "The URL belongs to another scheme, host or port than the robots.txt does."
);

pyo3::create_exception!(
    robotsfile,
    EditError,
    pyo3::exceptions::PyValueError,
    "The edit could not be proven, or the file cannot be edited."
);

pyo3::create_exception!(
    robotsfile,
    LayoutError,
    pyo3::exceptions::PyValueError,
    "A list cannot be read. The arguments are the problem, the advice, and whether it lacks a column."
);

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        EditError, LayoutError, OutOfScopeError,
        access::{
            Audited, CrawlerAccess, SharedRefusal, access_by_crawler, audit_columns, shared_refusal,
        },
        arguments::{escape_for_display, without_credentials},
        batch::{Coverage, Judged, allowed_column, allowed_list, check_columns, coverage},
        captures::read_captures,
        catalogue::{
            Identity, catalogue, crawlers_of_brand, identify, listed_but_not_ai, named_crawlers,
        },
        columns::Columns,
        comparison::compare_columns,
        contents::{
            GroupLines, Hours, Rate, RuleLine, Size, SourceLine, groups, request_rate,
            rule_columns, size, source_lines, visit_time,
        },
        diff::{
            AccessChange, Changes, FlipCause, Flips, GroupChange, SettingChange, diff, flipped,
            opt_out_loss, uncovered_rows, unnamed_crawlers,
        },
        documents::{PageTags, Resource, Sitemap, read_page, read_sitemap},
        edit::{
            Edited, Learnt, LearntRule, Tidied, Unblocked, block_urls, changes_managed_block,
            counterexample, distinct_crawlers, first_alike, is_tracking_parameter, managed_lines,
            opt_out_answers, rule_changes, set_verdict, tidy, unblock,
        },
        extensible::Extensible,
        fast_call::{has_fast_call, install_fast_call},
        file::File,
        file::note_retry,
        fresh_files::{ClientBase, FreshFiles, can_fetch, install_judges},
        harm::{
            Effect, EffectCause, Judgement, audience, has_value, is_data_file, is_image,
            is_routine, is_sign_in, judge_harm, looks_private, rank_of, redirect_chains,
            search_block, severity_of_losing, unreadable_redirects, who,
        },
        json_lines::JsonLines,
        kept_rows::allowed_rows,
        lint::{
            Check, Finding, Findings, Fixed, Omitted, Problem, checks, diagnose, file_problem, fix,
            is_foreign, unified_diff,
        },
        list_batch::{ListBatch, SeenRows},
        list_reader::{ListReader, numbers, read_url_cell, split_expectations},
        log_files::LogFile,
        logs::{AddressList, BrokenRule, Logs, Proposals, Visits, read_logs},
        losses::Losses,
        moments::Moments,
        net::{
            FailureFacts, Freshness, ReplyOutcome, Site, are_twins, failure_facts,
            handover_failure, hides_rules, is_unreachable, outcome, read_reply, redact, site,
            size_limit, why_unreachable,
        },
        page_list::{PageWeights, Pages},
        problems::{Doubts, doubts, overridden, with_problems},
        remedy::{
            BlockedPage, Patch, RuleCost, apply_patches, delete_rule, empty_rule, let_in,
            open_urls, rule_costs, sitemap_line_fix,
        },
        row_writer::{csv_cell, csv_rows, json_rows},
        site_set::{SiteSet, StoredFile},
        sources::Fetched,
        url_columns::{host_counts, origins, sites, snapshot, url_columns},
        url_objects::plain_url,
        verdict::{
            Verdict, deciding_group_line, matching_rules, operator_caveat, other_name_used,
            user_agent_of, verdict_effect,
        },
        versions::{LineChange, fingerprint, line_changes, pack, unpack},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const SETS: [&str; 7] = crate::crawlers::SETS;
    #[pymodule_export]
    const PROBLEM_COLUMN: &str = crate::lists::PROBLEM_COLUMN;
    #[pymodule_export]
    const SAMPLE_LINES: usize = crate::lists::SAMPLE_LINES;
    #[pymodule_export]
    const URL_HEADINGS: [&str; 15] = crate::lists::URL_HEADINGS;
    #[pymodule_export]
    const VERDICT_HEADINGS: [&str; 5] = crate::lists::VERDICT_HEADINGS;
    #[pymodule_export]
    const MAX_REDIRECTS: usize = crate::http::MAX_REDIRECTS;
    #[pymodule_export]
    const SITEMAP_BYTES: usize = crate::documents::sitemap::MAX_BYTES;
}
