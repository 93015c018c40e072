//! Shows what a fix does to the text.

use std::io::Write;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

/// After this, the diff is still right but may be longer than it need be.
const TIMEOUT: Duration = Duration::from_millis(500);
const CONTEXT_LINES: usize = 3;

/// The hunks of a unified diff, byte for byte as `patch` needs them.
pub fn unified_diff(old: &[u8], new: &[u8]) -> Vec<u8> {
    let [old, new] = changed_lines(old, new);
    let deadline = Some(Instant::now() + TIMEOUT);
    let changes = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let mut out = Vec::new();
    for hunk in group_diff_ops(changes, CONTEXT_LINES) {
        write_hunk(&hunk, &old, &new, &mut out);
    }
    out
}

/// Only LF ends a line for `patch`. Fixes never reach far into a huge file, so most of the lines
/// that both end with are left out.
fn changed_lines<'a>(old: &'a [u8], new: &'a [u8]) -> [Vec<&'a [u8]>; 2] {
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut tail = old[old.len() - shared..].split_inclusive(|&byte| byte == b'\n');
    let left_out = shared - tail.by_ref().take(1000).map(<[u8]>::len).sum::<usize>();
    [old, new]
        .map(|text| text[..text.len() - left_out].split_inclusive(|&byte| byte == b'\n').collect())
}

fn write_hunk(hunk: &[DiffOp], old: &[&[u8]], new: &[&[u8]], out: &mut Vec<u8>) {
    let span = |range: fn(&DiffOp) -> std::ops::Range<usize>| {
        let length: usize = hunk.iter().map(|change| range(change).len()).sum();
        let first = hunk.iter().map(range).find(|lines| !lines.is_empty());
        format!("{},{length}", first.map_or(0, |lines| lines.start + 1))
    };
    // Writing to a vector cannot fail.
    let _ = writeln!(out, "@@ -{} +{} @@", span(DiffOp::old_range), span(DiffOp::new_range));
    let mut write = |sign: u8, lines: &[&[u8]]| {
        for line in lines {
            out.push(sign);
            out.extend_from_slice(line);
            if !line.ends_with(b"\n") {
                out.extend_from_slice(b"\n\\ No newline at end of file\n");
            }
        }
    };
    for change in hunk {
        if change.tag() == DiffTag::Equal {
            write(b' ', &old[change.old_range()]);
        } else {
            write(b'-', &old[change.old_range()]);
            write(b'+', &new[change.new_range()]);
        }
    }
}
