//! Collects the findings of one file, and gives the checks what they share.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashSet;
use memchr::memmem;

use super::finding::{Note, Place};
use super::{Check, Finding, Severity};
use crate::analysis::{Search, distinct_agents};
use crate::crawlers::Agent;
use crate::matcher::RuleId;
use crate::robots::RobotsFile;
use crate::syntax::{Line, Lines, Span, excerpt, trim};

const MAX_PER_CODE: usize = 100;

#[derive(Clone, Default)]
pub struct Options<'a> {
    /// Real URLs of the site.
    pub urls: Option<&'a [Vec<u8>]>,
    /// Codes that are not to be reported or fixed.
    pub ignored: &'a [String],
    /// Reports every finding that has a fix, and no other.
    pub for_fixing: bool,
}

pub struct Findings {
    /// In line order.
    pub shown: Vec<Finding>,
    /// How many more there are of a code and severity.
    pub omitted: BTreeMap<(&'static str, Severity), usize>,
    /// False if the work limit was reached.
    pub complete: bool,
}

pub struct Report<'a> {
    pub file: &'a RobotsFile,
    pub content: &'a [u8],
    pub options: &'a Options<'a>,
    pub search: std::rc::Rc<Search>,
    findings: Vec<Finding>,
    counts: BTreeMap<(&'static str, Severity), usize>,
    silenced: HashSet<(u32, &'a [u8])>,
    faulty_lines: HashSet<u32>,
    line_starts: OnceCell<Vec<usize>>,
    crawlers: OnceCell<std::rc::Rc<[Agent]>>,
}

impl<'a> Report<'a> {
    pub fn new(file: &'a RobotsFile, options: &'a Options) -> Self {
        Report {
            file,
            content: file.counted(),
            options,
            search: Search::limited().into(),
            findings: Vec::new(),
            counts: BTreeMap::new(),
            silenced: ignore_comments(file.counted()),
            faulty_lines: HashSet::default(),
            line_starts: OnceCell::new(),
            crawlers: OnceCell::new(),
        }
    }

    pub fn add(
        &mut self,
        check: &'static Check,
        line: &Line,
        span: Span,
        note: impl FnOnce() -> Note,
    ) {
        self.add_as(check, check.severity, Some((line, span)), note);
    }

    /// The note is written only if the finding is going to be shown.
    pub fn add_as(
        &mut self,
        check: &'static Check,
        severity: Severity,
        at: Option<(&Line, Span)>,
        note: impl FnOnce() -> Note,
    ) {
        let place =
            at.map(|(line, span)| Place { line: line.number, whole_line: line.whole, span });
        let is_silenced =
            |place: Place| self.silenced.contains(&(place.line, check.code.as_bytes()));
        if place.is_some_and(is_silenced)
            || self.options.ignored.iter().any(|code| code == check.code)
        {
            return;
        }
        let count = self.counts.entry((check.code, severity)).or_default();
        *count += 1;
        if *count <= self.max_per_code() {
            let note = Some(note()).filter(|note| note.fix.is_some() || !self.options.for_fixing);
            self.findings.extend(note.map(|note| Finding { check, severity, place, note }));
        }
    }

    /// Whether an error of the check is reported on the line.
    pub fn has_error(&self, check: &Check, line: u32) -> bool {
        self.findings.iter().any(|finding| {
            (finding.check.code, finding.severity) == (check.code, Severity::Error)
                && finding.place.is_some_and(|place| place.line == line)
        })
    }

    pub fn has_any(&self, check: &Check) -> bool {
        self.counts.contains_key(&(check.code, check.severity))
    }

    fn max_per_code(&self) -> usize {
        if self.options.for_fixing { usize::MAX } else { MAX_PER_CODE }
    }

    /// Keeps the checks of effect from reporting what follows from a line's known fault.
    pub fn mark_faulty(&mut self, line: &Line) {
        self.faulty_lines.insert(line.number);
    }

    pub fn is_faulty(&self, line: u32) -> bool {
        self.faulty_lines.contains(&line)
    }

    pub fn line(&self, number: u32) -> Line {
        let starts = || Lines::new(self.content).map(|line| line.whole.start).collect();
        Line::at(self.content, self.line_starts.get_or_init(starts)[number as usize - 1], number)
    }

    /// The file's own line end.
    pub fn newline(&self) -> &'static [u8] {
        match memchr::memchr2(b'\n', b'\r', self.content).map(|at| &self.content[at..]) {
            Some([b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        }
    }

    pub fn crawlers(&self) -> std::rc::Rc<[Agent]> {
        self.crawlers.get_or_init(|| distinct_agents(&[self.file]).into()).clone()
    }

    pub fn finish(mut self) -> Findings {
        // Where a code has too many, its gravest findings are the ones to keep.
        self.findings.sort_by_key(|finding| (finding.check.code, finding.severity));
        let codes = self.findings.chunk_by(|a, b| a.check.code == b.check.code);
        let mut shown: Vec<_> =
            codes.flat_map(|run| run.iter().take(self.max_per_code()).cloned()).collect();
        for finding in &shown {
            self.counts
                .entry((finding.check.code, finding.severity))
                .and_modify(|count| *count -= 1);
        }
        self.counts.retain(|_, count| *count > 0);
        shown.sort_by_key(|finding| (finding.place.map(|place| place.line), finding.severity));
        Findings { shown, omitted: self.counts, complete: self.search.is_complete() }
    }
}

/// Names a rule in a message.
pub fn cite(file: &RobotsFile, id: RuleId) -> String {
    format!("'{}' on line {}", excerpt(file.rules().text(id)), file.rules()[id].line)
}

/// `# robotsfile: ignore[a, b]` covers its own line or, if it stands alone, the next one.
fn ignore_comments(content: &[u8]) -> HashSet<(u32, &[u8])> {
    let marker = memmem::Finder::new("robotsfile: ignore[");
    let mut silenced = HashSet::default();
    if marker.find(content).is_none() {
        return silenced;
    }
    for line in Lines::new(content) {
        let comment = &content[line.text.end..line.whole.end];
        let Some(start) = marker.find(comment) else { continue };
        let list = comment[start + marker.needle().len()..].split(|&byte| byte == b']').next();
        let codes = list.unwrap_or_default().split(|&byte| byte == b',');
        silenced
            .extend(codes.map(|code| (line.number + u32::from(line.text.is_empty()), trim(code))));
    }
    silenced
}
