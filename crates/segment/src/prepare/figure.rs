//! Puts a prepared body back into a room, to be looked at or written as BVH.

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Kind, Skeleton, vectors};

use super::channels::without_person;
use super::kinematics::root_of;
use super::root::TURN_SUFFIX;
use super::rotation::{Rotation, Vector, difference, sum};
use super::vertical::Y;

/// Points that move, with y up and the lowest of them at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Frames × points. With a skeleton, the points are its joints from the root on.
    pub points: Array2<Vector>,
    /// The skeleton's bones. Bare markers have none.
    pub bones: Vec<Bone>,
}

/// A joint at rest, in the figure's axes and units. The first is the root.
#[derive(Clone, Debug, PartialEq)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// The way from its parent's point to where it turns.
    pub offset: Vector,
    /// The way from where it turns to its point.
    pub tip: Vector,
}

impl Figure {
    /// `values` are positions, prepared with the root removed. `None` if they are no such thing.
    pub fn new(
        values: ArrayView2<f64>,
        channels: &[Channel],
        skeleton: Option<&Skeleton>,
        up: usize,
    ) -> Option<Self> {
        let (turn, root) = channels.iter().enumerate().find_map(|(column, channel)| {
            let root = channel.name.strip_suffix(TURN_SUFFIX)?;
            (channel.kind == Kind::Heading).then_some((column, root))
        })?;
        let mut named = vectors::<3>(channels, |channel| channel.sensor == channels[turn].sensor);
        let quaternions = vectors::<4>(channels, |_| true);
        named.retain(|(name, _)| quaternions.iter().all(|(quaternion, _)| quaternion != name));
        let columns_of = |wanted: &str| {
            let found =
                named.iter().find(|&&(name, _)| name == wanted || name == without_person(wanted));
            found.map(|&(_, columns)| columns)
        };
        let upright = |vector: Vector| [vector[(up + 2) % 3], vector[up], vector[(up + 1) % 3]];
        let bones = skeleton.map_or(Vec::new(), |skeleton| bones_of(skeleton, upright));
        let point_columns: Vec<_> = if bones.is_empty() {
            named.iter().filter(|&&(name, _)| name != root).map(|&(_, columns)| columns).collect()
        } else {
            bones[1..].iter().map(|bone| columns_of(&bone.name)).collect::<Option<_>>()?
        };
        let point_at = |frame: usize, columns: [usize; 3]| {
            upright(columns.map(|column| values[[frame, column]]))
        };
        // The turn is stored as the way that it moves a typical point.
        let squares =
            point_columns.iter().flatten().map(|&column| values.column(column).pow2().sum());
        let radius = (squares.sum::<f64>() / (point_columns.len() * values.nrows()) as f64).sqrt();
        let heading = |frame: usize| (values[[frame, turn]] - values[[0, turn]]) / radius;

        let path = columns_of(root)?;
        let mut place = [0.0; 3];
        let mut points = Vec::new();
        for frame in 0..values.nrows() {
            let before = frame.saturating_sub(1);
            let step = difference(point_at(frame, path), point_at(before, path));
            let midway = Rotation::about(Y, (heading(before) + heading(frame)) / 2.0);
            place = sum(place, midway.turn(step));
            if !bones.is_empty() {
                points.push(place);
            }
            let facing = Rotation::about(Y, heading(frame));
            let in_room = |&columns| sum(place, facing.turn(point_at(frame, columns)));
            points.extend(point_columns.iter().map(in_room));
        }
        let floor = points.iter().map(|point| point[Y]).fold(f64::INFINITY, f64::min);
        points.iter_mut().for_each(|point| point[Y] -= floor);
        if points.is_empty() || !points.iter().flatten().all(|part| part.is_finite()) {
            return None;
        }
        let points =
            Array2::from_shape_vec((values.nrows(), points.len() / values.nrows()), points);
        Some(Self { points: points.ok()?, bones })
    }

    /// For each bone, the turn from its parent in degrees about z, x and y, the last turning first.
    /// Points do not show a bone's twist about itself, so it has the least.
    pub fn angles(&self, frame: usize) -> Vec<Vector> {
        let points = self.points.row(frame);
        let mut turns = Vec::<Rotation>::new();
        let angles = self.bones.iter().enumerate().map(|(joint, bone)| {
            // The vectors that turn with this joint, each at rest and as seen.
            let mut vectors = Vec::new();
            if let Some(parent) = bone.parent.filter(|_| bone.offset == [0.0; 3]) {
                vectors.push((bone.tip, difference(points[joint], points[parent])));
            }
            for (child, child_bone) in self.bones.iter().enumerate() {
                if child_bone.parent == Some(joint) {
                    vectors.push((child_bone.offset, difference(points[child], points[joint])));
                }
            }
            let inherited = bone.parent.map_or(Rotation::IDENTITY, |parent| turns[parent]);
            turns.push(inherited.aligning(&vectors));
            inherited.inverse().times(turns[joint]).about_z_x_y().map(f64::to_degrees)
        });
        angles.collect()
    }
}

fn bones_of(skeleton: &Skeleton, upright: impl Fn(Vector) -> Vector) -> Vec<Bone> {
    let root = root_of(skeleton);
    let scaled = |vector: Vector| upright(vector.map(|part| part * skeleton.scale));
    let bones = skeleton.joints[root..].iter().map(|joint| Bone {
        name: joint.name.clone(),
        parent: joint.parent.and_then(|parent| parent.checked_sub(root)),
        offset: scaled(joint.offset),
        tip: scaled(joint.tip),
    });
    bones.collect()
}
