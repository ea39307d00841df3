//! The views that have names, and those that a study has by default.
//!
//! Nothing in a view is fitted, so adding recordings never changes a stored distance.

use nnksc_core::{Channel, named};
use nnksc_dtw::{Precision, Radius};
use nnksc_segment::{Normalize, Treatment};

/// In a view's name, the signal that is not normalised.
const RAW: &str = "raw";
const BAND_SUFFIX: &str = "-band";

/// The usual views of all channels together, the most useful first.
const OF_ALL_CHANNELS: [&str; 9] = [
    "raw-band",
    "zscore",
    "direction",
    "centred",
    "centred-band",
    "zscore-band",
    "derivative-band",
    "direction-band",
    "integral",
];
const OF_EACH_CHANNEL: [&str; 3] = ["centred-band", "derivative-band", "spread"];

/// Each view holds every pair in memory, so more samples than this get no views of single channels.
const MAX_SAMPLES_FOR_CHANNEL_VIEWS: usize = 2_000;
/// More samples than this get only the first few views of all channels.
const MAX_SAMPLES_FOR_ALL_VIEWS: usize = 5_000;
const VIEWS_OF_MANY_SAMPLES: usize = 3;
/// Beyond so many channels, they are taken by marker or joint, or else in runs.
const MAX_PARTS: usize = 24;

const BAND: Radius = Radius::Percent(10);
/// Without a band every cell is computed, so the series are thinned most.
const FRAMES_WITHOUT_BAND: usize = 48;
const FRAMES_IN_BAND: usize = 128;
/// Views of single channels are many, so each must cost less.
const FRAMES_OF_ONE_CHANNEL: usize = 64;
/// Sorted values are smooth, so few quantiles describe them.
const QUANTILES: usize = 16;

/// All that a distance depends on, beside its two samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    pub treatment: Treatment,
    pub dtw: nnksc_dtw::Settings,
}

impl View {
    /// Reads a name such as "zscore", "raw-band" or "derivative-band:hip.x..hip.z".
    pub fn of_name(name: &str, channels: &[Channel]) -> Option<Self> {
        let family = family_of_view(name);
        let has_band = family.ends_with(BAND_SUFFIX);
        let normalize = signal_named(family.strip_suffix(BAND_SUFFIX).unwrap_or(family))?;
        let columns = match channels_of_view(name) {
            Some(part) => Some(columns_of(part, channels)?),
            None => None,
        };
        let (frames, radius) = match normalize {
            Normalize::Spread => (QUANTILES, Some(Radius::Frames(0))),
            _ if !has_band => (FRAMES_WITHOUT_BAND, None),
            _ if columns.is_some() => (FRAMES_OF_ONE_CHANNEL, Some(BAND)),
            _ => (FRAMES_IN_BAND, Some(BAND)),
        };
        Some(Self {
            treatment: Treatment { normalize, frames: Some(frames), channels: columns },
            dtw: nnksc_dtw::Settings { radius, ..Default::default() },
        })
    }

    pub(crate) fn in_precision(self, precision: Precision) -> Self {
        Self { dtw: nnksc_dtw::Settings { precision, ..self.dtw }, ..self }
    }

    /// The form in which a `Comparer` takes views.
    pub(crate) fn as_pairs(views: &[Self]) -> Vec<(Treatment, nnksc_dtw::Settings)> {
        views.iter().map(|view| (view.treatment, view.dtw)).collect()
    }
}

fn signal_named(name: &str) -> Option<Normalize> {
    if name == RAW {
        return Some(Normalize::None);
    }
    named(&Normalize::NAMES, name).filter(|&signal| signal != Normalize::None)
}

/// Says how a view is named.
pub(crate) fn naming_hint() -> String {
    let signals =
        Normalize::NAMES.map(|(name, signal)| if signal == Normalize::None { RAW } else { name });
    format!(
        "write one of {}, then perhaps {BAND_SUFFIX}, then perhaps :CHANNEL",
        signals.join(", ")
    )
}

/// The channels that a view's name ends with, if it is a view of some channels alone.
pub fn channels_of_view(name: &str) -> Option<&str> {
    name.split_once(':').map(|(_, channels)| channels)
}

/// A view's name without its channels.
pub fn family_of_view(name: &str) -> &str {
    name.split_once(':').map_or(name, |(family, _)| family)
}

/// The first column of a channel or of a run "first..last", and the column after its last.
fn columns_of(part: &str, channels: &[Channel]) -> Option<(usize, usize)> {
    let column = |name: &str| channels.iter().position(|channel| channel.name == name);
    let between = |first: &str, last: &str| {
        let (first, last) = (column(first)?, column(last)?);
        (first <= last).then_some((first, last + 1))
    };
    // A channel's own name may hold two dots, so every reading is tried.
    between(part, part).or_else(|| {
        part.match_indices("..").find_map(|(dots, _)| between(&part[..dots], &part[dots + 2..]))
    })
}

pub(crate) fn usual_names(channels: &[Channel], samples: usize) -> Vec<String> {
    let mut names = Vec::from(OF_ALL_CHANNELS.map(str::to_owned));
    if samples > MAX_SAMPLES_FOR_ALL_VIEWS {
        names.truncate(VIEWS_OF_MANY_SAMPLES);
    }
    if samples > MAX_SAMPLES_FOR_CHANNEL_VIEWS {
        return names;
    }
    match parts(channels).as_slice() {
        [_] => names.push("spread".to_owned()),
        parts => {
            for family in OF_EACH_CHANNEL {
                names.extend(parts.iter().map(|part| format!("{family}:{part}")));
            }
        }
    }
    names
}

/// The names of the channels, or of the runs of them, that get views of their own. No run spans
/// two sensors, and more than two of those share the parts that two would have.
fn parts(channels: &[Channel]) -> Vec<String> {
    let sensors: Vec<_> = channels.chunk_by(|a, b| a.sensor == b.sensor).collect();
    let most = (2 * MAX_PARTS / sensors.len().max(2)).max(1);
    sensors.into_iter().flat_map(|channels| parts_of_sensor(channels, most)).collect()
}

fn parts_of_sensor(channels: &[Channel], most: usize) -> Vec<String> {
    fn joint(channel: &Channel) -> Option<&str> {
        let (joint, _) = channel.name.rsplit_once('.')?;
        (Some(joint) != channel.sensor.as_deref()).then_some(joint)
    }
    let are_many = channels.len() > most;
    let joints: Vec<_> =
        channels.chunk_by(|a, b| are_many && joint(a).is_some() && joint(a) == joint(b)).collect();
    // A skeleton's joints stay apart a little longer, since users ask which of them matter.
    let max_parts = if joints.len() < channels.len() { 2 * most } else { most };
    let name_of_run = |run: &[&[Channel]]| {
        let first = &run[0][0].name;
        match run.iter().copied().flatten().last() {
            Some(last) if last.name != *first => format!("{first}..{}", last.name),
            _ => first.clone(),
        }
    };
    joints.chunks(joints.len().div_ceil(max_parts).max(1)).map(name_of_run).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_many_channels_cover_each_once() {
        let joints =
            (0..31).flat_map(|joint| ["x", "y", "z"].map(|axis| format!("j{joint}.{axis}")));
        for (names, count) in [
            (joints.collect::<Vec<_>>(), 31),
            ((0..50).map(|number| format!("a..{number}")).collect(), 1),
            ((0..50).map(|number| number.to_string()).collect(), 17),
        ] {
            let channels: Vec<_> = names.iter().map(|name| Channel::new(name, "")).collect();
            let runs: Vec<_> =
                parts(&channels).iter().map(|part| columns_of(part, &channels).unwrap()).collect();
            assert_eq!(runs.len(), count);
            assert!(runs.into_iter().flat_map(|(first, end)| first..end).eq(0..channels.len()));
        }
    }

    #[test]
    fn no_part_spans_two_sensors() {
        let mut channels = Vec::new();
        for (sensor, count) in [("inertial", 6), ("skeleton", 60)] {
            channels.extend((0..count).map(|number| Channel {
                sensor: Some(sensor.into()),
                ..Channel::new(format!("{sensor}.dim_{number}"), "")
            }));
        }
        let parts = parts(&channels);
        assert_eq!(parts[5..7], ["inertial.dim_5", "skeleton.dim_0..skeleton.dim_2"]);
        assert_eq!(parts.len(), 26);
    }

    #[test]
    fn more_samples_get_fewer_views() {
        let channels = [Channel::new("a", ""), Channel::new("b", "")];
        let counts = [2_000, 2_001, 5_000, 5_001].map(|size| usual_names(&channels, size).len());
        assert_eq!(counts, [15, 9, 9, 3]);
    }
}
