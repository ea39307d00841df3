//! The first part of the Gram stage: the views' weights and σ, from the training rows alone.

use ndarray::{Array2, Axis};
use nnksc_coding::Params;
use nnksc_core::{DistanceRows, Result};
use nnksc_eval::{CrossValidation, learn_weights, normalized, pruned};
use nnksc_gram::{Bandwidth, GramMap};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use super::distance::{Matrix, family_of};
use crate::cache::{HeaderOnly, Keyed, Part};
use crate::manifest::Manifest;
use crate::run::Pipeline;
use crate::stage::Stage;
use crate::stages::split::Fold;

const REVISION: u32 = 1;
const SIGMA_SCALES: [f64; 3] = [1.0, 0.3, 3.0];

/// The default takes one view's distances as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blend {
    /// Of each view. They add up to 1.
    pub weights: Vec<f64>,
    /// The same before the negligible ones were dropped.
    pub learned: Vec<f64>,
    /// Each weight over its view's mean training distance.
    pub factors: Vec<f64>,
    /// Where it was chosen.
    pub sigma_scale: Option<f64>,
}

impl Blend {
    pub fn used(&self) -> impl Iterator<Item = (usize, f64)> {
        self.factors.iter().copied().enumerate().filter(|own| own.1 > 0.0)
    }

    pub fn combine(&self, view: impl Fn(usize) -> DistanceRows) -> DistanceRows {
        nnksc_model::combine(&self.factors, view)
    }

    pub fn bandwidth(&self, manifest: &Manifest) -> Bandwidth {
        Bandwidth {
            sigma_scale: self.sigma_scale.unwrap_or(manifest.bandwidth.sigma_scale),
            ..manifest.bandwidth
        }
    }
}

impl Pipeline<'_> {
    /// `None` where there is nothing to choose.
    pub fn blend_recipe(&self, manifest: &Manifest, fold: &Fold) -> Option<Recipe> {
        if !self.study.is_blended() && !self.chooses_sigma(manifest) {
            return None;
        }
        let names = Digest::of_texts(self.study.views.iter().map(|own| family_of(&own.name)));
        let distances =
            self.distances.fingerprint_of(0..self.study.views.len(), &fold.fitted, names);
        let recipe = Recipe::new(Stage::Gram, REVISION)
            .setting("choosing σ", self.chooses_sigma(manifest))
            .setting("distance.weights", format!("{:?}", manifest.weights))
            .input("training distances", distances);
        Some(recipe.input("labels and folds", self.study.inner_digest(fold)))
    }

    fn chooses_sigma(&self, manifest: &Manifest) -> bool {
        self.study.labels.is_some() && manifest.leaves_open(&["gram.sigma", "gram.sigma_scale"])
    }

    /// Manifest by manifest, and then fold by fold.
    pub fn run_blends(&self, manifests: &[&Manifest], folds: &[Fold]) -> Result<Vec<Blend>> {
        let all =
            manifests.iter().flat_map(|&manifest| folds.iter().map(move |fold| (manifest, fold)));
        let recipes: Vec<_> =
            all.clone().map(|(manifest, fold)| self.blend_recipe(manifest, fold)).collect();
        let wanted: Vec<_> =
            all.zip(&recipes).filter(|own| own.1.is_some()).map(|own| own.0).collect();
        let matrices = std::sync::OnceLock::new();
        let blends = self.cache.obtain_all(
            self.job(recipes.iter().flatten().cloned().map(Part::alone)),
            |blend: Keyed<Blend>| blend.value,
            || {
                let all = self
                    .distances
                    .each
                    .iter()
                    .map(|view| view.for_training())
                    .collect::<Result<Vec<_>>>()?;
                Ok(matrices.get_or_init(|| all))
            },
            |matrices, _| Ok(matrices),
            |matrices, index| {
                Ok(self.fit_blend(matrices, wanted[index].0, wanted[index].1))
                    .inspect(|_| self.cache.progress.advance(1))
            },
        )?;
        let mut blends = blends.into_iter();
        Ok(recipes
            .iter()
            .map(|own| own.as_ref().and_then(|_| blends.next()).unwrap_or_default())
            .collect())
    }

    fn fit_blend(
        &self,
        matrices: &[std::borrow::Cow<Matrix>],
        manifest: &Manifest,
        fold: &Fold,
    ) -> Blend {
        let inner = self.study.cross_validation(fold);
        let rows = match &inner {
            Some(inner) => inner.rows.iter().map(|&row| fold.fitted[row]).collect(),
            None => fold.fitted.clone(),
        };
        let among = |view: usize| matrices[view].select(&rows, &rows);
        let mut blend = Blend::default();
        if self.study.is_blended() {
            let learns = inner.as_ref().filter(|_| manifest.weights.is_empty());
            let mut cells =
                Array2::zeros((matrices.len(), learns.map_or(0, |_| rows.len().pow(2))));
            let means = cells.axis_iter_mut(Axis(0)).enumerate().map(|(view, mut cells)| {
                let distances = among(view).into_array();
                let mean = Some(distances.sum() / (rows.len() * (rows.len() - 1)) as f64)
                    .filter(|&own| own > 0.0)?;
                cells
                    .iter_mut()
                    .zip(&distances)
                    .for_each(|(cell, own)| *cell = (own / mean) as f32);
                Some(mean)
            });
            let means: Vec<_> = means.collect();
            let prior = self.prior(manifest, &means);
            let learn =
                |own: &CrossValidation| learn_weights(&cells, &prior, &own.labels, &own.units);
            blend.learned = learns.map_or(prior.clone(), learn);
            blend.weights = pruned(&blend.learned, &prior);
            blend.factors = blend
                .weights
                .iter()
                .zip(means)
                .map(|(weight, mean)| mean.map_or(0.0, |mean| weight / mean))
                .collect();
        }
        if let Some(inner) = inner.filter(|_| self.chooses_sigma(manifest)) {
            let distances = blend.combine(among);
            let kernels = SIGMA_SCALES.iter().filter_map(|&sigma_scale| {
                let map = GramMap::fit(&distances, Bandwidth { sigma: None, sigma_scale }).ok()?;
                Some((sigma_scale, map.train_kernel(&distances)))
            });
            let kernels: Vec<_> = kernels.collect();
            // With the usual model, so that changing a model key never changes the kernel.
            let rivals: Vec<_> = kernels.iter().map(|own| (&own.1, Params::default())).collect();
            blend.sigma_scale = kernels.get(inner.best(&rivals)).map(|own| own.0);
        }
        blend
    }

    /// A view of all channels counts as much as all the like views of single ones. One in which
    /// nothing differs has no mean, and no weight.
    fn prior(&self, manifest: &Manifest, means: &[Option<f64>]) -> Vec<f64> {
        let names = || self.study.views.iter().map(|own| own.name.as_str());
        let kind = |name: &str| (family_of(name).len() < name.len(), family_of(name).to_owned());
        let usual = |name| 1.0 / names().filter(|other| kind(other) == kind(name)).count() as f64;
        let weights = names().enumerate().map(|(view, name)| {
            means[view]
                .map_or(0.0, |_| manifest.weights.get(view).copied().unwrap_or_else(|| usual(name)))
        });
        normalized(weights.collect())
    }
}

impl HeaderOnly for Blend {
    const STAGE: Stage = Stage::Gram;
}
