//! Which way an array lies. Nothing in it says.

use ndarray::{Array2, ArrayD, Axis, CowArray, Ix3};
use nnksc_core::{Error, Result};
use nnksc_tables::names::all_differ;
use nnksc_tables::values::copied_by_rows;

/// What an axis of an array counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArrayAxis {
    Recording,
    Frame,
    Channel,
}

use ArrayAxis::{Channel, Frame, Recording};

const AXES_REMEDY: &str = "say what its axes are, as in data.axes = [\"channel\", \"frame\"] or \
                         [\"recording\", \"frame\", \"channel\"]";

/// Guesses the axes of an array, given the shapes of recordings the `matrices` in its file.
pub(super) fn guess(shape: &[usize], matrices: &[[usize; 2]]) -> Result<Vec<ArrayAxis>> {
    let varies = |axis: usize| matrices.iter().any(|matrix| matrix[axis] != matrices[0][axis]);
    match *shape {
        [_] => Ok(vec![Frame]),
        [_, _] if varies(1) && !varies(0) => Ok(vec![Channel, Frame]),
        [rows, columns] if rows >= columns || varies(0) => Ok(vec![Frame, Channel]),
        [_, second, third] if second <= third => Ok(vec![Recording, Channel, Frame]),
        [_, _, _] => Ok(vec![Recording, Frame, Channel]),
        _ => Err(unclear(shape)),
    }
}

/// Guesses the three axes of MATLAB's array, whose recordings may come first, as Python saves them,
/// or last. `labels` are those beside it.
pub(super) fn guess_for_matlab(shape: [usize; 3], labels: &[String]) -> Result<Vec<ArrayAxis>> {
    let [first, second, third] = shape;
    if labels.len() == first {
        return guess(&shape, &[]);
    }
    // Labels that all differ may name the channels.
    if labels.len() == third && !all_differ(labels.iter()) {
        let each = if first >= second { [Frame, Channel] } else { [Channel, Frame] };
        return Ok([&each[..], &[Recording]].concat());
    }
    let may_start_with_frames = first > second.min(third) && first >= third;
    let may_start_with_channels = first < third && third < second;
    if may_start_with_frames || may_start_with_channels {
        let remedy = "say what its axes are, as in data.axes = [\"frame\", \"channel\", \"recording\"] \
                      or [\"recording\", \"frame\", \"channel\"]";
        return Err(Error::new(unclear(&shape).problem, remedy));
    }
    guess(&shape, &[])
}

pub(super) fn unclear(shape: &[usize]) -> Error {
    Error::new(format!("it is not clear how the array of shape {shape:?} lies"), AXES_REMEDY)
}

/// The axis of each channel as a position, where they lie as 3 × joints. Otherwise it is empty.
pub(super) fn coordinates(shape: &[usize], axes: &[ArrayAxis]) -> Vec<usize> {
    let of_channels = shape.iter().zip(axes).filter(|&(_, &axis)| axis == Channel);
    match of_channels.map(|(&length, _)| length).collect::<Vec<_>>()[..] {
        [3, joints] if joints != 3 => (0..3 * joints).map(|column| column / joints).collect(),
        _ => Vec::new(),
    }
}

/// Gives each recording as frames × channels. Several axes of one kind are taken as one.
pub(super) fn arrange(mut array: ArrayD<f64>, axes: &[ArrayAxis]) -> Result<Vec<Array2<f64>>> {
    // MATLAB drops a last axis of length 1.
    while array.ndim() < axes.len() {
        let last = Axis(array.ndim());
        array = array.insert_axis(last);
    }
    if array.ndim() != axes.len() {
        let problem = format!(
            "the array has the shape {:?}, but {} axes are named",
            array.shape(),
            axes.len()
        );
        return Err(Error::new(problem, AXES_REMEDY));
    }
    let mut order: Vec<_> = (0..axes.len()).collect();
    order.sort_by_key(|&axis| axes[axis]);
    let length = |kind| {
        (0..axes.len()).filter(|&axis| axes[axis] == kind).map(|axis| array.shape()[axis]).product()
    };
    let shape: [usize; 3] = [Recording, Frame, Channel].map(length);
    let array = array.permuted_axes(order);
    if shape[0] == 1 && array.is_standard_layout() {
        return Ok(vec![
            array.into_shape_with_order([shape[1], shape[2]]).expect("it has that size"),
        ]);
    }
    let recordings: CowArray<f64, _> = match array.view().into_dimensionality::<Ix3>() {
        Ok(recordings) if recordings.shape() == shape => recordings.into(),
        _ => array.to_shape(shape).expect("it has that size"),
    };
    Ok(recordings.outer_iter().map(copied_by_rows).collect())
}
