//! Recalls a hidden marker from the visible ones in the same frame, by kernel PCA pattern
//! association. It learns from the frames of the same recording in which the marker is seen.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis, s};
use nnksc_associate::{Choice, Kernel, Potential, Scaling, Solver, Start, Width, choose};
use nnksc_core::{Duration, Recording, Seed};
use rayon::prelude::*;

use super::markers::{self, Point};
use super::rotation::{Rotation, Vector, cross, difference, length, sum};

/// A marker is recalled from at most so many others: those whose distance from it varies least.
const MOST_PREDICTORS: usize = 8;
/// With too few markers to make axes, a gap of up to this long is carried along by a neighbour.
const LONGEST_CARRIED: Duration = Duration::Seconds(0.5);
/// Stands in for [`LONGEST_CARRIED`] where there is no rate.
const LONGEST_CARRIED_FRAMES: usize = 25;
/// The distance to such a neighbour varies by less than this share.
const MOST_WOBBLE: f64 = 0.15;
/// Fewer frames than this are too few to learn from.
const LEAST_FRAMES: usize = 20;
/// More frames than this are thinned, as the kernel matrix grows with their square.
const MOST_FRAMES: usize = 300;
/// Three markers that are nearer to a line than this sine give no steady axes.
const LEAST_SINE: f64 = 0.25;
/// Patterns that vary by less than this share of their sum of squares differ only by rounding.
const RIGID: f64 = 1e-20;

/// A marker's place in each frame in which it is seen.
type Trajectory = Vec<Option<Vector>>;

/// Calls [`fill`] for `needed`, and for every marker that the file does not set aside.
pub(super) fn fill_all(recording: &mut Recording, needed: &[Point]) -> usize {
    if !recording.has_markers() {
        return 0;
    }
    let mut targets = markers::points(recording);
    targets.retain(|marker| !recording.channels[marker[0]].is_aside || needed.contains(marker));
    fill(recording, &targets)
}

/// Fills the gaps of these markers, and gives the number of values filled. A gap with too little
/// to learn from is left.
pub(super) fn fill(recording: &mut Recording, targets: &[Point]) -> usize {
    let mut gaps = Vec::new();
    for marker in targets {
        gaps.extend(gaps_of(&trajectory(recording, marker)).into_iter().map(|gap| (marker, gap)));
    }
    if gaps.is_empty() {
        return 0;
    }
    let mut candidates = markers::points(recording);
    candidates.retain(|marker| !recording.channels[marker[0]].is_aside);
    let with_axes = |count: usize| {
        let candidates = candidates.iter().filter(|marker| marker.len() == count);
        Vec::from_iter(candidates.map(|marker| trajectory(recording, marker)))
    };
    let (in_picture, in_room) = (with_axes(2), with_axes(3));
    let longest_carried =
        LONGEST_CARRIED.frames(recording.timing.rate).unwrap_or(LONGEST_CARRIED_FRAMES);
    // A marker is hidden in its gap, so it is never chosen to predict itself.
    let recalled = gaps.par_iter().map(|(marker, gap)| {
        let target = trajectory(recording, marker);
        let is_flat = marker.len() == 2;
        let candidates = if is_flat { &in_picture } else { &in_room };
        recall(&target, candidates, gap.clone(), is_flat).or_else(|| {
            (gap.len() <= longest_carried).then(|| carry(&target, candidates, gap.clone()))?
        })
    });
    let recalled: Vec<_> = recalled.collect();

    let mut filled = 0;
    for ((marker, gap), points) in gaps.into_iter().zip(recalled) {
        for (frame, point) in gap.zip(points.into_iter().flatten()) {
            for (&column, value) in marker.iter().zip(point) {
                recording.values[[frame, column]] = value;
                filled += 1;
            }
        }
    }
    filled
}

/// A point in a picture is at a depth of 0.
fn trajectory(recording: &Recording, marker: &[usize]) -> Trajectory {
    let points = recording.values.rows().into_iter().map(|frame| {
        std::array::from_fn(|axis| marker.get(axis).map_or(0.0, |&column| frame[column]))
    });
    points.map(|point| (!length(point).is_nan()).then_some(point)).collect()
}

fn gaps_of(trajectory: &Trajectory) -> Vec<Range<usize>> {
    let hidden = Vec::from_iter((0..trajectory.len()).filter(|&frame| trajectory[frame].is_none()));
    hidden.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}

/// Takes in the frame on each side of a gap, where the truth is known.
fn span_of(gap: &Range<usize>, target: &Trajectory) -> Range<usize> {
    gap.start.saturating_sub(1)..target.len().min(gap.end + 1)
}

/// The target's place in each frame of the gap, as its steadiest neighbour takes it along. The way
/// from that one to it changes evenly between the gap's ends.
fn carry(target: &Trajectory, candidates: &[Trajectory], gap: Range<usize>) -> Option<Vec<Vector>> {
    let span = span_of(&gap, target);
    let &(wobble, neighbour) = by_steadiness(target, candidates, span.clone()).first()?;
    let offset = |frame: usize| Some(difference(target[frame]?, neighbour[frame]?));
    let before = offset(span.start).or(offset(span.end - 1))?;
    let after = offset(span.end - 1).unwrap_or(before);
    if wobble > MOST_WOBBLE * length(before) {
        return None;
    }
    let points = gap.map(|frame| {
        let share = (frame - span.start) as f64 / (span.len() - 1) as f64;
        let change = difference(after, before).map(|part| share * part);
        Some(sum(neighbour[frame]?, sum(before, change)))
    });
    points.collect()
}

/// The target's place in each frame of the gap.
fn recall(
    target: &Trajectory,
    candidates: &[Trajectory],
    gap: Range<usize>,
    is_flat: bool,
) -> Option<Vec<Vector>> {
    let span = span_of(&gap, target);
    let (predictors, seen) = predictors(target, candidates, span.clone(), is_flat)?;
    // The room's axes would make every stride a new pattern.
    let axes = |frame: usize| {
        let at = |rank: usize| predictors[rank][frame].unwrap_or_default();
        let along = difference(at(1), at(0));
        let turn = if is_flat {
            Rotation::about(2, libm::atan2(along[1], along[0]))
        } else {
            let across = difference(at(2), at(0));
            Rotation::IDENTITY.aligning(&[([1.0, 0.0, 0.0], along), ([0.0, 0.5, 0.0], across)])
        };
        (at(0), turn)
    };
    let rows = |frames: Vec<usize>| {
        let values = frames.iter().flat_map(|&frame| {
            let (origin, turn) = axes(frame);
            let in_axes = move |point| turn.inverse().turn(difference(point, origin));
            let trajectories = [target].into_iter().chain(predictors.iter().copied());
            trajectories
                .flat_map(move |trajectory| trajectory[frame].map_or([f64::NAN; 3], in_axes))
        });
        Array2::from_shape_vec((frames.len(), 3 * (predictors.len() + 1)), values.collect())
            .expect("each marker gave three values")
    };
    let patterns = rows(seen.iter().copied().step_by(seen.len().div_ceil(MOST_FRAMES)).collect());
    let known = rows(span.clone().collect());
    let mut queries = known.clone();
    queries.slice_mut(s![.., ..3]).fill(f64::NAN);
    let recalled = complete(&patterns, &queries)?;

    // What it gets wrong at the gap's ends fades across the gap, so that nothing jumps.
    let error_at = |row: usize| {
        let error = &known.slice(s![row, ..3]) - &recalled.slice(s![row, ..3]);
        (!error[0].is_nan()).then_some(error)
    };
    let last = span.len() - 1;
    let before = error_at(0).or(error_at(last))?;
    let after = error_at(last).or(error_at(0))?;
    let points = gap.map(|frame| {
        let (origin, turn) = axes(frame);
        let row = frame - span.start;
        let share = row as f64 / last as f64;
        let point = std::array::from_fn(|axis| {
            recalled[[row, axis]] + before[axis] + share * (after[axis] - before[axis])
        });
        sum(origin, turn.turn(point))
    });
    Some(points.collect())
}

/// Fills the first three columns of the queries, by association with the patterns.
fn complete(patterns: &Array2<f64>, queries: &Array2<f64>) -> Option<Array2<f64>> {
    let scaling = Scaling::fit(patterns.view(), false);
    let scaled = scaling.apply(patterns.view());
    if scaled.pow2().sum() <= RIGID * patterns.pow2().sum() {
        return Some(scaling.complete(queries.view(), |queries| Array2::zeros(queries.raw_dim())));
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
    let recalled = scaling
        .complete(queries.view(), |queries| potential.recall(queries, scaled.view(), Start::Near));
    recalled.sum_axis(Axis(0)).sum().is_finite().then_some(recalled)
}

/// The markers that are seen throughout `span`, each with its [`wobble`], the steadiest first.
fn by_steadiness<'a>(
    target: &Trajectory,
    candidates: &'a [Trajectory],
    span: Range<usize>,
) -> Vec<(f64, &'a Trajectory)> {
    let visible =
        candidates.iter().filter(|candidate| candidate[span.clone()].iter().all(Option::is_some));
    let mut ranked: Vec<_> =
        visible.filter_map(|candidate| Some((wobble(target, candidate)?, candidate))).collect();
    ranked.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    ranked
}

/// Chooses the markers to recall from. The first three make the axes, or in a picture the first
/// two. Also gives the frames in which they and the target are all seen.
fn predictors<'a>(
    target: &Trajectory,
    candidates: &'a [Trajectory],
    span: Range<usize>,
    is_flat: bool,
) -> Option<(Vec<&'a Trajectory>, Vec<usize>)> {
    let ranked = by_steadiness(target, candidates, span.clone());
    let mut chosen = Vec::<&Trajectory>::new();
    let mut seen = Vec::from_iter((0..target.len()).filter(|&frame| target[frame].is_some()));
    for (_, candidate) in ranked {
        let seen_together: Vec<_> =
            seen.iter().copied().filter(|&frame| candidate[frame].is_some()).collect();
        let gives_steady_axes = match chosen[..] {
            [first, second] if !is_flat => span.clone().all(|frame| {
                let corners =
                    [first, second, candidate].map(|points| points[frame].unwrap_or_default());
                sine(corners) > LEAST_SINE
            }),
            _ => true,
        };
        let leaves_enough = seen_together.len() >= LEAST_FRAMES.max(seen.len() / 2);
        if chosen.len() < MOST_PREDICTORS && gives_steady_axes && leaves_enough {
            chosen.push(candidate);
            seen = seen_together;
        }
    }
    if chosen.len() < if is_flat { 2 } else { 3 } {
        return None;
    }
    if is_flat {
        // Two points can pass behind each other, and then the line between them spins.
        let nearest = |rank: usize| {
            let frames = seen.iter().copied().chain(span.clone());
            let distances = frames.filter_map(|frame| distance(chosen[0], chosen[rank], frame));
            distances.fold(f64::INFINITY, f64::min)
        };
        let furthest = (1..chosen.len()).map(nearest).fold(0.0, f64::max);
        let steadiest_apart = (1..chosen.len()).find(|&rank| nearest(rank) >= furthest / 3.0)?;
        chosen.swap(1, steadiest_apart);
    }
    Some((chosen, seen))
}

fn distance(first: &Trajectory, second: &Trajectory, frame: usize) -> Option<f64> {
    Some(length(difference(first[frame]?, second[frame]?)))
}

/// The standard deviation of the distance between two markers, if they are seen together enough.
fn wobble(first: &Trajectory, second: &Trajectory) -> Option<f64> {
    let distances = (0..first.len()).filter_map(|frame| distance(first, second, frame));
    let distances = Array1::from_iter(distances);
    (distances.len() >= LEAST_FRAMES).then(|| distances.std(0.0))
}

/// The sine of the angle at the first point.
fn sine([origin, a, b]: [Vector; 3]) -> f64 {
    let a = difference(a, origin);
    let b = difference(b, origin);
    length(cross(a, b)) / (length(a) * length(b))
}
