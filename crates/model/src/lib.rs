//! A trained model, and what it says of new recordings: their codes and labels, whether they are
//! familiar, how they differ from a prototype, and how alike they are.
//!
//! ```
//! use ndarray::array;
//!
//! let (channels, low, high) = ([nnksc_core::Channel::new("x", "")], array![[0.0], [2.0]], array![[4.0], [6.0]]);
//! let motions = nnksc_model::Motions::new(vec![low.view(), high.view()], &channels);
//! assert_eq!(motions.prototype(&vec![(0, 0.75), (1, 0.25)]).values, array![[1.0], [3.0]]);
//! ```

mod compare;
mod explain;
mod familiar;
mod prototype;
mod similarity;

pub use compare::{Comparer, combine};
pub use explain::Explanation;
pub use familiar::{Anomaly, Ranges};
pub use prototype::{Motions, Prototype};
pub use similarity::CodeSimilarity;

use ndarray::{Array1, Array2};
use nnksc_associate::Cylinder;
use nnksc_coding::{Classifier, Code, Dictionary, Encoder, LabelRule, NewSamples, argmax};
use nnksc_core::{DistanceRows, Labels};
use nnksc_gram::GramMap;

/// Its references are the training samples that the atoms are made of.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Of each view, as [`combine`] takes them.
    pub factors: Vec<f64>,
    pub map: GramMap,
    pub dictionary: Dictionary,
    pub encoder: Encoder,
    /// Of the references.
    pub labels: Option<Labels>,
    pub label_rule: LabelRule,
    /// The residuals of training samples under dictionaries that had not seen them, ascending.
    pub unseen_residuals: Vec<f64>,
    /// The references' principal subspace under K₊.
    pub novelty: Cylinder,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    pub code: Code,
    /// With labels there always is one: for an empty code, that of the nearest reference.
    pub class: Option<usize>,
    pub margin: Option<f64>,
    /// The cylindrical potential, at least 0.
    pub novelty: f64,
}

impl Inference {
    pub fn leading_atom(&self) -> Option<usize> {
        argmax(self.code.weights.iter().copied()).map(|own| own.0)
    }
}

impl Model {
    /// `of_view` gives the samples' distances to the references.
    pub fn infer(&self, of_view: impl Fn(usize) -> DistanceRows) -> Vec<Inference> {
        let distances = combine(&self.factors, of_view);
        let (nearest, rows) = (distances.nearest(), self.map.transform(distances));
        let (samples, novelties) =
            (NewSamples::new(rows.view()), self.novelty.potentials(rows.view(), 1.0));
        let (codes, classifier) =
            (self.encoder.code_new(&self.dictionary, &samples), self.classifier());
        let readings =
            codes.into_iter().zip(nearest).zip(novelties).map(|((code, nearest), novelty)| {
                let judged =
                    classifier.as_ref().zip(self.labels.as_ref()).map(|(classifier, labels)| {
                        let class = classifier.classify(&code).unwrap_or(labels.classes()[nearest]);
                        (class, classifier.margin(&code, class))
                    });
                Inference {
                    code,
                    class: judged.map(|own| own.0),
                    margin: judged.map(|own| own.1),
                    novelty,
                }
            });
        readings.collect()
    }

    /// Readings × classes: each one's share of the scores H·A·x. An empty code gives all to its class.
    pub fn class_shares(&self, readings: &[Inference]) -> Array2<f64> {
        let mut shares = Array2::zeros((
            readings.len(),
            self.labels.as_ref().map_or(0, |own| own.names().len()),
        ));
        let Some(classifier) = self.classifier() else { return shares };
        for (mut row, reading) in shares.rows_mut().into_iter().zip(readings) {
            row.assign(&Array1::from(classifier.scores(&reading.code.weights)));
            match row.sum() {
                all if all > 0.0 => row /= all,
                _ => row[reading.class.unwrap_or(0)] = 1.0,
            }
        }
        shares
    }

    fn classifier(&self) -> Option<Classifier> {
        self.labels
            .as_ref()
            .map(|labels| Classifier::new(&self.dictionary, labels, self.label_rule))
    }
}
