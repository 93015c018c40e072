//! Rules that miss their URLs by letter case alone.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::finding::note;
use super::report::{Report, UrlList};
use super::{Check, Severity};
use crate::analysis::RuleFilter;
use crate::lists::parallel;
use crate::matcher::{RuleId, pattern};
use crate::robots::{RobotsFile, RuleSet};
use crate::syntax::excerpt;
use crate::syntax::vector::{find, position, within};
use crate::target::comparable_path;

pub const CHECKS: &[&Check] = &[&CASE_MISMATCH];

const CASE_MISMATCH: Check = Check {
    code: "case-mismatch",
    severity: Severity::Warning,
    explanation: "Paths are case-sensitive. Given the site's URLs, this finds a rule that blocks none \
        of them but would in another case. Without URLs it is info, and only for well-known folders.",
    example: "User-agent: *\nDisallow: /Admin/\n",
    mended: "User-agent: *\nDisallow: /admin/\n",
};

const HELP: &str = "Write the path in the case that the site's URLs have.";

const WELL_KNOWN: [&str; 14] = [
    "account",
    "admin",
    "administrator",
    "api",
    "cart",
    "cgi-bin",
    "checkout",
    "login",
    "private",
    "search",
    "tmp",
    "wp-admin",
    "wp-content",
    "wp-includes",
];

pub fn check(report: &mut Report) {
    match report.options.list {
        Some(list) => check_against(report, list),
        None => check_well_known(report),
    }
}

/// If the rule disallows a well-known folder and has capitals, returns it in lower case.
fn lowercase_folder(file: &RobotsFile, id: RuleId) -> Option<Vec<u8>> {
    let rules = file.rules();
    let name = rules.pattern(id).strip_prefix(b"/")?;
    let name = name.strip_suffix(b"/").unwrap_or(name);
    let is_known = WELL_KNOWN.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
    if !is_known || rules[id].allow || !name.iter().any(u8::is_ascii_uppercase) {
        return None;
    }
    Some(rules.pattern(id).to_ascii_lowercase())
}

fn check_well_known(report: &mut Report) {
    let file = report.file;
    let rules = file.rules();
    if !(0..rules.count()).any(|id| lowercase_folder(file, id).is_some()) {
        return;
    }
    let mut missed = BTreeMap::new();
    for set in file.rule_sets() {
        for id in set.members() {
            if !report.search.spend(1) {
                break;
            }
            if let Some(path) = lowercase_folder(file, id)
                && set.allows(report.search.winner(&set, &path))
            {
                missed.insert(id, path);
            }
        }
    }
    for (id, path) in missed {
        let line = rules.line(id);
        report.add_as(&CASE_MISMATCH, Severity::Info, Some((&line, line.text)), || {
            note(format!("this rule does not block {}", excerpt(&path)), HELP)
        });
    }
}

/// Finds the allowed paths that would be blocked if case did not count. Returns the first such path
/// for each rule, by the rule's line number.
fn missed_by_case<'a>(report: &Report, urls: &[&'a [u8]]) -> BTreeMap<u32, Cow<'a, [u8]>> {
    let file = report.file;
    let lower_file = RobotsFile::parse(&report.content.to_ascii_lowercase(), file.dialect());
    let lower_rules = RuleFilter::new(&lower_file, |id| {
        let rules = lower_file.rules();
        !rules[id].allow && rules.pattern(id).iter().any(u8::is_ascii_alphabetic)
    });
    let has_capitals =
        |text: &[u8]| position([text], |[bytes]| within(bytes, b'A', b'Z')).is_some();
    let rules_have_capitals =
        (0..file.rules().count()).any(|id| has_capitals(file.rules().pattern(id)));
    let paths = parallel::filter_map(urls, |&url| {
        let path = file.path_of(url).ok()?;
        if !has_capitals(&path) {
            let may_be_missed = rules_have_capitals && lower_rules.matches(&path);
            return may_be_missed.then(|| (path.to_vec(), path));
        }
        let mut lower_path = path.to_ascii_lowercase();
        // The digits of escapes are compared in upper case.
        if find(&lower_path, b'%').is_some() {
            lower_path = comparable_path(&lower_path, file.dialect());
        }
        lower_rules.matches(&lower_path).then_some((lower_path, path))
    });
    let mut seen = HashSet::default();
    let mut missed = BTreeMap::new();
    for agent in report.crawlers().iter() {
        let set = file.select(agent).set;
        if !seen.insert(set.identity()) || !has_letters(&set) {
            continue;
        }
        let lower_set = lower_file.select(agent).set;
        for (lower_path, path) in &paths {
            let decision = lower_set.decide(lower_path);
            if let Some(id) = decision.rule
                && !decision.allowed
                && set.decide(path).allowed
            {
                missed.entry(lower_file.rules()[id].line).or_insert_with(|| path.clone());
            }
        }
    }
    missed
}

fn has_letters(set: &RuleSet) -> bool {
    set.members().any(|id| set.rules().pattern(id).iter().any(u8::is_ascii_alphabetic))
}

fn check_against(report: &mut Report, list: &UrlList) {
    let file = report.file;
    let mut missed = missed_by_case(report, &list.all);
    let suspects = RuleFilter::new(file, |id| missed.contains_key(&file.rules()[id].line));
    let urls = if missed.is_empty() { &[] } else { &list.all[..] };
    let paths = parallel::filter_map(urls, |url| {
        file.path_of(url).ok().filter(|path| suspects.matches(path))
    });
    let rules = file.rules();
    for id in 0..rules.count() {
        let Some(path) = missed.remove(&rules[id].line) else { continue };
        if paths.iter().any(|path| pattern::matches(rules.pattern(id), path)) {
            continue;
        }
        let line = rules.line(id);
        report.add(&CASE_MISMATCH, &line, line.text, || {
            let message = format!(
                "this rule blocks none of the URLs, and misses {} by letter case",
                excerpt(&path)
            );
            note(message, HELP)
        });
    }
}
