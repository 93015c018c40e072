//! Rules in which `#`, `$` or the syntax of regular expressions does not do what was meant.

use super::RuleLine;
use super::has_literal_text;
use crate::lint::advice::COVERS_THE_SITE;
use crate::lint::finding::note;
use crate::lint::report::Report;
use crate::lint::{Check, Severity};
use crate::syntax::{Span, contains, excerpt};

pub const FRAGMENT: Check = Check {
    code: "fragment-in-rule",
    severity: Severity::Error,
    explanation: "`#` starts a comment, so the rule ends there and matches far more than it should. \
        Crawlers never send a URL's fragment, so no rule can tell fragments apart.",
    example: "User-agent: *\nDisallow: /app/#/cart\n",
    mended: "User-agent: *\nDisallow: /app/cart # the basket\n",
};

pub const REGEX: Check = Check {
    code: "regex-syntax",
    severity: Severity::Warning,
    explanation: "Rules are not regular expressions. Only `*` and a final `$` are special, and \
        everything else must be in the URL as it is written.",
    example: "User-agent: *\nDisallow: /order/[0-9]+\n",
    mended: "User-agent: *\nDisallow: /order/*\n",
};

pub const DOLLAR: Check = Check {
    code: "dollar-inside-rule",
    severity: Severity::Warning,
    explanation: "`$` marks the end of the URL only as the last character of a rule. Anywhere else \
        it is a dollar sign.",
    example: "User-agent: *\nDisallow: /*.pdf$*\n",
    mended: "User-agent: *\nDisallow: /*.pdf$\n",
};

pub fn report_fragment(report: &mut Report, rule: &RuleLine) -> bool {
    let after = Span { start: rule.span.end, end: rule.line.whole.end };
    if !is_cut_by_fragment(rule.value, after.of(report.content)) {
        return false;
    }
    report.add(&FRAGMENT, rule.line, after, || {
        let message =
            format!("'#' starts a comment, so this rule is read as '{}'", excerpt(rule.value));
        note(message, "Empty its value, or write %23 for a '#' that is part of the path.")
    });
    true
}

/// Whether a `#` right behind the rule was meant as a part of it, and not as a comment.
fn is_cut_by_fragment(rule: &[u8], after: &[u8]) -> bool {
    match after {
        [b'#', b' ' | b'\t' | b'#', ..] => rule.ends_with(b"*"),
        [b'#', ..] => !rule.ends_with(b"$"),
        _ => false,
    }
}

pub fn report_regex(report: &mut Report, rule: &RuleLine) -> bool {
    let Some(syntax) = regex_syntax(rule.value) else { return false };
    report.add(&REGEX, rule.line, rule.span, || {
        let message = format!(
            "'{syntax}' in '{}' is not a regular expression, and must be in the URL as written",
            excerpt(rule.value)
        );
        // What stands before the expression is all that would keep a `*` in its place.
        let start = rule.value.split(|byte| b"\\[(^.".contains(byte)).next().unwrap_or_default();
        if !has_literal_text(start) && !rule.value.contains(&b'\\') && !rule.value.contains(&b'|') {
            return note(message, COVERS_THE_SITE);
        }
        note(message, "Use '*' for any text, and one rule for each alternative.")
    });
    true
}

/// The piece of the rule that shows it to be written as a regular expression.
pub fn regex_syntax(rule: &[u8]) -> Option<&'static str> {
    if !rule.iter().any(|byte| b"\\[(^+".contains(byte)) && !contains(rule, ".*") {
        return None;
    }
    let marks = [
        "\\.", "\\d", "\\w", "\\?", "\\/", "[0-9", "[1-9", "[a-z", "[A-Z", "[^", "(.*)", ".+",
        "/^", "/.*/", "/.*.",
    ];
    if let Some(mark) = marks.into_iter().find(|mark| contains(rule, mark)) {
        return Some(mark);
    }
    if rule.len() > 3 && rule.ends_with(b"/.*") && !rule.ends_with(b"*/.*") {
        return Some(".*");
    }
    if contains(rule, "(") && contains(rule, "|") && contains(rule, ")") {
        return Some("|");
    }
    None
}

pub fn report_dollar(report: &mut Report, rule: &RuleLine) -> bool {
    let Some(offset) = misplaced_dollar(rule.value) else { return false };
    let start = rule.span.start + offset;
    report.add(&DOLLAR, rule.line, Span { start, end: start + 1 }, || {
        let message = format!(
            "this '$' is not last, so '{}' matches only URLs with a dollar sign",
            excerpt(rule.value)
        );
        if !has_literal_text(&rule.value[..offset]) && rule.value[..offset].contains(&b'*') {
            return note(
                message,
                "Write %24 for a dollar sign. To end the rule there would cover the whole site.",
            );
        }
        note(message, "End the rule at the '$', or write %24 if a dollar sign is meant.")
    });
    true
}

/// A `$` that begins a word, as in `/$metadata` or `?$filter=`, is meant as a dollar sign.
fn misplaced_dollar(rule: &[u8]) -> Option<usize> {
    let begins_word = |at: usize| {
        b"/?&=*".contains(&rule[at - 1])
            && (rule[at + 1].is_ascii_alphanumeric() || b"{(".contains(&rule[at + 1]))
    };
    memchr::memchr_iter(b'$', &rule[..rule.len() - 1]).find(|&at| !begins_word(at))
}
