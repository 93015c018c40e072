//! Collects the findings of one file, and gives the checks what they share.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::finding::{Note, Place};
use super::{Check, Finding, Severity};
use crate::analysis::{Search, distinct_agents};
use crate::crawlers::Agent;
use crate::harm::ListedPages;
use crate::matcher::RuleId;
use crate::robots::{AgentLine, RobotsFile, RuleSet};
use crate::syntax::{Line, Lines, Span, excerpt, trim};

const MAX_PER_CODE: usize = 100;

/// Real URLs of the site.
pub struct UrlList<'a> {
    pub all: Vec<&'a [u8]>,
    /// Those that a crawler of value may be blocked from, the most valuable first.
    pub at_risk: Vec<&'a [u8]>,
    /// How many distinct URLs the others are.
    pub open_pages: usize,
    /// The list with its weights and redirects, if it has either.
    pub pages: Option<ListedPages<'a>>,
}

#[derive(Clone, Default)]
pub struct Options<'a> {
    pub list: Option<&'a UrlList<'a>>,
    /// Codes that are not to be reported or fixed.
    pub ignored: &'a [String],
    /// Reports every finding that has a fix, and no other.
    pub for_fixing: bool,
}

pub struct Findings {
    /// The findings, in line order.
    pub shown: Vec<Finding>,
    /// How many findings were left out, for each code and severity.
    pub omitted: BTreeMap<(&'static str, Severity), usize>,
    /// False if the work limit was reached.
    pub complete: bool,
}

pub struct Report<'a> {
    pub file: &'a RobotsFile,
    pub content: &'a [u8],
    pub options: &'a Options<'a>,
    pub search: Rc<Search>,
    findings: Vec<Finding>,
    counts: BTreeMap<(&'static str, Severity), usize>,
    /// Where in `findings` the one is that stands for others of its code and severity.
    folded: BTreeMap<(&'static str, Severity), usize>,
    /// The line numbers and codes that `# robotsfile: ignore[...]` comments cover.
    silenced: HashSet<(u32, &'a [u8])>,
    faulty_lines: HashSet<u32>,
    line_starts: OnceCell<Vec<usize>>,
    crawlers: OnceCell<Rc<[Agent]>>,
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
            folded: BTreeMap::new(),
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

    /// The note is written only if it may be shown. Info findings of one code are folded into one.
    pub fn add_as(
        &mut self,
        check: &'static Check,
        severity: Severity,
        at: Option<(&Line, Span)>,
        note: impl FnOnce() -> Note,
    ) {
        match at {
            Some((line, span)) if severity == Severity::Info => {
                self.add_folded(check, severity, line, span, note);
            }
            _ => self.add_alone(check, severity, at, note),
        }
    }

    /// Adds a finding that also stands for the later ones of its code and severity. The fixer gets
    /// each of them.
    pub fn add_folded(
        &mut self,
        check: &'static Check,
        severity: Severity,
        line: &Line,
        span: Span,
        note: impl FnOnce() -> Note,
    ) {
        if self.is_ignored(check, Some(line)) {
            return;
        }
        let Some(&index) = self.folded.get(&(check.code, severity)) else {
            let index = self.findings.len();
            self.add_alone(check, severity, Some((line, span)), note);
            if !self.options.for_fixing && self.findings.len() > index {
                self.folded.insert((check.code, severity), index);
            }
            return;
        };
        self.findings[index].like_lines.push(line.number);
    }

    /// Adds a finding that is never folded, since it says what no other does.
    pub fn add_alone(
        &mut self,
        check: &'static Check,
        severity: Severity,
        at: Option<(&Line, Span)>,
        note: impl FnOnce() -> Note,
    ) {
        if self.is_ignored(check, at.map(|(line, _)| line)) {
            return;
        }
        let count = self.counts.entry((check.code, severity)).or_default();
        *count += 1;
        if *count > self.max_per_code() {
            return;
        }
        let note = note();
        if self.options.for_fixing && note.fix.is_none() {
            return;
        }
        let place =
            at.map(|(line, span)| Place { line: line.number, whole_line: line.whole, span });
        self.findings.push(Finding { check, severity, place, note, like_lines: Vec::new() });
    }

    fn is_ignored(&self, check: &Check, line: Option<&Line>) -> bool {
        line.is_some_and(|line| self.silenced.contains(&(line.number, check.code.as_bytes())))
            || self.options.ignored.iter().any(|code| code == check.code)
    }

    /// Whether an error of the check is reported on the line.
    pub fn has_error(&self, check: &Check, line: u32) -> bool {
        self.findings.iter().any(|finding| {
            finding.check.code == check.code
                && finding.severity == Severity::Error
                && finding.place.is_some_and(|place| place.line == line)
        })
    }

    pub fn has_any(&self, check: &Check) -> bool {
        self.counts.contains_key(&(check.code, check.severity))
    }

    fn max_per_code(&self) -> usize {
        if self.options.for_fixing { usize::MAX } else { MAX_PER_CODE }
    }

    /// Records that a line has a fault, so that later checks do not report its consequences too.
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

    /// All of the file's `User-agent` lines that stand above this line.
    pub fn agents_above(&self, line: &Line) -> &'a [AgentLine] {
        let agents = self.file.agent_lines();
        &agents[..agents.partition_point(|agent| agent.line < line.number)]
    }

    /// The first line end in the file, which fixes use for the lines that they add.
    pub fn newline(&self) -> &'static [u8] {
        match memchr::memchr2(b'\n', b'\r', self.content).map(|at| &self.content[at..]) {
            Some([b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        }
    }

    pub fn crawlers(&self) -> Rc<[Agent]> {
        self.crawlers.get_or_init(|| distinct_agents(&[self.file]).into()).clone()
    }

    pub fn finish(mut self) -> Findings {
        // Where a code has too many, its gravest findings are the ones to keep.
        self.findings.sort_by_key(|finding| (finding.check.code, finding.severity));
        let max_per_code = self.max_per_code();
        let mut shown = Vec::<Finding>::with_capacity(self.findings.len());
        for finding in self.findings {
            let earlier = shown.len().checked_sub(max_per_code).map(|index| &shown[index]);
            if earlier.is_some_and(|earlier| earlier.check.code == finding.check.code) {
                continue;
            }
            self.counts
                .entry((finding.check.code, finding.severity))
                .and_modify(|count| *count -= 1);
            shown.push(finding);
        }
        shown.iter_mut().for_each(Finding::mention_like_lines);
        self.counts.retain(|_, count| *count > 0);
        shown.sort_by_key(|finding| (finding.place.map(|place| place.line), finding.severity));
        Findings { shown, omitted: self.counts, complete: self.search.is_complete() }
    }
}

/// The `Disallow` that decides the path, if one does.
pub fn blocking_rule(set: &RuleSet, path: &[u8]) -> Option<RuleId> {
    set.decide(path).rule.filter(|&id| !set.rules()[id].allow)
}

/// Sorts the blocked paths by the rule that blocks them, and leaves out the allowed ones.
pub fn by_blocking_rule<'a>(
    set: &RuleSet,
    paths: impl Iterator<Item = &'a Cow<'a, [u8]>>,
) -> BTreeMap<RuleId, Vec<&'a [u8]>> {
    let mut blocked = BTreeMap::<RuleId, Vec<&[u8]>>::new();
    for path in paths {
        if let Some(id) = blocking_rule(set, path) {
            blocked.entry(id).or_default().push(path);
        }
    }
    blocked
}

/// Names some of the site's URLs in a message.
pub fn describe_paths(paths: &[&[u8]]) -> String {
    match paths {
        [only] => excerpt(only),
        _ => format!("{} of the given URLs, such as {}", paths.len(), excerpt(paths[0])),
    }
}

/// Names a rule in a message.
pub fn cite(file: &RobotsFile, id: RuleId) -> String {
    format!("'{}' on line {}", excerpt(file.rules().text(id)), file.rules()[id].line)
}

/// `# robotsfile: ignore[a, b]` covers its own line or, if it stands alone, the next one.
fn ignore_comments(content: &[u8]) -> HashSet<(u32, &[u8])> {
    static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new("robotsfile: ignore["));
    let marker = &*MARKER;
    let mut silenced = HashSet::default();
    if marker.find(content).is_none() {
        return silenced;
    }
    for line in Lines::new(content) {
        let comment = &content[line.text.end..line.whole.end];
        let Some(start) = marker.find(comment) else { continue };
        let after_marker = &comment[start + marker.needle().len()..];
        let codes = after_marker.split(|&byte| byte == b']').next().unwrap_or_default();
        let covered_line = if line.text.is_empty() { line.number + 1 } else { line.number };
        for code in codes.split(|&byte| byte == b',') {
            silenced.insert((covered_line, trim(code)));
        }
    }
    silenced
}
