//! Fits one split's model again and again, to other labels. A permutation test needs nothing else
//! of the model.

use std::sync::Arc;

use ndarray::Array2;
use nnksc_coding::NewSamples;
use nnksc_core::{DistanceRows, Labels, Progress};
use nnksc_eval::QuickFit;
use nnksc_gram::{GramMap, Scatter};
use rayon::prelude::*;

use crate::blend::Blend;
use crate::dataset::Dataset;
use crate::fault::{Fault, Setting};
use crate::fold::Fold;
use crate::settings::Settings;
use crate::space::{FittedSpace, SpaceInput, SpaceRows};
use crate::trial::{Distances, Trial};

/// A split that was dealt without regard to labels, and all that is known of its samples.
#[derive(Clone, Copy)]
pub struct RefitInput<'a, 'v> {
    pub view_names: &'a [String],
    /// Of its labels, only the classes' names are used.
    pub dataset: &'a Dataset,
    pub fold: &'a Fold,
    pub settings: &'a Settings,
    /// It has every view.
    pub distances: &'a dyn Distances,
    /// Gives one view's distances among some of the fold's fitted rows.
    pub among: &'a dyn Fn(usize, &[usize]) -> DistanceRows,
    /// The default model has this, and needs no blend of views.
    pub space: Option<SpaceInput<'a, 'v>>,
}

/// The kernel among a fold's fitted rows, and the test rows' values against them.
struct Kernels {
    train: Array2<f64>,
    test: NewSamples,
}

/// Gives the kernels for the fitted rows' labels.
type KernelMaker<'a> = Box<dyn Fn(&Labels) -> Result<Arc<Kernels>, Fault> + Sync + 'a>;

/// For each labelling, which has a class for every sample, gives the class of each test row.
/// `progress` advances by one for each labelling.
///
/// The distances are measured once, so nothing in them may be chosen by labels: views keep their
/// usual weights, and features weigh alike. The default model's whitening is learned each time.
/// σ and the parameters stay as they are set, and the dictionary gets the short training of
/// cross-validation.
pub fn refit(
    input: RefitInput,
    labellings: &[Vec<usize>],
    progress: &dyn Progress,
) -> Result<Vec<Vec<Option<usize>>>, Fault> {
    let RefitInput { dataset, fold, settings, .. } = input;
    let names = dataset.labels.as_ref().expect("only labelled studies are refitted").names();
    let kernels_for = match input.space {
        Some(space) => whitened_kernels(input, space),
        None => blended_kernels(input)?,
    };
    let (params, rows) = (&settings.params, Vec::from_iter(0..fold.fitted.len()));
    let predict = |classes: &Vec<usize>| {
        progress.check()?;
        let labels = Labels::new(fold.fitted.iter().map(|&sample| names[classes[sample]].as_str()));
        let Kernels { train, test } = &*kernels_for(&labels)?;
        let fit = QuickFit::new(train, Some(&labels), &rows, test, params, fold.seed);
        let in_study = |class: Option<usize>| names.binary_search(&labels.names()[class?]).ok();
        progress.advance(1);
        Ok(fit.predict(params.label_rule).into_iter().map(in_study).collect())
    };
    labellings.par_iter().map(predict).collect()
}

fn blended_kernels(input: RefitInput) -> Result<KernelMaker<'static>, Fault> {
    let RefitInput { view_names, dataset, fold, settings, distances, among, .. } = input;
    let dataset = &Dataset::new(dataset.contents.clone(), None, None);
    let blend = &Blend::fit(view_names, dataset, fold, settings, among);
    let trial = Trial { dataset, fold, settings, blend, distances };
    let basis = trial.basis(&|fit| trial.fit_gram(fit))?;
    let (train, test) = (basis.training_set().kernel, basis.held_out(&fold.split.test).samples);
    let kernels = Arc::new(Kernels { train, test });
    Ok(Box::new(move |_| Ok(Arc::clone(&kernels))))
}

fn whitened_kernels(input: RefitInput, space_input: SpaceInput) -> KernelMaker<'static> {
    let (fold, bandwidth) = (input.fold, input.settings.bandwidth);
    let space = FittedSpace::fit(space_input, input.dataset, fold, None);
    let [among, tested] = [&fold.fitted, &fold.split.test].map(|samples| {
        let rows = space.rows(space_input, samples.clone());
        SpaceRows::select(&[&rows], &fold.fitted, samples, &fold.fitted)
    });
    let scatter = Scatter::new(&among);
    Box::new(move |labels| {
        let whitening =
            scatter.clone().and_then(|scatter| scatter.into_whitening(labels.classes()));
        let map = GramMap::euclidean(&among, whitening.map(Arc::new), bandwidth)
            .map_err(|error| Fault::in_setting(Setting::Bandwidth, error))?;
        let test = NewSamples::new(map.transform(tested.clone()).view());
        Ok(Arc::new(Kernels { train: map.train_kernel(&among), test }))
    })
}
