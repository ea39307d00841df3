use ndarray::{Array2, ArrayView2, Axis};
use nnksc_gram::dense::product;

use crate::kernel::{Kernel, squared_lengths};

/// The centres that vectors in feature space are made of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Centres {
    pub kernel: Kernel,
    pub points: Array2<f64>,
    squares: Vec<f64>,
}

impl Centres {
    pub fn new(kernel: Kernel, points: Array2<f64>) -> Self {
        Self { kernel, squares: squared_lengths(points.view()), points }
    }

    /// Returns the kernel values, as points × centres.
    pub fn rows(&self, points: ArrayView2<f64>) -> Array2<f64> {
        self.kernel.rows(points, self.points.view(), &self.squares)
    }

    /// Returns each point's gradient of the weighted sum of its `rows`, with the weights held fixed.
    pub fn slopes(
        &self,
        points: ArrayView2<f64>,
        rows: &Array2<f64>,
        mut weights: Array2<f64>,
    ) -> Array2<f64> {
        self.kernel.weigh_by_slopes(&mut weights, rows);
        product(weights.view(), self.points.view())
            - &points * &weights.sum_axis(Axis(1)).insert_axis(Axis(1))
    }
}
