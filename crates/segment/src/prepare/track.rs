//! The way that a body takes through the room.

use std::f64::consts::TAU;

use super::angles::unwrap;
use super::rotation::{Rotation, Vector, difference, sum};

/// Where the root is in each frame, and where it faces.
pub(super) struct Track {
    pub path: Vec<Vector>,
    headings: Vec<f64>,
    pub up: usize,
}

impl Track {
    pub fn new(path: Vec<Vector>, mut headings: Vec<f64>, up: usize) -> Self {
        unwrap(&mut headings, TAU);
        Self { path, headings, up }
    }

    /// The radians about the vertical at which the body faces.
    pub fn heading(&self, frame: usize) -> f64 {
        self.headings[frame]
    }

    /// The rotation from the room's axes to the body's.
    pub fn to_body(&self, frame: usize) -> Rotation {
        Rotation::about(self.up, -self.headings[frame])
    }

    /// The radians by which the body has turned since the first frame.
    pub fn turned(&self, frame: usize) -> f64 {
        self.headings[frame] - self.headings[0]
    }

    /// The running sum of the steps, each in the body's axes: walking a circle is going forwards.
    pub fn straightened(&self) -> Vec<Vector> {
        let steps = (1..self.path.len()).map(|frame| {
            let heading = (self.headings[frame - 1] + self.headings[frame]) / 2.0;
            let step = difference(self.path[frame], self.path[frame - 1]);
            Rotation::about(self.up, -heading).turn(step)
        });
        let positions = std::iter::once([0.0; 3]).chain(steps).scan([0.0; 3], |position, step| {
            *position = sum(*position, step);
            Some(*position)
        });
        positions.collect()
    }
}
