//! The ROTATION group, in which markerless systems give each segment's pose.
//!
//! The poses follow the points in blocks of their own. Each is a 4 × 4 matrix of floats, column by
//! column, and a last float that is negative where the segment was not found.

use ndarray::Array2;
use nnksc_core::{Channel, Result};
use nnksc_dialects::rotation::quaternion_of;
use nnksc_tables::names::UniqueNames;

use super::parameters::Parameters;
use super::{BLOCK, File, broken};
use crate::truncation::cut_short;

const FLOATS_PER_POSE: usize = 17;
const POSE_BYTES: usize = FLOATS_PER_POSE * size_of::<f32>();
/// A segment has a position and a quaternion.
const CHANNELS_PER_POSE: usize = 7;
/// Theia3D ends each label with this.
const LABEL_ENDING: &str = "_4X4";
/// Theia3D gives the room itself as a segment of this name.
const ROOM: &str = "worldbody";

/// The number of segments.
pub(super) fn count(parameters: &Parameters) -> usize {
    parameters.count("ROTATION:USED").unwrap_or(0)
}

/// The byte at which the poses start, if there are any.
pub(super) fn start(parameters: &Parameters) -> Option<usize> {
    let block = parameters.count("ROTATION:DATA_START").filter(|_| count(parameters) > 0)?;
    block.checked_sub(1).filter(|&before| before > 0)?.checked_mul(BLOCK)
}

/// Reads the poses of so many of the points' `frames`, which come at `rate`.
pub(super) fn read(file: &File, frames: usize, rate: f64) -> Result<(Vec<Channel>, Array2<f64>)> {
    let parameters = &file.parameters;
    let data = start(parameters).and_then(|start| file.bytes.get(start..));
    let data = data.ok_or_else(|| broken("it ends before its rotations"))?;
    let by_rates = || Some((parameters.number("ROTATION:RATE")? / rate).round() as usize);
    let per_frame = parameters.count("ROTATION:RATIO").or_else(by_rates).unwrap_or(1).max(1);
    let (rows, segments) = (frames.saturating_mul(per_frame), count(parameters));
    let held = data.len() / POSE_BYTES / segments;
    if held < rows {
        return Err(cut_short(rows, held));
    }
    let poses = data.as_chunks::<POSE_BYTES>().0.iter().take(rows * segments);
    let values = poses.flat_map(|bytes| {
        position_and_quaternion(std::array::from_fn(|at| {
            file.processor.float(&bytes[4 * at..]).into()
        }))
    });
    let values = Array2::from_shape_vec((rows, CHANNELS_PER_POSE * segments), values.collect());
    Ok((channels(parameters), values.expect("each pose gave a value for each of its channels")))
}

fn position_and_quaternion(pose: [f64; FLOATS_PER_POSE]) -> [f64; CHANNELS_PER_POSE] {
    let [.., x, y, z, _, reliability] = pose;
    let rows: [[f64; 3]; 3] =
        std::array::from_fn(|row| std::array::from_fn(|column| pose[4 * column + row]));
    // A lost segment may also be written as zeros or NaN, which give no quaternion.
    let [qx, qy, qz, qw] = quaternion_of(rows);
    if !(reliability >= 0.0 && (x + y + z + qw).is_finite()) {
        return [f64::NAN; CHANNELS_PER_POSE];
    }
    [x, y, z, qx, qy, qz, qw]
}

fn channels(parameters: &Parameters) -> Vec<Channel> {
    let labels = parameters.texts("ROTATION:LABELS");
    let unit = parameters.text("POINT:UNITS").unwrap_or_default();
    let mut unique = UniqueNames::default();
    let mut channels = Vec::new();
    for segment in 0..count(parameters) {
        let label = labels.get(segment).map(|label| label.trim_end_matches(LABEL_ENDING));
        let numbered = format!("segment_{}", segment + 1);
        let name = unique.name(label.filter(|label| !label.is_empty()).unwrap_or(&numbered));
        let position = (0..3).map(|axis| Channel::position(&name, axis, &unit));
        let pose = position.chain((0..4).map(|part| Channel::orientation(&name, part)));
        channels.extend(pose.map(|channel| Channel { is_aside: name == ROOM, ..channel }));
    }
    channels
}
