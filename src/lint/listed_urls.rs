//! What the site's own URLs show about its rules.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::finding::note;
use super::groups::BINGBOT;
use super::report::{Report, by_blocking_rule, describe_paths};
use super::{Check, Severity, cut_words};
use crate::analysis::Search;
use crate::crawlers::Agent;
use crate::edit::narrowing;
use crate::harm::{
    Audience, Cause, Extent, is_blocked_on_purpose, is_image, is_page_file, kind_of_url, of_file,
    shut_out,
};
use crate::matcher::RuleId;
use crate::robots::RuleSet;

pub const CHECKS: &[&Check] = &[&BLOCKS_URLS];

const BLOCKS_URLS: Check = Check {
    code: "listed-urls-blocked",
    severity: Severity::Info,
    explanation: "The rule keeps Googlebot from some of the given URLs, which may well be meant. \
        It is a warning if they are most of five or more. Carts, logins, site search and sorted lists do \
        not count under a rule that is meant for them. If the list has clicks or other weights, a rule \
        that costs 1% of them or more is an error, and one that costs less a warning. So is a \
        rule that keeps bingbot from URLs that Googlebot may fetch. Without weights, a rule that \
        blocks where a listed URL redirects is an error. Where a few rules can tell the listed pages \
        from the carts, searches and sorted lists, the help gives them.",
    example: "# (given the URL /shoes?page=2)\nUser-agent: *\nDisallow: /*?\n",
    mended: "# (given the URL /shoes?page=2)\nUser-agent: *\nDisallow: /*?\nAllow: /*?page=\n",
};

const NARROW_IT: &str = "If that is not meant, narrow the rule or add a longer Allow.";

/// `blocked` are the given paths that the rule decides.
fn how_to_narrow(set: &RuleSet, rule: RuleId, blocked: &[&[u8]], is_by_weight: bool) -> String {
    narrowing(set, rule, blocked, is_by_weight).map_or(NARROW_IT.to_owned(), |narrowing| {
        format!("If that is not meant, {}.", narrowing.advice("this rule"))
    })
}

/// Reports each rule that costs some of the list's weight or, in a list with no weights, that blocks
/// where a page redirects. Returns their lines.
fn check_losses(
    report: &mut Report,
    set: &RuleSet,
    by_rule: &BTreeMap<RuleId, Vec<&[u8]>>,
) -> Vec<u32> {
    let Some(pages) = report.options.list.and_then(|list| list.pages.as_ref()) else {
        return Vec::new();
    };
    let judgement = of_file(report.file, Some(vec![Agent::named("Googlebot")]), pages);
    let redirected = judgement.lost.iter().filter(|(page, _)| page.redirect.is_some());
    let redirect_lines: HashSet<u32> =
        redirected.filter_map(|(page, _)| Some(report.file.rules()[page.rule?].line)).collect();
    let has_weights = pages.has_weights();
    let is_costly = |cause: &&Cause| {
        if has_weights { cause.weight > 0.0 } else { redirect_lines.contains(&cause.line) }
    };
    let mut lines = Vec::new();
    let effects = judgement.effects.iter();
    for effect in effects.filter(|effect| effect.harm.extent <= Extent::ListedPages) {
        for cause in effect.causes.iter().filter(is_costly) {
            let severity = pages.severity_of_losing(cause.weight);
            let line = report.line(cause.line);
            lines.push(cause.line);
            report.add_alone(&BLOCKS_URLS, severity, Some((&line, line.text)), || {
                let cost = if has_weights {
                    let share = 100.0 * cause.weight / pages.weight();
                    format!("with {share:.1}% of the list's weight")
                } else {
                    "counting those that redirect into it".to_owned()
                };
                let count = cause.pages;
                let message =
                    format!("this rule keeps Googlebot from {count} of the given URLs, {cost}");
                let rule = by_rule.iter().find(|&(&id, _)| set.rules()[id].line == cause.line);
                let help = match rule {
                    Some((&id, blocked)) if !redirect_lines.contains(&cause.line) => {
                        how_to_narrow(set, id, blocked, has_weights)
                    }
                    _ => NARROW_IT.to_owned(),
                };
                let share = if has_weights { cause.weight / pages.weight() } else { 0.0 };
                note(message, help)
                    .costing(Audience::WebSearch, Extent::ListedPages)
                    .with_share(share)
            });
        }
    }
    lines
}

/// `set` is Googlebot's. Assets, images and the home page have checks of their own. Returns the
/// lines of the rules that are known to cost clicks.
pub fn check(report: &mut Report, set: &RuleSet, paths: &[Cow<[u8]>]) -> Vec<u32> {
    let rules = set.rules();
    let page_count = paths.len() + report.options.list.map_or(0, |list| list.open_pages);
    let by_rule = by_blocking_rule(set, paths.iter());
    let told_lines = check_losses(report, set, &by_rule);
    check_bing(report, set, paths);
    let is_page = |path: &&[u8]| {
        *path != b"/" && !is_page_file(path) && !is_image(path) && !is_blocked_on_purpose(path)
    };
    for (&id, blocked) in &by_rule {
        let mut blocked: Vec<_> = blocked.iter().copied().filter(is_page).collect();
        if cut_words::check(report, id, &blocked) {
            continue;
        }
        blocked.retain(|path| kind_of_url(path, rules.pattern(id)) != Extent::Routine);
        if blocked.is_empty() || told_lines.contains(&rules[id].line) {
            continue;
        }
        let blocks_most = page_count >= 5 && blocked.len() > page_count / 2;
        let severity = if blocks_most { Severity::Warning } else { Severity::Info };
        let line = rules.line(id);
        report.add_alone(&BLOCKS_URLS, severity, Some((&line, line.text)), || {
            let message = format!("this rule keeps Googlebot from {}", describe_paths(&blocked));
            note(message, how_to_narrow(set, id, &by_rule[&id], false))
                .costing(Audience::WebSearch, Extent::ListedPages)
                .with_share(blocked.len() as f64 / page_count as f64)
        });
    }
    told_lines
}

fn check_bing(report: &mut Report, googles: &RuleSet, paths: &[Cow<[u8]>]) {
    if paths.is_empty() {
        return;
    }
    let set = report.file.select(&BINGBOT).set;
    if set.identity() == googles.identity() || shut_out(&set, &Search::limited()).is_some() {
        return;
    }
    let open_to_google = paths.iter().filter(|path| googles.decide(path).allowed);
    for (id, mut blocked) in by_blocking_rule(&set, open_to_google) {
        blocked.retain(|path| kind_of_url(path, set.rules().pattern(id)) == Extent::OtherUrls);
        if blocked.is_empty() {
            continue;
        }
        let line = set.rules().line(id);
        report.add_alone(&BLOCKS_URLS, Severity::Warning, Some((&line, line.text)), || {
            let message = format!("this rule keeps bingbot from {}", describe_paths(&blocked));
            note(message, NARROW_IT).costing(Audience::WebSearch, Extent::ListedPages)
        });
    }
}
