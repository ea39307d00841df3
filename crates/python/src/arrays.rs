//! Copies Python's arrays, so that no other thread can change them while the work goes on.

use ndarray::{Array2, ArrayViewD, Ix2};
use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;

use crate::work::raised;

const LAYOUTS: &str =
    "give (cases, channels, frames), (cases, frames), or a list of (channels, frames)";

pub fn floats<'py>(array: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    if let Ok(floats) = array.cast_exact::<PyArrayDyn<f64>>()
        && floats.is_aligned()
    {
        return Ok(floats.try_readonly()?);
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
    pub values: &'a [f64],
    pub frames: usize,
    pub channels: usize,
}

impl ByChannel<'_> {
    /// Appends the values frame by frame.
    pub fn append_to(&self, buffer: &mut Vec<f64>) {
        let start = buffer.len();
        buffer.resize(start + self.values.len(), 0.0);
        for (channel, series) in self.values.chunks(self.frames.max(1)).enumerate() {
            let slots = buffer[start + channel..].iter_mut().step_by(self.channels);
            slots.zip(series).for_each(|(slot, &value)| *slot = value);
        }
    }

    /// Gives frames × channels.
    pub fn to_array(&self) -> Array2<f64> {
        let mut values = Vec::new();
        self.append_to(&mut values);
        Array2::from_shape_vec((self.frames, self.channels), values).expect("it has that shape")
    }
}

/// Makes frames × channels from channels × frames or from one channel's frames.
pub fn series(name: &str, array: &Bound<PyAny>) -> PyResult<Array2<f64>> {
    with_case(name, floats(array)?.as_array(), |case| Ok(case.to_array()))
}

pub fn with_case<T>(
    name: &str,
    values: ArrayViewD<f64>,
    work: impl FnOnce(ByChannel) -> PyResult<T>,
) -> PyResult<T> {
    let (frames, channels) = match *values.shape() {
        [frames] => (frames, 1),
        [channels, frames] => (frames, channels),
        _ => return Err(misshapen(name, values.shape(), LAYOUTS)),
    };
    let values = values.as_standard_layout();
    work(ByChannel { values: values.as_slice().expect("it is row-major"), frames, channels })
}
