//! Learns each trial's dictionary.

use std::sync::Arc;

use nnksc_coding::{Dictionary, Learned, Params};
use nnksc_config::{Chosen, Key, KeyValues, ParamKeys, as_text};
use nnksc_core::{Digest, Result};
use nnksc_estimator::Choices;
use nnksc_eval::{Selected, Tunable, TuneScore, Tuned};
use nnksc_modelfile::ModelFile;
use nnksc_store::Recipe;
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline, Trained, Trial, seed_digest};
use crate::cache::{Part, Stored, WithKeys};
use crate::stage::Stage;

pub(super) const REVISION: u32 = 3;

/// The names in a recipe of two settings that follow from several keys.
const SIZE: &str = "atoms (in a class, if labelled)";
const LABEL_WEIGHT: &str = "atoms · model.alpha + model.beta";

impl Pipeline<'_> {
    fn train_recipe(&self, trial: &Trial) -> Recipe {
        let params = &trial.manifest.estimator.params;
        let mut recipe = self.with_training(Recipe::new(Stage::Train, REVISION), trial, params);
        if self.study.landmarks.is_some() {
            let extra = [&trial.fold.extra_train, &trial.fold.extra_tune]
                .map(|rows| [self.distances_digest(trial, rows), self.labels_digest(rows)]);
            recipe = recipe.input("rows beside the landmarks", Digest::of_digests(extra.concat()));
        }
        let Tunable { size, sparsity, label_weight } = self.steps(trial).tunable();
        let open = [(size, "size"), (sparsity, "sparsity"), (label_weight, "label weight")];
        let open: Vec<_> =
            open.into_iter().filter_map(|(is_open, name)| is_open.then_some(name)).collect();
        if !open.is_empty() {
            recipe = recipe
                .setting("left to choose", open.join(", "))
                .input("inner folds", self.inner_folds_digest(trial.fold));
        }
        recipe
    }

    /// Adds all that a method on the kernel may see of a trial, and its parameters.
    pub(super) fn with_training(&self, recipe: Recipe, trial: &Trial, params: &Params) -> Recipe {
        let recipe = self
            .with_tuning(recipe, trial)
            .optional("iterations", self.steps(trial).fixed_iterations())
            .input("seed", seed_digest(trial.fold))
            .input("Gram matrix", Digest::of_digests(trial.grams));
        self.with_params(self.with_warm_start(recipe, trial), trial, params)
    }

    /// Adds the tune rows, and the labels of all rows that are not tested.
    pub(super) fn with_tuning(&self, recipe: Recipe, trial: &Trial) -> Recipe {
        let fold = trial.fold;
        let labels =
            [&fold.split.train, fold.tune(), &fold.fitted].map(|rows| self.labels_digest(rows));
        recipe
            .input("tune distances", self.distances_digest(trial, fold.tune()))
            .input("labels", Digest::of_digests(labels))
    }

    /// The test recordings are taken out of the atoms of a warm start, so they are in its key.
    fn with_warm_start(&self, recipe: Recipe, trial: &Trial) -> Recipe {
        let Some(models) = &self.warm_models else { return recipe };
        let tested =
            trial.fold.split.test.iter().map(|&sample| self.study.dataset.contents[sample]);
        recipe
            .setting(Key::WARM_CLASSES.name(), serde_json::json!(trial.manifest.warm_classes))
            .input("warm start", Digest::of_digests(models.digests.iter().copied().chain(tested)))
    }

    /// The size and the label weights enter as what they come to in each class. So settings that
    /// add up to the same share one training.
    fn with_params(&self, recipe: Recipe, trial: &Trial, params: &Params) -> Recipe {
        let groups_of = |rows: &[usize]| {
            params.resolve(rows.len(), self.study.dataset.labels_of(rows).as_ref()).groups
        };
        let groups = trial.fold.gram_rows().map(groups_of).concat();
        let ParamKeys { size, label_weight, others } = ParamKeys::new(params);
        let recipe = recipe
            .with_keys(others)
            .setting(SIZE, listed(groups.iter().map(|group| group.atoms as f64)))
            .setting(LABEL_WEIGHT, listed(groups.iter().map(|group| group.label_weight)));
        let origins = [(SIZE, &size), (LABEL_WEIGHT, &size), (LABEL_WEIGHT, &label_weight)];
        origins
            .into_iter()
            .fold(recipe, |recipe, (setting, keys)| with_origins(recipe, setting, keys))
    }

    pub fn train<'t>(&self, trials: Vec<Trial<'t>>) -> Result<Vec<Trained<'t>>, Halt> {
        let parts = trials.iter().map(|trial| Part {
            recipe: self.train_recipe(trial),
            group: trial.kernel_group(),
            steps: trial.manifest.estimator.params.restarts as u64,
            work: self.training_work(trial.manifest, trial.fold),
        });
        let models = self.obtain(
            parts,
            Arc::new,
            || self.load_for_training(),
            |warm_start, part| {
                let trial = &trials[part];
                let (data, _) = self
                    .steps(trial)
                    .training_data(&|fit| self.gram_map(trial, fit), warm_start)?;
                Ok(data)
            },
            |data, part| Ok(self.steps(&trials[part]).train(data, self.cache.progress)),
        )?;
        Ok(trials.into_iter().zip(models).map(|(trial, model)| Trained { trial, model }).collect())
    }

    fn choices(&self, trained: &Trained) -> Choices {
        Choices::new(
            &self.study.samples.training_input(None),
            self.steps(&trained.trial),
            trained.selected(),
        )
    }

    /// What each trial chose. There is nothing where the manifest leaves nothing to choose.
    pub fn chosen(&self, trained: &[Trained]) -> Vec<Chosen> {
        trained.iter().filter_map(|trained| Chosen::new(&self.choices(trained))).collect()
    }

    /// Gathers all that one trial's model needs to stand alone.
    pub fn model_file(&self, trained: &Trained) -> Result<ModelFile> {
        let basis = self.basis(&trained.trial)?;
        let mut estimator =
            self.study.samples.training_input(None).estimator(basis, trained.selected())?;
        self.study.add_labeller(&mut estimator, trained.trial.fold, self.cache.progress)?;
        Ok(self.study.model_file(estimator, &self.choices(trained)))
    }
}

/// Notes the keys that a setting follows from, so that `plan` can name the one that changed.
fn with_origins(recipe: Recipe, setting: &str, keys: &KeyValues) -> Recipe {
    keys.iter().fold(recipe, |recipe, (key, value)| recipe.origin(setting, key, as_text(value)))
}

/// One number where all are equal, as they usually are.
fn listed(values: impl Iterator<Item = f64>) -> String {
    let mut values: Vec<_> = values.map(|value| value.to_string()).collect();
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    values.join("/")
}

/// The values are the atoms' weights, one atom after another.
#[derive(Serialize, Deserialize)]
pub struct Header {
    /// Each atom's samples, as positions among the fitted rows.
    atoms: Vec<Vec<usize>>,
    iterations: usize,
    converged: bool,
    tune_accuracy: Option<f64>,
    tune_reconstruction_error: Option<f64>,
    #[serde(default)]
    tune_errors: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chosen: Option<StoredChoice>,
}

/// The share of atoms, T and β that cross-validation settled on.
#[derive(Serialize, Deserialize)]
struct StoredChoice(Option<f64>, usize, f64);

impl Stored for Selected {
    const STAGE: Stage = Stage::Train;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let Learned { dictionary, iterations, converged, tune_errors } = &self.learned;
        let samples = |atom: &Vec<(usize, f64)>| atom.iter().map(|&(sample, _)| sample).collect();
        let header = Header {
            atoms: dictionary.atoms.iter().map(samples).collect(),
            iterations: *iterations,
            converged: *converged,
            tune_errors: tune_errors.clone(),
            tune_accuracy: self.score.accuracy,
            tune_reconstruction_error: self.score.reconstruction_error,
            chosen: self
                .tuned
                .map(|tuned| StoredChoice(tuned.atom_share, tuned.sparsity, tuned.beta)),
        };
        (header, dictionary.atoms.iter().flatten().map(|&(_, weight)| weight).collect())
    }

    fn decode(header: Header, values: Vec<f64>) -> Option<Self> {
        let Header { atoms, iterations, converged, tune_errors, chosen, .. } = header;
        let mut weights = values.into_iter();
        let weighted = |samples: Vec<usize>| {
            samples.into_iter().map(|sample| Some((sample, weights.next()?))).collect()
        };
        let dictionary =
            Dictionary { atoms: atoms.into_iter().map(weighted).collect::<Option<_>>()? };
        Some(Self {
            learned: Learned { dictionary, iterations, converged, tune_errors },
            score: TuneScore {
                accuracy: header.tune_accuracy,
                reconstruction_error: header.tune_reconstruction_error,
            },
            tuned: chosen.map(|StoredChoice(atom_share, sparsity, beta)| Tuned {
                atom_share,
                sparsity,
                beta,
            }),
        })
    }
}
