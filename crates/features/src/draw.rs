//! Draws the banks at random, and sets their thresholds from training recordings.

use std::array;

use nnksc_core::{Generator, Seed};
use pulp::Simd;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::bank::{Bank, Kind, Origin};
use crate::lanes::{KERNELS, Lanes, PerKernel, WithLanes, dispatch};
use crate::pool::LEAST_RESPONSE;
use crate::respond::{Slider, normalising_factor};
use crate::signal::{Grid, Scale, Signal};

/// It is fixed, so that the repeats of a fixed split share their features.
const SEED: Seed = Seed(0);
const CONVOLUTION_BANKS: usize = 96;
const SHAPELET_BANKS: usize = 128;
/// Recordings of fewer values have less to see, and get down to half of the banks.
const VALUES_FOR_ALL_BANKS: usize = 200;
const CONVOLUTION_TAPS: usize = 9;
const SHAPELET_TAPS: usize = 12;
const MAX_CHANNELS: usize = 3;
/// This share of the convolutions works on differences.
const OF_DIFFERENCES: f64 = 0.25;
/// This share of the shapelets is normalised. The rest also see posture and size.
const NORMALISED: f64 = 0.65;
/// A shapelet fires at about this share of the positions in training.
const SHAPELET_FIRING: f64 = 0.08;
/// A bank's thresholds come from so many recordings, and from so many positions in each.
const RECORDINGS_PER_THRESHOLD: usize = 4;
const POSITIONS_PER_THRESHOLD: usize = 64;

/// A training recording that shapelets may be cut from.
pub(crate) struct Source {
    /// Its position among the training recordings.
    pub recording: usize,
    pub signal: Signal,
}

/// The convolutions, and then the shapelets. The widest kernels span `usual_frames`.
pub(crate) fn banks(sources: &[Source], scales: &[Scale], usual_frames: usize) -> Vec<Bank> {
    let mut channels: Vec<_> =
        (0..scales.len()).filter(|&channel| scales[channel].varies()).collect();
    if channels.is_empty() {
        channels.push(0);
    }
    let channel_count = channels.len();
    let mut deck = Deck { cards: Vec::new(), channels, random: SEED.generator() };
    let values =
        (usual_frames * channel_count).clamp(VALUES_FOR_ALL_BANKS / 2, VALUES_FOR_ALL_BANKS);
    let [convolutions, shapelets] =
        [CONVOLUTION_BANKS, SHAPELET_BANKS].map(|banks| banks * values / VALUES_FOR_ALL_BANKS);
    let hands: Vec<_> = (0..convolutions + shapelets).map(|_| deck.deal()).collect();
    let bank = |(number, channels): (usize, Vec<usize>)| {
        let random = SEED.derive(number).generator();
        let mut draw = Draw { sources, usual_frames, is_padded: number % 2 == 0, random };
        match number.checked_sub(convolutions) {
            None => draw.convolutions(channels, middle(number, convolutions)),
            Some(number) => draw.shapelets(channels, middle(number, shapelets)),
        }
    };
    hands.into_par_iter().enumerate().map(bank).collect()
}

/// The middle of one of `count` equal parts of the range from 0 to 1.
fn middle(number: usize, count: usize) -> f64 {
    (number as f64 + 0.5) / count as f64
}

/// Deals channels like cards, so that even among many none goes unseen.
struct Deck {
    cards: Vec<usize>,
    /// Those that vary in training.
    channels: Vec<usize>,
    random: Generator,
}

impl Deck {
    fn deal(&mut self) -> Vec<usize> {
        let count = self.random.random_range(1..=MAX_CHANNELS.min(self.channels.len()));
        if self.cards.len() < count {
            self.cards.clone_from(&self.channels);
            self.cards.shuffle(&mut self.random);
        }
        let mut hand = self.cards.split_off(self.cards.len() - count);
        hand.sort_unstable();
        hand
    }
}

struct Draw<'a> {
    sources: &'a [Source],
    usual_frames: usize,
    is_padded: bool,
    random: Generator,
}

impl<'a> Draw<'a> {
    /// Dilations are evenly spaced in their logarithm, from a `scale` of 0 to one of 1.
    fn dilation(&self, taps: usize, scale: f64) -> usize {
        let widest = (self.usual_frames - 1) as f64 / (taps - 1) as f64;
        widest.max(1.0).powf(scale) as usize
    }

    fn source(&mut self) -> &'a Source {
        &self.sources[self.random.random_range(0..self.sources.len())]
    }

    fn bank(&self, kind: Kind, channels: Vec<usize>, grid: Grid, tap_count: usize) -> Bank {
        Bank {
            kind,
            channels,
            grid,
            is_padded: self.is_padded,
            taps: vec![PerKernel::default(); tap_count],
            thresholds: PerKernel::default(),
            origins: Vec::new(),
        }
    }

    fn convolutions(&mut self, channels: Vec<usize>, scale: f64) -> Bank {
        let signs = channels.iter().map(|_| if self.random.random() { 1.0 } else { -1.0 });
        let kind = Kind::Convolution { signs: signs.collect() };
        let grid = Grid::new(self.dilation(CONVOLUTION_TAPS, scale), 2);
        let is_of_differences = self.random.random_bool(OF_DIFFERENCES);
        let tap_count = CONVOLUTION_TAPS + usize::from(is_of_differences);
        let mut bank = self.bank(kind, channels, grid, tap_count);
        for kernel in 0..KERNELS {
            // A sum of uniform numbers is nearly normal, and has the same bits on every system.
            let mut normal = || (0..4).map(|_| self.random.random_range(-1.0..1.0)).sum::<f32>();
            let mut weights: [f32; CONVOLUTION_TAPS] = array::from_fn(|_| normal());
            let factor = centre(&mut weights).sqrt().recip();
            for (tap, weight) in weights.into_iter().enumerate() {
                bank.taps[tap][kernel] += factor * weight;
                if is_of_differences {
                    bank.taps[tap + 1][kernel] -= factor * weight;
                }
            }
        }
        let quantiles = array::from_fn(|_| self.random.random_range(0.05..0.95));
        self.with_thresholds(bank, quantiles)
    }

    fn shapelets(&mut self, channels: Vec<usize>, scale: f64) -> Bank {
        let is_normalised = self.random.random_bool(NORMALISED);
        let grid = Grid::new(self.dilation(SHAPELET_TAPS, scale), 3);
        let tap_count = SHAPELET_TAPS * channels.len();
        let mut bank = self.bank(Kind::Shapelet { is_normalised }, channels, grid, tap_count);
        let mut slider = Slider::default();
        for kernel in 0..KERNELS {
            let Source { recording, signal } = self.source();
            let positions = slider.lay_out(&bank, signal);
            let (mut points, first) = slider.window(&bank, self.random.random_range(0..positions));
            if is_normalised {
                let squares = points.chunks_mut(SHAPELET_TAPS).map(centre).sum();
                let factor = normalising_factor(squares, tap_count);
                points.iter_mut().for_each(|point| *point *= factor);
            }
            bank.taps.iter_mut().zip(points).for_each(|(tap, point)| tap[kernel] = point);
            let first_frame = first * grid.stride;
            let end_frame = (first_frame + SHAPELET_TAPS * grid.dilation()).min(signal.frames);
            bank.origins.push(Origin { recording: *recording, first_frame, end_frame });
        }
        self.with_thresholds(bank, [1.0 - SHAPELET_FIRING; KERNELS])
    }

    fn with_thresholds(&mut self, mut bank: Bank, quantiles: [f64; KERNELS]) -> Bank {
        let mut responses = Vec::new();
        for _ in 0..RECORDINGS_PER_THRESHOLD {
            let signal = &self.source().signal;
            dispatch(Sampling { bank: &bank, signal, responses: &mut responses });
        }
        bank.thresholds = array::from_fn(|kernel| {
            let mut values: Vec<_> = responses.iter().map(|response| response[kernel]).collect();
            let rank = (quantiles[kernel] * values.len() as f64) as usize;
            let (_, quantile, _) = values.select_nth_unstable_by(rank, f32::total_cmp);
            *quantile + LEAST_RESPONSE
        });
        bank
    }
}

/// Takes the mean out, and gives the sum of squares that is left.
fn centre(values: &mut [f32]) -> f32 {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    values.iter().map(|value| value * value).sum()
}

/// Adds a bank's responses at some evenly spaced positions.
struct Sampling<'a> {
    bank: &'a Bank,
    signal: &'a Signal,
    responses: &'a mut Vec<PerKernel>,
}

impl WithLanes for Sampling<'_> {
    #[inline(always)]
    fn run<S: Simd, const N: usize>(self, zero: Lanes<S, N>) {
        let mut slider = Slider::default();
        let all = slider.respond(zero, self.bank, self.signal);
        self.responses.extend(all.iter().step_by(all.len().div_ceil(POSITIONS_PER_THRESHOLD)));
    }
}
