//! Rotations as quaternions.

use std::array::from_fn;

use ndarray::ArrayView1;

use super::rotation::{Vector, cross, sum};

/// Squaring a matrix so many times leaves nothing but its first eigenvector.
const SQUARINGS: usize = 24;

/// The parts x, y, z and w. A quaternion and its negative are one rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quaternion {
    pub parts: [f64; 4],
}

impl Quaternion {
    pub const IDENTITY: Self = Self { parts: [0.0, 0.0, 0.0, 1.0] };

    pub fn in_frame(frame: ArrayView1<f64>, columns: [usize; 4]) -> Self {
        Self { parts: columns.map(|column| frame[column]) }
    }

    pub fn about(axis: usize, radians: f64) -> Self {
        let mut parts = [0.0; 4];
        (parts[axis], parts[3]) = libm::sincos(radians / 2.0);
        Self { parts }
    }

    pub fn dot(self, other: Self) -> f64 {
        self.parts.iter().zip(other.parts).map(|(a, b)| a * b).sum()
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { parts: self.parts.map(|part| part * factor) }
    }

    /// It has length 1, unless it had none.
    pub fn normalised(self) -> Self {
        let length = self.dot(self).sqrt();
        if length == 0.0 { self } else { self.scaled(1.0 / length) }
    }

    /// The same rotation, with the sign that is nearer to `other`.
    pub fn nearer_to(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { self.scaled(-1.0) } else { self }
    }

    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.parts;
        Self { parts: [-x, -y, -z, w] }
    }

    pub fn times(self, other: Self) -> Self {
        let [x, y, z, w] = self.parts;
        let [other_x, other_y, other_z, other_w] = other.parts;
        let (vector, other_vector) = ([x, y, z], [other_x, other_y, other_z]);
        let along = from_fn(|axis| w * other_vector[axis] + other_w * vector[axis]);
        let [x, y, z] = sum(along, cross(vector, other_vector));
        Self { parts: [x, y, z, self.inverse().dot(other)] }
    }

    /// Where one of the room's axes points, in the axes of the body that has this orientation.
    pub fn axis_in_body(self, axis: usize) -> Vector {
        let direction = Self { parts: from_fn(|part| f64::from(part == axis)) };
        let [x, y, z, _] = self.inverse().times(direction).times(self).parts;
        [x, y, z]
    }

    /// The radians about `up` that, taken back, leave the least rotation.
    pub fn heading(self, up: usize) -> f64 {
        let Self { parts } = self.nearer_to(Self::IDENTITY);
        2.0 * libm::atan2(parts[up], parts[3])
    }
}

/// The average of some rotations, whatever their signs.
pub(super) struct Average {
    /// Its largest part is positive.
    pub rotation: Quaternion,
    /// How alike they are: 1 if all are the same, and ¼ if they are spread evenly.
    pub concentration: f64,
}

impl Average {
    /// Takes the first eigenvector of the sum of the outer products. Gaps do not count.
    pub fn of(rotations: impl IntoIterator<Item = Quaternion>) -> Self {
        let mut scatter = [Quaternion { parts: [0.0; 4] }; 4];
        for rotation in rotations.into_iter().filter(|rotation| rotation.dot(*rotation) > 0.0) {
            for (row, factor) in scatter.iter_mut().zip(rotation.parts) {
                row.parts = from_fn(|part| row.parts[part] + factor * rotation.parts[part]);
            }
        }
        if trace(&scatter) == 0.0 {
            return Self { rotation: Quaternion::IDENTITY, concentration: 1.0 };
        }
        let mut power = scatter;
        for _ in 0..SQUARINGS {
            let rows = power.map(|row| row.scaled(1.0 / trace(&power)));
            power = rows.map(|row| Quaternion { parts: rows.map(|column| row.dot(column)) });
        }
        let largest = (0..4).max_by(|&a, &b| power[a].parts[a].total_cmp(&power[b].parts[b]));
        let rotation = power[largest.unwrap_or(3)].normalised();
        let scattered = Quaternion { parts: scatter.map(|row| row.dot(rotation)) };
        Self { rotation, concentration: scattered.dot(rotation) / trace(&scatter) }
    }
}

fn trace(rows: &[Quaternion; 4]) -> f64 {
    (0..4).map(|part| rows[part].parts[part]).sum()
}
