//! Makes the recordings of a study comparable.
//!
//! Each step works on one recording. `fit` takes the training recordings through the steps side by
//! side, and settles a [`Standard`] on the way. `conform` takes any other recording through the
//! same steps alone.

mod angles;
mod bones;
mod channels;
mod conform;
mod fault;
mod figure;
mod filter;
mod fit;
mod gaps;
mod gravity;
mod interpolate;
mod kinematics;
mod live;
mod markers;
mod matching;
mod orientations;
mod positions;
mod quaternion;
mod quaternion_channels;
mod recall;
mod report;
mod resample;
mod room;
mod root;
mod rotation;
mod shape;
mod skips;
mod standard;
mod track;
mod units;
mod vertical;

pub use fault::Fault;
pub use figure::{Bone, Figure};
pub use live::{Boundary, LivePreparer, Prepared};
pub use report::Report;
pub use standard::{Body, Pose, QuaternionRole, Room, SettledQuaternion, Standard};

use std::ops::RangeInclusive;

use nnksc_core::{Duration, Error, OutOfRange, Pattern, Recording, Unit};

pub(crate) use orientations::is_way_through_room;
use report::Tally;

/// The rates and cutoffs, in Hz, that some instrument could have.
const FREQUENCIES: RangeInclusive<f64> = 1e-6..=1e9;

/// The settings for preparing recordings. What is not set is decided by the kind of data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preparation {
    /// The channels to keep. With none named, all are kept but those that a file sets aside.
    pub channels: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// Channels that are angles in degrees.
    pub angles: Vec<Pattern>,
    /// Channels that are coordinates in the room.
    pub positions: Vec<Pattern>,
    /// The longest gap that is bridged by a straight line.
    pub max_gap: Option<Duration>,
    /// Whether a marker that is hidden for longer in training is left out, and not recalled from
    /// the others. Outside training, those that the standard needs are always recalled.
    pub drops_hidden: bool,
    pub skeleton: Option<Pose>,
    /// Whether the body keeps its place and heading in the room.
    pub keeps_root: bool,
    /// The vertical axis, from 0 to 2.
    pub up: Option<usize>,
    /// A marker on the body's left, and its twin on the right.
    pub heading: Option<[String; 2]>,
    /// The units to convert to, each for the channels of its quantity.
    pub units: Vec<Unit>,
    /// The frames per second to resample to.
    pub rate: Option<f64>,
    /// A low-pass filter's cutoff, in Hz.
    pub smooth: Option<f64>,
    /// How many times the values are differentiated.
    pub differentiate: usize,
}

impl Preparation {
    pub fn check(&self) -> Result<(), OutOfRange> {
        let is_frequency =
            |setting: Option<f64>| setting.is_none_or(|hertz| FREQUENCIES.contains(&hertz));
        OutOfRange::check(&[
            ("rate", is_frequency(self.rate), "a number of frames per second above 0"),
            ("smooth", is_frequency(self.smooth), "a cutoff in Hz above 0"),
            (
                "differentiate",
                self.differentiate <= 2,
                "0, 1 for velocities, or 2 for accelerations",
            ),
        ])
    }

    /// Bridges short gaps and recalls long ones, and changes nothing else.
    pub fn fill_markers(&self, recording: &mut Recording) -> Result<Report, Fault> {
        channels::declare_all(self, std::slice::from_mut(recording))?;
        if !recording.has_markers() {
            let remedy = "name their coordinates with --set prepare.positions='*'; `nnksc associate recall` completes other tables";
            return Err(Fault::in_recording(0, Error::new("it has no markers", remedy)));
        }
        let bridged =
            gaps::bridge(self, recording).map_err(|error| Fault::in_recording(0, error))?;
        let recalled = recall::fill_all(recording, &[]);
        let tally = Tally { bridged, recalled, ..Tally::default() };
        Ok(Report { steps: tally.gap_steps(self), ..Report::default() })
    }
}

#[cfg(test)]
mod tests;
