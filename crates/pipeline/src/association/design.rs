//! Generates a set, fits each method and scores it, over several seeds and through the cache.

use std::sync::Arc;

use ndarray::{Array1, Array2};
use nnksc_associate::{Associator, Scaling, arm};
use nnksc_core::{Error, Result, Seed};
use nnksc_store::Recipe;

use super::experiment::{Experiment, ExperimentRow};
use super::fit::{fit, scaled};
use super::scores::Scores;
use crate::cache::{Cache, Job, Keyed, Part, Stored, Values};
use crate::manifest::association::{Generated, METHODS, Method, SETS};
use crate::manifest::keys::name_of;
use crate::manifest::{Manifest, Settings};
use crate::stage::Stage;

const REVISION: u32 = 1;
const SEEDS: usize = 5;
/// A fit can hold a kernel matrix of 300 MB.
const AT_ONCE: usize = 8;

/// A method, and the number of a seed.
type Trial = (Method, usize);

pub(super) struct Design<'a> {
    manifest: &'a Manifest,
    pub set: Generated,
    count: usize,
    pub methods: Vec<Method>,
    pub seeds: usize,
}

impl<'a> Design<'a> {
    pub fn new(manifest: &'a Manifest) -> Result<Self> {
        let settings = &manifest.association;
        let set = settings.data.ok_or_else(|| {
            Error::new("no set is named", "set association.data").in_file(&manifest.path)
        })?;
        if let Some(place) = manifest.written_at("association.columns") {
            return Err(
                Error::new("association.columns is for your own table", "remove it").at(place)
            );
        }
        let usual =
            if let Generated::Planar(own) = set { own.usual_count() } else { arm::USUAL_COUNT };
        let methods = if settings.methods.is_empty() {
            vec![Method::Full, Method::Reduced, Method::Ngpca]
        } else {
            settings.methods.clone()
        };
        Ok(Self {
            manifest,
            set,
            count: settings.patterns.unwrap_or(usual),
            methods,
            seeds: manifest.protocol.repeats.unwrap_or(SEEDS),
        })
    }

    pub fn outcome(&self, cache: &Cache, results: Vec<ExperimentRow>) -> Experiment {
        Experiment {
            data: name_of(&SETS, self.set),
            patterns: self.count,
            stages: cache.reports(),
            results,
        }
    }

    pub fn seed(&self, stage: Stage, number: usize) -> Seed {
        Seed(self.manifest.protocol.seed).derive(stage as usize).derive(number)
    }

    /// Method by method.
    pub fn trials(&self) -> impl Iterator<Item = Trial> {
        self.methods.iter().flat_map(|&method| (0..self.seeds).map(move |seed| (method, seed)))
    }

    pub fn data_recipe(&self, seed: usize) -> Recipe {
        let recipe = Recipe::new(Stage::Ingest, REVISION)
            .setting("association.data", name_of(&SETS, self.set));
        recipe
            .setting("association.patterns", self.count)
            .setting("seed", self.seed(Stage::Ingest, seed).0)
    }

    pub fn fit_recipe(&self, (method, seed): Trial) -> Recipe {
        let kernel = ["association.kernel", "association.solver"];
        let keys = match method {
            Method::Full => {
                [&kernel[..], &["association.sigma", "association.components"]].concat()
            }
            Method::Reduced => {
                [&kernel[..], &["association.sigma", "association.components", "reduced."]].concat()
            }
            Method::Chosen => [&kernel[..], &["reduced.centres"]].concat(),
            Method::Ngpca => vec!["ngpca."],
            Method::Nearest => Vec::new(),
        };
        let recipe = Recipe::new(Stage::Train, REVISION)
            .setting("method", name_of(&METHODS, method))
            .setting("association.scale", self.scales());
        self.manifest.with_settings(recipe, &keys).input("patterns", self.data_recipe(seed).key())
    }

    pub fn score_recipe(&self, trial: Trial) -> Recipe {
        let start =
            matches!(trial.0, Method::Full | Method::Reduced).then_some("association.start");
        self.manifest
            .with_settings(Recipe::new(Stage::Evaluate, REVISION), start.as_slice())
            .input("association", self.fit_recipe(trial).key())
    }

    fn scales(&self) -> bool {
        self.manifest.association.scales.unwrap_or(self.set == Generated::Arm)
    }

    /// The chosen settings include the start.
    pub fn start(&self, method: Method) -> nnksc_associate::Start {
        if method == Method::Chosen { Default::default() } else { self.manifest.association.start }
    }

    /// Also gives the models, method by method.
    pub fn run(
        &self,
        cache: &Cache,
        until: Stage,
    ) -> Result<(Vec<ExperimentRow>, Vec<Arc<Associator>>)> {
        cache.commit()?;
        let patterns = obtain(cache, (0..self.seeds).map(|seed| self.data_recipe(seed)), |seed| {
            Ok(Patterns(match self.set {
                Generated::Planar(own) => own.generate(self.count, self.seed(Stage::Ingest, seed)),
                Generated::Arm => arm::generate(self.count, self.seed(Stage::Ingest, seed)),
            }))
        })?;
        if until < Stage::Train {
            return Ok(Default::default());
        }
        let fit_all = |trials: &[Trial], full: &[Arc<Associator>]| {
            obtain(cache, trials.iter().map(|&own| self.fit_recipe(own)), |at| {
                let ((method, seed), own) = (trials[at], patterns[trials[at].1].0.view());
                // The planar sets stay where the thesis has them, which a start from zero can tell.
                let unmoved = Scaling {
                    means: Array1::zeros(own.ncols()),
                    scales: Array1::ones(own.ncols()),
                };
                let bare =
                    scaled(own, if self.scales() { Scaling::fit(own, true) } else { unmoved });
                fit(
                    method,
                    full.get(seed).map_or(&bare, |own| own),
                    self.manifest,
                    self.seed(Stage::Train, seed),
                )
            })
        };
        let needs_full =
            self.methods.iter().any(|own| [Method::Full, Method::Reduced].contains(own));
        let full = fit_all(
            &Vec::from_iter(
                (0..self.seeds).filter(|_| needs_full).map(|seed| (Method::Full, seed)),
            ),
            &[],
        )?;
        let trials: Vec<_> = self.trials().collect();
        let others = fit_all(
            &Vec::from_iter(trials.iter().copied().filter(|own| own.0 != Method::Full)),
            &full,
        )?;
        let mut others = others.into_iter();
        let models: Vec<_> = trials
            .iter()
            .filter_map(|own| {
                if own.0 == Method::Full { Some(full[own.1].clone()) } else { others.next() }
            })
            .collect();
        if until < Stage::Evaluate {
            return Ok(Default::default());
        }
        let scores = obtain(cache, trials.iter().map(|&own| self.score_recipe(own)), |at| {
            Ok(Scores::of(
                &models[at],
                self.set,
                self.start(trials[at].0),
                self.seed(Stage::Evaluate, trials[at].1),
            ))
        })?;
        let rows = self.methods.iter().zip(scores.chunks(self.seeds)).map(|(&method, own)| {
            ExperimentRow {
                settings: Settings::new(),
                method: name_of(&METHODS, method),
                seeds: self.seeds,
                scores: Scores::median(&Vec::from_iter(own.iter().map(|own| Scores::clone(own)))),
            }
        });
        Ok((rows.collect(), models))
    }
}

fn obtain<T: Stored + Sync>(
    cache: &Cache,
    recipes: impl Iterator<Item = Recipe>,
    compute: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<Arc<T>>> {
    let job = Job {
        parts: recipes.map(Part::alone).collect(),
        at_once: AT_ONCE.max(rayon::current_num_threads()),
        shares_at_once: usize::MAX,
    };
    let compute = |(): &(), at| compute(at).inspect(|_| cache.progress.advance(1));
    cache.timed(T::STAGE, || {
        cache.obtain_all(
            job,
            |own: Keyed<T>| Arc::new(own.value),
            || Ok(()),
            |(), _| Ok(()),
            compute,
        )
    })
}

pub(super) struct Patterns(Array2<f64>);

impl Stored for Patterns {
    const STAGE: Stage = Stage::Ingest;
    type Header = (usize, usize);

    fn encode(&self) -> ((usize, usize), Vec<f64>) {
        (self.0.dim(), self.0.iter().copied().collect())
    }

    fn decode((rows, columns): (usize, usize), values: Vec<f64>) -> Option<Self> {
        Values(&values).matrix(rows, columns).map(Self)
    }
}
