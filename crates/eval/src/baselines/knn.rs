//! A vote among the nearest training samples, on the DTW distances themselves.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use nnksc_coding::{Sparse, argmax};
use nnksc_core::{DistanceRows, Labels};

use crate::assess::{Assessment, Scores};
use crate::metrics::accuracy;
use crate::select::TuneScore;

/// Some samples' distances to a training set, and the labels of both.
pub struct LabelledDistances {
    pub distances: DistanceRows,
    pub trained: Labels,
    pub truth: Labels,
}

/// A sample's code is its votes for each class. A tie goes to the class whose name sorts first.
pub fn nearest_neighbours(
    neighbours: usize,
    tune: &LabelledDistances,
    asked: &LabelledDistances,
) -> Assessment {
    let tune = TuneScore { accuracy: vote(neighbours, tune).scores.accuracy, ..Default::default() };
    let mut verdict = vote(neighbours, asked);
    verdict.scores.tune = tune;
    verdict
}

fn vote(
    neighbours: usize,
    LabelledDistances { distances, trained, truth }: &LabelledDistances,
) -> Assessment {
    let votes = |distances| {
        let mut votes = BTreeMap::new();
        for (sample, _) in smallest(distances, neighbours) {
            *votes.entry(trained.classes()[sample]).or_default() += 1.0;
        }
        votes.into_iter().collect()
    };
    let codes: Vec<Sparse> = distances.view().rows().into_iter().map(votes).collect();
    let winner = |votes: &Sparse| argmax(votes.iter().copied()).map(|(class, _)| class);
    let predicted: Vec<_> = codes.iter().map(winner).collect();
    let accuracy = accuracy(&predicted, Some(trained), Some(truth));
    let scores = Scores { accuracy, converged: true, ..Scores::default() };
    Assessment { scores, codes, width: trained.names().len(), predicted, residuals: Vec::new() }
}

/// The `count` smallest values with their positions, in ascending order. Of equals, the earliest.
pub(super) fn smallest(values: ArrayView1<f64>, count: usize) -> Sparse {
    let mut kept = Sparse::with_capacity(count.min(values.len()) + 1);
    let mut bound = f64::INFINITY;
    values.iter().enumerate().for_each(|(position, &value)| {
        if value < bound {
            kept.insert(kept.partition_point(|other| other.1 <= value), (position, value));
            kept.truncate(count);
            bound = kept.get(count - 1).map_or(bound, |last| last.1);
        }
    });
    kept
}
