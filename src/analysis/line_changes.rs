//! Which of the lines that crawlers read differ between two versions of a file.

use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::robots::RobotsFile;
use crate::syntax::{Defect, Key, Line, Lines, counted_length};
use crate::target::Dialect;

/// After this, the changes are still right, but may be more than they need be.
const TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Debug, PartialEq)]
pub struct LineChange {
    /// An added line is numbered as in the new file, and a removed one as in the old.
    pub is_added: bool,
    pub number: u32,
    /// For a rule or a delay, the nearest `User-agent` line above it in the same file.
    pub agent_line: Option<u32>,
}

/// The lines that were removed or added, in the files' order. Comments and blank lines are no part
/// of the comparison.
pub fn line_changes(old: &RobotsFile, new: &RobotsFile) -> Vec<LineChange> {
    let [old_lines, new_lines] =
        [old, new].map(|file| read_lines(file.counted()).collect::<Vec<_>>());
    let [old_texts, new_texts] = [(old, &old_lines), (new, &new_lines)].map(|(file, lines)| {
        lines.iter().map(|line| line.text.of(file.content())).collect::<Vec<_>>()
    });
    let deadline = Some(Instant::now() + TIMEOUT);
    let mut changes = Vec::new();
    for edit in capture_diff_slices_deadline(Algorithm::Myers, &old_texts, &new_texts, deadline) {
        if edit.tag() != DiffTag::Equal {
            changes.extend(old_lines[edit.old_range()].iter().map(|line| change(old, line, false)));
            changes.extend(new_lines[edit.new_range()].iter().map(|line| change(new, line, true)));
        }
    }
    changes
}

fn change(file: &RobotsFile, line: &Line, is_added: bool) -> LineChange {
    let is_in_group = line
        .record
        .is_some_and(|record| matches!(record.key, Key::Allow | Key::Disallow | Key::CrawlDelay));
    let agents = file.agent_lines();
    let above = &agents[..agents.partition_point(|agent| agent.line < line.number)];
    let agent_line = above.last().filter(|_| is_in_group).map(|agent| agent.line);
    LineChange { is_added, number: line.number, agent_line }
}

/// A hash that two bodies share if they differ only in comments and blank space. Stores keep it.
pub fn fingerprint(content: &[u8]) -> [u8; 16] {
    let mut hash = Sha256::new();
    // A longer comment can push a rule past the size limit of one dialect.
    for dialect in [Dialect::Google, Dialect::Rfc9309] {
        let limit = dialect.size_limit();
        for line in read_lines(&content[..counted_length(content, limit)]) {
            hash.update(line.text.of(content));
            hash.update(b"\n");
        }
        hash.update([0, u8::from(Defect::find(content, limit).is_some())]);
    }
    let digest = hash.finalize();
    std::array::from_fn(|index| digest[index])
}

fn read_lines(counted: &[u8]) -> impl Iterator<Item = Line> {
    Lines::new(counted).filter(|line| !line.text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::file;

    #[test]
    fn only_lines_that_crawlers_read_are_changes() {
        let old = file("# Monday\nUser-agent: *\nDisallow: /a\nDisallow: /b\n");
        let new = file("User-agent: * # all\r\n\r\nDisallow: /b\r\nSitemap: https://a.example/s");
        assert_eq!(
            line_changes(&old, &new),
            [
                LineChange { is_added: false, number: 3, agent_line: Some(2) },
                LineChange { is_added: true, number: 4, agent_line: None },
            ]
        );
    }

    #[test]
    fn a_comment_changes_the_fingerprint_only_if_it_pushes_a_rule_out() {
        let rules = "User-agent: *\nDisallow: /a\n";
        let of = |text: String| fingerprint(text.as_bytes());
        assert_eq!(of(format!("# Monday\n{rules}")), of(format!("{rules}\n# Tuesday")));
        assert_ne!(of(rules.to_owned()), of(rules.replace("/a", "/b")));
        let padding = "#\n".repeat(300_000);
        assert_ne!(of(format!("{rules}{padding}")), of(format!("{padding}{rules}")));
    }
}
