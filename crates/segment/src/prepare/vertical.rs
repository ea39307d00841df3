//! Which axis points up, where the format does not say.

use ndarray::{ArrayView2, s};
use nnksc_core::Recording;

use super::kinematics::{in_threes, positions, root_of};
use super::markers::{self, Pair};
use super::rotation::{difference, sum};

/// With fewer joints, a skeleton's shape does not show which way is up.
const WHOLE_BODY: usize = 10;
/// Of the squared distance from left to right. A trunk does not lean so far for long.
const ACROSS: f64 = 0.1;
const SAMPLED_FRAMES: usize = 16;

/// y or z, by the first of three kinds of evidence on which the recordings do not tie.
pub(super) fn vote_for_up(recordings: &[Recording], pairs: &[Pair]) -> usize {
    let mut votes = [0; 3];
    for one in recordings.iter().filter(|one| one.up.is_none()) {
        let sampled = one.values.slice(s![..;one.frames().div_ceil(SAMPLED_FRAMES), ..]);
        let are_for_z = match &one.skeleton {
            Some(own) if own.joints.len() < WHOLE_BODY => [None; 3],
            // Skeletons are usually y-up.
            Some(own) => {
                let values = positions(own, root_of(own), &one.channels, sampled).0;
                [None, None, Some(by_length(values.view(), &in_threes(values.ncols()), 2.0))]
            }
            None => {
                let points = markers::markers(one).into_iter().map(|own| own.1);
                let points: Vec<_> = points.filter(|own| !one.channels[own[0]].is_aside).collect();
                [
                    by_level(one, pairs),
                    by_floor(sampled, &points),
                    Some(by_length(sampled, &points, 1.0)),
                ]
            }
        };
        for (vote, is_z) in votes.iter_mut().zip(are_for_z) {
            *vote += is_z.map_or(0, |is_z| if is_z { 1 } else { -1 });
        }
    }
    if votes > [0; 3] { 2 } else { 1 }
}

/// Left and right are level with each other, so an axis along which they differ is not up. Says
/// whether that leaves z, if it rules out just one.
fn by_level(one: &Recording, pairs: &[Pair]) -> Option<bool> {
    let sides = markers::sides(one, pairs)
        .map(|[left, right]| difference(left, right).map(|own| own * own));
    let [x, y, z] = sides.fold([0.0; 3], sum);
    let [is_y_across, is_z_across] = [y, z].map(|own| own > ACROSS * (x + y + z));
    (is_y_across != is_z_across).then_some(is_y_across)
}

/// Nothing is far below the floor.
fn by_floor(values: ArrayView2<f64>, points: &[[usize; 3]]) -> Option<bool> {
    let [is_y_below, is_z_below] = [1, 2].map(|axis| {
        let all = points.iter().flat_map(|own| values.column(own[axis]));
        let (low, high) = all.fold((0.0, 0.0), |(low, high), &own| (own.min(low), own.max(high)));
        low < -0.1 * high
    });
    (is_y_below != is_z_below).then_some(is_y_below)
}

/// Bodies are mostly upright, and so longest along the vertical.
fn by_length(values: ArrayView2<f64>, points: &[[usize; 3]], margin: f64) -> bool {
    spread(values, points, 2) > margin * spread(values, points, 1)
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
