//! The steps from blended distances to a model, for one split under one set of settings.

use nnksc_coding::{NewSamples, Params};
use nnksc_core::{DistanceRows, Progress, Result};
use nnksc_eval::baselines::{Baseline, Evidence, LabelledDistances};
use nnksc_eval::{
    Assessment, ExtraSamples, HeldOut, Refit, Selected, TrainingData, TrainingSet, Tunable, Tuned,
    assess, train_dictionary, unseen_residuals,
};
use nnksc_gram::GramMap;
use nnksc_model::Model;

use crate::blend::Blend;
use crate::dataset::Dataset;
use crate::fault::{Fault, Setting};
use crate::fold::Fold;
use crate::settings::Settings;
use crate::warm::WarmDistances;

/// The distances among the samples, from memory or from a cache.
pub trait Distances: Sync {
    /// The columns are among a fold's fitted rows.
    fn blended(&self, blend: &Blend, rows: &[usize], columns: &[usize]) -> DistanceRows;
}

/// Gives the Gram map of some rows, by [`Trial::fit_gram`] or from a cache of its results.
pub type GramMaps<'a, E> = &'a dyn Fn(&[usize]) -> Result<GramMap, E>;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub dataset: &'a Dataset,
    pub fold: &'a Fold,
    pub settings: &'a Settings,
    pub blend: &'a Blend,
    pub distances: &'a dyn Distances,
}

/// Some training rows with their Gram map, which gives any sample's kernel values against them.
pub struct Basis<'a> {
    pub map: GramMap,
    rows: &'a [usize],
    trial: Trial<'a>,
}

impl<'a> Trial<'a> {
    pub fn distances(self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        self.distances.blended(self.blend, rows, columns)
    }

    pub fn fit_gram(self, rows: &[usize]) -> Result<GramMap, Fault> {
        GramMap::fit(&self.distances(rows, rows), self.blend.bandwidth(self.settings))
            .map_err(|error| Fault::in_setting(Setting::Bandwidth, error))
    }

    /// The basis of the rows that the final model is made of.
    pub fn basis<E>(self, maps: GramMaps<E>) -> Result<Basis<'a>, E> {
        Ok(Basis { map: maps(&self.fold.fitted)?, rows: &self.fold.fitted, trial: self })
    }

    /// All that the dictionary learns from, and the basis of the final model.
    pub fn training_data<E>(
        self,
        maps: GramMaps<E>,
        warm_start: Option<&WarmDistances>,
    ) -> Result<(TrainingData, Basis<'a>), E> {
        let (data, basis) = self.square_training_data(maps, warm_start)?;
        Ok((TrainingData { extra: basis.extra_samples(), ..data }, basis))
    }

    /// The same without the rows beside the landmarks.
    fn square_training_data<E>(
        self,
        maps: GramMaps<E>,
        warm_start: Option<&WarmDistances>,
    ) -> Result<(TrainingData, Basis<'a>), E> {
        let Self { dataset, fold, blend, .. } = self;
        let mut basis =
            Basis { map: maps(&fold.split.train)?, rows: &fold.split.train, trial: self };
        let warm_atoms = warm_start.map(|warm| warm.atoms(dataset, fold, blend, &basis.map));
        let mut data = TrainingData {
            train: basis.training_set(),
            tune: basis.held_out(fold.tune()),
            refit: None,
            warm_atoms: warm_atoms.unwrap_or_default(),
            extra: ExtraSamples::default(),
        };
        if let Some(positions) = fold.refit_positions() {
            basis = self.basis(maps)?;
            data.refit = Some(Refit { set: basis.training_set(), positions });
        }
        Ok((data, basis))
    }

    /// The parameters that cross-validation chooses, which are none without labels.
    pub fn tunable(self) -> Tunable {
        if self.dataset.labels.is_some() { self.settings.tunable } else { Tunable::default() }
    }

    /// Chooses the open parameters, and learns the dictionary.
    pub fn train(self, data: &TrainingData, progress: &dyn Progress) -> Selected {
        let (given, tunable) = (self.settings.params, self.tunable());
        let has_choice = tunable != Tunable::default();
        let inner = has_choice.then(|| self.fold.cross_validation(self.dataset)).flatten();
        let chosen = inner.map(|inner| inner.choose(data.fitted(), given, tunable));
        let tuned = chosen.map(|Params { atom_share, sparsity, beta, .. }| Tuned {
            atom_share,
            sparsity,
            beta,
        });
        let params = chosen.unwrap_or(given);
        Selected { tuned, ..train_dictionary(data, &params, self.fold.seed, progress) }
    }

    /// Codes, labels and scores some samples. `set` and `asked` come from [`Self::basis`].
    pub fn assess(self, set: &TrainingSet, trained: &Selected, asked: &HeldOut) -> Assessment {
        assess(set, &self.settings.params, trained, asked)
    }

    /// What a baseline learns from and is asked about, and the Gram map if it uses one.
    pub fn evidence<E>(
        self,
        baseline: Baseline,
        asked: &[usize],
        maps: GramMaps<E>,
        warm_start: Option<&WarmDistances>,
    ) -> Result<(Evidence, Option<GramMap>), E> {
        if baseline.needs_kernel() {
            let (data, basis) = self.square_training_data(maps, warm_start)?;
            return Ok((Evidence::Kernels { data, asked: basis.held_out(asked) }, Some(basis.map)));
        }
        let labels = |rows| self.dataset.labels_of(rows).expect("baselines are run with labels");
        let labelled = |samples, training| LabelledDistances {
            distances: self.distances(samples, training),
            trained: labels(training),
            truth: labels(samples),
        };
        let tune = labelled(self.fold.tune(), &self.fold.split.train);
        Ok((Evidence::Distances { tune, asked: labelled(asked, &self.fold.fitted) }, None))
    }
}

impl<'a> Basis<'a> {
    pub fn trial(&self) -> Trial<'a> {
        self.trial
    }

    pub fn training_set(&self) -> TrainingSet {
        let kernel = self.map.train_kernel(&self.trial.distances(self.rows, self.rows));
        TrainingSet { kernel, labels: self.trial.dataset.labels_of(self.rows) }
    }

    pub fn held_out(&self, samples: &[usize]) -> HeldOut {
        let distances = self.trial.distances(samples, self.rows);
        let nearest = distances.nearest();
        let kernel = self.map.transform(distances);
        let labels = self.trial.dataset.labels_of(samples);
        HeldOut { samples: NewSamples::new(kernel.view()), nearest, labels }
    }

    /// The rows that the dictionary learns from beside the landmarks.
    fn extra_samples(&self) -> ExtraSamples {
        let Trial { dataset, fold, .. } = self.trial;
        let samples = [&fold.extra_train[..], &fold.extra_tune].concat();
        let known = dataset.labels_of(self.rows);
        let class = |&sample: &usize| {
            let name = dataset.labels.as_ref()?.name_of(sample);
            known.as_ref()?.names().binary_search_by(|known| known.as_str().cmp(name)).ok()
        };
        ExtraSamples {
            rows: self.map.transform(self.trial.distances(&samples, self.rows)),
            classes: samples.iter().map(class).collect(),
            tuning: fold.extra_tune.len(),
        }
    }

    /// Adds to a dictionary what it needs to judge new samples by itself.
    pub(crate) fn into_model(self, trained: &Selected) -> Result<Model> {
        let Trial { dataset, fold, settings, blend, .. } = self.trial;
        let set = self.training_set();
        let params = trained.params(&settings.params);
        let dictionary = trained.learned.dictionary.clone();
        Ok(Model {
            factors: blend.used().map(|(_, factor)| factor).collect(),
            novelty: Model::fit_novelty(set.kernel.view())?,
            encoder: set.encoder(&dictionary, &params),
            dictionary,
            unseen_residuals: dataset
                .with_pool(&fold.fitted, |pool| unseen_residuals(&set, pool, &params, fold.seed)),
            label_rule: params.label_rule,
            labels: set.labels,
            map: self.map,
        })
    }
}
