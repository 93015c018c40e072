//! What a check is, and what it reports.

use crate::edit::Edit;
use crate::harm::{Audience, Extent, Harm, Severity, rank};
use crate::syntax::{Span, listed};

#[derive(Debug)]
pub struct Check {
    pub code: &'static str,
    /// The usual severity. The explanation says when a finding has a different one.
    pub severity: Severity,
    /// What it finds and why that matters, in Markdown.
    pub explanation: &'static str,
    /// A file that sets it off. A first line `# (...)` says how the file is saved, served or checked.
    pub example: &'static str,
    /// The same file, mended.
    pub mended: &'static str,
}

#[derive(Clone, Debug)]
pub struct Fix {
    /// A safe fix changes nothing that a crawler reads, in either dialect.
    pub safe: bool,
    pub description: String,
    pub edit: Edit,
}

/// A stretch of one line.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub line: u32,
    pub whole_line: Span,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub check: &'static Check,
    pub severity: Severity,
    /// `None` if it is about the file as a whole.
    pub place: Option<Place>,
    pub note: Note,
    /// The other lines that have a finding like it, and that it stands for.
    pub like_lines: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub message: String,
    pub help: String,
    pub fix: Option<Fix>,
    /// What it costs, if it is known to block a crawler.
    pub harm: Option<Harm>,
    /// The part, from 0 to 1, of the site's listed URLs or of their weight that it costs.
    pub share: f64,
}

pub fn note(message: impl Into<String>, help: impl Into<String>) -> Note {
    Note { message: message.into(), help: help.into(), fix: None, harm: None, share: 0.0 }
}

/// The empty span at an offset. A fix that replaces it inserts text there.
pub fn insertion_at(offset: usize) -> Span {
    Span { start: offset, end: offset }
}

impl Finding {
    /// Whether it keeps Google or Bing from the whole site, or from nearly all of it.
    pub fn blocks_search(&self) -> bool {
        let harm = self.note.harm;
        harm.is_some_and(|harm| harm.audience == Audience::WebSearch && harm.extent.is_site_wide())
    }

    /// The lowest is the one to mend first. A warning that costs as much as an error ranks as one.
    /// The share that a finding costs orders it only among those of its own rank.
    pub fn rank(&self) -> f64 {
        let harm = self.note.harm;
        let by_harm = harm.map(Harm::severity).filter(|_| self.severity != Severity::Info);
        let severity = by_harm.map_or(self.severity, |severity| severity.min(self.severity));
        f64::from(rank(severity, harm)) - self.note.share.clamp(0.0, 1.0) / 2.0
    }

    /// Adds the lines that it stands for to its words.
    pub(super) fn mention_like_lines(&mut self) {
        const MAX_NAMED: usize = 5;
        let count = self.like_lines.len();
        if count == 0 {
            return;
        }
        self.like_lines.sort_unstable();
        let mut numbers: Vec<_> =
            self.like_lines.iter().take(MAX_NAMED).map(u32::to_string).collect();
        if count > MAX_NAMED {
            numbers.push("others".into());
        }
        let lines = if count == 1 { "line" } else { "lines" };
        self.note.message += &format!(" (and {count} more {lines} like it)");
        self.note.help += &format!(" See also {lines} {}.", listed(&numbers));
    }
}

impl Note {
    pub fn costing(self, audience: Audience, extent: Extent) -> Note {
        Note { harm: Some(Harm { audience, extent }), ..self }
    }

    pub fn with_share(self, share: f64) -> Note {
        Note { share, ..self }
    }

    /// Adds an edit that does what the author evidently meant.
    pub fn fix(self, description: impl Into<String>, span: Span, text: impl AsRef<[u8]>) -> Note {
        let edit = Edit { span, replacement: text.as_ref().to_vec() };
        Note { fix: Some(Fix { safe: false, description: description.into(), edit }), ..self }
    }

    pub fn safe_if(self, safe: bool) -> Note {
        Note { fix: self.fix.map(|fix| Fix { safe, ..fix }), ..self }
    }
}

impl Place {
    /// The column where the span starts, counted in characters from 1.
    pub fn column(&self, content: &[u8]) -> usize {
        self.column_at(self.span.start, content)
    }

    pub fn end_column(&self, content: &[u8]) -> usize {
        self.column_at(self.span.end, content)
    }

    fn column_at(&self, offset: usize, content: &[u8]) -> usize {
        String::from_utf8_lossy(&content[self.whole_line.start..offset]).chars().count() + 1
    }
}
