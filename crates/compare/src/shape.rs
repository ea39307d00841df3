//! What a recording is aligned by: the shape of its channels, whatever their level and size.

use ndarray::{Array1, Array2, ArrayView2};
use rayon::prelude::*;

use crate::curves::{PHASES, mean_and_spread, median, over_phases};
use crate::warp::{self, POSITIONS};

/// A channel that moves less than this share of the usual is not magnified any further.
const SMALLEST_SIZE: f64 = 0.3;
/// No channel counts as more regular than this variance, where its whole movement has 1.
const SMALLEST_VARIANCE: f64 = 0.02;
/// A channel with less than this share of the best one's weight is not worth its time.
const SMALLEST_WEIGHT: f64 = 0.05;
/// A mismatch costs no more beyond so many variances. Neither a flipped Euler angle nor a real
/// difference in one channel can then outweigh the other channels.
const MAX_MISMATCH: f64 = 3.0;
/// What an uneven pace costs, against mismatches.
const STIFFNESS: f64 = 6.0;

/// The usual course of each channel, with its level and its size taken out. A shallower squat
/// then matches a deep one as it is, and no unit outweighs another.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Each channel's usual standard deviation over the phases.
    pub sizes: Array1<f64>,
    /// The mean of the standardised recordings, as phases × channels.
    pub mean: Array2<f64>,
    /// Their variance about it.
    pub variance: Array2<f64>,
}

/// The level of each channel of a recording, and the factor that takes its size out.
fn level_and_factor(curves: &Array2<f64>, sizes: &Array1<f64>) -> (Array1<f64>, Array1<f64>) {
    let mut factors = sizes_of(curves);
    factors.zip_mut_with(sizes, |factor, &usual| {
        *factor = if usual > 0.0 { factor.hypot(SMALLEST_SIZE * usual).recip() } else { 0.0 };
    });
    (over_phases(curves), factors)
}

fn sizes_of(curves: &Array2<f64>) -> Array1<f64> {
    // Measured from its first value, a constant channel has no size at all.
    let moved = curves - &curves.row(0);
    over_phases(&(&moved - &over_phases(&moved)).pow2()).sqrt()
}

impl Shape {
    pub(crate) fn of(curves: &[Array2<f64>]) -> Self {
        let all_sizes: Vec<_> = curves.par_iter().map(sizes_of).collect();
        let usual = |channel| median(all_sizes.iter().map(|sizes| sizes[channel]));
        let sizes = (0..curves[0].ncols()).map(usual).collect();
        let standardise = |curves: &Array2<f64>| {
            let (levels, factors) = level_and_factor(curves, &sizes);
            (curves - &levels) * &factors
        };
        let standardised: Vec<_> = curves.par_iter().map(standardise).collect();
        let (mean, spread) = mean_and_spread(standardised.iter());
        Self { sizes, mean, variance: spread.pow2() }
    }

    /// Readies the shape for aligning recordings to it.
    pub(crate) fn matcher(&self) -> Matcher<'_> {
        let noise = over_phases(&self.variance) + SMALLEST_VARIANCE;
        let signal = over_phases(&self.mean.pow2());
        // A channel counts by the share of its movement that the recordings have in common.
        let weights = (&signal / (&signal + &noise)).pow2();
        let least = SMALLEST_WEIGHT * weights.fold(0.0, |largest, weight| weight.max(largest));
        let channels =
            Vec::from_iter((0..weights.len()).filter(|&channel| weights[channel] > least));
        let targets = Array2::from_shape_fn((PHASES, channels.len()), |(phase, column)| {
            let channel = channels[column];
            let variance = self.variance[[phase, channel]].midpoint(noise[channel]);
            Target {
                mean: self.mean[[phase, channel]] as f32,
                weight: (weights[channel] / variance) as f32,
                max_cost: (weights[channel] * MAX_MISMATCH) as f32,
            }
        });
        // Channels move together, so their evidence grows more slowly than their number.
        let stiffness = (STIFFNESS * weights.sum().max(1.0).sqrt()) as f32;
        Matcher { sizes: &self.sizes, channels, targets, stiffness }
    }
}

/// What one channel should be in one phase, and what it costs to miss that.
struct Target {
    mean: f32,
    weight: f32,
    max_cost: f32,
}

pub(crate) struct Matcher<'a> {
    sizes: &'a Array1<f64>,
    /// The channels that say something of the phase.
    channels: Vec<usize>,
    /// Phases × those channels.
    targets: Array2<Target>,
    stiffness: f32,
}

impl Matcher<'_> {
    /// The warp under which a recording fits best. It comes at all [`POSITIONS`], and as `curves`
    /// under its warp so far, since its level and size depend on where it lingers.
    pub fn warp_of(&self, positions: ArrayView2<f64>, curves: &Array2<f64>) -> Vec<f64> {
        let (levels, factors) = level_and_factor(curves, self.sizes);
        let standardise = |&channel: &usize| -> [f32; POSITIONS] {
            let (values, level, factor) =
                (positions.column(channel), levels[channel], factors[channel]);
            std::array::from_fn(|position| ((values[position] - level) * factor) as f32)
        };
        let standardised: Vec<_> = self.channels.iter().map(standardise).collect();
        let mut costs = vec![[0.0_f32; POSITIONS]; PHASES];
        nnksc_core::vectorized(
            #[inline(always)]
            || {
                for (phase, costs) in costs.iter_mut().enumerate() {
                    let reached = warp::reachable(phase);
                    let channels = standardised.iter().zip(self.targets.row(phase));
                    for (values, &Target { mean, weight, max_cost }) in channels {
                        for (sum, value) in
                            costs[reached.clone()].iter_mut().zip(&values[reached.clone()])
                        {
                            let cost = (value - mean) * (value - mean) * weight;
                            *sum += if cost < max_cost { cost } else { max_cost };
                        }
                    }
                }
            },
        );
        warp::cheapest(&costs, self.stiffness)
    }
}
