//! The permutation test's part of the evaluate stage.

use std::sync::OnceLock;

use nnksc_config::{Describe, Key};
use nnksc_core::{Digest, DistanceRows, Result};
use nnksc_estimator::{Fold, RefitInput, SpaceInput, Stream, refit};
use nnksc_scores::{PermutationTest, Series};
use nnksc_store::Recipe;
use nnksc_study::locate;
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline, seed_digest};
use super::split::digest_of_labels;
use super::{space, train};
use crate::cache::{HeaderOnly, Keyed, Part, WithKeys};
use crate::stage::Stage;

const REVISION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
struct Significance {
    p_value: f64,
}

impl HeaderOnly for Significance {
    const STAGE: Stage = Stage::Evaluate;
}

impl Pipeline<'_> {
    /// The p of the study's model against chance, if the manifest asks for it.
    pub(super) fn permutation_p_value(&self, model: &Series) -> Result<Option<f64>, Halt> {
        let manifest = self.study.manifest();
        let (Some(sampling), permutations @ 1..) = (&model.sampling, manifest.permutations) else {
            return Ok(None);
        };
        let seed = Stream::Permuting.seed(manifest.protocol.seed, 0);
        let test = PermutationTest { sampling, permutations, seed };
        if !sampling.is_cross_validated {
            return Ok(Some(test.p_value_of_fixed_split(&model.splits)));
        }

        // Which views the splits dropped depends on the true labels, so the test takes them all.
        self.distances.views.adopt_all();
        self.distances.complete()?;
        let folds = self.study.unstratified_folds();
        let steps = ((permutations + 1) * folds.len()) as u64;
        let part = Part {
            steps,
            work: self.permutations_work(),
            ..Part::alone(self.permutations_recipe(&test, &folds))
        };
        let matrices = OnceLock::new();
        let p_values = self.obtain(
            std::iter::once(part),
            |stored: Keyed<Significance>| stored.value.p_value,
            || {
                let read = self.distances.views.loaded()?.for_training()?;
                Ok(matrices.get_or_init(|| read))
            },
            |matrices, _| Ok(matrices),
            |matrices, _| {
                let among = |view: usize, rows: &[usize]| matrices[view].select(rows, rows);
                let tested = Vec::from_iter(folds.iter().flat_map(|fold| fold.split.test.clone()));
                let p_value =
                    test.p_value(&tested, |labellings| self.refit_all(&folds, &among, labellings))?;
                Ok(Significance { p_value })
            },
        )?;
        Ok(p_values.first().copied())
    }

    /// For each labelling, gives the answers of one fold after another.
    fn refit_all(
        &self,
        folds: &[Fold],
        among: &dyn Fn(usize, &[usize]) -> DistanceRows,
        labellings: &[Vec<usize>],
    ) -> Result<Vec<Vec<Option<usize>>>> {
        let manifest = self.study.manifest();
        let mut answers = vec![Vec::new(); labellings.len()];
        for fold in folds {
            let refit_in = |space: Option<SpaceInput>| {
                let input = RefitInput {
                    view_names: &self.study.samples.views.names,
                    dataset: &self.study.dataset,
                    fold,
                    settings: &manifest.estimator,
                    distances: self,
                    among,
                    space,
                };
                refit(input, labellings, self.cache.progress)
            };
            let of_fold = match self.study.samples.has_space() {
                true => self.with_space_input(|space| refit_in(Some(space))),
                false => refit_in(None),
            };
            let of_fold = of_fold.map_err(|fault| locate(fault, &[], &[], manifest))?;
            answers.iter_mut().zip(of_fold).for_each(|(all, more)| all.extend(more));
        }
        Ok(answers)
    }

    fn permutations_recipe(&self, test: &PermutationTest, folds: &[Fold]) -> Recipe {
        let (samples, settings) = (&self.study.samples, &self.study.manifest().estimator);
        let (names, sampling) = (&samples.views.names, test.sampling);
        let distances = self.distances.views.fingerprint_of(
            0..names.len(),
            &Vec::from_iter(0..samples.count()),
            Digest::of_texts(names.iter().map(String::as_str)),
        );
        let blocks = [&sampling.units, &sampling.takes, &sampling.bouts];
        let of_fold = |fold: &Fold| {
            [
                Digest::of_counts(&fold.fitted),
                Digest::of_counts(&fold.split.test),
                seed_digest(fold),
            ]
        };
        Recipe::new(Stage::Evaluate, REVISION)
            .setting(Key::PERMUTATIONS.name(), test.permutations)
            .setting(Key::WEIGHTS.name(), serde_json::json!(settings.view_weights()))
            .setting("training", train::REVISION)
            .optional("space", samples.has_space().then_some(space::REVISION))
            .with_keys(settings.bandwidth.describe())
            .with_keys(settings.params.describe())
            .input("distances", distances)
            .input("labels", digest_of_labels(Some(&sampling.labels)))
            .input("groups", Digest::of_digests(blocks.map(|numbers| Digest::of_counts(numbers))))
            .input("folds", Digest::of_digests(folds.iter().flat_map(of_fold)))
    }
}
