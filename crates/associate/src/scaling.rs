use ndarray::{Array1, Array2, ArrayView2, Axis};

/// Moves patterns to mean 0, where a start from zero makes sense and no digits are lost.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    pub means: Array1<f64>,
    pub scales: Array1<f64>,
}

impl Scaling {
    /// With `standardizes`, each column also gets variance 1, unless it is constant. There must
    /// be at least one pattern.
    pub fn fit(patterns: ArrayView2<f64>, standardizes: bool) -> Self {
        // Measured from the first pattern, a constant column has exactly no variance.
        let offsets = &patterns - &patterns.row(0);
        let means = offsets.sum_axis(Axis(0)) / patterns.nrows() as f64 + patterns.row(0);
        let scale = |deviation| if standardizes && deviation > 0.0 { deviation } else { 1.0 };
        Self { means, scales: offsets.std_axis(Axis(0), 0.0).mapv(scale) }
    }

    pub fn apply(&self, patterns: ArrayView2<f64>) -> Array2<f64> {
        ((&patterns - &self.means) / &self.scales).as_standard_layout().into_owned()
    }

    /// Completes queries in their own units, by a `recall` that works on scaled ones. What was
    /// given keeps its bits.
    pub fn complete(
        &self,
        queries: ArrayView2<f64>,
        recall: impl FnOnce(ArrayView2<f64>) -> Array2<f64>,
    ) -> Array2<f64> {
        let mut completed = recall(self.apply(queries).view()) * &self.scales + &self.means;
        completed.zip_mut_with(&queries, |value, &given| {
            *value = if given.is_nan() { *value } else { given }
        });
        completed
    }
}
