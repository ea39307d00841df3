//! A six-joint arm above a table. A pattern is its angles in degrees, its tip in mm, and a flag
//! that is 1 where it collides.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, array, s};
use nnksc_core::Seed;
use rand::RngExt;

use crate::recall::stacked;

pub const USUAL_COUNT: usize = 5000;
const LIMIT: f64 = 120.0;
const GRID: usize = 11;
const BASE: [f64; 3] = [-400.0, 0.0, 350.0];
/// Each link's length, and the axes of the joints before it.
const LINKS: [(f64, &[usize]); 4] =
    [(370.0, &[2, 1]), (310.0, &[1]), (80.0, &[0, 1]), (100.0, &[2])];
const OBSTACLE: ([f64; 3], f64) = ([-100.0, 250.0, 250.0], 120.0);
/// The lowest corner of the cube that tips are kept in, and its side.
const CUBE: ([f64; 3], f64) = ([-250.0, -250.0, 0.0], 500.0);

/// The tip, and whether the arm collides.
pub fn posed(degrees: ArrayView1<f64>) -> (Array1<f64>, bool) {
    let (mut axes, mut at, mut angles, mut collides) =
        (Array2::<f64>::eye(3), Array1::from(BASE.to_vec()), degrees.iter(), false);
    for (link, (length, joints)) in LINKS.into_iter().enumerate() {
        for (joint, angle) in joints.iter().zip(&mut angles) {
            let ((sine, cosine), a, b) =
                (angle.to_radians().sin_cos(), (joint + 1) % 3, (joint + 2) % 3);
            for mut row in axes.rows_mut() {
                (row[a], row[b]) =
                    (row[a] * cosine + row[b] * sine, row[b] * cosine - row[a] * sine);
            }
        }
        let towards = ArrayView1::from(&OBSTACLE.0).to_owned() - &at;
        let gap = &towards
            - &axes.column(0).mapv(|own| own * towards.dot(&axes.column(0)).clamp(0.0, length));
        at.scaled_add(length, &axes.column(0));
        let heights = if link + 1 < LINKS.len() { 40.0..=620.0 } else { 0.0..=f64::INFINITY };
        collides |= gap.dot(&gap).sqrt() < OBSTACLE.1 || !heights.contains(&at[2]);
    }
    (at, collides)
}

/// Every other one collides.
pub fn generate(count: usize, seed: Seed) -> Array2<f64> {
    let mut random = seed.generator();
    let pattern = |at: usize| loop {
        let angles = Array1::from_shape_simple_fn(6, || random.random_range(-LIMIT..LIMIT));
        let (tip, collides) = posed(angles.view());
        if collides == (at % 2 == 1)
            && tip.iter().zip(CUBE.0).all(|(own, low)| (low..=low + CUBE.1).contains(own))
        {
            break angles.into_iter().chain(tip).chain([f64::from(collides)]).collect();
        }
    };
    stacked((0..count).map(pattern), 10)
}

/// The mean distance of the tip in mm, and the share of wrong flags: for inverse kinematics to a grid
/// of targets without a collision and with one, and for forward kinematics on fresh postures.
pub fn errors(recall: impl Fn(ArrayView2<f64>) -> Array2<f64>, seed: Seed) -> [(f64, f64); 3] {
    let cell = |at: usize, axis: usize| {
        CUBE.0[axis] + CUBE.1 * ((at / GRID.pow(axis as u32) % GRID) as f64 + 0.5) / GRID as f64
    };
    let inverse = |flag: f64| {
        stacked(
            (0..GRID.pow(3)).map(|at| {
                [f64::NAN; 6]
                    .into_iter()
                    .chain(array![cell(at, 0), cell(at, 1), cell(at, 2), flag])
                    .collect()
            }),
            10,
        )
    };
    let mut forward = generate(GRID.pow(3), seed);
    forward.slice_mut(s![.., 6..]).fill(f64::NAN);
    [inverse(0.0), inverse(1.0), forward].map(|queries| {
        let (mut distance, mut wrong) = (0.0, 0.0);
        for own in recall(queries.view()).rows() {
            let (tip, collides) = posed(own.slice(s![..6]).clamp(-LIMIT, LIMIT).view());
            distance += (tip - own.slice(s![6..9])).pow2().sum().sqrt();
            wrong += f64::from(collides != (own[9] > 0.5));
        }
        (distance / queries.nrows() as f64, wrong / queries.nrows() as f64)
    })
}
