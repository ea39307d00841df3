//! Tells, by its raw values, a movement that is like none in training.

use ndarray::{Array1, ArrayView2, s};
use nnksc_core::{Channel, Kind};
use nnksc_segment::recentred;
use rayon::prelude::*;

use crate::anomaly::Anomaly;

/// A value is far outside a channel's range when it is this many ranges beyond an end.
const RANGES_BEYOND: f64 = 2.0;
/// A sample is too still below this share of the movement in the stillest training sample.
const TOO_STILL: f64 = 0.1;
/// Autocorrelations are taken up to this lag. A movement shows in the first few.
const LAGS: usize = 4;
/// A sample with this much autocorrelation, in standard deviations, is never noise.
const NOISE_BELOW: f64 = 5.0;
/// Where the training samples are noisy themselves, only this share of them may count as noise.
const NOISE_QUANTILE: f64 = 0.005;

/// What the training samples' channels span.
pub struct Ranges<'a> {
    channels: &'a [Channel],
    /// For each channel, the lowest and the highest value that is not yet far outside.
    limits: Vec<(f64, f64)>,
    /// How much each channel moves within a sample. Channels in one unit share one scale.
    pub scales: Array1<f64>,
    /// The least movement in a training sample.
    stillest: f64,
    /// A sample with less autocorrelation than this is noise.
    least_autocorrelation: f64,
}

/// The statistics of one sample. The lists have an entry for each channel.
struct Summary {
    lows: Vec<f64>,
    highs: Vec<f64>,
    variances: Array1<f64>,
    /// How many standard deviations the Ljung-Box statistic is above that of white noise.
    autocorrelation: f64,
}

impl Summary {
    fn of(values: ArrayView2<f64>, channels: &[Channel]) -> Self {
        let (frames, width) = values.dim();
        let mut by_channel = recentred(values, channels).t().as_standard_layout().into_owned();
        let mut lows = Vec::new();
        let mut highs = Vec::new();
        let mut variances = Array1::zeros(width);
        let mut statistic = 0.0;
        let mut degrees_of_freedom = 0.0_f64;
        for (mut series, variance) in by_channel.rows_mut().into_iter().zip(&mut variances) {
            let first = series[0];
            lows.push(series.fold(first, |low, &value| if value < low { value } else { low }));
            highs.push(series.fold(first, |high, &value| if value > high { value } else { high }));
            // Taking out the first value before the mean leaves a constant channel at exactly 0.
            series -= first;
            series -= series.sum() / frames as f64;
            let square = series.dot(&series);
            *variance = square / frames as f64;
            for lag in (1..=LAGS.min(frames / 2)).filter(|_| square > 0.0) {
                let later = series.slice(s![lag..]);
                let earlier = series.slice(s![..frames - lag]);
                let correlation = later.dot(&earlier) / square;
                statistic +=
                    (frames * (frames + 2)) as f64 * correlation.powi(2) / (frames - lag) as f64;
                degrees_of_freedom += 1.0;
            }
        }
        // For white noise the statistic has a χ² distribution.
        let deviation = (2.0 * degrees_of_freedom).sqrt().max(1.0);
        let autocorrelation = (statistic - degrees_of_freedom) / deviation;
        Self { lows, highs, variances, autocorrelation }
    }

    fn movement(&self, scales: &Array1<f64>) -> f64 {
        (&self.variances / scales.pow2()).sum().sqrt()
    }
}

impl<'a> Ranges<'a> {
    pub fn new(samples: &[ArrayView2<f64>], channels: &'a [Channel]) -> Self {
        let summaries: Vec<_> =
            samples.par_iter().map(|sample| Summary::of(sample.view(), channels)).collect();
        let scales = scales(&summaries, channels);
        let movements = summaries.iter().map(|summary| summary.movement(&scales));
        let stillest = movements.fold(f64::INFINITY, f64::min);

        let mut autocorrelations: Vec<_> =
            summaries.iter().map(|summary| summary.autocorrelation).collect();
        autocorrelations.sort_by(f64::total_cmp);
        let rank = (NOISE_QUANTILE * summaries.len() as f64) as usize;
        let least_autocorrelation = autocorrelations[rank].min(NOISE_BELOW);
        Self {
            channels,
            limits: limits(&summaries, channels),
            scales,
            stillest,
            least_autocorrelation,
        }
    }

    /// Flags a sample that is far out of range, too still, or noise.
    pub fn doubt(&self, values: ArrayView2<f64>) -> Option<Anomaly> {
        let summary = Summary::of(values, self.channels);
        let outside = self.limits.iter().enumerate().find(|&(channel, &(low, high))| {
            summary.lows[channel] < low || summary.highs[channel] > high
        });
        if let Some((channel, _)) = outside {
            Some(Anomaly::OutOfRange(channel))
        } else if summary.movement(&self.scales) < TOO_STILL * self.stillest {
            Some(Anomaly::TooStill)
        } else if summary.autocorrelation < self.least_autocorrelation {
            Some(Anomaly::Noise)
        } else {
            None
        }
    }
}

fn limits(summaries: &[Summary], channels: &[Channel]) -> Vec<(f64, f64)> {
    let extremes = |channel: usize| {
        let lows = summaries.iter().map(|summary| summary.lows[channel]);
        let highs = summaries.iter().map(|summary| summary.highs[channel]);
        (lows.fold(f64::INFINITY, f64::min), highs.fold(f64::NEG_INFINITY, f64::max))
    };
    let extremes: Vec<_> = (0..channels.len()).map(extremes).collect();
    let ranges: Vec<_> = extremes.iter().map(|(low, high)| high - low).collect();
    let limits = extremes.iter().enumerate().map(|(channel, &(low, high))| {
        // A joint that hardly moved in training may well lie elsewhere in another person's body.
        let range = ranges[channel].max(mean_in_unit(&ranges, channel, channels));
        if range > 0.0 && channels[channel].kind.turn().is_none() {
            (low - RANGES_BEYOND * range, high + RANGES_BEYOND * range)
        } else {
            (f64::NEG_INFINITY, f64::INFINITY)
        }
    });
    limits.collect()
}

fn scales(summaries: &[Summary], channels: &[Channel]) -> Array1<f64> {
    let mean_variance = |channel: usize| {
        let total: f64 = summaries.iter().map(|summary| summary.variances[channel]).sum();
        total / summaries.len() as f64
    };
    let variances: Vec<_> = (0..channels.len()).map(mean_variance).collect();
    let scale = |channel| {
        let deviation = mean_in_unit(&variances, channel, channels).sqrt();
        if deviation > 0.0 { deviation } else { 1.0 }
    };
    (0..channels.len()).map(scale).collect()
}

/// The mean of `values` over `channel` and the channels that share its unit.
fn mean_in_unit(values: &[f64], channel: usize, channels: &[Channel]) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for (other, value) in values.iter().enumerate() {
        if other == channel || share_a_unit(&channels[channel], &channels[other], channels) {
            sum += value;
            count += 1.0;
        }
    }
    sum / count
}

/// A body's points are in one unit, even where the file names none.
fn share_a_unit(a: &Channel, b: &Channel, channels: &[Channel]) -> bool {
    let is_point =
        |channel: &Channel| channel.component().is_some() || channel.kind == Kind::Heading;
    let is_body = || channels.iter().any(|channel| channel.kind.is_position());
    a.unit == b.unit && (!a.unit.is_empty() || is_point(a) && is_point(b) && is_body())
}
