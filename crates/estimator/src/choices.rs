//! What one trial chose from its training data.

use nnksc_eval::Selected;

use crate::input::{SampleData, TrainingInput};
use crate::reliance::Grounds;
use crate::trial::Trial;

/// Each part is empty where the settings left nothing to choose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub view_names: Vec<String>,
    /// Each view's weight, and the same before the negligible ones were dropped.
    pub weights: Vec<f64>,
    pub learned_weights: Vec<f64>,
    pub sigma_scale: Option<f64>,
    pub atom_share: Option<f64>,
    pub sparsity: Option<usize>,
    pub beta: Option<f64>,
    /// What the default model tells the classes apart by.
    pub grounds: Option<Grounds>,
}

impl Choices {
    pub fn new(input: &TrainingInput, trial: Trial, trained: &Selected) -> Self {
        let tunable = trial.tunable();
        let params = trained.params(&trial.settings.params);
        Self {
            view_names: input.view_names[..trial.blend.weights.len()].to_vec(),
            weights: trial.blend.weights.clone(),
            learned_weights: trial.blend.learned.clone(),
            sigma_scale: trial.blend.sigma_scale,
            atom_share: params.atom_share.filter(|_| tunable.size),
            sparsity: tunable.sparsity.then_some(params.sparsity),
            beta: tunable.label_weight.then_some(params.beta),
            grounds: grounds(input, trial),
        }
    }
}

fn grounds(input: &TrainingInput, trial: Trial) -> Option<Grounds> {
    let SampleData::Recordings { preprocessor, channels, .. } = &input.data else { return None };
    let id_of = |reference: usize| input.ids[trial.fold.fitted[reference]].to_owned();
    Some(trial.blend.reliance.as_ref()?.in_words(channels, preprocessor.standard.rate, id_of))
}
