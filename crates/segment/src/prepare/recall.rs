//! Recalls a hidden marker from the visible ones in the same frame, by kernel PCA pattern
//! association. It learns from the take's own frames in which the marker is seen.

use std::ops::Range;

use ndarray::{Array2, Axis, s};
use nnksc_associate::{Choice, Kernel, Potential, Scaling, Solver, Start, Width, choose};
use nnksc_core::{Recording, Seed};
use rayon::prelude::*;

use super::markers::markers;
use super::rotation::{Rotation, Vector, difference, length, sum};

/// The markers that one is recalled from: those whose distance from it varies least.
const HELPERS: usize = 8;
/// To learn from.
const FRAMES: (usize, usize) = (20, 300);
/// Three markers that are nearer to a line than this sine give no steady axes.
const LEAST_SINE: f64 = 0.25;

type Trail = Vec<Option<Vector>>;

/// Gives the number of values filled. A gap with too little to learn from is left.
pub(super) fn fill(one: &mut Recording) -> usize {
    let columns: Vec<_> = markers(one)
        .into_iter()
        .map(|own| own.1)
        .filter(|own| !one.channels[own[0]].is_aside)
        .collect();
    let trail = |columns: &[usize; 3]| {
        let points = one.values.rows().into_iter().map(|frame| columns.map(|column| frame[column]));
        points.map(|own| Some(own).filter(|own| !length(*own).is_nan())).collect()
    };
    let trails: Vec<Trail> = columns.iter().map(trail).collect();
    let gaps: Vec<_> = trails
        .iter()
        .enumerate()
        .flat_map(|(marker, own)| gaps_of(own).into_iter().map(move |gap| (marker, gap)))
        .collect();
    let recalled: Vec<_> =
        gaps.par_iter().map(|(marker, gap)| recall(&trails, *marker, gap.clone())).collect();
    let mut filled = 0;
    for ((marker, gap), points) in gaps.into_iter().zip(recalled) {
        for (frame, point) in gap.zip(points.into_iter().flatten()) {
            columns[marker]
                .into_iter()
                .zip(point)
                .for_each(|(column, value)| one.values[[frame, column]] = value);
            filled += 3;
        }
    }
    filled
}

fn gaps_of(trail: &Trail) -> Vec<Range<usize>> {
    let frames = Vec::from_iter((0..trail.len()).filter(|&frame| trail[frame].is_none()));
    frames.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}

fn recall(trails: &[Trail], marker: usize, gap: Range<usize>) -> Option<Vec<Vector>> {
    let own = &trails[marker];
    // With the frame on each side, where the truth is known.
    let span = gap.start.saturating_sub(1)..own.len().min(gap.end + 1);
    let (helpers, seen) = helpers(trails, marker, span.clone())?;
    // The room's axes would make every stride a new pattern.
    let axes = |frame: usize| {
        let [origin, a, b] = [0, 1, 2].map(|at| helpers[at][frame].unwrap_or_default());
        (
            origin,
            Rotation::NONE.carrying(&[
                ([1.0, 0.0, 0.0], difference(a, origin)),
                ([0.0, 0.5, 0.0], difference(b, origin)),
            ]),
        )
    };
    let rows = |frames: &[usize]| {
        let values = frames.iter().flat_map(|&frame| {
            let (origin, turn) = axes(frame);
            [own].into_iter().chain(helpers.iter().copied()).flat_map(move |trail| {
                trail[frame]
                    .map_or([f64::NAN; 3], |point| turn.inverse().turn(difference(point, origin)))
            })
        });
        Array2::from_shape_vec((frames.len(), 3 * (helpers.len() + 1)), values.collect())
            .expect("each marker gave three values")
    };
    let (patterns, known) = (
        rows(&Vec::from_iter(seen.iter().copied().step_by(seen.len().div_ceil(FRAMES.1)))),
        rows(&Vec::from_iter(span.clone())),
    );
    let mut queries = known.clone();
    queries.slice_mut(s![.., ..3]).fill(f64::NAN);
    let recalled = complete(&patterns, &queries)?;
    // What it gets wrong at the gap's ends fades across the gap, so that nothing jumps.
    let miss = |row: usize| {
        Some(&known.slice(s![row, ..3]) - &recalled.slice(s![row, ..3]))
            .filter(|own| !own[0].is_nan())
    };
    let (before, after) = (miss(0).or(miss(span.len() - 1))?, miss(span.len() - 1).or(miss(0))?);
    let points = gap.map(|frame| {
        let ((origin, turn), row) = (axes(frame), frame - span.start);
        let share = row as f64 / (span.len() - 1) as f64;
        sum(
            origin,
            turn.turn(std::array::from_fn(|axis| {
                recalled[[row, axis]] + before[axis] + share * (after[axis] - before[axis])
            })),
        )
    });
    Some(points.collect())
}

fn complete(patterns: &Array2<f64>, queries: &Array2<f64>) -> Option<Array2<f64>> {
    let scaling = Scaling::fit(patterns.view(), false);
    let scaled = scaling.apply(patterns.view());
    // The markers of a rigid body differ only by rounding.
    if scaled.pow2().sum() <= 1e-20 * patterns.pow2().sum() {
        return Some(scaling.complete(queries.view(), |own| Array2::zeros(own.raw_dim())));
    }
    let choice = Choice {
        kernel: Kernel::Gaussian(Width(1.0)),
        width: None,
        components: None,
        outputs: Some(&[0, 1, 2]),
        is_sequence: true,
    };
    let (kernel, components) = choose(scaled.view(), choice, Seed(0)).ok()?;
    let potential =
        Potential::fit_up_to(scaled.view(), kernel, components, Solver::Lanczos, Seed(0)).ok()?;
    let recalled =
        scaling.complete(queries.view(), |own| potential.recall(own, scaled.view(), Start::Near));
    Some(recalled).filter(|own| own.sum_axis(Axis(0)).sum().is_finite())
}

/// Of those that are seen throughout `span`. The first three make the axes. Also gives the frames
/// in which they and the marker are all seen.
fn helpers(
    trails: &[Trail],
    marker: usize,
    span: Range<usize>,
) -> Option<(Vec<&Trail>, Vec<usize>)> {
    let own = &trails[marker];
    let others = trails
        .iter()
        .enumerate()
        .filter(|other| other.0 != marker && other.1[span.clone()].iter().all(Option::is_some));
    let wobbles = others.filter_map(|(_, other)| {
        let distances = ndarray::Array1::from_iter(
            own.iter().zip(other).filter_map(|(a, b)| Some(length(difference((*a)?, (*b)?)))),
        );
        (distances.len() >= FRAMES.0).then(|| (distances.std(0.0), other))
    });
    let mut ranked: Vec<_> = wobbles.collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut chosen, mut seen) = (
        Vec::<&Trail>::new(),
        Vec::from_iter((0..own.len()).filter(|&frame| own[frame].is_some())),
    );
    for (_, other) in ranked {
        let both: Vec<_> = seen.iter().copied().filter(|&frame| other[frame].is_some()).collect();
        let is_steady = chosen.len() != 2
            || span.clone().all(|frame| {
                sine([chosen[0], chosen[1], other].map(|own| own[frame].unwrap_or_default()))
                    > LEAST_SINE
            });
        if chosen.len() < HELPERS && is_steady && both.len() >= FRAMES.0.max(seen.len() / 2) {
            chosen.push(other);
            seen = both;
        }
    }
    (chosen.len() >= 3).then_some((chosen, seen))
}

/// Of the angle at the first point.
fn sine([origin, a, b]: [Vector; 3]) -> f64 {
    let (a, b) = (difference(a, origin), difference(b, origin));
    length(super::rotation::cross(a, b)) / (length(a) * length(b))
}
