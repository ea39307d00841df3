//! Gives rotations that a file writes as matrices or as three angles as quaternions.

use ndarray::{Array2, ArrayView1, s};
use nnksc_core::{Channel, Recording};

/// A matrix whose squares sum to further than this from 3 is no rotation, but a hidden body's.
const SQUARES_TOLERANCE: f64 = 0.5;

/// A body's orientation in the room, as the names of the channels that hold it.
pub(crate) enum Rotation {
    /// The matrix, column by column.
    Matrix([String; 9]),
    /// Each angle's axis and channel, in degrees. Each turn is about the body's axis as it then is.
    Euler([(usize, String); 3]),
}

/// Adds the four channels of each body's quaternion. A rotation that lacks a channel is left out.
pub(crate) fn add_quaternions(recording: &mut Recording, bodies: &[(String, Rotation)]) {
    let column = |name: &String| recording.names().position(|known| known == name);
    let found = bodies.iter().filter_map(|(body, rotation)| {
        let columns: Option<Vec<_>> = match rotation {
            Rotation::Matrix(names) => names.iter().map(column).collect(),
            Rotation::Euler(angles) => angles.iter().map(|(_, name)| column(name)).collect(),
        };
        Some((body, rotation, columns?))
    });
    let found: Vec<_> = found.collect();
    if found.is_empty() {
        return;
    }
    let width = recording.channels.len();
    let mut values = Array2::zeros((recording.frames(), width + 4 * found.len()));
    values.slice_mut(s![.., ..width]).assign(&recording.values);
    for (first, (body, rotation, columns)) in (width..).step_by(4).zip(found) {
        for mut frame in values.rows_mut() {
            let quaternion = rotation.quaternion(frame.view(), &columns);
            (first..).zip(quaternion).for_each(|(column, part)| frame[column] = part);
        }
        recording.channels.extend((0..4).map(|part| Channel::orientation(body, part)));
    }
    recording.values = values;
}

impl Rotation {
    fn quaternion(&self, frame: ArrayView1<f64>, columns: &[usize]) -> [f64; 4] {
        match self {
            Self::Matrix(_) => quaternion_of(
                [0, 1, 2].map(|row| [0, 1, 2].map(|column| frame[columns[3 * column + row]])),
            ),
            Self::Euler(angles) => {
                let turns = angles.iter().zip(columns);
                turns.fold([0.0, 0.0, 0.0, 1.0], |quaternion, (&(axis, _), &column)| {
                    turned(quaternion, axis, frame[column].to_radians())
                })
            }
        }
    }
}

/// The product of a quaternion and a turn about one axis.
fn turned(quaternion: [f64; 4], axis: usize, radians: f64) -> [f64; 4] {
    let (sine, cosine) = libm::sincos(radians / 2.0);
    let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut product = quaternion.map(|part| part * cosine);
    product[axis] += quaternion[3] * sine;
    product[next] += quaternion[last] * sine;
    product[last] -= quaternion[next] * sine;
    product[3] -= quaternion[axis] * sine;
    product
}

/// The x, y, z and w of a rotation matrix, given by rows. Anything else gives NaN.
pub fn quaternion_of(matrix: [[f64; 3]; 3]) -> [f64; 4] {
    let squares: f64 = matrix.as_flattened().iter().map(|cell| cell * cell).sum();
    if squares.is_nan() || (squares - 3.0).abs() > SQUARES_TOLERANCE {
        return [f64::NAN; 4];
    }
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = matrix;
    // Each row is a multiple of the quaternion. That with the largest diagonal loses fewest digits.
    let multiples = [
        [1.0 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1.0 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1.0 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1.0 + xx + yy + zz],
    ];
    let larger = |best: usize, row: usize| {
        if multiples[row][row] > multiples[best][best] { row } else { best }
    };
    let multiple = multiples[(1..4).fold(0, larger)];
    let length = multiple.iter().map(|part| part * part).sum::<f64>().sqrt();
    multiple.map(|part| part / length)
}
