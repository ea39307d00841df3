//! Which axis points up, where the format does not say.

use ndarray::{ArrayView2, s};
use nnksc_core::Recording;

use super::kinematics::{in_threes, positions, root_of};
use super::markers;

/// With fewer joints, a skeleton's shape does not show which way is up.
const WHOLE_BODY: usize = 10;
const SAMPLED_FRAMES: usize = 16;

/// y or z: bodies are mostly upright, and so longest along it. Skeletons are usually y-up.
pub(super) fn vote_for_up(recordings: &[Recording]) -> usize {
    let votes = recordings.iter().filter(|one| one.up.is_none()).map(|one| {
        let sampled = one.values.slice(s![..;one.frames().div_ceil(SAMPLED_FRAMES), ..]);
        let is_along_z = |values: ArrayView2<f64>, points: &[[usize; 3]], margin: f64| {
            spread(values, points, 2) > margin * spread(values, points, 1)
        };
        let is_z = match &one.skeleton {
            Some(own) if own.joints.len() < WHOLE_BODY => false,
            Some(own) => {
                let values = positions(own, root_of(own), &one.channels, sampled).0;
                is_along_z(values.view(), &in_threes(values.ncols()), 2.0)
            }
            None => {
                let labelled = markers::markers(one).into_iter().map(|own| own.1);
                is_along_z(
                    sampled,
                    &labelled.filter(|own| !one.channels[own[0]].is_aside).collect::<Vec<_>>(),
                    1.0,
                )
            }
        };
        if is_z { 1 } else { -1 }
    });
    if votes.sum::<isize>() > 0 { 2 } else { 1 }
}

/// The points' squared distances from their middle along one axis, summed over the frames.
fn spread(values: ArrayView2<f64>, points: &[[usize; 3]], axis: usize) -> f64 {
    let frames = values.rows().into_iter().map(|frame| {
        let seen: Vec<_> =
            points.iter().map(|own| frame[own[axis]]).filter(|own| !own.is_nan()).collect();
        let middle = seen.iter().sum::<f64>() / seen.len() as f64;
        seen.iter().map(|own| (own - middle).powi(2)).sum::<f64>()
    });
    frames.sum()
}
