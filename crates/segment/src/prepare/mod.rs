//! Makes the recordings of a study comparable.

mod angles;
mod channels;
mod figure;
mod filter;
mod gaps;
mod kinematics;
mod markers;
mod recall;
mod resample;
mod root;
mod rotation;
mod standard;
mod track;
mod units;
mod vertical;

pub use figure::{Bone, Figure};
pub use standard::{Body, Standard};

use nnksc_core::{Duration, Error, OutOfRange, Pattern, Recording, Unit, count_of};
use rayon::prelude::*;

/// What is left out is decided by the kind of data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preparation {
    pub channels: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// Channels that are angles in degrees, and ones that are coordinates in the room.
    pub angles: Vec<Pattern>,
    pub positions: Vec<Pattern>,
    pub max_gap: Option<Duration>,
    /// Whether markers that are hidden for longer are recalled from the others.
    pub recalls: bool,
    pub skeleton: Option<Pose>,
    pub keeps_root: bool,
    pub up: Option<usize>,
    /// A marker on the body's left, and its twin on the right.
    pub heading: Option<[String; 2]>,
    pub units: Vec<Unit>,
    pub rate: Option<f64>,
    /// A low-pass filter's cutoff, in Hz.
    pub smooth: Option<f64>,
    pub differentiate: usize,
}

/// What stands for a skeleton's motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pose {
    Positions,
    #[default]
    Angles,
}

/// What was done, in words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub steps: Vec<String>,
    pub warnings: Vec<String>,
    pub standard: Standard,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// In a recording, and perhaps at one of its file's frames.
    Recording(usize, Option<usize>, Error),
    /// In the setting of this name.
    Setting(&'static str, Error),
}

impl Preparation {
    pub fn check(&self) -> Result<(), OutOfRange> {
        let is_frequency = |value: Option<f64>| value.is_none_or(|own| (1e-6..=1e9).contains(&own));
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

    /// Leaves the recordings with the same channels in the same order, at one rate and with no
    /// gap. The first `training` of them choose the rate, the units and the vertical axis.
    pub fn apply(&self, recordings: &mut [Recording], training: usize) -> Result<Report, Fault> {
        let mut report = Report::default();
        channels::declare(self, recordings)?;
        let angles = angles::recognise(recordings, &mut report);
        self.close_gaps(recordings, &mut report)?;
        let have_markers = recordings.iter().all(Recording::has_markers);
        let body = root::find_body(self, recordings, training)?;
        root::place(self, recordings, &body, &mut report)?;
        channels::choose(self, recordings, &mut report)?;
        if have_markers {
            gaps::leave_out_hidden(recordings, &mut report);
        }
        channels::align(recordings)?;
        gaps::refuse(recordings)?;
        let usual = |all: &[Recording], column| {
            units::usual(&all[..training], column).or_else(|| units::usual(all, column))
        };
        units::convert(self, recordings, usual, &mut report)?;
        let rate = self
            .rate
            .or(resample::median(&recordings[..training]))
            .or(resample::median(recordings));
        resample::to_rate(self, recordings, rate, &mut report)?;
        report.standard = Standard { channels: recordings[0].channels.clone(), rate, angles, body };
        self.filter(recordings, &mut report)?;
        Ok(report)
    }

    fn close_gaps(&self, recordings: &mut [Recording], report: &mut Report) -> Result<(), Fault> {
        recordings.par_iter_mut().for_each(angles::make_continuous);
        gaps::trim(recordings, report)?;
        gaps::fill(self, recordings, report)?;
        if self.recalls {
            recall_markers(recordings, report);
        }
        Ok(())
    }

    /// Bridges short gaps and recalls long ones, and changes nothing else.
    pub fn fill_markers(&self, recording: &mut Recording) -> Result<Report, Fault> {
        let (mut report, all) = (Report::default(), std::slice::from_mut(recording));
        channels::declare(self, all)?;
        if !all[0].has_markers() {
            let remedy = "name their coordinates with --set prepare.positions='*'; `nnksc associate recall` completes other tables";
            return Err(Fault::Recording(0, None, Error::new("it has no markers", remedy)));
        }
        gaps::fill(self, all, &mut report)?;
        recall_markers(all, &mut report);
        Ok(report)
    }

    fn filter(&self, recordings: &mut [Recording], report: &mut Report) -> Result<(), Fault> {
        if let Some(cutoff) = self.smooth {
            each(recordings, |one| filter::smooth(one, cutoff))?;
            report.steps.push(format!("smoothed at {cutoff} Hz"));
        }
        if self.differentiate > 0 {
            each(recordings, |one| {
                (0..self.differentiate).try_for_each(|_| filter::differentiate(one))
            })?;
            report.steps.push(["velocities", "accelerations"][self.differentiate - 1].to_owned());
        }
        Ok(())
    }
}

fn recall_markers(recordings: &mut [Recording], report: &mut Report) {
    if let filled @ 1.. =
        recordings.par_iter_mut().filter(|one| one.has_markers()).map(recall::fill).sum()
    {
        report.steps.push(format!(
            "{} of hidden markers recalled from the others",
            count_of(filled, "value")
        ));
    }
}

/// The fault that is reported is the first recording's.
fn each<T: Send>(
    recordings: &mut [Recording],
    work: impl Fn(&mut Recording) -> Result<T, Error> + Send + Sync,
) -> Result<Vec<T>, Fault> {
    let results = recordings.par_iter_mut().map(work).collect::<Vec<_>>().into_iter().enumerate();
    results.map(|(at, result)| result.map_err(|error| Fault::Recording(at, None, error))).collect()
}

#[cfg(test)]
mod tests;
