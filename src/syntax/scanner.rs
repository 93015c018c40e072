//! Splits a file into lines, and a line into its key and value.

use memchr::{memchr, memchr2, memrchr2};

use super::vector::{Bytes, is, next_mark, within};
use super::{Key, Spelling, is_space};

/// Google's line buffer is eight times the 2,083-byte URL limit of old browsers, less a NUL.
pub const LINE_LIMIT: usize = 16_663;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    #[inline]
    pub fn of(self, content: &[u8]) -> &[u8] {
        &content[self.start..self.end]
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub fn trimmed(mut self, content: &[u8]) -> Span {
        while self.start < self.end && is_space(content[self.start]) {
            self.start += 1;
        }
        while self.start < self.end && is_space(content[self.end - 1]) {
            self.end -= 1;
        }
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub key: Key,
    pub key_span: Span,
    pub value: Span,
    pub has_colon: bool,
}

impl Record {
    #[inline(always)]
    pub fn spelling(&self, content: &[u8]) -> Spelling {
        self.key.spelling(self.key_span.of(content))
    }

    /// The line's own key, if it is a `DisallowAITraining` or `AllowAITraining`.
    #[inline(always)]
    pub fn training_directive(&self, content: &[u8]) -> Option<Key> {
        let key = match self.key {
            Key::Disallow => Key::DisallowAiTraining,
            Key::Allow => Key::AllowAiTraining,
            _ => return None,
        };
        // The length alone turns the usual rules away, which keeps parsing fast.
        let is_long = self.key_span.end - self.key_span.start > "Disallow".len();
        (is_long && self.spelling(content) == Spelling::AiTraining).then_some(key)
    }

    /// Whether only a lenient parser reads it, for a slip in its key or for want of a colon.
    pub fn is_loose(&self, content: &[u8]) -> bool {
        self.key != Key::Unknown && (!self.has_colon || self.spelling(content) != Spelling::Exact)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// Lines are numbered from 1.
    pub number: u32,
    /// Everything but the line end.
    pub whole: Span,
    /// The part that crawlers read. It ends at a comment, a NUL or the length limit, and is
    /// trimmed.
    pub text: Span,
    /// Where the next line starts.
    pub next: usize,
    pub record: Option<Record>,
}

impl Line {
    /// Reads the line that starts at `start`.
    #[inline(always)]
    pub fn at(content: &[u8], start: usize, number: u32) -> Line {
        // The text stops at a line end, a comment or a NUL. After the last two the line goes on.
        let stop =
            next_mark(content, start, |bytes| is_line_end(bytes) | is(bytes, b'#') | is(bytes, 0));
        let end = match content.get(stop) {
            Some(b'#' | 0) => next_mark(content, stop, is_line_end),
            _ => stop,
        };
        let next = after_line_end(content, end).unwrap_or(end);
        let text = Span { start, end: stop.min(start + LINE_LIMIT) }.trimmed(content);
        Line { number, whole: Span { start, end }, text, next, record: record(content, text) }
    }
}

#[inline(always)]
fn is_line_end(bytes: Bytes) -> Bytes {
    is(bytes, b'\n') | is(bytes, b'\r')
}

/// Where the next line starts, if a line ends at `at`.
#[inline(always)]
fn after_line_end(content: &[u8], at: usize) -> Option<usize> {
    match content.get(at) {
        Some(b'\n') => Some(at + 1),
        Some(b'\r') if content.get(at + 1) == Some(&b'\n') => Some(at + 2),
        Some(b'\r') => Some(at + 1),
        Some(_) => None,
        None => Some(at),
    }
}

/// The key and its length, if the text starts with a key and a colon as nearly every line spells them.
#[inline(always)]
fn usual_key(text: &[u8]) -> Option<(Key, usize)> {
    let (first, rest) = text.split_first()?;
    // The first letter may be in either case. Setting bit 0x20 turns it to lower case.
    let has = |key: &[u8]| first | 0x20 == key[0] && rest.starts_with(&key[1..]);
    if has(b"disallow:") {
        Some((Key::Disallow, 8))
    } else if has(b"allow:") {
        Some((Key::Allow, 5))
    } else if has(b"user-agent:") || has(b"user-Agent:") {
        Some((Key::UserAgent, 10))
    } else if has(b"sitemap:") {
        Some((Key::Sitemap, 7))
    } else if has(b"crawl-delay:") {
        Some((Key::CrawlDelay, 11))
    } else {
        None
    }
}

#[inline(always)]
fn record(content: &[u8], text: Span) -> Option<Record> {
    if text.is_empty() {
        return None;
    }
    let Some((key, key_length)) = usual_key(text.of(content)) else {
        return any_record(content, text);
    };
    let key_span = Span { start: text.start, end: text.start + key_length };
    let value = Span { start: key_span.end + 1, end: text.end }.trimmed(content);
    Some(Record { key, key_span, value, has_colon: true })
}

/// Reads a record in any spelling that Google accepts.
fn any_record(content: &[u8], text: Span) -> Option<Record> {
    let bytes = text.of(content);
    let colon = memchr(b':', bytes);
    let separator = text.start + colon.or_else(|| gap_between_two_words(bytes))?;
    let key_span = Span { start: text.start, end: separator }.trimmed(content);
    let value = Span { start: separator + 1, end: text.end }.trimmed(content);
    let key = Key::read(key_span.of(content));
    (!key_span.is_empty()).then_some(Record { key, key_span, value, has_colon: colon.is_some() })
}

/// People forget the colon, so Google takes spaces in its place where that cannot mislead.
fn gap_between_two_words(bytes: &[u8]) -> Option<usize> {
    let first = memchr2(b' ', b'\t', bytes)?;
    let last = memrchr2(b' ', b'\t', bytes)?;
    bytes[first..last].iter().all(|byte| matches!(byte, b' ' | b'\t')).then_some(first)
}

/// An `Allow` or `Disallow` line, with only what the matcher needs of it.
pub struct PlainRule {
    /// The line's number.
    pub number: u32,
    /// The offset at which the line starts.
    pub start: usize,
    pub value: Span,
    pub allow: bool,
}

/// A line that has a record.
pub struct RecordLine {
    /// The line's number.
    pub number: u32,
    /// The offset at which the line starts.
    pub start: usize,
    pub record: Record,
}

pub struct Lines<'a> {
    content: &'a [u8],
    start: usize,
    number: u32,
}

impl<'a> Lines<'a> {
    pub fn new(content: &'a [u8]) -> Self {
        // Google also skips a byte order mark that is cut short.
        let start = match content {
            [0xEF, 0xBB, 0xBF, ..] => 3,
            [0xEF, 0xBB, ..] => 2,
            [0xEF, ..] => 1,
            _ => 0,
        };
        Lines { content, start, number: 0 }
    }

    /// Takes the next line if it is a plain rule. Most lines are, and those need only one scan.
    ///
    /// A plain rule has its key in the usual spelling and nothing after its value. The value has no
    /// byte that `is_odd` marks, except a closing `$`. `is_odd` must mark white space, `#`, `$` and
    /// NUL.
    #[inline(always)]
    pub fn next_plain_rule(&mut self, is_odd: impl Fn(Bytes) -> Bytes) -> Option<PlainRule> {
        let start = self.start;
        let (key, key_length) =
            usual_key(&self.content[start..]).filter(|(key, _)| key.is_rule())?;
        let value = self.take_plain_value(key_length, is_odd)?;
        Some(PlainRule { number: self.number, start, value, allow: key == Key::Allow })
    }

    /// Takes the lines up to the next one that has a record. This is quicker than reading each as a
    /// [`Line`], for a caller that has no use for the others.
    #[inline(always)]
    pub fn next_record(&mut self) -> Option<RecordLine> {
        loop {
            let start = self.start;
            if matches!(self.content.get(start)?, b'\n' | b'\r' | b'#') {
                self.skip_line();
                continue;
            }
            let record = match self.take_plain_record() {
                Some(record) => Some(record),
                None => self.take_any_record(),
            };
            if let Some(record) = record {
                return Some(RecordLine { number: self.number, start, record });
            }
        }
    }

    #[inline(always)]
    fn skip_line(&mut self) {
        // An empty line needs no search for its end.
        let next = after_line_end(self.content, self.start).or_else(|| {
            after_line_end(self.content, next_mark(self.content, self.start, is_line_end))
        });
        self.advance_to(next.unwrap_or(self.content.len()));
    }

    #[inline(always)]
    fn take_plain_record(&mut self) -> Option<Record> {
        let (key, key_length) = usual_key(&self.content[self.start..])?;
        let key_span = Span { start: self.start, end: self.start + key_length };
        // This range leaves out white space, `#`, `$` and NUL.
        let value = self.take_plain_value(key_length, |bytes| !within(bytes, b'%', b'~'))?;
        Some(Record { key, key_span, value, has_colon: true })
    }

    #[inline(always)]
    fn take_any_record(&mut self) -> Option<Record> {
        let (record, next) = record_and_next(self.content, self.start);
        self.advance_to(next);
        record
    }

    /// Takes the line if its key and colon are followed by at most a space and a plain value.
    #[inline(always)]
    fn take_plain_value(
        &mut self,
        key_length: usize,
        is_odd: impl Fn(Bytes) -> Bytes,
    ) -> Option<Span> {
        let content = self.content;
        let mut start = self.start + key_length + 1;
        if content.get(start) == Some(&b' ') {
            start += 1;
        }
        let mut end = next_mark(content, start, is_odd);
        let next = match after_line_end(content, end) {
            Some(next) => next,
            None if content[end] == b'$' => {
                end += 1;
                after_line_end(content, end)?
            }
            None => return None,
        };
        if end - self.start > LINE_LIMIT {
            return None;
        }
        self.advance_to(next);
        Some(Span { start, end })
    }

    #[inline(always)]
    fn advance_to(&mut self, next_line: usize) {
        self.start = next_line;
        self.number = self.number.saturating_add(1);
    }
}

/// Few lines need this, so it is kept out of the loop that reads the others.
#[inline(never)]
fn record_and_next(content: &[u8], start: usize) -> (Option<Record>, usize) {
    let line = Line::at(content, start, 0);
    (line.record, line.next)
}

impl Iterator for Lines<'_> {
    type Item = Line;

    #[inline(always)]
    fn next(&mut self) -> Option<Line> {
        if self.start >= self.content.len() {
            return None;
        }
        self.number = self.number.saturating_add(1);
        let line = Line::at(self.content, self.start, self.number);
        self.start = line.next;
        Some(line)
    }
}

/// How many bytes count under a size limit. A line that the limit cuts is dropped whole, since
/// `Disallow: /private` must not become `Disallow: /`.
#[inline]
pub fn counted_length(content: &[u8], limit: usize) -> usize {
    match content.get(..=limit) {
        Some(head) => memrchr2(b'\n', b'\r', head).map_or(0, |end| limit.min(end + 1)),
        None => content.len(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{dialects, seeded};

    fn records(content: &[u8]) -> Vec<(u32, Key, &[u8])> {
        let found = Lines::new(content).filter_map(|line| Some((line.number, line.record?)));
        found.map(|(number, record)| (number, record.key, record.value.of(content))).collect()
    }

    #[test]
    fn standard_line_ends_each_count_once() {
        let found = records(b"Allow: a\r\nAllow: b\rAllow: c\n\rAllow: d");
        assert_eq!(found.iter().map(|record| record.0).collect::<Vec<_>>(), [1, 2, 3, 5]);
    }

    #[test]
    fn google_tolerates_these() {
        for line in ["disALLOW : /a", "Disallow \t/a", "Disallowed:/a", "Diasllow: /a\0b"] {
            assert_eq!(records(line.as_bytes()), [(1, Key::Disallow, &b"/a"[..])], "{line}");
        }
        assert_eq!(records(b"\xEF\xBBAllow: /a # b"), [(1, Key::Allow, &b"/a"[..])]);
    }

    #[test]
    fn google_ignores_these() {
        assert_eq!(records(b"Disallow /a b\n: /a\nDisallow\n# Allow: /"), []);
    }

    #[test]
    fn google_cuts_a_long_line() {
        let line = format!("Allow:{}", "a".repeat(LINE_LIMIT));
        assert_eq!(records(line.as_bytes())[0].2.len(), LINE_LIMIT - 6);
    }

    /// All that a parse uses of each record, read line by line and in the quick way.
    fn read_both_ways(content: &[u8]) -> [Vec<impl PartialEq + std::fmt::Debug>; 2] {
        let facts = |RecordLine { number, start, record }| {
            let Record { key, key_span, value, has_colon } = record;
            (number, start, key, key_span, value.of(content), has_colon)
        };
        let general = Lines::new(content).filter_map(|line| {
            Some(RecordLine { number: line.number, start: line.whole.start, record: line.record? })
        });
        let mut quick = Lines::new(content);
        [
            general.map(facts).collect(),
            std::iter::from_fn(|| quick.next_record()).map(facts).collect(),
        ]
    }

    #[test]
    fn the_quick_way_cuts_a_long_line_too() {
        for length in LINE_LIMIT - 12..LINE_LIMIT {
            let text = format!("Sitemap: {}$\nAllow: /", "a".repeat(length));
            let [general, quick] = read_both_ways(text.as_bytes());
            assert!(general == quick, "{length}");
        }
    }

    #[test]
    fn a_usual_key_is_read_as_any_key_is() {
        for key in ["isallow", "llow", "ser-agent", "ser-Agent", "itemap", "rawl-delay"] {
            for first in 0..=u8::MAX {
                let text = [&[first], key.as_bytes(), b":"].concat();
                let general = (Key::read(&text[..=key.len()]), key.len() + 1);
                assert!(usual_key(&text).is_none_or(|quick| quick == general), "{text:?}");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(5000))]

        #[test]
        fn records_are_read_as_lines_are(
            text in "\u{feff}?((Disallow:|Allow:|User-[aA]gent:|Sitemap:|Crawl-delay:|allow:|Host|#|) ?\
                     [/a*$ #é:\t\x00\x0b\x7f]{0,2}[a/]{0,20}\\$?(\n|\r\n|\r|)){0,6}",
        ) {
            let [general, quick] = read_both_ways(text.as_bytes());
            prop_assert_eq!(general, quick);
        }

        #[test]
        fn a_plain_rule_is_read_as_any_line_is(
            text in "(Disallow|Allow): ?[/a*$ #é]{0,3}[a/]{0,20}\\$?(\n|\r\n|\r|)",
            dialect in dialects(),
        ) {
            let (mut quick, mut general) = (Lines::new(text.as_bytes()), Lines::new(text.as_bytes()));
            if let Some(rule) = quick.next_plain_rule(|bytes| dialect.may_change(bytes)) {
                let record = general.next().and_then(|line| line.record).unwrap();
                let value = rule.value.of(text.as_bytes());
                prop_assert_eq!((rule.allow, value), (record.key == Key::Allow, record.value.of(text.as_bytes())));
                prop_assert!(dialect.keeps_rule(value) && quick.start == general.start);
            }
        }
    }

    #[test]
    fn the_size_limit_keeps_whole_lines() {
        let counted = |limit| counted_length(b"ab\ncd\nef", limit);
        assert_eq!([1, 2, 3, 4, 5, 7, 8].map(counted), [0, 2, 3, 3, 5, 6, 8]);
    }
}
