//! Describes each step of a take by how strongly some random filters respond in it.
//!
//! A feature is made of the same operations wherever its excerpt begins, so it has the same bits in
//! a stream as in the whole take.

use std::array;
use std::ops::Range;

use ndarray::{Array2, s};
use nnksc_core::{Channel, Generator, Seed, vectorized};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::signals::{Excerpt, Signals};

const SEED: Seed = Seed(0);
/// They are shared out among the time scales.
const FILTERS: usize = 768;
const TAPS: usize = 13;
/// This share of the filters sees a level, such as a posture. The others see only changes.
const OF_LEVELS: f64 = 0.12;
/// This share of the filters ignores the sign of its response.
const RECTIFIED: f64 = 0.35;
/// No threshold lies beyond this share of the responses, at either end.
const OUTERMOST_THRESHOLD: f64 = 0.03;
/// So much of a normal distribution lies more than one deviation above its mean.
const BEYOND_A_DEVIATION: f64 = 0.16;
/// A feature goes from 0 at its threshold to 1 at so many deviations above it.
const SOFTNESS: f32 = 0.9;
/// A signal has deviation 1, so responses that differ by less than this differ by rounding.
const LEAST_WIDTH: f32 = 1e-3;
/// No real rate gives a longer step, so a file that has one is damaged.
const MAX_STEP: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Filter {
    /// It looks at the sum of these two signals, each times its factor.
    signals: [usize; 2],
    factors: [f32; 2],
    taps: [f32; TAPS],
    is_rectified: bool,
    threshold: f32,
    slope: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Filters {
    /// The frames in a step, which are a power of two.
    pub step: usize,
    signals: Signals,
    /// The filters whose taps are one frame apart, then two, four and so on.
    scales: Vec<Vec<Filter>>,
}

/// The signals at one time scale, each in a row.
struct Smoothed {
    points: Array2<f32>,
    /// The points from one tap to the next.
    gap: usize,
    points_per_step: usize,
}

impl Filters {
    /// The thresholds come from the `examples`, each of which is a take and one of its steps.
    pub fn fit(channels: &[Channel], step: usize, examples: &[(Excerpt, usize)]) -> Self {
        let mut random = SEED.generator();
        let mut signals = Signals::new(channels, &mut random);
        let frames = examples.iter().flat_map(|&(take, example)| {
            (example * step..(example + 1) * step).map(move |frame| (take, frame))
        });
        signals.standardise(frames);

        let (lottery, count) = (signals.lottery(), scale_count(step));
        let mut draw =
            |_| (0..FILTERS / count).map(|_| Filter::draw(&lottery, &mut random)).collect();
        let mut filters = Self { step, signals, scales: (0..count).map(&mut draw).collect() };

        let responses_in = |&(take, example): &(Excerpt, usize)| {
            let mut firsts = Vec::new();
            filters
                .respond(take, example..example + 1, |_, responses, _| firsts.push(responses[0]));
            firsts
        };
        let responses: Vec<_> = examples.par_iter().map(responses_in).collect();
        for (position, filter) in filters.scales.iter_mut().flatten().enumerate() {
            filter.tune(responses.iter().map(|firsts| firsts[position]).collect(), &mut random);
        }
        filters
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.scales.iter().map(Vec::len).sum()
    }

    /// A step's features depend on so many frames to either side of it.
    pub fn reach(&self) -> usize {
        (TAPS / 2 + 1) << (self.scales.len() - 1)
    }

    /// Each feature in a row, with a column for each of the steps.
    pub fn features(&self, take: Excerpt, steps: Range<usize>) -> Array2<f32> {
        let mut features = Array2::zeros((self.width(), steps.len()));
        let mut rows = features.rows_mut().into_iter();
        self.respond(
            take,
            steps,
            #[inline(always)]
            |filter, responses, points_per_step| {
                for response in responses.iter_mut() {
                    *response = ((*response - filter.threshold) * filter.slope).clamp(-1.0, 1.0);
                }
                let row = rows.next().expect("each filter has a row");
                for (cell, points) in row.into_iter().zip(responses.chunks_exact(points_per_step)) {
                    *cell = points.iter().sum::<f32>() / points_per_step as f32;
                }
            },
        );
        features
    }

    /// Hands over each filter, its responses, and how many of those fall into one step.
    fn respond(
        &self,
        take: Excerpt,
        steps: Range<usize>,
        mut take_in: impl FnMut(&Filter, &mut [f32], usize),
    ) {
        let (first, end) = ((steps.start * self.step) as isize, (steps.end * self.step) as isize);
        let reach = self.reach() as isize;
        let mut means = self.signals.of(take, first - reach..end + reach);
        let (mut mixed, mut responses) = (Vec::new(), Vec::new());
        for (scale, filters) in self.scales.iter().enumerate() {
            if scale > 1 {
                means = (&means.slice(s![.., ..;2]) + &means.slice(s![.., 1..;2])) / 2.0;
            }
            let smoothed = self.smoothed(&means, scale);
            responses.resize(steps.len() * smoothed.points_per_step, 0.0);
            vectorized(
                #[inline(always)]
                || {
                    for filter in filters {
                        filter.respond(&smoothed, &mut mixed, &mut responses);
                        take_in(filter, &mut responses, smoothed.points_per_step);
                    }
                },
            );
        }
    }

    /// Above the finest scale, each of the `means` covers half the frames from one tap to the next.
    /// The result begins under the first tap of the first response.
    fn smoothed(&self, means: &Array2<f32>, scale: usize) -> Smoothed {
        let (stride, gap) = if scale == 0 { (1, 1) } else { (1 << (scale - 1), 2) };
        let first = self.reach() / stride - TAPS / 2 * gap;
        let points = match scale {
            0 => means.slice(s![.., first..]).to_owned(),
            _ => {
                (&means.slice(s![.., first..means.ncols() - 1]) + &means.slice(s![.., first + 1..]))
                    / 2.0
            }
        };
        let points = points.as_standard_layout().into_owned();
        Smoothed { points, gap, points_per_step: self.step / stride }
    }

    /// Whether filters that were read from a file can be applied to so many channels.
    pub fn fit_channels(&self, channel_count: usize) -> bool {
        let mut signals = self.scales.iter().flatten().flat_map(|filter| filter.signals);
        self.step.is_power_of_two()
            && self.step <= MAX_STEP
            && self.scales.len() == scale_count(self.step)
            && self.signals.fit(channel_count)
            && signals.all(|signal| signal < self.signals.count())
    }
}

/// The widest filters have their taps a step apart, or two frames if that is more.
fn scale_count(step: usize) -> usize {
    step.max(2).ilog2() as usize + 1
}

impl Filter {
    fn draw(lottery: impl Fn(&mut Generator) -> usize, random: &mut Generator) -> Self {
        let mut taps: [f32; TAPS] = array::from_fn(|_| random.random_range(-1.0..1.0));
        let mean = taps.iter().sum::<f32>() / TAPS as f32;
        taps.iter_mut().for_each(|tap| *tap -= mean);
        let sees_level = random.random_bool(OF_LEVELS);
        if sees_level {
            taps = array::from_fn(|tap| f32::from(tap == TAPS / 2));
        }
        let signals = [lottery(random), lottery(random)];
        let sign = if random.random() { 1.0 } else { -1.0 };
        let has_second = signals[0] != signals[1] && random.random();
        let factors = [1.0, if has_second { sign } else { 0.0 }];
        let is_rectified = !sees_level && random.random_bool(RECTIFIED / (1.0 - OF_LEVELS));
        Self { signals, factors, taps, is_rectified, threshold: 0.0, slope: 1.0 }
    }

    fn tune(&mut self, mut responses: Vec<f32>, random: &mut Generator) {
        responses.sort_unstable_by(f32::total_cmp);
        let quantile = |share: f64| responses[(share * responses.len() as f64) as usize];
        self.threshold =
            quantile(random.random_range(OUTERMOST_THRESHOLD..1.0 - OUTERMOST_THRESHOLD));
        let deviation = (quantile(1.0 - BEYOND_A_DEVIATION) - quantile(BEYOND_A_DEVIATION)) / 2.0;
        self.slope = 1.0 / (SOFTNESS * deviation).max(LEAST_WIDTH);
    }

    #[inline(always)]
    fn respond(&self, smoothed: &Smoothed, mixed: &mut Vec<f32>, responses: &mut [f32]) {
        let row = |signal| smoothed.points.row(signal).to_slice().expect("it is row-major");
        let ([first, second], [a, b]) = (self.signals.map(row), self.factors);
        mixed.resize(first.len(), 0.0);
        for ((sum, first), second) in mixed.iter_mut().zip(first).zip(second) {
            *sum = a * first + b * second;
        }
        let count = responses.len();
        let under: [_; TAPS] = array::from_fn(|tap| &mixed[tap * smoothed.gap..][..count]);
        for (position, response) in responses.iter_mut().enumerate() {
            let mut sum = 0.0;
            for (weight, points) in self.taps.iter().zip(under) {
                sum += weight * points[position];
            }
            *response = if self.is_rectified { sum.abs() } else { sum };
        }
    }
}
