//! A trained model, and the codes and classes that it gives new samples.

use ndarray::{Array1, Array2};
use nnksc_associate::Cylinder;
use nnksc_coding::{Classifier, Code, Dictionary, Encoder, LabelRule, NewSamples, argmax};
use nnksc_core::{DistanceRows, Labels};
use nnksc_gram::GramMap;

use crate::compare::combine;

/// A trained model. Its references are the training samples that the atoms are made of.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The factor on each view's distances, as [`combine`] takes them.
    pub factors: Vec<f64>,
    pub map: GramMap,
    pub dictionary: Dictionary,
    pub encoder: Encoder,
    /// The labels of the references.
    pub labels: Option<Labels>,
    pub label_rule: LabelRule,
    /// The residuals of training samples under dictionaries that had not seen them, ascending.
    pub unseen_residuals: Vec<f64>,
    /// The references' principal subspace under K₊.
    pub novelty: Cylinder,
}

/// What a model makes of one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    pub code: Code,
    /// A model with labels always gives a class. An empty code gets that of the nearest reference.
    pub class: Option<usize>,
    /// How far the class's share of the scores is ahead of any other's.
    pub margin: Option<f64>,
    /// The cylindrical potential, at least 0.
    pub novelty: f64,
}

impl Inference {
    /// The atom with the largest weight in the code.
    pub fn leading_atom(&self) -> Option<usize> {
        argmax(self.code.weights.iter().copied()).map(|(atom, _)| atom)
    }
}

impl Model {
    /// Codes and classifies samples. `of_view` gives their distances to the references in one view.
    pub fn infer(&self, of_view: impl Fn(usize) -> DistanceRows) -> Vec<Inference> {
        let distances = combine(&self.factors, of_view);
        let nearest = distances.nearest();
        let rows = self.map.transform(distances);
        let samples = NewSamples::new(rows.view());
        let novelties = self.novelty.potentials(rows.view(), 1.0);
        let codes = self.encoder.code_new(&self.dictionary, &samples);
        let classifier = self.classifier();
        let inferences =
            codes.into_iter().zip(nearest).zip(novelties).map(|((code, nearest), novelty)| {
                let classified = classifier.as_ref().map(|classifier| {
                    let class = classifier.classify_or_nearest(&code, nearest);
                    (class, classifier.margin(&code, class))
                });
                let (class, margin) = classified.unzip();
                Inference { code, class, margin, novelty }
            });
        inferences.collect()
    }

    /// Samples × classes: each class's share of the scores H·A·x. An empty code gives all to its class.
    pub fn class_shares(&self, inferences: &[Inference]) -> Array2<f64> {
        let classes = self.labels.as_ref().map_or(0, |labels| labels.names().len());
        let mut shares = Array2::zeros((inferences.len(), classes));
        let Some(classifier) = self.classifier() else { return shares };
        for (mut row, inference) in shares.rows_mut().into_iter().zip(inferences) {
            row.assign(&Array1::from(classifier.scores(&inference.code.weights)));
            let total = row.sum();
            if total > 0.0 {
                row /= total;
            } else {
                row[inference.class.unwrap_or(0)] = 1.0;
            }
        }
        shares
    }

    pub(crate) fn classifier(&self) -> Option<Classifier> {
        let labels = self.labels.as_ref()?;
        Some(Classifier::new(&self.dictionary, labels, self.label_rule))
    }
}
