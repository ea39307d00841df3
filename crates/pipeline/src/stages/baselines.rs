//! The baselines' part of the evaluate stage. Each is fitted and scored in one step, under a key
//! that holds only what it depends on, so that a sweep over α computes most of them once.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use nnksc_core::Result;
use nnksc_eval::baselines::{BaselineTask, LabelledDistances, Settings, nearest_neighbours};
use nnksc_eval::{Assessment, HeldOut, TrainingData};
use nnksc_gram::GramMap;
use nnksc_store::{Digest, Recipe};

use super::distance::Views;
use super::gram::Grams;
use super::train;
use crate::cache::{Keyed, Part};
use crate::results::Figures;
use crate::run::{Pipeline, Trial};
use crate::stage::Stage;

const REVISION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Baseline {
    LcKksvd,
    Knn,
    KernelKmeans,
    AffinityPropagation,
    KernelPca,
}

impl Baseline {
    pub const ALL: [Self; 5] =
        [Self::LcKksvd, Self::Knn, Self::KernelKmeans, Self::AffinityPropagation, Self::KernelPca];

    pub fn name(self) -> &'static str {
        ["lc-kksvd", "knn", "kernel-kmeans", "affinity-propagation", "kernel-pca"][self as usize]
    }
}

/// What a baseline is given, and the samples that it is asked about.
#[expect(clippy::large_enum_variant, reason = "one is alive for each split, beside its matrices")]
enum Material {
    Distances { tune: LabelledDistances, asked: LabelledDistances },
    Kernels { course: TrainingData, asked: HeldOut, map: GramMap },
}

impl Pipeline<'_> {
    /// `None` when the baseline needs `grams`, and they are not known.
    pub fn baseline_recipe(
        &self,
        baseline: Baseline,
        trial: Trial,
        grams: Option<Grams>,
    ) -> Option<Recipe> {
        let Settings { neighbours, svm_c, damping, max_iterations } =
            trial.manifest.baseline_settings;
        let recipe = Recipe::new(Stage::Evaluate, REVISION).setting("baseline", baseline.name());
        let recipe = self.with_test(recipe, trial);
        let on_kernels = || Some(self.with_course(recipe.clone(), trial, grams?));
        let iterative = || Some(on_kernels()?.optional("baselines.max_iterations", max_iterations));
        let into_svm =
            || Some(self.with_size(iterative()?, trial).setting("baselines.svm_c", svm_c));
        Some(match baseline {
            Baseline::Knn => {
                let rows =
                    trial.gram_rows().map(|rows| self.distances.fingerprint(trial.blend, rows));
                self.with_tuning(recipe, trial)
                    .input("training distances", Digest::of_digests(rows))
                    .setting("baselines.neighbours", neighbours)
            }
            Baseline::LcKksvd => {
                self.with_model_settings(on_kernels()?, trial).setting("training", train::REVISION)
            }
            Baseline::KernelKmeans => into_svm()?
                .setting("model.sparsity", trial.manifest.model.sparsity)
                .setting("model.restarts", trial.manifest.model.restarts),
            Baseline::AffinityPropagation => iterative()?.setting("baselines.damping", damping),
            Baseline::KernelPca => into_svm()?,
        })
    }

    /// For each baseline, the figures of the trials that ask for it, in their order.
    pub fn run_baselines(
        &self,
        trials: &[Trial],
        grams: &[Grams],
    ) -> Result<BTreeMap<Baseline, VecDeque<Figures>>> {
        let mut wanted = Vec::new();
        for (&trial, &grams) in trials.iter().zip(grams) {
            wanted
                .extend(trial.manifest.baselines.iter().map(|&baseline| (baseline, trial, grams)));
        }
        let parts = wanted.iter().map(|&(baseline, trial, grams)| {
            let recipe =
                self.baseline_recipe(baseline, trial, Some(grams)).expect("the grams are known");
            match baseline {
                Baseline::Knn => Part {
                    recipe,
                    group: Digest::of_digests([
                        trial.seed_digest(),
                        Digest::of_numbers(&trial.blend.factors),
                    ]),
                    steps: 1,
                },
                _ => Part { recipe, group: trial.kernel_group(grams), steps: 1 },
            }
        });
        let figures = self.cache.obtain_all(
            self.job(parts),
            |figures: Keyed<Figures>| figures.value,
            || self.distances.loaded(),
            |views, index| {
                let (baseline, trial, _) = wanted[index];
                self.material(views, baseline, trial, &trial.fold.split.test)
            },
            |material, index| {
                let ((baseline, trial, _), start) = (wanted[index], Instant::now());
                let (verdict, map) = material.judge(baseline, trial);
                self.cache.account(Stage::Evaluate, |report| {
                    let seconds = report.baseline_seconds.entry(baseline.name()).or_default();
                    *seconds += start.elapsed().as_secs_f64();
                });
                self.cache.progress.advance(1);
                Ok(Figures::new(&verdict.scores, map))
            },
        )?;
        let mut by_baseline = BTreeMap::<_, VecDeque<_>>::new();
        for ((baseline, ..), figures) in wanted.iter().zip(figures) {
            by_baseline.entry(*baseline).or_default().push_back(figures);
        }
        Ok(by_baseline)
    }

    /// Fits a baseline afresh, and asks it about any samples.
    pub fn consult(&self, baseline: Baseline, trial: Trial, asked: &[usize]) -> Result<Assessment> {
        let material = self.material(self.distances.loaded()?, baseline, trial, asked)?;
        Ok(material.judge(baseline, trial).0)
    }

    fn material(
        &self,
        views: &Views,
        baseline: Baseline,
        trial: Trial,
        asked: &[usize],
    ) -> Result<Material> {
        if baseline != Baseline::Knn {
            let (course, basis) = self.course(views, trial)?;
            return Ok(Material::Kernels { course, asked: basis.held_out(asked), map: basis.map });
        }
        let labels = |rows| self.study.labels_of(rows).expect("baselines have labels");
        let lookup = |samples, training| LabelledDistances {
            distances: views.select(trial.blend, samples, training),
            trained: labels(training),
            truth: labels(samples),
        };
        let fold = trial.fold;
        Ok(Material::Distances {
            tune: lookup(fold.tune(), &fold.split.train),
            asked: lookup(asked, &fold.fitted),
        })
    }
}

impl Material {
    fn judge(
        &self,
        baseline: Baseline,
        Trial { fold, manifest, .. }: Trial,
    ) -> (Assessment, Option<&GramMap>) {
        let settings = manifest.baseline_settings;
        let (course, asked, map) = match self {
            Self::Kernels { course, asked, map } => (course, asked, map),
            Self::Distances { tune, asked } => {
                return (nearest_neighbours(settings.neighbours, tune, asked), None);
            }
        };
        let contest =
            BaselineTask { course, asked, params: &manifest.model, settings, seed: fold.seed };
        let verdict = match baseline {
            Baseline::LcKksvd => contest.lc_kksvd(),
            Baseline::KernelKmeans => contest.kernel_kmeans(),
            Baseline::AffinityPropagation => contest.affinity_propagation(),
            Baseline::KernelPca => contest.kernel_pca(),
            Baseline::Knn => unreachable!("it is given distances"),
        };
        (verdict, Some(map))
    }
}
