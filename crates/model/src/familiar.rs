//! Tells a movement that is like none in training.

use ndarray::{Array1, ArrayView2, s};
use nnksc_associate::{Cylinder, Solver};
use nnksc_core::{Channel, Result};
use nnksc_segment::recentred;
use rayon::prelude::*;

use crate::{Inference, Model};

/// A value is far outside a channel's range when it is this many ranges beyond an end.
const RANGES_BEYOND: f64 = 2.0;
/// Of the movement in the stillest training sample.
const TOO_STILL: f64 = 0.1;
/// The novelty score's components explain this share of the variance, but are no more than this.
const NOVELTY: (f64, usize) = (0.95, 100);
const LAGS: usize = 4;
/// A sample is noise if it has less order than this, and than all but this share of the training samples.
const NOISE: (f64, f64) = (5.0, 0.005);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anomaly {
    /// The dictionary leaves more of it than of nearly all real recordings.
    Unexplained,
    /// In this channel.
    OutOfRange(usize),
    TooStill,
    /// One frame says next to nothing of the next, as with a sensor that has failed.
    Noise,
}

impl Model {
    /// `kernel` is the references' K₊.
    pub fn fit_novelty(kernel: ArrayView2<f64>) -> Result<Cylinder> {
        let all = Cylinder::fit(kernel, NOVELTY.1.min(kernel.nrows() / 2), Solver::Lanczos)?;
        Ok(all.truncated(1 + all.explained.partition_point(|&own| own < NOVELTY.0)))
    }

    /// The residual that about this share of real recordings exceeds. With too few training samples
    /// to tell, it is the largest of theirs.
    pub fn threshold(&self, share: f64) -> Option<f64> {
        let residuals = &self.unseen_residuals;
        let rank = ((residuals.len() + 1) as f64 * (1.0 - share)).ceil() as usize;
        residuals.get(rank.min(residuals.len()).saturating_sub(1)).copied()
    }

    pub fn doubt(&self, reading: &Inference, share: f64) -> Option<Anomaly> {
        let is_above = self.threshold(share).is_some_and(|own| reading.code.residual > own);
        (is_above || reading.code.weights.is_empty()).then_some(Anomaly::Unexplained)
    }
}

/// What the training samples' channels span.
pub struct Ranges<'a> {
    channels: &'a [Channel],
    /// The lowest and the highest value of each that is not yet far outside.
    limits: Vec<(f64, f64)>,
    /// How much each moves within a sample. Channels in one unit share one scale.
    pub scales: Array1<f64>,
    stillest: f64,
    least_order: f64,
}

/// Of each channel of one sample.
struct Summary {
    low: Vec<f64>,
    high: Vec<f64>,
    variances: Array1<f64>,
    /// How many standard deviations its autocorrelations are above those of white noise (after Ljung and Box).
    order: f64,
}

impl Summary {
    fn of(values: ArrayView2<f64>, channels: &[Channel]) -> Self {
        let (frames, width) = values.dim();
        let mut by_channel = recentred(values, channels).t().as_standard_layout().into_owned();
        let (mut low, mut high, mut variances, mut terms) =
            (Vec::new(), Vec::new(), Array1::zeros(width), (0.0, 0.0_f64));
        for (mut own, variance) in by_channel.rows_mut().into_iter().zip(&mut variances) {
            let first = own[0];
            low.push(own.fold(first, |low, &own| if own < low { own } else { low }));
            high.push(own.fold(first, |high, &own| if own > high { own } else { high }));
            own -= first;
            own -= own.sum() / frames as f64;
            let square = own.dot(&own);
            *variance = square / frames as f64;
            for lag in (1..=LAGS.min(frames / 2)).filter(|_| square > 0.0) {
                let correlation = own.slice(s![lag..]).dot(&own.slice(s![..frames - lag])) / square;
                terms = (
                    terms.0
                        + (frames * (frames + 2)) as f64 * correlation.powi(2)
                            / (frames - lag) as f64,
                    terms.1 + 1.0,
                );
            }
        }
        Self { low, high, variances, order: (terms.0 - terms.1) / (2.0 * terms.1).sqrt().max(1.0) }
    }

    fn movement(&self, scales: &Array1<f64>) -> f64 {
        (&self.variances / scales.pow2()).sum().sqrt()
    }
}

impl<'a> Ranges<'a> {
    pub fn new(samples: &[ArrayView2<f64>], channels: &'a [Channel]) -> Self {
        let all: Vec<_> = samples.par_iter().map(|own| Summary::of(own.view(), channels)).collect();
        let each = |figure: &dyn Fn(usize) -> f64| Vec::from_iter((0..channels.len()).map(figure));
        let low = each(&|c| all.iter().map(|own| own.low[c]).fold(f64::INFINITY, f64::min));
        let high = each(&|c| all.iter().map(|own| own.high[c]).fold(f64::NEG_INFINITY, f64::max));
        let variances =
            each(&|c| all.iter().map(|own| own.variances[c]).sum::<f64>() / all.len() as f64);
        // A joint that hardly moved in training may well lie elsewhere in another person's body.
        let shared = |c: usize, figure: &dyn Fn(usize) -> f64| {
            let is_kin =
                |other: &usize| *other == c || is_alike(&channels[c], &channels[*other], channels);
            let (sum, count) = (0..channels.len())
                .filter(is_kin)
                .fold((0.0, 0.0), |sums, own| (sums.0 + figure(own), sums.1 + 1.0));
            sum / count
        };
        let limits = (0..channels.len()).map(|c| {
            match f64::max(high[c] - low[c], shared(c, &|own| high[own] - low[own])) {
                range if range > 0.0 && channels[c].kind.turn().is_none() => {
                    (low[c] - RANGES_BEYOND * range, high[c] + RANGES_BEYOND * range)
                }
                _ => (f64::NEG_INFINITY, f64::INFINITY),
            }
        });
        let scales = each(&|c| {
            Some(shared(c, &|own| variances[own]).sqrt()).filter(|&own| own > 0.0).unwrap_or(1.0)
        })
        .into();
        let stillest = all.iter().map(|own| own.movement(&scales)).fold(f64::INFINITY, f64::min);
        let mut orders: Vec<_> = all.iter().map(|own| own.order).collect();
        orders.sort_by(f64::total_cmp);
        let least_order = orders[(NOISE.1 * all.len() as f64) as usize].min(NOISE.0);
        Self { channels, limits: limits.collect(), scales, stillest, least_order }
    }

    pub fn doubt(&self, values: ArrayView2<f64>) -> Option<Anomaly> {
        let own = Summary::of(values, self.channels);
        let outside = (0..self.limits.len())
            .find(|&c| own.low[c] < self.limits[c].0 || own.high[c] > self.limits[c].1);
        let is_still = own.movement(&self.scales) < TOO_STILL * self.stillest;
        outside
            .map(Anomaly::OutOfRange)
            .or(is_still.then_some(Anomaly::TooStill))
            .or((own.order < self.least_order).then_some(Anomaly::Noise))
    }
}

/// A body's points are in one unit, even where the file names none.
fn is_alike(a: &Channel, b: &Channel, all: &[Channel]) -> bool {
    let is_point =
        |own: &Channel| own.component().is_some() || own.kind == nnksc_core::Kind::Heading;
    let is_body = || all.iter().any(|own| own.kind.is_position());
    a.unit == b.unit && (!a.unit.is_empty() || is_point(a) && is_point(b) && is_body())
}
