//! Vectors and rotations in three dimensions.

use std::array::from_fn;

/// A vector that reaches less far from another's line than this share of that one's length says
/// nothing of the twist about that line.
const LEAST_OFFSET: f64 = 0.01;
/// Unit vectors with a shorter cross product than this are parallel.
const PARALLEL: f64 = 1e-6;
/// With a sine this near to 1 about x, the turns about z and y cannot be told apart.
const GIMBAL_LOCK: f64 = 1e-12;

pub type Vector = [f64; 3];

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

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

pub(super) fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| {
        let (i, j) = across(axis);
        a[i] * b[j] - a[j] * b[i]
    })
}

/// The vector at length 1, or `None` if it is no longer than `least`.
fn unit(vector: Vector, least: f64) -> Option<Vector> {
    let length = length(vector);
    (length > least).then(|| vector.map(|part| part / length))
}

impl Rotation {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    pub fn about(axis: usize, radians: f64) -> Self {
        Self::IDENTITY.times_about(axis, radians)
    }

    /// The product of `self` and a rotation about one axis.
    pub fn times_about(mut self, axis: usize, radians: f64) -> Self {
        let (a, b) = across(axis);
        let (sine, cosine) = libm::sincos(radians);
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

    /// The nearest rotation that takes the longest of some vectors to where it is seen and, of the
    /// others, the one furthest from its line as near as it can. Each is given at rest and as seen.
    pub fn aligning(self, vectors: &[(Vector, Vector)]) -> Self {
        let longest_by = |measure: &dyn Fn(Vector) -> Vector| {
            let square = |&(rest, _): &(Vector, Vector)| dot(measure(rest), measure(rest));
            let longest = vectors.iter().max_by(|a, b| square(a).total_cmp(&square(b)));
            longest.copied().unwrap_or_default()
        };
        let (first_rest, first_seen) = longest_by(&|vector| vector);
        let Some((rest, seen)) = unit(first_rest, 0.0).zip(unit(first_seen, 0.0)) else {
            return self;
        };
        let (second_rest, second_seen) = longest_by(&|vector| cross(rest, vector));
        let least = LEAST_OFFSET * dot(first_rest, rest);
        let normals =
            unit(cross(rest, second_rest), least).zip(unit(cross(seen, second_seen), least));
        let (from, to) = normals.unwrap_or_else(|| {
            let mut axes = [self.turn(rest)].into_iter().chain(Self::IDENTITY.0);
            let hinge = axes.find_map(|axis| unit(cross(axis, seen), PARALLEL)).unwrap_or_default();
            (self.inverse().turn(hinge), hinge)
        });
        let basis = |along, across| Self([along, across, cross(along, across)]);
        basis(seen, to).inverse().times(basis(rest, from))
    }

    /// The radians about z, x and y whose product it is.
    pub fn about_z_x_y(self) -> Vector {
        let [top, middle, bottom] = self.0;
        let x = libm::asin(bottom[1].clamp(-1.0, 1.0));
        if bottom[1].abs() < 1.0 - GIMBAL_LOCK {
            [libm::atan2(-top[1], middle[1]), x, libm::atan2(-bottom[0], bottom[2])]
        } else {
            [libm::atan2(middle[0], top[0]), x, 0.0]
        }
    }

    /// The rotation's axis times its angle in radians.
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
