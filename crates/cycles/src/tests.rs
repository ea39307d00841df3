use std::f64::consts::{PI, TAU};
use std::ops::Range;

use ndarray::{Array2, Axis, concatenate};
use nnksc_core::Seed;
use rand::RngExt;

use crate::find;

/// Two channels, as a function of the share of a repetition that has passed. Each starts at 0.
type Shape = fn(f64) -> [f64; 2];

fn bell(share: f64, middle: f64, width: f64) -> f64 {
    (-0.5 * ((share - middle) / width).powi(2)).exp()
}

const SQUAT: Shape = |share| [(PI * share).sin().powi(2), 0.4 * (PI * share).sin().powi(4)];
const TWO_PEAKS: Shape = |share| [bell(share, 0.33, 0.1) + 0.9 * bell(share, 0.67, 0.1), 0.0];
const ACCELERATION: Shape =
    |share| [(TAU * share).cos() * (PI * share).sin().sqrt(), 0.3 * (PI * share).sin().powi(2)];
const SHAPES: [Shape; 3] = [SQUAT, TWO_PEAKS, ACCELERATION];

struct Set {
    values: Array2<f64>,
    repetitions: Vec<Range<usize>>,
}

/// A repetition of each length, with a rest before each and after the last, and a little noise.
fn set(shape: Shape, lengths: &[usize], rests: &[usize]) -> Set {
    let (mut frames, mut repetitions) = (vec![[0.0; 2]; rests[0]], Vec::new());
    for (&length, &rest) in lengths.iter().zip(&rests[1..]) {
        repetitions.push(frames.len()..frames.len() + length);
        frames.extend((0..length).map(|frame| shape(frame as f64 / length as f64)));
        frames.extend(vec![[0.0; 2]; rest]);
    }
    let values = Array2::from(frames);
    Set { values: &values + 0.04 * noise(values.dim(), 1), repetitions }
}

fn noise(shape: (usize, usize), seed: u64) -> Array2<f64> {
    let mut random = Seed(seed).generator();
    Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0))
}

fn cycles(values: &Array2<f64>) -> Vec<Range<usize>> {
    let found = find(values.view(), &vec![0; values.ncols()], None);
    found.cycles.into_iter().map(|cycle| cycle.frames).collect()
}

#[track_caller]
fn assert_found(Set { values, repetitions }: &Set) {
    let cycles = cycles(values);
    assert_eq!(cycles.len(), repetitions.len(), "{cycles:?} for {repetitions:?}");
    for (found, real) in cycles.iter().zip(repetitions) {
        let error = found.start.abs_diff(real.start).max(found.end.abs_diff(real.end));
        assert!(4 * error < real.len(), "{cycles:?} for {repetitions:?}");
    }
}

#[test]
fn every_repetition_is_found_from_the_first_to_the_last() {
    for shape in SHAPES {
        for count in [2, 3, 5, 12, 300] {
            for length in [24, 61, 400] {
                assert_found(&set(shape, &vec![length; count], &vec![0; count + 1]));
            }
        }
    }
}

#[test]
fn pauses_an_uneven_pace_and_rest_at_the_ends_change_nothing() {
    let lengths = [60, 52, 75, 58, 90, 66, 48, 80];
    let rests = [
        [200, 0, 0, 0, 0, 0, 0, 0, 330],
        [90, 0, 0, 400, 0, 0, 150, 0, 0],
        [50, 70, 45, 160, 90, 40, 200, 60, 80],
    ];
    for shape in SHAPES {
        rests.iter().for_each(|rests| assert_found(&set(shape, &lengths, rests)));
        // With no rest at all, a cycle may begin in any phase.
        assert_eq!(cycles(&set(shape, &lengths, &[0; 9]).values).len(), lengths.len());
    }
}

#[test]
fn a_single_repetition_is_one() {
    for shape in SHAPES {
        assert_found(&set(shape, &[100], &[80, 120]));
    }
    assert_found(&set(SQUAT, &[100], &[0, 0]));
}

#[test]
fn repetitions_are_counted_as_they_shrink() {
    let mut tiring = set(SQUAT, &[50; 10], &[0; 11]);
    for (position, mut frame) in tiring.values.rows_mut().into_iter().enumerate() {
        frame *= 1.0 - position as f64 / 1000.0;
    }
    assert_found(&tiring);
}

#[test]
fn a_repetition_that_the_end_cuts_short_is_partial() {
    let circle = Array2::from_shape_fn((570, 2), |(frame, axis)| {
        -(TAU * frame as f64 / 100.0 + axis as f64).cos() / (1 + axis) as f64
    });
    let found = find(circle.view(), &[0, 0], None).cycles;
    let partial = Vec::from_iter(found.iter().map(|cycle| cycle.is_partial));
    assert_eq!(partial, [false, false, false, false, false, true], "{found:?}");
}

#[test]
fn stillness_noise_and_one_change_of_posture_have_no_cycles() {
    for (seed, frames) in (0..).zip([60, 200, 1000, 5000, 30_000]) {
        for width in [1, 3, 12] {
            let noise = noise((frames, width), seed);
            let step =
                Array2::from_shape_fn((frames, 1), |(frame, _)| f64::from(2 * frame > frames));
            for values in [0.0 * &noise + 9.81, 0.03 * &noise + &step, noise] {
                assert_eq!(cycles(&values), [], "{frames} × {width}");
            }
        }
    }
}

#[test]
fn cycles_are_found_under_a_drift_strong_noise_or_another_sensor() {
    let Set { values, .. } = set(SQUAT, &[1000; 10], &[0; 11]);
    let drift = Array2::from_shape_fn(values.dim(), |(frame, _)| frame as f64 / 4000.0);
    let loud = noise(values.dim(), 2);
    assert_eq!(cycles(&(&values + drift)).len(), 10);
    assert_eq!(cycles(&(&values + &loud)).len(), 10);
    let both = concatenate![Axis(1), 1000.0 * noise((values.nrows(), 1), 3), values];
    assert_eq!(find(both.view(), &[0, 1, 1], None).cycles.len(), 10);
    assert_eq!(cycles(&both).len(), 10);
}

#[test]
fn a_rough_period_chooses_between_a_step_and_a_stride() {
    let Set { values, .. } = set(SQUAT, &[50; 12], &[0; 13]);
    let count = |period| find(values.view(), &[0, 0], Some(period)).cycles.len();
    assert_eq!([45, 110, 5000].map(count), [12, 6, 0]);
}

#[test]
fn units_origins_and_idle_channels_do_not_matter() {
    let Set { values, .. } = set(TWO_PEAKS, &[60, 70, 55, 64], &[30, 0, 90, 0, 40]);
    let idle = Array2::from_elem((values.nrows(), 20), 7.0);
    for other in
        [&values * 1e99, &values * 1e-99, &values + 1e6, concatenate![Axis(1), idle, values]]
    {
        assert_eq!(cycles(&other), cycles(&values));
    }
}

#[test]
fn any_values_give_cycles_that_are_in_order_and_within_them() {
    let mut random = Seed(3).generator();
    for seed in 0..1500 {
        let frames = random.random_range(0..[40, 300, 2500][seed % 3]);
        let width = random.random_range(1..12);
        let period = random.random_range(2.0..200.0);
        let (loudness, power) =
            (random.random_range(0.0..1.0_f64).powi(3), random.random_range(1..30));
        let mut values = loudness * noise((frames, width), seed as u64);
        for ((frame, channel), value) in values.indexed_iter_mut() {
            *value += (TAU * frame as f64 / period + channel as f64).sin().powi(power);
        }
        if seed % 5 == 0 {
            values.mapv_inplace(f64::round);
        }
        let rough_period = random.random_bool(0.3).then(|| random.random_range(1..300));
        let groups = Vec::from_iter((0..width).map(|_| random.random_range(0..width.min(2))));
        let mut end = 0;
        for cycle in find(values.view(), &groups, rough_period).cycles {
            assert!(end <= cycle.frames.start && !cycle.frames.is_empty(), "at seed {seed}");
            end = cycle.frames.end;
        }
        assert!(end <= frames, "at seed {seed}");
    }
}
