//! A stream is prepared as its whole take is.

use std::ops::Range;

use ndarray::{Axis, concatenate, s};
use nnksc_core::{Progress, Seed, Warnings};
use rand::RngExt;

use super::conforming::{TOE, conformed, hidden, standard_of, walk};
use super::rooms::person;
use super::*;
use crate::prepare::quaternion::Quaternion;
use crate::{Boundary, LivePreparer, Prepared, Standard};

/// Prepared frames with no break among them.
#[derive(Debug, PartialEq)]
struct Run {
    values: Array2<f64>,
    /// The start of each frame, and the end of the last.
    boundaries: Vec<Boundary>,
}

impl Run {
    fn frames(&self) -> Range<usize> {
        self.boundaries[0].frame..self.boundaries[self.values.nrows()].frame
    }
}

/// Streams a take in pushes of random sizes, and checks that one push gives the same.
fn streamed(settings: &Preparation, standard: &Standard, take: &Recording) -> (Vec<Run>, String) {
    let stream = |largest_push: usize| {
        let warnings = Warnings::default();
        let mut preparer = LivePreparer::new(settings, standard, take).unwrap();
        let mut random = Seed(1).generator();
        let mut prepared = Vec::new();
        let mut start = 0;
        while start < take.frames() {
            let end = take.frames().min(start + random.random_range(0..=largest_push));
            let times = take.timing.times.get(start..end).unwrap_or_default();
            let frames = take.values.slice(s![start..end, ..]);
            prepared.extend(preparer.push(frames, times, &warnings).unwrap());
            start = end;
        }
        prepared.extend(preparer.finish(&warnings).unwrap());
        (prepared, warnings.warnings().join("\n"))
    };
    let (prepared, warnings) = stream(7);
    assert_eq!((prepared.clone(), warnings.clone()), stream(1_000_000));
    let runs = prepared.split(|step| *step == Prepared::Break).filter(|steps| !steps.is_empty());
    let runs = runs.map(|steps| {
        let (mut blocks, mut all_boundaries) = (Vec::new(), Vec::new());
        for step in steps {
            let Prepared::Frames { values, boundaries } = step else { unreachable!() };
            blocks.push(values.view());
            all_boundaries.pop();
            all_boundaries.extend(boundaries);
        }
        Run { values: concatenate(Axis(0), &blocks).unwrap(), boundaries: all_boundaries }
    });
    (runs.collect(), warnings)
}

/// The largest difference of a stream from its whole take, under the standard of `training`.
#[track_caller]
fn departure(settings: &Preparation, training: &Recording, take: &Recording) -> f64 {
    let standard = standard_of(settings, [training.clone()]);
    let (whole, _) = conformed(settings, &standard, take.clone());
    let (runs, warnings) = streamed(settings, &standard, take);
    let [run] = &runs[..] else { panic!("there are {} runs: {warnings}", runs.len()) };
    assert_eq!((run.values.dim(), run.frames()), (whole.values.dim(), 0..take.frames()));
    let (in_file, _) = whole.in_file();
    for (frame, boundary) in run.boundaries.iter().enumerate() {
        assert!(boundary.frame.abs_diff(whole.file_frame(frame)) <= 1, "at {frame}");
        let time = in_file.time_of(boundary.frame);
        assert!((boundary.time.unwrap_or(0.0) - time.unwrap_or(0.0)).abs() < 1e-9, "at {frame}");
    }
    (&run.values - &whole.values).fold(0.0, |most: f64, difference| most.max(difference.abs()))
}

fn without_turn() -> Preparation {
    Preparation { exclude: patterns(&["root.turn"]), ..Preparation::default() }
}

/// A sine with the frames of these numbers, each at its own time.
fn timed(numbers: impl Iterator<Item = usize>) -> Recording {
    let numbers = Vec::from_iter(numbers);
    let mut take = sine(1.0, 50.0, 1 + numbers.iter().max().unwrap());
    take.values = take.values.select(Axis(0), &numbers);
    take.timing.times = numbers.iter().map(|&number| number as f64 / 50.0).collect();
    take
}

#[test]
fn plain_channels_keep_their_bits_at_any_length_with_or_without_a_rate() {
    for frames in [1, 2, 13, 24, 25, 500] {
        let mut take = sine(1.0, 50.0, frames);
        assert_eq!(departure(&Preparation::default(), &take, &take), 0.0);
        assert_eq!(departure(&Preparation::default(), &sine(1.0, 50.0, 9), &take), 0.0);
        take.timing.rate = None;
        assert_eq!(departure(&Preparation::default(), &take, &take), 0.0);
        assert_eq!(departure(&Preparation::default(), &sine(1.0, 50.0, 9), &take), 0.0);
    }
}

#[test]
fn filters_and_another_rate_leave_no_seams() {
    let training = sine(1.0, 50.0, 100);
    for rate in [20.0, 50.0, 59.94, 128.0, 1000.0] {
        let take = sine(1.3, rate, (12.3 * rate) as usize);
        let plain = Preparation::default();
        assert!(departure(&plain, &training, &take) < 1e-3, "at {rate} Hz");
        let filtered = Preparation { smooth: Some(4.0), differentiate: 1, ..plain.clone() };
        // The slope reaches 8.
        assert!(departure(&filtered, &training, &take) < 0.01, "at {rate} Hz");
        let at_named_rate = Preparation { rate: Some(50.0), ..plain };
        assert!(departure(&at_named_rate, &training, &take) < 1e-3, "at {rate} Hz");
    }
}

#[test]
fn angles_and_quaternions_go_on_through_many_turns() {
    let mut channels = vec![("yaw", "deg")];
    channels.extend(["a.qx", "a.qy", "a.qz", "a.qw"].map(|name| (name, "")));
    channels.extend(["b.qx", "b.qy", "b.qz", "b.qw"].map(|name| (name, "")));
    let values = Array2::from_shape_fn((600, 9), |(frame, column)| {
        let time = frame as f64 / 30.0;
        let sign = if frame / 7 % 2 == 0 { -1.0 } else { 1.0 };
        match column {
            0 => (100.0 * time).rem_euclid(360.0) - 180.0,
            1..5 => sign * Quaternion::about(2, time).parts[column - 1],
            _ => {
                Quaternion::about(2, time).times(Quaternion::about(0, 0.15 * time)).parts
                    [column - 5]
            }
        }
    });
    let take = recording(&channels, values, 50.0);
    assert!(departure(&Preparation::default(), &take, &take) < 1e-6);

    let kept = Preparation { keeps_root: true, ..Preparation::default() };
    let standard = standard_of(&kept, [take.clone()]);
    let (runs, _) = streamed(&kept, &standard, &take);
    let parts = runs[0].values.select(Axis(1), &standard.quaternions[0].columns);
    assert!(parts.diff(1, Axis(0)).iter().all(|step| step.abs() < 0.05));
}

#[test]
fn a_body_keeps_its_path_and_its_turn() {
    let take = walk(0.0, 1);
    // Only the turn differs. It counts in the body's size, which changes within a stride.
    assert!(departure(&Preparation::default(), &take, &take) < 10.0);
    assert!(departure(&without_turn(), &take, &take) < 1e-4);
}

#[test]
fn the_first_frames_settle_the_scale_and_the_vertical_axis() {
    let training = person("standing", |point, _| point);
    let mut take = person("odd", |[x, y, z], _| [x, -z, y].map(|length| length / 1000.0));
    let lying = person("odd", |point, _| point.map(|length| length / 1000.0));
    let standing = take.values.view();
    let lengths =
        [standing, standing, standing, standing, lying.values.view(), lying.values.view()];
    take.values = concatenate(Axis(0), &lengths).unwrap();
    let settings = without_turn();
    let standard = standard_of(&settings, [training]);
    let (runs, warnings) = streamed(&settings, &standard, &take);
    assert!(warnings.contains("multiplied by 1000") && warnings.contains("stands along z"));
    let (stated, _) = conformed(&settings, &standard, Recording { up: Some(2), ..take });
    assert!((&runs[0].values - &stated.values).iter().all(|difference| difference.abs() < 1e-3));
}

#[test]
fn gaps_and_skips_are_filled_wherever_they_fall_in_a_block() {
    let training = sine(1.0, 50.0, 100);
    for start in 300..320 {
        let mut take = sine(1.0, 50.0, 500);
        take.values.slice_mut(s![start..start + 10, ..]).fill(NAN);
        assert_eq!(departure(&Preparation::default(), &training, &take), 0.0);
        let skipping = timed((0..start).chain(start + 40..500));
        assert!(departure(&Preparation::default(), &training, &skipping) < 1e-9);
    }
}

#[test]
fn a_hidden_marker_is_recalled_from_the_frames_before() {
    let take = walk(0.0, 1);
    assert!(departure(&without_turn(), &take, &hidden(take.clone(), TOE, 80..110)) < 20.0);
}

#[test]
fn a_late_frame_takes_its_place() {
    let settings = Preparation::default();
    let standard = standard_of(&settings, [sine(1.0, 50.0, 100)]);
    let (runs, _) =
        streamed(&settings, &standard, &timed((0..70).chain([71, 72, 70]).chain(73..200)));
    assert_eq!(runs[0].values, sine(1.0, 50.0, 200).values);
}

#[test]
fn what_cannot_be_bridged_breaks_the_stream_and_costs_no_other_frames() {
    let settings = Preparation { max_gap: Some(Duration::Frames(5.0)), ..Preparation::default() };
    let standard = standard_of(&settings, [sine(1.0, 50.0, 100)]);
    let frames_of = |take: &Recording, cause: &str| {
        let (runs, warnings) = streamed(&settings, &standard, take);
        assert!(warnings.contains("at frame 201") && warnings.contains(cause), "{warnings}");
        Vec::from_iter(runs.iter().map(Run::frames))
    };
    assert_eq!(frames_of(&timed((0..200).chain(0..100)), "starts again"), [0..200, 200..300]);
    assert_eq!(frames_of(&timed((0..200).chain(900..1000)), "skips"), [0..200, 200..300]);

    let (runs, _) = streamed(&settings, &standard, &timed((0..200).chain(900..1000)));
    let times = [runs[0].boundaries[200], runs[1].boundaries[0]].map(|at| at.time.unwrap().round());
    assert_eq!(times, [4.0, 18.0]);

    let mut take = sine(1.0, 50.0, 2000);
    take.values.slice_mut(s![200..1500, ..]).fill(NAN);
    let [before, after] = &frames_of(&take, "channel \"a\"")[..] else { panic!() };
    assert!(*before == (0..200) && after.start.abs_diff(1500) < 13 && after.end == 2000);
}

#[test]
fn a_stream_is_refused_for_what_no_later_frame_can_mend() {
    let settings = Preparation::default();
    let standard = standard_of(&settings, [sine(1.0, 50.0, 100)]);
    let other = recording(&[("b", "")], array![[NAN]], 50.0);
    let error = LivePreparer::new(&settings, &standard, &other).err().unwrap();
    assert!(error.problem.contains("lacks the model's \"a\""), "{error}");

    let standard = standard_of(&settings, [person("standing", |point, _| point)]);
    let giant = person("giant", |point, _| point.map(|length| 30.0 * length));
    let mut preparer = LivePreparer::new(&settings, &standard, &giant).unwrap();
    let warnings = Warnings::default();
    let outcome =
        preparer.push(giant.values.view(), &[], &warnings).and_then(|_| preparer.finish(&warnings));
    assert!(outcome.unwrap_err().problem.contains("30 times larger"));
}

#[test]
fn any_mix_of_holes_and_jumps_gives_finite_frames_in_order() {
    for seed in 0..100 {
        let mut random = Seed(seed).generator();
        let rate = [20.0, 50.0, 240.0][seed as usize % 3];
        let differentiate = seed as usize % 2;
        let settings = Preparation { smooth: Some(5.0), differentiate, ..Preparation::default() };
        let standard = standard_of(&settings, [sine(1.0, 50.0, 100)]);
        let mut take = sine(1.0, rate, 600);
        let mut time = 0.0;
        for frame in 0..take.frames() {
            let is_odd = random.random_bool(0.03);
            time += if is_odd { random.random_range(-60.0..200.0) / rate } else { 1.0 / rate };
            take.timing.times.push(time);
            if random.random_bool(0.01) {
                let end = take.frames().min(frame + random.random_range(1..80));
                take.values.slice_mut(s![frame..end, ..]).fill(NAN);
            }
        }
        let (runs, _) = streamed(&settings, &standard, &take);
        assert!(runs.iter().all(|run| run.values.iter().all(|value| value.is_finite())));
        assert!(runs.windows(2).all(|pair| pair[0].frames().end <= pair[1].frames().start));
    }
}
