//! One method's results on every split, and the row that sums them up.

use std::sync::Arc;

use nnksc_annotation::TimelineScores;
use nnksc_eval::Spread;
use serde::Serialize;

use crate::answers::SplitResult;
use crate::classification::Classification;
use crate::figures::Figures;
use crate::paired::paired_p_value;
use crate::sampling::Sampling;

/// What a permutation test compares a method with.
pub(crate) const CHANCE: &str = "chance";

/// One method's result on each split.
#[derive(Clone, Debug)]
pub struct Series {
    pub method: &'static str,
    pub splits: Vec<SplitResult>,
    /// There is none without labels.
    pub sampling: Option<Arc<Sampling>>,
}

/// One method's figures, summarised over the splits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ResultRow {
    pub method: &'static str,
    pub splits: usize,
    #[serde(flatten)]
    pub mean: Figures,
    pub accuracy_std: Option<f64>,
    pub reconstruction_error_std: Option<f64>,
    /// There is none without labels.
    #[serde(flatten)]
    pub classification: Option<Classification>,
    /// Whether the tests were cut from longer takes where the user said.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub on_given_spans: bool,
    /// Only the model has these, and only if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<TimelineScores>,
}

impl Series {
    /// The rows of a model and then of its baselines, each of which is tested against the model.
    pub fn rows(methods: &[Self]) -> Vec<ResultRow> {
        methods.iter().map(|method| method.row_beside(&methods[0])).collect()
    }

    /// `model` was scored on the same splits. It may be this series itself.
    pub fn row_beside(&self, model: &Self) -> ResultRow {
        let row = self.row();
        match &self.sampling {
            Some(sampling) if self.method != model.method => row
                .with_p_value(paired_p_value(sampling, &self.splits, &model.splits), model.method),
            _ => row,
        }
    }

    fn row(&self) -> ResultRow {
        let Self { method, splits, sampling } = self;
        let figures: Vec<_> = splits.iter().map(|split| &split.figures).collect();
        let deviation = |figure: fn(&Figures) -> Option<f64>| {
            Spread::of(figures.iter().copied().filter_map(figure)).map(|spread| spread.deviation)
        };
        let mean = Figures::mean(&figures);
        let classification = sampling.as_deref().zip(mean.accuracy);
        ResultRow {
            method,
            splits: splits.len(),
            mean,
            accuracy_std: deviation(|split| split.accuracy),
            reconstruction_error_std: deviation(|split| split.reconstruction_error),
            classification: classification
                .map(|(sampling, accuracy)| Classification::new(sampling, splits, accuracy)),
            on_given_spans: false,
            timeline: None,
        }
    }
}

impl ResultRow {
    /// Adds the result of a permutation test.
    pub fn with_p_value_against_chance(self, p_value: f64) -> Self {
        self.with_p_value(p_value, CHANCE)
    }

    fn with_p_value(mut self, p_value: f64, rival: &'static str) -> Self {
        if let Some(classification) = &mut self.classification {
            classification.p_value = Some(p_value);
            classification.p_value_against = Some(rival);
        }
        self
    }
}
