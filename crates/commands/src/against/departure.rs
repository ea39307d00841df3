//! How a recording departs from a class, in the terms of its file. Frames count from 1.

use nnksc_compare::{amount, unit_of};
use nnksc_core::Channel;
use serde::Serialize;

use super::located::Located;

/// A take of markers can deviate in hundreds of channels, of which the first few tell it all.
const LISTED_DEVIATIONS: usize = 10;
/// A stretch of under a second gets two decimals, and a longer one gets one.
const BRIEF_SECONDS: f64 = 1.0;

#[derive(Clone, Debug, Serialize)]
pub struct Departure {
    /// The class that it was judged against.
    pub against: String,
    /// The share of the class's own held-out recordings that depart at least as far.
    pub conformity: f64,
    /// The strongest first.
    pub deviations: Vec<Deviation>,
    /// Its duration over the class's usual one.
    pub relative_duration: f64,
    /// An unusual duration and the strongest deviation, in words.
    pub summary: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Deviation {
    pub channel: String,
    pub start_frame: usize,
    pub end_frame: usize,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    /// The recording less the class's mean, where the two are furthest apart.
    pub difference: f64,
    /// The class's standard deviation there.
    pub spread: f64,
    pub unit: String,
    /// Such as "left knee 18.2° lower than usual, from 1.20 to 1.80 s".
    pub text: String,
}

impl Departure {
    pub(super) fn new(
        found: nnksc_conformity::Departure,
        class: &str,
        channels: &[Channel],
        recording: &Located,
    ) -> Self {
        let listed = found.deviations.iter().take(LISTED_DEVIATIONS);
        let deviations: Vec<_> = listed
            .map(|found| Deviation::new(found, &channels[found.channel], recording))
            .collect();
        let duration = found
            .has_unusual_duration
            .then(|| format!("takes {:.2} times as long as usual", found.relative_duration));
        let strongest = deviations.first().map(|deviation| deviation.text.clone());
        let findings = Vec::from_iter(duration.into_iter().chain(strongest));
        Self {
            against: class.to_owned(),
            conformity: found.conformity,
            deviations,
            relative_duration: found.relative_duration,
            summary: match findings.is_empty() {
                true => "no single channel stands out".to_owned(),
                false => findings.join("; "),
            },
        }
    }
}

impl Deviation {
    fn new(found: &nnksc_conformity::Deviation, channel: &Channel, recording: &Located) -> Self {
        let frames = recording.in_file(&found.frames);
        let [start_time, end_time] =
            [frames.start, frames.end].map(|frame| recording.timing.time_of(frame));
        let when = match start_time.zip(end_time) {
            _ if frames == recording.frames => "throughout".to_owned(),
            Some((start, end)) => {
                let decimals = if end - start < BRIEF_SECONDS { 2 } else { 1 };
                format!("from {start:.decimals$} to {end:.decimals$} s")
            }
            None => format!("from frame {} to {}", frames.start + 1, frames.end),
        };
        let unit = unit_of(channel);
        let size = amount(found.difference.abs(), unit);
        let side = if found.difference < 0.0 { "lower" } else { "higher" };
        Self {
            channel: channel.name.clone(),
            start_frame: frames.start + 1,
            end_frame: frames.end,
            start_time,
            end_time,
            difference: found.difference,
            spread: found.spread,
            unit: unit.to_owned(),
            text: format!("{} {size} {side} than usual, {when}", channel.bare_name()),
        }
    }
}
