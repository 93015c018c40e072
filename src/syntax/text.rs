//! Byte strings: comparing them, and making them safe to show.

use std::fmt::Write;

use super::without_credentials;

/// ASCII white space as C has it, with the vertical tab that Rust's own test leaves out.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline]
pub fn trim(bytes: &[u8]) -> &[u8] {
    super::Span { start: 0, end: bytes.len() }.trimmed(bytes).of(bytes)
}

/// The text up to its first white space.
#[inline]
pub fn first_word(text: &[u8]) -> &[u8] {
    text.split(|&byte| is_space(byte)).next().unwrap_or_default()
}

#[inline]
pub fn starts_with_ignore_case(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub fn ends_with_ignore_case(bytes: &[u8], suffix: &str) -> bool {
    starts_with_ignore_case(&bytes[bytes.len().saturating_sub(suffix.len())..], suffix)
}

/// The edit distance between two words, or `None` if it is more than `most` typing slips.
pub fn slips(one: &[u8], other: &[u8], most: usize) -> Option<usize> {
    // Each slip adds or removes at most one letter, so these quick counts rule most words out.
    if one.len().abs_diff(other.len()) > most
        || letters_missing_from(other, one) > most
        || letters_missing_from(one, other) > most
    {
        return None;
    }
    let distance = strsim::generic_damerau_levenshtein(one, other);
    (distance <= most).then_some(distance)
}

/// How many of `letters` occur nowhere in `word`.
fn letters_missing_from(word: &[u8], letters: &[u8]) -> usize {
    letters.iter().filter(|letter| !word.contains(letter)).count()
}

pub fn contains(bytes: &[u8], part: &str) -> bool {
    memchr::memmem::find(bytes, part.as_bytes()).is_some()
}

/// Characters that look like a space or like nothing, or that reorder the text around them.
pub fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{a0}' | '\u{ad}' | '\u{61c}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}'
            | '\u{205f}'..='\u{2069}' | '\u{3000}' | '\u{feff}'
    )
}

/// The text with controls, invisible characters and stray bytes spelled out as escapes, and with no
/// URL's credentials.
pub fn escape_for_display(bytes: &[u8]) -> String {
    let bytes = without_credentials(bytes);
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let code = u32::from(character);
            // Writing to a string cannot fail.
            let _ = match character {
                '\t' => text.write_char(' '),
                _ if character.is_ascii_control() => write!(text, "\\x{code:02x}"),
                _ if character.is_control() || is_invisible(character) => {
                    write!(text, "\\u{code:04x}")
                }
                _ => text.write_char(character),
            };
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// As [`escape_for_display`], cut to a length that fits in a message.
pub fn excerpt(bytes: &[u8]) -> String {
    const MOST: usize = 100;
    let bytes = &*without_credentials(bytes);
    if bytes.len() <= MOST {
        return escape_for_display(bytes);
    }
    // In UTF-8, the bytes that continue a character have the form 10xxxxxx.
    let starts_character = |&at: &usize| bytes[at] & 0xC0 != 0x80;
    let end = (MOST - 3..MOST).rfind(starts_character).unwrap_or(MOST);
    escape_for_display(&bytes[..end]) + "..."
}

/// Letter case does not count.
pub fn is_among(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// Joins names as a sentence does: "a, b and c".
pub fn listed(names: &[impl std::borrow::Borrow<str>]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => {
            format!("{} and {}", others.join(", "), last.borrow())
        }
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_shown_can_drive_a_terminal() {
        assert_eq!(escape_for_display(b"a\x1b[2J\xe9"), r"a\x1b[2J\xe9");
        assert_eq!(escape_for_display("\u{9b}é\u{202e}".as_bytes()), r"\u009bé\u202e");
    }

    #[test]
    fn an_excerpt_ends_between_characters() {
        assert_eq!(excerpt("ツ".repeat(50).as_bytes()), "ツ".repeat(33) + "...");
    }
}
