//! Lines that Google ignores, or only tolerates.

use super::finding::{Note, note};
use super::report::Report;
use super::{Check, Severity, ai_directives};
use crate::robots::values::is_absolute_url;
use crate::syntax::{
    Key, Line, Record, Span, Spelling, excerpt, is_space, slips, starts_with_ignore_case,
};

pub const CHECKS: &[&Check] = &[&MISSPELLED, &MISSING_COLON, &UNKNOWN, &UNPARSED, &UNSUPPORTED];

const MISSPELLED: Check = Check {
    code: "misspelled-directive",
    severity: Severity::Warning,
    explanation: "Google tolerates a few misspellings, such as `Dissallow`, but other crawlers may \
        not. It also reads a longer word, such as `Disallowed`, as the key that it starts with. Such a \
        word may be a directive of its own, so its fix is not safe. Any other misspelling, such as \
        `Alow`, is ignored by all, which is an error.",
    example: "User-agent: *\nDissallow: /cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const MISSING_COLON: Check = Check {
    code: "missing-colon",
    severity: Severity::Warning,
    explanation: "Google tolerates a missing colon in a line of exactly two words, but other \
        crawlers may not. It is an error where Google too loses the line, as when the value has a \
        colon of its own.",
    example: "User-agent: *\nDisallow /cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const UNKNOWN: Check = Check {
    code: "unknown-directive",
    severity: Severity::Warning,
    explanation: "Google ignores the line, and no other crawler is known to read it.",
    example: "User-agent: *\nBlock: /cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

const UNPARSED: Check = Check {
    code: "unparsed-line",
    severity: Severity::Warning,
    explanation: "The line is neither `Key: value` nor a comment, so crawlers ignore it. It is an \
        error where it shows a merge conflict, JSON or a rich text file.",
    example: "User-agent: *\nKeep out of the cart\nDisallow: /cart/\n",
    mended: "User-agent: *\n# Keep out of the cart\nDisallow: /cart/\n",
};

const UNSUPPORTED: Check = Check {
    code: "unsupported-directive",
    severity: Severity::Warning,
    explanation: "`Noindex`, `Nofollow` and `Noarchive` do nothing in robots.txt. They belong in a \
        robots meta tag or an `X-Robots-Tag` header, on a page that crawlers may fetch.",
    example: "User-agent: *\nNoindex: /cart/\n",
    mended: "User-agent: *\nDisallow: /cart/\n",
};

/// Returns whether the line is read as the record that it was meant to be.
pub fn check(report: &mut Report, line: &Line) -> bool {
    let content = report.content;
    if let Some(record) = line.record
        && record.spelling(content) == Spelling::AiTraining
    {
        ai_directives::report(report, line, record);
        return false;
    }
    if let Some(record) = line.record.filter(|record| record.has_colon) {
        let written = record.key_span.of(content);
        if record.key == Key::Indexing {
            report.add(&UNSUPPORTED, line, record.key_span, || unsupported(written));
            return false;
        }
        if record.key != Key::Unknown && record.spelling(content) == Spelling::Exact {
            return true;
        }
    }
    if let Some((name, value)) = key_without_colon(content, line) {
        return report_missing_colon(report, line, name, value);
    }
    if let Some(record) = line.record
        && record.key != Key::Unknown
    {
        report_tolerated_spelling(report, line, record);
        return true;
    }
    report_ignored_line(report, line);
    false
}

fn report_tolerated_spelling(report: &mut Report, line: &Line, record: Record) {
    let written = record.key_span.of(report.content);
    let is_known_slip = record.spelling(report.content) == Spelling::KnownSlip;
    report.add(&MISSPELLED, line, record.key_span, || {
        let name = record.key.name();
        let message = format!(
            "Google tolerates '{}' for '{name}', but other crawlers may ignore the line",
            excerpt(written)
        );
        respelled(message, name, record).safe_if(is_known_slip)
    });
}

fn unsupported(key: &[u8]) -> Note {
    let word = excerpt(&key.to_ascii_lowercase());
    let key = excerpt(key);
    let help = format!(
        "Put <meta name=\"robots\" content=\"{word}\"> on the pages, or send 'X-Robots-Tag: {word}', \
         and leave them crawlable."
    );
    note(format!("Google ignores '{key}' in robots.txt"), help)
}

fn respelled(message: String, name: &str, record: Record) -> Note {
    let spelling = if record.has_colon { name.to_owned() } else { format!("{name}:") };
    note(message, format!("Write '{spelling}'.")).fix(
        format!("write '{spelling}'"),
        record.key_span,
        spelling,
    )
}

/// A well-spelled key that is followed by something other than a colon, and its value.
fn key_without_colon(content: &[u8], line: &Line) -> Option<(&'static str, Span)> {
    let text = line.text.of(content);
    let (name, key) =
        Key::SPELLINGS.into_iter().find(|(name, _)| starts_with_ignore_case(text, name))?;
    let rest = &text[name.len()..];
    let gap = rest.iter().take_while(|&&byte| is_space(byte) || b";=".contains(&byte)).count();
    let value = &rest[gap..];
    let is_value = match key {
        _ if matches!(value, [] | [b'/' | b'*', ..]) => true,
        Key::Sitemap => is_absolute_url(value),
        _ => gap > 0 && !value.iter().any(|&byte| is_space(byte) || byte == b':'),
    };
    let value = Span { start: line.text.end - value.len(), end: line.text.end };
    (is_value && !matches!(key, Key::Indexing | Key::Unused)).then_some((name, value))
}

/// Returns whether Google reads the line as it was meant all the same.
fn report_missing_colon(report: &mut Report, line: &Line, name: &str, value: Span) -> bool {
    let key = Key::read(name.as_bytes());
    let tolerated = line.record.is_some_and(|record| record.key == key && record.value == value);
    let harmful = !tolerated && key.is_standard() && !value.is_empty();
    let severity = if harmful { Severity::Error } else { Severity::Warning };
    let key_span = Span { start: line.text.start, end: line.text.start + name.len() };
    report.add_as(&MISSING_COLON, severity, Some((line, key_span)), || {
        let effect = match line.record {
            _ if tolerated && key.is_standard() => {
                "Google tolerates that, but other crawlers may not"
            }
            Some(record) if record.key.is_standard() => "Google misreads the line",
            _ => "Google ignores the line",
        };
        let separator = if value.is_empty() { ":" } else { ": " };
        note(format!("there is no colon after '{name}': {effect}"), format!("Write '{name}:'."))
            .fix("add the colon", Span { start: key_span.end, end: value.start }, separator)
            .safe_if(tolerated)
    });
    tolerated
}

/// Reports a line that Google ignores, with the most telling reason.
fn report_ignored_line(report: &mut Report, line: &Line) {
    let content = report.content;
    let text = line.text.of(content);
    if let Some(note) = wrong_kind_of_file(text) {
        report.add_as(&UNPARSED, Severity::Error, Some((line, line.text)), || note);
        return;
    }
    if let Some(record) = line.record {
        let written = record.key_span.of(content);
        let looks_like_directive =
            record.has_colon || matches!(record.value.of(content), [b'/' | b'*', ..]);
        // `; Disallow: /` was meant as a comment, and must not be brought to life.
        let is_comment = text[0].is_ascii_punctuation();
        if looks_like_directive
            && !is_comment
            && let Some((name, key)) = nearest_key(written)
        {
            report_misspelled_key(report, line, record, name, key);
            return;
        }
        let is_word =
            written.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
        if record.has_colon && is_word && !is_absolute_url(text) {
            report.add(&UNKNOWN, line, record.key_span, || {
                let message =
                    format!("Google ignores the unknown directive '{}'", excerpt(written));
                let mut help =
                    "Use User-agent, Allow, Disallow or Sitemap, or start the line with '#'."
                        .to_owned();
                if matches!(record.value.of(content), b"/" | b"/*" | b"*") {
                    help += " As a Disallow, it would block the whole site.";
                }
                note(message, help)
            });
            return;
        }
    }
    report.add(&UNPARSED, line, line.text, || {
        note("Google ignores this line, which is not a directive", unparsed_line_help(text))
    });
}

/// `name` and `key` are those of the directive that was probably meant.
fn report_misspelled_key(report: &mut Report, line: &Line, record: Record, name: &str, key: Key) {
    if key == Key::Indexing {
        report.add(&UNSUPPORTED, line, record.key_span, || unsupported(name.as_bytes()));
        return;
    }
    let written = record.key_span.of(report.content);
    let severity = if key.is_standard() { Severity::Error } else { Severity::Warning };
    report.add_as(&MISSPELLED, severity, Some((line, record.key_span)), || {
        let written = excerpt(written);
        let message =
            format!("Google ignores this line: '{written}' looks like a misspelled '{name}'");
        respelled(message, name, record)
    });
}

fn unparsed_line_help(text: &[u8]) -> &'static str {
    match text {
        [b'/', b'/' | b'*', ..] | [b';' | b'!' | b'<' | b'-' | b'\'', ..] => {
            "A comment starts with '#'."
        }
        [b'/', ..] => "Put 'Disallow:' or 'Allow:' before a path.",
        _ if is_absolute_url(text) => "Put 'Sitemap:' before the URL of a sitemap.",
        _ => "Write one 'Key: value' on a line, or start the line with '#'.",
    }
}

fn wrong_kind_of_file(line: &[u8]) -> Option<Note> {
    if line.starts_with(b"<<<<<<< ") {
        let cause = "a merge conflict starts here, and crawlers obey both of its sides";
        return Some(note(cause, "Keep one side, and remove the markers."));
    }
    if line.starts_with(b"{\"") {
        let help = "Serve a plain text file at /robots.txt, or answer 404.";
        return Some(note("this is JSON, in which crawlers find no rules", help));
    }
    if line.starts_with(b"{\\rtf") {
        let cause = "the file is rich text, whose markup spoils its rules";
        return Some(note(cause, "Save it as plain text."));
    }
    None
}

/// The spelling and key of the directive that the written key is closest to, if any is close.
fn nearest_key(written: &[u8]) -> Option<(&'static str, Key)> {
    let written = lowercase_letters(written);
    if written.len() <= 3 {
        return None;
    }
    Key::SPELLINGS
        .into_iter()
        .filter(|&(_, key)| !matches!(key, Key::Unused | Key::Host))
        .filter_map(|(name, key)| Some((slips_from(name, &written)?, name, key)))
        .min_by_key(|&(slips, _, _)| slips)
        .map(|(_, name, key)| (name, key))
}

/// How many slips the written letters are from a directive's name, or `None` if too many.
fn slips_from(name: &str, written: &[u8]) -> Option<usize> {
    let max_slips = name.len().div_ceil(6).min(2);
    if written.len().abs_diff(name.len()) > max_slips + 1 {
        return None;
    }
    slips(written, &lowercase_letters(name.as_bytes()), max_slips)
}

fn lowercase_letters(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect()
}
