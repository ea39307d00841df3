//! Eight kernels that slide together over the same channels at the same scale.

use serde::{Deserialize, Serialize};

use crate::lanes::{KERNELS, PerKernel};
use crate::signal::Grid;

/// A window whose points vary less than this, in squared deviations, counts as flat.
pub(crate) const FLAT_BELOW: f32 = 1e-4;
/// No recording has so many frames between two taps, and no kernel so many taps.
const MAX_DILATION: usize = 1 << 24;
const MAX_TAPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Filters on the sum of the channels, each taken with its sign.
    Convolution { signs: Vec<f32> },
    /// Pieces of training recordings. Normalised ones are blind to a window's level and size.
    Shapelet { is_normalised: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bank {
    pub kind: Kind,
    pub channels: Vec<usize>,
    pub grid: Grid,
    /// Whether the kernels also slide half-way past a recording's ends.
    pub is_padded: bool,
    /// The taps on one series, and then those on the next.
    pub taps: Vec<PerKernel>,
    /// A kernel fires where its response reaches this.
    pub thresholds: PerKernel,
    /// Where each shapelet was cut.
    pub origins: Vec<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The position among the training recordings.
    pub recording: usize,
    pub first_frame: usize,
    /// The frame after the last.
    pub end_frame: usize,
}

impl Bank {
    pub fn is_convolution(&self) -> bool {
        matches!(self.kind, Kind::Convolution { .. })
    }

    /// A convolution sees one mix of its channels, and a shapelet sees each of them.
    pub fn series_count(&self) -> usize {
        if self.is_convolution() { 1 } else { self.channels.len() }
    }

    /// The taps on each series.
    pub fn length(&self) -> usize {
        self.taps.len() / self.series_count()
    }

    /// The points from a kernel's first tap to its last.
    pub fn span(&self) -> usize {
        (self.length() - 1) * self.grid.gap
    }

    /// Each pooling gives one feature for each kernel.
    pub fn poolings(&self) -> usize {
        if self.is_convolution() { 5 } else { 4 }
    }

    pub fn width(&self) -> usize {
        self.poolings() * KERNELS
    }

    /// Whether a bank that was read from a file can be applied to so many channels.
    pub fn fits(&self, channel_count: usize) -> bool {
        let Grid { stride, gap } = self.grid;
        let has_its_signs = match &self.kind {
            Kind::Convolution { signs } => signs.len() == self.channels.len(),
            Kind::Shapelet { .. } => self.origins.len() == KERNELS,
        };
        has_its_signs
            && (1..=channel_count).contains(&self.channels.len())
            && self.channels.iter().all(|&channel| channel < channel_count)
            && (1..=MAX_DILATION).contains(&stride)
            && (1..=MAX_TAPS).contains(&gap)
            && (1..=MAX_TAPS).contains(&self.length())
            && self.taps.len().is_multiple_of(self.series_count())
    }
}
