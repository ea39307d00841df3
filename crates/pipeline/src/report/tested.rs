//! What the splits' models made of each test recording.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::{Array2, Axis};
use nnksc_coding::Dictionary;
use nnksc_core::{Result, count_of};
use nnksc_eval::{Assessment, accuracy_by_size, assess};
use nnksc_report::{Grid, Heat, Table};

use super::percent;
use crate::export::tables::dense;
use crate::run::{Pipeline, Trial};
use crate::stages::train::Model;
use crate::study::Study;

const WORST: usize = 12;
/// Training recordings in the picture of the distances.
const DRAWN: usize = 540;

pub(super) struct Tested<'a> {
    study: &'a Study<'a>,
    /// Of the first splits.
    pub verdicts: Vec<Assessment>,
    pub growth: Vec<Vec<(usize, f64)>>,
    /// Of the very first.
    pub eigenvalues: Vec<f64>,
}

impl<'a> Tested<'a> {
    pub fn new(pipeline: &'a Pipeline, trials: &[Trial], models: &[Model]) -> Result<Self> {
        let (views, mut eigenvalues, mut growth) = (pipeline.distances.loaded()?, None, Vec::new());
        let verdicts = trials.iter().zip(models).map(|(&trial, model)| {
            let basis = pipeline.basis(views, trial, &trial.fold.fitted)?;
            eigenvalues.get_or_insert_with(|| basis.map.eigenvalues.to_vec());
            let (set, test) = (basis.training_set(), basis.held_out(&trial.fold.split.test));
            let verdict = assess(&set, &trial.manifest.model, &model.value, &test);
            let mut curve = accuracy_by_size(
                &set,
                &model.value.params(&trial.manifest.model),
                &test,
                trial.fold.seed,
            );
            curve.extend(verdict.scores.accuracy.map(|own| (trial.fold.learned().count(), own)));
            growth.push(curve);
            Ok(verdict)
        });
        Ok(Self {
            study: pipeline.study,
            verdicts: verdicts.collect::<Result<_>>()?,
            eigenvalues: eigenvalues.unwrap_or_default(),
            growth,
        })
    }

    /// Each sample that was tested, its residual, and the label that it got.
    fn each(&self) -> impl Iterator<Item = (usize, f64, Option<String>)> {
        self.study.folds.iter().zip(&self.verdicts).flat_map(|(fold, verdict)| {
            let known = self.study.labels_of(&fold.fitted);
            let name =
                move |class: &Option<usize>| Some(known.as_ref()?.names()[(*class)?].clone());
            fold.split
                .test
                .iter()
                .zip(&verdict.residuals)
                .zip(verdict.predicted.iter().map(name))
                .map(|((&sample, &residual), label)| (sample, residual, label))
        })
    }

    pub fn confusion(&self) -> Option<Grid> {
        let labels = self.study.labels.as_ref()?;
        let mut names = labels.names().to_vec();
        names.sort_by(|a, b| as_people_sort(a, b));
        let places: BTreeMap<_, _> = names.iter().map(String::as_str).zip(0..).collect();
        let mut values = Array2::zeros((names.len(), names.len()));
        for (sample, _, label) in self.each() {
            values[[places[labels.name_of(sample)], places[label?.as_str()]]] += 1.0;
        }
        let title = format!(
            "Test recordings by their own class and the one that the model gave them, over {}.",
            count_of(self.verdicts.len(), "split")
        );
        Some(Grid {
            title,
            axes: [("true class".to_owned(), names.clone()), ("predicted class".to_owned(), names)],
            values,
        })
    }

    pub fn worst(&self) -> Table {
        let mut seen = BTreeMap::<_, (Vec<f64>, BTreeSet<String>)>::new();
        self.each().for_each(|(sample, residual, label)| {
            let own = seen.entry(sample).or_default();
            own.0.push(residual);
            own.1.extend(label);
        });
        let mut all: Vec<_> = seen
            .into_iter()
            .map(|(sample, own)| (sample, own.0.iter().sum::<f64>() / own.0.len() as f64, own.1))
            .collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let labels = self.study.labels.as_ref();
        let rows = all.into_iter().take(WORST).map(|(sample, residual, given)| {
            let labels = labels
                .map(|own| [own.name_of(sample).to_owned(), Vec::from_iter(given).join(" or ")]);
            [self.study.id(sample).to_owned()]
                .into_iter()
                .chain(labels.into_iter().flatten())
                .chain([percent(residual)])
                .collect()
        });
        let header: &[_] = if labels.is_some() {
            &["recording", "label", "predicted", "residual"]
        } else {
            &["recording", "residual"]
        };
        Table {
            header: header.iter().map(|&own| own.to_owned()).collect(),
            rows: rows.collect(),
            first_number: header.len() - 1,
        }
    }

    pub fn codes(&self, dictionary: &Dictionary) -> Heat {
        let (fold, verdict) = (&self.study.folds[0], &self.verdicts[0]);
        let (mut rows, row_runs) = by_class(labels_of(self.study, &fold.split.test));
        if self.study.labels.is_none() {
            rows.sort_by_key(|&row| {
                nnksc_coding::argmax(verdict.codes[row].iter().copied()).map(|own| own.0)
            });
        }
        let (columns, column_runs) = by_class(self.study.atom_labels(fold, dictionary));
        Heat {
            runs: [row_runs, column_runs],
            values: dense(verdict).select(Axis(0), &rows).select(Axis(1), &columns),
        }
    }
}

pub(super) fn distances(pipeline: &Pipeline, Trial { fold, blend, .. }: Trial) -> Heat {
    let count = fold.fitted.len().min(DRAWN);
    let drawn: Vec<_> = (0..count).map(|at| fold.fitted[at * fold.fitted.len() / count]).collect();
    let (order, runs) = by_class(labels_of(pipeline.study, &drawn));
    let samples: Vec<_> = order.into_iter().map(|own| drawn[own]).collect();
    Heat {
        runs: [runs.clone(), runs],
        values: pipeline.distances.select(blend, &samples, &samples).into_array(),
    }
}

fn labels_of(study: &Study, samples: &[usize]) -> Vec<Option<String>> {
    samples.iter().map(|&own| Some(study.labels.as_ref()?.name_of(own).to_owned())).collect()
}

/// The positions in the order of their classes, and each class with its count.
pub(super) fn by_class(labels: Vec<Option<String>>) -> (Vec<usize>, Vec<(String, usize)>) {
    let names: Vec<_> = labels.into_iter().map(Option::unwrap_or_default).collect();
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by(|&a, &b| as_people_sort(&names[a], &names[b]));
    let runs = order
        .chunk_by(|&a, &b| names[a] == names[b])
        .map(|run| (names[run[0]].clone(), run.len()))
        .collect();
    (order, runs)
}

/// 2 comes before 10.
fn as_people_sort(a: &str, b: &str) -> std::cmp::Ordering {
    let number = |own: &str| own.parse().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then(a.cmp(b))
}
