//! A trained model, and what it says of new recordings: their codes and labels, whether they are
//! familiar, how they differ from a prototype, and how alike they are.

mod compare;
mod explain;
mod familiar;
mod likeness;
mod prototype;

pub use compare::{Comparer, combine};
pub use explain::Explanation;
pub use familiar::{Ranges, Stranger};
pub use likeness::Likeness;
pub use prototype::{Motions, Prototype};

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
pub struct Reading {
    pub code: Code,
    /// With labels there always is one: for an empty code, that of the nearest reference.
    pub class: Option<usize>,
    pub margin: Option<f64>,
    /// The cylindrical potential, at least 0.
    pub novelty: f64,
}

impl Reading {
    pub fn leading_atom(&self) -> Option<usize> {
        argmax(self.code.weights.iter().copied()).map(|own| own.0)
    }
}

impl Model {
    /// `of_view` gives the samples' distances to the references.
    pub fn read(&self, of_view: impl Fn(usize) -> DistanceRows) -> Vec<Reading> {
        let distances = combine(&self.factors, of_view);
        let rows = self.map.transform(&distances);
        let (samples, novelties) =
            (NewSamples::new(rows.view()), self.novelty.potentials(rows.view(), 1.0));
        let (codes, classifier) =
            (self.encoder.code_new(&self.dictionary, &samples), self.classifier());
        let readings = codes.into_iter().zip(distances.nearest()).zip(novelties).map(
            |((code, nearest), novelty)| {
                let judged =
                    classifier.as_ref().zip(self.labels.as_ref()).map(|(classifier, labels)| {
                        let class = classifier.classify(&code).unwrap_or(labels.classes()[nearest]);
                        (class, classifier.margin(&code, class))
                    });
                Reading {
                    code,
                    class: judged.map(|own| own.0),
                    margin: judged.map(|own| own.1),
                    novelty,
                }
            },
        );
        readings.collect()
    }

    fn classifier(&self) -> Option<Classifier> {
        self.labels
            .as_ref()
            .map(|labels| Classifier::new(&self.dictionary, labels, self.label_rule))
    }
}
