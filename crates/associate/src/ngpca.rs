//! Neural gas with a local PCA in each unit (Möller and Hoffmann, 2004), and its recall.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use nnksc_core::Seed;
use nnksc_gram::dense::solve_positive;
use rand::RngExt;

use crate::recall::by_chunks;

const LEAST_VARIANCE: f64 = 1e-12;
const LEAST_RATE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub units: usize,
    /// Of each unit, at most as many as the patterns have.
    pub components: usize,
    pub steps: usize,
    /// At the start and at the end: how many ranks a pattern reaches, and how far it moves a unit.
    pub rho: [f64; 2],
    pub epsilon: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub centre: Vec<f64>,
    /// Orthonormal, one after another.
    pub axes: Vec<f64>,
    pub variances: Vec<f64>,
    /// In each of the other directions.
    pub rest: f64,
    /// Of the training patterns, those that it fits best.
    pub share: f64,
    log_volume: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    pub units: Vec<Unit>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(target: &mut [f64], factor: f64, values: &[f64]) {
    target.iter_mut().zip(values).for_each(|(own, value)| *own += factor * value);
}

impl Unit {
    pub fn new(
        centre: Vec<f64>,
        axes: Vec<f64>,
        variances: Vec<f64>,
        rest: f64,
        share: f64,
    ) -> Self {
        let mut unit = Self { centre, axes, variances, rest, share, log_volume: 0.0 };
        unit.measure();
        unit
    }

    fn others(&self) -> f64 {
        (self.centre.len() - self.variances.len()) as f64
    }

    fn measure(&mut self) {
        // One logarithm for several, but not so many that their product could leave the range.
        let of_axes: f64 =
            self.variances.chunks(8).map(|some| some.iter().product::<f64>().ln()).sum();
        self.log_volume = of_axes + self.others() * self.rest.ln();
    }

    /// U: the squared Mahalanobis distance, plus the logarithm of the variances' product. It leaves
    /// the point's offset from the centre in `offset`.
    fn error(&self, point: &[f64], offset: &mut [f64]) -> f64 {
        offset
            .iter_mut()
            .zip(point)
            .zip(&self.centre)
            .for_each(|((own, point), centre)| *own = point - centre);
        let (mut left, mut error) = (dot(offset, offset), self.log_volume);
        for (axis, variance) in self.axes.chunks_exact(offset.len()).zip(&self.variances) {
            let square = dot(axis, offset).powi(2);
            (left, error) = (left - square, error + square / variance);
        }
        if self.others() > 0.0 { error + left.max(0.0) / self.rest } else { error }
    }

    fn learn(&mut self, point: &[f64], rate: f64, [offset, left]: &mut [Vec<f64>; 2]) {
        offset
            .iter_mut()
            .zip(point)
            .zip(&self.centre)
            .for_each(|((own, point), centre)| *own = point - centre);
        add_scaled(&mut self.centre, rate, offset);
        left.copy_from_slice(offset);
        for (axis, variance) in self.axes.chunks_exact_mut(point.len()).zip(&mut self.variances) {
            let along = dot(axis, offset);
            for (own, left) in axis.iter_mut().zip(left.iter_mut()) {
                (*own, *left) =
                    ((1.0 - rate) * *variance * *own + rate * along * *left, *left - along * *own);
            }
            *variance = dot(axis, axis).sqrt().max(LEAST_VARIANCE);
        }
        if self.others() > 0.0 {
            self.rest = (self.rest + rate * (dot(left, left) / self.others() - self.rest))
                .max(LEAST_VARIANCE);
        }
        orthonormalize(&mut self.axes, point.len());
        self.measure();
    }

    /// The inverse of its covariance.
    fn precision(&self) -> Array2<f64> {
        let (size, rest) =
            (self.centre.len(), if self.others() > 0.0 { self.rest.recip() } else { 0.0 });
        Array2::from_shape_fn((size, size), |(a, b)| {
            let along = self
                .axes
                .chunks_exact(size)
                .zip(&self.variances)
                .map(|(axis, own)| axis[a] * axis[b] * (own.recip() - rest));
            along.sum::<f64>() + if a == b { rest } else { 0.0 }
        })
    }
}

fn orthonormalize(axes: &mut [f64], size: usize) {
    for start in (0..axes.len()).step_by(size) {
        let (earlier, own) = axes[..start + size].split_at_mut(start);
        for other in earlier.chunks_exact(size) {
            add_scaled(own, -dot(own, other), other);
        }
        let factor = dot(own, own).sqrt().max(f64::MIN_POSITIVE).recip();
        own.iter_mut().for_each(|part| *part *= factor);
    }
}

impl Mixture {
    pub fn fit(patterns: ArrayView2<f64>, schedule: Schedule, seed: Seed) -> Self {
        let (patterns, mut random) = (patterns.as_standard_layout(), seed.generator());
        let (count, size) = patterns.dim();
        let pattern =
            |at: usize| &patterns.as_slice().expect("it is row-major")[at * size..][..size];
        let units = (0..schedule.units).map(|_| {
            let mut axes: Vec<_> =
                (0..schedule.components * size).map(|_| random.random_range(-1.0..1.0)).collect();
            orthonormalize(&mut axes, size);
            Unit::new(
                pattern(random.random_range(0..count)).to_vec(),
                axes,
                vec![1.0; schedule.components],
                1.0,
                0.0,
            )
        });
        let mut mixture = Self { units: units.collect() };
        let (mut scratch, mut ranking) = ([vec![0.0; size], vec![0.0; size]], Vec::new());
        for step in 0..schedule.steps {
            let [rho, epsilon] = [schedule.rho, schedule.epsilon].map(|[first, last]| {
                first * (last / first).powf(step as f64 / schedule.steps as f64)
            });
            let point = pattern(random.random_range(0..count));
            ranking.clear();
            ranking.extend(
                mixture.units.iter().map(|unit| unit.error(point, &mut scratch[0])).zip(0_usize..),
            );
            let reached =
                (rho * (epsilon / LEAST_RATE).ln()).clamp(0.0, (ranking.len() - 1) as f64) as usize;
            ranking.select_nth_unstable_by(reached, |a, b| a.0.total_cmp(&b.0));
            ranking[..reached].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (rank, &(_, unit)) in ranking[..=reached].iter().enumerate() {
                mixture.units[unit].learn(
                    point,
                    epsilon * (-(rank as f64) / rho).exp(),
                    &mut scratch,
                );
            }
        }
        for at in 0..count {
            let (_, unit) = mixture.best(pattern(at));
            mixture.units[unit].share += (count as f64).recip();
        }
        // A starved unit has next to no volume, and would capture recalls far from its few patterns.
        let least =
            ((2 * schedule.components + 2) as f64 / count as f64).min(0.5 / schedule.units as f64);
        mixture.units.retain(|unit| unit.share >= least);
        mixture
    }

    fn best(&self, point: &[f64]) -> (f64, usize) {
        let mut offset = vec![0.0; point.len()];
        let errors = self.units.iter().map(|unit| unit.error(point, &mut offset)).zip(0..);
        errors.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a unit")
    }

    /// The least U of each point, which is NGPCA's potential.
    pub fn values(&self, points: ArrayView2<f64>) -> Vec<f64> {
        points.rows().into_iter().map(|own| self.best(&own.to_vec()).0).collect()
    }

    pub fn log_likelihood(&self, points: ArrayView2<f64>) -> f64 {
        let mut offset = vec![0.0; points.ncols()];
        let of_point = |point: ArrayView1<f64>| {
            let (point, least) = (point.to_vec(), self.best(&point.to_vec()).0);
            let sum: f64 = self
                .units
                .iter()
                .map(|unit| unit.share * ((least - unit.error(&point, &mut offset)) / 2.0).exp())
                .sum();
            sum.ln() - (least + point.len() as f64 * TAU.ln()) / 2.0
        };
        points.rows().into_iter().map(of_point).sum::<f64>() / points.nrows() as f64
    }

    /// Each unit completes a query in closed form, and the completion with the least U wins.
    pub fn recall(&self, queries: ArrayView2<f64>) -> Array2<f64> {
        let precisions: Vec<_> = self.units.iter().map(Unit::precision).collect();
        let complete = |query: ArrayView1<f64>| {
            let (open, mut offset) = (
                Vec::from_iter((0..query.len()).filter(|&at| query[at].is_nan())),
                vec![0.0; query.len()],
            );
            let completions = self.units.iter().zip(&precisions).map(|(unit, precision)| {
                let given = Array1::from_iter(
                    query
                        .iter()
                        .zip(&unit.centre)
                        .map(|(own, centre)| if own.is_nan() { 0.0 } else { own - centre }),
                );
                let rows = precision.select(Axis(0), &open);
                let (shifts, mut point) =
                    (solve_positive(rows.select(Axis(1), &open), rows.dot(&given)), query.to_vec());
                open.iter().enumerate().for_each(|(at, &own)| {
                    point[own] = unit.centre[own] - shifts.as_ref().map_or(0.0, |own| own[at])
                });
                (unit.error(&point, &mut offset), point)
            });
            completions.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a unit").1.into()
        };
        by_chunks(queries, |queries| queries.rows().into_iter().map(complete).collect())
    }
}
