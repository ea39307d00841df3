//! Chooses σ and the number of components from the training patterns.
//!
//! A good potential is lower at a pattern that it has not seen than at the same pattern nudged,
//! which makes recall exact, and than at one with a value from elsewhere, which makes it tell novelty.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use nnksc_core::{Error, Result, Seed};
use nnksc_gram::Solver;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Kernel, Potential, Width};

/// Of the root of the patterns' total variance.
const WIDTHS: [f64; 7] = [0.06, 0.12, 0.25, 0.5, 1.0, 2.0, 4.0];
const MOST_COMPONENTS: usize = 300;
const COMPONENTS: [usize; 15] =
    [1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 130, 180, 240, MOST_COMPONENTS];
/// Patterns to fit on and to hold out, which bound the time.
const MOST: (usize, usize) = (1200, 400);
const TRIALS: usize = 1200;
/// The least and the largest nudge, in standard deviations.
const NUDGES: (f64, f64) = (0.02, 0.5);

/// What is `None` is chosen.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    /// Its own width does not count.
    pub kernel: Kernel,
    pub width: Option<Width>,
    pub components: Option<usize>,
    /// The columns that will be missing, where that is known.
    pub outputs: Option<&'a [usize]>,
    /// Whether neighbouring rows are near copies, as frames are. Runs of them are then held out.
    pub is_sequence: bool,
}

/// There are at least two patterns.
pub fn choose(patterns: ArrayView2<f64>, choice: Choice, seed: Seed) -> Result<(Kernel, usize)> {
    if let Some((width, components)) = choice.width.zip(choice.components) {
        return Ok((choice.kernel.with_width(width), components));
    }
    let (count, spread) = (patterns.nrows(), patterns.var_axis(Axis(0), 0.0).sum().sqrt());
    if spread == 0.0 {
        return Err(Error::new("all the patterns are the same", "give patterns that differ"));
    }
    let mut order = Vec::from_iter(0..count);
    order.shuffle(&mut seed.generator());
    if choice.is_sequence {
        order.sort_by_key(|&row| 12 * row / count % 4 != 1);
    }
    let (held, rest) = order.split_at((count / 4).clamp(1, MOST.1));
    let fitted = patterns
        .select(Axis(0), &rest[rest.len().saturating_sub(MOST.0)..])
        .as_standard_layout()
        .into_owned();
    let trials = trials(patterns, held, choice.outputs, seed);
    let widths = choice.width.map_or(WIDTHS.map(|own| Width(own * spread)).into(), |own| vec![own]);
    let most = choice.components.unwrap_or(MOST_COMPONENTS.min(fitted.nrows().div_ceil(2)));
    let scored = widths.par_iter().with_max_len(1).map(|&width| {
        let kernel = choice.kernel.with_width(width);
        let potential = Potential::fit_up_to(fitted.view(), kernel, most, Solver::Lanczos, seed)?;
        Ok(scores(&potential, &trials, choice.components)
            .into_iter()
            .map(|(score, components)| (score, kernel, components))
            .collect::<Vec<_>>())
    });
    let scored = scored.collect::<Result<Vec<_>>>()?.concat();
    // Components beyond those that clearly help take in outliers, which then capture recalls.
    let top = scored.iter().map(|own| own.0).fold(0.0, f64::max);
    let chance = (2.0 * TRIALS as f64 - top).sqrt();
    let rivals = scored.into_iter().filter(|own| own.0 >= top - chance);
    let best = rivals.min_by(|a, b| a.2.cmp(&b.2).then(b.0.total_cmp(&a.0)));
    // Where no width holds the components that are asked for, the fit says so.
    let (_, kernel, components) = best.unwrap_or((0.0, choice.kernel.with_width(widths[0]), 0));
    // All the patterns bear a few more than those that were fitted.
    let grown = components as f64 * (count as f64 / fitted.nrows() as f64).powf(0.25);
    Ok((kernel, choice.components.unwrap_or((grown as usize).min(MOST_COMPONENTS))))
}

/// Held-out patterns, then the same nudged, and then the same with values from other patterns.
fn trials(
    patterns: ArrayView2<f64>,
    held: &[usize],
    outputs: Option<&[usize]>,
    seed: Seed,
) -> Array2<f64> {
    let (mut random, deviations) = (seed.derive(0).generator(), patterns.std_axis(Axis(0), 0.0));
    let real = patterns.select(Axis(0), &Vec::from_iter(held.iter().copied().cycle().take(TRIALS)));
    let (mut nudged, mut mixed) = (real.clone(), real.clone());
    let mut columns = Vec::from_iter((0..patterns.ncols()).filter(|&own| deviations[own] > 0.0));
    for trial in 0..TRIALS {
        columns.shuffle(&mut random);
        let some =
            outputs.unwrap_or(&columns[..random.random_range(1..=columns.len().div_ceil(3))]);
        let (size, other) = (
            NUDGES.0 * (NUDGES.1 / NUDGES.0).powf(random.random()),
            random.random_range(0..patterns.nrows()),
        );
        for &column in some {
            nudged[[trial, column]] +=
                size * deviations[column] * if random.random() { 1.0 } else { -1.0 };
            mixed[[trial, column]] = patterns[[other, column]];
        }
    }
    concatenate![Axis(0), real, nudged, mixed].as_standard_layout().into_owned()
}

/// For each number of components, from one projection.
fn scores(potential: &Potential, trials: &Array2<f64>, only: Option<usize>) -> Vec<(f64, usize)> {
    let (mut values, projections) = potential
        .cylinder
        .project(potential.centres.rows(trials.view()).view(), potential.kernel().own());
    let mut scores = Vec::new();
    for components in (0..=potential.cylinder.components()).rev() {
        if only.map_or(COMPONENTS.contains(&components), |own| own == components) {
            let [real, nudged, mixed] = [0, 1, 2].map(|part| &values[part * TRIALS..][..TRIALS]);
            let mut sorted = real.to_vec();
            sorted.sort_by(f64::total_cmp);
            let below =
                mixed.iter().map(|value| sorted.partition_point(|own| own < value)).sum::<usize>()
                    as f64
                    / TRIALS as f64;
            scores.push((
                real.iter().zip(nudged).filter(|own| own.0 < own.1).count() as f64 + below,
                components,
            ));
        }
        values
            .iter_mut()
            .zip(projections.column(components))
            .for_each(|(value, own)| *value += own * own);
    }
    scores.reverse();
    scores
}
