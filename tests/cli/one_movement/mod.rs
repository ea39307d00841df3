//! One movement is written in every dialect that can hold it, each time at another place, heading,
//! vertical axis, unit, sign and clock, and with other points hidden. By default none of that counts.

mod markers;
mod orientations;
mod pictures;

use std::fmt::Display;

use ndarray::Array2;
use nnksc_core::Seed;
use rand::RngExt;

use crate::lab::Lab;

const RATE: f64 = 50.0;
const FRAMES: usize = 120;
/// The body rests for so many frames at first, where a straight line fills a short gap exactly.
const RESTING: usize = 12;

/// Two movements, which differ in how far a limb swings.
#[derive(Clone, Copy, PartialEq)]
enum Movement {
    Usual,
    Wider,
}

impl Movement {
    /// The limb's angle in radians.
    fn swing(self, frame: usize) -> f64 {
        let size = if self == Self::Usual { 0.4 } else { 0.6 };
        size * (5.0 * moving_time(frame)).sin()
    }
}

fn moving_time(frame: usize) -> f64 {
    frame.saturating_sub(RESTING) as f64 / RATE
}

/// What differs between two takes of one movement.
#[derive(Debug)]
struct Circumstances {
    /// In mm or pixels, along the two level axes.
    place: [f64; 2],
    heading: f64,
    is_z_up: bool,
    is_in_metres: bool,
    first_frame: usize,
    /// The quaternions change their sign every so many frames.
    sign_period: usize,
    starts_negative: bool,
    /// Which point is hidden, if there are so many, and the frame at which its long gap starts.
    hidden_point: usize,
    hidden_from: usize,
}

impl Circumstances {
    fn random(seed: u64) -> Self {
        let mut random = Seed(seed).generator();
        Self {
            place: [0, 1].map(|_| random.random_range(-3000.0..3000.0)),
            heading: random.random_range(0.0..std::f64::consts::TAU),
            is_z_up: random.random(),
            is_in_metres: random.random(),
            first_frame: random.random_range(1..5000),
            sign_period: random.random_range(1..2 * FRAMES),
            starts_negative: random.random(),
            hidden_point: random.random_range(0..6),
            hidden_from: random.random_range(30..80),
        }
    }

    fn time(&self, frame: usize) -> f64 {
        (self.first_frame + frame - 1) as f64 / RATE
    }

    fn hides(&self, point: usize, frame: usize) -> bool {
        let is_in_long_gap = (self.hidden_from..self.hidden_from + 20).contains(&frame);
        point == self.hidden_point && (is_in_long_gap || (4..7).contains(&frame))
    }
}

/// A header, and a line for each frame.
fn lines(header: &str, line: impl Fn(usize) -> String) -> Vec<u8> {
    let lines = std::iter::once(header.to_owned()).chain((0..FRAMES).map(line));
    lines.map(|line| line + "\n").collect::<String>().into_bytes()
}

fn joined(cells: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    cells.into_iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(separator)
}

/// The distances between files, each given by its ending and its bytes.
fn distances(files: impl IntoIterator<Item = (&'static str, Vec<u8>)>) -> Array2<f64> {
    let lab = Lab::empty();
    lab.write("study.toml", "distance.normalize = 'none'\ndata.path = 'takes'\n");
    for (number, (ending, bytes)) in files.into_iter().enumerate() {
        lab.write(&format!("takes/{number:02}.{ending}"), bytes);
    }
    lab.matrix("distances", &[])
}

/// How a dialect's file is called, and how a take is written in it.
struct Dialect {
    name: &'static str,
    ending: &'static str,
    write: fn(Movement, &Circumstances) -> Vec<u8>,
}

/// In a study of each dialect, takes of one movement are within `rounding` of each other. The
/// other movement is far from them, and as far in every dialect.
fn assert_alike(dialects: &[Dialect], rounding: f64) {
    let mut contrasts = Vec::new();
    for (dialect, seed) in dialects.iter().zip((0..).step_by(100)) {
        let movements = [Movement::Wider].into_iter().chain([Movement::Usual; 5]);
        let takes = movements.zip(seed..).map(|(movement, seed)| {
            (dialect.ending, (dialect.write)(movement, &Circumstances::random(seed)))
        });
        let distances = distances(takes);
        let furthest = distances.slice(ndarray::s![1.., 1..]).fold(0.0, |most, &d| d.max(most));
        assert!(furthest < rounding, "{}: {distances}", dialect.name);
        contrasts.push(distances[[0, 1]]);
    }
    let are_alike = contrasts.iter().all(|contrast| (contrast - contrasts[0]).abs() < rounding);
    assert!(are_alike && contrasts[0] > 100.0 * rounding, "{contrasts:?}");
}
