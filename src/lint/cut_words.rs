//! Rules that start or end inside a word of the site's URLs, and so catch more than they name.

use super::finding::note;
use super::report::{Report, describe_paths};
use super::{Check, Severity};
use crate::edit::{Cut, cut_in, whole_name_rules};
use crate::harm::{Audience, Extent};
use crate::matcher::RuleId;
use crate::syntax::{excerpt, listed};

pub const CHECKS: &[&Check] = &[&CUTS_WORDS];

const CUTS_WORDS: Check = Check {
    code: "rule-cuts-into-words",
    severity: Severity::Warning,
    explanation: "A rule knows nothing of words. `/p` also blocks `/products`, and `/*r=` also \
        blocks `?colour=red`. This needs the site's URLs.",
    example: "# (given the URL /products/a)\nUser-agent: *\nDisallow: /p\n",
    mended: "# (given the URL /products/a)\nUser-agent: *\nDisallow: /p/\nDisallow: /p?\nDisallow: /p$\n",
};

/// Reports the rule if it cuts into a word of the paths that it blocks, and returns whether it does.
pub fn check(report: &mut Report, id: RuleId, blocked: &[&[u8]]) -> bool {
    let rules = report.file.rules();
    let pattern = rules.pattern(id);
    let Some(cut) = blocked.iter().find_map(|path| cut_in(pattern, path)) else { return false };
    let line = rules.line(id);
    report.add(&CUTS_WORDS, &line, line.text, || {
        let caught: Vec<_> =
            blocked.iter().copied().filter(|path| cut_in(pattern, path) == Some(cut)).collect();
        let fault = match cut {
            Cut::StartOfParameter => "starts inside a parameter's name",
            Cut::StartOfWord => "starts inside a word",
            Cut::EndOfParameter => "ends inside a parameter's name",
            Cut::EndOfWord => "ends inside a word",
        };
        let message = format!("this rule {fault}, so it blocks {}", describe_paths(&caught));
        let quoted = |rule: &Vec<u8>| format!("'{}'", excerpt(rule));
        let narrower: Vec<_> = whole_name_rules(pattern, cut).iter().map(quoted).collect();
        note(message, format!("If only that name is meant, write {}.", listed(&narrower)))
            .costing(Audience::WebSearch, Extent::ListedPages)
    });
    true
}
