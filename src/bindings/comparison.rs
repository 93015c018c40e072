//! Verdicts for many URLs and many crawlers, as a column of flags for each crawler.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{agent_of, text};
use super::batch::Judged;
use super::columns::Columns;
use super::sources::Source;
use super::url_columns::url_columns;
use super::urls::Urls;
use crate::crawlers::Agent;
use crate::robots::values::PURPOSES;
use crate::sites::Flags;

struct Bits {
    crawlers: Vec<BooleanBuffer>,
    all_allowed: BooleanBuffer,
    has_verdict: NullBuffer,
    unknown: usize,
    unreachable: usize,
}

impl Bits {
    fn judge(
        source: &Source,
        urls: &Urls,
        agents: &[Agent],
        purpose: Option<&'static str>,
    ) -> PyResult<Bits> {
        let comparison = source.comparison(agents, purpose);
        let rows = match source {
            // This is the one that must be fastest, so it takes no dynamic calls.
            Source::Set(set) => urls
                .map_blocks(Flags(0), |_, urls, out| comparison.judge(&set.get().inner, urls, out)),
            _ => urls
                .map_blocks(Flags(0), |_, urls, out| comparison.judge(source.files(), urls, out)),
        }?;
        let others =
            [Flags::UNREACHABLE, Flags::UNKNOWN_SITE, Flags::ALL_ALLOWED, Flags::HAS_VERDICT];
        let words = rows.len().div_ceil(64);
        let mut columns: Vec<_> =
            (0..agents.len()).chain(others).map(|bit| (bit, Vec::with_capacity(words))).collect();
        for square in rows.chunks(64).map(Flags::transposed) {
            columns.iter_mut().for_each(|(bit, column)| column.push(square[*bit].to_le()));
        }
        let buffer =
            |(_, words): (_, Vec<u64>)| BooleanBuffer::new(Buffer::from_vec(words), 0, rows.len());
        let mut crawlers: Vec<_> = columns.into_iter().map(buffer).collect();
        let [unreachable, unknown, all_allowed, has_verdict] =
            crawlers.split_off(agents.len()).try_into().expect("there are four others");
        Ok(Bits {
            crawlers,
            all_allowed,
            has_verdict: has_verdict.into(),
            unknown: unknown.count_set_bits(),
            unreachable: unreachable.count_set_bits(),
        })
    }

    fn array(&self, flags: &BooleanBuffer) -> ArrayRef {
        let nulls = Some(self.has_verdict.clone()).filter(|nulls| nulls.null_count() > 0);
        Arc::new(BooleanArray::new(flags.clone(), nulls))
    }
}

pub fn allowed(source: &Source, urls: &Urls, agent: &Agent) -> PyResult<ArrayRef> {
    let bits = Bits::judge(source, urls, std::slice::from_ref(agent), None)?;
    Ok(bits.array(&bits.all_allowed))
}

/// The columns are `url` if it is wanted, `allowed`, and one for each crawler.
#[pyfunction]
pub fn compare_columns(
    source: Source,
    urls: Urls<'_>,
    crawlers: Vec<Bound<'_, PyAny>>,
    purpose: Option<&str>,
    with_urls: bool,
) -> PyResult<Judged> {
    let known = |name: &str| {
        PURPOSES.into_iter().find(|&known| known == name).ok_or_else(|| {
            PyValueError::new_err(format!(
                "use must be 'ai-train', 'ai-input' or 'search', not '{name}'"
            ))
        })
    };
    let (purpose, urls) = (purpose.map(known).transpose()?, urls.frozen()?);
    let agents =
        crawlers.iter().map(|name| Ok((*agent_of(name)?).clone())).collect::<PyResult<Vec<_>>>()?;
    let mut passes = agents
        .chunks(Flags::MAX_CRAWLERS)
        .map(|agents| Bits::judge(&source, &urls, agents, purpose));
    let mut bits = passes
        .next()
        .ok_or_else(|| PyValueError::new_err("crawlers must name at least one crawler"))??;
    for more in passes {
        let more = more?;
        bits.all_allowed = &bits.all_allowed & &more.all_allowed;
        bits.crawlers.extend(more.crawlers);
    }
    let name = |agent: &Agent| match text(&agent.name) {
        taken if matches!(&*taken, "url" | "allowed" | "reason" | "weight") => format!("{taken}/1"),
        name => name.into_owned(),
    };
    let names: Vec<_> = agents.iter().map(name).collect();
    let flags =
        names.iter().zip(&bits.crawlers).map(|(name, flags)| (name.as_str(), bits.array(flags)));
    let flags = Columns::of([("allowed", bits.array(&bits.all_allowed))].into_iter().chain(flags))?;
    let columns = if with_urls { url_columns(urls)?.insert(1, &flags)? } else { flags };
    Ok(Judged {
        columns,
        unknown: bits.unknown,
        unreachable: bits.unreachable,
        departures: Vec::new(),
    })
}
