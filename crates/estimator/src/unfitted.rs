//! Features that owe nothing to any recording, for a shared file whose splits are not yet known.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::{Channel, DistanceRows, Seed};
use nnksc_segment::Normalize;
use rand::RngExt;

use crate::space::FittedFeatures;

/// So many random walks stand in for the training recordings.
const WALKS: usize = 128;
/// Their lengths are spread evenly over this range.
const FRAMES: std::ops::Range<usize> = 40..200;

/// The distances among the samples' z-scores, under features that were fitted on random walks.
pub fn unfitted_feature_distances(samples: &[ArrayView2<f64>]) -> DistanceRows {
    let channels = vec![Channel::new("", ""); samples[0].ncols()];
    let mut random = Seed(0).generator();
    let walk = |_| {
        let shape = (random.random_range(FRAMES), channels.len());
        let mut steps = Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0));
        steps.accumulate_axis_inplace(Axis(0), |before, step| *step += before);
        Normalize::ZScore.apply(steps.view()).into_owned()
    };
    let walks: Vec<_> = (0..WALKS).map(walk).collect();
    let walks: Vec<_> = walks.iter().map(|values| values.view()).collect();
    let features = FittedFeatures::fit(&channels, &walks, &Vec::from_iter(0..WALKS), None);

    let scores: Vec<_> = samples.iter().map(|&values| Normalize::ZScore.apply(values)).collect();
    features.among(&channels, &Vec::from_iter(scores.iter().map(|values| values.view())))
}
