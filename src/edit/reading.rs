//! The ways of reading a file under which an edit has to hold.

use crate::robots::RobotsFile;
use crate::syntax::{Line, Lines, managed_lines};
use crate::target::Dialect;

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Lenient(Dialect),
    /// Only well-formed lines count, as for a parser that knows none of Google's allowances.
    Strict,
    /// A loose rule does nothing, but still ends its group, as a blank line does for some parsers.
    StrictRules,
}

const READINGS: [Reading; 4] = [
    Reading::Lenient(Dialect::Google),
    Reading::Lenient(Dialect::Rfc9309),
    Reading::StrictRules,
    Reading::Strict,
];

impl Reading {
    /// Google's comes first. The strict ones are left out where they could show nothing new.
    pub fn all_for(content: &[u8]) -> &'static [Reading] {
        if loose_lines(content).next().is_some() { &READINGS } else { &READINGS[..2] }
    }

    pub fn parse(self, content: &[u8]) -> RobotsFile {
        match self {
            Reading::Lenient(dialect) => RobotsFile::parse(content, dialect),
            Reading::Strict => {
                RobotsFile::parse(&commented_out(content, loose_lines(content)), Dialect::Rfc9309)
            }
            Reading::StrictRules => {
                RobotsFile::parse(&with_loose_rules_emptied(content), Dialect::Rfc9309)
            }
        }
    }
}

/// The lines that only lenient parsers read.
pub fn loose_lines(content: &[u8]) -> impl Iterator<Item = Line> {
    Lines::new(content).filter(|line| line.record.is_some_and(|record| record.is_loose(content)))
}

fn managed_block(content: &[u8]) -> impl Iterator<Item = Line> {
    let numbers = managed_lines(content);
    Lines::new(content)
        .take(numbers.end as usize)
        .filter(move |line| numbers.contains(&line.number))
}

/// The file as it is once Cloudflare's setting is off, or `None` if it has no such block.
pub fn without_managed_block(content: &[u8]) -> Option<Vec<u8>> {
    managed_block(content).next()?;
    Some(commented_out(content, managed_block(content)))
}

pub fn changes_managed_block(old: &[u8], new: &[u8]) -> bool {
    let [old, new] =
        [old, new].map(|content| managed_block(content).map(|line| line.text.of(content)));
    !old.eq(new)
}

fn with_loose_rules_emptied(content: &[u8]) -> Vec<u8> {
    // No loose rule is shorter than this.
    const EMPTY_RULE: &[u8] = b"Allow:#";
    let mut emptied = content.to_vec();
    for line in loose_lines(content).filter(|line| line.record.is_some_and(|one| one.key.is_rule()))
    {
        emptied[line.text.start..][..EMPTY_RULE.len()].copy_from_slice(EMPTY_RULE);
    }
    emptied
}

/// Every line keeps its number and its place.
fn commented_out(content: &[u8], lines: impl Iterator<Item = Line>) -> Vec<u8> {
    let mut content = content.to_vec();
    for line in lines.filter(|line| !line.text.is_empty()) {
        content[line.text.start] = b'#';
    }
    content
}
