//! The reduced set: a few freely placed centres that stand for all the patterns.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use nnksc_core::Seed;
use nnksc_gram::dense::product;
use rand::RngExt;

use crate::arrays::extent;
use crate::descent::Descent;
use crate::expansion::Centres;
use crate::{Cylinder, Potential, kmeans};

/// The share that is added to the diagonal of the centres' kernel matrix, as close centres make
/// that nearly singular.
const JITTER: f64 = 1e-8;
/// A climb starts from the best of this many random points. One alone often ends on a low hill.
const STARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// As in the thesis, each centre in turn goes where the earlier ones leave the largest
    /// residual. The number is that of the iterations for each.
    Gradients(usize),
    KMeans,
}

/// The best fit of a full model on the centres so far.
struct Fit<'a> {
    full: &'a Potential,
    centres: Centres,
    /// The inverse of the Cholesky factor of their kernel matrix, with room for more.
    whitener: Array2<f64>,
    /// The coefficients, as centres × the full model's vectors.
    coefficients: Array2<f64>,
}

/// What a fit leaves unexplained at some points.
struct Residuals {
    /// The residuals, as points × the full model's vectors.
    values: Array2<f64>,
    /// The points' kernel values with the full model's centres.
    full_rows: Array2<f64>,
    /// The points' kernel values with the centres that have been placed.
    placed_rows: Array2<f64>,
}

impl Potential {
    pub fn reduced(&self, count: usize, placement: Placement, seed: Seed) -> Self {
        let mut fit = Fit {
            full: self,
            centres: Centres::new(self.kernel(), Array2::zeros((0, self.centres().ncols()))),
            whitener: Array2::zeros((count, count)),
            coefficients: Array2::zeros((0, self.cylinder.coefficients.nrows())),
        };
        match placement {
            Placement::KMeans => {
                for centre in kmeans::centres(self.centres(), count, seed).rows() {
                    fit.add(centre);
                }
            }
            Placement::Gradients(iterations) => {
                let mut random = seed.generator();
                let ranges = self.centres().map_axis(Axis(0), extent);
                for _ in 0..count {
                    let starts = Array2::from_shape_fn((STARTS, ranges.len()), |(_, axis)| {
                        let (low, high) = ranges[axis];
                        low + (high - low) * random.random::<f64>()
                    });
                    let left = fit.residuals(starts.view()).values.pow2().sum_axis(Axis(1));
                    let best = (0..STARTS).max_by(|&a, &b| left[a].total_cmp(&left[b]));
                    let start = starts.row(best.unwrap_or(0)).to_owned();
                    fit.add(fit.climb_residual(start, iterations).view());
                }
            }
        }
        let Fit { centres, coefficients, .. } = fit;
        let coefficients = coefficients.t().as_standard_layout().into_owned();
        let constants =
            coefficients.dot(&centres.rows(centres.points.view()).dot(&coefficients.row(0)));
        Self {
            centres,
            cylinder: Cylinder {
                coefficients,
                constants,
                explained: self.cylinder.explained.clone(),
            },
        }
    }
}

impl Fit<'_> {
    fn residuals(&self, points: ArrayView2<f64>) -> Residuals {
        let full_rows = self.full.centres.rows(points);
        let placed_rows = self.centres.rows(points);
        let whole = product(full_rows.view(), self.full.cylinder.coefficients.t());
        let values = whole - product(placed_rows.view(), self.coefficients.view());
        Residuals { values, full_rows, placed_rows }
    }

    /// Climbs the logarithm of the squared residual, which has a slope even far from the patterns.
    fn climb_residual(&self, start: Array1<f64>, iterations: usize) -> Array1<f64> {
        let mut descent = Descent::new(start, self.full.kernel().width().0, 1.0, iterations);
        while !descent.is_done() {
            let point = descent.trial().insert_axis(Axis(0));
            let Residuals { values, full_rows, placed_rows } = self.residuals(point.view());
            // The tiny term keeps the logarithm finite.
            let left = values.pow2().sum() + 1e-300;
            let full_weights = product(values.view(), self.full.cylinder.coefficients.view());
            let placed_weights = product(values.view(), self.coefficients.t());
            let slopes = self.full.centres.slopes(point.view(), &full_rows, full_weights)
                - self.centres.slopes(point.view(), &placed_rows, placed_weights);
            descent.tell(-left.ln(), (slopes * (-2.0 / left)).row(0));
        }
        descent.best
    }

    /// One more step of Gram-Schmidt in feature space refits every coefficient.
    fn add(&mut self, centre: ArrayView1<f64>) {
        let count = self.coefficients.nrows();
        let diagonal = self.full.kernel().diagonal();
        let residuals = self.residuals(centre.insert_axis(Axis(0)));
        let (earlier, mut rest) = self.whitener.view_mut().split_at(Axis(0), count);
        let along = earlier.slice(s![.., ..count]).dot(&residuals.placed_rows.row(0));
        let length = (diagonal * (1.0 + JITTER) - along.dot(&along)).max(diagonal * JITTER).sqrt();
        let mut new_row = rest.slice_mut(s![0, ..=count]);
        new_row[count] = length.recip();
        for (along, earlier_row) in along.iter().zip(earlier.rows()) {
            new_row.scaled_add(-along / length, &earlier_row.slice(s![..=count]));
        }
        let zeros = Array1::zeros(residuals.values.ncols());
        self.coefficients.push_row(zeros.view()).expect("it has that width");
        for (mut coefficients, weight) in self.coefficients.rows_mut().into_iter().zip(&new_row) {
            coefficients.scaled_add(weight / length, &residuals.values.row(0));
        }
        let mut points = std::mem::take(&mut self.centres.points);
        points.push_row(centre).expect("it has that width");
        self.centres = Centres::new(self.full.kernel(), points);
    }
}
