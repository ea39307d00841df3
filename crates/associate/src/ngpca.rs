//! Neural gas with a local PCA in each unit (Möller and Hoffmann, 2004), and its recall.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use nnksc_core::Seed;
use nnksc_gram::dense::solve_positive;
use rand::RngExt;

use crate::arrays::by_chunks;

/// A floor that keeps logarithms and reciprocals of variances finite.
const LEAST_VARIANCE: f64 = 1e-12;
/// A unit whose learning rate would be lower than this is not updated.
const LEAST_RATE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub units: usize,
    /// The number of each unit's components. It is at most the patterns' dimension.
    pub components: usize,
    pub steps: usize,
    /// The number of ranks that a pattern reaches, at the start and at the end.
    pub rho: [f64; 2],
    /// The learning rate, at the start and at the end.
    pub epsilon: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub centre: Vec<f64>,
    /// The orthonormal principal axes, one after another.
    pub axes: Vec<f64>,
    pub variances: Vec<f64>,
    /// The variance in each of the other directions.
    pub rest: f64,
    /// The share of the training patterns that this unit fits best.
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
    target.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

fn set_difference(target: &mut [f64], a: &[f64], b: &[f64]) {
    target.iter_mut().zip(a).zip(b).for_each(|((difference, a), b)| *difference = a - b);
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
        unit.update_log_volume();
        unit
    }

    fn minor_dimensions(&self) -> f64 {
        (self.centre.len() - self.variances.len()) as f64
    }

    fn update_log_volume(&mut self) {
        // One logarithm for several, but not so many that their product could leave the range.
        let of_axes: f64 =
            self.variances.chunks(8).map(|chunk| chunk.iter().product::<f64>().ln()).sum();
        self.log_volume = of_axes + self.minor_dimensions() * self.rest.ln();
    }

    /// Returns U: the squared Mahalanobis distance, plus the logarithm of the variances' product.
    /// It leaves the point's offset from the centre in `offset`.
    fn error(&self, point: &[f64], offset: &mut [f64]) -> f64 {
        set_difference(offset, point, &self.centre);
        let mut left = dot(offset, offset);
        let mut error = self.log_volume;
        for (axis, variance) in self.axes.chunks_exact(offset.len()).zip(&self.variances) {
            let square = dot(axis, offset).powi(2);
            left -= square;
            error += square / variance;
        }
        if self.minor_dimensions() > 0.0 { error + left.max(0.0) / self.rest } else { error }
    }

    fn learn(&mut self, point: &[f64], rate: f64, [offset, residual]: &mut [Vec<f64>; 2]) {
        set_difference(offset, point, &self.centre);
        add_scaled(&mut self.centre, rate, offset);
        residual.copy_from_slice(offset);
        for (axis, variance) in self.axes.chunks_exact_mut(point.len()).zip(&mut self.variances) {
            let along = dot(axis, offset);
            for (weight, residual) in axis.iter_mut().zip(residual.iter_mut()) {
                let old_weight = *weight;
                *weight = (1.0 - rate) * *variance * old_weight + rate * along * *residual;
                *residual -= along * old_weight;
            }
            *variance = dot(axis, axis).sqrt().max(LEAST_VARIANCE);
        }
        if self.minor_dimensions() > 0.0 {
            let observed = dot(residual, residual) / self.minor_dimensions();
            self.rest = (self.rest + rate * (observed - self.rest)).max(LEAST_VARIANCE);
        }
        orthonormalize(&mut self.axes, point.len());
        self.update_log_volume();
    }

    /// The inverse of its covariance.
    fn precision(&self) -> Array2<f64> {
        let size = self.centre.len();
        let rest = if self.minor_dimensions() > 0.0 { self.rest.recip() } else { 0.0 };
        Array2::from_shape_fn((size, size), |(a, b)| {
            let along = self
                .axes
                .chunks_exact(size)
                .zip(&self.variances)
                .map(|(axis, variance)| axis[a] * axis[b] * (variance.recip() - rest));
            along.sum::<f64>() + if a == b { rest } else { 0.0 }
        })
    }

    /// Fills the query's `missing` columns with the values at which U is least.
    fn complete(
        &self,
        query: ArrayView1<f64>,
        missing: &[usize],
        precision: &Array2<f64>,
    ) -> Vec<f64> {
        let given_offsets: Array1<f64> = query
            .iter()
            .zip(&self.centre)
            .map(|(value, centre)| if value.is_nan() { 0.0 } else { value - centre })
            .collect();
        let rows = precision.select(Axis(0), missing);
        let shifts = solve_positive(rows.select(Axis(1), missing), rows.dot(&given_offsets));
        let mut point = query.to_vec();
        for (position, &column) in missing.iter().enumerate() {
            let shift = shifts.as_ref().map_or(0.0, |shifts| shifts[position]);
            point[column] = self.centre[column] - shift;
        }
        point
    }
}

fn orthonormalize(axes: &mut [f64], size: usize) {
    for start in (0..axes.len()).step_by(size) {
        let (earlier, axis) = axes[..start + size].split_at_mut(start);
        for other in earlier.chunks_exact(size) {
            add_scaled(axis, -dot(axis, other), other);
        }
        let factor = dot(axis, axis).sqrt().max(f64::MIN_POSITIVE).recip();
        axis.iter_mut().for_each(|weight| *weight *= factor);
    }
}

impl Mixture {
    pub fn fit(patterns: ArrayView2<f64>, schedule: Schedule, seed: Seed) -> Self {
        let patterns = patterns.as_standard_layout();
        let mut random = seed.generator();
        let (count, size) = patterns.dim();
        let pattern =
            |row: usize| &patterns.as_slice().expect("it is row-major")[row * size..][..size];
        let units = (0..schedule.units).map(|_| {
            let mut axes: Vec<_> =
                (0..schedule.components * size).map(|_| random.random_range(-1.0..1.0)).collect();
            orthonormalize(&mut axes, size);
            let centre = pattern(random.random_range(0..count)).to_vec();
            Unit::new(centre, axes, vec![1.0; schedule.components], 1.0, 0.0)
        });
        let mut mixture = Self { units: units.collect() };
        let mut scratch = [vec![0.0; size], vec![0.0; size]];
        let mut ranking = Vec::new();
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
            ranking.select_nth_unstable_by(reached, |(a, _), (b, _)| a.total_cmp(b));
            ranking[..reached].sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
            for (rank, &(_, unit)) in ranking[..=reached].iter().enumerate() {
                let rate = epsilon * (-(rank as f64) / rho).exp();
                mixture.units[unit].learn(point, rate, &mut scratch);
            }
        }
        for row in 0..count {
            let (_, unit) = mixture.best(pattern(row));
            mixture.units[unit].share += (count as f64).recip();
        }
        // A starved unit has next to no volume, and would capture recalls far from its few patterns.
        let least =
            ((2 * schedule.components + 2) as f64 / count as f64).min(0.5 / schedule.units as f64);
        mixture.units.retain(|unit| unit.share >= least);
        mixture
    }

    /// Returns the least U, and the unit that has it.
    fn best(&self, point: &[f64]) -> (f64, usize) {
        let mut offset = vec![0.0; point.len()];
        let errors = self.units.iter().map(|unit| unit.error(point, &mut offset)).zip(0..);
        errors.min_by(|(a, _), (b, _)| a.total_cmp(b)).expect("there is a unit")
    }

    /// The least U of each point, which is NGPCA's potential.
    pub fn values(&self, points: ArrayView2<f64>) -> Vec<f64> {
        let best_fits = points.rows().into_iter().map(|point| self.best(&point.to_vec()));
        best_fits.map(|(error, _)| error).collect()
    }

    pub fn log_likelihood(&self, points: ArrayView2<f64>) -> f64 {
        let mut offset = vec![0.0; points.ncols()];
        let of_point = |point: ArrayView1<f64>| {
            let point = point.to_vec();
            let (least, _) = self.best(&point);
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
            let missing: Vec<_> =
                (0..query.len()).filter(|&column| query[column].is_nan()).collect();
            let mut offset = vec![0.0; query.len()];
            let completions = self.units.iter().zip(&precisions).map(|(unit, precision)| {
                let point = unit.complete(query, &missing, precision);
                (unit.error(&point, &mut offset), point)
            });
            let (_, best) =
                completions.min_by(|(a, _), (b, _)| a.total_cmp(b)).expect("there is a unit");
            best.into()
        };
        by_chunks(queries, |queries| queries.rows().into_iter().map(complete).collect())
    }
}
