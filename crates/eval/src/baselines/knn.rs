//! A vote among the nearest training samples, on the DTW distances themselves.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use nnksc_coding::{Params, Sparse, argmax};

use super::evidence::LabelledDistances;
use super::method::{Method, Run};
use super::settings::Settings;
use crate::assess::{Assessment, Scores};
use crate::metrics::accuracy;
use crate::select::TuneScore;

pub(super) const METHOD: Method =
    Method { relevant, code_column, run: Run::OnDistances(nearest_neighbours) };

fn relevant(_: &Params, settings: Settings) -> (Params, Settings) {
    (Params::default(), Settings { neighbours: settings.neighbours, ..Settings::default() })
}

fn code_column(class: usize, class_names: &[String]) -> String {
    format!("votes_{}", class_names.get(class).map_or("", String::as_str))
}

/// A sample's code is its votes for each class. A tie goes to the class whose name sorts first.
fn nearest_neighbours(
    tune: &LabelledDistances,
    asked: &LabelledDistances,
    settings: Settings,
) -> Assessment {
    let accuracy = vote(settings.neighbours, tune).scores.accuracy;
    let mut assessment = vote(settings.neighbours, asked);
    assessment.scores.tune = TuneScore { accuracy, reconstruction_error: None };
    assessment
}

fn vote(neighbours: usize, samples: &LabelledDistances) -> Assessment {
    let LabelledDistances { distances, trained, truth } = samples;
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
    Assessment { scores, codes, width: trained.names().len(), predicted, ..Assessment::default() }
}

/// The `count` smallest values with their positions, in ascending order. Of equal values, the
/// earliest comes first.
pub(super) fn smallest(values: ArrayView1<f64>, count: usize) -> Sparse {
    let mut kept = Sparse::with_capacity(count.min(values.len()) + 1);
    let mut bound = f64::INFINITY;
    values.iter().enumerate().for_each(|(position, &value)| {
        if value < bound {
            let rank = kept.partition_point(|&(_, other)| other <= value);
            kept.insert(rank, (position, value));
            kept.truncate(count);
            bound = kept.get(count - 1).map_or(bound, |&(_, largest)| largest);
        }
    });
    kept
}
