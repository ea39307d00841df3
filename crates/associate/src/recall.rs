//! Completes patterns by descending the potential.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::arrays::{by_chunks, stacked};
use crate::descent::Descent;
use crate::potential::Potential;

const MAX_ITERATIONS: usize = 200;
const NEAR_PATTERNS: usize = 10;

/// Where a descent starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// The lowest of the ten training patterns that are nearest in what is given.
    #[default]
    Near,
    /// Zero, as in the thesis. It stalls where the potential is flat.
    Zero,
}

impl Potential {
    /// `patterns` are those that it was fitted on.
    pub fn recall(
        &self,
        queries: ArrayView2<f64>,
        patterns: ArrayView2<f64>,
        start: Start,
    ) -> Array2<f64> {
        let by_component = patterns.t().as_standard_layout().into_owned();
        by_chunks(queries, |queries| {
            let mut descents: Vec<_> = queries
                .rows()
                .into_iter()
                .map(|query| self.descent(query, &by_component, start))
                .collect();
            loop {
                let mut active: Vec<_> = descents
                    .iter_mut()
                    .zip(queries.rows())
                    .filter(|(descent, _)| !descent.is_done())
                    .collect();
                if active.is_empty() {
                    break descents.into_iter().map(|descent| descent.best).collect();
                }
                let trials = active.iter().map(|(descent, _)| descent.trial());
                let (values, mut gradients) =
                    self.values_and_gradients(stacked(trials, queries.ncols()).view());
                for (((descent, query), value), mut gradient) in
                    active.iter_mut().zip(values).zip(gradients.rows_mut())
                {
                    gradient.zip_mut_with(query, |slope, given| {
                        *slope = if given.is_nan() { *slope } else { 0.0 }
                    });
                    descent.tell(value, gradient.view());
                }
            }
        })
    }

    fn descent(&self, query: ArrayView1<f64>, by_component: &Array2<f64>, start: Start) -> Descent {
        let point = match start {
            Start::Near if query.iter().any(|value| value.is_nan()) => {
                let candidates = nearest(query, by_component, NEAR_PATTERNS)
                    .into_iter()
                    .map(|pattern| filled(query, by_component.column(pattern)));
                let candidates = stacked(candidates, query.len());
                let values = self.unclamped(candidates.view());
                let lowest = (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b]));
                candidates.row(lowest.unwrap_or(0)).to_owned()
            }
            _ => filled(query, Array1::zeros(query.len()).view()),
        };
        Descent::new(point, self.kernel().width().0, self.usual_value(), MAX_ITERATIONS)
    }
}

/// The baseline: what is missing is taken from the pattern that is nearest in what is given.
pub fn copy_nearest(queries: ArrayView2<f64>, patterns: ArrayView2<f64>) -> Array2<f64> {
    let by_component = patterns.t().as_standard_layout().into_owned();
    by_chunks(queries, |queries| {
        queries
            .rows()
            .into_iter()
            .map(|query| filled(query, patterns.row(nearest(query, &by_component, 1)[0])))
            .collect()
    })
}

fn filled(query: ArrayView1<f64>, from: ArrayView1<f64>) -> Array1<f64> {
    query
        .iter()
        .zip(from)
        .map(|(&given, &other)| if given.is_nan() { other } else { given })
        .collect()
}

fn nearest(query: ArrayView1<f64>, by_component: &Array2<f64>, count: usize) -> Vec<usize> {
    let mut gaps = Array1::<f64>::zeros(by_component.ncols());
    for (given, values) in
        query.iter().zip(by_component.rows()).filter(|(given, _)| !given.is_nan())
    {
        gaps.zip_mut_with(&values, |gap, value| *gap += (value - given).powi(2));
    }
    let count = count.min(gaps.len());
    let mut order = Vec::from_iter(0..gaps.len());
    order.select_nth_unstable_by(count - 1, |&a, &b| gaps[a].total_cmp(&gaps[b]).then(a.cmp(&b)));
    order.truncate(count);
    order
}
