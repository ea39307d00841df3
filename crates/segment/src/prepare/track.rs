use std::f64::consts::TAU;

use super::angles::unwrap;
use super::rotation::{Rotation, Vector, difference, sum};

/// Where the root is in each frame, and where it faces.
pub(super) struct Track {
    pub path: Vec<Vector>,
    pub headings: Vec<f64>,
    up: usize,
}

impl Track {
    pub fn new(path: Vec<Vector>, mut headings: Vec<f64>, up: usize) -> Self {
        unwrap(&mut headings, TAU);
        Self { path, headings, up }
    }

    /// From the room's axes to the body's.
    pub fn back(&self, frame: usize) -> Rotation {
        Rotation::about(self.up, -self.headings[frame])
    }

    /// The sum of its steps, each in the body's axes: walking a circle is going forwards.
    pub fn straightened(&self) -> Vec<Vector> {
        let steps = (1..self.path.len()).map(|frame| {
            let heading = (self.headings[frame - 1] + self.headings[frame]) / 2.0;
            Rotation::about(self.up, -heading)
                .turn(difference(self.path[frame], self.path[frame - 1]))
        });
        let steps = std::iter::once([0.0; 3]).chain(steps);
        steps
            .scan([0.0; 3], |at, step| {
                *at = sum(*at, step);
                Some(*at)
            })
            .collect()
    }
}
