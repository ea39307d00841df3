use std::array::from_fn;

pub(super) type Vector = [f64; 3];

/// A matrix, by rows, that turns column vectors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rotation([Vector; 3]);

/// The two axes across `axis`, so that turning about it takes the first towards the second.
pub(super) fn across(axis: usize) -> (usize, usize) {
    ((axis + 1) % 3, (axis + 2) % 3)
}

pub(super) fn sum(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] + b[axis])
}

pub(super) fn difference(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

impl Rotation {
    pub const NONE: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    pub fn about(axis: usize, radians: f64) -> Self {
        Self::NONE.times_about(axis, radians)
    }

    /// The product of `self` and a rotation about one axis.
    pub fn times_about(mut self, axis: usize, radians: f64) -> Self {
        let ((a, b), (sine, cosine)) = (across(axis), libm::sincos(radians));
        for row in &mut self.0 {
            (row[a], row[b]) = (row[a] * cosine + row[b] * sine, row[b] * cosine - row[a] * sine);
        }
        self
    }

    pub fn times(self, other: Self) -> Self {
        Self(self.0.map(|row| other.inverse().turn(row)))
    }

    pub fn inverse(self) -> Self {
        Self(from_fn(|row| from_fn(|column| self.0[column][row])))
    }

    pub fn turn(self, vector: Vector) -> Vector {
        self.0.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
    }

    /// The angle about `up` that, taken back, leaves the least rotation.
    pub fn heading(self, up: usize) -> f64 {
        let (a, b) = across(up);
        libm::atan2(self.0[b][a] - self.0[a][b], self.0[a][a] + self.0[b][b])
    }

    /// Its axis times its angle in radians.
    pub fn vector(self) -> Vector {
        let axis: Vector = from_fn(|axis| {
            let (a, b) = across(axis);
            (self.0[b][a] - self.0[a][b]) / 2.0
        });
        let sine = axis.iter().map(|part| part * part).sum::<f64>().sqrt();
        let angle = libm::atan2(sine, (self.0[0][0] + self.0[1][1] + self.0[2][2] - 1.0) / 2.0);
        axis.map(|part| if sine == 0.0 { 0.0 } else { part * angle / sine })
    }
}
