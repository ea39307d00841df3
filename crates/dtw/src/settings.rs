//! The settings that a distance depends on.

/// Whether the channels are warped together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warping {
    /// One path for all channels.
    #[default]
    Dependent,
    /// Each channel takes its own path, and the costs add up.
    Independent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    F64,
    /// About twice as fast. A pair whose values would lose too many digits is still computed in f64.
    F32,
}

impl Precision {
    /// The share by which a distance may differ from the [`oracle`](crate::oracle)'s.
    pub fn tolerance(self) -> f64 {
        if self == Self::F64 { 1e-9 } else { 2e-3 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub precision: Precision,
    pub warping: Warping,
    /// Keeps paths within `|i - j| <= radius`, widened on the longer series' side by the
    /// difference in lengths, so that a path always exists.
    pub radius: Option<Radius>,
}

/// How far a path may stray from the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Radius {
    Frames(usize),
    /// A share of the pair's longer series, rounded to the nearest frame.
    Percent(u8),
}

impl Radius {
    /// Parses a number of frames such as "20", or a share such as "10%".
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_suffix('%') {
            Some(share) => {
                share.trim().parse().ok().filter(|&percent| percent <= 100).map(Self::Percent)
            }
            None => text.parse().ok().map(Self::Frames),
        }
    }

    /// The radius for a pair whose longer series has so many frames.
    pub fn frames(self, longer: usize) -> usize {
        match self {
            Self::Frames(frames) => frames,
            Self::Percent(share) => (longer * usize::from(share) + 50) / 100,
        }
    }
}

impl std::fmt::Display for Radius {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Frames(frames) => write!(f, "{frames}"),
            Self::Percent(share) => write!(f, "{share}%"),
        }
    }
}
