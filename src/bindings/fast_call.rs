//! Direct entries to `can_fetch`, `can_fetch_many` and `crawl_delay`, whose usual calls are so short
//! that pyo3's bookkeeping would be a large part of them.

use std::ffi::{CStr, CString, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyCFunction, PyFloat};

use super::file::File;

/// pyo3's own entry to each method.
static GENERAL_ENTRIES: [OnceLock<ffi::PyCFunctionFastWithKeywords>; 3] =
    [const { OnceLock::new() }; 3];

/// A method of `File` whose usual call has `N` arguments and no keywords.
trait Method<const N: usize> {
    const NAME: &'static CStr;
    /// Its own place in [`GENERAL_ENTRIES`].
    const PLACE: usize;

    /// `None` leaves the call, and any error in it, to the general entry.
    fn answer<'py>(
        file: &File,
        arguments: [Borrowed<'_, 'py, PyAny>; N],
    ) -> Option<Bound<'py, PyAny>>;
}

struct CanFetch;

impl Method<2> for CanFetch {
    const NAME: &'static CStr = c"can_fetch";
    const PLACE: usize = 0;

    #[inline(always)]
    fn answer<'py>(
        file: &File,
        [url, user_agent]: [Borrowed<'_, 'py, PyAny>; 2],
    ) -> Option<Bound<'py, PyAny>> {
        let decision = file.decide_cached(&url, &user_agent)?;
        Some(PyBool::new(url.py(), decision.allowed).to_owned().into_any())
    }
}

struct CrawlDelay;

impl Method<1> for CrawlDelay {
    const NAME: &'static CStr = c"crawl_delay";
    const PLACE: usize = 1;

    #[inline(always)]
    fn answer<'py>(
        file: &File,
        [user_agent]: [Borrowed<'_, 'py, PyAny>; 1],
    ) -> Option<Bound<'py, PyAny>> {
        let py = user_agent.py();
        Some(match file.crawl_delay_cached(&user_agent)? {
            Some(seconds) => PyFloat::new(py, seconds).into_any(),
            None => py.None().into_bound(py),
        })
    }
}

struct CanFetchMany;

impl Method<2> for CanFetchMany {
    const NAME: &'static CStr = c"can_fetch_many";
    const PLACE: usize = 2;

    #[inline(always)]
    fn answer<'py>(
        file: &File,
        [urls, user_agent]: [Borrowed<'_, 'py, PyAny>; 2],
    ) -> Option<Bound<'py, PyAny>> {
        file.allowed_cached(&*urls.cast_exact().ok()?, &user_agent).map(Bound::into_any)
    }
}

/// Answers the usual call, which cannot fail. Any other is passed on.
///
/// # Safety
///
/// Only the interpreter may call it, as a `METH_FASTCALL | METH_KEYWORDS` method of a `File`.
unsafe extern "C" fn direct_entry<const N: usize, M: Method<N>>(
    file: *mut ffi::PyObject,
    arguments: *const *mut ffi::PyObject,
    count: ffi::Py_ssize_t,
    keywords: *mut ffi::PyObject,
) -> *mut ffi::PyObject {
    if count == N as ffi::Py_ssize_t && keywords.is_null() {
        // SAFETY: the interpreter calls with this thread attached, has checked the type of `file`,
        // and keeps it and the `N` arguments alive until we return.
        let (file, given) = unsafe {
            let py = Python::assume_attached();
            let given = std::array::from_fn(|at| Borrowed::from_ptr(py, *arguments.add(at)));
            (Borrowed::from_ptr(py, file).cast_unchecked::<File>(), given)
        };
        // After a panic the general entry meets it again, and turns it into an exception.
        if let Ok(Some(answer)) = catch_unwind(AssertUnwindSafe(|| M::answer(file.get(), given))) {
            return answer.into_ptr();
        }
    }
    // SAFETY: the general entry has this function's contract, and was set before this was installed.
    unsafe { GENERAL_ENTRIES[M::PLACE].wait()(file, arguments, count, keywords) }
}

/// Puts the direct entries in the place of pyo3's, in the instance's class.
#[pyfunction]
pub fn install_fast_call(instance: &Bound<'_, File>) -> PyResult<()> {
    install::<2, CanFetch>(instance)?;
    install::<2, CanFetchMany>(instance)?;
    install::<1, CrawlDelay>(instance)
}

fn install<const N: usize, M: Method<N>>(instance: &Bound<'_, File>) -> PyResult<()> {
    const FLAGS: c_int = ffi::METH_FASTCALL | ffi::METH_KEYWORDS;
    let py = instance.py();
    let class = instance.get_type();
    let name = M::NAME.to_string_lossy();
    let inherited = py.get_type::<File>().getattr(&name)?;
    let method: Bound<PyCFunction> = inherited.call_method1("__get__", (instance,))?.cast_into()?;
    let signature = method.getattr("__text_signature__")?;
    let doc = method.getattr("__doc__")?;
    let definition = Box::leak(Box::new(ffi::PyMethodDef {
        ml_name: M::NAME.as_ptr(),
        ml_meth: ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: direct_entry::<N, M> },
        ml_flags: FLAGS,
        ml_doc: CString::new(format!("{name}{signature}\n--\n\n{doc}"))?.into_raw(),
    }));
    // SAFETY: `method` is a live built-in function, whose flags say what type its pointer really
    // has. The definition is never freed, and its descriptor accepts only instances of `class`,
    // which is `File` or a subclass.
    let descriptor = unsafe {
        let Some(function) = ffi::PyCFunction_GetFunction(method.as_ptr()) else { return Ok(()) };
        if ffi::PyCFunction_GetFlags(method.as_ptr()) != FLAGS {
            return Ok(());
        }
        GENERAL_ENTRIES[M::PLACE].get_or_init(|| {
            ffi::PyMethodDefPointer { PyCFunction: function }.PyCFunctionFastWithKeywords
        });
        Bound::from_owned_ptr_or_err(py, ffi::PyDescr_NewMethod(class.as_type_ptr(), definition))?
    };
    class.setattr(name, descriptor)
}

/// Whether the instance's methods are the direct entries.
#[pyfunction]
pub fn has_fast_call(instance: &Bound<'_, File>) -> PyResult<bool> {
    Ok(is_installed::<2, CanFetch>(instance)?
        && is_installed::<2, CanFetchMany>(instance)?
        && is_installed::<1, CrawlDelay>(instance)?)
}

fn is_installed<const N: usize, M: Method<N>>(instance: &Bound<'_, File>) -> PyResult<bool> {
    let method: Bound<PyCFunction> = instance.getattr(M::NAME.to_string_lossy())?.cast_into()?;
    // SAFETY: `method` is a live built-in function. Its pointer is compared, and never called.
    let function = unsafe { ffi::PyCFunction_GetFunction(method.as_ptr()) };
    Ok(function.is_some_and(|function| function as *const () == direct_entry::<N, M> as *const ()))
}
