//! What the splits' models made of each test recording.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_core::Result;
use nnksc_eval::{Assessment, accuracy_by_size};
use nnksc_pipeline::{Pipeline, Trained, Trial};
use nnksc_report::Table;
use nnksc_scores::words::percent;
use nnksc_study::Study;

/// The list of the least explained recordings is short enough to look at each.
const WORST_LISTED: usize = 8;

pub(crate) struct Tested<'a> {
    study: &'a Study<'a>,
    answers: Vec<Answer>,
    /// Each split's assessment of its test samples.
    pub assessments: Vec<Assessment>,
    /// For each split, the test accuracy after learning from so many recordings.
    pub growth: Vec<Vec<(usize, f64)>>,
    /// The eigenvalues of the first split's Gram matrix.
    pub eigenvalues: Vec<f64>,
}

/// What one split's model said of one test sample.
struct Answer {
    sample: usize,
    residual: f64,
    predicted: Option<String>,
}

/// What all the splits that tested a sample said of it.
#[derive(Default)]
struct Tally<'a> {
    residuals: Vec<f64>,
    predicted: BTreeSet<&'a str>,
}

impl Tally<'_> {
    fn mean_residual(&self) -> f64 {
        self.residuals.iter().sum::<f64>() / self.residuals.len() as f64
    }
}

impl<'a> Tested<'a> {
    pub fn new(pipeline: &'a Pipeline, splits: &[Trained]) -> Result<Self> {
        let mut tested = Self {
            study: pipeline.study,
            answers: Vec::new(),
            assessments: Vec::new(),
            growth: Vec::new(),
            eigenvalues: Vec::new(),
        };
        splits.iter().try_for_each(|trained| tested.add(pipeline, trained))?;
        Ok(tested)
    }

    fn add(&mut self, pipeline: &Pipeline, trained: &Trained) -> Result<()> {
        let Trial { manifest, fold, .. } = trained.trial;
        let basis = pipeline.basis(&trained.trial)?;
        let set = basis.training_set();
        if self.assessments.is_empty() {
            self.eigenvalues = basis.map.spectrum(&set.kernel).to_vec();
        }
        let test = basis.held_out(&fold.split.test);
        let assessment = basis.trial().assess(&set, trained.selected(), &test);

        let params = trained.selected().params(&manifest.estimator.params);
        let mut curve = accuracy_by_size(&set, &params, &test, fold.seed);
        curve.extend(assessment.scores.accuracy.map(|accuracy| (fold.learned().count(), accuracy)));
        self.growth.push(curve);

        let class_name = |class: usize| Some(set.labels.as_ref()?.names()[class].clone());
        for (row, &sample) in fold.split.test.iter().enumerate() {
            if self.study.copies.is_tested_copy(sample) {
                continue;
            }
            let predicted = assessment.predicted[row].and_then(class_name);
            self.answers.push(Answer { sample, residual: assessment.residuals[row], predicted });
        }
        self.assessments.push(assessment);
        Ok(())
    }

    /// Lists the samples with the largest mean residuals.
    pub fn worst(&self) -> Table {
        let mut by_sample = BTreeMap::<usize, Tally>::new();
        for Answer { sample, residual, predicted } in &self.answers {
            let tally = by_sample.entry(*sample).or_default();
            tally.residuals.push(*residual);
            tally.predicted.extend(predicted.as_deref());
        }
        let mut tallies = Vec::from_iter(by_sample);
        tallies.sort_by(|(_, a), (_, b)| b.mean_residual().total_cmp(&a.mean_residual()));

        let cells = |(sample, tally): &(usize, Tally)| {
            let mut cells = vec![self.study.samples.id(*sample).to_owned()];
            if let Some(labels) = self.study.labels() {
                cells.push(labels.name_of(*sample).to_owned());
                cells.push(Vec::from_iter(tally.predicted.iter().copied()).join(" or "));
            }
            cells.push(percent(tally.mean_residual()));
            cells
        };
        let header: &[_] = match self.study.labels() {
            Some(_) => &["recording", "label", "the model says", "unexplained"],
            None => &["recording", "unexplained"],
        };
        Table::new(header, tallies.iter().take(WORST_LISTED).map(cells).collect(), header.len() - 1)
    }
}
