//! Fits an estimator from start to end, with nothing stored.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::{Channel, Distance, DistanceMatrix, DistanceRows, Progress, Result};
use nnksc_dtw::Level;
use nnksc_model::Comparer;
use rayon::prelude::*;

use crate::blend::Blend;
use crate::choices::Choices;
use crate::dataset::Dataset;
use crate::fault::Fault;
use crate::fitted::Estimator;
use crate::fold::Fold;
use crate::input::{SampleData, TrainingInput};
use crate::settings::Settings;
use crate::space::{FittedSpace, SpaceInput, SpaceRows, picked, positions_among};
use crate::trial::{Distances, Trial};
use crate::views::{SHAPE_VIEWS, View};

/// So many rows are compared with the landmarks together, which bounds the memory of their views.
const ROWS_AT_ONCE: usize = 1024;

/// Fits on the rows that the fold learns from. No other sample is looked at.
pub fn fit(
    input: &TrainingInput,
    dataset: &Dataset,
    fold: &Fold,
    settings: &Settings,
    level: Level,
    progress: &dyn Progress,
) -> Result<(Estimator, Choices), Fault> {
    let has_recordings = matches!(input.data, SampleData::Recordings { .. });
    let (blend, distances): (_, Box<dyn Distances>) = match &input.data {
        _ if settings.has_space(input.view_names, has_recordings) => {
            let (blend, placed) = place(input, dataset, fold, level);
            (blend, Box::new(placed))
        }
        SampleData::Distances(matrices) => {
            let among = |view: usize, rows: &[usize]| matrices[view].select(rows, rows);
            let blend = Blend::fit(input.view_names, dataset, fold, settings, among);
            (blend, Box::new(GivenMatrices(matrices)))
        }
        SampleData::Recordings { channels, views, values, .. } => {
            let comparison = Comparison { channels, views, values, fold, level, progress };
            let matrices = comparison.among_fitted()?;
            let among = |view: usize, rows: &[usize]| {
                let positions = positions_among(&fold.fitted, rows);
                matrices[view].select(&positions, &positions)
            };
            let blend = Blend::fit(input.view_names, dataset, fold, settings, among);
            let distances = comparison.blended(&blend, matrices)?;
            (blend, Box::new(distances))
        }
    };
    progress.check()?;

    let trial = Trial { dataset, fold, settings, blend: &blend, distances: &*distances };
    let warm_start = input.warm_distances(dataset.contents.len(), level);
    let maps = |fit| trial.fit_gram(fit);
    if let Some(iterations) = trial.untuned_iterations().filter(|_| warm_start.is_none()) {
        let basis = trial.basis(&maps)?;
        progress.check()?;
        let set = basis.training_set();
        let trained = basis.train_untuned(&set, iterations);
        return Ok((
            input.estimator_of(basis, set, &trained)?,
            Choices::new(input, trial, &trained),
        ));
    }
    let (data, basis) = trial.training_data(&maps, warm_start.as_ref())?;
    progress.check()?;
    let trained = trial.train(&data, progress);
    drop(data);
    progress.check()?;
    Ok((input.estimator(basis, &trained)?, Choices::new(input, trial, &trained)))
}

/// The default model's space, with the samples that a fold looks at.
struct Placed {
    space: Arc<FittedSpace>,
    rows: SpaceRows,
}

fn place(input: &TrainingInput, dataset: &Dataset, fold: &Fold, level: Level) -> (Blend, Placed) {
    let shapes = |rows: &[usize], columns: &[usize]| match &input.data {
        SampleData::Distances(matrices) => {
            matrices[..SHAPE_VIEWS.len()].iter().map(|view| view.select(rows, columns)).collect()
        }
        SampleData::Recordings { channels, views, values, .. } => {
            let comparer = Comparer { channels, views: &View::as_pairs(views), level };
            comparer.distances(&picked(values, rows), &comparer.treated(&picked(values, columns)))
        }
    };
    let input = SpaceInput { shapes: &shapes, features: input.feature_source() };
    let labels = dataset.labels_of(&fold.fitted);
    let space = FittedSpace::fit(input, dataset, fold, labels.as_ref());
    let (rows, reliance) = rayon::join(
        || space.rows(input, fold.seen()),
        || space.reliance(input.features, labels.as_ref()),
    );
    (Blend::of_space(reliance), Placed { space: Arc::new(space), rows })
}

impl Distances for Placed {
    fn blended(&self, _: &Blend, fold: &Fold, rows: &[usize], columns: &[usize]) -> DistanceRows {
        SpaceRows::select(&[&self.rows], &fold.fitted, rows, columns)
    }

    fn space(&self, _: &Fold) -> Option<Arc<FittedSpace>> {
        Some(Arc::clone(&self.space))
    }
}

struct GivenMatrices<'a>(&'a [DistanceMatrix]);

impl Distances for GivenMatrices<'_> {
    fn blended(&self, blend: &Blend, _: &Fold, rows: &[usize], columns: &[usize]) -> DistanceRows {
        blend.combine(|view| self.0[view].select(rows, columns))
    }
}

/// The distances of one blend, from the samples that a fold learns from to its fitted rows.
struct BlendedRows<'a> {
    fitted: &'a [usize],
    /// It has a row for every sample.
    values: Array2<f64>,
}

impl Distances for BlendedRows<'_> {
    fn blended(&self, _: &Blend, _: &Fold, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let columns = positions_among(self.fitted, columns);
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        for &sample in rows {
            let row = self.values.row(sample);
            values.extend(columns.iter().map(|&column| row[column]));
        }
        let values = Array2::from_shape_vec((rows.len(), columns.len()), values);
        DistanceRows::new(values.expect("each row gave one value for each column"))
    }
}

struct Comparison<'a, 'v> {
    channels: &'a [Channel],
    views: &'a [View],
    values: &'a [ArrayView2<'v, f64>],
    fold: &'a Fold,
    level: Level,
    progress: &'a dyn Progress,
}

impl<'a, 'v> Comparison<'a, 'v> {
    fn values_of(&self, samples: &[usize]) -> Vec<ArrayView2<'v, f64>> {
        picked(self.values, samples)
    }

    /// Each view's distances among the fitted rows.
    fn among_fitted(&self) -> Result<Vec<DistanceMatrix>> {
        let fitted = self.values_of(&self.fold.fitted);
        let of_view = |view: &View| {
            let treated: Vec<_> = fitted
                .par_iter()
                .map(|&values| view.treatment.apply(values, self.channels))
                .collect();
            let series: Vec<_> = treated.iter().map(|series| series.view()).collect();
            let square = nnksc_dtw::matrix(&series, None, view.dtw, self.level, self.progress)?;
            let square = square.view();
            Ok(DistanceMatrix::from_fn(series.len(), |a, b| Distance(square[[a, b]])))
        };
        self.views.par_iter().with_max_len(1).map(of_view).collect()
    }

    /// Adds the rows beside the landmarks, in the views that the blend needs.
    fn blended(&self, blend: &Blend, among_fitted: Vec<DistanceMatrix>) -> Result<BlendedRows<'a>> {
        let Fold { fitted, split, extra_train, .. } = self.fold;
        let mut values = Array2::zeros((self.values.len(), fitted.len()));
        let mut fill = |samples: &[usize], distances: DistanceRows| {
            for (&sample, row) in samples.iter().zip(distances.view().axis_iter(Axis(0))) {
                values.row_mut(sample).assign(&row);
            }
        };
        let positions = Vec::from_iter(0..fitted.len());
        fill(fitted, blend.combine(|view| among_fitted[view].select(&positions, &positions)));
        drop(among_fitted);

        let unfitted_tune = split.tune.iter().filter(|row| fitted.binary_search(row).is_err());
        let others: Vec<_> = extra_train.iter().chain(unfitted_tune).copied().collect();
        if !others.is_empty() {
            let needed = blend.needed_views();
            let views =
                View::as_pairs(&Vec::from_iter(needed.iter().map(|&view| self.views[view])));
            let comparer = Comparer { channels: self.channels, views: &views, level: self.level };
            let columns = comparer.treated(&self.values_of(fitted));
            for batch in others.chunks(ROWS_AT_ONCE) {
                self.progress.check()?;
                let distances = comparer.distances(&self.values_of(batch), &columns);
                let position = |view: usize| needed.partition_point(|&other| other < view);
                fill(batch, blend.combine(|view| distances[position(view)].clone()));
            }
        }
        Ok(BlendedRows { fitted, values })
    }
}
