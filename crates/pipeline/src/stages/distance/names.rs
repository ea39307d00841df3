//! The views that have names, and those that a study has by default.

use nnksc_core::Channel;
use nnksc_dtw::Radius;
use nnksc_segment::{Normalize, Treatment};

use super::View;

const SIGNALS: [(&str, Normalize); 7] = [
    ("raw", Normalize::None),
    ("centred", Normalize::Centred),
    ("zscore", Normalize::ZScore),
    ("derivative", Normalize::Derivative),
    ("direction", Normalize::Direction),
    ("integral", Normalize::Integral),
    ("spread", Normalize::Spread),
];
/// The first few are kept when the samples are many.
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
/// Each view holds every pair in memory. Beyond the first of these numbers of samples there are
/// no views of single channels, and beyond the second only three views.
const MANY_SAMPLES: (usize, usize) = (2_000, 5_000);
/// Beyond so many channels, they are taken by marker or joint, or else in runs.
const MAX_PARTS: usize = 24;

impl View {
    /// From a name such as "zscore", "raw-band" or "derivative-band:hip.x..hip.z".
    pub fn of_name(name: &str, channels: &[Channel]) -> Option<Self> {
        let signal = family_of(name).strip_suffix("-band");
        let normalize = SIGNALS.iter().find(|own| own.0 == signal.unwrap_or(family_of(name)))?.1;
        let channels = match part_in(name) {
            Some(part) => Some(columns_of(part, channels)?),
            None => None,
        };
        let band = signal.map(|_| Radius::Percent(10));
        let (frames, radius) = match normalize {
            Normalize::Spread => (16, Some(Radius::Frames(0))),
            _ if band.is_none() => (48, None),
            _ => (if channels.is_some() { 64 } else { 128 }, band),
        };
        let treatment = Treatment { normalize, frames: Some(frames), channels };
        Some(Self { treatment, dtw: nnksc_dtw::Settings { radius, ..Default::default() } })
    }
}

fn columns_of(part: &str, channels: &[Channel]) -> Option<(usize, usize)> {
    let column = |name: &str| channels.iter().position(|own| own.name == name);
    let mut runs = part.match_indices("..").map(|(at, _)| (&part[..at], &part[at + 2..]));
    let ends = |(first, last)| column(first).zip(column(last)).filter(|own| own.0 <= own.1);
    ends((part, part)).or_else(|| runs.find_map(ends)).map(|(first, last)| (first, last + 1))
}

/// The channels that a view's name ends with, if it is of some alone.
pub(crate) fn part_in(name: &str) -> Option<&str> {
    name.split_once(':').map(|own| own.1)
}

pub(crate) fn family_of(name: &str) -> &str {
    name.split_once(':').map_or(name, |own| own.0)
}

pub(crate) fn usual_names(channels: &[Channel], samples: usize) -> Vec<String> {
    let count = if samples > MANY_SAMPLES.1 { 3 } else { OF_ALL_CHANNELS.len() };
    let mut names: Vec<_> = OF_ALL_CHANNELS[..count].iter().map(|&own| own.to_owned()).collect();
    match parts(channels).as_slice() {
        _ if samples > MANY_SAMPLES.0 => {}
        [_] => names.push("spread".to_owned()),
        parts => {
            for family in OF_EACH_CHANNEL {
                names.extend(parts.iter().map(|part| format!("{family}:{part}")));
            }
        }
    }
    names
}

fn parts(channels: &[Channel]) -> Vec<String> {
    fn owner(channel: &Channel) -> Option<&str> {
        channel.name.rsplit_once('.').map(|own| own.0)
    }
    let is_many = channels.len() > MAX_PARTS;
    let owners: Vec<_> =
        channels.chunk_by(|a, b| is_many && owner(a).is_some() && owner(a) == owner(b)).collect();
    // A skeleton's joints stay apart a little longer, since users ask which of them matter.
    let most = if owners.len() < channels.len() { 2 * MAX_PARTS } else { MAX_PARTS };
    let name = |run: &[&[Channel]]| match (&run[0][0].name, run.iter().copied().flatten().last()) {
        (first, Some(last)) if *first != last.name => format!("{first}..{}", last.name),
        (only, _) => only.clone(),
    };
    owners.chunks(owners.len().div_ceil(most).max(1)).map(name).collect()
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
            ((0..50).map(|own| format!("a..{own}")).collect(), 1),
            ((0..50).map(|own| own.to_string()).collect(), 17),
        ] {
            let channels: Vec<_> = names.iter().map(|name| Channel::new(name, "")).collect();
            let ranges: Vec<_> =
                parts(&channels).iter().map(|part| columns_of(part, &channels).unwrap()).collect();
            assert_eq!(ranges.len(), count);
            assert!(ranges.into_iter().flat_map(|own| own.0..own.1).eq(0..channels.len()));
        }
    }
}
