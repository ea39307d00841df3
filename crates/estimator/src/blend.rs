//! The views' weights and the scale of σ, which are chosen from the training rows alone.

use ndarray::{Array2, Axis};
use nnksc_coding::Params;
use nnksc_core::DistanceRows;
use nnksc_eval::{CrossValidation, learn_weights, normalized, pruned};
use nnksc_gram::{Bandwidth, GramMap, mean_between_pairs};

use crate::dataset::Dataset;
use crate::fold::Fold;
use crate::reliance::Reliance;
use crate::settings::Settings;
use crate::views::{channels_of_view, family_of_view};

/// The first is kept unless another is clearly better.
const SIGMA_SCALES: [f64; 3] = [1.0, 0.3, 3.0];

/// The default takes one view's distances as they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blend {
    /// Each view's weight. They add up to 1.
    pub weights: Vec<f64>,
    /// The weights before the negligible ones were dropped.
    pub learned: Vec<f64>,
    /// Each weight over its view's mean training distance.
    pub factors: Vec<f64>,
    /// The scale of σ, if it was chosen.
    pub sigma_scale: Option<f64>,
    /// Whether the default model's space takes the place of weights.
    pub is_space: bool,
    /// What tells the classes apart in that space.
    pub reliance: Option<Reliance>,
}

impl Blend {
    pub fn of_space(reliance: Option<Reliance>) -> Self {
        Self { is_space: true, reliance, ..Self::default() }
    }

    /// Whether the views are weighted. The one view that is taken as it is has no name.
    pub fn weighs(view_names: &[String]) -> bool {
        !view_names[0].is_empty()
    }

    pub fn chooses_sigma(dataset: &Dataset, settings: &Settings) -> bool {
        dataset.labels.is_some() && settings.tunes_sigma
    }

    /// If it is not, fitting gives the default.
    pub fn is_needed(view_names: &[String], dataset: &Dataset, settings: &Settings) -> bool {
        Self::weighs(view_names) || Self::chooses_sigma(dataset, settings)
    }

    /// `among` gives one view's distances among some of the fold's fitted rows.
    pub fn fit(
        view_names: &[String],
        dataset: &Dataset,
        fold: &Fold,
        settings: &Settings,
        among: impl Fn(usize, &[usize]) -> DistanceRows,
    ) -> Self {
        if !Self::is_needed(view_names, dataset, settings) {
            return Self::default();
        }
        let inner = fold.cross_validation(dataset);
        let rows = match &inner {
            Some(inner) => inner.rows.iter().map(|&row| fold.fitted[row]).collect(),
            None => fold.fitted.clone(),
        };
        let of_view = |view: usize| among(view, &rows);

        let mut blend = Self::default();
        if Self::weighs(view_names) {
            blend = Self::weigh(view_names, settings.view_weights(), inner.as_ref(), of_view);
        }
        if let Some(inner) = inner.filter(|_| Self::chooses_sigma(dataset, settings)) {
            blend.sigma_scale = best_sigma_scale(&inner, &blend.combine(of_view));
        }
        blend
    }

    fn weigh(
        view_names: &[String],
        given: &[f64],
        inner: Option<&CrossValidation>,
        of_view: impl Fn(usize) -> DistanceRows,
    ) -> Self {
        let learning = inner.filter(|_| given.is_empty());
        let cell_count = learning.map_or(0, |inner| inner.rows.len().pow(2));
        let mut scaled = Array2::zeros((view_names.len(), cell_count));
        let means = scaled.axis_iter_mut(Axis(0)).enumerate().map(|(view, mut cells)| {
            let distances = of_view(view).into_array();
            let mean = Some(mean_between_pairs(distances.view())).filter(|&mean| mean > 0.0)?;
            for (cell, distance) in cells.iter_mut().zip(&distances) {
                *cell = (distance / mean) as f32;
            }
            Some(mean)
        });
        let means: Vec<_> = means.collect();

        let prior = prior(view_names, given, &means);
        let learned = match learning {
            Some(inner) => learn_weights(&scaled, &prior, &inner.labels, &inner.units),
            None => prior.clone(),
        };
        let weights = pruned(&learned, &prior);
        let factor = |(weight, mean): (&f64, Option<f64>)| mean.map_or(0.0, |mean| weight / mean);
        let factors = weights.iter().zip(means).map(factor).collect();
        Self { weights, learned, factors, ..Self::default() }
    }

    /// The views that have a weight, each with its factor.
    pub fn used(&self) -> impl Iterator<Item = (usize, f64)> {
        self.factors.iter().copied().enumerate().filter(|&(_, factor)| factor > 0.0)
    }

    /// The views that [`Self::combine`] asks for.
    pub fn needed_views(&self) -> Vec<usize> {
        let views: Vec<_> = self.used().map(|(view, _)| view).collect();
        if views.is_empty() { vec![0] } else { views }
    }

    pub fn combine(&self, of_view: impl Fn(usize) -> DistanceRows) -> DistanceRows {
        nnksc_model::combine(&self.factors, of_view)
    }

    pub fn bandwidth(&self, settings: &Settings) -> Bandwidth {
        let sigma_scale = self.sigma_scale.unwrap_or(settings.bandwidth.sigma_scale);
        Bandwidth { sigma_scale, ..settings.bandwidth }
    }
}

/// A view of all channels counts as much as all the like views of single ones. A view in which
/// nothing differs has no mean, and gets no weight.
fn prior(view_names: &[String], given: &[f64], means: &[Option<f64>]) -> Vec<f64> {
    fn kind(name: &str) -> (&str, bool) {
        (family_of_view(name), channels_of_view(name).is_some())
    }
    let usual = |name: &str| {
        1.0 / view_names.iter().filter(|other| kind(other) == kind(name)).count() as f64
    };
    let weights = view_names.iter().enumerate().map(|(view, name)| match means[view] {
        Some(_) => given.get(view).copied().unwrap_or_else(|| usual(name)),
        None => 0.0,
    });
    normalized(weights.collect())
}

fn best_sigma_scale(inner: &CrossValidation, distances: &DistanceRows) -> Option<f64> {
    let kernels = SIGMA_SCALES.iter().filter_map(|&sigma_scale| {
        let map = GramMap::fit(distances, Bandwidth { sigma: None, sigma_scale }).ok()?;
        Some((sigma_scale, map.train_kernel(distances)))
    });
    let (scales, kernels): (Vec<_>, Vec<_>) = kernels.unzip();
    // The usual model judges them, so that changing a parameter never changes the kernel.
    let rivals: Vec<_> = kernels.iter().map(|kernel| (kernel, Params::default())).collect();
    scales.get(inner.best(&rivals)).copied()
}
