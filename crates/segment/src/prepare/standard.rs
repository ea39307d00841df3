//! What the training recordings settle for every recording of a study.

use nnksc_core::{Channel, Kind, Unit};

use super::is_way_through_room;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standard {
    /// The channels in their order, before any differentiation.
    pub channels: Vec<Channel>,
    /// For each channel, the unit that a file is taken to be in if it states none: the usual one
    /// in the training files, before any conversion. It is empty where they state none. The list
    /// itself is empty in a model that was stored without it.
    pub unstated_units: Vec<String>,
    pub rate: Option<f64>,
    /// Channels that were taken as angles by their names and values.
    pub angles: Vec<(String, Kind)>,
    pub body: Body,
    /// The sensors that were joined, whether or not any of their channels were kept.
    pub sensors: Vec<String>,
    /// What a recording's scale and vertical axis are checked against, if it has points in a room.
    pub room: Option<Room>,
    pub quaternions: Vec<SettledQuaternion>,
    /// Whether it was stored before standards had a room and quaternions. Its model learned from
    /// recordings that were prepared without those, and new ones must be prepared alike.
    pub is_legacy: bool,
}

impl Standard {
    /// Whether its channels are measured from a body's root, and so are not those of any file.
    pub fn has_root(&self) -> bool {
        let is_turn = |channel| is_way_through_room(channel) && channel.kind == Kind::Heading;
        self.body.is_marked() || self.channels.iter().any(is_turn)
    }

    /// Tells channels their sensors by their names, which is all that files and arrays keep.
    pub fn mark_sensors(&self, channels: &mut [Channel]) {
        for channel in channels.iter_mut().filter(|channel| channel.sensor.is_none()) {
            let leads = |sensor: &&String| {
                channel.name.strip_prefix(*sensor).is_some_and(|rest| rest.starts_with('.'))
            };
            let sensor = self.sensors.iter().filter(leads).max_by_key(|sensor| sensor.len());
            channel.sensor = sensor.map(|sensor| sensor.as_str().into());
        }
    }
}

/// How the room is taken out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub pose: Pose,
    /// The study's vertical axis. In a legacy standard it is only for formats that fix none.
    pub up: usize,
    /// The names of left and right markers, in small letters.
    pub pairs: Vec<[String; 2]>,
    /// With no pairs, the bone whose place and orientation are the body's, in small letters.
    pub trunk: Option<String>,
    /// The quaternions that turn with the body, by the names of their w in small letters.
    pub orientations: Vec<String>,
}

impl Body {
    /// Whether markers or bones show where the body is and faces.
    pub(super) fn is_marked(&self) -> bool {
        !self.pairs.is_empty() || self.trunk.is_some()
    }
}

/// How large the training recordings' bodies are, and how they stand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Room {
    /// The markers that are measured, in small letters. A skeleton is measured by its joints.
    pub markers: Vec<String>,
    /// Whether they are a body, and not a few loose points.
    pub is_whole_body: bool,
    /// The usual distance between two of them, in `unit` or else as the files have it.
    pub size: Option<f64>,
    pub unit: Option<Unit>,
    /// Whether the files or the bodies showed the vertical axis.
    pub is_up_known: bool,
    /// The usual height of an upright body's lowest point as a share of its length, where
    /// coordinates count from the floor.
    pub clearance: Option<f64>,
}

/// Four of the standard's channels that hold a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SettledQuaternion {
    /// The columns of x, y, z and w.
    pub columns: [usize; 4],
    pub role: QuaternionRole,
    /// The average rotation in training. Each recording takes the sign that is nearer to it.
    pub usual: [f64; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuaternionRole {
    /// Only its sign is settled.
    Kept,
    /// It is of the worn sensor that stands for the body, and becomes that sensor's lean and turn.
    Root { up: usize },
    /// It is of another worn sensor, and is measured from the root.
    Relative,
}

impl SettledQuaternion {
    /// Its columns and the vertical axis, if it is the root.
    pub(super) fn as_root(&self) -> Option<([usize; 4], usize)> {
        match self.role {
            QuaternionRole::Root { up } => Some((self.columns, up)),
            _ => None,
        }
    }
}

/// What stands for a skeleton's motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pose {
    Positions,
    #[default]
    Angles,
}
