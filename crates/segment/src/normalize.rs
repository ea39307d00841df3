use ndarray::{Array1, ArrayView2, CowArray, Ix2, Zip};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Normalize {
    /// Keeps posture and size, which z-scores throw away.
    #[default]
    None,
    /// Each channel of each segment gets mean 0 and population standard deviation 1.
    /// A constant channel becomes 0.
    ZScore,
}

impl Normalize {
    /// `values` is frames × channels, with at least one frame.
    pub fn apply(self, values: ArrayView2<'_, f64>) -> CowArray<'_, f64, Ix2> {
        if self == Self::None {
            return values.into();
        }
        // Measured from the first frame a constant channel is exactly 0, with no rounding to inflate.
        let mut scores = &values - &values.row(0);
        scores -= &channel_means(scores.view(), |value| value);
        let deviations = channel_means(scores.view(), |value| value * value);
        scores /= &deviations.mapv(|square| if square > 0.0 { square.sqrt() } else { 1.0 });
        scores.into()
    }
}

/// Adds frame by frame, so that the bits do not depend on the array's memory layout.
fn channel_means(values: ArrayView2<f64>, term: impl Fn(f64) -> f64) -> Array1<f64> {
    let mut sums = Array1::zeros(values.ncols());
    for frame in values.rows() {
        Zip::from(&mut sums).and(frame).for_each(|sum, &value| *sum += term(value));
    }
    sums / values.nrows() as f64
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn z_scores_use_the_population_deviation() {
        let values = array![[1.0, 10.0], [3.0, 4.0]];
        assert_eq!(Normalize::ZScore.apply(values.view()), array![[-1.0, 1.0], [1.0, -1.0]]);
        assert_eq!(Normalize::None.apply(values.view()), values);
    }

    #[test]
    fn a_constant_channel_becomes_zero_even_when_its_mean_would_round() {
        let values = array![[0.1], [0.1], [0.1]];
        assert_eq!(Normalize::ZScore.apply(values.view()), array![[0.0], [0.0], [0.0]]);
    }
}
