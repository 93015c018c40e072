//! What a batch can be judged by: one file, a set, or the files that a client has fetched.

use std::sync::Arc;

use foldhash::HashMap;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::dialect_named;
use super::file::File;
use super::site_set::SiteSet;
use crate::crawlers::Agent;
use crate::robots::RobotsFile;
use crate::sites::{Comparison, FileId, Files, NoVerdict};
use crate::target::Dialect;

#[derive(FromPyObject)]
pub enum Source {
    One(Py<File>),
    Set(Py<SiteSet>),
    Fetched(Py<Fetched>),
}

impl Source {
    pub fn files(&self) -> &dyn Files {
        match self {
            Source::One(file) => &file.get().inner,
            Source::Set(set) => &set.get().inner,
            Source::Fetched(fetched) => fetched.get(),
        }
    }

    pub fn comparison(&self, agents: &[Agent], purpose: Option<&'static str>) -> Arc<Comparison> {
        match self {
            Source::Set(set) => set.get().comparison(agents, purpose),
            _ => Arc::new(Comparison::new(self.files(), agents.to_vec(), purpose)),
        }
    }
}

/// Files by their site as the URLs spell it, since a password may change what a site answers.
#[pyclass(frozen, module = "robotsfile._core")]
pub struct Fetched {
    dialect: Dialect,
    ids: HashMap<Vec<u8>, Option<FileId>>,
    files: Vec<Py<File>>,
}

#[pymethods]
impl Fetched {
    /// A site whose file is None can have none, and one that is not there was not asked.
    #[new]
    fn new(by_site: &Bound<'_, PyDict>, dialect: &str) -> PyResult<Fetched> {
        let (mut ids, mut files) = (HashMap::default(), Vec::new());
        for (site, file) in by_site {
            let file: Option<Py<File>> = file.extract()?;
            ids.insert(site.extract()?, file.is_some().then_some(files.len() as FileId));
            files.extend(file);
        }
        Ok(Fetched { dialect: dialect_named(dialect)?, ids, files })
    }
}

impl Files for Fetched {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn count(&self) -> usize {
        self.files.len()
    }

    fn find(&self, site: &[u8]) -> Result<FileId, NoVerdict> {
        self.ids.get(site).ok_or(NoVerdict::NotChecked)?.ok_or(NoVerdict::Invalid)
    }

    fn file(&self, id: FileId) -> &RobotsFile {
        &self.files[id as usize].get().inner
    }
}
