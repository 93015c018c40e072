//! Spells a cell for CSV or JSON, so that it stays text: no spreadsheet runs it, no terminal acts
//! on it, and it has no password.

use std::borrow::Cow;
use std::io::Write;

use super::numbers::any_number;
use crate::syntax::vector::{Bytes, find, is, position, within};
use crate::syntax::{escape_for_display, without_credentials};

/// How far a cell's text is changed to make it safe.
#[derive(Clone, Copy, PartialEq)]
pub enum Escaping {
    /// Only what could drive a terminal is spelled out. This is for the user's own cells, whose
    /// line breaks and encoding are theirs.
    Controls,
    /// So is all that could hide from the eye.
    ForDisplay,
}

/// Marks the controls, and what may end a password.
#[inline(always)]
fn may_be_unsafe(bytes: Bytes) -> Bytes {
    is(bytes, 0) | within(bytes, 1, 0x1F) | is(bytes, 0x7F) | is(bytes, b'@') | is(bytes, b'%')
}

/// Marks the first bytes of the characters above ASCII that may be controls or invisible.
#[inline(always)]
fn may_start_hidden(bytes: Bytes, escaping: Escaping) -> Bytes {
    match escaping {
        Escaping::Controls => is(bytes, 0xC2),
        Escaping::ForDisplay => {
            is(bytes, 0xC2) | is(bytes, 0xD8) | is(bytes, 0xE2) | is(bytes, 0xE3) | is(bytes, 0xEF)
        }
    }
}

/// Whether cells that are joined to this text are all safe in CSV as they are, as counts are.
pub fn is_plain_column(text: &[u8]) -> bool {
    position([text], |[bytes]| {
        !(within(bytes, b'.', b'9') | within(bytes, b'A', b'Z') | within(bytes, b'a', b'z'))
    })
    .is_none()
}

/// With `ForDisplay`, the cell must be UTF-8.
#[inline(always)]
pub fn csv_text(cell: &[u8], escaping: Escaping, out: &mut Vec<u8>) {
    let special = position([cell], |[bytes]| {
        may_be_unsafe(bytes) | may_start_hidden(bytes, escaping) | is(bytes, b',') | is(bytes, b'"')
    });
    if special.is_none() && !matches!(cell, [b' ' | b'=' | b'+' | b'-' | 0x80.., ..]) {
        out.extend_from_slice(cell);
    } else {
        odd_csv_text(cell, escaping, out);
    }
}

#[inline(never)]
pub fn odd_csv_text(cell: &[u8], escaping: Escaping, out: &mut Vec<u8>) {
    let cell = safe_cell(cell, escaping);
    if position([&cell], |[bytes]| {
        is(bytes, b',') | is(bytes, b'"') | is(bytes, b'\n') | is(bytes, b'\r')
    })
    .is_none()
    {
        return out.extend_from_slice(&cell);
    }
    out.push(b'"');
    if find(&cell, b'"').is_none() {
        out.extend_from_slice(&cell);
    } else {
        let start = out.len();
        out.resize(start + 2 * cell.len(), 0);
        let (_, _, written) = csv_core::quote(&cell, &mut out[start..], b'"', b'"', true);
        out.truncate(start + written);
    }
    out.push(b'"');
}

/// The cell's text before it is quoted. A number stays one, even with a sign.
fn safe_cell(cell: &[u8], escaping: Escaping) -> Cow<'_, [u8]> {
    let safe = escaped(cell, escaping);
    if safe.first().is_none_or(u8::is_ascii_alphanumeric) {
        return safe;
    }
    let start = safe.utf8_chunks().next().map_or("", |chunk| chunk.valid()).trim_start();
    if start.starts_with(['=', '+', '-', '@']) && any_number(&safe).is_none() {
        return Cow::Owned([b"'", &*safe].concat());
    }
    safe
}

fn escaped(cell: &[u8], escaping: Escaping) -> Cow<'_, [u8]> {
    let has_controls = position([cell], |[bytes]| {
        (may_be_unsafe(bytes) & !is(bytes, b'@') & !is(bytes, b'%'))
            | may_start_hidden(bytes, escaping)
    });
    if escaping == Escaping::ForDisplay && (has_controls.is_some() || str::from_utf8(cell).is_err())
    {
        return Cow::Owned(escape_for_display(cell).into_bytes());
    }
    let cell = without_credentials(cell);
    if has_controls.is_none() {
        return cell;
    }
    let mut safe = Vec::with_capacity(cell.len());
    for chunk in cell.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            let text = character.encode_utf8(&mut buffer).as_bytes();
            if character.is_control() && !matches!(character, '\t' | '\n' | '\r') {
                safe.extend(escape_for_display(text).bytes());
            } else {
                safe.extend_from_slice(text);
            }
        }
        safe.extend_from_slice(chunk.invalid());
    }
    Cow::Owned(safe)
}

/// A JSON string of printable ASCII. A byte that is not UTF-8 is spelled as Python reads it back.
#[inline(always)]
pub fn json_text(cell: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    if position([cell], |[bytes]| needs_json_escape(bytes) | is(bytes, b'@') | is(bytes, b'%'))
        .is_none()
    {
        out.extend_from_slice(cell);
    } else {
        escaped_json_text(&without_credentials(cell), out);
    }
    out.push(b'"');
}

#[inline(always)]
fn needs_json_escape(bytes: Bytes) -> Bytes {
    !within(bytes, b' ', b'~') | is(bytes, b'"') | is(bytes, b'\\')
}

#[inline(never)]
fn escaped_json_text(mut rest: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = position([rest], |[bytes]| needs_json_escape(bytes)) {
        out.extend_from_slice(&rest[..at]);
        rest = &rest[at..];
        let character = rest[..rest.len().min(4)]
            .utf8_chunks()
            .next()
            .and_then(|chunk| chunk.valid().chars().next());
        match character {
            Some(mark @ ('"' | '\\')) => out.extend([b'\\', mark as u8]),
            Some('\n') => out.extend(br"\n"),
            Some(other) => {
                other.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| json_escape(unit, out))
            }
            None => json_escape(0xDC00 + u16::from(rest[0]), out),
        }
        rest = &rest[character.map_or(1, char::len_utf8)..];
    }
    out.extend_from_slice(rest);
}

fn json_escape(unit: u16, out: &mut Vec<u8>) {
    out.extend(br"\u");
    out.extend([12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 15)]));
}

pub fn integer(value: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// A whole number keeps its `.0`, so that a reader takes the column for one of floats.
pub fn float(value: f64, out: &mut Vec<u8>) {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        integer(value as i64, out);
        out.extend_from_slice(b".0");
    } else {
        // Writing to a vector cannot fail.
        let _ = write!(out, "{value:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv(cell: &[u8], escaping: Escaping) -> Vec<u8> {
        let mut out = Vec::new();
        csv_text(cell, escaping, &mut out);
        out
    }

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        for (cell, written) in [
            ("=1+1", "'=1+1"),
            ("\u{a0}\t@SUM(1)", "'\u{a0}\t@SUM(1)"),
            ("-1+1", "'-1+1"),
            ("-12.5%", "-12.5%"),
            ("-1,5", "\"-1,5\""),
            ("a\x1b[0m\u{9b}", r"a\x1b[0m\u009b"),
            ("say \"a\"\nthen", "\"say \"\"a\"\"\nthen\""),
            ("see http://me:pw@a.example/", "see http://a.example/"),
        ] {
            assert_eq!(csv(cell.as_bytes(), Escaping::Controls), written.as_bytes(), "{cell}");
        }
        assert_eq!(
            csv("a\n\u{202e}é".as_bytes(), Escaping::ForDisplay),
            r"a\x0a\u202eé".as_bytes()
        );
    }

    #[test]
    fn every_character_that_a_display_spells_out_is_found() {
        for character in '\0'..='\u{ffff}' {
            let cell = format!("a{character}");
            let written = csv(cell.as_bytes(), Escaping::ForDisplay);
            assert!(
                matches!(character, ',' | '"')
                    || written == escape_for_display(cell.as_bytes()).as_bytes()
            );
        }
    }

    #[test]
    fn json_is_printable_ascii() {
        let mut out = Vec::new();
        json_text(b"a\"\\\n\x7f\xc3\xa9\xf0\x9f\x98\x80\xe9", &mut out);
        assert_eq!(out, br#""a\"\\\n\u007f\u00e9\ud83d\ude00\udce9""#);
    }
}
