//! The validator. Each topic's file holds its checks, with their explanations, examples and fixes.

mod advice;
mod finding;
mod report;

mod agents;
mod ai_directives;
mod assets;
mod characters;
mod cut_words;
mod dialects;
mod directives;
mod dropped_rules;
mod groups;
mod images;
mod languages;
mod letter_case;
mod link_previews;
mod listed_urls;
mod merged_groups;
mod patterns;
mod precedence;
mod reach;
mod records;
mod residue;
mod signals;
mod sitemaps;
mod whole_file;

mod fix;
mod preview;
mod risky_fixes;
mod snippet;

pub use advice::keeps_groups_apart;
pub use finding::{Check, Finding, Fix};
pub use fix::{Fixed, fix, fix_one};
pub use preview::unified_diff;
pub use report::{Findings, Options, UrlList};
pub use snippet::snippet;
pub use whole_file::file_problem;

pub use crate::harm::Severity;

use crate::robots::RobotsFile;
use crate::syntax::{Key, Lines};
use report::Report;

/// Every check, in the order of the manual.
pub fn checks() -> impl Iterator<Item = &'static Check> {
    let topics = [
        whole_file::CHECKS,
        reach::CHECKS,
        assets::CHECKS,
        images::CHECKS,
        link_previews::CHECKS,
        cut_words::CHECKS,
        languages::CHECKS,
        listed_urls::CHECKS,
        merged_groups::CHECKS,
        dropped_rules::CHECKS,
        groups::CHECKS,
        characters::CHECKS,
        directives::CHECKS,
        ai_directives::CHECKS,
        agents::CHECKS,
        patterns::CHECKS,
        residue::CHECKS,
        dialects::CHECKS,
        letter_case::CHECKS,
        precedence::CHECKS,
        sitemaps::CHECKS,
        signals::CHECKS,
        records::CHECKS,
    ];
    topics.into_iter().flatten().copied()
}

pub fn lint(file: &RobotsFile, options: &Options) -> Findings {
    let mut report = Report::new(file, options);
    if whole_file::check(&mut report) {
        check_lines(&mut report);
        agents::check_names(&mut report);
        precedence::check_repeats(&mut report);
        merged_groups::check(&mut report);
        groups::check_repeated(&mut report);
        dropped_rules::check(&mut report);
        if !options.for_fixing {
            reach::check(&mut report);
            signals::check_opt_out(&mut report);
            letter_case::check(&mut report);
            sitemaps::check_blocked(&mut report);
            precedence::check(&mut report);
            whole_file::check_completeness(&mut report);
        }
    }
    let mut findings = report.finish();
    risky_fixes::withhold(file, &mut findings.shown);
    findings
}

/// A line gets one finding for the first thing that is wrong with it, not one for each symptom.
fn check_lines(report: &mut Report) {
    let mut in_group = false;
    let mut dialects = dialects::DialectCheck::default();
    let mut sitemaps = sitemaps::SitemapCheck::default();
    let mut signal_lines = Vec::new();
    for line in Lines::new(report.file.counted()).filter(|line| !line.text.is_empty()) {
        let readable = characters::check(report, &line) && directives::check(report, &line);
        let Some(record) = line.record else { continue };
        if record.key == Key::UserAgent {
            in_group = true;
        }
        if !readable {
            report.mark_faulty(&line);
            continue;
        }
        match record.key {
            Key::UserAgent => agents::check(report, &line, record.value),
            Key::Allow | Key::Disallow => {
                if patterns::check(report, &line, record, in_group) {
                    dialects.check(report, &line, record);
                } else {
                    report.mark_faulty(&line);
                }
            }
            Key::Sitemap => sitemaps.check(report, &line, record.value),
            Key::ContentSignal | Key::ContentUsage => {
                records::check(report, &line, record);
                signal_lines.push((line, record));
            }
            _ => records::check(report, &line, record),
        }
    }
    signals::check(report, &signal_lines);
}
