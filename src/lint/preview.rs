//! Shows what a fix does to the text.

use std::time::Duration;

use similar::TextDiff;

use crate::syntax::{Lines, escape_for_display};

/// After this, the diff is still right but may be longer than it need be.
const TIMEOUT: Duration = Duration::from_millis(500);

pub fn unified_diff(old: &[u8], new: &[u8]) -> String {
    // Fixes never reach far into a huge file, so the lines that both end with are left out.
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let [old, new] = [old, new].map(|content| {
        let head = &content[..content.len() - shared.saturating_sub(1 << 16)];
        Lines::new(head)
            .map(|line| escape_for_display(line.whole.of(head)) + "\n")
            .collect::<String>()
    });
    TextDiff::configure().timeout(TIMEOUT).diff_lines(&old, &new).unified_diff().to_string()
}
