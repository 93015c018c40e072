//! Two savings of a few nanoseconds a URL that pyo3 has no safe way to make.

use std::ffi::CString;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyCFunction, PyList, PyType};

/// Starts loading a list's item into the processor's cache. Waiting for a string that is not there
/// takes longer than judging it.
#[inline(always)]
pub fn prefetch(list: &Bound<'_, PyList>, index: usize) {
    #[cfg(target_arch = "x86_64")]
    if index < list.len() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: the list is live, and `PyList_GetItem` checks the index. The item is never read:
        // a prefetch is only a hint, which is sound for any address.
        unsafe {
            let item = ffi::PyList_GetItem(list.as_ptr(), index as ffi::Py_ssize_t).cast::<i8>();
            if item.is_null() {
                ffi::PyErr_Clear();
            }
            [0, 64, 128]
                .into_iter()
                .for_each(|offset| _mm_prefetch::<_MM_HINT_T0>(item.wrapping_add(offset)));
        }
    }
    let _ = (list, index);
}

/// Makes a method that the instance's class inherits into one of that class's own. CPython calls
/// a built-in method directly only on instances of the very class that defines it.
#[pyfunction]
pub fn adopt_method(instance: &Bound<'_, super::file::File>, name: &str) -> PyResult<()> {
    let (class, method): (Bound<PyType>, Bound<PyCFunction>) =
        (instance.get_type(), instance.getattr(name)?.cast_into()?);
    let (signature, doc) = (method.getattr("__text_signature__")?, method.getattr("__doc__")?);
    let leaked = |text: String| CString::new(text).map(CString::into_raw);
    // SAFETY: the function and flags are copied from one live method of `File`, and the new
    // descriptor accepts only instances of a subclass of `File`. Its definition is never freed.
    let descriptor = unsafe {
        let Some(function) = ffi::PyCFunction_GetFunction(method.as_ptr()) else {
            return Err(PyErr::fetch(class.py()));
        };
        let definition = Box::leak(Box::new(ffi::PyMethodDef {
            ml_name: leaked(name.to_owned())?,
            ml_meth: ffi::PyMethodDefPointer { PyCFunction: function },
            ml_flags: ffi::PyCFunction_GetFlags(method.as_ptr()),
            ml_doc: leaked(format!("{name}{signature}\n--\n\n{doc}"))?,
        }));
        Bound::from_owned_ptr_or_err(
            class.py(),
            ffi::PyDescr_NewMethod(class.as_type_ptr(), definition),
        )?
    };
    class.setattr(name, descriptor)
}
