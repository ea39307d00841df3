//! The cases in an X, which is an array, a list of arrays or of data frames, or some recordings.

use std::collections::HashSet;

use nnksc_core::{Channel, Error, some_of};
use nnksc_tables::columns::{Role, role};
use nnksc_tables::people::names_a_person;
use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::arrays::{ByChannel, floats, matrix, with_case};
use crate::recording::Recording;
use crate::work::{raised, warn};

pub enum Case<'a> {
    Array(ByChannel<'a>),
    Recording(&'a nnksc_core::Recording),
    /// A data frame's values, with its columns as the channels.
    Frame(Box<nnksc_core::Recording>),
}

/// Lends each case to `visit`. The `name` of the argument is for messages.
pub fn each_case(
    name: &str,
    cases: &Bound<PyAny>,
    mut visit: impl FnMut(Case) -> PyResult<()>,
) -> PyResult<()> {
    if is_list_of_cases(cases)? {
        return cases.try_iter()?.enumerate().try_for_each(|(position, case)| {
            let case = case?;
            match case.cast::<Recording>() {
                Ok(recording) => visit(Case::Recording(&recording.get().recording)),
                _ if is_data_frame(&case)? => {
                    visit(Case::Frame(of_data_frame(name, position, &case)?.into()))
                }
                _ => with_case(name, floats(&case)?.as_array(), |array| visit(Case::Array(array))),
            }
        });
    }
    if let Ok(recording) = cases.cast::<Recording>() {
        return visit(Case::Recording(&recording.get().recording));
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

/// Those of pandas and of polars both have columns. Looking for a lacking attribute is slow, so an
/// array is not asked.
fn is_data_frame(case: &Bound<PyAny>) -> PyResult<bool> {
    Ok(!case.is_instance_of::<PyUntypedArray>() && case.hasattr(intern!(case.py(), "columns"))?)
}

/// A frame is a row, and a channel is a column. Columns that are only numbered name no channels.
fn of_data_frame(
    name: &str,
    position: usize,
    frame: &Bound<PyAny>,
) -> PyResult<nnksc_core::Recording> {
    let refusal = |problem: String, remedy| {
        raised(Error::new(problem, remedy).at(format_args!("{name}[{position}]")))
    };
    let values = matrix(frame).map_err(|cause| {
        let problem = format!("not all its columns are numbers: {}", cause.value(frame.py()));
        refusal(problem, "keep only the channels, without labels, names or dates")
    })?;
    let mut recording = nnksc_ingest::unnamed(position.to_string(), values);
    let columns = frame.getattr("columns")?.try_iter()?;
    let names = columns.map(|column| Ok(nnksc_ingest::composed(&column?.to_string())));
    let names = names.collect::<PyResult<Vec<_>>>()?;
    let mut seen = HashSet::new();
    if let Some(twice) = names.iter().find(|name| !seen.insert(*name)) {
        return Err(refusal(
            format!("two columns are called \"{twice}\""),
            "name each differently",
        ));
    }
    if names.iter().enumerate().any(|(column, name)| *name != column.to_string()) {
        let channel =
            |name: String| Channel { is_aside: is_no_motion(&name), ..Channel::new(name, "") };
        recording.channels = names.into_iter().map(channel).collect();
    }
    let others: Vec<_> = recording.channels.iter().filter(|channel| channel.is_aside).collect();
    if others.len() == recording.channels.len() {
        return Err(refusal("no column is a channel".to_owned(), "add columns of numbers"));
    } else if position == 0 && !others.is_empty() {
        let others = some_of(others.iter().map(|channel| &channel.name));
        warn(frame.py(), &format!("{name}: these columns are not channels: {others}"))?;
    }
    Ok(recording)
}

/// Such a column is no channel in a file either. A label among the channels would give itself away.
fn is_no_motion(name: &str) -> bool {
    matches!(role(name), Role::Clock(_) | Role::Counter | Role::Label | Role::Take)
        || names_a_person(name)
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
