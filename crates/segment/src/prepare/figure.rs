//! Puts a prepared body back into a room, to be looked at or written as BVH.

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Kind, Skeleton, vectors};

use super::kinematics::root_of;
use super::rotation::{Rotation, Vector, difference, sum};

/// Points that move, with y up and the lowest of them at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Frames × points. With a skeleton, the points are its joints from the root on.
    pub points: Array2<Vector>,
    /// Empty for bare markers.
    pub bones: Vec<Bone>,
}

/// A joint at rest, in the figure's axes and units. The first is the root.
#[derive(Clone, Debug, PartialEq)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// From its parent's point to where it turns, and from there to its own point.
    pub offset: Vector,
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
        let turn = channels.iter().position(|own| own.kind == Kind::Heading)?;
        let (root, all) =
            (channels[turn].name.strip_suffix(".turn")?, vectors::<3>(channels, |_| true));
        let columns_of = |name: &str| {
            let is_meant =
                |own: &&(&str, _)| own.0 == name || own.0 == super::channels::short(name);
            all.iter().find(is_meant).map(|own| own.1)
        };
        let upright = |own: Vector| [own[(up + 2) % 3], own[up], own[(up + 1) % 3]];
        let bones = skeleton.map_or(Vec::new(), |own| bones_of(own, upright));
        let columns: Vec<_> = match bones.is_empty() {
            true => all.iter().filter(|own| own.0 != root).map(|own| own.1).collect(),
            false => bones[1..].iter().map(|own| columns_of(&own.name)).collect::<Option<_>>()?,
        };
        let at = |frame: usize, columns: [usize; 3]| {
            upright(columns.map(|column| values[[frame, column]]))
        };
        // The turn is stored as the way that it moves a typical point.
        let squares = columns.iter().flatten().map(|&column| values.column(column).pow2().sum());
        let radius = (squares.sum::<f64>() / (columns.len() * values.nrows()) as f64).sqrt();
        let heading = |frame: usize| (values[[frame, turn]] - values[[0, turn]]) / radius;

        let (path, mut place, mut points) = (columns_of(root)?, [0.0; 3], Vec::new());
        for frame in 0..values.nrows() {
            let before = frame.saturating_sub(1);
            let step = difference(at(frame, path), at(before, path));
            place =
                sum(place, Rotation::about(1, (heading(before) + heading(frame)) / 2.0).turn(step));
            let facing = Rotation::about(1, heading(frame));
            points.extend(bones.first().map(|_| place));
            points.extend(columns.iter().map(|&own| sum(place, facing.turn(at(frame, own)))));
        }
        let floor = points.iter().map(|own| own[1]).fold(f64::INFINITY, f64::min);
        points.iter_mut().for_each(|own| own[1] -= floor);
        let is_sound = !points.is_empty() && points.iter().flatten().all(|own| own.is_finite());
        let points =
            Array2::from_shape_vec((values.nrows(), points.len() / values.nrows()), points);
        Some(Self { points: points.ok().filter(|_| is_sound)?, bones })
    }

    /// For each bone, the turn from its parent in degrees about z, x and y, the last turning first.
    /// Points do not show a bone's twist about itself, so it has the least.
    pub fn angles(&self, frame: usize) -> Vec<Vector> {
        let (points, mut turns) = (self.points.row(frame), Vec::<Rotation>::new());
        let angles = self.bones.iter().enumerate().map(|(own, bone)| {
            let mut carried = Vec::new();
            if let Some(parent) = bone.parent.filter(|_| bone.offset == [0.0; 3]) {
                carried.push((bone.tip, difference(points[own], points[parent])));
            }
            for (child, next) in
                self.bones.iter().enumerate().filter(|next| next.1.parent == Some(own))
            {
                carried.push((next.offset, difference(points[child], points[own])));
            }
            let parent = bone.parent.map_or(Rotation::NONE, |parent| turns[parent]);
            turns.push(parent.carrying(&carried));
            parent.inverse().times(turns[own]).about_z_x_y().map(f64::to_degrees)
        });
        angles.collect()
    }
}

fn bones_of(skeleton: &Skeleton, upright: impl Fn(Vector) -> Vector) -> Vec<Bone> {
    let (root, scaled) =
        (root_of(skeleton), |own: Vector| upright(own.map(|part| part * skeleton.scale)));
    let bones = skeleton.joints[root..].iter().map(|joint| Bone {
        name: joint.name.clone(),
        parent: joint.parent.and_then(|parent| parent.checked_sub(root)),
        offset: scaled(joint.offset),
        tip: scaled(joint.tip),
    });
    bones.collect()
}
