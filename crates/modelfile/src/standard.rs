//! What training settled in preparing its recordings, as the cache and a model file hold it.

use nnksc_core::{Channel, Kind, name_of, named};
use nnksc_segment::{Body, Pose, Standard};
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
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredChannel {
    name: String,
    unit: String,
    kind: String,
}

impl From<&Standard> for StoredStandard {
    fn from(standard: &Standard) -> Self {
        let Standard { channels, unstated_units, rate, angles, body, sensors } = standard;
        let Body { pose, up, pairs } = body;
        Self {
            channels: channels.iter().map(Into::into).collect(),
            unstated_units: unstated_units.clone(),
            rate: *rate,
            angles: angles.iter().map(|(name, kind)| (name.clone(), kind_name(*kind))).collect(),
            joint_positions: *pose == Pose::Positions,
            up: *up,
            pairs: pairs.clone(),
            sensors: sensors.clone(),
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
        } = stored;
        let pose = if joint_positions { Pose::Positions } else { Pose::Angles };
        let standard = Self {
            channels: Vec::new(),
            unstated_units,
            rate: rate.filter(|&rate| rate > 0.0),
            angles: angles.into_iter().map(|(name, kind)| (name, kind_named(&kind))).collect(),
            body: Body { pose, up: up.min(LAST_AXIS), pairs },
            sensors,
        };
        let mut channels: Vec<_> = channels.into_iter().map(Into::into).collect();
        standard.mark_sensors(&mut channels);
        Self { channels, ..standard }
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
