//! From Python's strings to bytes, dialects and crawlers, and back.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use bytes::Bytes;
use foldhash::HashMap;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyByteArray, PyBytes, PyList, PyMemoryView, PyString};
use smallvec::SmallVec;

use crate::crawlers::Agent;
use crate::syntax::excerpt;
use crate::target::{Dialect, UrlError};

/// The bytes of a `str` or of a bytes-like object, or `None` for anything else.
#[inline(always)]
pub fn bytes_of<'a>(object: &'a Bound<'_, PyAny>) -> Option<Cow<'a, [u8]>> {
    // Testing for the exact type first saves a call into the interpreter.
    match object.cast_exact::<PyString>().map(|text| text.to_str()) {
        Ok(Ok(text)) => Some(Cow::Borrowed(text.as_bytes())),
        _ => other_bytes(object),
    }
}

fn other_bytes<'a>(object: &'a Bound<'_, PyAny>) -> Option<Cow<'a, [u8]>> {
    if let Ok(bytes) = object.cast::<PyBytes>() {
        return Some(Cow::Borrowed(bytes.as_bytes()));
    }
    if let Ok(Ok(text)) = object.cast::<PyString>().map(|text| text.to_str()) {
        return Some(Cow::Borrowed(text.as_bytes()));
    }
    let encoded = if object.is_instance_of::<PyString>() {
        // Python smuggles stray bytes in some lone surrogates. Others have no bytes but their own.
        let encode = |errors| object.call_method1("encode", ("utf-8", errors));
        encode("surrogateescape").or_else(|_| encode("surrogatepass"))
    } else if object.is_instance_of::<PyByteArray>() || object.is_instance_of::<PyMemoryView>() {
        object.py().get_type::<PyBytes>().call1((object,))
    } else {
        return None;
    };
    Some(Cow::Owned(encoded.ok()?.cast::<PyBytes>().ok()?.as_bytes().to_vec()))
}

#[inline(always)]
pub fn argument<'a>(name: &str, object: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, [u8]>> {
    bytes_of(object).ok_or_else(|| wrong_type(name, object))
}

/// As [`argument`], holding on to the object rather than copying it where that is safe.
#[inline]
pub fn shared(name: &str, object: &Bound<'_, PyAny>) -> PyResult<Bytes> {
    if let Ok(text) = object.cast_exact::<PyString>()
        && let Ok(text) = PyBackedStr::try_from(text.clone())
    {
        return Ok(Bytes::from_owner(text));
    }
    Ok(match object.cast_exact::<PyBytes>() {
        Ok(bytes) => Bytes::from_owner(PyBackedBytes::from(bytes.clone())),
        Err(_) => argument(name, object)?.into_owned().into(),
    })
}

/// Whether the object's text can never change.
#[inline(always)]
pub fn is_immutable(object: &Bound<'_, PyAny>) -> bool {
    object.is_exact_instance_of::<PyString>() || object.is_exact_instance_of::<PyBytes>()
}

#[cold]
pub fn wrong_type(name: &str, object: &Bound<'_, PyAny>) -> PyErr {
    let given = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("{name} must be str or bytes, not {given}"))
}

#[cold]
pub fn url_error(error: UrlError, url: &[u8]) -> PyErr {
    PyValueError::new_err(error.describe(url))
}

/// A string that [`bytes_of`] turns back into the same bytes.
pub fn exact_text<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(PyString::new(py, text).into_any()),
        Err(_) => PyBytes::new(py, bytes).call_method1("decode", ("utf-8", "surrogateescape")),
    }
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A list of strings, in which each stray byte is replaced as [`text`] does it.
pub fn text_list<'a, 'py>(
    py: Python<'py>,
    values: impl Iterator<Item = &'a [u8]>,
) -> PyResult<Bound<'py, PyList>> {
    // Python checks the bytes as it decodes them, so they are not checked here first.
    let string =
        |bytes| PyString::from_bytes(py, bytes).unwrap_or_else(|_| PyString::new(py, &text(bytes)));
    let mut listed = SmallVec::<[&[u8]; 8]>::new();
    values.for_each(|value| listed.push(value));
    PyList::new(py, listed.iter().map(|&bytes| string(bytes)))
}

/// The text with controls, invisible characters and stray bytes spelled out, and no passwords.
#[pyfunction]
pub fn escape_for_display(text: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(crate::syntax::escape_for_display(&argument("text", text)?))
}

/// Any text, less the user name and password of each URL in it.
#[pyfunction]
pub fn without_credentials<'py>(text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    exact_text(text.py(), &crate::syntax::without_credentials(&argument("text", text)?))
}

#[inline]
pub fn dialect_named(name: &str) -> PyResult<Dialect> {
    let unknown =
        || format!("dialect must be 'google' or 'rfc9309', not '{}'", excerpt(name.as_bytes()));
    Dialect::from_name(name).ok_or_else(|| PyValueError::new_err(unknown()))
}

/// No cache keeps a `user_agent` that is longer than this.
pub const LONGEST_CACHED: usize = 1024;
/// Up to this length a `user_agent` counts as a bare name, which is cheap to read again.
const LONGEST_NAME: usize = 32;
const MAX_CACHED_NAMES: usize = 1024;
const MAX_CACHED_HEADERS: usize = 16_384;

type Agents = HashMap<Box<[u8]>, Rc<Agent>>;

#[derive(Default)]
struct ParsedAgents {
    names: Agents,
    headers: Agents,
}

impl ParsedAgents {
    #[inline(always)]
    fn get(&self, header: &[u8]) -> Option<Rc<Agent>> {
        let agents = if header.len() <= LONGEST_NAME { &self.names } else { &self.headers };
        agents.get(header).cloned()
    }

    fn insert(&mut self, header: &[u8], agent: Rc<Agent>) {
        let (agents, limit) = if header.len() <= LONGEST_NAME {
            (&mut self.names, MAX_CACHED_NAMES)
        } else {
            (&mut self.headers, MAX_CACHED_HEADERS)
        };
        if agents.len() >= limit {
            // Dropping only one in eight keeps a larger set of headers from missing every time.
            let mut seen = 0;
            agents.retain(|_, _| {
                seen += 1;
                seen % 8 != 1
            });
        }
        agents.insert(header.into(), agent);
    }
}

thread_local! {
    /// Callers repeat their headers, which belong to no one file. A cache for each thread needs no lock.
    static AGENTS: RefCell<ParsedAgents> = RefCell::default();
}

#[inline(always)]
pub fn agent_of(user_agent: &Bound<'_, PyAny>) -> PyResult<Rc<Agent>> {
    let header = argument("user_agent", user_agent)?;
    match AGENTS.with_borrow(|agents| agents.get(&header)) {
        Some(agent) => Ok(agent),
        None => new_agent(&header),
    }
}

/// As [`agent_of`], for a crawler that other threads are to see.
pub fn owned_agent(user_agent: &Bound<'_, PyAny>) -> PyResult<Agent> {
    agent_of(user_agent).map(Rc::unwrap_or_clone)
}

pub fn owned_agents(user_agents: &[Bound<'_, PyAny>]) -> PyResult<Vec<Agent>> {
    user_agents.iter().map(owned_agent).collect()
}

#[cold]
fn new_agent(header: &[u8]) -> PyResult<Rc<Agent>> {
    let agent = Agent::parse(header).map_err(|error| PyValueError::new_err(error.describe(header)));
    let agent = Rc::new(agent?);
    if header.len() <= LONGEST_CACHED {
        AGENTS.with_borrow_mut(|agents| agents.insert(header, agent.clone()));
    }
    Ok(agent)
}
