//! Rules whose text does not mean what it seems to.

use super::finding::{Note, note};
use super::report::Report;
use super::{Check, Severity, residue};
use crate::robots::RobotsFile;
use crate::syntax::{
    Key, Line, Lines, Record, Span, contains, ends_with_ignore_case, excerpt, is_space,
    starts_with_ignore_case,
};
use crate::target::{Origin, Site, redact};

pub const CHECKS: &[&Check] = &[
    &OUTSIDE_GROUP,
    &FULL_URL,
    &NO_SLASH,
    &FRAGMENT,
    &LIST,
    &SPACE,
    &REGEX,
    &DOLLAR,
    &SERVER_PATH,
    &BARE_ENDING,
];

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
        or host never matches. With a slash before the URL it is a warning, since that may be meant \
        for broken links. There is no fix for a URL that is known to be another host's.",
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

const LIST: Check = Check {
    code: "list-in-rule",
    severity: Severity::Warning,
    explanation: "A line holds one path. A comma, semicolon or bar is part of that path, so the rule \
        matches none of those that it lists.",
    example: "User-agent: *\nDisallow: /old/,/older/\n",
    mended: "User-agent: *\nDisallow: /old/\nDisallow: /older/\n",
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

const SERVER_PATH: Check = Check {
    code: "server-path",
    severity: Severity::Warning,
    explanation: "Rules are compared with URLs, not with where the files are on the server's disk.",
    example: "User-agent: *\nDisallow: /public_html/admin/\n",
    mended: "User-agent: *\nDisallow: /admin/\n",
};

const BARE_ENDING: Check = Check {
    code: "ending-without-wildcard",
    severity: Severity::Warning,
    explanation: "A rule matches from the start of the path, so a file's ending needs a `*` before it.",
    example: "User-agent: *\nDisallow: /.pdf$\n",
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
        let (is_first, newline) = (!report.has_any(&OUTSIDE_GROUP), report.newline());
        report.add(&OUTSIDE_GROUP, line, line.text, || {
            outside_group(content, line, is_first.then_some(newline))
        });
    } else if !residue::check(report, line, record) {
        return false;
    } else if names_a_host(rule) {
        let file = report.file;
        report.add(&FULL_URL, line, span, || full_url(file, rule, span));
    } else if let Some(url) = url_behind_slash(rule) {
        let file = report.file;
        report
            .add_as(&FULL_URL, Severity::Warning, Some((line, span)), || full_url(file, url, span));
    } else if let Some(paths) = listed_paths(rule) {
        let next_line = [report.newline(), record.key.name().as_bytes(), b": "].concat();
        report.add(&LIST, line, span, || {
            if let [path] = paths[..] {
                let message =
                    format!("the last mark of '{}' is read as part of the path", quoted());
                return note(message, "Remove it.").fix("remove the mark", span, path);
            }
            let message = format!("'{}' is read as one path, not as {}", quoted(), paths.len());
            note(message, "Give each path its own line.").fix(
                "split the list",
                span,
                paths.join(&next_line[..]),
            )
        });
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
    } else if let Some(folder) = server_folder(rule) {
        report.add(&SERVER_PATH, line, span, || {
            let message = format!("'{folder}' is a folder on the server, which URLs seldom have");
            note(message, "Write the path as it is in the browser's address bar.")
        });
    } else if is_bare_ending(rule) {
        report.add(&BARE_ENDING, line, span, || {
            let meant = [b"/*", &rule[1..]].concat();
            let advice = format!("write '{}'", excerpt(&meant));
            let message = format!("'{}' matches only a file that has no name", quoted());
            note(message, format!("For all files of that kind, {advice}.")).fix(advice, span, meant)
        });
    } else {
        return true;
    }
    false
}

/// Only the first such rule has the fix, and so a `newline` for it.
fn outside_group(content: &[u8], line: &Line, newline: Option<&[u8]>) -> Note {
    let message = "no User-agent line stands above this rule, so no crawler obeys it";
    let Some(newline) = newline else { return note(message, "Put it in a group.") };
    let records = Lines::new(content).filter_map(|line| line.record);
    let blocks_all = records.take_while(|record| record.key != Key::UserAgent).any(|record| {
        record.key == Key::Disallow && matches!(record.value.of(content), b"/" | b"/*" | b"*")
    });
    if blocks_all {
        let help = "Name the crawlers that these rules are for. Under 'User-agent: *' they would \
            take the whole site out of search.";
        return note(message, help);
    }
    let start = Span { start: line.whole.start, end: line.whole.start };
    note(message, "Put 'User-agent: *' above it.").fix(
        "add 'User-agent: *'",
        start,
        [b"User-agent: *", newline].concat(),
    )
}

/// The part of a path on the server's disk that no URL has.
fn server_folder(rule: &[u8]) -> Option<&'static str> {
    ["/public_html/", "/var/www/", "/htdocs/", "/httpdocs/", "/wwwroot/"].into_iter().find(
        |folder| {
            rule.strip_prefix(folder.as_bytes()).is_some_and(has_literal_text)
                || (rule.starts_with(b"/home/") && contains(rule, folder))
        },
    )
}

/// As in `/.pdf$`, where `/*.pdf$` is meant.
fn is_bare_ending(rule: &[u8]) -> bool {
    let Some(rest) = rule.strip_prefix(b"/.") else { return false };
    let ending = rest.strip_suffix(b"$").unwrap_or(rest);
    let known = "pdf php doc docx xls xlsx jpg jpeg png gif zip xml html htm asp aspx";
    known.split(' ').any(|known| ending == known.as_bytes())
}

fn names_a_host(rule: &[u8]) -> bool {
    let first = rule.split_inclusive(|&byte| byte == b'/').next().unwrap_or_default();
    ["http:", "https:", "ftp:", "www."].iter().any(|start| starts_with_ignore_case(first, start))
        || [".com", ".org", ".net"].iter().any(|end| {
            let host = first.strip_suffix(b"/").unwrap_or(first);
            ends_with_ignore_case(host, end) && host[0].is_ascii_alphanumeric()
        })
}

fn url_behind_slash(rule: &[u8]) -> Option<&[u8]> {
    let url = rule.strip_prefix(b"/").filter(|url| names_a_host(url))?;
    let is_plain =
        ["http://", "https://", "www."].iter().any(|start| starts_with_ignore_case(url, start));
    let site = Site::parse(url).ok().filter(|_| is_plain)?;
    let host = site.origin.host_name().trim_start_matches("www.");
    (host.contains('.') && !host.contains('*')).then_some(url)
}

fn listed_paths(rule: &[u8]) -> Option<Vec<&[u8]>> {
    let is_separator = |byte: &u8| b",;|".contains(byte);
    if !rule.iter().any(is_separator)
        || rule.iter().any(|&byte| is_space(byte) || b"(?".contains(&byte))
    {
        return None;
    }
    let mut paths: Vec<_> = rule.split(is_separator).collect();
    // URLs have commas too, but seldom next to a folder's slash.
    paths.pop_if(|last| last.is_empty());
    let are_folders = paths.iter().all(|path| path.ends_with(b"/")) && !rule.contains(&b'*');
    let are_paths = paths.iter().all(|path| path.starts_with(b"/"));
    let are_endings =
        paths.iter().all(|path| matches!(path, [b'/', b'*', b'.', ..] | [b'*', b'.', ..]));
    let is_list = are_folders || (paths.len() > 1 && (are_paths || are_endings));
    (is_list && paths.iter().all(|path| has_literal_text(path))).then_some(paths)
}

fn full_url(file: &RobotsFile, url: &[u8], span: Span) -> Note {
    let message =
        format!("'{}' is a URL, not a path, so the rule misses it", excerpt(&redact(url)));
    let Ok(site) = Site::parse(url) else {
        return note(message, "Write a path. Each host needs a robots.txt of its own.");
    };
    let (path, own) = (excerpt(&site.rest), own_host(file, &site.origin));
    if own == Some(false) {
        let home = excerpt(site.origin.robots_url().as_bytes());
        return note(message, format!("That is another host, so its rule belongs in {home}."));
    }
    // A bare host must not turn into a rule for all of this site.
    if !(site.rest.starts_with(b"/") && has_literal_text(&site.rest)) {
        return note(message, "Write a path. Each host needs a robots.txt of its own.");
    }
    let help = match own {
        Some(_) => format!("Write '{path}'."),
        None => format!("If this file is that host's, write '{path}'."),
    };
    note(message, help).fix("keep only the path", span, site.rest)
}

/// Whether the origin is the file's own site, going by its URL or else by its sitemaps.
fn own_host(file: &RobotsFile, origin: &Origin) -> Option<bool> {
    if let Some(own) = file.origin() {
        return Some(own.is_twin_of(origin));
    }
    let sitemaps = file.values(Key::Sitemap).take(10).filter_map(|url| Site::parse(url).ok());
    sitemaps.map(|site| site.origin.is_twin_of(origin)).max()
}

pub fn has_literal_text(pattern: &[u8]) -> bool {
    pattern.iter().any(|byte| !b"/*$".contains(byte))
}

fn no_slash(rule: &[u8], span: Span) -> Note {
    let message = format!("'{}' does not start with '/', so it never matches", excerpt(rule));
    if ["none", "null", "nothing"].iter().any(|word| rule.eq_ignore_ascii_case(word.as_bytes())) {
        return note(message, "To match nothing, leave the value empty.");
    }
    let meant = match rule {
        [b'\\', ..] => rule.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect(),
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
        || rule.eq_ignore_ascii_case(b"all")
        || regex_syntax(rule).is_some();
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
    } else if let [path, remark, ..] = words[..]
        && path.ends_with(b"/")
        && has_literal_text(path)
        && b"(-<;".contains(&remark[0])
    {
        let end = Span { start: span.start + path.len(), end: span.start + path.len() };
        note(message, "Start a comment with '#'.").fix("make the rest a comment", end, " #")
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
