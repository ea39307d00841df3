//! Scores a finished dictionary on its test rows.

use ndarray::Array2;
use nnksc_coding::{Classifier, Code, Params, Sparse, reconstruction_error};

use crate::metrics::{Extremes, accuracy, class_sparsity, dictionary_sparseness, mean_length};
use crate::select::{Selected, TuneScore};
use crate::training_data::{HeldOut, TrainingSet};

/// A method's figures on the test rows, unless a name says otherwise. What the method lacks is
/// `None`, as is what needs labels when there are none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    pub accuracy: Option<f64>,
    pub reconstruction_error: Option<f64>,
    pub train_reconstruction_error: Option<f64>,
    /// A dictionary's training codes are under K̃, and have seen the labels.
    pub train_sp: Option<Extremes>,
    pub test_sp: Option<Extremes>,
    pub ds: Option<Extremes>,
    pub atoms: Option<usize>,
    pub atoms_per_code: Option<f64>,
    /// How many samples resemble no atom, and so get their nearest neighbour's label.
    pub empty_codes: Option<usize>,
    pub clamped_residuals: Option<usize>,
    pub tune: TuneScore,
    pub iterations: Option<usize>,
    pub converged: bool,
}

/// What a method makes of some samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub scores: Scores,
    /// Each sample's code, with positions below `width`.
    pub codes: Vec<Sparse>,
    pub width: usize,
    /// Each sample's class among the training classes, or `None` where there is no answer.
    pub predicted: Vec<Option<usize>>,
    /// The lead of each sample's class over the next. Empty unless codes are non-negative and labelled.
    pub margins: Vec<f64>,
    /// Each sample's residual. Empty for a method that reconstructs nothing.
    pub residuals: Vec<f64>,
}

impl Assessment {
    /// The codes as a matrix, with a row for each sample and `width` columns.
    pub fn dense_codes(&self) -> Array2<f64> {
        let mut weights = Array2::zeros((self.codes.len(), self.width));
        for (sample, code) in self.codes.iter().enumerate() {
            code.iter().for_each(|&(position, weight)| weights[[sample, position]] = weight);
        }
        weights
    }
}

/// Scores a dictionary on the `test` rows. `set` holds the rows that the dictionary is made of.
pub fn assess(set: &TrainingSet, params: &Params, model: &Selected, test: &HeldOut) -> Assessment {
    let dictionary = &model.learned.dictionary;
    let labels = set.labels.as_ref();
    let params = &model.params(params);
    let learning = set.learning(params);
    let problem = set.problem(&learning);
    let coder = problem.coder(dictionary);
    let codes = coder.code_new(&test.samples);

    let classifier = labels.map(|labels| Classifier::new(dictionary, labels, params.label_rule));
    let class_of = |(code, &nearest)| Some(classifier.as_ref()?.classify_or_nearest(code, nearest));
    let predicted: Vec<_> = codes.iter().zip(&test.nearest).map(class_of).collect();
    let margin = |(code, class): (&Code, &Option<usize>)| {
        Some(classifier.as_ref().filter(|_| !params.signed)?.margin(code, (*class)?))
    };
    let margins = codes.iter().zip(&predicted).filter_map(margin).collect();

    let train_sp = |labels| {
        class_sparsity(&weights_of(problem.labelled_coder(dictionary).code_training()), labels)
    };
    let error = reconstruction_error(&codes);
    let clamped = codes.iter().filter(|code| code.clamped).count();
    let residuals = codes.iter().map(|code| code.residual).collect();
    let codes = weights_of(codes);
    let scores = Scores {
        accuracy: accuracy(&predicted, labels, test.labels.as_ref()),
        reconstruction_error: Some(error),
        train_reconstruction_error: Some(reconstruction_error(&coder.code_training())),
        train_sp: labels.map(train_sp),
        test_sp: test.labels.as_ref().map(|labels| class_sparsity(&codes, labels)),
        ds: labels.map(|labels| dictionary_sparseness(dictionary, labels)),
        atoms: Some(dictionary.atoms.len()),
        atoms_per_code: Some(mean_length(&codes)),
        empty_codes: Some(codes.iter().filter(|code| code.is_empty()).count()),
        clamped_residuals: Some(clamped),
        tune: model.score,
        iterations: Some(model.learned.iterations),
        converged: model.learned.converged,
    };
    Assessment { scores, codes, width: dictionary.atoms.len(), predicted, margins, residuals }
}

fn weights_of(codes: Vec<Code>) -> Vec<Sparse> {
    codes.into_iter().map(|code| code.weights).collect()
}
