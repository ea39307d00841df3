//! A recording with another scale or vertical axis is converted or refused, and never compared as it is.

use nnksc_core::Recording;

use super::conforming::{assert_copies_conform, conformed, refusal, standard_of};
use super::{apart, fault, markers, prepared};
use crate::prepare::rotation::{Rotation, Vector, sum};
use crate::{Normalize, Preparation};

const BODY: [(&str, Vector); 7] = [
    ("LASI", [120.0, 950.0, 90.0]),
    ("RASI", [-120.0, 950.0, 90.0]),
    ("LSHO", [190.0, 1420.0, 0.0]),
    ("RSHO", [-190.0, 1420.0, 0.0]),
    ("LANK", [100.0, 80.0, 0.0]),
    ("RANK", [-100.0, 80.0, -120.0]),
    ("Head", [0.0, 1700.0, 20.0]),
];

/// A body that nods. `to_room` takes each point from a place with y up, in mm.
pub(super) fn person(id: &str, to_room: impl Fn(Vector, f64) -> Vector) -> Recording {
    let take = markers(&BODY.map(|(name, _)| name), 40, |frame, marker| {
        let (name, point) = BODY[marker];
        let nod = if name == "Head" { 50.0 * (frame / 6.0).sin() } else { 0.0 };
        to_room(sum(point, [0.0, 0.0, nod]), frame)
    });
    Recording { id: id.to_owned(), ..take }
}

fn standing() -> Recording {
    person("standing", |point, _| point)
}

/// The room's axes as a program with z up has them.
fn z_up([x, y, z]: Vector) -> Vector {
    [x, -z, y]
}

fn in_unit(mut take: Recording, factor: f64, unit: &str) -> Recording {
    take.values *= factor;
    take.channels.iter_mut().for_each(|channel| channel.unit = unit.to_owned());
    take
}

#[test]
fn a_body_that_stands_along_another_axis_is_converted() {
    let settings = Preparation::default();
    let turned = |point| Rotation::about(1, 2.0).turn(point);
    let stated = Recording { up: Some(2), ..person("odd", |point, _| z_up(turned(point))) };
    let below_the_floor = person("odd", |point, _| sum(z_up(point), [0.0, -900.0, 0.0]));
    let in_the_air = person("odd", |point, _| sum(z_up(turned(point)), [500.0, 3000.0, 0.0]));
    for (odd, warnings) in [(stated, 0), (below_the_floor, 1), (in_the_air, 1)] {
        let takes = [standing(), odd.clone(), standing()];
        assert_copies_conform(&settings, &takes);
        let [usual, converted, _] = prepared(&settings, takes);
        assert!(apart(&[usual, converted], Normalize::None) < 1e-5);

        let [usual] = prepared(&settings, [standing()]);
        let (new, report) = conformed(&settings, &standard_of(&settings, [standing()]), odd);
        assert!(apart(&[usual, new], Normalize::None) < 1e-5);
        assert_eq!(report.warnings.len(), warnings);
        assert!(report.warnings.iter().all(|warning| warning.starts_with("in \"odd\"")));
    }
}

#[test]
fn a_person_who_lies_down_is_never_stood_up() {
    let settings = Preparation::default();
    let lying = |feet_at: f64| person("lying", |point, _| sum(z_up(point), [0.0, 200.0, feet_at]));
    for feet_at in [-900.0, 600.0, 3000.0] {
        let [usual, _, lying] = prepared(&settings, [standing(), standing(), lying(feet_at)]);
        assert!(apart(&[usual, lying], Normalize::None) > 500.0);
    }
    // With the feet at the origin, it could as well be standing in a room with z up.
    let message = fault(&settings, &mut [standing(), standing(), lying(0.0)]);
    assert!(message.starts_with("2: the body lies along z, or else z is up"), "{message}");
    let told = Preparation { up: Some(1), ..Default::default() };
    let [usual, lying] = prepared(&told, [standing(), lying(0.0)]);
    assert!(apart(&[usual, lying], Normalize::None) > 500.0);

    // Nobody who lies down goes so far.
    let walking = |point, frame: f64| sum(point, [50.0 * frame, 0.0, -200.0]);
    let odd = person("odd", |point, frame| z_up(walking(point, frame)));
    let [usual, _, odd] = prepared(&settings, [person("usual", walking), standing(), odd]);
    assert!(apart(&[usual, odd], Normalize::None) < 1e-5);
}

#[test]
fn the_vertical_is_found_for_people_who_all_lie_down_and_before_a_depth_camera() {
    let up = |take| standard_of(&Preparation::default(), [take]).body.up;
    for bed in [200.0, 900.0] {
        assert_eq!(up(person("lying", |point, _| sum(z_up(point), [0.0, bed, 800.0]))), 1);
    }
    let before_camera = person("seen", |point, _| sum(point, [0.0, -900.0, 2500.0]));
    assert_eq!([up(before_camera.clone()), up(in_unit(before_camera, 0.001, ""))], [1, 1]);
}

#[test]
fn gravity_in_another_unit_is_refused_and_a_calm_sensor_without_gravity_is_not() {
    let worn = |gravity: f64, shaking: f64| {
        let values = ndarray::Array2::from_shape_fn((60, 3), |(frame, axis)| {
            shaking * (frame as f64 + axis as f64).sin() + [0.0, gravity, 0.0][axis]
        });
        super::recording(&[("acc_x", ""), ("acc_y", ""), ("acc_z", "")], values, 50.0)
    };
    let settings = Preparation::default();
    let message = fault(&settings, &mut [worn(9.8, 3.0), worn(1.0, 0.3), worn(9.8, 0.1)]);
    assert!(
        message.starts_with("1: ") && message.contains("g in this file and m/s^2"),
        "{message}"
    );
    prepared(&settings, [worn(0.0, 8.0), worn(0.0, 0.8), worn(0.0, 8.0)]);
}

#[test]
fn loose_markers_with_another_vertical_axis_are_refused() {
    let wand = |up| Recording {
        up,
        ..markers(&["A", "B"], 9, |frame, marker| [frame, 99.0 * marker as f64, 5.0])
    };
    let settings = Preparation::default();
    let message = fault(&settings, &mut [wand(Some(2)), wand(Some(1)), wand(Some(2))]);
    assert!(message.starts_with("1: y is up in this file and z in the others"), "{message}");

    // Training did not show its axis, so there is nothing to disagree with.
    let standard = standard_of(&settings, [wand(None)]);
    conformed(&settings, &standard, wand(Some(2)));
}

#[test]
fn a_body_that_is_a_power_of_ten_off_is_converted_and_any_other_is_refused() {
    let settings = Preparation::default();
    let standard = standard_of(&settings, [standing()]);
    for (factor, unit) in [(0.001, ""), (0.1, ""), (0.001, "mm"), (1.0, "m")] {
        let odd = Recording { id: "odd".to_owned(), ..in_unit(standing(), factor, unit) };
        let takes = [standing(), odd.clone(), standing()];
        assert_copies_conform(&settings, &takes);
        let [usual, converted, _] = prepared(&settings, takes);
        assert!(apart(&[usual, converted], Normalize::None) < 1e-5, "{factor} {unit}");
        let (_, report) = conformed(&settings, &standard, odd);
        assert!(report.warnings[0].contains("in \"odd\""), "{report:?}");
    }
    let unstated = [1.0, 0.001, 1.0].map(|factor| in_unit(standing(), factor, ""));
    let [usual, converted, _] = prepared(&settings, unstated);
    assert!(apart(&[usual, converted], Normalize::None) < 1e-5);

    let (_, error) = refusal(&settings, &standard, &mut [in_unit(standing(), 1.0 / 25.4, "")]);
    assert_eq!(error.problem, "the body is 25 times smaller in this file than in the others");

    // A child is no other unit.
    let (_, report) = conformed(&settings, &standard, in_unit(standing(), 0.45, ""));
    assert!(report.warnings.is_empty());
}
