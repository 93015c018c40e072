//! One pattern against one path.

use memchr::memmem;

use crate::syntax::vector::{is, position};

/// The literal bytes that every matching path starts with.
#[inline]
pub fn head(pattern: &[u8]) -> &[u8] {
    let body = pattern.strip_suffix(b"$").unwrap_or(pattern);
    &body[..star(body).unwrap_or(body.len())]
}

pub fn matches_everything(pattern: &[u8]) -> bool {
    let rest = pattern.strip_prefix(b"/").unwrap_or(pattern);
    !pattern.is_empty() && rest.iter().all(|&byte| byte == b'*')
}

/// A quick test, since most rules already differ from most paths at the byte after the leading slash.
#[inline(always)]
pub fn may_match(pattern: &[u8], path: &[u8]) -> bool {
    let Some(in_pattern) = pattern.get(1) else { return true };
    path.get(1) == Some(in_pattern) || matches!(in_pattern, b'*' | b'$') || pattern[0] == b'*'
}

#[inline]
pub fn matches(pattern: &[u8], path: &[u8]) -> bool {
    // A head ends or differs within a few bytes, so comparing them one by one beats measuring it first.
    let body = pattern.strip_suffix(b"$").unwrap_or(pattern);
    for (at, byte) in body.iter().enumerate() {
        if *byte == b'*' {
            return tail_matches(&pattern[at..], &path[at..]);
        }
        if path.get(at) != Some(byte) {
            return false;
        }
    }
    tail_matches(&pattern[body.len()..], &path[body.len()..])
}

/// Matches what follows the [`head`] against what follows it in the path.
///
/// Taking each literal at its leftmost place leaves the most room for the next, so nothing is
/// ever tried twice.
#[inline]
pub fn tail_matches(tail: &[u8], mut path: &[u8]) -> bool {
    let (mut rest, anchored) = match tail {
        [] => return true,
        [b'$'] => return path.is_empty(),
        [_star, rest @ .., b'$'] => (rest, true),
        [_star, rest @ ..] => (rest, false),
    };
    while let Some(end) = star(rest) {
        let Some(at) = find(path, &rest[..end]) else { return false };
        path = &path[at + end..];
        rest = &rest[end + 1..];
    }
    if anchored { path.ends_with(rest) } else { find(path, rest).is_some() }
}

#[inline(always)]
fn star(pattern: &[u8]) -> Option<usize> {
    position([pattern], |[bytes]| is(bytes, b'*'))
}

/// The first place at which the path has the literal.
#[inline]
fn find(path: &[u8], literal: &[u8]) -> Option<usize> {
    let (Some(&first), Some(&last)) = (literal.first(), literal.last()) else { return Some(0) };
    let places = (path.len() + 1).checked_sub(literal.len())?;
    let mut from = 0;
    // `memmem` is linear at worst but slow to set up, so it takes over after a few false starts.
    for _ in 0..4 {
        // A place is worth comparing only if the literal's first and last bytes both fit there.
        let rows = [&path[from..places], &path[from + literal.len() - 1..]];
        from += position(rows, |[starts, ends]| is(starts, first) & is(ends, last))?;
        if path[from..].starts_with(literal) {
            return Some(from);
        }
        from += 1;
    }
    memmem::find(&path[from..], literal).map(|at| from + at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn by_definition(pattern: &[u8], path: &[u8]) -> bool {
        match pattern {
            [] => true,
            [b'$'] => path.is_empty(),
            [b'*', rest @ ..] => (0..=path.len()).any(|skip| by_definition(rest, &path[skip..])),
            [byte, rest @ ..] => path.first() == Some(byte) && by_definition(rest, &path[1..]),
        }
    }

    proptest! {
        #![proptest_config(seeded(5000))]

        #[test]
        fn agrees_with_the_definition(pattern in "/?[aab*$]{0,8}", path in "/[aaab$*]{0,40}") {
            let (pattern, path) = (pattern.as_bytes(), path.as_bytes());
            prop_assert_eq!(matches(pattern, path), by_definition(pattern, path));
            prop_assert!(may_match(pattern, path) || !by_definition(pattern, path));
        }
    }
}
