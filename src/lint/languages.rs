//! Rules that miss the same pages in the site's other languages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::HashSet;

use super::finding::note;
use super::patterns::has_literal_text;
use super::report::{Report, blocking_rule, describe_paths};
use super::{Check, Severity};
use crate::edit::cut_in;
use crate::lists::parallel;
use crate::matcher::{RuleId, pattern};
use crate::robots::RuleSet;
use crate::syntax::{excerpt, listed};

pub const CHECKS: &[&Check] = &[&MISSES_LANGUAGES];

const MISSES_LANGUAGES: Check = Check {
    code: "rule-misses-languages",
    severity: Severity::Warning,
    explanation: "A rule matches from the start of the path, so `/basket` does not block \
        `/nl/basket`, or the same page under any other language or country. This needs the site's \
        URLs.",
    example: "# (given the URL /nl/basket)\nUser-agent: *\nDisallow: /basket\n",
    mended: "# (given the URL /nl/basket)\nUser-agent: *\nDisallow: /basket\nDisallow: /nl/basket\n",
};

/// The usual codes of languages and countries. Those that are more often a word, such as `my`, `go`
/// and `tv`, count only as a part of a pair such as `en-my`.
const CODES: &str = "ae af ar at au az be bg bn br bs ca ch cl cn co cs cy cz da de dk ee eg el en \
    es et eu fa fi fr ga gb gl gr he hi hk hr hu hy id ie il in is it ja jp ka kk ko kr kz lt lu lv \
    mk ms mt mx nb nl nn no nz pe ph pl pt ro rs ru sa se sg si sk sl sq sr sv sw ta th tr tw ua uk \
    ur us uz vi vn za zh";

const MAX_RULES_NAMED: usize = 4;

/// The URLs that one rule misses.
#[derive(Default)]
struct Missed<'a> {
    paths: Vec<&'a [u8]>,
    prefixes: BTreeSet<&'a [u8]>,
}

/// `set` is Googlebot's. A rule on one of the `costly_lines` is not one to extend.
pub fn check(report: &mut Report, set: &RuleSet, costly_lines: &[u32]) {
    let Some(list) = report.options.list else { return };
    let rules = set.rules();
    // The rule that misses an open path, and the length of the prefix that it misses it by.
    let miss = |path: &[u8]| {
        let (id, prefix) = missing_rule(set, path)?;
        let decision = set.decide(path);
        let is_opened = decision.rule.is_some_and(|id| opens_on_purpose(rules.pattern(id)));
        (decision.allowed && !is_opened).then_some((id, prefix.len()))
    };
    let found = parallel::filter_map(&list.all, |url| {
        let path = set.file.path_of(url).ok()?;
        Some((miss(&path)?, path))
    });
    let mut seen = HashSet::default();
    let mut by_rule = BTreeMap::<RuleId, Missed>::new();
    for ((id, prefix_length), path) in found.iter().filter(|(_, path)| seen.insert(path)) {
        let missed = by_rule.entry(*id).or_default();
        missed.paths.push(path);
        missed.prefixes.insert(&path[..*prefix_length]);
    }
    by_rule.retain(|&id, _| !costly_lines.contains(&rules[id].line));
    let catches_other_paths = |wide: &[u8]| {
        let mut paths = list.all.iter().filter_map(|url| set.file.path_of(url).ok());
        paths.any(|path| {
            pattern::matches(wide, &path) && set.decide(&path).allowed && miss(&path).is_none()
        })
    };
    for (id, missed) in by_rule {
        let line = rules.line(id);
        report.add(&MISSES_LANGUAGES, &line, line.text, || {
            let message = format!(
                "this rule matches only at the start of a path, so it misses {}",
                describe_paths(&missed.paths)
            );
            note(message, advice(rules.pattern(id), &missed, catches_other_paths))
        });
    }
}

/// Whether an `Allow` names more than the whole site, or the whole of one language.
fn opens_on_purpose(pattern: &[u8]) -> bool {
    has_literal_text(after_code(pattern).unwrap_or(pattern))
}

/// The rule that would block the path but for its prefix, and that prefix, such as `/nl` or `/ch/de`.
fn missing_rule<'a>(set: &RuleSet, path: &'a [u8]) -> Option<(RuleId, &'a [u8])> {
    let rests = std::iter::successors(after_code(path), |rest| after_code(rest));
    rests.take(2).find_map(|rest| {
        let id = blocking_rule(set, rest)?;
        let pattern = set.rules().pattern(id);
        let names_a_page = matches!(pattern, [b'/', next, ..] if !b"*$".contains(next))
            && after_code(pattern).is_none()
            && cut_in(pattern, rest).is_none();
        names_a_page.then_some((id, &path[..path.len() - rest.len()]))
    })
}

/// The rest of the path, if its first folder is a code such as `nl`, `en-GB` or `zh_Hans`.
fn after_code(path: &[u8]) -> Option<&[u8]> {
    let folders = path.strip_prefix(b"/")?;
    // The longest code, such as `zh_Hans`, has seven letters.
    let (folder, rest) = folders.split_at(folders.iter().take(8).position(|&byte| byte == b'/')?);
    static KNOWN: LazyLock<HashSet<&[u8]>> =
        LazyLock::new(|| CODES.split(' ').map(str::as_bytes).collect());
    let is_known =
        |code: &[u8]| KNOWN.contains(&[code[0], code[1]].map(|byte| byte.to_ascii_lowercase())[..]);
    let is_code = match folder {
        [_, _] => is_known(folder),
        [_, _, b'-' | b'_', region @ ..] => {
            let is_region = region.len() == 2
                || [&b"419"[..], b"hans", b"hant"].contains(&&region.to_ascii_lowercase()[..]);
            is_region && is_known(&folder[..2])
        }
        _ => false,
    };
    is_code.then_some(rest)
}

/// One rule with a wildcard is offered only if it blocks none of the site's other URLs.
fn advice(rule: &[u8], missed: &Missed, catches_other_paths: impl Fn(&[u8]) -> bool) -> String {
    let under = |prefix: &[u8]| format!("'Disallow: {}'", excerpt(&[prefix, rule].concat()));
    let mut rules: Vec<_> =
        missed.prefixes.iter().take(MAX_RULES_NAMED).map(|prefix| under(prefix)).collect();
    if missed.prefixes.len() > rules.len() {
        rules.push(format!("the like for {} more", missed.prefixes.len() - rules.len()));
    }
    let wide = [b"/*", rule].concat();
    if catches_other_paths(&wide) {
        format!("Add {}.", listed(&rules))
    } else {
        format!("Add {}, or {} for every folder.", listed(&rules), under(b"/*"))
    }
}
