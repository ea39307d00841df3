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

/// Frames × channels, from channels × frames or from one channel's frames.
pub fn series(name: &str, array: &Bound<PyAny>) -> PyResult<Array2<f64>> {
    by_frames(name, floats(array)?.as_array())
}

fn by_frames(name: &str, values: ArrayViewD<f64>) -> PyResult<Array2<f64>> {
    let (frames, channels) = match *values.shape() {
        [frames] => (frames, 1),
        [channels, frames] => (frames, channels),
        _ => return Err(misshapen(name, values.shape(), LAYOUTS)),
    };
    let values = values.as_standard_layout();
    Ok(transposed(values.as_slice().expect("it is row-major"), (frames, channels)))
}

fn transposed(by_channel: &[f64], (frames, channels): (usize, usize)) -> Array2<f64> {
    let mut values = vec![0.0; by_channel.len()];
    for (channel, own) in by_channel.chunks(frames.max(1)).enumerate() {
        values[channel..]
            .iter_mut()
            .step_by(channels)
            .zip(own)
            .for_each(|(slot, &value)| *slot = value);
    }
    Array2::from_shape_vec((frames, channels), values).expect("it has that shape")
}

/// Each case through `of_array`, or through `of_recording` if it is one.
pub fn cases<T>(
    name: &str,
    cases: &Bound<PyAny>,
    of_array: impl Fn(usize, Array2<f64>) -> T,
    of_recording: impl Fn(&Recording) -> T,
) -> PyResult<Vec<T>> {
    let is_ragged = || {
        cases.cast::<PyUntypedArray>().is_ok_and(|own| own.ndim() == 1 && own.dtype().has_object())
    };
    let is_list =
        cases.is_instance_of::<PyList>() || cases.is_instance_of::<PyTuple>() || is_ragged();
    let is_case = |own: Bound<PyAny>| own.is_instance_of::<Recording>() || own.len().is_ok();
    if is_list && (cases.len()? == 0 || is_case(cases.get_item(0)?)) {
        let each = cases.try_iter()?.enumerate().map(|(at, case)| {
            let case = case?;
            case.cast::<Recording>().map_or_else(
                |_| Ok(of_array(at, series(name, &case)?)),
                |own| Ok(of_recording(own.get())),
            )
        });
        return each.collect();
    } else if let Ok(only) = cases.cast::<Recording>() {
        return Ok(vec![of_recording(only.get())]);
    }
    let array = floats(cases)?;
    // Views of any number of axes take longer to make than a short pair does to compare.
    if let (&[_, channels @ (1..), frames @ (1..)], true) = (array.shape(), array.is_c_contiguous())
    {
        let each = array.as_slice()?.chunks_exact(channels * frames).enumerate();
        return Ok(each
            .map(|(at, own)| of_array(at, transposed(own, (frames, channels))))
            .collect());
    }
    match array.as_array() {
        all if all.ndim() > 1 => all
            .outer_iter()
            .enumerate()
            .map(|(at, own)| Ok(of_array(at, by_frames(name, own)?)))
            .collect(),
        only => Ok(vec![of_array(0, by_frames(name, only)?)]),
    }
}
