//! The steps from blended distances to a model, for one split under one set of settings.

use std::sync::Arc;

use nnksc_coding::{NewSamples, Params};
use nnksc_core::{DistanceRows, Labels, Progress, Result};
use nnksc_eval::baselines::{Baseline, Evidence, LabelledDistances};
use nnksc_eval::{
    Assessment, ExtraSamples, HeldOut, Refit, Selected, TrainingData, TrainingSet, Tunable, Tuned,
    assess, train_dictionary, train_untuned, unseen_residuals,
};
use nnksc_gram::{GramMap, Scatter, Whitening};
use nnksc_model::{Model, Spreads};

use crate::blend::Blend;
use crate::dataset::Dataset;
use crate::fault::{Fault, Setting};
use crate::fold::{Fit, Fold};
use crate::settings::Settings;
use crate::space::{FittedSpace, positions_among};
use crate::warm::WarmDistances;

/// In the default model's space, clusters are nearly the best atoms, and more iterations gain nothing.
const ITERATIONS_IN_SPACE: usize = 1;
/// So many rows beside the landmarks are added to the scatter at once.
const ROWS_AT_ONCE: usize = 4096;

/// The distances among the samples, from memory or from a cache.
pub trait Distances: Sync {
    /// The columns are among a fold's fitted rows.
    fn blended(
        &self,
        blend: &Blend,
        fold: &Fold,
        rows: &[usize],
        columns: &[usize],
    ) -> DistanceRows;

    /// The space that they are measured in, if the model is the default one.
    fn space(&self, _: &Fold) -> Option<Arc<FittedSpace>> {
        None
    }
}

/// Gives the Gram map of a fit, by [`Trial::fit_gram`] or from a cache of its results.
pub type GramMaps<'a, E> = &'a dyn Fn(Fit) -> Result<GramMap, E>;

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
        self.distances.blended(self.blend, self.fold, rows, columns)
    }

    /// The rows that a fit's whitening learns from beside its own.
    pub fn whitened_beside(self, fit: Fit) -> Vec<usize> {
        if self.blend.is_space && fit == Fit::Final { self.fold.extra_rows() } else { Vec::new() }
    }

    /// Only the default model has one, and only with labels.
    pub fn fit_whitening(self, fit: Fit) -> Option<Whitening> {
        let rows = self.fold.rows(fit);
        let labels = self.dataset.labels_of(rows).filter(|_| self.blend.is_space)?;
        let mut scatter = Scatter::new(&self.distances(rows, rows))?;
        for batch in self.whitened_beside(fit).chunks(ROWS_AT_ONCE) {
            let known = |&sample: &usize| Some((sample, self.class_among(&labels, sample)?));
            let (samples, classes): (Vec<_>, Vec<_>) = batch.iter().filter_map(known).unzip();
            scatter.add(self.distances(&samples, rows), &classes);
        }
        scatter.into_whitening(labels.classes())
    }

    /// A sample's class among those of some other rows, if they have it.
    fn class_among(self, known: &Labels, sample: usize) -> Option<usize> {
        let name = self.dataset.labels.as_ref()?.name_of(sample);
        known.names().binary_search_by(|known| known.as_str().cmp(name)).ok()
    }

    pub fn fit_gram(self, fit: Fit) -> Result<GramMap, Fault> {
        self.fit_gram_after(fit, self.fit_whitening(fit).map(Arc::new))
    }

    /// `whitening` is what [`Self::fit_whitening`] gives.
    pub fn fit_gram_after(
        self,
        fit: Fit,
        whitening: Option<Arc<Whitening>>,
    ) -> Result<GramMap, Fault> {
        let rows = self.fold.rows(fit);
        let (among, bandwidth) = (self.distances(rows, rows), self.blend.bandwidth(self.settings));
        let map = match self.blend.is_space {
            true => GramMap::euclidean(&among, whitening, bandwidth),
            false => GramMap::fit(&among, bandwidth),
        };
        map.map_err(|error| Fault::in_setting(Setting::Bandwidth, error))
    }

    /// The basis of the rows that the final model is made of.
    pub fn basis<E>(self, maps: GramMaps<E>) -> Result<Basis<'a>, E> {
        Ok(Basis { map: maps(Fit::Final)?, rows: &self.fold.fitted, trial: self })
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
        let fold = self.fold;
        let mut basis = Basis { map: maps(Fit::Tuning)?, rows: &fold.split.train, trial: self };
        let warm_atoms = warm_start.map(|warm| {
            let distances =
                warm.to_train_rows(fold, self.blend, self.distances.space(fold).as_deref());
            warm.atoms(self.dataset, fold, basis.map.transform(distances))
        });
        let mut data = TrainingData {
            train: basis.training_set(),
            tune: basis.held_out(fold.tune()),
            refit: None,
            warm_atoms: warm_atoms.unwrap_or_default(),
            extra: ExtraSamples::default(),
            iterations: self.fixed_iterations(),
        };
        if self.has_two_maps() {
            let positions = positions_among(&fold.fitted, &fold.split.train);
            basis = self.basis(maps)?;
            data.refit = Some(Refit { set: basis.training_set(), positions });
        }
        Ok((data, basis))
    }

    fn has_two_maps(self) -> bool {
        self.fold.fitted.len() > self.fold.split.train.len()
            || !self.whitened_beside(Fit::Final).is_empty()
    }

    /// Without labels there are few atoms, and those do gain from more iterations.
    pub fn fixed_iterations(self) -> Option<usize> {
        (self.blend.is_space && self.dataset.labels.is_some()).then_some(ITERATIONS_IN_SPACE)
    }

    /// The parameters that cross-validation chooses. It needs labels, and gains the default model nothing.
    pub fn tunable(self) -> Tunable {
        let has_choice = self.dataset.labels.is_some() && !self.blend.is_space;
        if has_choice { self.settings.tunable } else { Tunable::default() }
    }

    /// The fixed iterations, if the final dictionary owes nothing to the one that is tuned.
    pub(crate) fn untuned_iterations(self) -> Option<usize> {
        let params = &self.settings.params;
        let has_one_start = params.restarts == 1 && params.starts_clustered;
        self.fixed_iterations().filter(|_| has_one_start)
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

    /// Learns the final dictionary alone, in the trial's [`Trial::untuned_iterations`].
    pub(crate) fn train_untuned(&self, set: &TrainingSet, iterations: usize) -> Selected {
        let Trial { fold, settings, .. } = self.trial;
        train_untuned(set, &self.extra_samples(), &settings.params, iterations, fold.seed)
    }

    /// The rows that the dictionary learns from beside the landmarks.
    fn extra_samples(&self) -> ExtraSamples {
        let Trial { dataset, fold, blend, .. } = self.trial;
        let samples = fold.extra_rows();
        let known = dataset.labels_of(self.rows);
        let class = |&sample: &usize| self.trial.class_among(known.as_ref()?, sample);
        ExtraSamples {
            rows: self.map.transform(self.trial.distances(&samples, self.rows)),
            classes: samples.iter().map(class).collect(),
            // In a space their rows are under the final map, which the tuned dictionary has not.
            tuning: if blend.is_space { samples.len() } else { fold.extra_tune.len() },
        }
    }

    /// Adds to a dictionary what it needs to judge new samples by itself. `set` is this basis's.
    pub(crate) fn into_model(self, set: TrainingSet, trained: &Selected) -> Result<Model> {
        let Trial { dataset, fold, settings, blend, distances } = self.trial;
        let params = trained.params(&settings.params);
        let dictionary = trained.learned.dictionary.clone();
        let fitted = distances.space(fold);
        let space = fitted.as_ref().map(|fitted| fitted.space.clone());
        let novelty = || match &space {
            Some(space) => Model::fit_novelty_on(set.kernel.view(), &space.landmarks),
            None => Model::fit_novelty(set.kernel.view()),
        };
        let calibrate = || {
            dataset.with_pool(self.rows, |pool| {
                let Some(fitted) = &fitted else {
                    return (None, unseen_residuals(&set, pool, &params, fold.seed));
                };
                let units = pool.groups.map(Labels::classes).into_iter().chain([pool.originals]);
                let (spreads, held_out) = Spreads::fit(
                    &fitted.among_features,
                    &Labels::members_or_all(pool.labels, self.rows.len()),
                    &Vec::from_iter(units),
                );
                (Some(spreads), held_out)
            })
        };
        let (novelty, (spreads, held_out_strangeness)) = rayon::join(novelty, calibrate);
        Ok(Model {
            factors: blend.used().map(|(_, factor)| factor).collect(),
            space,
            novelty: novelty?,
            encoder: set.encoder(&dictionary, &params),
            dictionary,
            spreads,
            held_out_strangeness,
            label_rule: params.label_rule,
            labels: set.labels,
            map: self.map,
        })
    }
}
