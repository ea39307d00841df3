//! Scores each step for both halves of each state, by a ridge regression on the features around it.

use std::ops::{Range, RangeInclusive};

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, s};
use nnksc_core::{Progress, Result};
use nnksc_gram::dense::{
    cholesky, single_gram_matrix, single_row_products, solve_lower, solve_upper,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bout::Gaps;
use crate::filters::Filters;
use crate::lessons::Example;
use crate::signals::Excerpt;

/// A step's score depends on so many steps before it, and so many after it.
pub(crate) const HISTORY: usize = 24;
pub(crate) const LOOKAHEAD: usize = 24;
/// The features are averaged over each of these stretches, counted from the step.
const WINDOWS: [RangeInclusive<isize>; 5] =
    [-(HISTORY as isize)..=-9, -8..=-3, -2..=2, 3..=8, 9..=LOOKAHEAD as isize];
/// The ridge is this share of the sum of the examples' squared lengths.
const RIDGE: f64 = 7e-4;
/// It keeps the regression solvable where nothing varies.
const LEAST_RIDGE: f64 = 1e-3;
/// Idling has one target where a class has two, and so higher scores. This evens that out.
const IDLE_HANDICAP: f32 = 0.08;
/// One task's share of the steps. Their signals stay in the processor's cache.
pub(crate) const STEPS_PER_TASK: usize = 128;
/// The steps of a product are made up to a multiple of this. Fewer would take another way through
/// faer, and a step's last bits would then depend on how a stream was pushed.
const STEPS_PER_PRODUCT: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scorer {
    /// For each score and then each window, a weight on each feature.
    weights: Vec<f32>,
    /// State k has the scores 2k and 2k + 1.
    intercepts: Vec<f32>,
}

impl Scorer {
    /// The examples are in the order of their takes and steps.
    pub fn fit(
        filters: &Filters,
        takes: &[Excerpt],
        examples: &[Example],
        state_count: usize,
        gaps: Gaps,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let rows = surroundings(filters, takes, examples, progress)?;
        if gaps == Gaps::Idle {
            return Self::regress(rows, examples, state_count, progress);
        }
        // The wide windows would learn an unmarked action by heart, as rest. So a draft without them
        // finds the unexamined steps that resemble a class, and those are learned as that class.
        let first = WINDOWS.len() / 2 * filters.width();
        let near = rows.slice(s![.., first..first + filters.width()]).to_owned();
        let draft = Self::regress(near.clone(), examples, state_count, progress)?;
        let weights = ArrayView2::from_shape((2 * state_count, near.ncols()), &draft.weights);
        let scores =
            single_row_products(near.view(), weights.expect("each score has a row of weights"))
                + ArrayView1::from(&draft.intercepts);
        let redrafted = |(&example, scores): (&Example, ArrayView1<f32>)| {
            // Where there are gaps, theirs are the first two scores.
            let best = (2..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
            match best.filter(|&best| example.half.is_none() && scores[best] > scores[0]) {
                Some(best) => Example { state: best / 2, half: Some(best % 2), ..example },
                None => example,
            }
        };
        let examples: Vec<_> = examples.iter().zip(scores.rows()).map(redrafted).collect();
        Self::regress(rows, &examples, state_count, progress)
    }

    /// Each example has a row of features.
    fn regress(
        mut rows: Array2<f32>,
        examples: &[Example],
        state_count: usize,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut targets = Array2::<f64>::zeros((2 * state_count, examples.len()));
        let mut handicaps = Array1::<f32>::zeros(2 * state_count);
        for (mut targets, example) in targets.columns_mut().into_iter().zip(examples) {
            let first = 2 * example.state;
            match example.half {
                Some(half) => targets[first + half] = 1.0,
                None => {
                    targets.slice_mut(s![first..first + 2]).fill(1.0);
                    handicaps.slice_mut(s![first..first + 2]).fill(IDLE_HANDICAP);
                }
            }
        }

        let weights = Array1::from_iter(examples.iter().map(|example| example.weight));
        let shares = &weights / weights.sum();
        let mean_target = targets.dot(&shares);
        let mut mean_row = Array1::<f32>::zeros(rows.ncols());
        for (row, &share) in rows.rows().into_iter().zip(&shares) {
            mean_row.scaled_add(share as f32, &row);
        }
        rows -= &mean_row;
        targets -= &mean_target.view().insert_axis(Axis(1));

        // The dual form has a row for each example, and those are limited.
        let mut products = single_gram_matrix(rows.view()).mapv(f64::from);
        progress.check()?;
        let ridge = (RIDGE * products.diag().dot(&weights)).max(LEAST_RIDGE);
        products.diag_mut().zip_mut_with(&weights, |cell, weight| *cell += ridge / weight);
        let factor = cholesky(products, 0.0).expect("the ridge is far above the rounding");
        solve_lower(factor.view(), &mut targets);
        solve_upper(factor.view(), &mut targets);
        let weights = single_row_products(targets.mapv(|value| value as f32).view(), rows.t());
        let intercepts = mean_target.mapv(|mean| mean as f32) - weights.dot(&mean_row) - handicaps;
        Ok(Self { weights: weights.into_iter().collect(), intercepts: intercepts.to_vec() })
    }

    /// What each step, in a row, gives to each score through each window.
    pub fn contributions(
        &self,
        filters: &Filters,
        take: Excerpt,
        steps: Range<usize>,
    ) -> Array2<f32> {
        let features = filters.features(take, steps.clone());
        let shape = (steps.len().next_multiple_of(STEPS_PER_PRODUCT), features.nrows());
        let mut rows = Array2::zeros(shape);
        rows.slice_mut(s![..steps.len(), ..]).assign(&features.t());
        let shape = (self.intercepts.len() * WINDOWS.len(), features.nrows());
        let weights = ArrayView2::from_shape(shape, &self.weights).expect("its size was checked");
        single_row_products(rows.view(), weights).slice_move(s![..steps.len(), ..])
    }

    /// The scores of one step, in a take that has so many steps as far as is known.
    pub fn scores<'a>(
        &self,
        step: usize,
        step_count: usize,
        contributions: impl Fn(usize) -> &'a [f32],
    ) -> Vec<f32> {
        let mut scores = self.intercepts.clone();
        for (window, steps) in windows_at(step, step_count).into_iter().enumerate() {
            let share = 1.0 / steps.len() as f32;
            for other in steps {
                let (given, _) = contributions(other).as_chunks::<{ WINDOWS.len() }>();
                scores
                    .iter_mut()
                    .zip(given)
                    .for_each(|(score, given)| *score += share * given[window]);
            }
        }
        scores
    }

    /// Whether a scorer that was read from a file suits its filters and states.
    pub fn fits(&self, filters: &Filters, state_count: usize) -> bool {
        self.intercepts.len() == 2 * state_count
            && self.weights.len() == self.intercepts.len() * WINDOWS.len() * filters.width()
    }
}

/// A window that lies beyond an end of the take has the step at that end.
fn windows_at(step: usize, step_count: usize) -> [Range<usize>; WINDOWS.len()] {
    let at = |offset: &isize| step.saturating_add_signed(*offset).min(step_count - 1);
    WINDOWS.map(|window| at(window.start())..at(window.end()) + 1)
}

/// Each example's mean features in each window, in a row.
fn surroundings(
    filters: &Filters,
    takes: &[Excerpt],
    examples: &[Example],
    progress: &dyn Progress,
) -> Result<Array2<f32>> {
    let mut rows = Array2::zeros((examples.len(), WINDOWS.len() * filters.width()));
    let mut pairs: Vec<(&Example, ArrayViewMut1<f32>)> =
        examples.iter().zip(rows.rows_mut()).collect();
    let task_of = |example: &Example| (example.take, example.step / STEPS_PER_TASK);
    let tasks = pairs.par_chunk_by_mut(|(a, _), (b, _)| task_of(a) == task_of(b));
    tasks.try_for_each(|task| {
        progress.check()?;
        let [(first, _), (last, _)] = [&task[0], &task[task.len() - 1]];
        let take = takes[first.take];
        let step_count = take.values.nrows().div_ceil(filters.step);
        let start = first.step.saturating_sub(HISTORY);
        let features = filters.features(take, start..step_count.min(last.step + LOOKAHEAD + 1));
        let features = features.t().as_standard_layout().into_owned();
        for (example, row) in task.iter_mut() {
            let parts = row.exact_chunks_mut(filters.width()).into_iter();
            for (mut part, steps) in parts.zip(windows_at(example.step, step_count)) {
                let share = 1.0 / steps.len() as f32;
                steps.for_each(|step| part.scaled_add(share, &features.row(step - start)));
            }
        }
        Ok(())
    })?;
    Ok(rows)
}
