//! Completes patterns by descending the potential.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::descent::Descent;
use crate::potential::{AT_ONCE, Potential};

const MAX_ITERATIONS: usize = 200;
const NEAR_PATTERNS: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// The lowest of the ten training patterns that are nearest in what is given.
    #[default]
    Near,
    /// The thesis's. It stalls where the potential is flat.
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
                let mut open: Vec<_> = descents
                    .iter_mut()
                    .zip(queries.rows())
                    .filter(|own| !own.0.is_done())
                    .collect();
                if open.is_empty() {
                    break descents.into_iter().map(|own| own.best).collect();
                }
                let (values, mut gradients) = self.values_and_gradients(
                    stacked(open.iter().map(|own| own.0.trial()), queries.ncols()).view(),
                );
                for (((descent, query), value), mut gradient) in
                    open.iter_mut().zip(values).zip(gradients.rows_mut())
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
            Start::Near if query.iter().any(|own| own.is_nan()) => {
                let near = nearest(query, by_component, NEAR_PATTERNS)
                    .into_iter()
                    .map(|own| filled(query, by_component.column(own)));
                let near = stacked(near, query.len());
                let lowest = self
                    .unclamped(near.view())
                    .into_iter()
                    .enumerate()
                    .min_by(|a, b| a.1.total_cmp(&b.1));
                near.row(lowest.map_or(0, |own| own.0)).to_owned()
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
            .map(|own| filled(own, patterns.row(nearest(own, &by_component, 1)[0])))
            .collect()
    })
}

/// On all cores, in chunks that do not depend on their number.
pub(crate) fn by_chunks(
    queries: ArrayView2<f64>,
    complete: impl Fn(ArrayView2<f64>) -> Vec<Array1<f64>> + Sync,
) -> Array2<f64> {
    let chunks: Vec<_> = queries.axis_chunks_iter(Axis(0), AT_ONCE).collect();
    stacked(
        chunks.into_par_iter().with_max_len(1).flat_map_iter(&complete).collect::<Vec<_>>(),
        queries.ncols(),
    )
}

pub(crate) fn stacked(rows: impl IntoIterator<Item = Array1<f64>>, width: usize) -> Array2<f64> {
    let values: Vec<_> = rows.into_iter().flatten().collect();
    Array2::from_shape_vec((values.len() / width, width), values).expect("the rows have that width")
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
    for (given, values) in query.iter().zip(by_component.rows()).filter(|own| !own.0.is_nan()) {
        gaps.zip_mut_with(&values, |gap, value| *gap += (value - given).powi(2));
    }
    let (mut order, count) = (Vec::from_iter(0..gaps.len()), count.min(gaps.len()));
    order.select_nth_unstable_by(count - 1, |&a, &b| gaps[a].total_cmp(&gaps[b]).then(a.cmp(&b)));
    order.truncate(count);
    order
}
