use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};
use nnksc_core::{Channel, Kind, Seed, Silent};
use rand::RngExt;

use crate::{Bout, Gaps, Labeller, MarkedTake};

/// The classes: a lasting oscillation, a rise and fall, and the same backwards in the other channel.
const SHAKE: usize = 0;
const OUT: usize = 1;
const BACK: usize = 2;

struct Take {
    values: Array2<f64>,
    bouts: Vec<Bout>,
}

/// Each entry of the script is a class, or a rest, and its frames.
fn perform(script: &[(Option<usize>, usize)], seed: u64) -> Take {
    let mut random = Seed(seed).generator();
    let (mut values, mut bouts) = (Vec::new(), Vec::new());
    for &(class, length) in script {
        let start = values.len() / 2;
        for frame in 0..length {
            let phase = frame as f64 / length as f64;
            let [a, b] = match class {
                Some(SHAKE) => [(0.7 * frame as f64).sin(), 0.0],
                Some(OUT) => [phase, 1.0 - phase],
                Some(_) => [1.0 - phase, phase],
                None => [0.0, 0.0],
            };
            values.extend([a, b].map(|value| value + random.random_range(-0.1..0.1)));
        }
        bouts.push(Bout { frames: start..start + length, class });
    }
    Take { values: Array2::from_shape_vec((values.len() / 2, 2), values).unwrap(), bouts }
}

/// The classes come in the given order, with a rest before each and at the end.
fn session(order: &[usize], seed: u64) -> Take {
    let mut random = Seed(seed).derive(1).generator();
    let mut script = Vec::new();
    for &class in order {
        let length = if class == SHAKE { 150..300 } else { 26..40 };
        script.push((None, random.random_range(30..90)));
        script.push((Some(class), random.random_range(length)));
    }
    script.push((None, 50));
    perform(&script, seed)
}

fn learn(takes: &[Take], channels: &[Channel]) -> Labeller {
    let marked = takes
        .iter()
        .map(|take| MarkedTake { values: take.values.view(), bouts: take.bouts.clone() });
    Labeller::fit(&Vec::from_iter(marked), Gaps::Idle, channels, None, &Silent).unwrap().unwrap()
}

fn plain() -> [Channel; 2] {
    [Channel::new("a", ""), Channel::new("b", "")]
}

fn trained() -> Labeller {
    learn(&[1, 2, 3].map(|seed| session(&[SHAKE, OUT, BACK, SHAKE, OUT, BACK], seed)), &plain())
}

fn assert_near(found: &[Bout], truth: &[Bout], frames: usize) {
    let classes = |bouts: &[Bout]| Vec::from_iter(bouts.iter().map(|bout| bout.class));
    assert_eq!(classes(found), classes(truth), "{found:?}");
    for (found, truth) in found.iter().zip(truth) {
        assert!(found.frames.end.abs_diff(truth.frames.end) <= frames, "{found:?} for {truth:?}");
    }
}

fn assert_covers(bouts: &[Bout], Range { start, end }: Range<usize>) {
    assert!(bouts.iter().all(|bout| !bout.frames.is_empty()));
    let ends = [start].into_iter().chain(bouts.iter().map(|bout| bout.frames.end));
    let starts = bouts.iter().map(|bout| bout.frames.start).chain([end]);
    assert!(ends.eq(starts), "{bouts:?}");
}

#[test]
fn activities_and_actions_are_found_in_an_order_that_was_never_seen() {
    let take = session(&[BACK, BACK, SHAKE, BACK, OUT, OUT, SHAKE], 9);
    assert_near(&trained().label(take.values.view()), &take.bouts, 8);
}

#[test]
fn an_activity_or_a_rest_may_last_far_longer_than_in_training() {
    let take =
        perform(&[(None, 9000), (Some(SHAKE), 12_000), (None, 60), (Some(OUT), 30), (None, 40)], 9);
    assert_near(&trained().label(take.values.view()), &take.bouts, 8);
}

#[test]
fn actions_that_follow_each_other_without_a_rest_stay_apart() {
    let sets = |seed: u64| {
        let set = [(Some(OUT), 30), (Some(OUT), 36), (Some(OUT), 27), (Some(BACK), 32)];
        perform(&set.repeat(4), seed)
    };
    let labeller = learn(&[sets(1), sets(2)], &plain());
    let take = perform(&[(Some(OUT), 33); 7], 9);
    assert_near(&labeller.label(take.values.view()), &take.bouts, 6);
}

#[test]
fn a_stream_gets_the_whole_takes_bouts_within_the_delay_however_it_is_pushed() {
    let labeller = trained();
    let mut take = session(&[OUT, SHAKE, BACK, OUT, BACK], 9).values;
    // Heavy noise makes close calls, which would show any difference in the scores.
    let mut random = Seed(4).generator();
    take.mapv_inplace(|value| value + random.random_range(-0.8..0.8));
    let whole = labeller.label(take.view());
    assert_covers(&whole, 0..take.nrows());
    for longest_push in [1, 7, 300] {
        let (mut follower, mut bouts, mut seen) = (labeller.follow(), Vec::new(), 0);
        while seen < take.nrows() {
            let end = take.nrows().min(seen + random.random_range(0..=longest_push));
            bouts.extend(follower.push(&labeller, take.slice(s![seen..end, ..])));
            seen = end;
            assert!(whole[bouts.len()].frames.end + labeller.delay() > seen);
        }
        bouts.extend(follower.finish(&labeller));
        assert_eq!(bouts, whole);
    }
}

#[test]
fn a_take_of_any_length_and_any_values_is_covered() {
    let labeller = trained();
    let take = session(&[OUT, SHAKE], 9).values;
    for frames in (0..40).chain([127, 128, 129, 255, 256, 257]) {
        assert_covers(&labeller.label(take.slice(s![..frames, ..])), 0..frames);
    }
    assert_covers(&labeller.label((&take * 1e300).view()), 0..take.nrows());
}

#[test]
fn neither_the_place_in_the_room_nor_whole_turns_count() {
    let channels = [
        Channel::position("hand", 0, ""),
        Channel { kind: Kind::Radians, ..Channel::new("b", "") },
    ];
    let labeller = learn(&[1, 2, 3].map(|seed| session(&[SHAKE, OUT, BACK], seed)), &channels);
    let take = session(&[BACK, SHAKE, OUT], 9);
    let moved = &take.values + &ArrayView2::from(&[[500.0, 3.0 * std::f64::consts::TAU]]);
    assert_near(&labeller.label(moved.view()), &take.bouts, 8);
}

#[test]
fn frames_in_no_bout_teach_nothing() {
    let mut take = session(&[SHAKE, OUT, BACK], 1);
    take.bouts.retain(|bout| bout.class.is_some());
    let values = take.values.clone();
    assert!(learn(&[take], &plain()).label(values.view()).iter().all(|bout| bout.class.is_some()));

    let rest = perform(&[(None, 100)], 1);
    let marked = [MarkedTake { values: rest.values.view(), bouts: rest.bouts }];
    assert!(Labeller::fit(&marked, Gaps::Idle, &plain(), None, &Silent).unwrap().is_none());
}

#[test]
fn a_class_is_found_although_most_of_it_lay_in_unexamined_frames() {
    let takes = [1, 2, 3].map(|seed| session(&[OUT, SHAKE, BACK].repeat(5), seed));
    let marked = takes.each_ref().map(|take| {
        let mut bouts = take.bouts[..6].to_vec();
        bouts.push(Bout { frames: bouts[5].frames.end..take.values.nrows(), class: None });
        MarkedTake { values: take.values.view(), bouts }
    });
    let labeller = Labeller::fit(&marked, Gaps::Unexamined, &plain(), None, &Silent);
    let take = session(&[BACK, SHAKE, OUT, OUT], 9);
    assert_near(&labeller.unwrap().unwrap().label(take.values.view()), &take.bouts, 16);
}

#[test]
fn the_unexamined_half_of_a_training_take_is_labelled() {
    let scripts = [[SHAKE, OUT], [OUT, SHAKE]].map(|pair| {
        let turn = [(None, 30), (Some(pair[0]), 60), (None, 30), (Some(pair[1]), 60)];
        [&turn[..], &turn, &[(None, 40)]].concat()
    });
    let takes = [0, 1, 2, 3].map(|seed| perform(&scripts[seed % 2], seed as u64));
    let marked = takes.each_ref().map(|take| {
        let mut bouts = take.bouts[..4].to_vec();
        bouts.push(Bout { frames: bouts[3].frames.end..take.values.nrows(), class: None });
        MarkedTake { values: take.values.view(), bouts }
    });
    let labeller = Labeller::fit(&marked, Gaps::Unexamined, &plain(), Some(25.0), &Silent);
    assert_near(&labeller.unwrap().unwrap().label(takes[0].values.view()), &takes[0].bouts, 16);
}

#[test]
fn a_constant_take_can_be_learned_from() {
    let mut take = session(&[OUT, BACK], 1);
    take.values.fill(3.0);
    let values = take.values.clone();
    let labeller = learn(&[take], &plain());
    assert!(labeller.fits(2, 3) && !labeller.fits(1, 3) && !labeller.fits(2, 2));
    assert_covers(&labeller.label(values.view()), 0..values.nrows());
}
