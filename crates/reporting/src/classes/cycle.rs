//! Picks one cycle from each prototype of a repeated movement.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use nnksc_coding::argmax;
use nnksc_core::{Channel, Recording};
use nnksc_model::Prototype;
use nnksc_segment::{Cutting, Method};

/// A movement is repeated if its cycles fill this share of it. With less, one cycle would hide how it
/// begins and ends.
const MIN_FILLED: f64 = 0.6;
/// Cycles are compared at so many moments.
const MOMENTS: usize = 24;

/// Gives the frames of one cycle in each prototype, or none for one that does not repeat. All begin in
/// the same phase. Nothing is picked unless at least half of them repeat.
pub(super) fn one_of_each(
    prototypes: &[&Prototype],
    channels: &[Channel],
    scales: &Array1<f64>,
    rate: Option<f64>,
) -> Option<Vec<Option<Range<usize>>>> {
    let cycles_of = |prototype: &&Prototype| {
        let mut take = Recording::new("", channels.to_vec(), prototype.values.clone());
        take.timing.rate = rate.map(|rate| rate / prototype.stride);
        let cutting = Cutting { method: Method::Cycles, ..Cutting::default() };
        let cycles = cutting.cut(&take, 0..take.frames()).ok()?;
        let filled = cycles.iter().map(Range::len).sum::<usize>() as f64;
        (cycles.len() > 1 && filled >= MIN_FILLED * prototype.values.nrows() as f64)
            .then_some(cycles)
    };
    let cycles: Vec<_> = prototypes.iter().map(cycles_of).collect();
    if 2 * cycles.iter().flatten().count() < prototypes.len() {
        return None;
    }
    let mut model: Option<Array2<f64>> = None;
    let pick = |(prototype, cycles): (&&Prototype, Option<Vec<Range<usize>>>)| {
        let values = &prototype.values / scales;
        let typical = most_typical(values.view(), &cycles?)?;
        let model = model.get_or_insert_with(|| outline(values.view(), &typical));
        let starts = 0..=values.nrows() - typical.len();
        nearest(values.view(), starts.map(|start| start..start + typical.len()), model)
    };
    Some(prototypes.iter().zip(cycles).map(pick).collect())
}

fn most_typical(values: ArrayView2<f64>, cycles: &[Range<usize>]) -> Option<Range<usize>> {
    let total = cycles.iter().map(|cycle| outline(values, cycle)).reduce(|a, b| a + b)?;
    nearest(values, cycles.iter().cloned(), &(total / cycles.len() as f64))
}

fn nearest(
    values: ArrayView2<f64>,
    candidates: impl Iterator<Item = Range<usize>>,
    model: &Array2<f64>,
) -> Option<Range<usize>> {
    let candidates: Vec<_> = candidates.collect();
    let likeness = candidates.iter().map(|frames| -(outline(values, frames) - model).pow2().sum());
    argmax(likeness.enumerate()).map(|(best, _)| candidates[best].clone())
}

/// Some frames at a fixed number of moments, less their mean.
fn outline(values: ArrayView2<f64>, frames: &Range<usize>) -> Array2<f64> {
    let moments = Vec::from_iter((0..MOMENTS).map(|moment| moment * frames.len() / MOMENTS));
    let picked = values.slice(s![frames.clone(), ..]).select(Axis(0), &moments);
    &picked - picked.sum_axis(Axis(0)) / MOMENTS as f64
}
