//! Chooses σ and the number of components from the training patterns.
//!
//! A good potential is lower at a pattern that it has not seen than at the same pattern nudged,
//! which makes recall exact, and than at one with a value from elsewhere, which makes it tell
//! novelty.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use nnksc_core::{Error, Result, Seed};
use nnksc_gram::Solver;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Kernel, Potential, Width};

/// The widths to try, as multiples of the root of the patterns' total variance.
const WIDTHS: [f64; 7] = [0.06, 0.12, 0.25, 0.5, 1.0, 2.0, 4.0];
const MOST_COMPONENTS: usize = 300;
const COMPONENTS: [usize; 15] =
    [1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 130, 180, 240, MOST_COMPONENTS];
/// The most patterns that a candidate is fitted on, which bounds the time.
const MOST_FITTED: usize = 1200;
/// The most patterns that are held out. That many go with [`MOST_FITTED`] at one in four.
const MOST_HELD_OUT: usize = 400;
/// A sequence is cut into this many runs, and every fourth is held out.
const RUNS: usize = 12;
const TRIALS: usize = 1200;
/// The least nudge, in standard deviations. It tests how exact a recall can be.
const LEAST_NUDGE: f64 = 0.02;
/// The largest nudge, in standard deviations. Values from other patterns test larger changes.
const LARGEST_NUDGE: f64 = 0.5;

/// The settings that are fixed. Those that are `None` are chosen.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    /// The kind of kernel. Its width is ignored.
    pub kernel: Kernel,
    pub width: Option<Width>,
    pub components: Option<usize>,
    /// The columns that will be missing, where that is known.
    pub outputs: Option<&'a [usize]>,
    /// Whether neighbouring rows are near copies, as frames are. Runs of them are then held out.
    pub is_sequence: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    kernel: Kernel,
    components: usize,
    /// The number of comparisons that the real patterns win, out of twice [`TRIALS`].
    score: f64,
}

/// Returns the kernel and the number of components. There must be at least two patterns.
pub fn choose(patterns: ArrayView2<f64>, choice: Choice, seed: Seed) -> Result<(Kernel, usize)> {
    if let Some((width, components)) = choice.width.zip(choice.components) {
        return Ok((choice.kernel.with_width(width), components));
    }
    let count = patterns.nrows();
    let spread = patterns.var_axis(Axis(0), 0.0).sum().sqrt();
    if spread == 0.0 {
        return Err(Error::new("all the patterns are the same", "give patterns that differ"));
    }
    let mut order = Vec::from_iter(0..count);
    order.shuffle(&mut seed.generator());
    if choice.is_sequence {
        order.sort_by_key(|&row| RUNS * row / count % 4 != 1);
    }
    let (held_out, rest) = order.split_at((count / 4).clamp(1, MOST_HELD_OUT));
    let fitted_rows = &rest[rest.len().saturating_sub(MOST_FITTED)..];
    let fitted = patterns.select(Axis(0), fitted_rows).as_standard_layout().into_owned();
    let trials = trials(patterns, held_out, choice.outputs, seed);
    let widths = match choice.width {
        Some(width) => vec![width],
        None => WIDTHS.map(|multiple| Width(multiple * spread)).into(),
    };
    let most = choice.components.unwrap_or(MOST_COMPONENTS.min(fitted.nrows().div_ceil(2)));
    let by_width = widths.par_iter().with_max_len(1).map(|&width| {
        let kernel = choice.kernel.with_width(width);
        let potential = Potential::fit_up_to(fitted.view(), kernel, most, Solver::Lanczos, seed)?;
        Ok(candidates(&potential, &trials, choice.components))
    });
    let (kernel, components) = match simplest_good(by_width.collect::<Result<Vec<_>>>()?.concat()) {
        Some(best) => (best.kernel, best.components),
        // No width holds the components that are asked for, and the fit will say so.
        None => (choice.kernel.with_width(widths[0]), 0),
    };
    // All the patterns bear a few more components than those that were fitted.
    let grown = components as f64 * (count as f64 / fitted.nrows() as f64).powf(0.25);
    Ok((kernel, choice.components.unwrap_or((grown as usize).min(MOST_COMPONENTS))))
}

/// Picks the fewest components whose score is within chance of the best. Components beyond those
/// that clearly help take in outliers, which then capture recalls.
fn simplest_good(candidates: Vec<Candidate>) -> Option<Candidate> {
    let top = candidates.iter().map(|candidate| candidate.score).fold(0.0, f64::max);
    let chance = (2.0 * TRIALS as f64 - top).sqrt();
    candidates
        .into_iter()
        .filter(|candidate| candidate.score >= top - chance)
        .min_by(|a, b| a.components.cmp(&b.components).then(b.score.total_cmp(&a.score)))
}

/// Stacks held-out patterns, the same nudged, and the same with values from other patterns.
fn trials(
    patterns: ArrayView2<f64>,
    held_out: &[usize],
    outputs: Option<&[usize]>,
    seed: Seed,
) -> Array2<f64> {
    let mut random = seed.derive(0).generator();
    let deviations = patterns.std_axis(Axis(0), 0.0);
    let rows: Vec<_> = held_out.iter().copied().cycle().take(TRIALS).collect();
    let real = patterns.select(Axis(0), &rows);
    let mut nudged = real.clone();
    let mut mixed = real.clone();
    let mut varying: Vec<_> =
        (0..patterns.ncols()).filter(|&column| deviations[column] > 0.0).collect();
    for trial in 0..TRIALS {
        varying.shuffle(&mut random);
        let drawn = &varying[..random.random_range(1..=varying.len().div_ceil(3))];
        let size = LEAST_NUDGE * (LARGEST_NUDGE / LEAST_NUDGE).powf(random.random());
        let donor = random.random_range(0..patterns.nrows());
        for &column in outputs.unwrap_or(drawn) {
            let sign = if random.random() { 1.0 } else { -1.0 };
            nudged[[trial, column]] += size * deviations[column] * sign;
            mixed[[trial, column]] = patterns[[donor, column]];
        }
    }
    concatenate![Axis(0), real, nudged, mixed].as_standard_layout().into_owned()
}

/// Scores each number of components, or `only` one. A single projection serves them all.
fn candidates(potential: &Potential, trials: &Array2<f64>, only: Option<usize>) -> Vec<Candidate> {
    let kernel = potential.kernel();
    let rows = potential.centres.rows(trials.view());
    let (mut values, projections) = potential.cylinder.project(rows.view(), kernel.diagonal());
    let mut candidates = Vec::new();
    for components in (0..=potential.cylinder.components()).rev() {
        if only.map_or(COMPONENTS.contains(&components), |only| only == components) {
            candidates.push(Candidate { kernel, components, score: score(&values) });
        }
        for (value, projection) in values.iter_mut().zip(projections.column(components)) {
            *value += projection * projection;
        }
    }
    candidates.reverse();
    candidates
}

/// `values` are the potentials of the [`trials`]. A real pattern is compared with its own nudged
/// copy, and with all the mixed ones.
fn score(values: &[f64]) -> f64 {
    let [real, nudged, mixed] = [0, 1, 2].map(|part| &values[part * TRIALS..][..TRIALS]);
    let below_nudged = real.iter().zip(nudged).filter(|(real, nudged)| real < nudged).count();
    let mut sorted = real.to_vec();
    sorted.sort_by(f64::total_cmp);
    let below_mixed: usize =
        mixed.iter().map(|mixed| sorted.partition_point(|real| real < mixed)).sum();
    below_nudged as f64 + below_mixed as f64 / TRIALS as f64
}
