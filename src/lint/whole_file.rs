//! Faults in how the file is served or saved.

use super::finding::{Note, insertion_at, note};
use super::report::Report;
use super::{Check, Severity};
use crate::http::{Answer, Availability, MAX_REDIRECTS};
use crate::robots::RobotsFile;
use crate::syntax::{Defect, Key, Line, Lines, Span, decode_utf16, excerpt};

pub const CHECKS: &[&Check] = &[
    &UNREACHABLE,
    &WRONG_LOCATION,
    &NOT_UTF8,
    &HTML_BODY,
    &SOURCE_CODE,
    &NO_RECORDS,
    &TOO_LARGE,
    &INCOMPLETE,
];

const UNREACHABLE: Check = Check {
    code: "robots-unreachable",
    severity: Severity::Error,
    explanation: "The server answered 5xx or 429, or not at all. Google then crawls nothing for 12 \
        hours, uses its last good copy for up to 30 days, and after that crawls as if there were no \
        file. A refusal (a 400, 401, 403 or any other 4xx but 404 and 410), an empty 202, too many \
        redirects or a redirect to a missing or empty page is a warning: Google takes each to mean that everything is \
        allowed.",
    example: "# (served with HTTP 503)\nUser-agent: *\nDisallow: /cart/\n",
    mended: "# (served with HTTP 200)\nUser-agent: *\nDisallow: /cart/\n",
};

const WRONG_LOCATION: Check = Check {
    code: "wrong-location",
    severity: Severity::Error,
    explanation: "Crawlers ask for `/robots.txt` at the root of a host, in lower case, and nowhere \
        else.",
    example: "# (served at https://example.com/blog/robots.txt)\nUser-agent: *\nDisallow: /drafts/\n",
    mended: "# (served at https://example.com/robots.txt)\nUser-agent: *\nDisallow: /blog/drafts/\n",
};

const NOT_UTF8: Check = Check {
    code: "not-utf8",
    severity: Severity::Error,
    explanation: "Crawlers read UTF-8. In a UTF-16 or compressed file they find no rules at all, and a rule in a \
        legacy encoding misses the URLs that it was meant for. Stray bytes in a comment are only \
        info.",
    example: "# (saved as utf-16)\nUser-agent: *\nDisallow: /cart/\n",
    mended: "# (saved as utf-8)\nUser-agent: *\nDisallow: /cart/\n",
};

const HTML_BODY: Check = Check {
    code: "html-body",
    severity: Severity::Error,
    explanation: "The file is a web page, usually because the site answers every unknown URL with \
        one, or redirects to its sign-in or home page. Crawlers skip what they cannot read, which \
        tends to leave everything allowed.",
    example: "<!doctype html>\n<title>Page not found</title>\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const SOURCE_CODE: Check = Check {
    code: "source-code",
    severity: Severity::Error,
    explanation: "The file is a program, such as a Next.js `robots.ts` or a PHP script. Only what \
        it writes is a robots.txt, so check the running site or the output of its build.",
    example: "export default function robots() {\n  return { rules: { userAgent: '*', disallow: '/cart/' } }\n}\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const NO_RECORDS: Check = Check {
    code: "no-records",
    severity: Severity::Error,
    explanation: "The file has text, but no line of a robots.txt, so it blocks nothing. It is \
        usually an error message, JSON or a list that was given by mistake. A file that is empty, or \
        has only comments, is valid.",
    example: "{\"error\": \"Not found\"}\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const TOO_LARGE: Check = Check {
    code: "file-too-large",
    severity: Severity::Error,
    explanation: "Google reads the first 500 KiB, and rules after that have no effect. It is a \
        warning if no rule is lost.",
    example: "# (after 500 KiB of comments)\nUser-agent: *\nDisallow: /cart/\n",
    mended: "# (after 499 KiB of comments)\nUser-agent: *\nDisallow: /cart/\n",
};

const INCOMPLETE: Check = Check {
    code: "analysis-incomplete",
    severity: Severity::Info,
    explanation: "The rules can overlap in so many ways that the work limit was reached. What is \
        reported is right, but some rules that never win or change nothing may be missing.",
    example: "User-agent: *\nDisallow: /*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a\n\
        Allow: /*b*b*b*b*b*b*b*b*b*b*b*b*b*b*b*b*\nAllow: /*b*b*b*b*b*b*b*b*b*b*b*b*b*b*b*b**\n",
    mended: "User-agent: *\nDisallow: /*a\nAllow: /*b\n",
};

const WRONG_FILE_ADVICE: &str = "See that this is the right file, and that the site serves its rules at /robots.txt as plain text.";

/// Returns whether the lines are worth checking one by one.
pub fn check(report: &mut Report) -> bool {
    check_location(report);
    if let Some((severity, note)) = answer_problem(report.file) {
        report.add_as(&UNREACHABLE, severity, None, || note);
        return false;
    }
    let content = report.file.content();
    let Some(first) =
        Lines::new(content).find(|line| !line.text.is_empty()).or(Lines::new(content).next())
    else {
        return false;
    };
    match report.file.defect() {
        Some(Defect::Utf16) => report_utf16(report, &first),
        Some(Defect::Gzip) => report_gzip(report),
        Some(Defect::Html) => report_html(report, &first),
        Some(Defect::Json | Defect::SourceCode) => report_other_content(report, &first),
        // Rich text has a finding of its own, which says how to save the file.
        _ if report.file.is_foreign() && !content.starts_with(b"{\\rtf") => {
            report_other_content(report, &first);
            return has_spoilt_records(report.content);
        }
        Some(Defect::TooLarge { limit }) => {
            check_size(report, limit);
            check_encoding(report);
            return true;
        }
        None => {
            check_encoding(report);
            return true;
        }
    }
    false
}

fn report_utf16(report: &mut Report, first: &Line) {
    let content = report.file.content();
    report.add(&NOT_UTF8, first, insertion_at(first.whole.start), || {
        let message = "the file is UTF-16, so crawlers find no rules in it";
        let note = note(message, advice(Defect::Utf16));
        match decode_utf16(content) {
            Some(text) => note.fix("convert to UTF-8", Span { start: 0, end: content.len() }, text),
            None => note,
        }
    });
}

fn report_gzip(report: &mut Report) {
    report.add_as(&NOT_UTF8, Severity::Error, None, || {
        note("the file is gzip data, so crawlers find no rules in it", advice(Defect::Gzip))
    });
}

fn report_html(report: &mut Report, first: &Line) {
    let obeyed = match report.file.rules().count() as usize {
        0 => "no rules".to_owned(),
        count => format!("only the {} found at the start of a line", counted(count, "rule")),
    };
    let what = format!("a web page, in which crawlers find {obeyed}");
    let note = diversion(report.file, &what)
        .unwrap_or_else(|| note(format!("this is {what}"), advice(Defect::Html)));
    report.add(&HTML_BODY, first, first.text, || note);
}

fn report_other_content(report: &mut Report, first: &Line) {
    if let Some((check, note)) = file_problem(report.file) {
        report.add(check, first, first.text, || note);
    }
}

/// Whether most lines were meant as records, and fail only by their punctuation. Each of those has
/// a finding of its own that says how to mend it.
fn has_spoilt_records(content: &[u8]) -> bool {
    let was_meant = |line: &Line| {
        let letters = line.text.of(content).iter().filter(|byte| byte.is_ascii_alphabetic());
        let start: Vec<u8> = letters.take(12).copied().collect();
        Key::read(&start).is_standard() && !line.text.of(content).contains(&b',')
    };
    let lines = || Lines::new(content).filter(|line| !line.text.is_empty());
    2 * lines().filter(was_meant).count() >= lines().count()
}

/// Names the redirect as the cause, if one led away from robots.txt. `end` says what it led to.
fn diversion(file: &RobotsFile, end: &str) -> Option<Note> {
    file.answer().and_then(|answer| diversion_of(answer, end))
}

fn diversion_of(answer: &Answer, end: &str) -> Option<Note> {
    let url = excerpt(answer.diverted_to()?.as_bytes());
    Some(note(
        format!("robots.txt redirects to {url}, {end}"),
        "Exempt /robots.txt from that redirect, and serve the file there to everyone, or a 404 if \
         there are no rules.",
    ))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn check_location(report: &mut Report) {
    let Some(url) = report.file.url() else { return };
    let Some(origin) = report.file.origin() else { return };
    if url != origin.robots_url() {
        report.add_as(&WRONG_LOCATION, Severity::Error, None, || {
            let message = format!("no crawler looks for rules at {}", excerpt(url.as_bytes()));
            let mut help = format!("Move them to {}", origin.robots_url());
            let folder =
                url[origin.as_str().len()..].strip_suffix("/robots.txt").unwrap_or_default();
            if !folder.is_empty() {
                let folder = excerpt(folder.as_bytes());
                help +=
                    &format!(", with '{folder}' before each path that is meant for that folder");
            }
            note(message, help + ".")
        });
    }
}

/// Why a file's verdicts may mislead, or are not its owner's choice, and the check that says so.
pub fn file_problem(file: &RobotsFile) -> Option<(&'static Check, Note)> {
    if let Some((_, note)) = answer_problem(file) {
        return Some((&UNREACHABLE, note));
    }
    let (check, what, plain_note) = match file.defect() {
        Some(defect @ (Defect::Utf16 | Defect::Gzip)) => return Some((&NOT_UTF8, note_on(defect))),
        Some(defect @ Defect::Html) => (&HTML_BODY, "a web page", note_on(defect)),
        Some(defect @ Defect::Json) => (&NO_RECORDS, "JSON", note_on(defect)),
        Some(defect @ Defect::SourceCode) => (&SOURCE_CODE, "source code", note_on(defect)),
        _ if file.is_foreign() => {
            let message = "none of the file's lines is that of a robots.txt, so it blocks nothing";
            (&NO_RECORDS, "other text", note(message, WRONG_FILE_ADVICE))
        }
        Some(defect @ Defect::TooLarge { .. }) => return Some((&TOO_LARGE, note_on(defect))),
        None => return None,
    };
    let end = format!("which is {what}, not a robots.txt");
    Some((check, diversion(file, &end).unwrap_or(plain_note)))
}

fn note_on(defect: Defect) -> Note {
    note(defect.to_string(), advice(defect))
}

fn advice(defect: Defect) -> &'static str {
    match defect {
        Defect::Utf16 => "Save it as UTF-8.",
        Defect::Gzip => "Serve it as text, or with 'Content-Encoding: gzip'.",
        Defect::Html => {
            "Serve a plain text file at /robots.txt, or answer 404. If the page is a firewall's, let crawlers through."
        }
        Defect::Json => WRONG_FILE_ADVICE,
        Defect::SourceCode => {
            "Check what it writes: the /robots.txt of the running site, or of its build."
        }
        Defect::TooLarge { .. } => {
            "Shorten the file: one rule with a wildcard or a folder can replace many."
        }
    }
}

fn answer_problem(file: &RobotsFile) -> Option<(Severity, Note)> {
    let answer = file.answer()?;
    let cause = answer.cause();
    if answer.is_empty_stand_in(file.content()) {
        let end = "which is an empty page, so Google takes everything to be allowed";
        let message =
            format!("robots.txt is answered with nothing ({cause}), as some firewalls do");
        let plain_note =
            note(message, "Make it answer 200 to everyone, or 404 if there are no rules.");
        return Some((Severity::Warning, diversion_of(answer, end).unwrap_or(plain_note)));
    }
    let is_ours = answer.failure.as_ref().is_some_and(|failure| failure.kind.is_ours());
    if is_ours && answer.availability() == Availability::Unreachable {
        let message = format!(
            "robots.txt could not be fetched from here ({cause}), so every URL counts as blocked"
        );
        let advice =
            "This says nothing of the site. Mend the proxy or its settings, and try again.";
        return Some((Severity::Warning, note(message, advice)));
    }
    if answer.availability() == Availability::NoFile
        && !answer.given_up
        && answer.status >= Some(400)
    {
        let end = format!("which answers {cause}, so Google takes everything to be allowed");
        if let Some(note) = diversion_of(answer, &end) {
            return Some((Severity::Warning, note));
        }
    }
    Some(match (answer.availability(), answer.status) {
        (Availability::Unreachable, _) => (
            Severity::Error,
            note(
                format!(
                    "robots.txt is unreachable ({}), which blocks the whole site",
                    answer.why_unreachable()
                ),
                "Make it answer 200, or 404 if there are no rules. Google stops crawling for 12 \
                 hours, then uses its last good copy for up to 30 days, then assumes no rules.",
            ),
        ),
        (_, Some(status)) if answer.is_refusal() => (
            Severity::Warning,
            note(
                format!("robots.txt is refused ({cause}), which Google takes to allow everything"),
                refusal_advice(status),
            ),
        ),
        _ if answer.is_dead_end() => (
            Severity::Warning,
            note(
                format!(
                    "redirects do not reach a file within {MAX_REDIRECTS} hops, so everything is allowed"
                ),
                "Serve the file directly, or redirect straight to it.",
            ),
        ),
        _ => return None,
    })
}

fn refusal_advice(status: u16) -> &'static str {
    match status {
        401 | 403 => {
            "Let everyone read the file. Some other crawlers take a refusal to block everything."
        }
        400 | 421 => {
            "See that the server accepts this host name, and make it answer 200, or 404 if there \
             are no rules."
        }
        _ => "Make it answer 200 to everyone, or 404 if there are no rules.",
    }
}

fn check_size(report: &mut Report, limit: usize) {
    let content = report.file.content();
    let kept = report.content.len();
    let mut lost = Lines::new(content).skip_while(|line| line.whole.start < kept).peekable();
    let Some(&first) = lost.peek() else { return };
    let rules = lost.filter(|line| line.record.is_some_and(|record| record.key.is_rule())).count();
    // A download stops one byte past the limit, so what follows is not known.
    let (severity, loss) = if report.file.answer().is_some() && content.len() == limit + 1 {
        (Severity::Error, "everything from here on is lost".to_owned())
    } else if rules == 0 {
        (Severity::Warning, "the lines from here on, none of them a rule, are lost".to_owned())
    } else {
        (Severity::Error, format!("this loses {} from here on", counted(rules, "rule")))
    };
    report.add_as(&TOO_LARGE, severity, Some((&first, first.text)), || {
        let help = advice(Defect::TooLarge { limit });
        note(format!("only the first {} KiB count: {loss}", limit / 1024), help)
    });
}

fn check_encoding(report: &mut Report) {
    let content = report.content;
    if str::from_utf8(content).is_ok() {
        return;
    }
    let in_record = first_stray_byte(content, |line| line.record.map(|_| line.text));
    let (severity, effect) = match in_record {
        Some(_) => (Severity::Error, "so this line does not mean what it seems to"),
        None => (Severity::Info, "which does no harm here"),
    };
    let stray = in_record.or_else(|| first_stray_byte(content, |line| Some(line.whole)));
    let Some((line, span)) = stray else { return };
    report.add_as(&NOT_UTF8, severity, Some((&line, span)), || {
        let message = format!("byte 0x{:02X} is not UTF-8, {effect}", content[span.start]);
        note(message, "Save the file as UTF-8, or percent-encode the bytes that URLs really have.")
    });
}

/// Finds the first byte that is not UTF-8. `part` says which part of a line to look at, if any.
fn first_stray_byte(content: &[u8], part: fn(&Line) -> Option<Span>) -> Option<(Line, Span)> {
    for line in Lines::new(content) {
        if let Some(span) = part(&line)
            && let Err(error) = str::from_utf8(span.of(content))
        {
            let start = span.start + error.valid_up_to();
            return Some((line, Span { start, end: start + 1 }));
        }
    }
    None
}

pub fn check_completeness(report: &mut Report) {
    if !report.search.is_complete() {
        report.add_as(&INCOMPLETE, Severity::Info, None, || {
            note(
                "the work limit was reached, so some rules were not compared",
                "Use fewer wildcards.",
            )
        });
    }
}
