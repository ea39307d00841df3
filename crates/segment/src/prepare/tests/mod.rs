mod conforming;
mod hidden;
mod live;
mod orientations;
mod rooms;

use std::f64::consts::TAU;

use ndarray::{Array2, array};
use nnksc_core::{Channel, Duration, Joint, Kind, Pattern, Recording, Skeleton, Timing, Unit};

use super::rotation::{Rotation, sum};
use super::{Fault, Pose, Preparation};
use crate::{Normalize, Treatment};

const NAN: f64 = f64::NAN;

fn recording(channels: &[(&str, &str)], values: Array2<f64>, rate: f64) -> Recording {
    let channels = channels.iter().map(|&(name, unit)| Channel::new(name, unit)).collect();
    Recording { timing: Timing::even(Some(rate), 0.0), ..Recording::new("take", channels, values) }
}

fn sine(hertz: f64, rate: f64, frames: usize) -> Recording {
    recording(
        &[("a", "")],
        Array2::from_shape_fn((frames, 1), |(frame, _)| (TAU * hertz * frame as f64 / rate).sin()),
        rate,
    )
}

/// Each marker is at `place(frame, marker)`, at 100 Hz.
fn markers(names: &[&str], frames: usize, place: impl Fn(f64, usize) -> [f64; 3]) -> Recording {
    let channels =
        names.iter().flat_map(|name| [0, 1, 2].map(|axis| Channel::position(name, axis, "mm")));
    let values = Array2::from_shape_fn((frames, 3 * names.len()), |(frame, column)| {
        place(frame as f64, column / 3)[column % 3]
    });
    Recording { channels: channels.collect(), ..recording(&[], values, 100.0) }
}

#[track_caller]
fn prepared<const N: usize>(
    settings: &Preparation,
    mut recordings: [Recording; N],
) -> [Recording; N] {
    settings.fit(&mut recordings).unwrap();
    recordings
}

fn fault(settings: &Preparation, recordings: &mut [Recording]) -> String {
    match settings.fit(recordings).unwrap_err() {
        Fault::Recording(position, _, error) => format!("{position}: {error}"),
        Fault::Setting(key, error) => format!("{key}: {error}"),
    }
}

/// The largest difference between two recordings, as DTW sees them.
fn apart([a, b]: &[Recording; 2], normalize: Normalize) -> f64 {
    let [a, b] = [a, b].map(|take| {
        Treatment { normalize, ..Treatment::default() }.apply(take.values.view(), &take.channels)
    });
    (&a - &b).fold(0.0, |most: f64, difference| most.max(difference.abs()))
}

fn patterns(texts: &[&str]) -> Vec<Pattern> {
    texts.iter().map(|text| Pattern::new(text)).collect()
}

#[test]
fn channels_are_matched_by_name_across_people_and_units() {
    let takes = [
        recording(&[("Ann:c10", ""), ("c2 (mm)", "mm")], array![[1.0, 2000.0]], 1.0),
        recording(&[("c2 (m)", "m"), ("Bob:c10", "")], array![[2.0, 1.0]], 1.0),
    ];
    for take in prepared(&Preparation::default(), takes.clone()) {
        assert_eq!(
            (take.names().collect::<Vec<_>>(), &take.values),
            (vec!["c2", "c10"], &array![[2.0, 1.0]])
        );
    }
    let in_cm = Preparation {
        units: vec![Unit::parse("cm").unwrap()],
        channels: patterns(&["C?"]),
        ..Default::default()
    };
    assert!(
        prepared(&in_cm, takes.clone()).iter().all(|take| (take.values.sum() - 200.0).abs() < 1e-9)
    );

    let odd = recording(&[("c2", ""), ("z", "")], array![[2.0, 1.0]], 1.0);
    let message = fault(&Preparation::default(), &mut [odd, takes[0].clone(), takes[1].clone()]);
    assert!(
        message.starts_with("0: ") && message.ends_with("lacks \"c10\" and adds \"z\""),
        "{message}"
    );
    let unknown = Preparation { channels: patterns(&["knee*"]), ..Default::default() };
    assert!(fault(&unknown, &mut takes.clone()).starts_with("channels: \"knee*\" matches none"));
}

#[test]
fn an_angle_is_interpolated_the_short_way_round() {
    let settings = Preparation { max_gap: Some(Duration::Frames(1.0)), ..Default::default() };
    // The second says no unit, but is named like an angle and fills a turn.
    for channel in [("a", "deg"), ("yaw", "")] {
        let [take] =
            prepared(&settings, [recording(&[channel], array![[178.0], [NAN], [-178.0]], 1.0)]);
        assert_eq!(
            (take.values, take.channels[0].kind),
            (array![[178.0], [180.0], [182.0]], Kind::Degrees)
        );
    }
    let [rate] =
        prepared(&settings, [recording(&[("yaw_rate", "")], array![[400.0], [-178.0]], 1.0)]);
    assert_eq!(rate.values, array![[400.0], [-178.0]]);
}

#[test]
fn a_quaternion_and_its_negative_are_one_rotation() {
    let channels = [("q_w", ""), ("q_x", ""), ("q_y", ""), ("q_z", "")];
    let takes = [1.0, -1.0].map(|sign| {
        recording(&channels, array![[0.8, 0.6, 0.0, 0.0], [-0.6, -0.8, 0.0, 0.0]] * sign, 1.0)
    });
    let takes = prepared(&Preparation { keeps_root: true, ..Default::default() }, takes);
    assert_eq!((apart(&takes, Normalize::None), takes[0].values[[1, 0]]), (0.0, 0.6));
}

#[test]
fn a_marker_is_bridged_left_out_or_refused_by_how_long_it_is_hidden() {
    let hidden = |frames: std::ops::Range<f64>, which: &[usize]| {
        markers(&["A", "B", "C"], 100, |frame, marker| {
            if which.contains(&marker) && frames.contains(&frame) {
                [NAN; 3]
            } else {
                [frame, 5.0, 7.0 + marker as f64]
            }
        })
    };
    let settings = Preparation::default();
    let [short, whole] = prepared(&settings, [hidden(40.0..43.0, &[1]), hidden(0.0..0.0, &[])]);
    assert_eq!(short.values, whole.values);
    let [carried, whole] = prepared(&settings, [hidden(40.0..70.0, &[1]), hidden(0.0..0.0, &[])]);
    assert_eq!(carried.values, whole.values);
    let [long, _] = prepared(&settings, [hidden(20.0..75.0, &[1]), hidden(0.0..0.0, &[])]);
    assert_eq!(long.names().step_by(3).collect::<Vec<_>>(), ["A.x", "C.x"]);
    let message = fault(&settings, &mut [hidden(40.0..95.0, &[0, 1])]);
    assert_eq!(
        message,
        "0: frame 41, channel \"A.x\": the value is missing, NaN or infinite for 55 frames"
    );
    let [late] = prepared(&settings, [hidden(0.0..30.0, &[0, 1, 2])]);
    assert_eq!(
        (late.frames(), late.file_frame(0), late.prepared_frame(50), late.values[[0, 0]]),
        (70, 30, 20, 30.0)
    );

    assert!(
        fault(&settings, &mut [recording(&[("a", "")], array![[1.0], [NAN], [3.0]], 100.0)])
            .contains("frame 2")
    );
}

/// A hip that can move and turn, with a bone to an elbow.
fn arm(frames: Array2<f64>) -> Recording {
    let names = [
        ("hip.tx", ""),
        ("hip.ty", ""),
        ("hip.tz", ""),
        ("hip.ry", "deg"),
        ("hip.rz", "deg"),
        ("hip.rx", "deg"),
    ];
    let hip = Joint {
        name: "hip".into(),
        translations: [0, 1, 2].map(Some),
        rotations: vec![(1, 3), (2, 4), (0, 5)],
        ..Joint::default()
    };
    let elbow = Joint {
        name: "elbow".into(),
        parent: Some(0),
        offset: [0.0, 1.0, 0.0],
        ..Joint::default()
    };
    let skeleton = Skeleton { joints: vec![hip, elbow], has_bones: true, scale: 1.0, unit: "" };
    Recording { skeleton: Some(skeleton), ..recording(&names, frames, 100.0) }
}

#[test]
fn a_joint_turns_in_the_order_of_its_own_channels_and_about_its_own_axes() {
    let elbow = |edit: fn(&mut Vec<Joint>)| {
        let mut take = arm(array![[0.0, 0.0, 0.0, 0.0, 90.0, 90.0]]);
        edit(&mut take.skeleton.as_mut().unwrap().joints);
        let [take] = prepared(
            &Preparation { keeps_root: true, channels: patterns(&["elbow"]), ..Default::default() },
            [take],
        );
        take.values.iter().map(|value| (value * 1e9).round() / 1e9).collect::<Vec<_>>()
    };
    assert_eq!(elbow(|joints| joints[0].rotations = vec![(2, 4), (0, 5), (1, 3)]), [0.0, 0.0, 1.0]);
    assert_eq!(
        elbow(|joints| joints[0].rotations = vec![(0, 5), (2, 4), (1, 3)]),
        [-1.0, 0.0, 0.0]
    );
    // Its x is the room's -z.
    assert_eq!(
        elbow(|joints| (joints[0].rotations, joints[0].axes) = (vec![(0, 5)], vec![(1, TAU / 4.0)])),
        [1.0, 0.0, 0.0]
    );
}

#[test]
fn where_a_skeleton_stands_and_faces_changes_nothing_but_how_it_moves_does() {
    let take = |heading: f64, from: [f64; 3], speed: f64| {
        arm(Array2::from_shape_fn((50, 6), |(frame, column)| {
            let hip = sum(
                from,
                Rotation::about(1, heading.to_radians()).turn([0.0, 1.0, speed * frame as f64]),
            );
            [hip[0], hip[1], hip[2], heading + frame as f64, 20.0, 2.0 * frame as f64][column]
        }))
    };
    for skeleton in [None, Some(Pose::Angles)] {
        let settings = Preparation { skeleton, ..Default::default() };
        let moved =
            prepared(&settings, [take(0.0, [0.0; 3], 0.1), take(160.0, [30.0, 0.0, -9.0], 0.1)]);
        assert!(apart(&moved, Normalize::None) < 1e-7 && apart(&moved, Normalize::ZScore) < 1e-6);
        assert!(
            apart(
                &prepared(&settings, [take(0.0, [0.0; 3], 0.1), take(0.0, [0.0; 3], -0.1)]),
                Normalize::None
            ) > 1.0
        );
    }
    let kept = prepared(
        &Preparation { keeps_root: true, ..Default::default() },
        [take(0.0, [0.0; 3], 0.1), take(0.0, [30.0, 0.0, 0.0], 0.1)],
    );
    assert!(apart(&kept, Normalize::None) > 29.0);
    let [angles] = prepared(
        &Preparation { channels: patterns(&["*.rx"]), ..Default::default() },
        [take(0.0, [0.0; 3], 0.1)],
    );
    assert_eq!(angles.names().collect::<Vec<_>>(), ["hip.rx"]);
}

#[test]
fn markers_lose_their_place_and_with_a_trunk_also_their_heading() {
    let take = |names: &[&str], up: usize, heading: f64, shift: f64| {
        markers(names, 30, |frame, marker| {
            let mut point = [[100.0, 0.0, 0.0], [-100.0, 0.0, 0.0], [frame, 0.0, 0.0]][marker];
            point[up] = [900.0, 900.0, 1700.0][marker];
            point[3 - up] = 5.0 * frame;
            let mut shift = [shift; 3];
            shift[up] = 0.0;
            sum(shift, Rotation::about(up, heading).turn(point))
        })
    };
    let trunk = ["L.ASIS", "R.ASIS", "Head"];
    let wand = ["A", "B", "C"];
    let settings = Preparation::default();
    let distance = |settings, names: &[&str], up, heading| {
        apart(
            &prepared(settings, [take(names, up, 0.0, 0.0), take(names, up, heading, 3000.0)]),
            Normalize::None,
        )
    };
    assert!([1, 2].iter().all(|&up| distance(&settings, &trunk, up, 2.0) < 1e-5));
    assert!(
        distance(&settings, &wand, 2, 0.0) < 1e-9 && distance(&settings, &wand, 2, 2.0) > 100.0
    );
    // One arm, held out further than the trunk is high.
    let reach = markers(&trunk, 5, |_, marker| {
        [[0.0, 100.0, 900.0], [0.0, -100.0, 900.0], [0.0, 700.0, 1000.0]][marker]
    });
    assert!(settings.fit(&mut [reach]).unwrap().steps[0].contains("z is up"));
    let named = Preparation { heading: Some(["A".into(), "B".into()]), ..Default::default() };
    assert!(distance(&named, &wand, 2, 2.0) < 1e-5);
}

#[test]
fn rates_are_brought_to_the_median_without_folding_fast_movement_back() {
    let [slow, _, fast, hum] = prepared(
        &Preparation::default(),
        [sine(1.0, 60.0, 121), sine(1.0, 59.0, 9), sine(1.0, 120.0, 241), sine(59.0, 240.0, 481)],
    );
    assert_eq!(
        (fast.timing.rate, fast.file_frame(30), fast.prepared_frame(241)),
        (Some(60.0), 60, 121)
    );
    assert!(apart(&[slow, fast], Normalize::None) < 1e-3);
    assert!(hum.values.iter().skip(5).take(110).all(|value| value.abs() < 0.03));

    let unknown = Recording { timing: Timing::default(), ..sine(1.0, 60.0, 9) };
    assert!(
        fault(&Preparation { rate: Some(30.0), ..Default::default() }, &mut [unknown])
            .contains("has no rate")
    );
}

#[test]
fn smoothing_halves_the_cutoff_and_differentiating_gives_the_slope() {
    let height = |settings: &Preparation, hertz| {
        let [take] = prepared(settings, [sine(hertz, 200.0, 801)]);
        take.values.iter().skip(200).take(400).fold(0.0, |most: f64, value| most.max(*value))
    };
    let smooth = Preparation { smooth: Some(5.0), ..Default::default() };
    assert!(
        (height(&smooth, 5.0) - 0.5).abs() < 1e-6
            && height(&smooth, 0.5) > 0.999
            && height(&smooth, 25.0) < 0.002
    );
    assert!(
        (height(&Preparation { differentiate: 1, ..Default::default() }, 1.0) - TAU).abs() < 0.002
    );
    assert!(fault(&smooth, &mut [sine(1.0, 10.0, 9)]).contains("cannot be smoothed"));
}
