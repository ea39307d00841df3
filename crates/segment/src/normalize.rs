//! The kinds of signal that are made from a segment's values. All that sets one apart is here.

use ndarray::{Array1, Array2, ArrayView2, Axis, CowArray, Ix2, Zip};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Normalize {
    /// Keeps posture and size, which z-scores throw away.
    #[default]
    None,
    /// Each channel of each segment gets mean 0 and population standard deviation 1.
    /// A constant channel becomes 0.
    ZScore,
    /// Each channel gets mean 0, which forgets where a movement was made and keeps its size.
    Centred,
    /// Central differences, which see how a channel moves and not where it is.
    Derivative,
    /// The derivative at length 1: which way the movement goes, whatever its speed.
    Direction,
    /// Each channel's values in ascending order, which forgets when they came.
    Spread,
    /// The z-scores of the running sum of the z-scores, as from an acceleration to a velocity.
    Integral,
    /// Each centred channel over the root of its deviation, so that size counts, but no channel
    /// drowns the rest.
    Damped,
}

impl Normalize {
    /// The name of each kind, as a manifest gives it.
    pub const NAMES: [(&str, Normalize); 8] = [
        ("none", Self::None),
        ("zscore", Self::ZScore),
        ("derivative", Self::Derivative),
        ("centred", Self::Centred),
        ("direction", Self::Direction),
        ("integral", Self::Integral),
        ("spread", Self::Spread),
        ("damped", Self::Damped),
    ];

    /// Whether an offset in a channel changes the signal.
    pub fn keeps_posture(self) -> bool {
        matches!(self, Self::None | Self::Spread)
    }

    /// `values` is frames × channels, with at least one frame.
    pub fn apply(self, values: ArrayView2<'_, f64>) -> CowArray<'_, f64, Ix2> {
        match self {
            Self::None => values.into(),
            Self::ZScore => z_scores(values).into(),
            Self::Derivative => slopes(values).into(),
            Self::Centred => centred(values).into(),
            Self::Direction => directions(values).into(),
            Self::Spread => sorted(values).into(),
            Self::Integral => integral(values).into(),
            Self::Damped => scaled(values, |variance| variance.sqrt().sqrt()).into(),
        }
    }

    /// Like [`Self::apply`], but hands the series back if there is nothing to do.
    pub(crate) fn apply_to(self, series: CowArray<'_, f64, Ix2>) -> CowArray<'_, f64, Ix2> {
        if self == Self::None { series } else { self.apply(series.view()).into_owned().into() }
    }

    /// Whether it starts from z-scores, which have no origin and no wrap.
    pub(crate) fn is_scored(self) -> bool {
        match self {
            Self::ZScore | Self::Integral => true,
            Self::None
            | Self::Centred
            | Self::Derivative
            | Self::Direction
            | Self::Spread
            | Self::Damped => false,
        }
    }

    /// Whether it must see every frame, before the segment is thinned.
    pub(crate) fn precedes_thinning(self) -> bool {
        match self {
            // A fast tremor would otherwise be averaged away.
            Self::Spread => true,
            Self::None
            | Self::ZScore
            | Self::Centred
            | Self::Derivative
            | Self::Direction
            | Self::Integral
            | Self::Damped => false,
        }
    }
}

fn directions(values: ArrayView2<f64>) -> Array2<f64> {
    let mut slopes = slopes(values);
    for mut frame in slopes.rows_mut() {
        let length = frame.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
        frame /= if length > 0.0 { length } else { 1.0 };
    }
    slopes
}

fn sorted(values: ArrayView2<f64>) -> Array2<f64> {
    let mut channels = values.t().as_standard_layout().into_owned();
    for mut channel in channels.rows_mut() {
        channel.as_slice_mut().expect("it is row-major").sort_unstable_by(f64::total_cmp);
    }
    channels.reversed_axes()
}

fn integral(values: ArrayView2<f64>) -> Array2<f64> {
    let mut sums = z_scores(values);
    sums.accumulate_axis_inplace(Axis(0), |before, sum| *sum += before);
    z_scores(sums.view())
}

/// Central differences per frame, which are one-sided at the ends.
fn slopes(values: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(values.dim(), |(frame, channel)| {
        let before = frame.saturating_sub(1);
        let after = (frame + 1).min(values.nrows() - 1);
        (values[[after, channel]] - values[[before, channel]]) / (after - before).max(1) as f64
    })
}

fn centred(values: ArrayView2<f64>) -> Array2<f64> {
    // Measured from the first frame a constant channel is exactly 0, with no rounding to inflate.
    let mut moved = &values - &values.row(0);
    moved -= &channel_means(moved.view(), |value| value);
    moved
}

fn z_scores(values: ArrayView2<f64>) -> Array2<f64> {
    scaled(values, f64::sqrt)
}

/// Centres each channel, and divides it by a function of its variance.
fn scaled(values: ArrayView2<f64>, divisor: impl Fn(f64) -> f64) -> Array2<f64> {
    let mut scores = centred(values);
    let variances = channel_means(scores.view(), |value| value * value);
    scores /= &variances.mapv(|variance| if variance > 0.0 { divisor(variance) } else { 1.0 });
    scores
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
