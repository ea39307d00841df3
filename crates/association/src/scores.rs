//! What an experiment measures of one fitted method.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_associate::{Associator, Fitted, Planar, Start, arm, sine};
use nnksc_config::GeneratedSet;
use nnksc_core::Seed;
use serde::{Deserialize, Serialize};

/// With so many fresh patterns, a share is known to within about one per cent.
const FRESH_PATTERNS: usize = 2000;
/// The sine wave is recalled at the ends of so many equal steps.
const WAVE_STEPS: usize = 100;
/// The queries keep this far from the wave's ends, where patterns lie on one side only.
const WAVE_MARGIN: f64 = 0.1;

/// Shares are fractions of 1. What does not apply is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scores {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigma: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub components: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explained: Option<f64>,
    /// The share of the training patterns inside the outline, which is the thesis's Q.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<f64>,
    /// The share of fresh patterns inside the outline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh_quality: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_likelihood: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rms_error: Option<f64>,
    /// The arm's errors in inverse kinematics without a collision and with one, and then forward.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub position_error_mm: Vec<f64>,
    /// The share of wrong collision flags in the same three tasks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flag_error: Vec<f64>,
}

impl Scores {
    pub(crate) fn of(model: &Associator, set: GeneratedSet, start: Start, seed: Seed) -> Self {
        let mut scores = Self::default();
        match &model.fitted {
            Fitted::Potential(potential) => {
                scores.sigma = Some(potential.kernel().width().0);
                scores.components = Some(potential.cylinder.components() as f64);
                scores.explained = Some(potential.explained());
            }
            Fitted::Mixture(mixture) => {
                scores.log_likelihood = Some(mixture.log_likelihood(model.patterns.view()));
            }
            Fitted::Nearest => {}
        }
        match set {
            GeneratedSet::Arm => {
                let errors = arm::errors(|queries| model.recall(queries, start), seed);
                (scores.position_error_mm, scores.flag_error) = errors.into_iter().unzip();
            }
            GeneratedSet::Planar(Planar::Sine) => {
                let wave = recalled_wave(model, start);
                let errors = wave.map_axis(Axis(1), |point| point[1] - sine(point[0]));
                scores.rms_error = errors.pow2().mean().map(f64::sqrt);
            }
            GeneratedSet::Planar(set) => {
                if let Some((level, quality)) = outline(model, set, seed) {
                    scores.quality = Some(quality);
                    scores.fresh_quality = Some(fresh_quality(model, set, level, seed));
                }
            }
        }
        scores
    }

    /// The median of each figure over the seeds.
    pub(crate) fn median(seeds: &[Self]) -> Self {
        let of_figure = |figure: fn(&Self) -> Option<f64>| median(seeds.iter().filter_map(figure));
        let of_list = |list: fn(&Self) -> &[f64]| {
            let of_task =
                |task| median(seeds.iter().filter_map(|scores| list(scores).get(task).copied()));
            (0..).map_while(of_task).collect()
        };
        Self {
            sigma: of_figure(|scores| scores.sigma),
            components: of_figure(|scores| scores.components),
            explained: of_figure(|scores| scores.explained),
            quality: of_figure(|scores| scores.quality),
            fresh_quality: of_figure(|scores| scores.fresh_quality),
            log_likelihood: of_figure(|scores| scores.log_likelihood),
            rms_error: of_figure(|scores| scores.rms_error),
            position_error_mm: of_list(|scores| &scores.position_error_mm),
            flag_error: of_list(|scores| &scores.flag_error),
        }
    }

    /// What a sweep ranks by. Lower is better.
    pub(crate) fn loss(&self) -> f64 {
        let planar = self.quality.map(|quality| -quality).or(self.rms_error);
        planar.unwrap_or(self.position_error_mm.iter().sum())
    }

    /// The heading and the cells of each column that some row fills.
    pub fn columns(rows: &[&Self]) -> Vec<(&'static str, Vec<String>)> {
        let column = |&(heading, cell_of): &(&'static str, CellOf)| {
            let cells: Vec<_> = rows.iter().map(|scores| cell_of(scores)).collect();
            let is_filled = cells.iter().any(Option::is_some);
            let texts = cells.into_iter().map(|cell| cell.unwrap_or("-".to_owned()));
            is_filled.then(|| (heading, texts.collect()))
        };
        COLUMNS.iter().filter_map(column).collect()
    }
}

/// Prints one figure, if the scores have it.
type CellOf = fn(&Scores) -> Option<String>;

const COLUMNS: [(&str, CellOf); 9] = [
    ("σ", |scores| scores.sigma.map(|sigma| format!("{sigma:.2}"))),
    ("q", |scores| scores.components.map(|count| count.to_string())),
    ("explained", |scores| scores.explained.map(percent)),
    ("quality", |scores| scores.quality.map(percent)),
    ("on fresh points", |scores| scores.fresh_quality.map(percent)),
    ("log-likelihood", |scores| scores.log_likelihood.map(|value| format!("{value:.3}"))),
    ("RMS error", |scores| scores.rms_error.map(|error| format!("{error:.4}"))),
    ("inverse free / colliding / forward", |scores| joined(&scores.position_error_mm, 1.0, " mm")),
    ("wrong flags", |scores| joined(&scores.flag_error, 100.0, "%")),
];

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn joined(values: &[f64], scale: f64, unit: &str) -> Option<String> {
    let texts: Vec<_> = values.iter().map(|value| format!("{:.0}", value * scale)).collect();
    (!texts.is_empty()).then(|| texts.join(" / ") + unit)
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    let lower = values[(values.len() - 1) / 2];
    Some((upper + lower) / 2.0)
}

/// The level whose contour holds the set's own area, and the share of the patterns inside it.
pub(crate) fn outline(model: &Associator, set: Planar, seed: Seed) -> Option<(f64, f64)> {
    let region = set.region().filter(|_| model.fitted != Fitted::Nearest)?;
    let patterns = unscaled(model, model.patterns.view());
    let potentials = |points: ArrayView2<f64>| model.potentials(points).unwrap_or_default();
    Some(region.quality(potentials, patterns.view(), seed))
}

fn fresh_quality(model: &Associator, set: Planar, level: f64, seed: Seed) -> f64 {
    let fresh = set.generate(FRESH_PATTERNS, seed.derive(0));
    let potentials = model.potentials(fresh.view()).unwrap_or_default();
    let inside = potentials.iter().filter(|&&potential| potential <= level).count();
    inside as f64 / potentials.len() as f64
}

/// Takes scaled points back to the patterns' own units.
pub(crate) fn unscaled(model: &Associator, points: ArrayView2<f64>) -> Array2<f64> {
    &points * &model.scaling.scales + &model.scaling.means
}

/// Points (x, y) along the sine wave, in which y is recalled from x.
pub(crate) fn recalled_wave(model: &Associator, start: Start) -> Array2<f64> {
    let mut queries = Array2::from_elem((WAVE_STEPS + 1, 2), f64::NAN);
    for (step, x) in queries.column_mut(0).iter_mut().enumerate() {
        *x = WAVE_MARGIN + (TAU - 2.0 * WAVE_MARGIN) * step as f64 / WAVE_STEPS as f64;
    }
    model.recall(queries.view(), start)
}
