//! How each channel counts beside the others in its unit. No result depends on what that unit is.

use ndarray::{Array1, ArrayView2, Axis};
use nnksc_compare::{Template, unit_of};
use nnksc_core::Channel;

use crate::statistics::{largest, median};

/// A difference counts from this share of the usual spread of the channels in its unit.
const SHARE_OF_SPREAD: f64 = 0.17;
/// It also has to reach this share of the channel's own movement.
const SHARE_OF_MOVEMENT: f64 = 0.02;
/// A channel that is constant may still differ by rounding, up to this share of its values.
const SHARE_OF_LEVEL: f64 = 1e-6;
/// The resolution of a channel that is always 0, and has no others in its unit.
const FINEST: f64 = 1e-9;

/// The smallest difference that counts in each channel. Without one, a joint that happened to be
/// still in training would be blamed for every tremble.
pub(crate) fn resolutions(template: &Template, channels: &[Channel]) -> Array1<f64> {
    let spreads =
        template.spread.columns().into_iter().map(|spread| median(spread.iter().copied()));
    let spreads = Vec::from_iter(spreads);
    let resolution = |(column, channel): (usize, &Channel)| {
        let alike = (0..channels.len())
            .filter(|&other| spreads[other] > 0.0 && share_a_unit(channel, &channels[other]));
        let alike = Vec::from_iter(alike.map(|other| spreads[other]));
        let usual_spread = if alike.is_empty() { spreads[column] } else { median(alike) };
        let mean = template.mean.column(column);
        largest([
            SHARE_OF_SPREAD * usual_spread,
            SHARE_OF_MOVEMENT * mean.std(0.0),
            SHARE_OF_LEVEL * mean[0].abs(),
            FINEST,
        ])
    };
    channels.iter().enumerate().map(resolution).collect()
}

/// The joints that make a movement say more of how it was done than those that come along. So a
/// channel weighs by the root of its usual size, and those in one unit weigh 1 on average.
pub(crate) fn weights(recordings: &[ArrayView2<f64>], channels: &[Channel]) -> Array1<f64> {
    let sizes = Vec::from_iter(recordings.iter().map(|values| values.std_axis(Axis(0), 0.0)));
    let root = |column: usize| median(sizes.iter().map(|sizes| sizes[column])).sqrt();
    let roots = Array1::from_shape_fn(channels.len(), root);
    let weight = |(column, channel): (usize, &Channel)| {
        let alike = (0..channels.len()).filter(|&other| share_a_unit(channel, &channels[other]));
        let usual = roots.select(Axis(0), &Vec::from_iter(alike)).mean();
        usual.filter(|&usual| usual > 0.0).map_or(1.0, |usual| roots[column] / usual)
    };
    channels.iter().enumerate().map(weight).collect()
}

/// Positions are in one unit even where the file names none.
fn share_a_unit(a: &Channel, b: &Channel) -> bool {
    let are_positions = a.kind.is_position() && b.kind.is_position();
    unit_of(a) == unit_of(b) && (!unit_of(a).is_empty() || are_positions)
}
