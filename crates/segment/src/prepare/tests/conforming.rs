//! Test recordings are held to the standard, and have no say in it.

use std::f64::consts::TAU;
use std::ops::Range;

use ndarray::{Array2, array, s};
use nnksc_core::{Channel, Duration, Error, Kind, Recording, Seed, Timing, Unit};
use rand::RngExt;

use super::{NAN, apart, arm, markers, patterns, recording, sine};
use crate::prepare::rotation::{Rotation, sum};
use crate::{Fault, Normalize, Pose, Preparation, Report, Standard};

const WALKER: [&str; 7] = ["LASI", "RASI", "Sacrum", "Head", "Heel", "Midfoot", "Toe"];
const LASI: usize = 0;
const HEAD: usize = 3;
pub(super) const TOE: usize = 6;

/// Two seconds of a pelvis and one foot at 60 Hz, in mm with y up and 1 mm of noise. The toe also
/// lifts by up to `lift`, in a rhythm that no other marker shares.
pub(super) fn walk(lift: f64, seed: u64) -> Recording {
    let mut take = markers(&WALKER, 120, |frame, marker| {
        let phase = TAU * frame / 70.0;
        let point = [
            [0.0, 1000.0, -120.0],
            [0.0, 1000.0, 120.0],
            [-180.0, 1020.0, 0.0],
            [20.0, 1700.0, 0.0],
            [-60.0, 0.0, 0.0],
            [70.0, 20.0, 50.0],
            [200.0, lift * (frame / 12.0).sin().powi(2), 0.0],
        ][marker];
        let point = if marker <= HEAD {
            Rotation::about(1, 0.1 * phase.sin()).turn(point)
        } else {
            let ankle = [350.0 * phase.sin(), 120.0 + 60.0 * phase.cos(), 100.0];
            sum(ankle, Rotation::about(2, 0.4 * phase.sin()).turn(point))
        };
        sum(point, [20.0 * frame, 0.0, 0.0])
    });
    let mut random = Seed(seed).generator();
    take.values.mapv_inplace(|value| value + random.random_range(-1.7..1.7));
    Recording { id: format!("walk {seed}"), timing: Timing::even(Some(60.0), 0.0), ..take }
}

pub(super) fn hidden(mut take: Recording, marker: usize, frames: Range<usize>) -> Recording {
    take.values.slice_mut(s![frames, 3 * marker..3 * marker + 3]).fill(NAN);
    take
}

fn without(mut take: Recording, marker: usize) -> Recording {
    take.select(&Vec::from_iter((0..take.channels.len()).filter(|column| column / 3 != marker)));
    take
}

fn renamed(mut take: Recording, from: &str, to: &str) -> Recording {
    take.channels.iter_mut().for_each(|channel| channel.name = channel.name.replace(from, to));
    take
}

pub(super) fn standard_of<const N: usize>(
    settings: &Preparation,
    mut training: [Recording; N],
) -> Standard {
    settings.fit(&mut training).unwrap().standard
}

#[track_caller]
pub(super) fn conformed(
    settings: &Preparation,
    standard: &Standard,
    take: Recording,
) -> (Recording, Report) {
    let mut batch = [take];
    let report = settings.conform_all(&mut batch, standard).unwrap();
    let [take] = batch;
    (take, report)
}

#[track_caller]
pub(super) fn refusal(
    settings: &Preparation,
    standard: &Standard,
    batch: &mut [Recording],
) -> (usize, Error) {
    match settings.conform_all(batch, standard) {
        Err(Fault::Recording(index, _, error)) => (index, error),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_same_bits(a: &Recording, b: &Recording) {
    let bits = |take: &Recording| take.values.mapv(f64::to_bits);
    assert_eq!(bits(a), bits(b));
    assert_eq!(a, b);
}

/// Conforms copies of the training recordings, all together and each alone.
#[track_caller]
pub(super) fn assert_copies_conform(settings: &Preparation, takes: &[Recording]) {
    let mut training = takes.to_vec();
    let standard = settings.fit(&mut training).unwrap().standard;
    let mut copies = takes.to_vec();
    settings.conform_all(&mut copies, &standard).unwrap();
    for ((take, trained), copy) in takes.iter().zip(&training).zip(&copies) {
        assert_same_bits(copy, trained);
        let (alone, _) = conformed(settings, &standard, take.clone());
        assert_same_bits(&alone, trained);
    }
}

/// The settings as they are, and with each of the steps that come last.
fn with_filters(settings: Preparation) -> [Preparation; 3] {
    [
        Preparation { rate: Some(40.0), ..settings.clone() },
        Preparation { smooth: Some(6.0), differentiate: 2, ..settings.clone() },
        settings,
    ]
}

fn table(channels: &[(&str, &str)], rate: f64) -> Recording {
    let values = Array2::from_shape_fn((80, channels.len()), |(frame, column)| {
        let (name, _) = channels[column];
        if name.contains("yaw") {
            (9.0 * frame as f64 + 0.5) % 360.0 - 180.0
        } else {
            (frame as f64 / 7.0 + column as f64).sin()
        }
    });
    recording(channels, values, rate)
}

#[test]
fn a_copy_of_a_training_table_conforms_to_the_same_bits() {
    let mut takes = [
        [("Ann:c10", "px"), ("c2 (mm)", "mm"), ("yaw", ""), ("knee", "deg"), ("junk", "")],
        [("yaw", ""), ("knee", "rad"), ("c2 (m)", "m"), ("Bob:c10", ""), ("junk2", "")],
        [("c10", "px"), ("c2", "millimetres"), ("knee", ""), ("yaw", ""), ("junk", "")],
    ]
    .map(|channels| table(&channels, 100.0));
    takes[0].values.slice_mut(s![10..12, ..]).fill(NAN);
    takes[1].timing.rate = Some(250.0);
    takes[2].timing.times =
        (0..80).map(|frame| f64::from(frame) / 100.0 + f64::from(frame % 2) / 1e3).collect();
    let settings = Preparation {
        exclude: patterns(&["junk*"]),
        max_gap: Some(Duration::Seconds(0.05)),
        ..Default::default()
    };
    let in_cm = Preparation { units: vec![Unit::parse("cm").unwrap()], ..settings.clone() };
    for settings in with_filters(settings).into_iter().chain([in_cm]) {
        assert_copies_conform(&settings, &takes);
    }

    let rated = table(&[("a", "mm"), ("b", "")], 100.0);
    let unrated = Recording { timing: Timing::default(), ..table(&[("b", ""), ("a", "")], 1.0) };
    let velocities = Preparation { differentiate: 1, ..Default::default() };
    assert_copies_conform(&velocities, &[rated, unrated.clone()]);
    assert_copies_conform(&velocities, &[unrated]);
}

#[test]
fn a_copy_of_training_markers_conforms_to_the_same_bits() {
    let late = (0..WALKER.len()).fold(walk(0.0, 1), |take, marker| hidden(take, marker, 0..20));
    let mut in_metres = renamed(hidden(walk(80.0, 2), TOE, 50..53), "LASI", "Ann:LASI");
    in_metres.values /= 1000.0;
    in_metres.channels.iter_mut().for_each(|channel| channel.unit = "m".into());
    in_metres.timing.rate = Some(120.0);
    let takes = [late, in_metres, hidden(walk(0.0, 3), HEAD, 40..70)];
    for settings in with_filters(Preparation::default()).into_iter().chain([
        Preparation { drops_hidden: true, ..Default::default() },
        Preparation { exclude: patterns(&["Head"]), ..Default::default() },
        Preparation { keeps_root: true, ..Default::default() },
        Preparation { channels: patterns(&["Toe", "root"]), ..Default::default() },
    ]) {
        assert_copies_conform(&settings, &takes);
    }
}

#[test]
fn a_copy_of_a_training_skeleton_conforms_to_the_same_bits() {
    let takes = [100.0, 100.0, 240.0].map(|rate| {
        let values = Array2::from_shape_fn((60, 6), |(frame, column)| {
            170.0 * (frame as f64 * 9.0 / rate + column as f64).sin()
        });
        Recording { timing: Timing::even(Some(rate), 0.0), ..arm(values) }
    });
    for skeleton in [None, Some(Pose::Angles)] {
        for keeps_root in [false, true] {
            for settings in with_filters(Preparation { skeleton, keeps_root, ..Default::default() })
            {
                assert_copies_conform(&settings, &takes);
            }
        }
    }
}

#[test]
fn test_recordings_change_neither_the_training_nor_each_other() {
    let settings = Preparation::default();
    let fitted = |test: &[Recording]| {
        let mut recordings = [&[walk(0.0, 1), walk(80.0, 2)], test].concat();
        let (training, test) = recordings.split_at_mut(2);
        let standard = settings.fit(training).unwrap().standard;
        settings.conform_all(test, &standard).unwrap();
        (standard, recordings)
    };
    let unrated = Recording { timing: Timing::default(), ..walk(0.0, 3) };
    let fast = Recording { timing: Timing::even(Some(200.0), 0.0), ..walk(0.0, 4) };
    let (standard, alone) = fitted(std::slice::from_ref(&unrated));
    let (other_standard, together) = fitted(&[unrated, fast, hidden(walk(0.0, 5), LASI, 40..60)]);
    assert_eq!(standard, other_standard);
    alone.iter().zip(&together).for_each(|(a, b)| assert_same_bits(a, b));
}

#[test]
fn only_training_decides_whether_a_channel_is_an_angle() {
    let settings = Preparation::default();
    let yaw =
        |name, values: [f64; 2]| recording(&[(name, "")], array![[values[0]], [values[1]]], 1.0);
    // With 178, the study's values would fill a turn.
    let plain = standard_of(&settings, [yaw("yaw", [-178.0, 150.0])]);
    let (take, _) = conformed(&settings, &plain, yaw("yaw", [-178.0, 178.0]));
    assert!(plain.angles.is_empty());
    assert_eq!((take.channels[0].kind, take.values), (Kind::Plain, array![[-178.0], [178.0]]));

    let wrapping = standard_of(&settings, [yaw("yaw", [-178.0, 178.0])]);
    for name in ["yaw", "YAW", "Bob:yaw"] {
        let (take, _) = conformed(&settings, &wrapping, yaw(name, [170.0, -170.0]));
        assert_eq!((take.channels[0].kind, take.values), (Kind::Degrees, array![[170.0], [190.0]]));
    }
}

#[test]
fn a_marker_that_a_test_recording_hides_is_recalled() {
    for drops_hidden in [false, true] {
        let settings = Preparation { drops_hidden, ..Default::default() };
        let standard = standard_of(&settings, [walk(0.0, 1), walk(80.0, 2)]);
        // The others say nothing of the lift, so the gap's ends must keep most of it.
        for (marker, lift, tolerance) in [(TOE, 0.0, 6.0), (TOE, 80.0, 30.0), (LASI, 0.0, 25.0)] {
            let (truth, _) = conformed(&settings, &standard, walk(lift, 3));
            let (filled, report) =
                conformed(&settings, &standard, hidden(walk(lift, 3), marker, 40..55));
            let error = apart(&[filled, truth], Normalize::None);
            assert!(error < tolerance, "{} is off by {error} mm", WALKER[marker]);
            assert!(report.steps[0].starts_with("45 values of hidden markers recalled"));
            let [warning] = &report.warnings[..] else { panic!("{report:?}") };
            assert!(
                warning.contains("\"walk 3\"") && warning.contains(WALKER[marker]),
                "{warning}"
            );
        }
    }
}

#[test]
fn a_needed_marker_that_cannot_be_recalled_is_refused() {
    let settings = Preparation::default();
    let standard = standard_of(&settings, [walk(0.0, 1)]);
    for (take, problem) in [
        (hidden(walk(0.0, 2), TOE, 5..115), "the marker \"Toe\" is hidden for 110 frames"),
        (hidden(walk(0.0, 2), LASI, 0..120), "the marker \"lasi\", which shows where"),
        (without(walk(0.0, 2), TOE), "it lacks the model's \"Toe.x\""),
        (without(walk(0.0, 2), LASI), "the marker \"lasi\", which shows where"),
    ] {
        let (index, error) = refusal(&settings, &standard, &mut [walk(0.0, 3), take]);
        assert!(index == 1 && error.problem.starts_with(problem), "{error}");
        assert!(error.remedy.contains("prepare.exclude and train again"), "{}", error.remedy);
    }
}

#[test]
fn a_marker_that_the_standard_lacks_is_neither_recalled_nor_refused() {
    let settings = Preparation { drops_hidden: true, ..Default::default() };
    let standard = standard_of(&settings, [without(walk(0.0, 1), HEAD)]);
    let called_root = renamed(walk(0.0, 2), "Head", "root");
    for take in [hidden(walk(0.0, 2), HEAD, 40..70), hidden(called_root, HEAD, 0..120)] {
        let (take, report) = conformed(&settings, &standard, take);
        assert_eq!(take.channels, standard.channels);
        assert_eq!(report.steps, ["without the root's place and heading (y is up)"]);
        assert!(report.warnings.is_empty());
    }
}

#[test]
fn other_channels_and_idle_patterns_are_no_fault() {
    let settings = Preparation {
        channels: patterns(&["a*", "spare"]),
        exclude: patterns(&["spare"]),
        angles: patterns(&["spare"]),
        positions: patterns(&["a_*"]),
        max_gap: Some(Duration::Seconds(1.0)),
        ..Default::default()
    };
    let training = recording(&[("a_x (mm)", "mm"), ("spare", "")], array![[1.0, 2.0]], 1.0);
    let standard = standard_of(&settings, [training]);
    let channels = [("a_x (N)", "N"), ("a_note", ""), ("a_x (m)", "m")];
    let take = recording(&channels, array![[5.0, NAN, 2.0]], 1.0);
    let (take, _) =
        conformed(&settings, &standard, Recording { timing: Timing::default(), ..take });
    assert_eq!((take.channels, take.values), (standard.channels, array![[2000.0]]));
}

#[test]
fn surplus_channels_with_no_names_are_refused_unless_the_settings_drop_them() {
    let unnamed = |count| table(&[("dim_0", ""), ("dim_1", ""), ("dim_2", "")][..count], 1.0);
    let settings = Preparation::default();
    let standard = standard_of(&settings, [unnamed(1)]);
    let (_, error) = refusal(&settings, &standard, &mut [unnamed(2)]);
    assert_eq!(error.problem, "it has 2 channels with no names, and the model has 1");

    let choosing = Preparation { channels: patterns(&["dim_1"]), ..Default::default() };
    let excluding = Preparation { exclude: patterns(&["dim_0"]), ..Default::default() };
    assert_copies_conform(&choosing, &[unnamed(3)]);
    assert_copies_conform(&excluding, &[unnamed(3)]);

    let standard = standard_of(&choosing, [unnamed(2)]);
    let (take, _) = conformed(&choosing, &standard, unnamed(3));
    assert_eq!(take.channels, standard.channels);

    let standard = standard_of(&excluding, [unnamed(2)]);
    let (_, error) = refusal(&excluding, &standard, &mut [unnamed(3)]);
    assert_eq!(error.problem, "it has 2 channels with no names, and the model has 1");
}

#[test]
fn another_persons_channel_does_not_stand_in_for_a_missing_one() {
    let settings = Preparation { channels: patterns(&["Ann:*"]), ..Default::default() };
    let standard = standard_of(&settings, [table(&[("Ann:a", ""), ("Ann:b", "")], 1.0)]);
    let (_, error) =
        refusal(&settings, &standard, &mut [table(&[("Ann:a", ""), ("Bob:b", "")], 1.0)]);
    assert!(error.problem.starts_with("it lacks the model's \"b\""), "{error}");
}

#[test]
fn test_recordings_take_the_units_and_the_rate_of_training() {
    let settings = Preparation::default();
    let in_unit = |unit, rate, frames| Recording {
        channels: vec![Channel::new("a", unit)],
        ..sine(1.0, rate, frames)
    };
    let mut training = [in_unit("mm", 60.0, 121)];
    let mut report = settings.fit(&mut training).unwrap();
    let mut test = vec![in_unit("m", 120.0, 241); 3];
    test.iter_mut().for_each(|take| take.values /= 1000.0);
    report.absorb(settings.conform_all(&mut test, &report.standard).unwrap());
    assert_eq!((&test[2].channels, test[2].timing.rate), (&training[0].channels, Some(60.0)));
    assert!(apart(&[training[0].clone(), test[2].clone()], Normalize::None) < 1e-3);
    assert_eq!(
        report.steps,
        ["converted to mm (test data)", "3 recordings resampled to 60 Hz (test data)"]
    );
    let (_, error) = refusal(&settings, &report.standard, &mut [in_unit("N", 60.0, 9)]);
    assert_eq!(error.problem, "\"a\" is in N, but in mm elsewhere");

    // What training does not state, no test recording states for it.
    let bare =
        standard_of(&settings, [Recording { timing: Timing::default(), ..sine(1.0, 60.0, 9) }]);
    let (take, _) = conformed(&settings, &bare, in_unit("m", 120.0, 9));
    assert_eq!((take.channels, take.timing.rate), (bare.channels, None));
}

#[test]
fn a_file_that_states_no_unit_is_in_that_of_the_training_files() {
    let in_cm = Preparation { units: vec![Unit::parse("cm").unwrap()], ..Default::default() };
    let in_unit = |unit| recording(&[("a", unit), ("b", "")], array![[250.0, 7.0]], 1.0);
    let standard = standard_of(&in_cm, [in_unit("mm")]);
    assert_eq!(standard.unstated_units, ["mm", ""]);
    let (take, report) = conformed(&in_cm, &standard, in_unit(""));
    assert!((take.values[[0, 0]] - 25.0).abs() < 1e-12, "{}", take.values);
    assert_eq!((take.values[[0, 1]], &take.channels), (7.0, &standard.channels));
    assert!(report.warnings.is_empty());
    assert_copies_conform(&in_cm, &[in_unit("mm"), in_unit("")]);

    // A model that was stored without these units can only guess, and says so.
    let older = Standard { unstated_units: Vec::new(), ..standard };
    let (take, report) = conformed(&in_cm, &older, in_unit(""));
    assert_eq!(take.values, array![[250.0, 7.0]]);
    assert!(report.warnings[0].contains("states no unit for \"a\""));
}

#[test]
fn a_large_batch_gives_few_warnings_and_its_first_fault() {
    let settings = Preparation::default();
    let standard = standard_of(&settings, [sine(1.0, 60.0, 3)]);
    let unrated = |index: usize| Recording {
        id: index.to_string(),
        timing: Timing::default(),
        ..sine(1.0, 60.0, 3)
    };
    let mut batch: Vec<_> = (0..1000).map(unrated).collect();
    let warnings = settings.conform_all(&mut batch.clone(), &standard).unwrap().warnings;
    assert_eq!(warnings.len(), 4);
    assert!(
        (0..3).all(|index| warnings[index].starts_with(&format!("\"{index}\" states no rate")))
    );
    assert!(warnings[3].ends_with("997 more warnings"));

    // The later recordings fail at an earlier step.
    batch[499].values[[1, 0]] = NAN;
    batch[500..].iter_mut().for_each(|take| take.channels[0].name = "b".into());
    let fault = settings.conform_all(&mut batch, &standard).unwrap_err();
    assert!(matches!(fault, Fault::Recording(499, Some(1), _)), "{fault:?}");
}

#[test]
fn merged_reports_tell_the_two_sides_apart_and_repeat_nothing() {
    let settings = Preparation { smooth: Some(6.0), ..Default::default() };
    let take = hidden(walk(0.0, 1), TOE, 10..12);
    let mut report = settings.fit(&mut [take.clone()]).unwrap();
    let (_, test_report) = conformed(&settings, &report.standard, take);
    report.absorb(test_report);
    let expected = [
        "6 values filled in gaps up to 0.2 s",
        "without the root's place and heading (y is up)",
        "smoothed at 6 Hz",
        "6 values filled in gaps up to 0.2 s (test data)",
    ];
    assert_eq!(report.steps, expected);
}
