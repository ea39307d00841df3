use std::ops::Range;

use ndarray::{Array2, Axis, concatenate, s};
use nnksc_core::{Channel, Generator, Recording, Seed};
use nnksc_ingest::Repeat;
use rand::RngExt;

use super::find_repeats;
use super::variety::is_varied_sample;

fn recording(values: &Array2<f64>) -> Recording {
    let channel = |column| Channel { name: format!("c{column}"), ..Channel::default() };
    Recording::new("", (0..values.ncols()).map(channel).collect(), values.clone())
}

fn repeats(takes: &[Array2<f64>]) -> Vec<(usize, Repeat)> {
    let recordings: Vec<_> = takes.iter().map(recording).collect();
    find_repeats(&Vec::from_iter(&recordings))
}

fn cut(take: &Array2<f64>, frames: Range<usize>) -> Array2<f64> {
    take.slice(s![frames, ..]).to_owned()
}

fn noise(frames: usize, channels: usize, random: &mut Generator) -> Array2<f64> {
    Array2::from_shape_simple_fn((frames, channels), || random.random_range(-1.0..1.0))
}

fn curve(frames: usize, value_at: impl Fn(f64) -> f64) -> Array2<f64> {
    Array2::from_shape_fn((frames, 1), |(frame, _)| value_at(frame as f64))
}

/// A sensor of so many `levels` each way, which moves by one level with the given `chance`.
fn coarse(frames: usize, levels: i32, chance: f64, random: &mut Generator) -> Array2<f64> {
    let mut level = 0;
    Array2::from_shape_simple_fn((frames, 1), || {
        if random.random_bool(chance) {
            level = (level + if random.random() { 1 } else { -1 }).clamp(-levels, levels);
        }
        (f64::from(level) * 38.46).round() / 1000.0
    })
}

#[test]
fn a_stretch_is_found_to_the_frame_wherever_it_lies() {
    for case in 0..200 {
        let mut random = Seed(case).generator();
        let channels = random.random_range(1..5);
        let mut takes: Vec<_> = (0..4).map(|_| noise(120, channels, &mut random)).collect();
        let length = random.random_range(24..=120);
        let [from, to] = [(); 2].map(|()| random.random_range(0..=120 - length));
        let stretch = cut(&takes[1], from..from + length);
        takes[3].slice_mut(s![to..to + length, ..]).assign(&stretch);
        let repeat = Repeat { frames: to..to + length, original: 1, original_start: from };
        assert_eq!(repeats(&takes), [(3, repeat)], "case {case}");
    }
}

#[test]
fn a_counter_single_precision_and_gaps_hide_no_stretch() {
    let mut take = noise(90, 2, &mut Seed(0).generator());
    take.slice_mut(s![40..45, 0]).fill(f64::NAN);
    let counted = |values: Array2<f64>| concatenate![Axis(1), curve(60, |frame| frame), values];
    let single = cut(&take, 30..90).mapv(|value| f64::from(value as f32));
    let repeat = Repeat { frames: 0..30, original: 0, original_start: 30 };
    assert_eq!(repeats(&[counted(cut(&take, 0..60)), counted(single)]), [(1, repeat)]);
}

#[test]
fn a_smooth_movement_is_found() {
    let waves =
        |frame: f64| (frame / 17.0).sin() + 0.4 * (frame / 7.3).sin() + 0.1 * (frame / 3.1).sin();
    let take = curve(150, |frame| (1e5 * waves(frame)).round() / 1e3);
    assert_eq!(repeats(&[cut(&take, 0..100), cut(&take, 50..150)]).len(), 1);
}

#[test]
fn coarse_sensors_share_nothing_by_chance_and_yet_their_long_copies_are_found() {
    for (levels, chance) in [(1, 0.9), (1, 0.3), (2, 0.5), (20, 0.9), (20, 0.2)] {
        let mut random = Seed(0).generator();
        let mut takes: Vec<_> =
            (0..60).map(|_| coarse(1000, levels, chance, &mut random)).collect();
        assert_eq!(repeats(&takes), [], "{levels} levels at {chance}");
        takes.push(cut(&takes[40], 300..1000));
        let repeat = Repeat { frames: 0..700, original: 40, original_start: 300 };
        assert_eq!(repeats(&takes), [(60, repeat)], "{levels} levels at {chance}");
    }
}

#[test]
fn what_a_rule_gives_is_no_copy() {
    let rules: [fn(f64) -> f64; 6] = [
        |_| 1.0,
        |frame| (frame - 100.0).abs() * 0.37,
        |frame| (frame * 0.377).floor() % 50.0,
        |frame| frame % 2.0,
        |frame| (1e4 * (frame / 7.0).sin()).round() / 1e4,
        |frame| (-frame / 40.0).exp() * (frame / 5.0).cos(),
    ];
    for (number, rule) in rules.into_iter().enumerate() {
        let take = curve(400, rule);
        assert_eq!(repeats(&[cut(&take, 0..300), cut(&take, 50..400)]), [], "rule {number}");
    }
}

#[test]
fn a_short_sample_can_be_a_copy_but_not_an_idle_one() {
    assert!(is_varied_sample(noise(6, 1, &mut Seed(0).generator()).view()));
    assert!(!is_varied_sample(curve(100, |frame| f64::from(frame == 50.0)).view()));
}
