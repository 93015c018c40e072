//! Carries the problems of a list's rows over to their verdicts.

use arrow_array::cast::AsArray;
use arrow_array::{Array, BooleanArray};
use arrow_select::nullif::nullif;
use pyo3::prelude::*;

use super::arrays::{categories, flags, labels, texts};
use super::columns::{Columns, value_error};
use crate::lists::{PROBLEM_COLUMN, Problem};

/// The rows that have a problem. The column may be text, once it has been through another library.
fn problems_of(list: &Columns) -> Vec<(usize, Problem)> {
    let mut problems = Vec::new();
    let mut first = 0;
    for array in list.arrays(PROBLEM_COLUMN).into_iter().flatten() {
        if array.null_count() < array.len() {
            let names = labels(array).into_iter().enumerate();
            problems.extend(
                names.filter_map(|(row, name)| {
                    Some((first + row, Problem::named(name?.as_bytes())?))
                }),
            );
        }
        first += array.len();
    }
    problems
}

/// An entry for each other reading of a row: the row, its URL, and that reading.
#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct Doubts {
    rows: Vec<usize>,
    as_read: Columns,
    otherwise: Columns,
}

/// None if no row of the list can be read in another way.
#[pyfunction]
pub fn doubts(list: &Columns) -> PyResult<Option<Doubts>> {
    let mut problems = problems_of(list);
    problems.retain(|(_, problem)| problem.is_doubt());
    if problems.is_empty() {
        return Ok(None);
    }
    let urls: Vec<_> = list.arrays("url")?.flat_map(labels).collect();
    let mut readings = Vec::new();
    for (row, problem) in problems {
        let Some(url) = urls[row] else { continue };
        readings.extend(problem.other_readings(url).into_iter().map(|other| (row, url, other)));
    }
    Ok(Some(Doubts {
        rows: readings.iter().map(|&(row, ..)| row).collect(),
        as_read: Columns::of([("url", texts(readings.iter().map(|(_, url, _)| Some(url))))])?,
        otherwise: Columns::of([("url", texts(readings.iter().map(|(.., other)| Some(other))))])?,
    }))
}

/// The verdicts with other reasons for some rows, which are given in order.
fn with_reasons(verdicts: &Columns, reasons: &[(usize, &'static str)]) -> PyResult<Columns> {
    verdicts.map_arrays(|name, first, array| {
        if name != "reason" {
            return Ok(array.clone());
        }
        let mut names = labels(array);
        let own = &reasons[reasons.partition_point(|&(row, _)| row < first)..];
        for &(row, reason) in own.iter().take_while(|&&(row, _)| row < first + array.len()) {
            names[row - first] = Some(reason);
        }
        Ok(categories(names.into_iter(), str::to_owned))
    })
}

/// Gives the rows of the list that have no URL their own reasons, in place of `missing-url`.
#[pyfunction]
pub fn with_problems(verdicts: &Columns, list: &Columns) -> PyResult<Columns> {
    let faults = problems_of(list).into_iter().filter(|(_, problem)| !problem.is_doubt());
    let reasons: Vec<_> = faults.map(|(row, problem)| (row, problem.name())).collect();
    if reasons.is_empty() { Ok(verdicts.clone()) } else { with_reasons(verdicts, &reasons) }
}

/// Takes the verdicts away from some rows, which are then ambiguous. With `is_refused`, they are
/// blocked instead, because a content signal refuses the use.
#[pyfunction]
pub fn overridden(verdicts: &Columns, mut rows: Vec<usize>, is_refused: bool) -> PyResult<Columns> {
    rows.sort_unstable();
    let blanked = verdicts.map_arrays(|name, first, array| {
        let mut is_chosen = vec![false; array.len()];
        rows.iter()
            .filter_map(|row| row.checked_sub(first))
            .take_while(|&row| row < array.len())
            .for_each(|row| is_chosen[row] = true);
        Ok(match array.as_boolean_opt() {
            _ if matches!(name, "url" | "reason") => array.clone(),
            Some(allowed) if is_refused => flags(
                allowed
                    .iter()
                    .zip(is_chosen)
                    .map(|(flag, is_chosen)| if is_chosen { Some(false) } else { flag }),
            ),
            _ => nullif(array, &BooleanArray::from(is_chosen)).map_err(value_error)?,
        })
    })?;
    let reason = if is_refused { "use-refused" } else { Problem::Ambiguous.name() };
    with_reasons(&blanked, &rows.iter().map(|&row| (row, reason)).collect::<Vec<_>>())
}
