//! Replaces stretches of a file.

use crate::syntax::Span;

#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub replacement: Vec<u8>,
}

/// Applies the edits, or returns `None` if two overlap. Insertions at one place keep their order.
pub fn splice<'a>(old: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Option<Vec<u8>> {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut new = Vec::with_capacity(old.len());
    let mut done = 0;
    for edit in edits {
        new.extend_from_slice(old.get(done..edit.span.start)?);
        new.extend_from_slice(&edit.replacement);
        done = edit.span.end;
    }
    new.extend_from_slice(&old[done..]);
    Some(new)
}
