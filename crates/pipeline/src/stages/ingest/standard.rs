//! What a study settled in preparing its recordings, as the cache and a model file hold it.

use nnksc_core::{Channel, Kind};
use nnksc_segment::{Body, Pose, Standard};
use serde::{Deserialize, Serialize};

use super::KINDS;
use crate::manifest::keys::{name_of, named};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredStandard {
    channels: Vec<StoredChannel>,
    rate: Option<f64>,
    angles: Vec<(String, String)>,
    joint_positions: bool,
    up: usize,
    pairs: Vec<[String; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredChannel {
    name: String,
    unit: String,
    kind: String,
}

impl StoredStandard {
    pub fn width(&self) -> usize {
        self.channels.len()
    }
}

fn kind_of(name: &str) -> Kind {
    named(&KINDS, name).unwrap_or_default()
}

impl From<&Channel> for StoredChannel {
    fn from(Channel { name, unit, kind, .. }: &Channel) -> Self {
        Self { name: name.clone(), unit: unit.clone(), kind: name_of(&KINDS, *kind).to_owned() }
    }
}

impl From<StoredChannel> for Channel {
    fn from(StoredChannel { name, unit, kind }: StoredChannel) -> Self {
        Self { name, unit, kind: kind_of(&kind), is_aside: false }
    }
}

impl From<&Standard> for StoredStandard {
    fn from(
        Standard { channels, rate, angles, body: Body { pose, up, pairs } }: &Standard,
    ) -> Self {
        Self {
            channels: channels.iter().map(Into::into).collect(),
            rate: *rate,
            angles: angles
                .iter()
                .map(|own| (own.0.clone(), name_of(&KINDS, own.1).to_owned()))
                .collect(),
            joint_positions: *pose == Pose::Positions,
            up: *up,
            pairs: pairs.clone(),
        }
    }
}

impl From<StoredStandard> for Standard {
    fn from(
        StoredStandard { channels, rate, angles, joint_positions, up, pairs }: StoredStandard,
    ) -> Self {
        Self {
            channels: channels.into_iter().map(Into::into).collect(),
            rate: rate.filter(|&own| own > 0.0),
            angles: angles.into_iter().map(|(name, kind)| (name, kind_of(&kind))).collect(),
            body: Body {
                pose: if joint_positions { Pose::Positions } else { Pose::Angles },
                up: up.min(2),
                pairs,
            },
        }
    }
}
