//! From a recording to its vector of features.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bank::Bank;
use crate::draw::{self, Source};
use crate::duration::{BELLS, Durations};
use crate::lanes::dispatch;
use crate::pool::Pooling;
use crate::signal::{Scale, Signal};
use crate::weighting::Weighting;

/// The channels' scales, the shapelets and the thresholds come from so many recordings at most.
const MAX_SOURCES: usize = 128;

/// The squared lengths of a vector's three parts.
const TEXTURE_WEIGHT: f32 = 1.0;
const SHAPELET_WEIGHT: f32 = 1.5;
const DURATION_WEIGHT: f32 = 0.1;

/// All that a map is fitted on. There is at least one recording, and each has a frame.
#[derive(Clone, Copy)]
pub struct Training<'a, 'v> {
    /// Each is frames × channels.
    pub recordings: &'a [ArrayView2<'v, f64>],
    /// Some of the recordings, in an order that is as good as random. The first give the shapelets.
    pub order: &'a [usize],
    /// For each channel, a whole turn if it is an angle.
    pub turns: &'a [Option<f64>],
    /// Each recording's class. Without classes, all features weigh alike.
    pub classes: Option<&'a [usize]>,
}

/// Its fields' names, and those of its parts, belong to the format of a model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureMap {
    pub(crate) scales: Vec<Scale>,
    /// The convolutions come first.
    pub(crate) banks: Vec<Bank>,
    weighting: Weighting,
    durations: Durations,
    /// The squared lengths of the convolutions' part, the shapelets' and the duration's.
    part_weights: [f32; 3],
}

impl FeatureMap {
    /// Gives the map, and the vector of each training recording in a row.
    pub fn fit(Training { recordings, order, turns, classes }: Training) -> (Self, Array2<f32>) {
        let order = &order[..order.len().min(MAX_SOURCES)];
        let sampled: Vec<_> = order.iter().map(|&recording| recordings[recording]).collect();
        let scale = |(channel, &turn)| Scale::fit(&sampled, channel, turn);
        let scales: Vec<_> = turns.par_iter().enumerate().map(scale).collect();
        let source = |&recording: &usize| Source {
            recording,
            signal: Signal::new(recordings[recording], &scales),
        };
        let sources: Vec<_> = order.par_iter().map(source).collect();
        let mut lengths: Vec<_> = recordings.iter().map(ArrayView2::nrows).collect();
        lengths.sort_unstable();
        let banks = draw::banks(&sources, &scales, lengths[lengths.len() / 2]);
        drop(sources);

        let pooled = width_of(&banks);
        let mut vectors = Array2::zeros((recordings.len(), pooled + BELLS));
        each_row(&mut vectors, |recording, features| {
            let signal = &Signal::new(recordings[recording], &scales);
            dispatch(Pooling { banks: &banks, signal, features });
        });
        let map = Self {
            scales,
            banks,
            weighting: Weighting::fit(vectors.slice(s![.., ..pooled]), classes),
            durations: Durations::fit(&lengths),
            part_weights: [TEXTURE_WEIGHT, SHAPELET_WEIGHT, DURATION_WEIGHT],
        };
        each_row(&mut vectors, |recording, vector| {
            map.weigh(recordings[recording].nrows(), vector)
        });
        (map, vectors)
    }

    /// Each recording's vector in a row. Rows of zeros follow, up to `rows`.
    pub fn vectors(&self, recordings: &[ArrayView2<f64>], rows: usize) -> Array2<f32> {
        let mut vectors = Array2::zeros((rows, self.width()));
        each_row(&mut vectors, |recording, features| {
            if let Some(&values) = recordings.get(recording) {
                let signal = &Signal::new(values, &self.scales);
                dispatch(Pooling { banks: &self.banks, signal, features });
                self.weigh(signal.frames, features);
            }
        });
        vectors
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        width_of(&self.banks) + BELLS
    }

    /// Whether a map that was read from a file can be applied to so many channels.
    pub fn fits(&self, channel_count: usize) -> bool {
        self.scales.len() == channel_count
            && self.banks.iter().all(|bank| bank.fits(channel_count))
            && self.weighting.fits(width_of(&self.banks))
            && self.part_weights.iter().all(|&weight| weight >= 0.0)
    }

    /// The features of the convolutions, of the shapelets, and of the duration.
    pub(crate) fn parts(&self) -> [Range<usize>; 3] {
        let textures = width_of(&self.banks[..self.banks.partition_point(Bank::is_convolution)]);
        let pooled = width_of(&self.banks);
        [0..textures, textures..pooled, pooled..pooled + BELLS]
    }

    /// Turns pooled features into the vector, in place.
    fn weigh(&self, frames: usize, vector: &mut [f32]) {
        let (pooled, bells) = vector.split_last_chunk_mut().expect("the duration comes last");
        self.weighting.apply(pooled);
        *bells = self.durations.features(frames);
        for (part, weight) in self.parts().into_iter().zip(self.part_weights) {
            let part = &mut vector[part];
            let square = ArrayView1::from(&*part).dot(&ArrayView1::from(&*part));
            let factor = if square.is_normal() { weight.sqrt() / square.sqrt() } else { 0.0 };
            part.iter_mut().for_each(|feature| *feature *= factor);
        }
    }
}

fn width_of(banks: &[Bank]) -> usize {
    banks.iter().map(Bank::width).sum()
}

fn each_row(rows: &mut Array2<f32>, work: impl Fn(usize, &mut [f32]) + Sync) {
    let width = rows.ncols();
    let values = rows.as_slice_mut().expect("it is row-major");
    values.par_chunks_mut(width).enumerate().for_each(|(row, values)| work(row, values));
}
