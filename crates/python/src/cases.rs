//! The cases in an X, which is an array, a list of arrays, or some recordings.

use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::arrays::{ByChannel, floats, with_case};
use crate::recording::Recording;

pub enum Case<'a> {
    Array(ByChannel<'a>),
    Recording(&'a nnksc_core::Recording),
}

/// Lends each case to `visit`. The `name` of the argument is for messages.
pub fn each_case(
    name: &str,
    cases: &Bound<PyAny>,
    mut visit: impl FnMut(Case) -> PyResult<()>,
) -> PyResult<()> {
    if is_list_of_cases(cases)? {
        return cases.try_iter()?.try_for_each(|case| {
            let case = case?;
            match case.cast::<Recording>() {
                Ok(recording) => visit(Case::Recording(&recording.get().0)),
                _ => with_case(name, floats(&case)?.as_array(), |array| visit(Case::Array(array))),
            }
        });
    }
    if let Ok(recording) = cases.cast::<Recording>() {
        return visit(Case::Recording(&recording.get().0));
    }

    let array = floats(cases)?;
    let mut visit_array = |case: ByChannel| visit(Case::Array(case));
    // Views of any number of axes take longer to make than a short pair does to compare.
    if let &[_, channels @ (1..), frames @ (1..)] = array.shape()
        && array.is_c_contiguous()
    {
        let mut chunks = array.as_slice()?.chunks_exact(channels * frames);
        return chunks.try_for_each(|values| visit_array(ByChannel { values, frames, channels }));
    }
    let values = array.as_array();
    if values.ndim() <= 1 {
        return with_case(name, values, visit_array);
    }
    values.outer_iter().try_for_each(|case| with_case(name, case, &mut visit_array))
}

/// A flat list of numbers is not one: it is a single case.
fn is_list_of_cases(cases: &Bound<PyAny>) -> PyResult<bool> {
    let is_ragged = |array: &Bound<PyUntypedArray>| array.ndim() == 1 && array.dtype().has_object();
    let is_list = cases.is_instance_of::<PyList>()
        || cases.is_instance_of::<PyTuple>()
        || cases.cast::<PyUntypedArray>().is_ok_and(is_ragged);
    let is_case = |first: Bound<PyAny>| first.is_instance_of::<Recording>() || first.len().is_ok();
    Ok(is_list && (cases.len()? == 0 || is_case(cases.get_item(0)?)))
}
