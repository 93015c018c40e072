//! Rules that other rules make pointless.

use super::finding::note;
use super::report::{Report, cite};
use super::{Check, Severity};
use crate::analysis::{Fate, fates};
use crate::matcher::RuleId;
use crate::syntax::{Span, trim};

pub const CHECKS: &[&Check] = &[&NEVER_WINS, &REDUNDANT];

const NEVER_WINS: Check = Check {
    code: "rule-never-wins",
    severity: Severity::Warning,
    explanation: "Every URL that the rule matches is also matched by a rule of the opposite effect \
        that outranks it. The longer rule wins, `Allow` wins a tie, and the order of lines does not \
        matter.",
    example: "User-agent: *\nAllow: /shop/\nDisallow: /shop/*\n",
    mended: "User-agent: *\nAllow: /shop/$\nDisallow: /shop/*\n",
};

const REDUNDANT: Check = Check {
    code: "redundant-rule",
    severity: Severity::Info,
    explanation: "No verdict changes without the rule. All the rules that are reported can go \
        together. The fix removes only exact repeats, since the others may be there as a record or \
        for crawlers that know no wildcards.",
    example: "User-agent: *\nDisallow: /cart/\nDisallow: /cart/items\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

pub fn check(report: &mut Report) {
    let file = report.file;
    let (rules, fates) = (file.rules(), fates(file, &report.search));
    for group in file.groups() {
        // A group that lost its last rule would run into the next one.
        let mut has_rule = group.rules.clone().any(|id| fates[id as usize] == Fate::Needed);
        for id in group.rules.clone() {
            if rules[id].implied || report.is_set_aside(rules[id].line) {
                continue;
            }
            match fates[id as usize] {
                Fate::Beaten(winner) => {
                    let line = rules.line(id);
                    report.add(&NEVER_WINS, &line, line.text, || {
                        let why = if rules[winner].strength() - rules[id].strength() == 1
                            && rules[winner].allow
                        {
                            "is as long, and Allow wins a tie"
                        } else {
                            "is longer"
                        };
                        let message =
                            format!("this rule never decides a URL: {} {why}", cite(file, winner));
                        note(message, "Make this rule longer, or remove one of the two.")
                    });
                }
                Fate::Redundant(cover) if std::mem::replace(&mut has_rule, true) => {
                    redundant(report, id, cover)
                }
                _ => {}
            }
        }
    }
}

fn redundant(report: &mut Report, id: RuleId, cover: Option<RuleId>) {
    let (file, content) = (report.file, report.content);
    let (rules, line) = (file.rules(), file.rules().line(id));
    // `Allow: /` is how people say that the rest is open.
    if cover.is_none() && rules.pattern(id) == b"/" {
        return;
    }
    report.add(&REDUNDANT, &line, line.text, || {
        let Some(cover) = cover else {
            return note("this rule allows what is allowed anyway", "Remove it.");
        };
        let is_repeat = rules.text(cover) == rules.text(id);
        let relation = if is_repeat { "repeats" } else { "adds nothing to" };
        let note = note(format!("this rule {relation} {}", cite(file, cover)), "Remove it.");
        // In a file that is too large, each line that goes lets another in.
        if !is_repeat
            || content.len() < file.content().len()
            || trim(line.whole.of(content)) != rules.text(id)
        {
            return note;
        }
        note.fix("remove the repeat", Span { start: line.whole.start, end: line.next }, "")
            .safe_if(true)
    });
}
