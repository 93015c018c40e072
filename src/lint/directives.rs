//! Lines that Google ignores, or only tolerates.

use super::finding::{Note, note};
use super::report::Report;
use super::{Check, Severity};
use crate::robots::values::is_absolute_url;
use crate::syntax::{Key, Line, Record, Span, excerpt, is_space, slips};

pub const CHECKS: &[&Check] = &[&MISSPELLED, &MISSING_COLON, &UNKNOWN, &UNPARSED, &UNSUPPORTED];

const MISSPELLED: Check = Check {
    code: "misspelled-directive",
    severity: Severity::Warning,
    explanation: "Google tolerates a few misspellings, such as `Dissallow`, but other crawlers may \
        not. Any other, such as `Alow`, is ignored by all, which is an error.",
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
    if let Some(record) = line.record.filter(|record| record.has_colon) {
        let written = record.key_span.of(content);
        if record.key == Key::Indexing {
            report.add(&UNSUPPORTED, line, record.key_span, || unsupported(written));
            return false;
        }
        let is_exact =
            !record.key.is_standard() || written.eq_ignore_ascii_case(record.key.name().as_bytes());
        if record.key != Key::Unknown && is_exact {
            return true;
        }
    }
    match (key_without_colon(content, line), line.record) {
        (Some((name, value)), _) => missing_colon(report, line, name, value),
        (None, Some(record)) if record.key != Key::Unknown => {
            report.add(&MISSPELLED, line, record.key_span, || {
                let written = excerpt(record.key_span.of(content));
                let name = record.key.name();
                let message = format!("Google tolerates '{written}' for '{name}', but other crawlers may ignore the line");
                respelled(message, name, record).safe_if(true)
            });
            true
        }
        (None, record) => {
            ignored(report, line, record);
            false
        }
    }
}

fn unsupported(key: &[u8]) -> Note {
    let (key, word) = (excerpt(key), excerpt(&key.to_ascii_lowercase()));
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
    let (name, key) = Key::SPELLINGS
        .into_iter()
        .find(|(name, _)| crate::syntax::starts_with_ignore_case(text, name))?;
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

fn missing_colon(report: &mut Report, line: &Line, name: &str, value: Span) -> bool {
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

fn ignored(report: &mut Report, line: &Line, record: Option<Record>) {
    let content = report.content;
    let text = line.text.of(content);
    let plausible =
        |record: &Record| record.has_colon || matches!(record.value.of(content), [b'/' | b'*', ..]);
    if let Some((cause, help)) = wrong_kind_of_file(text) {
        let at = Some((line, line.text));
        return report.add_as(&UNPARSED, Severity::Error, at, || note(cause, help));
    }
    // `; Disallow: /` was meant as a comment, and must not be brought to life.
    let is_comment = text[0].is_ascii_punctuation();
    let near_miss = record
        .filter(plausible)
        .filter(|_| !is_comment)
        .and_then(|record| Some((record, nearest_key(record.key_span.of(content))?)));
    if let Some((record, (name, key))) = near_miss {
        if key == Key::Indexing {
            return report
                .add(&UNSUPPORTED, line, record.key_span, || unsupported(name.as_bytes()));
        }
        let severity = if key.is_standard() { Severity::Error } else { Severity::Warning };
        return report.add_as(&MISSPELLED, severity, Some((line, record.key_span)), || {
            let written = excerpt(record.key_span.of(content));
            respelled(
                format!("Google ignores this line: '{written}' looks like a misspelled '{name}'"),
                name,
                record,
            )
        });
    }
    let is_word =
        |key: &[u8]| key.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    match record {
        Some(record)
            if record.has_colon
                && is_word(record.key_span.of(content))
                && !is_absolute_url(text) =>
        {
            report.add(&UNKNOWN, line, record.key_span, || {
                let message = format!(
                    "Google ignores the unknown directive '{}'",
                    excerpt(record.key_span.of(content))
                );
                note(
                    message,
                    "Use User-agent, Allow, Disallow or Sitemap, or start the line with '#'.",
                )
            });
        }
        _ => report.add(&UNPARSED, line, line.text, || {
            let help = match text {
                [b'/', b'/' | b'*', ..] | [b';' | b'!' | b'<' | b'-' | b'\'', ..] => {
                    "A comment starts with '#'."
                }
                [b'/', ..] => "Put 'Disallow:' or 'Allow:' before a path.",
                _ if is_absolute_url(text) => "Put 'Sitemap:' before the URL of a sitemap.",
                _ => "Write one 'Key: value' on a line, or start the line with '#'.",
            };
            note("Google ignores this line, which is not a directive", help)
        }),
    }
}

fn wrong_kind_of_file(line: &[u8]) -> Option<(&'static str, &'static str)> {
    if line.starts_with(b"<<<<<<< ") {
        let cause = "a merge conflict starts here, and crawlers obey both of its sides";
        return Some((cause, "Keep one side, and remove the markers."));
    }
    if line.starts_with(b"{\"") {
        let help = "Serve a plain text file at /robots.txt, or answer 404.";
        return Some(("this is JSON, in which crawlers find no rules", help));
    }
    let cause = "the file is rich text, whose markup spoils its rules";
    line.starts_with(b"{\\rtf").then_some((cause, "Save it as plain text."))
}

fn nearest_key(written: &[u8]) -> Option<(&'static str, Key)> {
    let letters = |text: &[u8]| -> Vec<u8> {
        text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect()
    };
    let written = letters(written);
    let distance = |name: &str| {
        let most = name.len().div_ceil(6).min(2);
        (written.len().abs_diff(name.len()) <= most + 1 && written.len() > 3).then_some(())?;
        slips(&written, &letters(name.as_bytes()), most)
    };
    let candidates =
        Key::SPELLINGS.into_iter().filter(|&(_, key)| !matches!(key, Key::Unused | Key::Host));
    let near = candidates.filter_map(|spelling| Some((distance(spelling.0)?, spelling)));
    near.min_by_key(|&(edits, _)| edits).map(|(_, spelling)| spelling)
}
