//! What the training recordings settle for every recording of a study.

use nnksc_core::{Channel, Kind};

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
}

impl Standard {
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
