use ndarray::{Array2, ArrayView2, Axis};
use nnksc_gram::dense::product;
use rayon::prelude::*;

/// The σ of `exp(-d²/2σ²)`, which is a length. The motion pipeline's σ divides d² as it is, and
/// so is not a `Width`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Width(pub f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    Gaussian(Width),
    /// `1 / √(d² + width²)`: the thesis's c is the square of the width.
    InverseMultiquadric(Width),
}

impl Kernel {
    pub fn width(self) -> Width {
        let (Self::Gaussian(width) | Self::InverseMultiquadric(width)) = self;
        width
    }

    pub fn with_width(self, width: Width) -> Self {
        match self {
            Self::Gaussian(_) => Self::Gaussian(width),
            Self::InverseMultiquadric(_) => Self::InverseMultiquadric(width),
        }
    }

    /// Returns k(z, z), which is the same for every z.
    pub(crate) fn diagonal(self) -> f64 {
        match self {
            Self::Gaussian(_) => 1.0,
            Self::InverseMultiquadric(Width(width)) => width.recip(),
        }
    }

    /// Multiplies `weights` by the g for which k(z, x) has the slope g·(x − z).
    pub(crate) fn weigh_by_slopes(self, weights: &mut Array2<f64>, values: &Array2<f64>) {
        match self {
            Self::Gaussian(Width(width)) => {
                let factor = width.powi(-2);
                weights.zip_mut_with(values, |weight, value| *weight *= value * factor);
            }
            Self::InverseMultiquadric(_) => {
                weights.zip_mut_with(values, |weight, value| *weight *= value.powi(3))
            }
        }
    }

    /// Returns the kernel values, as points × centres. `squares` are the centres' squared lengths.
    pub(crate) fn rows(
        self,
        points: ArrayView2<f64>,
        centres: ArrayView2<f64>,
        squares: &[f64],
    ) -> Array2<f64> {
        let mut values = product(points, centres.t());
        let rows =
            values.as_slice_mut().expect("it was just made").par_chunks_mut(squares.len().max(1));
        rows.with_min_len(64).enumerate().for_each(|(index, row)| {
            let point_square = points.row(index).dot(&points.row(index));
            nnksc_core::vectorized(
                #[inline(always)]
                || self.of_products(row, point_square, squares),
            );
        });
        values
    }

    /// Turns a point's inner products with the centres into kernel values.
    #[inline(always)]
    fn of_products(self, row: &mut [f64], point_square: f64, squares: &[f64]) {
        let pairs = row.iter_mut().zip(squares);
        let squared_distance = |product: f64, centre_square: f64| {
            let square = point_square + centre_square - 2.0 * product;
            if square > 0.0 { square } else { 0.0 }
        };
        match self {
            Self::Gaussian(Width(width)) => {
                let factor = -0.5 / (width * width);
                for (value, &centre_square) in pairs {
                    *value = falling_exp(factor * squared_distance(*value, centre_square));
                }
            }
            Self::InverseMultiquadric(Width(width)) => {
                for (value, &centre_square) in pairs {
                    *value =
                        (squared_distance(*value, centre_square) + width * width).sqrt().recip();
                }
            }
        }
    }
}

pub(crate) fn squared_lengths(points: ArrayView2<f64>) -> Vec<f64> {
    points.axis_iter(Axis(0)).map(|point| point.dot(&point)).collect()
}

/// Computes eˣ for x ≤ 0 in operations that vectorise, unlike the system's. It stops falling at
/// 1e-87, since products of smaller values would be subnormal, and slow.
#[inline(always)]
fn falling_exp(x: f64) -> f64 {
    /// Adding it leaves the nearest whole number in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let x = if x > -200.0 { x } else { -200.0 };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f64::consts::LN_2;
    // The [6/6] Padé approximant, which is exact to rounding on ±ln(2)/2.
    let square = rest * rest;
    let even = 665_280.0 + square * (75_600.0 + square * (840.0 + square));
    let odd = rest * (332_640.0 + square * (10_080.0 + square * 42.0));
    (even + odd) / (even - odd) * f64::from_bits((shifted.to_bits() << 52).wrapping_add(1023 << 52))
}

#[test]
fn the_exponential_is_the_systems() {
    for x in (0..20_000).map(|step| f64::from(step) / -100.0) {
        assert!((falling_exp(x) / x.exp() - 1.0).abs() < 1e-15 * (2.0 - x), "{x}");
    }
}
