//! A quaternion's sign and a body's heading do not count, and all else does.

use ndarray::{Array2, s};
use nnksc_core::{Channel, Kind, Recording};

use super::conforming::{assert_copies_conform, conformed, standard_of};
use super::{apart, markers, prepared, recording};
use crate::prepare::quaternion::{Average, Quaternion};
use crate::prepare::rotation::{Rotation, sum};
use crate::{Normalize, Preparation, Standard, Treatment};

const FRAMES: usize = 60;

/// A sensor that turns to and fro while it rolls right over.
fn tumbling(frame: usize) -> Quaternion {
    let time = frame as f64 / 10.0;
    Quaternion::about(2, 0.5 * time.sin()).times(Quaternion::about(0, time))
}

/// Four channels for each name, with signs that flip now and then.
fn worn(names: &[[&str; 4]], rotation: impl Fn(usize, usize) -> Quaternion) -> Recording {
    let channels: Vec<_> = names.iter().flatten().map(|&name| (name, "")).collect();
    let values = Array2::from_shape_fn((FRAMES, channels.len()), |(frame, column)| {
        let sign = if (frame / 7 + column / 4) % 2 == 0 { -1.0 } else { 1.0 };
        sign * rotation(frame, column / 4).parts[column % 4]
    });
    recording(&channels, values, 50.0)
}

fn distance(settings: &Preparation, takes: [Recording; 2]) -> f64 {
    assert_copies_conform(settings, &takes);
    apart(&prepared(settings, takes), Normalize::None)
}

const PLAIN: [&str; 4] = ["qx", "qy", "qz", "qw"];
const TWO: [[&str; 4]; 2] =
    [["arm_x", "arm_y", "arm_z", "arm_w"], ["pelvis_x", "pelvis_y", "pelvis_z", "pelvis_w"]];

#[test]
fn an_average_rotation_takes_no_notice_of_signs() {
    let turns = [3.0, 3.2].map(|radians| Quaternion::about(2, radians));
    let average = Average::of([turns[0], turns[1].scaled(-1.0)]);
    assert!((average.rotation.dot(Quaternion::about(2, 3.1)) - 1.0).abs() < 1e-12);
    assert!((average.concentration - 0.05_f64.cos().powi(2)).abs() < 1e-12);
}

#[test]
fn a_worn_sensor_loses_its_heading_under_each_usual_name_and_keeps_its_lean() {
    let settings = Preparation::default();
    for names in [
        PLAIN,
        ["Quat_q1", "Quat_q2", "Quat_q3", "Quat_q0"],
        ["imu0_q1", "imu0_q2", "imu0_q3", "imu0_q0"],
        ["qx_wrist", "qy_wrist", "qz_wrist", "qw_wrist"],
        ["quatI", "quatJ", "quatK", "quatReal"],
        ["Quaternion X()", "Quaternion Y()", "Quaternion Z()", "Quaternion W()"],
        ["orientation.x", "orientation.y", "orientation.z", "orientation.w"],
    ] {
        let take = |axis, radians| {
            worn(&[names], |frame, _| Quaternion::about(axis, radians).times(tumbling(frame)))
        };
        for heading in [1.0, 3.1, 3.2, 6.0] {
            assert!(distance(&settings, [take(2, 0.0), take(2, heading)]) < 1e-8, "{names:?}");
        }
        assert!(distance(&settings, [take(2, 0.0), take(1, 0.5)]) > 0.1, "{names:?}");
    }
}

#[test]
fn turning_left_is_not_turning_right_and_each_segment_has_its_own_heading() {
    let turning =
        |speed: f64| worn(&[PLAIN], |frame, _| Quaternion::about(2, speed * frame as f64));
    assert!(distance(&Preparation::default(), [turning(0.02), turning(-0.02)]) > 0.5);

    let [spin] = prepared(&Preparation::default(), [turning(0.3)]);
    let [first, later] = [0, 21].map(|start| {
        Treatment { normalize: Normalize::None, ..Treatment::default() }
            .apply(spin.values.slice(s![start..start + 20, ..]), &spin.channels)
    });
    assert!((&first - &later).abs().sum() < 1e-6);
}

#[test]
fn where_the_heading_is_kept_the_two_signs_are_still_one_rotation() {
    let kept = Preparation { keeps_root: true, ..Default::default() };
    let numbered = ["quat1", "quat2", "quat3", "quat4"];
    for (settings, names) in [(kept, PLAIN), (Preparation::default(), numbered)] {
        let from = |degrees: f64| {
            worn(&[names], |frame, _| Quaternion::about(2, (degrees + frame as f64).to_radians()))
        };
        let across = distance(&settings, [from(179.0), from(181.0)]);
        assert!((0.01..0.018).contains(&across), "{across}");
    }
}

#[test]
fn several_sensors_share_one_heading() {
    let take = |heading: f64, twist: f64| {
        worn(&TWO, |frame, sensor| {
            let pose =
                [Quaternion::about(2, twist).times(tumbling(frame / 4)), tumbling(frame / 9)];
            Quaternion::about(2, heading).times(pose[sensor])
        })
    };
    assert!(distance(&Preparation::default(), [take(0.0, 0.0), take(2.5, 0.0)]) < 1e-8);
    let twisted = prepared(&Preparation::default(), [take(0.0, 0.0), take(2.5, 0.6)]);
    assert!(apart(&twisted, Normalize::None) > 0.2);
}

#[test]
fn a_joints_rotation_stays_as_it_is() {
    let take = |heading: f64| {
        worn(&TWO, |frame, sensor| [tumbling(frame / 4), Quaternion::about(2, heading)][sensor])
    };
    assert!(distance(&Preparation::default(), [take(0.0), take(2.5)]) < 1e-8);
}

#[test]
fn a_devices_yaw_counts_only_by_how_it_changes() {
    let take = |from: f64, speed: f64| {
        let values = Array2::from_shape_fn((FRAMES, 2), |(frame, column)| {
            [10.0, (from + speed * frame as f64 + 180.0).rem_euclid(360.0) - 180.0][column]
        });
        Recording { up: Some(2), ..recording(&[("Roll", "deg"), ("Yaw", "deg")], values, 50.0) }
    };
    assert!(distance(&Preparation::default(), [take(0.0, 1.0), take(150.0, 1.0)]) < 1e-9);
    assert!(distance(&Preparation::default(), [take(0.0, 1.0), take(0.0, -1.0)]) > 50.0);
}

#[test]
fn four_zeros_are_a_gap() {
    let mut lost = worn(&[PLAIN], |frame, _| tumbling(frame));
    lost.values.slice_mut(s![20..22, ..]).fill(0.0);
    let whole = worn(&[PLAIN], |frame, _| tumbling(frame));
    assert!(distance(&Preparation::default(), [whole, lost]) < 0.01);
}

/// Three points with y up, and the orientation of the first.
fn optical(names: [&str; 3], is_declared: bool, heading: f64) -> Recording {
    let mut take = markers(&names, FRAMES, |frame, marker| {
        let point = [[100.0, 900.0, 0.0], [-100.0, 900.0, 0.0], [frame, 1500.0, 0.0]][marker];
        Rotation::about(1, heading).turn(sum(point, [0.0, 0.0, 9.0 * frame]))
    });
    let rotations = worn(&[PLAIN], |frame, _| {
        Quaternion::about(1, heading).times(Quaternion::about(0, frame as f64 / 99.0))
    });
    take.values = ndarray::concatenate![ndarray::Axis(1), take.values, rotations.values];
    take.channels.extend((0..4).map(|part| {
        let channel = Channel::orientation(names[0], part);
        Channel { kind: if is_declared { channel.kind } else { Kind::Plain }, ..channel }
    }));
    take
}

#[test]
fn bones_turn_with_their_body_and_a_tool_keeps_its_heading() {
    let apart = |names, is_declared| {
        let takes = [0.0, 3.5].map(|heading| optical(names, is_declared, heading));
        distance(&Preparation::default(), takes)
    };
    assert!(apart(["LASI", "RASI", "Head"], true) < 1e-5);
    assert!(apart(["LASI", "RASI", "Head"], false) < 1e-5);
    assert!(apart(["Pelvis", "Thigh", "Head"], true) < 1e-5);
    assert!(apart(["Racket", "Grip", "Tip"], true) > 100.0);
}

#[test]
fn a_legacy_standard_prepares_quaternions_as_it_always_did() {
    let settings = Preparation::default();
    let legacy = |take: &Recording| {
        let Standard { channels, rate, .. } = standard_of(&settings, [take.clone()]);
        let channels = channels.into_iter().map(|channel| Channel::new(channel.name, ""));
        Standard { channels: channels.collect(), rate, is_legacy: true, ..Standard::default() }
    };
    let still = Quaternion::about(2, 1.0);

    // These names were not known, so the signs stay as the file has them.
    let mut numbered = worn(&[["q1", "q2", "q3", "q0"]], |_, _| still);
    (0..4).for_each(|part| numbered.channels[part].kind = Kind::Orientation(part));
    let (take, _) = conformed(&settings, &legacy(&numbered), numbered.clone());
    assert_eq!(take.values.column(0), numbered.values.column(3));

    let named = worn(&[PLAIN], |_, _| still);
    let (take, _) = conformed(&settings, &legacy(&named), named);
    assert!(take.values.column(0).iter().all(|&w| w == still.parts[3]));
}
