//! Reads a recording between its frames, for a sensor that is laid on another's clock.

use ndarray::{ArrayViewMut2, azip};
use nnksc_core::{Kind, Recording};

use super::quaternion_channels::{self, is_of_unit_length};
use super::{Preparation, angles, channels};

/// Four channels with no such names are a quaternion if their squares always sum to within this of 1.
const UNNAMED_QUATERNION_TOLERANCE: f64 = 0.01;

impl Preparation {
    /// Writes a frame for each of `places`, which count the recording's frames from 0 and may lie
    /// between two. Values follow a straight line, an angle the shorter way round, and a quaternion
    /// the nearer of its two signs. A value beside a gap is a gap.
    pub fn interpolate(&self, recording: &Recording, places: &[f64], mut into: ArrayViewMut2<f64>) {
        let values = recording.values.view();
        let turns = self.turns(recording);
        let quaternions = quaternions(recording);
        for (mut frame, &place) in into.rows_mut().into_iter().zip(places) {
            let before = values.row(place as usize);
            let share = place - place as usize as f64;
            if share == 0.0 {
                frame.assign(&before);
                continue;
            }
            let after = values.row(place as usize + 1);
            azip!((value in &mut frame, a in before, b in after) *value = a + share * (b - a));
            for &(column, turn) in &turns {
                let low = before[column].min(after[column]);
                let step = after[column] - before[column];
                if step.abs() > turn / 2.0 {
                    // The angle stays in the range of its file, by which it may yet be recognised.
                    let least = if low < 0.0 { -turn / 2.0 } else { 0.0 };
                    let angle = before[column] + share * (step - turn * (step / turn).round());
                    frame[column] = least + (angle - least).rem_euclid(turn);
                }
            }
            for columns in &quaternions {
                if columns.iter().map(|&column| before[column] * after[column]).sum::<f64>() < 0.0 {
                    for &column in columns {
                        frame[column] = before[column] - share * (after[column] + before[column]);
                    }
                }
            }
        }
    }

    /// The column and the whole turn of each angle: by its unit, by the settings, or by its looks.
    fn turns(&self, recording: &Recording) -> Vec<(usize, f64)> {
        let recognised = angles::recognise(std::slice::from_ref(recording));
        let turns = recording.channels.iter().enumerate().filter_map(|(column, channel)| {
            let kind = match recognised.iter().find(|(name, _)| *name == channel.name) {
                _ if channel.kind != Kind::Plain => channel.kind,
                _ if channels::any_matches(&self.angles, channel) => Kind::Degrees,
                Some(&(_, kind)) => kind,
                None => Kind::Plain,
            };
            Some((column, kind.turn()?))
        });
        turns.collect()
    }
}

/// The quaternions that are named as such, and any other four neighbours that keep the length 1.
fn quaternions(recording: &Recording) -> Vec<[usize; 4]> {
    let named = quaternion_channels::find(recording).into_iter();
    let mut found: Vec<_> = named.map(|quaternion| quaternion.columns).collect();
    for first in 0..recording.channels.len().saturating_sub(3) {
        let columns = std::array::from_fn(|part| first + part);
        if is_of_unit_length(recording, columns, UNNAMED_QUATERNION_TOLERANCE)
            && !found.iter().flatten().any(|column| columns.contains(column))
        {
            found.push(columns);
        }
    }
    found
}
