//! Every rule of a file in one flat list, and the order of precedence among them.

use std::ops::Range;

use bytes::Bytes;
use memchr::memrchr;

use super::pattern;
use crate::syntax::vector::find;
use crate::syntax::{Line, PlainRule};
use crate::target::Dialect;

/// A rule's place in its file's list, which is in line order.
pub type RuleId = u32;

/// Set in an offset that points into the rewritten patterns rather than the file.
const REWRITTEN: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub line: u32,
    line_start: u32,
    pattern_start: u32,
    // Escaping at most triples a line, which still fits.
    pattern_length: u16,
    /// The length by which the rule ranks.
    weight: u16,
    pub allow: bool,
    /// The `/folder/$` that Google adds for an `Allow: /folder/index.html` on the same line.
    pub implied: bool,
}

impl Rule {
    /// The longer rule is the stronger, and `Allow` wins a tie.
    #[inline]
    pub fn strength(&self) -> u32 {
        u32::from(self.weight) << 1 | u32::from(self.allow)
    }

    #[inline(always)]
    fn pattern<'a>(&self, content: &'a [u8], rewritten: &'a [u8]) -> &'a [u8] {
        let store = if self.pattern_start & REWRITTEN == 0 { content } else { rewritten };
        &store[(self.pattern_start & !REWRITTEN) as usize..][..usize::from(self.pattern_length)]
    }
}

/// The rules of a file that is still being read.
pub struct RuleList {
    rewritten: Vec<u8>,
    list: Vec<Rule>,
}

impl RuleList {
    #[inline]
    pub fn with_capacity(expected: usize) -> RuleList {
        RuleList { rewritten: Vec::new(), list: Vec::with_capacity(expected) }
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.list.len() as u32
    }

    /// Adds the rule on a line. An empty rule matches nothing, so it is not kept.
    #[inline(always)]
    pub fn push(
        &mut self,
        content: &[u8],
        line: PlainRule,
        may_need_escaping: bool,
        dialect: Dialect,
    ) {
        let PlainRule { number, start, value, allow } = line;
        if value.is_empty() {
            return;
        }
        let length = (value.end - value.start) as u16;
        let mut rule = Rule {
            line: number,
            line_start: start as u32,
            pattern_start: value.start as u32,
            pattern_length: length,
            weight: length,
            allow,
            implied: false,
        };
        if may_need_escaping && !dialect.keeps_rule(value.of(content)) {
            let start = self.rewritten.len();
            rule.weight = dialect.escape_rule(value.of(content), &mut self.rewritten) as u16;
            rule.pattern_start = start as u32 | REWRITTEN;
            rule.pattern_length = (self.rewritten.len() - start) as u16;
        }
        self.list.push(rule);
        if allow && dialect == Dialect::Google {
            self.push_folder_of_index_page(content);
        }
    }

    /// Google takes `Allow: /folder/index.html` to allow `/folder/` as well. This adds that for the
    /// last rule.
    fn push_folder_of_index_page(&mut self, content: &[u8]) {
        let Some(&page) = self.list.last() else { return };
        let pattern = page.pattern(content, &self.rewritten);
        // Few rules have the `x` of "index", and it is quicker to find than the last slash.
        if find(pattern, b'x').is_none() {
            return;
        }
        let Some(slash) = memrchr(b'/', pattern) else { return };
        if pattern[slash..].starts_with(b"/index.htm") {
            let folder = [&pattern[..=slash], b"$"].concat();
            let pattern_start = self.rewritten.len() as u32 | REWRITTEN;
            let length = folder.len() as u16;
            self.rewritten.extend(folder);
            self.list.push(Rule {
                pattern_start,
                pattern_length: length,
                weight: length,
                implied: true,
                ..page
            });
        }
    }

    /// `content` is the file that the rules were read from.
    #[inline]
    pub fn finish(mut self, content: Bytes) -> Rules {
        // Giving a little back costs more time than it is worth.
        if self.list.capacity() - self.list.len() > 16 {
            self.list.shrink_to_fit();
        }
        Rules { content, rewritten: self.rewritten, list: self.list }
    }
}

/// Patterns point into the file's own bytes, unless escaping changed them.
pub struct Rules {
    content: Bytes,
    rewritten: Vec<u8>,
    list: Vec<Rule>,
}

impl Rules {
    /// A copy of some rules that is only fit for matching, since it has no lines.
    pub(super) fn excerpt(&self, members: impl Iterator<Item = RuleId>) -> Rules {
        let mut excerpt = RuleList::with_capacity(members.size_hint().0);
        for id in members {
            let rule = self[id];
            // With these before each pattern, the bytes tell all that a verdict depends on.
            excerpt.rewritten.extend(rule.strength().to_le_bytes());
            excerpt.rewritten.extend(rule.pattern_length.to_le_bytes());
            let pattern_start = excerpt.rewritten.len() as u32 | REWRITTEN;
            excerpt.rewritten.extend(self.pattern(id));
            excerpt.list.push(Rule { pattern_start, ..rule });
        }
        excerpt.rewritten.shrink_to_fit();
        excerpt.list.shrink_to_fit();
        excerpt.finish(Bytes::new())
    }

    /// Two excerpts with the same key give the same verdicts.
    pub(super) fn excerpt_key(&self) -> &[u8] {
        &self.rewritten
    }

    pub fn content(&self) -> &[u8] {
        &self.content
    }

    pub fn count(&self) -> u32 {
        self.list.len() as u32
    }

    /// The pattern as it is compared.
    #[inline]
    pub fn pattern(&self, id: RuleId) -> &[u8] {
        self[id].pattern(&self.content, &self.rewritten)
    }

    pub fn line(&self, id: RuleId) -> Line {
        Line::at(&self.content, self[id].line_start as usize, self[id].line)
    }

    pub fn written_pattern(&self, id: RuleId) -> &[u8] {
        self.line(id).record.map_or(&[], |record| record.value.of(&self.content))
    }

    /// The rule as written, with its key and without its comment.
    pub fn text(&self, id: RuleId) -> &[u8] {
        self.line(id).text.of(&self.content)
    }

    /// The higher rank wins. Among equal rules the first line decides. No rank is zero.
    #[inline]
    pub fn rank(&self, id: RuleId) -> u64 {
        // The low half is the id with its bits inverted, so that an earlier rule ranks higher.
        u64::from(self[id].strength()) << 32 | u64::from(!id)
    }
}

impl std::ops::Index<RuleId> for Rules {
    type Output = Rule;

    #[inline]
    fn index(&self, id: RuleId) -> &Rule {
        &self.list[id as usize]
    }
}

/// Keeps the best matching rule of those offered. `admit` sees each first, and may leave it out.
pub struct BestMatch<'a, F> {
    pub(super) rules: &'a Rules,
    admit: F,
    /// This is zero until a rule matches.
    best_rank: u64,
}

impl<'a, F: FnMut(RuleId) -> bool> BestMatch<'a, F> {
    #[inline]
    pub fn new(rules: &'a Rules, admit: F) -> Self {
        BestMatch { rules, admit, best_rank: 0 }
    }

    #[inline(always)]
    pub fn offer(&mut self, id: RuleId, matches: impl FnOnce(&[u8]) -> bool) {
        if (self.admit)(id) {
            self.keep_if_better(id, matches);
        }
    }

    #[inline(always)]
    fn keep_if_better(&mut self, id: RuleId, matches: impl FnOnce(&[u8]) -> bool) {
        let rank = self.rules.rank(id);
        if rank > self.best_rank && matches(self.rules.pattern(id)) {
            self.best_rank = rank;
        }
    }

    /// Tries each of these rules, as a set with no index must.
    #[inline(always)]
    pub fn try_each(&mut self, ids: Range<RuleId>, path: &[u8]) {
        let Rules { content, rewritten, list } = self.rules;
        for (rule, id) in list[ids.start as usize..ids.end as usize].iter().zip(ids) {
            if (self.admit)(id) && pattern::may_match(rule.pattern(content, rewritten), path) {
                self.keep_if_better(id, |pattern| pattern::matches(pattern, path));
            }
        }
    }

    #[inline]
    pub fn winner(&self) -> Option<RuleId> {
        // Inverting the low half of a rank gives the rule's id back.
        (self.best_rank != 0).then_some(!(self.best_rank as u32))
    }
}
