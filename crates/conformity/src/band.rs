//! The class's mean curves with their spread, and where a recording leaves them.
//!
//! All curves are phases × channels. A *residual* is a recording's curves less the mean.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use nnksc_compare::{Stretch, stretches};
use rayon::prelude::*;

use crate::statistics::{largest, median, quantile};

/// A residual is averaged over so many phases on each side before it is judged.
const JUDGING_REACH: usize = 7;
/// Its size is read with less smoothing, which would flatten its peak.
const READING_REACH: usize = 1;
/// A deviation is lasting if it holds for this share of the movement.
const LASTING_SHARE: f64 = 0.25;
/// People differ more by lasting offsets than by brief ones, so those count for less.
const LASTING_WEIGHT: f64 = 0.7;
/// A brief deviation counts for at most so many times its distance from the mean, in spreads.
/// Where a recording merely returns to the mean, there is then none.
const MAX_BRIEF_GAIN: f64 = 2.0;
/// Deviations are listed from this strength on, which is between two and three spreads.
pub(crate) const MIN_STRENGTH: f64 = 2.0;
/// A deviation begins and ends where it has this share of its peak.
const EDGE_SHARE: f64 = 0.25;

pub(crate) struct Band {
    mean: Array2<f64>,
    spread: Parts,
}

/// Something about smoothed residuals: as they are, and less each channel's own median.
#[derive(Clone)]
struct Parts {
    whole: Array2<f64>,
    brief: Array2<f64>,
}

impl Band {
    /// Also gives the strength of each recording's strongest deviation from the other units, unit
    /// by unit. There are two units or more.
    pub fn fit(
        curves: &[Array2<f64>],
        mean: &Array2<f64>,
        units: &[Vec<usize>],
        resolutions: &Array1<f64>,
    ) -> (Self, Vec<f64>) {
        let held_out = |unit: &[usize]| {
            let others = (curves.len() - unit.len()) as f64;
            let mut mean_of_others = mean.clone();
            for &member in unit {
                mean_of_others.scaled_add(-others.recip(), &(&curves[member] - mean));
            }
            let residuals = unit.iter().map(|&member| &curves[member] - &mean_of_others);
            Vec::from_iter(residuals.map(|residual| Parts::of(residual.view())))
        };
        let mut squares =
            Parts { whole: Array2::zeros(mean.dim()), brief: Array2::zeros(mean.dim()) };
        for residual in units.iter().flat_map(|unit| held_out(unit)) {
            squares.add_squares(1.0, &residual);
        }
        let strengths = units.par_iter().flat_map_iter(|unit| {
            let (residuals, mut of_others) = (held_out(unit), squares.clone());
            residuals.iter().for_each(|residual| of_others.add_squares(-1.0, residual));
            let spread = of_others.into_spread(curves.len() - unit.len(), resolutions);
            residuals.into_iter().map(move |residual| largest(residual.strengths(&spread).abs()))
        });
        let strengths = strengths.collect();
        (
            Self { mean: mean.clone(), spread: squares.into_spread(curves.len(), resolutions) },
            strengths,
        )
    }

    /// The strength of the strongest deviation, and those that are worth listing, the strongest first.
    pub fn deviations(&self, curves: &Array2<f64>) -> (f64, Vec<Stretch>) {
        let residual = curves - &self.mean;
        let strengths = Parts::of(residual.view()).strengths(&self.spread);
        let mut differences = smoothed(residual.view(), READING_REACH);
        differences.zip_mut_with(&strengths, |difference, strength| {
            *difference = if *difference * strength > 0.0 { *difference } else { 0.0 };
        });
        let mut found = stretches(strengths.view(), differences.view(), MIN_STRENGTH);
        found.retain(|stretch| stretch.difference != 0.0);
        // Smoothing has spread each one beyond its ends.
        for Stretch { channel, phases, peak, difference, .. } in &mut found {
            let is_inside =
                |&phase: &usize| differences[[phase, *channel]] / *difference >= EDGE_SHARE;
            let first = phases.clone().find(is_inside).unwrap_or(*peak);
            *phases = first..phases.clone().rfind(is_inside).unwrap_or(*peak) + 1;
        }
        (largest(strengths.abs()), found)
    }
}

impl Parts {
    fn of(residual: ArrayView2<f64>) -> Self {
        let whole = smoothed(residual, JUDGING_REACH);
        let levels = whole.map_axis(Axis(0), |channel| median(channel.iter().copied()));
        Self { brief: &whole - &levels, whole }
    }

    fn add_squares(&mut self, factor: f64, residual: &Self) {
        self.whole.scaled_add(factor, &residual.whole.pow2());
        self.brief.scaled_add(factor, &residual.brief.pow2());
    }

    /// From the sums of squares of so many residuals. A few recordings tell a single phase's
    /// variance poorly, so half of it is the channel's mean variance.
    fn into_spread(self, count: usize, resolutions: &Array1<f64>) -> Self {
        let spread = |squares: Array2<f64>| {
            let variances = squares.mapv_into(|sum| sum.max(0.0) / count as f64);
            let of_channels = variances.mean_axis(Axis(0)).expect("there are phases");
            ((variances + &of_channels) / 2.0 + &resolutions.pow2()).sqrt()
        };
        Self { whole: spread(self.whole), brief: spread(self.brief) }
    }

    /// How strongly a residual deviates in each phase, briefly or for long, with its sign.
    fn strengths(&self, spread: &Self) -> Array2<f64> {
        let mut strengths = &self.whole / &spread.whole;
        let brief = &self.brief / &spread.brief;
        for (mut whole, brief) in strengths.columns_mut().into_iter().zip(brief.columns()) {
            let sustained = quantile(whole.abs(), 1.0 - LASTING_SHARE);
            // A brief deviation means less in a channel that this recording has erratic throughout.
            let unrest = median(brief.abs()).hypot(1.0);
            whole.zip_mut_with(&brief, |score, brief| {
                let (size, sign) = (score.abs(), score.signum());
                let briefly = (sign * brief / unrest).min(MAX_BRIEF_GAIN * size);
                *score = sign * briefly.max(LASTING_WEIGHT * size.min(sustained));
            });
        }
        strengths
    }
}

/// The mean over so many phases on each side, or as many as there are.
fn smoothed(curves: ArrayView2<f64>, reach: usize) -> Array2<f64> {
    let mut sums = Array2::zeros((curves.nrows() + 1, curves.ncols()));
    sums.slice_mut(s![1.., ..]).assign(&curves);
    sums.accumulate_axis_inplace(Axis(0), |before, sum| *sum += before);
    Array2::from_shape_fn(curves.dim(), |(phase, channel)| {
        let (first, end) = (phase.saturating_sub(reach), (phase + reach + 1).min(curves.nrows()));
        (sums[[end, channel]] - sums[[first, channel]]) / (end - first) as f64
    })
}
