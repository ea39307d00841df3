//! A trained model, and the codes and classes that it gives new samples.

use ndarray::{Array1, Array2, Axis};
use nnksc_associate::Cylinder;
use nnksc_coding::{Classifier, Code, Dictionary, Encoder, LabelRule, argmax};
use nnksc_core::{DistanceRows, Labels};
use nnksc_gram::GramMap;

use crate::compare::combine;
use crate::space::Space;
use crate::spreads::Spreads;

/// A trained model. Its references are the training samples that the atoms are made of.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The factor on each view's distances, as [`combine`] takes them.
    pub factors: Vec<f64>,
    /// The default model has this in place of factors.
    pub space: Option<Space>,
    pub map: GramMap,
    pub dictionary: Dictionary,
    pub encoder: Encoder,
    /// The labels of the references.
    pub labels: Option<Labels>,
    pub label_rule: LabelRule,
    /// Without them, a sample's strangeness is its residual.
    pub spreads: Option<Spreads>,
    /// The strangeness of training samples that were held out, in ascending order.
    pub held_out_strangeness: Vec<f64>,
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
    /// What decides whether it is unknown. See [`Model::spreads`].
    pub strangeness: f64,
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
        let Some(space) = &self.space else {
            return self.infer_from(combine(&self.factors, of_view), None);
        };
        let shape_views = space.embedding.factors.len();
        let to_landmarks = |view: usize| {
            let distances = of_view(view).view().select(Axis(1), &space.landmarks);
            DistanceRows::new(distances.as_standard_layout().into_owned())
        };
        let to_landmarks: Vec<_> = (0..shape_views).map(to_landmarks).collect();
        self.infer_in(space, &to_landmarks, of_view(shape_views))
    }

    /// The same in the model's space, from what [`Space::distances`] takes.
    pub fn infer_in(
        &self,
        space: &Space,
        to_landmarks: &[DistanceRows],
        features: DistanceRows,
    ) -> Vec<Inference> {
        self.infer_from(space.distances(to_landmarks, features.clone()), Some(&features))
    }

    fn infer_from(
        &self,
        distances: DistanceRows,
        features: Option<&DistanceRows>,
    ) -> Vec<Inference> {
        let nearest = distances.nearest();
        let rows = self.map.transform(distances);
        let novelties = self.novelty.potentials(rows.view(), 1.0);
        let codes = self.encoder.code_rows(&self.dictionary, rows.view());
        let classifier = self.classifier();
        let members = Labels::members_or_all(self.labels.as_ref(), rows.ncols());
        let inference = |(sample, code): (usize, Code)| {
            let classified = classifier.as_ref().map(|classifier| {
                let class = classifier.classify_or_nearest(&code, nearest[sample]);
                (class, classifier.margin(&code, class))
            });
            let (class, margin) = classified.unzip();
            let strangeness =
                self.spreads.as_ref().zip(features).map_or(code.residual, |(spreads, features)| {
                    let class = class.unwrap_or(0);
                    spreads.strangeness(features.view().row(sample), class, &members[class])
                });
            Inference { code, class, margin, novelty: novelties[sample], strangeness }
        };
        codes.into_iter().enumerate().map(inference).collect()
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
