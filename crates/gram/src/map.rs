//! The Gaussian kernel, with its negative eigenvalues clipped.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, s};
use nnksc_core::{DistanceRows, Error, Result};
use rayon::prelude::*;

use crate::bandwidth::Bandwidth;
use crate::dense::{self, KEPT_ABOVE};
use crate::whitening::Whitening;

/// New samples are clipped so many at a time, which bounds the memory held beside the result.
const ROWS_AT_ONCE: usize = 8192;
/// Fewer exponentials than this would not repay handing them to another thread.
const CELLS_PER_TASK: usize = 1 << 16;

/// Turns distances to the training rows into kernel values.
#[derive(Clone, Debug, PartialEq)]
pub struct GramMap {
    /// With one, the Gaussian is of the whitened distances.
    pub whitening: Option<Arc<Whitening>>,
    pub sigma: f64,
    /// The eigenvalues of the training kernel before clipping, in ascending order. Euclidean
    /// distances need no clipping, and have none here.
    pub eigenvalues: Array1<f64>,
    /// The eigenvectors of the first eigenvalues, one in each row. They are stored in place of the
    /// kept ones because they are fewer, and often there are none.
    pub clipped: Array2<f64>,
}

impl GramMap {
    /// `train` is the square matrix of distances among the training rows.
    pub fn fit(train: &DistanceRows, bandwidth: Bandwidth) -> Result<Self> {
        let sigma = bandwidth.sigma(train)?;
        let not_kept = |values: &Array1<f64>| {
            values.iter().take_while(|&&value| value <= noise_floor(values)).count()
        };
        let Some((eigenvalues, mut clipped)) =
            dense::eigen(gaussian(train.clone(), sigma), not_kept)
        else {
            return Err(Error::new(
                "the eigenvalues of the Gram matrix did not converge",
                "try a slightly different gram.sigma_scale",
            ));
        };
        dense::fix_signs(&mut clipped);
        Ok(Self { whitening: None, sigma, eigenvalues, clipped })
    }

    /// For Euclidean distances, whose Gaussian has no negative eigenvalue.
    pub fn euclidean(
        train: &DistanceRows,
        whitening: Option<Arc<Whitening>>,
        bandwidth: Bandwidth,
    ) -> Result<Self> {
        let distances = whitening.as_deref().map_or(train, Whitening::among_references);
        let sigma = bandwidth.sigma(distances)?;
        let clipped = Array2::zeros((0, train.view().nrows()));
        Ok(Self { whitening, sigma, eigenvalues: Array1::zeros(0), clipped })
    }

    /// The eigenvalues of the training kernel before clipping, in ascending order.
    pub fn spectrum(&self, train_kernel: &Array2<f64>) -> Array1<f64> {
        if !self.eigenvalues.is_empty() {
            return self.eigenvalues.clone();
        }
        dense::eigen(train_kernel.clone(), |_| 0).map(|(values, _)| values).unwrap_or_default()
    }

    /// `K₊`, from the distances that the map was fitted on.
    pub fn train_kernel(&self, train: &DistanceRows) -> Array2<f64> {
        if let Some(whitening) = &self.whitening {
            return gaussian(whitening.among_references().clone(), self.sigma);
        }
        let mut kernel = gaussian(train.clone(), self.sigma);
        let scaled = &self.clipped.t() * &self.eigenvalues.slice(s![..self.clipped.nrows()]);
        dense::add_product(kernel.view_mut(), -1.0, scaled.view(), self.clipped.view());
        for row in 0..kernel.nrows() {
            for column in 0..row {
                kernel[[column, row]] = kernel[[row, column]];
            }
        }
        kernel
    }

    /// The kernel rows of new samples, from their distances to the training rows.
    /// A training sample presented as new gets its row of `K₊`.
    pub fn transform(&self, new: DistanceRows) -> Array2<f64> {
        let new = match &self.whitening {
            Some(whitening) => whitening.apply(new),
            None => new,
        };
        let mut rows = gaussian(new, self.sigma);
        for chunk in rows.axis_chunks_iter_mut(Axis(0), ROWS_AT_ONCE) {
            dense::remove_span(chunk, self.clipped.view());
        }
        rows
    }

    /// How many eigenvalues were negative beyond rounding.
    pub fn negative_count(&self) -> usize {
        let floor = noise_floor(&self.eigenvalues);
        self.eigenvalues.iter().filter(|&&value| value < -floor).count()
    }

    /// The negative eigenvalues' share of the sum of all eigenvalues' magnitudes.
    pub fn negative_share(&self) -> f64 {
        let magnitudes = self.eigenvalues.abs();
        magnitudes.slice(s![..self.negative_count()]).sum()
            / magnitudes.sum().max(f64::MIN_POSITIVE)
    }
}

fn noise_floor(eigenvalues: &Array1<f64>) -> f64 {
    KEPT_ABOVE * eigenvalues.last().copied().unwrap_or(0.0)
}

fn gaussian(distances: DistanceRows, sigma: f64) -> Array2<f64> {
    let mut values = distances.into_array();
    let cells = values.as_slice_memory_order_mut().expect("whole arrays are contiguous");
    cells
        .par_iter_mut()
        .with_min_len(CELLS_PER_TASK)
        .for_each(|cell| *cell = (-*cell * *cell / sigma).exp());
    values
}
