//! Rules that miss their URLs by letter case alone.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::finding::note;
use super::report::Report;
use super::{Check, Severity};
use crate::matcher::pattern;
use crate::robots::{RobotsFile, RuleSet};
use crate::syntax::excerpt;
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
    match report.options.urls {
        Some(urls) => check_against(report, urls),
        None => check_well_known(report),
    }
}

fn check_well_known(report: &mut Report) {
    let (rules, search) = (report.file.rules(), report.search.clone());
    let folder = |id| {
        let name = rules.pattern(id).strip_prefix(b"/")?;
        let name = name.strip_suffix(b"/").unwrap_or(name);
        let known = WELL_KNOWN.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
        (known && !rules[id].allow && name.iter().any(u8::is_ascii_uppercase))
            .then(|| rules.pattern(id).to_ascii_lowercase())
    };
    if !(0..rules.count()).any(|id| folder(id).is_some()) {
        return;
    }
    let mut missed = BTreeMap::new();
    for set in report.file.rule_sets() {
        let folders =
            set.members().take_while(|_| search.spend(1)).filter_map(|id| Some((id, folder(id)?)));
        missed.extend(folders.filter(|(_, path)| set.allows(search.winner(&set, path))));
    }
    for (id, path) in missed {
        let line = rules.line(id);
        report.add_as(&CASE_MISMATCH, Severity::Info, Some((&line, line.text)), || {
            note(
                format!("this rule does not block {}", excerpt(&path)),
                "Write the path in the case that the site's URLs have.",
            )
        });
    }
}

fn check_against(report: &mut Report, urls: &[Vec<u8>]) {
    let file = report.file;
    let folded_file = RobotsFile::parse(&report.content.to_ascii_lowercase(), file.dialect());
    let paths: Vec<_> = urls.iter().filter_map(|url| file.path_of(url).ok()).collect();
    let folded: Vec<_> = paths
        .iter()
        .map(|path| comparable_path(&path.to_ascii_lowercase(), file.dialect()))
        .collect();
    let has_letters = |set: &RuleSet| {
        set.members().any(|id| set.rules().pattern(id).iter().any(u8::is_ascii_alphabetic))
    };

    let (mut seen, mut missed) = (HashSet::default(), BTreeMap::new());
    for agent in report.crawlers().iter() {
        let (set, folded_set) = (file.select(agent).set, folded_file.select(agent).set);
        if !seen.insert(set.identity()) || !has_letters(&set) {
            continue;
        }
        for (path, folded) in paths.iter().zip(&folded) {
            let decision = folded_set.decide(folded);
            if let Some(id) =
                decision.rule.filter(|_| !decision.allowed && set.decide(path).allowed)
            {
                missed.entry(folded_file.rules()[id].line).or_insert(path);
            }
        }
    }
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
                excerpt(path)
            );
            note(message, "Write the path in the case that the site's URLs have.")
        });
    }
}
