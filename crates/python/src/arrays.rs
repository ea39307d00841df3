//! Copies Python's arrays, so that no other thread can change them while the work goes on.

use ndarray::{Array2, ArrayViewD, Ix2};
use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::recording::Recording;
use crate::work::raised;

const LAYOUTS: &str =
    "give (cases, channels, frames), (cases, frames), or a list of (channels, frames)";

fn floats<'py>(array: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    if let Some(own) = array.cast_exact::<PyArrayDyn<f64>>().ok().filter(|own| own.is_aligned()) {
        return Ok(own.try_readonly()?);
    }
    let numpy = array.py().import("numpy")?;
    let array = numpy.call_method1("asanyarray", (array,))?;
    if array.cast::<PyUntypedArray>()?.dtype().kind() == b'c' {
        return Err(raised(nnksc_core::Error::new("the values are complex", "give real numbers")));
    }
    let mut array = array.call_method1("astype", ("float64",))?;
    // What a mask hides is a gap.
    if array.hasattr("filled")? {
        array = array.call_method1("filled", (f64::NAN,))?;
    }
    Ok(array.cast::<PyArrayDyn<f64>>()?.try_readonly()?)
}

fn misshapen(name: &str, shape: &[usize], remedy: &str) -> PyErr {
    raised(nnksc_core::Error::new(format!("an array has the shape {shape:?}"), remedy).at(name))
}

pub fn matrix(array: &Bound<PyAny>) -> PyResult<Array2<f64>> {
    let array = floats(array)?;
    let values = array
        .as_array()
        .into_dimensionality::<Ix2>()
        .map_err(|_| misshapen("X", array.shape(), "give rows and columns"))?;
    Ok(values.as_standard_layout().into_owned())
}

/// One case's values, as Python has them.
pub struct ByChannel<'a> {
    values: &'a [f64],
    /// Frames and channels.
    pub shape: (usize, usize),
}

impl ByChannel<'_> {
    /// Frame by frame.
    pub fn append_to(&self, all: &mut Vec<f64>) {
        let (start, (frames, channels)) = (all.len(), self.shape);
        all.resize(start + self.values.len(), 0.0);
        for (channel, own) in self.values.chunks(frames.max(1)).enumerate() {
            let slots = all[start + channel..].iter_mut().step_by(channels);
            slots.zip(own).for_each(|(slot, &value)| *slot = value);
        }
    }

    /// Frames × channels.
    pub fn to_array(&self) -> Array2<f64> {
        let mut values = Vec::new();
        self.append_to(&mut values);
        Array2::from_shape_vec(self.shape, values).expect("it has that shape")
    }
}

pub enum Case<'a> {
    Array(ByChannel<'a>),
    Recording(&'a Recording),
}

/// Frames × channels, from channels × frames or from one channel's frames.
pub fn series(name: &str, array: &Bound<PyAny>) -> PyResult<Array2<f64>> {
    with_case(name, floats(array)?.as_array(), |own| Ok(own.to_array()))
}

fn with_case<T>(
    name: &str,
    values: ArrayViewD<f64>,
    work: impl FnOnce(ByChannel) -> PyResult<T>,
) -> PyResult<T> {
    let shape = match *values.shape() {
        [frames] => (frames, 1),
        [channels, frames] => (frames, channels),
        _ => return Err(misshapen(name, values.shape(), LAYOUTS)),
    };
    let values = values.as_standard_layout();
    work(ByChannel { values: values.as_slice().expect("it is row-major"), shape })
}

pub fn each_case(
    name: &str,
    cases: &Bound<PyAny>,
    mut take: impl FnMut(Case) -> PyResult<()>,
) -> PyResult<()> {
    let is_ragged = || {
        cases.cast::<PyUntypedArray>().is_ok_and(|own| own.ndim() == 1 && own.dtype().has_object())
    };
    let is_list =
        cases.is_instance_of::<PyList>() || cases.is_instance_of::<PyTuple>() || is_ragged();
    let is_case = |own: Bound<PyAny>| own.is_instance_of::<Recording>() || own.len().is_ok();
    if is_list && (cases.len()? == 0 || is_case(cases.get_item(0)?)) {
        return cases.try_iter()?.try_for_each(|case| {
            let case = case?;
            match case.cast::<Recording>() {
                Ok(own) => take(Case::Recording(own.get())),
                _ => with_case(name, floats(&case)?.as_array(), |own| take(Case::Array(own))),
            }
        });
    } else if let Ok(only) = cases.cast::<Recording>() {
        return take(Case::Recording(only.get()));
    }
    let (array, mut take) = (floats(cases)?, |own: ByChannel| take(Case::Array(own)));
    // Views of any number of axes take longer to make than a short pair does to compare.
    if let (&[_, channels @ (1..), frames @ (1..)], true) = (array.shape(), array.is_c_contiguous())
    {
        let mut each = array.as_slice()?.chunks_exact(channels * frames);
        return each.try_for_each(|values| take(ByChannel { values, shape: (frames, channels) }));
    }
    match array.as_array() {
        all if all.ndim() > 1 => {
            all.outer_iter().try_for_each(|own| with_case(name, own, &mut take))
        }
        only => with_case(name, only, take),
    }
}
