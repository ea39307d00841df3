//! What the training recordings settle for every recording of a study.

use nnksc_core::{Channel, Kind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standard {
    /// The channels in their order, before any differentiation.
    pub channels: Vec<Channel>,
    pub rate: Option<f64>,
    /// Channels that were taken as angles by their names and values.
    pub angles: Vec<(String, Kind)>,
    pub body: Body,
}

/// How the room is taken out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub pose: Pose,
    /// The vertical axis, for a format that does not fix it.
    pub up: usize,
    /// The names of left and right markers, in small letters.
    pub pairs: Vec<[String; 2]>,
}

/// What stands for a skeleton's motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pose {
    Positions,
    #[default]
    Angles,
}
