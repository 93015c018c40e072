//! What a store and `watch` need to keep and compare the versions of a file.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::file::File;
use crate::{analysis, sites};

#[pyclass(frozen, get_all, module = "robotsfile._core")]
pub struct LineChange {
    is_added: bool,
    number: u32,
    agent_line: Option<u32>,
}

#[pyfunction]
pub fn line_changes(py: Python<'_>, old: &File, new: &File) -> Vec<LineChange> {
    let convert = |analysis::LineChange { is_added, number, agent_line }| LineChange {
        is_added,
        number,
        agent_line,
    };
    py.detach(|| analysis::line_changes(&old.inner, &new.inner)).into_iter().map(convert).collect()
}

#[pyfunction]
pub fn fingerprint(body: &[u8]) -> Vec<u8> {
    analysis::fingerprint(body).to_vec()
}

#[pyfunction]
pub fn pack(py: Python<'_>, body: &[u8], base: &[u8]) -> PyResult<Vec<u8>> {
    Ok(py.detach(|| sites::pack(body, base))?)
}

#[pyfunction]
pub fn unpack(packed: &[u8], base: &[u8]) -> PyResult<Vec<u8>> {
    sites::unpack(packed, base).map_err(|error| PyValueError::new_err(error.to_string()))
}
