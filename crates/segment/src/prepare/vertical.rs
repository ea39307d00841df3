//! Which axis points up: in a study, and in a recording that disagrees with it.

use nnksc_core::{Recording, Unit};

use super::markers::{self, Pair};
use super::rotation::{difference, sum};
use super::shape::{Shape, median};

pub(super) const Y: usize = 1;
pub(super) const Z: usize = 2;

/// With fewer points, a shape does not show which way is up.
pub(super) const WHOLE_BODY: usize = 10;
/// An axis with this share of the squared distance from left to right lies across the body. A trunk
/// does not lean so far for long.
const ACROSS: f64 = 0.1;
/// No marker is further below the floor than this share of the highest one's height.
const BELOW_THE_FLOOR: f64 = 0.1;
/// Skeletons are usually y-up, so one must spread this many times as much along z to count as z-up.
const SKELETON_MARGIN: f64 = 2.0;
/// An upright body spreads this many times as much along the vertical as along a level axis.
const UPRIGHT_MARGIN: f64 = 1.5;

/// A body that is this many metres long along the vertical reaches down to its feet.
const HEAD_TO_FOOT: f64 = 1.3;
/// Feet are no more metres above the floor for a whole take.
const HIGHEST_STEP: f64 = 0.5;
/// Nobody lies so many metres above the floor, and a camera that sees a body is further away.
const CAMERA_DISTANCE: f64 = 1.2;

// These are shares of an upright body's length.

/// A floor that is a little off lets markers go so far below it.
const FLOOR_ERROR: f64 = 0.05;
/// The lowest marker's height differs between takes by so much, and more the higher it is.
const CLEARANCE_ERROR: f64 = 0.12;
const CLEARANCE_ERROR_PER_HEIGHT: f64 = 0.3;
/// Nobody lies on anything so high.
const HIGHEST_BED: f64 = 1.0;
/// Nobody who lies down moves so far sideways.
const LONGEST_ROLL: f64 = 0.7;

/// Chooses y or z for the recordings that state no axis, by the first of three kinds of evidence on
/// which they do not tie.
pub(super) fn vote_for_up(recordings: &[Recording], pairs: &[Pair]) -> usize {
    let mut leads_of_z = [0; 3];
    for recording in recordings.iter().filter(|recording| recording.up.is_none()) {
        for (lead, is_z) in leads_of_z.iter_mut().zip(evidence_for_z(recording, pairs)) {
            *lead += is_z.map_or(0, |is_z| if is_z { 1 } else { -1 });
        }
    }
    if leads_of_z > [0; 3] { Z } else { Y }
}

/// Whether z is up, by the level of the pairs, by the floor and by the body's length.
fn evidence_for_z(recording: &Recording, pairs: &[Pair]) -> [Option<bool>; 3] {
    match &recording.skeleton {
        Some(skeleton) if skeleton.joints.len() < WHOLE_BODY => [None; 3],
        Some(_) => {
            let shape = Shape::of_skeleton(recording);
            [None, None, shape.map(|shape| is_longer(&shape, Z, Y, SKELETON_MARGIN))]
        }
        None => {
            let mut points = markers::columns(recording);
            points.retain(|&marker| !markers::is_aside(recording, marker));
            let shape = Shape::of_markers(recording, &points);
            let unit = points.first().and_then(|&[x, ..]| Unit::parse(&recording.channels[x].unit));
            [by_level(recording, pairs), by_floor(&shape, unit), Some(is_longer(&shape, Z, Y, 1.0))]
        }
    }
}

/// Left and right are level with each other, so an axis along which they differ is not up. Says
/// whether that leaves z, if it rules out just one.
fn by_level(recording: &Recording, pairs: &[Pair]) -> Option<bool> {
    let squares = markers::sides(recording, pairs)
        .map(|[left, right]| difference(left, right).map(|part| part * part));
    let [x, y, z] = squares.fold([0.0; 3], sum);
    let [is_y_across, is_z_across] = [y, z].map(|square| square > ACROSS * (x + y + z));
    (is_y_across != is_z_across).then_some(is_y_across)
}

/// Nothing is far below the floor, and nobody stands in the air. Says whether that leaves z, if it
/// rules out just one axis.
fn by_floor(shape: &Shape, unit: Option<Unit>) -> Option<bool> {
    let lowest = |axis| median(shape.ends(axis).map(|(low, _)| low)).unwrap_or_default();
    let extent = |axis| median(shape.ends(axis).map(|(low, high)| high - low)).unwrap_or_default();
    let exceeds = |length: f64, metres: f64| unit.map(|unit| length * unit.size > metres);
    let is_ruled_out = |axis| {
        let widest = |(low, high): (f64, f64), (lowest, highest): (f64, f64)| {
            (low.min(lowest), high.max(highest))
        };
        let (low, high) = shape.ends(axis).fold((0.0, 0.0), widest);
        let is_in_the_air = exceeds(extent(axis), HEAD_TO_FOOT) == Some(true)
            && exceeds(lowest(axis), HIGHEST_STEP) == Some(true);
        low < -BELOW_THE_FLOOR * high || is_in_the_air
    };
    let (left, ruled_out) = match [Y, Z].map(is_ruled_out) {
        [true, false] => (Z, Y),
        [false, true] => (Y, Z),
        _ => return None,
    };
    // A depth camera counts from itself, so the feet are below 0 and the depth never is.
    let is_depth = is_longer(shape, ruled_out, left, UPRIGHT_MARGIN)
        && exceeds(lowest(left), CAMERA_DISTANCE)
            .unwrap_or(lowest(left) > HIGHEST_BED * extent(ruled_out));
    (!is_depth).then_some(left == Z)
}

/// Bodies are mostly upright, and so longest along the vertical.
fn is_longer(shape: &Shape, axis: usize, other: usize, margin: f64) -> bool {
    shape.spreads(axis).sum::<f64>() > margin * shape.spreads(other).sum::<f64>()
}

/// z for y, and y for z.
pub(super) fn alternative(up: usize) -> Option<usize> {
    [Y, Z].contains(&up).then(|| Y + Z - up)
}

/// A body that is upright along some axis.
struct Upright {
    length: f64,
    /// The height of its lowest point, as a share of its length.
    clearance: f64,
}

impl Upright {
    fn along(up: usize, shape: &Shape) -> Option<Self> {
        let level = alternative(up)?;
        let length = median(shape.ends(up).map(|(low, high)| high - low))?;
        let clearance = median(shape.ends(up).map(|(low, _)| low))? / length;
        is_longer(shape, up, level, UPRIGHT_MARGIN).then_some(Self { length, clearance })
    }
}

/// The usual height of an upright body's lowest point, as a share of its length. Each shape comes
/// with its vertical axis. There is none where coordinates do not count from the floor.
pub(super) fn usual_clearance<'a>(shapes: impl Iterator<Item = (&'a Shape, usize)>) -> Option<f64> {
    let upright = shapes.filter_map(|(shape, up)| Upright::along(up, shape));
    median(upright.map(|upright| upright.clearance)).filter(|&clearance| clearance > -FLOOR_ERROR)
}

/// What a recording shows of its vertical axis, beside the study's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// Nothing speaks against the study's axis.
    Same,
    /// The body stands on the floor along this axis, and cannot be lying down.
    Other(usize),
    /// The body stands along this axis, or lies along it with its feet near the origin.
    Unclear(usize),
}

/// A body that is long along a level axis is most often lying down, which may be its very class.
/// So the other axis counts only if the body also stands on the floor along it, as the study's do.
pub(super) fn judge(shape: &Shape, up: usize, clearance: f64) -> Verdict {
    let Some(other) = alternative(up) else { return Verdict::Same };
    let Some(upright) = Upright::along(other, shape) else { return Verdict::Same };
    let tolerance = CLEARANCE_ERROR + CLEARANCE_ERROR_PER_HEIGHT * clearance;
    let mut spreads = shape.spreads(up).zip(shape.spreads(other));
    let ever_stands =
        spreads.any(|(along_up, along_other)| along_up > UPRIGHT_MARGIN * along_other);
    if ever_stands || (upright.clearance - clearance).abs() > tolerance {
        return Verdict::Same;
    }
    let could_lie_at = -FLOOR_ERROR..clearance + HIGHEST_BED;
    let could_be_lying = shape.travel() < LONGEST_ROLL * upright.length
        && shape.ends(up).all(|(low, _)| could_lie_at.contains(&(low / upright.length)));
    if could_be_lying { Verdict::Unclear(other) } else { Verdict::Other(other) }
}
