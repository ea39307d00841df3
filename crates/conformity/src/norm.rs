//! What is usual in a class, and the judgement of a recording by it.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, CowArray, Ix2};
use nnksc_compare::{Aligned, Alignment, PHASES, Stretch, Template};
use nnksc_core::{Channel, Silent};
use nnksc_segment::{recentred, thinned};
use rayon::prelude::*;

use crate::band::Band;
use crate::calibration::{Calibration, Distances};
use crate::neighbours::{Neighbours, Profile};
use crate::scales::{resolutions, weights};

/// A single recording has no spread.
pub const MIN_RECORDINGS: usize = 2;
/// Of a larger class, so many evenly spaced recordings are taken. The time grows with their square.
const MAX_RECORDINGS: usize = 300;
/// A longer recording is averaged down to so many frames, so that no frame falls between two phases.
const MAX_FRAMES: usize = 2 * PHASES;

pub struct Norm {
    channels: Vec<Channel>,
    template: Template,
    resolutions: Array1<f64>,
    band: Band,
    neighbours: Neighbours,
    /// The mean logarithm of the recordings' numbers of frames.
    log_frames: f64,
    calibration: Calibration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Departure {
    /// The share of the class's held-out recordings that depart at least as far.
    pub conformity: f64,
    /// The strongest first.
    pub deviations: Vec<Deviation>,
    /// The recording's duration over the class's usual one.
    pub relative_duration: f64,
    /// Whether that alone would make it unusual.
    pub has_unusual_duration: bool,
}

/// Some frames in which one channel lies outside the class's spread.
#[derive(Clone, Debug, PartialEq)]
pub struct Deviation {
    pub channel: usize,
    pub frames: Range<usize>,
    /// The recording less the class's mean, where the two are furthest apart.
    pub difference: f64,
    /// The class's standard deviation there.
    pub spread: f64,
}

/// A recording and the class at the recording's own pace, each as frames × channels.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    pub values: Array2<f64>,
    /// The class's mean.
    pub usual: Array2<f64>,
    /// Its standard deviation.
    pub spread: Array2<f64>,
}

impl Norm {
    /// Takes prepared recordings, and a number for the unit of each. Where all are of one unit, each
    /// is held out by itself. There is no norm of under [`MIN_RECORDINGS`].
    pub fn fit(
        recordings: &[ArrayView2<f64>],
        units: &[usize],
        channels: &[Channel],
    ) -> Option<Self> {
        let count =
            Some(recordings.len().min(MAX_RECORDINGS)).filter(|&count| count >= MIN_RECORDINGS)?;
        let taken = Vec::from_iter((0..count).map(|step| step * recordings.len() / count));
        let units = members_of_units(taken.iter().map(|&recording| units[recording]));
        let recordings = Vec::from_iter(taken.iter().map(|&recording| recordings[recording]));

        let shortened: Vec<_> =
            recordings.par_iter().map(|&values| shortened(values, channels)).collect();
        let shortened = Vec::from_iter(shortened.iter().map(|values| values.view()));
        let (template, aligned) =
            Template::fit(&shortened, channels, Alignment::Dtw, &Silent).ok()?;
        let curves = Vec::from_iter(aligned.into_iter().map(|aligned| aligned.values));
        let resolutions = resolutions(&template, channels);
        let (band, strongest) = Band::fit(&curves, &template.mean, &units, &resolutions);
        let profile = |(&values, curves)| Profile::new(values, curves, &template, &resolutions);
        let profiles = recordings.par_iter().zip(curves).map(profile).collect();
        let neighbours = Neighbours::new(profiles, &resolutions, weights(&recordings, channels));

        let log_frames =
            recordings.iter().map(|&values| log_frames_of(values)).sum::<f64>() / count as f64;
        let members =
            units.iter().flatten().zip(neighbours.held_out_distances(&units)).zip(strongest);
        let held_out = members.map(|((&member, overall), strongest)| {
            let duration = (log_frames_of(recordings[member]) - log_frames).abs();
            Distances { overall, strongest, duration }
        });
        let calibration = Calibration::new(&Vec::from_iter(held_out));
        let channels = channels.to_vec();
        Some(Self { channels, template, resolutions, band, neighbours, log_frames, calibration })
    }

    /// The recording has been prepared as the class's were.
    pub fn judge(&self, recording: ArrayView2<f64>) -> Departure {
        let aligned = self.align(recording);
        let (strongest, stretches) = self.band.deviations(&aligned.values);
        let profile =
            Profile::new(recording, aligned.values.clone(), &self.template, &self.resolutions);
        let log_duration = log_frames_of(recording) - self.log_frames;
        let overall = self.neighbours.distance(&profile);
        let distances = Distances { overall, strongest, duration: log_duration.abs() };
        let deviation = |Stretch { channel, phases, peak, difference, .. }| Deviation {
            channel,
            frames: aligned.frames(&phases, recording.nrows()),
            difference,
            spread: self.template.spread[[peak, channel]],
        };
        Departure {
            conformity: self.calibration.conformity(distances),
            deviations: stretches.into_iter().map(deviation).collect(),
            relative_duration: log_duration.exp(),
            has_unusual_duration: self.calibration.is_unusual_duration(distances),
        }
    }

    /// What a figure of a recording against the class shows.
    pub fn overlay(&self, recording: ArrayView2<f64>) -> Overlay {
        let Aligned { warp, .. } = self.align(recording);
        let last_frame = (recording.nrows() - 1).max(1) as f64;
        let at_frames = |curves: &Array2<f64>| {
            Array2::from_shape_fn(recording.dim(), |(frame, channel)| {
                let share = frame as f64 / last_frame;
                let after = warp.partition_point(|&passed| passed < share).clamp(1, PHASES - 1);
                let part =
                    (share - warp[after - 1]) / (warp[after] - warp[after - 1]).max(f64::EPSILON);
                (1.0 - part) * curves[[after - 1, channel]] + part * curves[[after, channel]]
            })
        };
        let usual = at_frames(&self.template.mean);
        let mut values = recentred(recording, &self.channels).into_owned();
        nnksc_compare::bring_near(&mut values, usual.view(), &self.template.turns);
        Overlay { values, usual, spread: at_frames(&self.template.spread) }
    }

    fn align(&self, recording: ArrayView2<f64>) -> Aligned {
        self.template.align(shortened(recording, &self.channels).view())
    }
}

fn shortened<'a>(recording: ArrayView2<'a, f64>, channels: &[Channel]) -> CowArray<'a, f64, Ix2> {
    thinned(recentred(recording, channels), MAX_FRAMES)
}

fn log_frames_of(recording: ArrayView2<f64>) -> f64 {
    (recording.nrows() as f64).ln()
}

/// The positions of each unit's recordings, in ascending order. There are two units or more.
fn members_of_units(units: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    units.enumerate().for_each(|(position, unit)| members.entry(unit).or_default().push(position));
    match members.len() {
        1 => members.into_values().flatten().map(|position| vec![position]).collect(),
        _ => members.into_values().collect(),
    }
}
