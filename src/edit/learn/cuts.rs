//! Finds where a rule starts or ends inside a word of a path, and the rules that would not.

use memchr::memmem;

use crate::harm::{is_routine, trim_end};

/// Where a rule's text lies inside a longer name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    StartOfParameter,
    StartOfWord,
    EndOfParameter,
    EndOfWord,
}

/// Splits a pattern before its last run of literal text.
fn split_last_text(pattern: &[u8]) -> (&[u8], &[u8]) {
    let body = trim_end(pattern, b"*$");
    pattern.split_at(memchr::memrchr(b'*', body).map_or(0, |star| star + 1))
}

/// How the pattern's last text cuts into the path, unless it also stands there as a whole name.
pub fn cut_in(pattern: &[u8], path: &[u8]) -> Option<Cut> {
    let (head, tail) = split_last_text(pattern);
    let text = trim_end(tail, b"*$");
    if text.is_empty() {
        return None;
    }
    let starts = memmem::find_iter(path, text).filter(|&start| {
        (start == 0 || !head.is_empty())
            && (tail.strip_prefix(text) != Some(b"$") || start + text.len() == path.len())
    });
    let mut first = None;
    for start in starts {
        let end = start + text.len();
        let cut = cut_at_start(&path[..start], text).or_else(|| {
            // A star at the end asks for longer names too.
            if tail.ends_with(b"*") { None } else { cut_at_end(&path[..end], &path[end..]) }
        })?;
        // `/search` is meant for `/searchresults` too.
        let name_end = end + path[end..].iter().take_while(|&&byte| is_in_name(byte)).count();
        if first.is_none() && is_routine(pattern) && is_routine(&path[..name_end]) {
            return None;
        }
        first = first.or(Some(cut));
    }
    first
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Whether the text that follows `before` is in the name of a query's parameter.
fn is_in_parameter_name(before: &[u8]) -> bool {
    let mark = before.iter().rfind(|byte| b"?&=".contains(byte));
    mark.is_some_and(|&mark| mark != b'=') && before.contains(&b'?')
}

fn cut_at_start(before: &[u8], text: &[u8]) -> Option<Cut> {
    let &previous = before.last()?;
    let follows_escape = matches!(before, [.., b'%', _, _]);
    if follows_escape || !text[0].is_ascii_alphabetic() {
        None
    } else if is_in_parameter_name(before) {
        is_in_name(previous).then_some(Cut::StartOfParameter)
    } else {
        previous.is_ascii_alphabetic().then_some(Cut::StartOfWord)
    }
}

/// A plural counts as the same word, and so does `.html` for `.htm` or `.docx` for `.doc`.
fn cut_at_end(matched: &[u8], rest: &[u8]) -> Option<Cut> {
    let ending = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
    let is_same_word = match ending {
        b"" | b"s" | b"es" => true,
        b"l" | b"x" => matches!(matched, [.., b'.', _, _, _]),
        _ => false,
    };
    if is_same_word || !matched.last()?.is_ascii_alphabetic() {
        None
    } else if is_in_parameter_name(matched) {
        Some(Cut::EndOfParameter)
    } else {
        Some(Cut::EndOfWord)
    }
}

/// The patterns that match the same name only where it is whole.
pub fn whole_name_rules(pattern: &[u8], cut: Cut) -> Vec<Vec<u8>> {
    let (head, tail) = split_last_text(pattern);
    let before_star = trim_end(head, b"*");
    let followed_by = |mark: &[u8]| [pattern, mark].concat();
    let preceded_by = |mark: &[u8]| [head, mark, tail].concat();
    match cut {
        Cut::StartOfParameter if before_star.ends_with(b"?") => {
            vec![[before_star, tail].concat(), preceded_by(b"&")]
        }
        Cut::StartOfParameter if head.contains(&b'?') => vec![preceded_by(b"&")],
        Cut::StartOfParameter => vec![preceded_by(b"?"), preceded_by(b"&")],
        Cut::StartOfWord if before_star.ends_with(b"/") => {
            vec![[before_star, tail].concat(), preceded_by(b"/")]
        }
        Cut::StartOfWord => vec![preceded_by(b"/")],
        Cut::EndOfParameter => vec![followed_by(b"=")],
        Cut::EndOfWord => vec![followed_by(b"/"), followed_by(b"?"), followed_by(b"$")],
    }
}
