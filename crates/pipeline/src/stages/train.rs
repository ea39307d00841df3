use std::sync::Arc;

use nnksc_coding::{AtomGroup, Dictionary, Learned, Params};
use nnksc_core::Result;
use nnksc_eval::{Selected, TrainingData, Tunable, TuneScore, Tuned, train_dictionary};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use super::gram::Grams;
use super::split;
use crate::cache::{Keyed, Part, Stored};
use crate::manifest::keys::{LABEL_RULE, START, name_of};
use crate::run::{Pipeline, Trial};
use crate::stage::Stage;

pub(super) const REVISION: u32 = 3;
const SIZE: &str = "atoms (in a class, if labelled)";
const WEIGHT: &str = "atoms · model.alpha + model.beta";

/// Trials that share a training share its memory too.
pub(crate) type Model = Arc<Keyed<Selected>>;

impl Pipeline<'_> {
    pub fn train_recipe(&self, trial: Trial, grams: Grams) -> Recipe {
        let recipe = self.with_course(Recipe::new(Stage::Train, REVISION), trial, grams);
        let recipe = self.with_extra_rows(self.with_lenders(recipe, trial), trial);
        let (recipe, open) =
            (self.with_model_settings(recipe, trial), self.study.open(trial.manifest));
        match open == Tunable::default() {
            true => recipe,
            false => recipe
                .setting("left to choose", format!("{open:?}"))
                .input("inner folds", self.study.inner_digest(trial.fold)),
        }
    }

    fn with_extra_rows(&self, recipe: Recipe, Trial { fold, blend, .. }: Trial) -> Recipe {
        let digests = fold.crowd.iter().flat_map(|rows| {
            [
                self.distances.fingerprint(blend, rows),
                split::digest_of(self.study.labels_of(rows).as_ref()),
            ]
        });
        match self.study.landmarks {
            Some(_) => recipe.input("rows beside the landmarks", Digest::of_digests(digests)),
            None => recipe,
        }
    }

    /// Adds all that a method may see of a trial.
    pub fn with_course(&self, recipe: Recipe, trial: Trial, grams: Grams) -> Recipe {
        self.with_tuning(recipe, trial)
            .input("seed", trial.seed_digest())
            .input("Gram matrix", Digest::of_digests(grams))
    }

    /// Adds the tune rows, and the labels of all rows that are not tested.
    pub fn with_tuning(&self, recipe: Recipe, Trial { fold, blend, .. }: Trial) -> Recipe {
        let labels = [&fold.split.train, fold.tune(), &fold.fitted]
            .map(|rows| split::digest_of(self.study.labels_of(rows).as_ref()));
        recipe
            .input("tune distances", self.distances.fingerprint(blend, fold.tune()))
            .input("labels", Digest::of_digests(labels))
    }

    /// α and β enter as the weights that they add up to, so equal sums share one training.
    pub fn with_model_settings(&self, recipe: Recipe, trial: Trial) -> Recipe {
        #[rustfmt::skip]
        let Params {
            sparsity, min_gain, lambda, shrink_own_class, max_iterations, restarts, label_rule,
            starts_clustered,
            // These five are in the groups, and no key sets the last.
            alpha, beta, atoms_per_class, atom_share: _, atoms: _, signed: _,
        } = trial.manifest.model;
        let groups = self.atom_groups(trial);
        self.with_size(recipe, trial)
            .setting(WEIGHT, listed(groups.iter().map(|g| g.label_weight)))
            .origin(WEIGHT, "model.alpha", alpha)
            .origin(WEIGHT, "model.beta", beta)
            .origin(WEIGHT, "model.atoms_per_class", atoms_per_class)
            .setting("model.sparsity", sparsity)
            .setting("model.min_gain", min_gain)
            .setting("model.lambda", lambda)
            .setting("model.shrink_own_class", shrink_own_class)
            .setting("model.max_iterations", max_iterations)
            .setting("model.restarts", restarts)
            .setting("model.start", name_of(&START, starts_clustered))
            .setting("model.label_rule", name_of(&LABEL_RULE, label_rule))
    }

    pub fn with_size(&self, recipe: Recipe, trial: Trial) -> Recipe {
        let Params { atoms_per_class, atom_share, atoms, .. } = trial.manifest.model;
        recipe
            .setting(SIZE, listed(self.atom_groups(trial).iter().map(|g| g.atoms as f64)))
            .origin(SIZE, "model.atoms_per_class", atoms_per_class)
            .origin(
                SIZE,
                "model.atom_share",
                atom_share.map_or("none".to_owned(), |own| own.to_string()),
            )
            .origin(SIZE, "model.atoms", atoms.map_or("none".to_owned(), |atoms| atoms.to_string()))
    }

    /// Those of the train rows, and then those of the fitted rows.
    fn atom_groups(&self, trial: Trial) -> Vec<AtomGroup> {
        let groups = |rows: &[usize]| {
            trial.manifest.model.resolve(rows.len(), self.study.labels_of(rows).as_ref()).groups
        };
        trial.gram_rows().into_iter().flat_map(groups).collect()
    }

    pub fn run_train(&self, trials: &[Trial], grams: &[Grams]) -> Result<Vec<Model>> {
        let parts = trials.iter().zip(grams).map(|(&trial, &grams)| Part {
            recipe: self.train_recipe(trial, grams),
            group: trial.kernel_group(grams),
            steps: trial.manifest.model.restarts as u64,
        });
        self.cache.obtain_all(
            self.job(parts),
            Arc::new,
            || self.distances.loaded().inspect(|_| self.compare_lenders()),
            |views, index| {
                let (course, basis) = self.course(views, trials[index])?;
                Ok(TrainingData { extra: basis.others(trials[index].fold), ..course })
            },
            |course, index| {
                let Trial { fold, manifest, .. } = trials[index];
                let open = self.study.open(manifest);
                let inner = (open != Tunable::default())
                    .then(|| self.study.cross_validation(fold))
                    .flatten();
                let chosen = inner.map(|inner| inner.choose(course.fitted(), manifest.model, open));
                let tuned = chosen.map(|Params { atom_share, sparsity, beta, .. }| Tuned {
                    atom_share,
                    sparsity,
                    beta,
                });
                let params = chosen.unwrap_or(manifest.model);
                Ok(Selected {
                    tuned,
                    ..train_dictionary(course, &params, fold.seed, self.cache.progress)
                })
            },
        )
    }
}

/// One number where all are equal, as they usually are.
fn listed(values: impl Iterator<Item = f64>) -> String {
    let values: Vec<_> = values.map(|value| value.to_string()).collect();
    if values.iter().all(|value| *value == values[0]) {
        values[0].clone()
    } else {
        values.join("/")
    }
}

/// The values are the atoms' weights, one atom after another.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// Each atom's samples, as positions among the fitted rows.
    atoms: Vec<Vec<usize>>,
    iterations: usize,
    converged: bool,
    tune_accuracy: Option<f64>,
    tune_reconstruction_error: Option<f64>,
    #[serde(default)]
    tune_errors: Vec<f64>,
    /// The share of atoms, T and β that cross-validation settled on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chosen: Option<(Option<f64>, usize, f64)>,
}

impl Stored for Selected {
    const STAGE: Stage = Stage::Train;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let Learned { dictionary, iterations, converged, tune_errors } = &self.learned;
        let header = Header {
            atoms: dictionary.atoms.iter().map(|atom| atom.iter().map(|a| a.0).collect()).collect(),
            iterations: *iterations,
            converged: *converged,
            tune_errors: tune_errors.clone(),
            tune_accuracy: self.score.accuracy,
            tune_reconstruction_error: self.score.reconstruction_error,
            chosen: self.tuned.map(|own| (own.atom_share, own.sparsity, own.beta)),
        };
        (header, dictionary.atoms.iter().flatten().map(|&(_, weight)| weight).collect())
    }

    fn decode(header: Header, values: Vec<f64>) -> Option<Self> {
        let Header {
            atoms,
            iterations,
            converged,
            tune_accuracy,
            tune_reconstruction_error,
            chosen,
            tune_errors,
        } = header;
        let mut weights = values.into_iter();
        let atom =
            |samples: Vec<usize>| samples.into_iter().map(|s| Some((s, weights.next()?))).collect();
        let dictionary = Dictionary { atoms: atoms.into_iter().map(atom).collect::<Option<_>>()? };
        let score =
            TuneScore { accuracy: tune_accuracy, reconstruction_error: tune_reconstruction_error };
        let tuned = chosen.map(|(atom_share, sparsity, beta)| Tuned { atom_share, sparsity, beta });
        Some(Self {
            learned: Learned { dictionary, iterations, converged, tune_errors },
            score,
            tuned,
        })
    }
}
