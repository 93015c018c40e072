//! Finds bytes of a class sixteen at a time, inlined, for inputs too short to repay a call.

use wide::i8x16;

/// Sixteen bytes. They compare as signed, so every byte from 0x80 is below zero.
pub type Bytes = i8x16;

/// Marks the bytes that equal `byte`.
#[inline(always)]
pub fn is(bytes: Bytes, byte: u8) -> Bytes {
    bytes.simd_eq(Bytes::splat(byte as i8))
}

/// Marks the bytes within an ASCII range that starts above 0 and ends below 0x7F.
#[inline(always)]
pub fn within(bytes: Bytes, low: u8, high: u8) -> Bytes {
    bytes.simd_gt(Bytes::splat(low as i8 - 1)) & bytes.simd_lt(Bytes::splat(high as i8 + 1))
}

/// The first index at which `test` marks a byte. The rows have one length and are read in step.
#[inline(always)]
pub fn position<const N: usize>(
    rows: [&[u8]; N],
    test: impl Fn([Bytes; N]) -> Bytes,
) -> Option<usize> {
    let length = rows[0].len();
    if length < 16 {
        let marks = test(std::array::from_fn(|row| padded(rows[row]))).to_bitmask();
        let index = marks.trailing_zeros() as usize;
        return (index < length).then_some(index);
    }
    let rows = rows.map(|row| &row[..length]);
    let last = length - 16;
    let mut at = 0;
    loop {
        let marks = test(std::array::from_fn(|row| load(block(rows[row], at)))).to_bitmask();
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize);
        }
        if at == last {
            return None;
        }
        // The last block overlaps the one before it, which held no mark.
        at = last.min(at + 16);
    }
}

/// The index of the first byte from `start` on that `test` marks, or else the text's length. The text
/// usually goes on well past that byte, as a file does past a line.
#[inline(always)]
pub fn next_mark(text: &[u8], start: usize, test: impl Fn(Bytes) -> Bytes) -> usize {
    let mut at = start;
    while let Some(&bytes) = text[at..].first_chunk() {
        let marks = test(load(bytes)).to_bitmask();
        if marks != 0 {
            return at + marks.trailing_zeros() as usize;
        }
        at += 16;
    }
    let left = text.len() - at;
    let marks = match text.last_chunk() {
        Some(&bytes) => test(load(bytes)).to_bitmask() >> (16 - left),
        None => test(padded_apart(&text[at..])).to_bitmask(),
    };
    at + left.min(marks.trailing_zeros() as usize)
}

#[inline(always)]
pub fn find(text: &[u8], byte: u8) -> Option<usize> {
    position([text], |[bytes]| is(bytes, byte))
}

/// A bit for each of the sixteen bytes from `start` that `test` marks. It must not mark a NUL, which
/// stands for what lies past the end.
#[inline(always)]
pub fn marks_from(text: &[u8], start: usize, test: impl Fn(Bytes) -> Bytes) -> u32 {
    let bytes =
        if start + 16 <= text.len() { load(block(text, start)) } else { padded(&text[start..]) };
    test(bytes).to_bitmask()
}

#[inline(always)]
fn block<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes[at..at + N].try_into().expect("the range is N long")
}

#[inline(always)]
fn load(bytes: [u8; 16]) -> Bytes {
    wide::bytemuck::cast(bytes)
}

/// Loads fewer than sixteen bytes, padded with zeros. It reads them as overlapping words, because
/// loading from a copy on the stack would stall the processor.
#[inline(always)]
fn padded(bytes: &[u8]) -> Bytes {
    let length = bytes.len();
    let (low, high) = if length > 8 {
        let last = u64::from_le_bytes(block(bytes, length - 8));
        (u64::from_le_bytes(block(bytes, 0)), last >> (8 * (16 - length)))
    } else if length >= 4 {
        let word = |at| u64::from(u32::from_le_bytes(block(bytes, at))) << (8 * at);
        (word(0) | word(length - 4), 0)
    } else {
        (bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0)
    };
    load((u128::from(high) << 64 | u128::from(low)).to_le_bytes())
}

/// As [`padded`], for a loop that seldom needs it and would be slowed by holding its code.
#[cold]
#[inline(never)]
fn padded_apart(bytes: &[u8]) -> Bytes {
    padded(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_next_mark_from_every_start() {
        for length in 0..50 {
            for place in 0..=length {
                let text: Vec<_> = (0..length).map(|at| u8::from(at != place)).collect();
                for start in 0..=length {
                    let expected = if start <= place { place } else { length };
                    assert_eq!(next_mark(&text, start, |bytes| is(bytes, 0)), expected);
                }
            }
        }
    }

    #[test]
    fn finds_the_first_mark_at_every_place_and_length() {
        for length in 0..50 {
            assert_eq!(position([&vec![b'a'; length]], |[bytes]| is(bytes, 0)), None);
            for place in 0..length {
                let mut row = vec![b'a'; length];
                row[place..].fill(b'#');
                assert_eq!(position([&row], |[bytes]| is(bytes, b'#')), Some(place));
            }
        }
    }
}
