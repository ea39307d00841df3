//! The reduced set: a few freely placed centres that stand for all the patterns.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use nnksc_core::Seed;
use nnksc_gram::dense::product;
use rand::RngExt;

use crate::descent::Descent;
use crate::expansion::Centres;
use crate::{Cylinder, Potential, kmeans};

/// On the diagonal of the centres' kernel matrix, as a share of it. Close centres make that nearly singular.
const JITTER: f64 = 1e-8;
/// Random points, of which the best is climbed from. One alone often ends on a low hill.
const STARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The thesis's: each in turn goes where the earlier ones leave most, by so many iterations.
    Gradients(usize),
    KMeans,
}

/// The best fit of a full model on the centres so far.
struct Fit<'a> {
    full: &'a Potential,
    centres: Centres,
    /// The inverse of the Cholesky factor of their kernel matrix, with room for more.
    whitener: Array2<f64>,
    /// Centres × the full model's vectors.
    coefficients: Array2<f64>,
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
            Placement::KMeans => kmeans::centres(self.centres(), count, seed)
                .rows()
                .into_iter()
                .for_each(|own| fit.add(own)),
            Placement::Gradients(iterations) => {
                let (mut random, ranges) =
                    (seed.generator(), self.centres().map_axis(Axis(0), extent));
                for _ in 0..count {
                    let starts = Array2::from_shape_fn((STARTS, ranges.len()), |(_, axis)| {
                        let (low, high) = ranges[axis];
                        low + (high - low) * random.random::<f64>()
                    });
                    let left = fit.residuals(starts.view()).0.pow2().sum_axis(Axis(1));
                    let best = (0..STARTS).max_by(|&a, &b| left[a].total_cmp(&left[b]));
                    let start = starts.row(best.unwrap_or(0)).to_owned();
                    fit.add(fit.where_most_is_left(start, iterations).view());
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

pub(crate) fn extent(values: ArrayView1<f64>) -> (f64, f64) {
    values
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &own| (low.min(own), high.max(own)))
}

impl Fit<'_> {
    /// What is left of each vector at each point, and the points' kernel rows with the patterns and the centres.
    fn residuals(&self, point: ArrayView2<f64>) -> (Array2<f64>, [Array2<f64>; 2]) {
        let rows = [self.full.centres.rows(point), self.centres.rows(point)];
        let whole = product(rows[0].view(), self.full.cylinder.coefficients.t());
        (whole - product(rows[1].view(), self.coefficients.view()), rows)
    }

    /// The logarithm gives a slope also far from the patterns.
    fn where_most_is_left(&self, start: Array1<f64>, iterations: usize) -> Array1<f64> {
        let mut descent = Descent::new(start, self.full.kernel().width().0, 1.0, iterations);
        while !descent.is_done() {
            let point = descent.trial().insert_axis(Axis(0));
            let (residuals, [all, placed]) = self.residuals(point.view());
            let left = residuals.pow2().sum() + 1e-300;
            let slopes = self.full.centres.slopes(
                point.view(),
                &all,
                product(residuals.view(), self.full.cylinder.coefficients.view()),
            ) - self.centres.slopes(
                point.view(),
                &placed,
                product(residuals.view(), self.coefficients.t()),
            );
            descent.tell(-left.ln(), (slopes * (-2.0 / left)).row(0));
        }
        descent.best
    }

    /// One more step of Gram-Schmidt in feature space refits every coefficient.
    fn add(&mut self, centre: ArrayView1<f64>) {
        let (count, own) = (self.coefficients.nrows(), self.full.kernel().own());
        let (residuals, [_, row]) = self.residuals(centre.insert_axis(Axis(0)));
        let (earlier, mut rest) = self.whitener.view_mut().split_at(Axis(0), count);
        let along = earlier.slice(s![.., ..count]).dot(&row.row(0));
        let length = (own * (1.0 + JITTER) - along.dot(&along)).max(own * JITTER).sqrt();
        let mut new = rest.slice_mut(s![0, ..=count]);
        new[count] = length.recip();
        along
            .iter()
            .zip(earlier.rows())
            .for_each(|(along, other)| new.scaled_add(-along / length, &other.slice(s![..=count])));
        self.coefficients
            .push_row(Array1::zeros(residuals.ncols()).view())
            .expect("it has that width");
        self.coefficients
            .rows_mut()
            .into_iter()
            .zip(&new)
            .for_each(|(mut own, weight)| own.scaled_add(weight / length, &residuals.row(0)));
        let mut points = std::mem::take(&mut self.centres.points);
        points.push_row(centre).expect("it has that width");
        self.centres = Centres::new(self.full.kernel(), points);
    }
}
