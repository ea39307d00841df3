//! The t statistic of every cell, which is a channel in a phase, under any labelling.
//!
//! The sum of squares of a cell is the same under every labelling. So t rises with the correlation
//! between the units' values and their signs, and many labellings take one product of matrices.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::curves::{mean_of, over_phases};
use crate::design::Design;
use crate::units::UnitMeans;

/// Values that agree in all but this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-11;
/// Units that all differ by the very same amount have no noise. This keeps their t finite.
const LEAST_UNEXPLAINED: f64 = 1e-12;

/// Cells whose largest t is tested: those of size, of timing or of duration.
pub(crate) struct Family {
    /// The second class less the first, as phases × channels.
    pub differences: Array2<f64>,
    /// Units × cells, scaled so that a row of signs times a column is a correlation.
    scaled: Array2<f64>,
    design: Design,
}

/// What the paired units say by themselves, or the unpaired.
struct Evidence {
    /// Each pair's difference, or each unpaired unit less the mean of them all.
    values: Vec<Array2<f64>>,
    difference: Array2<f64>,
    /// The variance that the signed sum of the values has over all labellings.
    variance: Array2<f64>,
    /// One over the variance of the difference, for each channel. It is 0 where there is none.
    precision: Array1<f64>,
}

impl Evidence {
    /// The difference is `scale` times the signed sum of the values.
    fn new(values: Vec<Array2<f64>>, signs: &[f64], scale: f64, variance: Array2<f64>) -> Self {
        let mut difference = Array2::zeros(variance.dim());
        values
            .iter()
            .zip(signs)
            .for_each(|(value, sign)| difference.scaled_add(sign * scale, value));
        let precision = over_phases(&variance).mapv(|variance| inverse(variance * scale * scale));
        Self { values, difference, variance, precision }
    }

    fn of_pairs(first: &[Array2<f64>], second: &[Array2<f64>], noise: &Noise) -> Self {
        let values: Vec<_> =
            second.iter().zip(first).map(|(second, first)| second - first).collect();
        let (count, variance) = (values.len(), noise.sum_of_squares(&values));
        Self::new(values, &vec![1.0; count], 1.0 / count as f64, variance)
    }

    fn of_unpaired(first: &[Array2<f64>], second: &[Array2<f64>], noise: &Noise) -> Self {
        let mean = mean_of(first.iter().chain(second));
        let values: Vec<_> = first.iter().chain(second).map(|value| value - &mean).collect();
        let signs = [vec![-1.0; first.len()], vec![1.0; second.len()]].concat();
        let count = values.len() as f64;
        let scale = count / (2 * first.len() * second.len()) as f64;
        let variance = noise.sum_of_squares(&values) * (2.0 / scale / (count - 1.0));
        Self::new(values, &signs, scale, variance)
    }
}

/// What is known of the noise in each cell, without the labels.
struct Noise<'a> {
    /// Each value is at least this uncertain.
    uncertainty: &'a Array2<f64>,
    /// For each channel, the size of its rounding errors.
    rounding: Array1<f64>,
}

impl Noise<'_> {
    /// It is 0 where the values are only rounding errors.
    fn sum_of_squares(&self, values: &[Array2<f64>]) -> Array2<f64> {
        let mut sums = self.uncertainty.pow2() * values.len() as f64;
        for values in values {
            sums.zip_mut_with(values, |sum, value| *sum += value * value);
        }
        sums.zip_mut_with(&self.rounding, |sum, rounding| {
            *sum = if *sum > rounding * rounding { *sum } else { 0.0 };
        });
        sums
    }
}

fn inverse(value: f64) -> f64 {
    if value > 0.0 { value.recip() } else { 0.0 }
}

impl Family {
    /// With no `uncertainty` to add to the noise, t is that of the paired test or of the two-sample
    /// test. A mixed design weighs the two by their precision in each channel.
    pub fn new([first, second]: &UnitMeans, design: Design, uncertainty: &Array2<f64>) -> Self {
        let largest = |largest: &f64, value: &f64| largest.max(value.abs());
        let rounding = first[0].fold_axis(Axis(0), 0.0, largest) * ROUNDING;
        let noise = Noise { uncertainty, rounding };
        let paired = design.paired;
        let pairs =
            (paired > 0).then(|| Evidence::of_pairs(&first[..paired], &second[..paired], &noise));
        let others = (design.units() > paired)
            .then(|| Evidence::of_unpaired(&first[paired..], &second[paired..], &noise));
        let parts: Vec<_> = pairs.into_iter().chain(others).collect();

        let precision = parts
            .iter()
            .fold(Array1::zeros(uncertainty.ncols()), |sum, part| sum + &part.precision);
        let mut differences = Array2::zeros(uncertainty.dim());
        let mut scaled = Vec::with_capacity(design.units() * uncertainty.len());
        for part in &parts {
            let shares = &part.precision * &precision.mapv(inverse);
            differences += &(&part.difference * &shares);
            let factors =
                (part.variance.mapv(inverse) * &shares / design.contrasts() as f64).sqrt();
            for values in &part.values {
                scaled.extend(values.iter().zip(&factors).map(|(value, factor)| value * factor));
            }
        }
        let scaled = Array2::from_shape_vec((design.units(), uncertainty.len()), scaled);
        Self { differences, scaled: scaled.expect("each unit gave every cell"), design }
    }

    fn t_of(&self, correlation: f64) -> f64 {
        let freedom = (self.design.contrasts() - 1) as f64;
        correlation * (freedom / (1.0 - correlation * correlation).max(LEAST_UNEXPLAINED)).sqrt()
    }

    /// Each cell's t under one row of signs, as phases × channels.
    pub fn statistic(&self, signs: ArrayView2<f64>) -> Array2<f64> {
        let cells = signs.dot(&self.scaled).mapv_into(|correlation| self.t_of(correlation));
        cells.into_shape_with_order(self.differences.dim()).expect("there is one row of cells")
    }

    /// The largest |t| under each row of signs.
    pub fn largest(&self, signs: ArrayView2<f64>) -> Vec<f64> {
        let correlations = signs.dot(&self.scaled);
        let largest = |row: ndarray::ArrayView1<f64>| {
            // Without its sign, a number is ordered as its bits are, and those compare in SIMD.
            let row = row.to_slice().expect("it is row-major");
            let bits = nnksc_core::vectorized(
                #[inline(always)]
                || row.iter().fold(0, |largest, cell| largest.max(cell.abs().to_bits() as i64)),
            );
            self.t_of(f64::from_bits(bits as u64))
        };
        correlations.rows().into_iter().map(largest).collect()
    }
}
