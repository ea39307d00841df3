use std::f64::consts::PI;

use ndarray::{Array2, s};
use nnksc_core::{Channel, Generator, Seed};
use rand::RngExt;

use crate::Norm;

const JOINTS: usize = 6;
const REPETITIONS: usize = 6;

fn channels() -> Vec<Channel> {
    (0..JOINTS).map(|joint| Channel::new(format!("joint {joint}"), "deg")).collect()
}

/// One person's repetitions, at uneven paces. The last joint is never tracked.
fn person(random: &mut Generator) -> Vec<Array2<f64>> {
    let postures: [f64; JOINTS] = std::array::from_fn(|_| random.random_range(-4.0..4.0));
    let mut repetition = |_| {
        let (frames, haste) = (random.random_range(70..100), random.random_range(0.8..1.25));
        Array2::from_shape_fn((frames, JOINTS), |(frame, joint)| {
            let phase = (frame as f64 / (frames - 1) as f64).powf(haste);
            let angle = 60.0 * (PI * phase * (1 + joint % 3) as f64).sin() + postures[joint];
            if joint + 1 == JOINTS { 0.0 } else { angle + random.random_range(-1.5..1.5) }
        })
    };
    (0..REPETITIONS).map(&mut repetition).collect()
}

fn norm_of(recordings: &[Array2<f64>], unit_size: usize) -> Option<Norm> {
    let units = Vec::from_iter((0..recordings.len()).map(|recording| recording / unit_size));
    Norm::fit(&Vec::from_iter(recordings.iter().map(|values| values.view())), &units, &channels())
}

fn people(count: usize, random: &mut Generator) -> Vec<Array2<f64>> {
    (0..count).flat_map(|_| person(random)).collect()
}

#[test]
fn a_planted_offset_is_found_with_its_channel_frames_and_size_however_long_it_lasts() {
    let mut random = Seed(1).generator();
    let norm = norm_of(&people(10, &mut random), REPETITIONS).unwrap();
    for (number, mut values) in people(4, &mut random).into_iter().enumerate() {
        let frames = [20..32, 10..45, 5..60, 0..values.nrows()][number % 4].clone();
        let (joint, size) = (number / 4, if number % 3 == 0 { -25.0 } else { 25.0 });
        values.slice_mut(s![frames.clone(), joint]).mapv_inplace(|angle| angle + size);
        let departure = norm.judge(values.view());
        let first = &departure.deviations[0];
        assert_eq!(first.channel, joint, "{departure:?}");
        assert!(first.frames.start.abs_diff(frames.start) <= 6, "{frames:?} {departure:?}");
        assert!(first.frames.end.abs_diff(frames.end) <= 6, "{frames:?} {departure:?}");
        assert!((first.difference / size - 1.0).abs() < 0.4, "{departure:?}");
        assert!(departure.conformity < 0.05, "{departure:?}");
    }
}

#[test]
fn new_people_conform_as_often_as_the_share_says_only_if_people_are_held_out() {
    let share_below = |limit: f64, unit_size: usize| {
        let below = (0..8).map(|seed| {
            let mut random = Seed(seed).generator();
            let norm = norm_of(&people(12, &mut random), unit_size).unwrap();
            let new_people = (0..25).map(|_| person(&mut random).swap_remove(0));
            new_people.filter(|values| norm.judge(values.view()).conformity < limit).count()
        });
        below.sum::<usize>() as f64 / 200.0
    };
    assert!((0.01..0.1).contains(&share_below(0.05, REPETITIONS)));
    assert!((0.35..0.65).contains(&share_below(0.5, REPETITIONS)));
    assert!(share_below(0.05, 1) > 0.15);
}

#[test]
fn a_slow_repetition_departs_in_duration_alone_and_whole_turns_change_nothing() {
    let recordings = people(10, &mut Seed(2).generator());
    let norm = norm_of(&recordings, REPETITIONS).unwrap();
    let usual = &recordings[0];
    let slow = Array2::from_shape_fn((3 * usual.nrows(), JOINTS), |(frame, joint)| {
        usual[[frame / 3, joint]]
    });
    let (departure, slowed) = (norm.judge(usual.view()), norm.judge(slow.view()));
    assert!(departure.conformity > 0.05 && !departure.has_unusual_duration);
    assert!(slowed.conformity < 0.05 && slowed.has_unusual_duration);
    assert!((slowed.relative_duration / departure.relative_duration - 3.0).abs() < 1e-9);
    assert!(slowed.deviations.iter().all(|deviation| deviation.difference.abs() < 10.0));

    let turned = usual + 360.0;
    assert!((norm.judge(turned.view()).conformity - departure.conformity).abs() < 1e-6);
    let overlay = norm.overlay(turned.view());
    assert!((&overlay.values - usual).iter().all(|gap| gap.abs() < 1e-9));
    assert!((&overlay.values - &overlay.usual).abs().mean().unwrap() < 4.0);
}

#[test]
fn tiny_and_degenerate_classes_give_a_finite_answer_or_no_norm() {
    for frames in [1, 2, 30] {
        let same = vec![Array2::from_elem((frames, JOINTS), 1.0); 2];
        assert!(norm_of(&same[..1], 1).is_none());
        let norm = norm_of(&same, 2).unwrap();
        let departure = norm.judge(same[0].view());
        assert_eq!((departure.conformity, departure.deviations.len()), (1.0, 0));
        let moved = norm.judge((&same[0] + 5.0).view());
        assert!(moved.conformity < 0.05 && (moved.deviations[0].difference - 5.0).abs() < 1e-9);
        assert!(norm.overlay(same[0].view()).usual.iter().all(|value| (value - 1.0).abs() < 1e-9));
    }
}
