//! A six-joint arm above a table. A pattern is its angles in degrees, its tip in mm, and a flag
//! that is 1 where it collides.

use std::ops::RangeInclusive;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use nnksc_core::Seed;
use rand::RngExt;

use crate::arrays::stacked;

pub const USUAL_COUNT: usize = 5000;
/// The angles take the first columns of a pattern, and the tip's three coordinates the next.
const JOINTS: usize = 6;
/// The column of the collision flag, which is the last.
const FLAG: usize = JOINTS + 3;
const COLUMNS: usize = FLAG + 1;
/// A joint turns this many degrees to either side.
const ANGLE_LIMIT: f64 = 120.0;
/// The number of targets along each side of the cube.
const GRID: usize = 11;
const BASE: [f64; 3] = [-400.0, 0.0, 350.0];
/// Each link's length, and the axes of the joints before it.
const LINKS: [(f64, &[usize]); 4] =
    [(370.0, &[2, 1]), (310.0, &[1]), (80.0, &[0, 1]), (100.0, &[2])];
/// The heights at which a joint does not collide. The tip only has to stay above the table.
const JOINT_HEIGHTS: RangeInclusive<f64> = 40.0..=620.0;
/// The centre of the sphere that is in the arm's way.
const OBSTACLE_CENTRE: [f64; 3] = [-100.0, 250.0, 250.0];
/// A link collides if it comes closer than this to the obstacle's centre.
const OBSTACLE_RADIUS: f64 = 120.0;
/// The lowest corner of the cube that tips are kept in.
const CUBE_CORNER: [f64; 3] = [-250.0, -250.0, 0.0];
/// The length of that cube's sides.
const CUBE_SIDE: f64 = 500.0;

/// Returns the tip's position, and whether the arm collides.
pub fn posed(degrees: ArrayView1<f64>) -> (Array1<f64>, bool) {
    let mut axes = Array2::<f64>::eye(3);
    let mut position = Array1::from(BASE.to_vec());
    let mut angles = degrees.iter();
    let mut collides = false;
    for (link, (length, joints)) in LINKS.into_iter().enumerate() {
        for (joint, angle) in joints.iter().zip(&mut angles) {
            let (sine, cosine) = angle.to_radians().sin_cos();
            let (a, b) = ((joint + 1) % 3, (joint + 2) % 3);
            for mut row in axes.rows_mut() {
                (row[a], row[b]) =
                    (row[a] * cosine + row[b] * sine, row[b] * cosine - row[a] * sine);
            }
        }
        let direction = axes.column(0);
        let to_obstacle = ArrayView1::from(&OBSTACLE_CENTRE).to_owned() - &position;
        let nearest_along = to_obstacle.dot(&direction).clamp(0.0, length);
        let gap = &to_obstacle - &(&direction * nearest_along);
        position.scaled_add(length, &direction);
        let heights = if link + 1 < LINKS.len() { JOINT_HEIGHTS } else { 0.0..=f64::INFINITY };
        collides |= gap.dot(&gap).sqrt() < OBSTACLE_RADIUS || !heights.contains(&position[2]);
    }
    (position, collides)
}

/// Draws random patterns, of which every other one collides.
pub fn generate(count: usize, seed: Seed) -> Array2<f64> {
    let mut random = seed.generator();
    let pattern = |row: usize| loop {
        let angles =
            Array1::from_shape_simple_fn(JOINTS, || random.random_range(-ANGLE_LIMIT..ANGLE_LIMIT));
        let (tip, collides) = posed(angles.view());
        if collides == (row % 2 == 1) && is_in_cube(&tip) {
            break angles.into_iter().chain(tip).chain([f64::from(collides)]).collect();
        }
    };
    stacked((0..count).map(pattern), COLUMNS)
}

fn is_in_cube(tip: &Array1<f64>) -> bool {
    tip.iter()
        .zip(CUBE_CORNER)
        .all(|(coordinate, low)| (low..=low + CUBE_SIDE).contains(coordinate))
}

/// Returns the mean distance of the tip in mm, and the share of wrong flags, for three tasks:
/// inverse kinematics to a grid of targets without a collision, the same with one, and forward
/// kinematics on fresh postures.
pub fn errors(recall: impl Fn(ArrayView2<f64>) -> Array2<f64>, seed: Seed) -> [(f64, f64); 3] {
    let mut forward = generate(GRID.pow(3), seed);
    forward.slice_mut(s![.., JOINTS..]).fill(f64::NAN);
    [inverse_queries(0.0), inverse_queries(1.0), forward].map(|queries| {
        let mut distance = 0.0;
        let mut wrong = 0.0;
        for pattern in recall(queries.view()).rows() {
            let angles = pattern.slice(s![..JOINTS]).clamp(-ANGLE_LIMIT, ANGLE_LIMIT);
            let (tip, collides) = posed(angles.view());
            distance += (tip - pattern.slice(s![JOINTS..FLAG])).pow2().sum().sqrt();
            wrong += f64::from(collides != (pattern[FLAG] > 0.5));
        }
        (distance / queries.nrows() as f64, wrong / queries.nrows() as f64)
    })
}

/// Asks for the angles that reach the middle of each cell of the grid, with the given flag.
fn inverse_queries(flag: f64) -> Array2<f64> {
    let query = |cell: usize| {
        let target = (0..3).map(|axis| {
            let step = cell / GRID.pow(axis as u32) % GRID;
            CUBE_CORNER[axis] + CUBE_SIDE * (step as f64 + 0.5) / GRID as f64
        });
        [f64::NAN; JOINTS].into_iter().chain(target).chain([flag]).collect()
    };
    stacked((0..GRID.pow(3)).map(query), COLUMNS)
}
