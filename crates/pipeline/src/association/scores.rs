//! What an experiment measures of one fitted method.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2};
use nnksc_associate::{Associator, Fitted, Planar, Start, arm, sine};
use nnksc_core::Seed;
use serde::{Deserialize, Serialize};

use crate::cache::HeaderOnly;
use crate::manifest::association::Generated;
use crate::stage::Stage;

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
    /// Of the training patterns, as in the thesis, and of fresh ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh_quality: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_likelihood: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rms_error: Option<f64>,
    /// Inverse without a collision, inverse with one, and forward.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub position_error_mm: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flag_error: Vec<f64>,
}

impl Scores {
    pub(super) fn of(model: &Associator, set: Generated, start: Start, seed: Seed) -> Self {
        let mut scores = Self {
            sigma: model.potential().map(|own| own.kernel().width().0),
            components: model.potential().map(|own| own.cylinder.components() as f64),
            explained: model.potential().map(|own| own.explained()),
            ..Self::default()
        };
        if let Fitted::Mixture(own) = &model.fitted {
            scores.log_likelihood = Some(own.log_likelihood(model.patterns.view()));
        }
        match set {
            Generated::Arm => {
                (scores.position_error_mm, scores.flag_error) =
                    arm::errors(|own| model.recall(own, start), seed).into_iter().unzip()
            }
            Generated::Planar(Planar::Sine) => {
                let misses = recalled_wave(model, start)
                    .map_axis(ndarray::Axis(1), |own| own[1] - sine(own[0]));
                scores.rms_error = misses.pow2().mean().map(f64::sqrt);
            }
            Generated::Planar(set) => {
                if let Some((level, quality)) = outline(model, set, seed) {
                    let fresh = model
                        .potentials(set.generate(2000, seed.derive(0)).view())
                        .unwrap_or_default();
                    (scores.quality, scores.fresh_quality) = (
                        Some(quality),
                        Some(
                            fresh.iter().filter(|&&own| own <= level).count() as f64
                                / fresh.len() as f64,
                        ),
                    );
                }
            }
        }
        scores
    }

    pub(super) fn median(all: &[Self]) -> Self {
        let of = |figure: &dyn Fn(&Self) -> Option<f64>| {
            let mut values: Vec<_> = all.iter().filter_map(figure).collect();
            values.sort_by(f64::total_cmp);
            Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
        };
        let of_each = |list: fn(&Self) -> &Vec<f64>| {
            (0..).map_while(|at| of(&|own| list(own).get(at).copied())).collect()
        };
        Self {
            sigma: of(&|own| own.sigma),
            components: of(&|own| own.components),
            explained: of(&|own| own.explained),
            quality: of(&|own| own.quality),
            fresh_quality: of(&|own| own.fresh_quality),
            log_likelihood: of(&|own| own.log_likelihood),
            rms_error: of(&|own| own.rms_error),
            position_error_mm: of_each(|own| &own.position_error_mm),
            flag_error: of_each(|own| &own.flag_error),
        }
    }

    /// What a sweep ranks by. Lower is better.
    pub(super) fn loss(&self) -> f64 {
        self.quality
            .map(|own| -own)
            .or(self.rms_error)
            .unwrap_or(self.position_error_mm.iter().sum())
    }

    /// Each column that some row fills: its name, and its cells.
    pub fn columns(rows: &[&Self]) -> Vec<(&'static str, Vec<String>)> {
        let joined = |values: &[f64], scale: f64, unit: &str| {
            Some(
                Vec::from_iter(values.iter().map(|own| format!("{:.0}", own * scale))).join(" / ")
                    + unit,
            )
            .filter(|_| !values.is_empty())
        };
        let percent = |share: Option<f64>| share.map(|own| format!("{:.1}%", 100.0 * own));
        let cells = |own: &Self| {
            [
                ("σ", own.sigma.map(|own| format!("{own:.2}"))),
                ("q", own.components.map(|own| own.to_string())),
                ("explained", percent(own.explained)),
                ("quality", percent(own.quality)),
                ("on fresh points", percent(own.fresh_quality)),
                ("log-likelihood", own.log_likelihood.map(|own| format!("{own:.3}"))),
                ("RMS error", own.rms_error.map(|own| format!("{own:.4}"))),
                ("inverse free / colliding / forward", joined(&own.position_error_mm, 1.0, " mm")),
                ("wrong flags", joined(&own.flag_error, 100.0, "%")),
            ]
        };
        let rows: Vec<_> = rows.iter().map(|own| cells(own)).collect();
        let filled = (0..rows[0].len()).filter(|&at| rows.iter().any(|row| row[at].1.is_some()));
        filled
            .map(|at| {
                (
                    rows[0][at].0,
                    rows.iter().map(|row| row[at].1.clone().unwrap_or("-".to_owned())).collect(),
                )
            })
            .collect()
    }
}

/// The level whose contour holds the set's own area, and the share of the patterns inside it.
pub(super) fn outline(model: &Associator, set: Planar, seed: Seed) -> Option<(f64, f64)> {
    let (region, patterns) = (
        set.region().filter(|_| model.fitted != Fitted::Nearest)?,
        unscaled(model, model.patterns.view()),
    );
    Some(region.quality(
        |points| model.potentials(points).unwrap_or_default(),
        patterns.view(),
        seed,
    ))
}

pub(super) fn unscaled(model: &Associator, points: ArrayView2<f64>) -> Array2<f64> {
    &points * &model.scaling.scales + &model.scaling.means
}

pub(super) fn recalled_wave(model: &Associator, start: Start) -> Array2<f64> {
    let queries = Array2::from_shape_fn((101, 2), |(at, axis)| {
        [0.1 + (TAU - 0.2) * at as f64 / 100.0, f64::NAN][axis]
    });
    model.recall(queries.view(), start)
}

impl HeaderOnly for Scores {
    const STAGE: Stage = Stage::Evaluate;
}
