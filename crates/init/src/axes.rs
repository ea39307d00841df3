//! Tells which way arrays lie, from the axis whose length differs between files.

use std::collections::{BTreeSet, HashMap};

use nnksc_ingest::ArrayAxis;

/// A short axis with so many lengths is no list of each sensor's channels.
const TELLING_LENGTHS: usize = 5;
/// A joint has two or three coordinates, or a quaternion.
const COORDINATES: std::ops::RangeInclusive<usize> = 2..=4;
/// A body has no more joints than this, and a trial more frames.
const MAX_JOINTS: usize = 40;
/// Fewer files are rather archives of many recordings than one recording each.
const MIN_FILES: usize = 6;

/// How an array that is one recording lies.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axes {
    pub shape: Vec<usize>,
    /// The axis of the frames. All others are channels.
    pub frames: usize,
    /// If it is not, `frames` is only the longest axis.
    pub is_certain: bool,
}

impl Axes {
    pub fn kinds(&self) -> Vec<ArrayAxis> {
        let kind = |axis| if axis == self.frames { ArrayAxis::Frame } else { ArrayAxis::Channel };
        (0..self.shape.len()).map(kind).collect()
    }

    pub fn names(&self) -> Vec<&'static str> {
        let name = |axis| if axis == self.frames { "frame" } else { "channel" };
        (0..self.shape.len()).map(name).collect()
    }

    /// Whether a reader takes the array so without being told.
    pub fn is_usual(&self) -> bool {
        matches!(self.shape[..], [rows, columns] if rows >= columns && self.frames == 0)
    }
}

/// The axes of each file's array. There are none for a file with no array, or with many recordings.
pub(crate) fn of_shapes(shapes: &[Option<Vec<usize>>]) -> Vec<Option<Axes>> {
    let without =
        |shape: &[usize], axis: usize| (axis, [&shape[..axis], &shape[axis + 1..]].concat());
    let mut lengths = HashMap::<_, BTreeSet<usize>>::new();
    for shape in shapes.iter().flatten() {
        for (axis, &length) in shape.iter().enumerate() {
            lengths.entry(without(shape, axis)).or_default().insert(length);
        }
    }
    let has_many_files = shapes.iter().flatten().count() >= MIN_FILES;
    let axes_of = |shape: &Vec<usize>| {
        let lengths_of = |axis: usize| &lengths[&without(shape, axis)];
        let longest = (0..shape.len()).rev().max_by_key(|&axis| shape[axis])?;
        let varying = (0..shape.len()).max_by_key(|&axis| (lengths_of(axis).len(), shape[axis]))?;
        let (_, others) = without(shape, varying);
        let widest = others.iter().copied().max()?;
        let variety = lengths_of(varying).len();
        let is_long = lengths_of(varying).last().is_some_and(|&length| length > widest);
        let has_coordinates =
            |lengths: &[usize]| lengths.iter().any(|length| COORDINATES.contains(length));
        let is_pose = others.len() == 1 || (has_coordinates(&others) && widest <= MAX_JOINTS);
        let is_archive = shape.len() > 2 && !has_many_files && !is_pose;
        if variety > 1 && !is_archive && (is_long || (is_pose && variety >= TELLING_LENGTHS)) {
            return Some(Axes { shape: shape.clone(), frames: varying, is_certain: true });
        }
        let is_in_doubt = if shape.len() == 2 { longest == 1 } else { has_coordinates(shape) };
        (is_in_doubt && has_many_files).then(|| Axes {
            shape: shape.clone(),
            frames: longest,
            is_certain: false,
        })
    };
    shapes.iter().map(|shape| axes_of(shape.as_ref()?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The axis of the frames in the first of eight files, and whether it is certain.
    fn first(shape: impl Fn(usize) -> Vec<usize>) -> Option<(usize, bool)> {
        let shapes: Vec<_> = (0..8).map(|file| Some(shape(file))).collect();
        of_shapes(&shapes).swap_remove(0).map(|axes| (axes.frames, axes.is_certain))
    }

    #[test]
    fn the_axis_that_varies_holds_the_frames() {
        assert_eq!(first(|file| vec![20, 3, 10 + file]), Some((2, true)));
        assert_eq!(first(|file| vec![50 + file, 25, 3]), Some((0, true)));
        assert_eq!(first(|file| vec![6, 100 + file]), Some((1, true)));
        assert_eq!(first(|file| vec![30 + file, 66]), Some((0, true)));
    }

    #[test]
    fn sensors_and_trials_are_not_taken_for_frames() {
        assert_eq!(first(|file| vec![100, 6 + file % 2]), None);
        assert_eq!(first(|file| vec![10 + file, 8, 128]), None);
        assert_eq!(first(|file| vec![10 + file, 128, 3]), Some((1, false)));
        assert_eq!(first(|_| vec![20, 3, 60]), Some((2, false)));
    }
}
