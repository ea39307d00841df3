//! Puts what a model says of a sample in terms of the user's files.

use nnksc_estimator::{Estimator, Explainer};

use super::prediction::{Differences, Phase, Prediction, PredictionRow, Share, UsedAtom};
use crate::predictor::Sample;

/// Recordings with less of an atom's weight are not listed.
const MIN_LISTED_SHARE: f64 = 0.01;
/// A take of markers can have hundreds of channels, of which only the first few tell anything.
const LISTED_CHANNELS: usize = 10;

pub(super) struct Describer<'a> {
    estimator: &'a Estimator,
    explainer: Explainer<'a>,
    atom_classes: Option<Vec<usize>>,
    refusal: f64,
    with_paths: bool,
}

impl<'a> Describer<'a> {
    pub fn new(estimator: &'a Estimator, refusal: f64, with_paths: bool) -> Self {
        let explainer = Explainer::new(estimator);
        Self { estimator, explainer, atom_classes: estimator.atom_classes(), refusal, with_paths }
    }

    pub fn prediction(&self, sample: Sample) -> Prediction {
        let weights = sample.inference.code.weights.iter();
        let mut atoms: Vec<_> =
            weights.map(|&(atom, weight)| self.used_atom(atom, weight)).collect();
        atoms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Prediction {
            explanation: self.differences(&sample),
            row: self.row(sample),
            atoms,
            departure: None,
        }
    }

    /// The label and its figures, without the costly explanation.
    pub fn row(&self, sample: Sample) -> PredictionRow {
        let Sample { place, take, bout, values, mut inference, .. } = sample;
        if bout.is_some() {
            self.estimator.model.allow_for_rough_ends(&mut inference);
        }
        let is_rest = bout.as_ref().is_some_and(|bout| bout.class.is_none());
        let best_label = self.estimator.class_name(inference.class);
        let unknown = match is_rest {
            true => Some("it is like what lay between the labelled spans".to_owned()),
            false => self.explainer.why_unknown(values.view(), &inference, self.refusal),
        };
        let class = bout.as_ref().map_or(inference.class, |bout| bout.class);
        PredictionRow {
            place,
            label: self.estimator.class_name(class).filter(|_| unknown.is_none()),
            best_label,
            unknown,
            margin: inference.margin,
            residual: inference.code.residual,
            novelty: inference.novelty,
            strangeness: inference.strangeness,
            leading_atom: inference.leading_atom().map(|atom| atom + 1),
            take,
            bout: bout.map(|bout| bout.frames),
            is_rest,
        }
    }

    fn used_atom(&self, atom: usize, weight: f64) -> UsedAtom {
        let Estimator { model, ids, .. } = self.estimator;
        let members = &model.dictionary.atoms[atom];
        let total: f64 = members.iter().map(|(_, weight)| weight).sum();
        let shares = members.iter().map(|&(reference, weight)| (&ids[reference], weight / total));
        let mut recordings = heaviest_first(shares);
        let listed = recordings.partition_point(|share| share.weight >= MIN_LISTED_SHARE);
        recordings.truncate(listed.max(1));
        let class = self.atom_classes.as_ref().map(|classes| classes[atom]);
        UsedAtom { atom: atom + 1, label: self.estimator.class_name(class), weight, recordings }
    }

    fn differences(&self, Sample { place, values, inference, .. }: &Sample) -> Option<Differences> {
        let explanation = self.explainer.explain(values.view(), inference)?;
        let (first, last) = place.start_frame.zip(place.end_frame)?;
        // The file may have had another rate.
        let in_file = |frame: usize| first + frame * (last + 1 - first) / values.nrows();

        let starts = [0].into_iter().chain(explanation.phases.iter().map(|&(end, _)| end));
        let phases = starts.zip(&explanation.phases).map(|(start, &(end, weight))| Phase {
            start_frame: in_file(start),
            end_frame: (in_file(end) - 1).max(in_file(start)),
            weight,
        });
        let names = self.explainer.channels().iter().map(|channel| &channel.name);
        let mut channels = heaviest_first(names.zip(explanation.channels));
        channels.truncate(LISTED_CHANNELS);
        let steps = if self.with_paths { explanation.path.as_slice() } else { &[] };
        let path =
            steps.iter().map(|&(frame, prototype_frame)| [in_file(frame), prototype_frame + 1]);
        Some(Differences { channels, phases: phases.collect(), path: path.collect() })
    }
}

fn heaviest_first<'a>(weights: impl Iterator<Item = (&'a String, f64)>) -> Vec<Share> {
    let mut shares: Vec<_> = weights.map(|(id, weight)| Share { id: id.clone(), weight }).collect();
    shares.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    shares
}
