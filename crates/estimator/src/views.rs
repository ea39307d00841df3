//! The views that have names, and those that a study has by default.
//!
//! Nothing in a view is fitted, so adding recordings never changes a stored distance.

use nnksc_core::{Channel, named};
use nnksc_dtw::{Precision, Radius};
use nnksc_segment::{Normalize, Treatment};

/// In a view's name, the signal that is not normalised.
const RAW: &str = "raw";
const BAND_SUFFIX: &str = "-band";

/// The default model's two DTW views.
pub const SHAPE_VIEWS: [&str; 2] = ["shape", "shape-integral"];
/// In a shared file, the distances between features follow those two under this name.
pub const FEATURE_VIEW: &str = "features";
const SHAPE_FRAMES: usize = 48;
const SHAPE_BAND: Radius = Radius::Percent(20);
/// DTW's cost grows with the channels, and so many mixes of them do as well as all.
const SHAPE_MIXES: usize = 12;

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
        if let Some(position) = SHAPE_VIEWS.iter().position(|&known| known == name) {
            return Some(Self::of_shape([Normalize::Damped, Normalize::Integral][position]));
        }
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
            treatment: Treatment {
                normalize,
                frames: Some(frames),
                channels: columns,
                mixes: None,
            },
            dtw: nnksc_dtw::Settings { radius, ..Default::default() },
        })
    }

    fn of_shape(normalize: Normalize) -> Self {
        let (frames, mixes) = (Some(SHAPE_FRAMES), Some(SHAPE_MIXES));
        Self {
            treatment: Treatment { normalize, frames, channels: None, mixes },
            dtw: nnksc_dtw::Settings {
                radius: Some(SHAPE_BAND),
                precision: Precision::F32,
                ..Default::default()
            },
        }
    }

    pub(crate) fn in_precision(self, precision: Option<Precision>) -> Self {
        let precision = precision.unwrap_or(self.dtw.precision);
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
        "write one of {}, then perhaps {BAND_SUFFIX}, then perhaps :CHANNEL; or {}",
        signals.join(", "),
        SHAPE_VIEWS.join(" or ")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_channels_is_found_though_their_names_hold_dots() {
        let channels = ["a..1", "a..2", "b"].map(|name| Channel::new(name, ""));
        assert_eq!(columns_of("a..2", &channels), Some((1, 2)));
        assert_eq!(columns_of("a..1..b", &channels), Some((0, 3)));
        assert_eq!(columns_of("b..a..1", &channels), None);
    }
}
