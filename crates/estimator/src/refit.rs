//! Fits one split's model again and again, to other labels. A permutation test needs nothing else
//! of the model.

use nnksc_core::{DistanceRows, Labels, Progress};
use nnksc_eval::QuickFit;
use rayon::prelude::*;

use crate::blend::Blend;
use crate::dataset::Dataset;
use crate::fault::Fault;
use crate::fold::Fold;
use crate::settings::Settings;
use crate::trial::{Distances, Trial};

/// A split that was dealt without regard to labels, and all that is known of its samples.
#[derive(Clone, Copy)]
pub struct RefitInput<'a> {
    pub view_names: &'a [String],
    /// Of its labels, only the classes' names are used.
    pub dataset: &'a Dataset,
    pub fold: &'a Fold,
    pub settings: &'a Settings,
    /// It has every view.
    pub distances: &'a dyn Distances,
    /// Gives one view's distances among some of the fold's fitted rows.
    pub among: &'a dyn Fn(usize, &[usize]) -> DistanceRows,
}

/// For each labelling, which has a class for every sample, gives the class of each test row.
/// `progress` advances by one for each labelling.
///
/// The kernel is built once, so nothing in it may be chosen by labels: the views keep their usual
/// weights, and σ and the parameters stay as they are set. The dictionary gets the short training
/// of cross-validation.
pub fn refit(
    RefitInput { view_names, dataset, fold, settings, distances, among }: RefitInput,
    labellings: &[Vec<usize>],
    progress: &dyn Progress,
) -> Result<Vec<Vec<Option<usize>>>, Fault> {
    let names = dataset.labels.as_ref().expect("only labelled studies are refitted").names();
    let dataset = &Dataset::new(dataset.contents.clone(), None, None);
    let blend = &Blend::fit(view_names, dataset, fold, settings, among);
    let trial = Trial { dataset, fold, settings, blend, distances };
    let basis = trial.basis(&|fit| trial.fit_gram(fit))?;
    let (kernel, test) = (basis.training_set().kernel, basis.held_out(&fold.split.test).samples);

    let (params, rows) = (&settings.params, Vec::from_iter(0..fold.fitted.len()));
    let predict = |classes: &Vec<usize>| {
        progress.check()?;
        let labels = Labels::new(fold.fitted.iter().map(|&sample| names[classes[sample]].as_str()));
        let fit = QuickFit::new(&kernel, Some(&labels), &rows, &test, params, fold.seed);
        let in_study = |class: Option<usize>| names.binary_search(&labels.names()[class?]).ok();
        progress.advance(1);
        Ok(fit.predict(params.label_rule).into_iter().map(in_study).collect())
    };
    labellings.par_iter().map(predict).collect()
}
