//! Which line a comment belongs to, and where it goes when that line is removed.

use std::ops::Range;

use super::draft::Draft;
use crate::syntax::Key;

/// A comment above so many rules that stay is their heading.
const RULES_UNDER_A_HEADING: usize = 3;

/// The comments that stand right above a line, and so belong to it.
pub fn above(draft: &Draft, at: usize) -> Range<usize> {
    let is_comment = |&line: &usize| {
        draft.text(line).is_empty()
            && draft.comment(line).is_some()
            && draft.is_managed(line) == draft.is_managed(at)
            && !draft.whole(line).starts_with(b"# BEGIN Cloudflare")
    };
    at - (0..at).rev().take_while(is_comment).count()..at
}

/// Left in place, the comments of removed lines would seem to be about the lines that follow.
pub fn move_to_end(draft: &mut Draft, mut removed: Vec<usize>) {
    removed.sort_unstable();
    let mut moved = Vec::new();
    for at in removed {
        let comments = take(draft, at);
        if comments.is_empty() {
            continue;
        }
        let subject = if draft.value(at).is_empty() { b"an empty rule" } else { draft.value(at) };
        moved.push([b"# The line for ", subject, b" was removed. It had this comment:"].concat());
        moved.extend(comments.into_iter().map(<[u8]>::to_vec));
    }
    if !moved.is_empty() {
        draft.append(b"");
    }
    for line in moved {
        draft.append(&line);
    }
}

/// Puts the comments of a removed line above another line that says the same.
pub fn move_to_twin(draft: &mut Draft, removed: usize, twin: usize) {
    for comment in take(draft, removed) {
        if !(above(draft, twin).start..=twin).any(|line| draft.comment(line) == Some(comment)) {
            draft.insert(twin, comment);
        }
    }
}

/// Takes out the comments that belong to a removed line alone.
fn take<'a>(draft: &mut Draft<'a>, at: usize) -> Vec<&'a [u8]> {
    let mut lines = above(draft, at);
    // The comments that open the file are about all of it.
    if !lines.is_empty() && (lines.start == 0 || heads_other_lines(draft, at)) {
        lines = at..at;
    }
    lines.clone().for_each(|line| draft.remove(line));
    (lines.start..=at).filter_map(|line| draft.comment(line)).collect()
}

/// Whether the comments above a removed line are the heading of the lines that go on below it.
fn heads_other_lines(draft: &Draft, at: usize) -> bool {
    let is_agent = |line: usize| draft.key(line) == Some(Key::UserAgent);
    let is_alike = |&line: &usize| draft.key(line).is_some() && is_agent(line) == is_agent(at);
    let needed = if is_agent(at) { 1 } else { RULES_UNDER_A_HEADING };
    let below = (at + 1..draft.lines.len()).take_while(is_alike);
    below.filter(|&line| !draft.is_removed(line)).nth(needed - 1).is_some()
}
