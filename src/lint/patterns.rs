//! Rules whose text does not mean what it seems to.

use super::finding::{Note, note};
use super::report::Report;
use super::{Check, Severity};
use crate::syntax::{
    Line, Record, Span, contains, ends_with_ignore_case, excerpt, is_space, starts_with_ignore_case,
};
use crate::target::{Site, redact};

pub const CHECKS: &[&Check] =
    &[&OUTSIDE_GROUP, &FULL_URL, &NO_SLASH, &FRAGMENT, &SPACE, &REGEX, &DOLLAR];

const OUTSIDE_GROUP: Check = Check {
    code: "rule-outside-group",
    severity: Severity::Error,
    explanation: "A rule above the first `User-agent` line applies to no crawler.",
    example: "Disallow: /cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const FULL_URL: Check = Check {
    code: "full-url-rule",
    severity: Severity::Error,
    explanation: "Rules are compared with the path and query alone, so one that starts with a scheme \
        or host never matches.",
    example: "User-agent: *\nDisallow: https://example.com/cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const NO_SLASH: Check = Check {
    code: "no-leading-slash",
    severity: Severity::Error,
    explanation: "Every path starts with `/`, so a rule that starts with neither `/` nor `*` never \
        matches.",
    example: "User-agent: *\nDisallow: cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const FRAGMENT: Check = Check {
    code: "fragment-in-rule",
    severity: Severity::Error,
    explanation: "`#` starts a comment, so the rule ends there and matches far more than it should. \
        Crawlers never send a URL's fragment, so no rule can tell fragments apart.",
    example: "User-agent: *\nDisallow: /app/#/cart\n",
    mended: "User-agent: *\nDisallow: /app/cart # the basket\n",
};

const SPACE: Check = Check {
    code: "space-in-rule",
    severity: Severity::Warning,
    explanation: "A URL has `%20` where the rule has a space, so Google never matches it. A line \
        holds one path, not a list.",
    example: "User-agent: *\nDisallow: /cart/ /checkout/\n",
    mended: "User-agent: *\nDisallow: /cart/\nDisallow: /checkout/\n",
};

const REGEX: Check = Check {
    code: "regex-syntax",
    severity: Severity::Warning,
    explanation: "Rules are not regular expressions. Only `*` and a final `$` are special, and \
        everything else must be in the URL as it is written.",
    example: "User-agent: *\nDisallow: /order/[0-9]+\n",
    mended: "User-agent: *\nDisallow: /order/*\n",
};

const DOLLAR: Check = Check {
    code: "dollar-inside-rule",
    severity: Severity::Warning,
    explanation: "`$` marks the end of the URL only as the last character of a rule. Anywhere else \
        it is a dollar sign.",
    example: "User-agent: *\nDisallow: /*.pdf$*\n",
    mended: "User-agent: *\nDisallow: /*.pdf$\n",
};

/// Returns whether the rule is free of these faults.
pub fn check(report: &mut Report, line: &Line, record: Record, in_group: bool) -> bool {
    let (content, span) = (report.content, record.value);
    let rule = span.of(content);
    let quoted = || excerpt(rule);
    if rule.is_empty() {
        return true;
    } else if !in_group {
        let (start, newline) = (line.whole.start, report.newline());
        report.add(&OUTSIDE_GROUP, line, line.text, || {
            note(
                "no User-agent line stands above this rule, so no crawler obeys it",
                "Put 'User-agent: *' above it.",
            )
            .fix(
                "add 'User-agent: *'",
                Span { start, end: start },
                [b"User-agent: *", newline].concat(),
            )
        });
    } else if names_a_host(rule) {
        report.add(&FULL_URL, line, span, || full_url(rule, span));
    } else if !matches!(rule[0], b'/' | b'*') {
        report.add(&NO_SLASH, line, span, || no_slash(rule, span));
    } else if is_cut_by_fragment(rule, &content[span.end..line.whole.end]) {
        report.add(&FRAGMENT, line, Span { start: span.end, end: line.whole.end }, || {
            let message = format!("'#' starts a comment, so this rule is read as '{}'", quoted());
            note(message, "Remove the rule, or write %23 for a '#' that is part of the path.")
        });
    } else if rule.iter().any(|&byte| is_space(byte)) {
        let next_line = [report.newline(), record.key.name().as_bytes(), b": "].concat();
        report.add(&SPACE, line, span, || space(rule, span, &next_line));
    } else if let Some(syntax) = regex_syntax(rule) {
        report.add(&REGEX, line, span, || {
            let message = format!(
                "'{syntax}' in '{}' is not a regular expression, and must be in the URL as written",
                quoted()
            );
            note(message, "Use '*' for any text, and one rule for each alternative.")
        });
    } else if let Some(at) = misplaced_dollar(rule) {
        report.add(
            &DOLLAR,
            line,
            Span { start: span.start + at, end: span.start + at + 1 },
            || {
                let message = format!(
                    "this '$' is not last, so '{}' matches only URLs with a dollar sign",
                    quoted()
                );
                note(message, "End the rule at the '$', or write %24 if a dollar sign is meant.")
            },
        );
    } else {
        return true;
    }
    false
}

fn names_a_host(rule: &[u8]) -> bool {
    let first = rule.split_inclusive(|&byte| byte == b'/').next().unwrap_or_default();
    ["http:", "https:", "ftp:", "www."].iter().any(|start| starts_with_ignore_case(first, start))
        || [".com/", ".org/", ".net/"]
            .iter()
            .any(|end| ends_with_ignore_case(first, end) && first[0] != b'*')
}

fn full_url(rule: &[u8], span: Span) -> Note {
    let message = format!("'{}' is a URL, not a path, so it never matches", excerpt(&redact(rule)));
    match Site::parse(rule).map(|site| site.rest) {
        // A bare host may well be another site's, and must not turn into a rule for all of this one.
        Ok(path) if path.starts_with(b"/") && has_literal_text(&path) => note(
            message,
            format!("Write '{}'.", excerpt(&path)),
        )
        .fix("keep only the path", span, path),
        _ => note(message, "Write a path. Each host needs a robots.txt of its own."),
    }
}

fn has_literal_text(pattern: &[u8]) -> bool {
    pattern.iter().any(|byte| !b"/*$".contains(byte))
}

fn no_slash(rule: &[u8], span: Span) -> Note {
    let message = format!("'{}' does not start with '/', so it never matches", excerpt(rule));
    let meant = match rule {
        [b'"' | b'\'', inner @ .., b'"' | b'\''] | [b'^' | b'.', inner @ ..]
            if inner.starts_with(b"/") =>
        {
            inner.to_vec()
        }
        [b':', ..] => {
            rule.iter().copied().skip_while(|&byte| byte == b':' || is_space(byte)).collect()
        }
        [b'?' | b'&' | b'.' | b';', ..] => [b"/*", rule].concat(),
        _ => [b"/", rule].concat(),
    };
    let is_unclear = meant.iter().any(|&byte| is_space(byte) || b"\"'".contains(&byte))
        || rule.starts_with(b"..")
        || ["none", "null", "all", "nothing"]
            .iter()
            .any(|word| rule.eq_ignore_ascii_case(word.as_bytes()));
    if is_unclear || !has_literal_text(&meant) {
        return note(message, "Start the rule with '/'.");
    }
    let meant_text = excerpt(&meant);
    note(message, format!("Write '{meant_text}'.")).fix(
        format!("write '{meant_text}'"),
        span,
        meant,
    )
}

fn is_cut_by_fragment(rule: &[u8], after: &[u8]) -> bool {
    match after {
        [b'#', b' ' | b'\t' | b'#', ..] => rule.ends_with(b"*"),
        [b'#', ..] => !rule.ends_with(b"$"),
        _ => false,
    }
}

fn space(rule: &[u8], span: Span, next_line: &[u8]) -> Note {
    let words: Vec<_> =
        rule.split(|&byte| is_space(byte)).filter(|word| !word.is_empty()).collect();
    let message =
        format!("Google never matches '{}', because no URL has a raw space", excerpt(rule));
    if words.iter().all(|word| matches!(word[0], b'/' | b'*') && has_literal_text(word)) {
        let paths: Vec<_> =
            words.iter().map(|word| word.strip_suffix(b",").unwrap_or(word)).collect();
        note(message, "Give each path its own line.").fix(
            "split the list",
            span,
            paths.join(next_line),
        )
    } else if words.iter().all(|word| has_literal_text(word)) {
        let encoded = rule.split(|&byte| is_space(byte)).collect::<Vec<_>>().join(&b"%20"[..]);
        note(message, "Write %20 for a space in the URL.").fix("write %20", span, encoded)
    } else {
        note(message, "Remove the space, or write %20 for a space in the URL.")
    }
}

fn regex_syntax(rule: &[u8]) -> Option<&'static str> {
    if !rule.iter().any(|byte| b"\\[(^+".contains(byte)) && !contains(rule, ".*") {
        return None;
    }
    let marks = [
        "\\.", "\\d", "\\w", "\\?", "\\/", "[0-9", "[1-9", "[a-z", "[A-Z", "[^", "(.*)", ".+",
        "/^", "/.*/", "/.*.",
    ];
    let has_choice = contains(rule, "(") && contains(rule, "|") && contains(rule, ")");
    let has_any = rule.len() > 3 && rule.ends_with(b"/.*") && !rule.ends_with(b"*/.*");
    marks
        .into_iter()
        .find(|mark| contains(rule, mark))
        .or(has_any.then_some(".*"))
        .or(has_choice.then_some("|"))
}

/// A `$` that begins a word, as in `/$metadata` or `?$filter=`, is meant as a dollar sign.
fn misplaced_dollar(rule: &[u8]) -> Option<usize> {
    let begins_word = |at: usize| {
        b"/?&=*".contains(&rule[at - 1])
            && (rule[at + 1].is_ascii_alphanumeric() || b"{(".contains(&rule[at + 1]))
    };
    memchr::memchr_iter(b'$', &rule[..rule.len() - 1]).find(|&at| !begins_word(at))
}
