//! Rules that other rules make pointless.

use foldhash::{HashMap, HashMapExt};

use super::assets::lengthened;
use super::finding::note;
use super::patterns::has_literal_text;
use super::report::{Report, cite};
use super::{Check, Severity};
use crate::analysis::{RuleEffect, counterexample, rule_effects};
use crate::harm::trim_end;
use crate::matcher::RuleId;
use crate::matcher::pattern::matches;
use crate::robots::RuleSet;
use crate::syntax::{Span, excerpt, trim};

pub const CHECKS: &[&Check] = &[&NEVER_MATCHES, &NEVER_WINS, &ALLOW_TOO_SHORT, &REDUNDANT];

const NEVER_MATCHES: Check = Check {
    code: "rule-never-matches",
    severity: Severity::Warning,
    explanation: "No URL has this form by the time it is sent. Crawlers resolve `.` and `..` and \
        encode control characters first.",
    example: "User-agent: *\nDisallow: /shop/../cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const NEVER_WINS: Check = Check {
    code: "rule-never-wins",
    severity: Severity::Warning,
    explanation: "Every URL that the rule matches is also matched by a rule of the opposite effect \
        that outranks it. The longer rule wins, `Allow` wins a tie, and the order of lines does not \
        matter.",
    example: "User-agent: *\nAllow: /shop/\nDisallow: /shop/*\n",
    mended: "User-agent: *\nAllow: /shop/$\nDisallow: /shop/*\n",
};

const ALLOW_TOO_SHORT: Check = Check {
    code: "allow-too-short",
    severity: Severity::Info,
    explanation: "An `Allow` with a wildcard is shorter than each `Disallow` that it meets, so it \
        opens nothing. The longer rule wins, however general it is.",
    example: "User-agent: *\nDisallow: /vendor/\nAllow: /*.js\n",
    mended: "User-agent: *\nDisallow: /vendor/\nAllow: /vendor/*.js\n",
};

const REDUNDANT: Check = Check {
    code: "redundant-rule",
    severity: Severity::Info,
    explanation: "The rule repeats another, or lies inside a folder that another already covers, so \
        no verdict changes without it. Each rule that is reported can go alone, and all can go \
        together. The fix removes only exact repeats, since the others may be there as a record.",
    example: "User-agent: *\nDisallow: /cart/\nDisallow: /cart/items\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

pub fn check(report: &mut Report) {
    let file = report.file;
    let rules = file.rules();
    let effects = rule_effects(file, &report.search);
    for group in file.groups() {
        let mut keeps_a_rule =
            group.rules.clone().any(|id| effects[id as usize] == RuleEffect::Needed);
        for id in group.rules.clone() {
            if rules[id].implied || report.is_faulty(rules[id].line) {
                continue;
            }
            match effects[id as usize] {
                RuleEffect::Outranked(winner) => report_outranked(report, id, winner),
                RuleEffect::Unmatchable => report_unmatchable(report, id),
                RuleEffect::Redundant(cover) if keeps_a_rule => report_redundant(report, id, cover),
                // One rule has to stay, or the group would run into the next one.
                RuleEffect::Redundant(_) => keeps_a_rule = true,
                _ => {}
            }
        }
    }
}

fn report_outranked(report: &mut Report, id: RuleId, winner: RuleId) {
    let file = report.file;
    let rules = file.rules();
    let line = rules.line(id);
    report.add(&NEVER_WINS, &line, line.text, || {
        // An `Allow` is one stronger than a `Disallow` of the same length.
        let is_tie = rules[winner].allow && rules[winner].strength() == rules[id].strength() + 1;
        let why = if is_tie { "is as long, and Allow wins a tie" } else { "is longer" };
        let message = format!("this rule never decides a URL: {} {why}", cite(file, winner));
        let mut help = "If this rule is meant to apply, make it the longer one.".to_owned();
        if !rules[id].allow && !has_literal_text(rules.pattern(id)) {
            help += " That would block the whole site for this group's crawlers.";
        }
        note(message, help)
    });
}

fn report_unmatchable(report: &mut Report, id: RuleId) {
    let line = report.file.rules().line(id);
    report.add(&NEVER_MATCHES, &line, line.text, || {
        let message = "no URL that a crawler sends can match this rule";
        note(message, "Write the path as it is requested.")
    });
}

/// `cover` is the rule that makes this one redundant. Without one, it allows what is open anyway,
/// which is how people say that a part is to be crawled.
fn report_redundant(report: &mut Report, id: RuleId, cover: Option<RuleId>) {
    let file = report.file;
    let rules = file.rules();
    if let Some(cover) = cover {
        if !is_plainly_inside(rules.pattern(id), rules.pattern(cover)) {
            return;
        }
        let line = rules.line(id);
        report.add(&REDUNDANT, &line, line.text, || {
            note(format!("this rule adds nothing to {}", cite(file, cover)), "Remove it.")
        });
    } else if let Some(blocker) = outranking_rule(report, id) {
        let line = rules.line(id);
        report.add(&ALLOW_TOO_SHORT, &line, line.text, || {
            let longer = excerpt(&lengthened(rules.pattern(id), rules.pattern(blocker)));
            let message =
                format!("this rule opens nothing: {} is longer, and wins", cite(file, blocker));
            note(message, format!("To open those URLs, lengthen it, as in 'Allow: {longer}'."))
        });
    }
}

/// Whether the rule is the same as its cover, or names a part of the cover's folder. Any other rule
/// is covered by chance, or is there for crawlers that know no wildcards.
fn is_plainly_inside(rule: &[u8], cover: &[u8]) -> bool {
    let cover = trim_end(cover, b"*");
    match trim_end(rule, b"*").strip_prefix(cover) {
        Some([] | [b'/', _, ..]) => true,
        Some(_) => cover.ends_with(b"/"),
        None => false,
    }
}

/// For an `Allow` with a wildcard, a `Disallow` that blocks some of what it names.
fn outranking_rule(report: &Report, id: RuleId) -> Option<RuleId> {
    let file = report.file;
    let pattern = file.rules().pattern(id);
    let wildcard = pattern.iter().position(|&byte| byte == b'*')?;
    if !file.rules()[id].allow || !has_literal_text(&pattern[wildcard..]) {
        return None;
    }
    let is_member = |set: &RuleSet| {
        report.search.spend(set.groups.len())
            && set.groups.iter().any(|&group| file.groups()[group as usize].rules.contains(&id))
    };
    let set = file.rule_sets().find(is_member)?;
    // A blocked folder is the likeliest to be meant. Any two wildcard rules share some odd URL.
    let rules = file.rules();
    let blocks_inside = |&other: &RuleId| {
        let path = [rules.pattern(other), b"x", trim_end(&pattern[wildcard + 1..], b"*$")].concat();
        !rules[other].allow
            && !rules.pattern(other).contains(&b'*')
            && matches(pattern, &path)
            && report.search.winner(&set, &path) == Some(other)
    };
    if let Some(folder) = set.members().take_while(|_| report.search.spend(1)).find(blocks_inside) {
        return Some(folder);
    }
    let path = counterexample(&set, pattern, true, &report.search)?;
    set.decide(&path).rule
}

/// Reports rules that stand word for word higher up in their group. Finding those takes no search.
pub fn check_repeats(report: &mut Report) {
    let file = report.file;
    let rules = file.rules();
    let mut repeats = Vec::new();
    for group in file.groups().iter().filter(|group| group.rules.len() > 1) {
        let mut firsts = HashMap::with_capacity(group.rules.len());
        for id in file.written_rules(group) {
            let first = *firsts.entry((rules.pattern(id), rules[id].allow)).or_insert(id);
            if first != id
                && rules.text(first) == rules.text(id)
                && [first, id].iter().all(|&rule| !report.is_faulty(rules[rule].line))
            {
                let line = rules.line(id);
                let has_comment = trim(line.whole.of(report.content)) != rules.text(id);
                repeats.push((has_comment, line, rules[first].line));
            }
        }
    }
    // The first finding stands for the others, so it has to show that there is a fix.
    repeats.sort_by_key(|&(has_comment, ..)| has_comment);
    // In a file that is too large, each line that goes lets another in.
    let is_too_large = report.content.len() < file.content().len();
    for (has_comment, line, first_line) in repeats {
        report.add(&REDUNDANT, &line, line.text, || {
            let note = note(format!("this rule repeats line {first_line}"), "Remove it.");
            if is_too_large || has_comment {
                return note;
            }
            note.fix("remove the repeat", Span { start: line.whole.start, end: line.next }, "")
                .safe_if(true)
        });
        report.mark_faulty(&line);
    }
}
