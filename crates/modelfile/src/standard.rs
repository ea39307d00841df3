//! What training settled in preparing its recordings, as the cache and a model file hold it.

use nnksc_core::{Channel, Kind, Unit, name_of, named};
use nnksc_segment::{Body, Pose, QuaternionRole, Room, SettledQuaternion, Standard};
use serde::{Deserialize, Serialize};

/// The axes x, y and z are numbered from 0.
const LAST_AXIS: usize = 2;

/// The stored form of a [`Standard`].
#[derive(Default, Serialize, Deserialize)]
pub struct StoredStandard {
    channels: Vec<StoredChannel>,
    /// Older files lack it.
    #[serde(default)]
    unstated_units: Vec<String>,
    rate: Option<f64>,
    /// Each angle's channel, and its kind.
    angles: Vec<(String, String)>,
    joint_positions: bool,
    up: usize,
    pairs: Vec<[String; 2]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sensors: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trunk: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    orientations: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    room: Option<StoredRoom>,
    /// Older files lack it, which makes their standard a legacy one.
    #[serde(default)]
    quaternions: Option<Vec<StoredQuaternion>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRoom {
    markers: Vec<String>,
    is_whole_body: bool,
    size: Option<f64>,
    unit: Option<String>,
    is_up_known: bool,
    clearance: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredQuaternion {
    columns: [usize; 4],
    role: StoredRole,
    usual: [f64; 4],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredRole {
    Kept,
    Root { up: usize },
    Relative,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredChannel {
    name: String,
    unit: String,
    kind: String,
}

impl From<&Standard> for StoredStandard {
    fn from(standard: &Standard) -> Self {
        let Standard {
            channels,
            unstated_units,
            rate,
            angles,
            body,
            sensors,
            room,
            quaternions,
            is_legacy,
        } = standard;
        let Body { pose, up, pairs, trunk, orientations } = body;
        Self {
            channels: channels.iter().map(Into::into).collect(),
            unstated_units: unstated_units.clone(),
            rate: *rate,
            angles: angles.iter().map(|(name, kind)| (name.clone(), kind_name(*kind))).collect(),
            joint_positions: *pose == Pose::Positions,
            up: *up,
            pairs: pairs.clone(),
            sensors: sensors.clone(),
            trunk: trunk.clone(),
            orientations: orientations.clone(),
            room: room.clone().map(Into::into),
            quaternions: (!is_legacy)
                .then(|| quaternions.iter().copied().map(Into::into).collect()),
        }
    }
}

impl From<StoredStandard> for Standard {
    fn from(stored: StoredStandard) -> Self {
        let StoredStandard {
            channels,
            unstated_units,
            rate,
            angles,
            joint_positions,
            up,
            pairs,
            sensors,
            trunk,
            orientations,
            room,
            quaternions,
        } = stored;
        let is_legacy = quaternions.is_none();
        let mut quaternions = quaternions.unwrap_or_default();
        quaternions.retain(|stored| stored.columns.iter().all(|&column| column < channels.len()));
        let pose = if joint_positions { Pose::Positions } else { Pose::Angles };
        let standard = Self {
            channels: Vec::new(),
            unstated_units,
            rate: rate.filter(|&rate| rate > 0.0),
            angles: angles.into_iter().map(|(name, kind)| (name, kind_named(&kind))).collect(),
            body: Body { pose, up: up.min(LAST_AXIS), pairs, trunk, orientations },
            sensors,
            room: room.map(Into::into),
            quaternions: quaternions.into_iter().map(Into::into).collect(),
            is_legacy,
        };
        let mut channels: Vec<_> = channels.into_iter().map(Into::into).collect();
        standard.mark_sensors(&mut channels);
        Self { channels, ..standard }
    }
}

impl From<Room> for StoredRoom {
    fn from(Room { markers, is_whole_body, size, unit, is_up_known, clearance }: Room) -> Self {
        let unit = unit.map(|unit| unit.name.to_owned());
        Self { markers, is_whole_body, size, unit, is_up_known, clearance }
    }
}

impl From<StoredRoom> for Room {
    fn from(stored: StoredRoom) -> Self {
        let StoredRoom { markers, is_whole_body, size, unit, is_up_known, clearance } = stored;
        let unit = unit.as_deref().and_then(Unit::parse);
        Self { markers, is_whole_body, size, unit, is_up_known, clearance }
    }
}

impl From<SettledQuaternion> for StoredQuaternion {
    fn from(SettledQuaternion { columns, role, usual }: SettledQuaternion) -> Self {
        let role = match role {
            QuaternionRole::Kept => StoredRole::Kept,
            QuaternionRole::Root { up } => StoredRole::Root { up },
            QuaternionRole::Relative => StoredRole::Relative,
        };
        Self { columns, role, usual }
    }
}

impl From<StoredQuaternion> for SettledQuaternion {
    fn from(StoredQuaternion { columns, role, usual }: StoredQuaternion) -> Self {
        let role = match role {
            StoredRole::Kept => QuaternionRole::Kept,
            StoredRole::Root { up } => QuaternionRole::Root { up: up.min(LAST_AXIS) },
            StoredRole::Relative => QuaternionRole::Relative,
        };
        Self { columns, role, usual }
    }
}

impl From<&Channel> for StoredChannel {
    fn from(Channel { name, unit, kind, .. }: &Channel) -> Self {
        Self { name: name.clone(), unit: unit.clone(), kind: kind_name(*kind) }
    }
}

impl From<StoredChannel> for Channel {
    fn from(StoredChannel { name, unit, kind }: StoredChannel) -> Self {
        Self { name, unit, kind: kind_named(&kind), ..Self::default() }
    }
}

fn kind_name(kind: Kind) -> String {
    name_of(&Kind::NAMES, kind).to_owned()
}

fn kind_named(name: &str) -> Kind {
    named(&Kind::NAMES, name).unwrap_or_default()
}
