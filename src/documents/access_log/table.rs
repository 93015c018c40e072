//! Rows under a heading: CSV, or the W3C format of CloudFront and IIS with its `#Fields:` line.

use std::borrow::Cow;

use memchr::memchr;
use percent_encoding::percent_decode;

use super::Request;
use super::fields::{Field, Record};

#[derive(Clone)]
pub struct Heading {
    pub line: Vec<u8>,
    columns: Vec<Option<Field>>,
    separator: u8,
    is_w3c: bool,
}

impl Heading {
    /// `None` unless the line names a user agent and a target.
    pub fn read(line: &[u8]) -> Option<Heading> {
        let (names, is_w3c) =
            line.strip_prefix(b"#Fields:").map_or((line, false), |rest| (rest, true));
        let separators: &[u8] = if is_w3c { b" \t" } else { b",;\t|" };
        separators.iter().find_map(|&separator| {
            let names = if is_w3c { names.trim_ascii() } else { names };
            let names = names.split(|&byte| byte == separator);
            // A row's `"user agent": "bot"` or `/path` is no name.
            let named = |name: &[u8]| {
                Field::named(name).filter(|_| !name.contains(&b':') && !name.contains(&b'/'))
            };
            let (columns, mut record): (Vec<_>, _) =
                (names.map(named).collect(), Record::default());
            columns.iter().flatten().for_each(|&field| record.set(field, Cow::default()));
            let is_usable = record.into_request().is_some();
            is_usable.then(|| Heading { line: line.to_vec(), columns, separator, is_w3c })
        })
    }

    /// `None` unless the line has a cell for each column, and no more.
    pub fn row<'a>(&self, line: &'a [u8]) -> Option<Request<'a>> {
        // CloudFront has spaces in its heading, and tabs in its rows.
        let separator = if self.is_w3c && line.contains(&b'\t') { b'\t' } else { self.separator };
        let (mut record, mut rest) = (Record::default(), Some(line));
        for column in &self.columns {
            let (cell, next) = first_cell(rest?, separator, !self.is_w3c)?;
            if let Some(field) = *column {
                record.set(field, cell);
            }
            rest = next;
        }
        let is_whole = rest.unwrap_or_default().iter().all(|&byte| byte == separator);
        let mut request = record.into_request().filter(|_| is_whole)?;
        request.user_agent = match (self.is_w3c, separator) {
            (true, b' ') => spaced(&request.user_agent).into(),
            (true, _) => percent_decode(&request.user_agent).collect::<Vec<_>>().into(),
            (false, _) => request.user_agent,
        };
        // A spreadsheet's legacy encoding leaves the URL that was asked for unknown.
        str::from_utf8(&request.target).is_ok_and(|url| !url.is_empty()).then_some(request)
    }
}

/// The cell, and what follows its separator if it has one. A CSV library would copy every cell a byte
/// at a time, which takes longer than all else that is done with the line.
#[expect(clippy::type_complexity)]
fn first_cell(
    text: &[u8],
    separator: u8,
    may_quote: bool,
) -> Option<(Cow<'_, [u8]>, Option<&[u8]>)> {
    let Some(mut rest) = text.strip_prefix(b"\"").filter(|_| may_quote) else {
        let end = memchr(separator, text).unwrap_or(text.len());
        return Some((text[..end].trim_ascii().into(), text.get(end + 1..)));
    };
    let mut cell = Vec::new();
    loop {
        let (part, after) = rest.split_at(memchr(b'"', rest)?);
        match after.get(1) {
            Some(b'"') => cell.extend_from_slice(&rest[..=part.len()]),
            Some(&next) if next != separator => return None,
            _ if cell.is_empty() => return Some((part.into(), after.get(2..))),
            _ => return Some(([&cell, part].concat().into(), after.get(2..))),
        }
        rest = &after[2..];
    }
}

/// IIS writes `+` for a space.
fn spaced(header: &[u8]) -> Vec<u8> {
    header.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect()
}
