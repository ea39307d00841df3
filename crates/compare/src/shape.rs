//! What a recording is aligned by: the shape of its channels, whatever their level and size.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::curves::{PHASES, mean_and_spread, median, over_phases};
use crate::warp::{self, POSITIONS};

/// A channel that moves less than this share of the usual is not magnified any further.
const SMALLEST_SIZE: f64 = 0.3;
/// No channel counts as more regular than this variance, where its whole movement has 1.
const SMALLEST_VARIANCE: f64 = 0.02;
/// A mismatch costs no more beyond so many variances. Neither a flipped Euler angle nor a real
/// difference in one channel can then outweigh the other channels.
const MAX_MISMATCH: f32 = 4.0;
/// What an uneven pace costs, against mismatches.
const STIFFNESS: f32 = 2.0;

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

    /// The warp under which a recording fits best. It comes at all [`POSITIONS`], and as `curves`
    /// under its warp so far, since its level and size depend on where it lingers.
    pub(crate) fn warp_of(&self, positions: ArrayView2<f64>, curves: &Array2<f64>) -> Vec<f64> {
        let (levels, factors) = level_and_factor(curves, &self.sizes);
        let noise = over_phases(&self.variance) + SMALLEST_VARIANCE;
        let signal = self.mean.pow2().mean_axis(Axis(0)).expect("there are phases");
        // A channel counts by the share of its movement that the recordings have in common.
        let weights = (&signal / (&signal + &noise)).pow2();

        let mut costs = Array2::<f32>::zeros((PHASES, POSITIONS));
        for channel in (0..weights.len()).filter(|&channel| weights[channel] > 0.0) {
            let standardise = |value: &f64| ((value - levels[channel]) * factors[channel]) as f32;
            let values: Vec<f32> = positions.column(channel).iter().map(standardise).collect();
            let weight = weights[channel] as f32;
            nnksc_core::vectorized(
                #[inline(always)]
                || {
                    for (phase, row) in costs.rows_mut().into_iter().enumerate() {
                        let mean = self.mean[[phase, channel]] as f32;
                        let variance = self.variance[[phase, channel]].midpoint(noise[channel]);
                        let precision = (variance as f32).recip();
                        let reached = warp::reachable(phase);
                        let row = &mut row.into_slice().expect("it is row-major")[reached.clone()];
                        for (cost, value) in row.iter_mut().zip(&values[reached]) {
                            let mismatch = (value - mean).powi(2) * precision;
                            *cost += weight
                                * if mismatch < MAX_MISMATCH { mismatch } else { MAX_MISMATCH };
                        }
                    }
                },
            );
        }
        // Channels move together, so their evidence grows more slowly than their number.
        warp::cheapest(&costs, STIFFNESS * weights.sum().max(1.0).sqrt() as f32)
    }
}
