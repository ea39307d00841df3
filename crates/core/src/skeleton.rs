/// Says how a recording's channels place its joints.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    /// Each joint stands after its parent.
    pub joints: Vec<Joint>,
    /// Whether the bones' lengths are known. An OpenSim file has the root alone.
    pub has_bones: bool,
    /// The factor on every length that gives positions in `unit`.
    pub scale: f64,
    pub unit: &'static str,
}

/// A joint of a skeleton. Axes count from 0. Lists of rotations multiply from left to right, so
/// the last turns first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// Where it turns, from its parent's position and in its parent's axes.
    pub offset: [f64; 3],
    /// For each axis, the channel that takes the place of that part of the offset.
    pub translations: [Option<usize>; 3],
    /// The axis and the channel of each rotation.
    pub rotations: Vec<(usize, usize)>,
    /// Fixed rotations, as axis and radians, that give the axes about which it turns.
    pub axes: Vec<(usize, f64)>,
    /// Its position, from where it turns. An ASF bone is named after its far end.
    pub tip: [f64; 3],
}
