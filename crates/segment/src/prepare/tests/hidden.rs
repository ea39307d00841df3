//! A hidden point or a sensor's dropout costs neither a channel nor a recording.

use ndarray::{Array2, s};
use nnksc_core::{Channel, Duration, Recording, Timing};

use super::conforming::{TOE, conformed, hidden, standard_of, walk};
use super::{NAN, apart, fault, prepared, sine};
use crate::{Normalize, Preparation};

#[test]
fn a_marker_that_a_training_recording_hides_is_recalled_and_kept() {
    let mut takes = [hidden(walk(0.0, 1), TOE, 40..55), walk(0.0, 1)];
    let report = Preparation::default().fit(&mut takes).unwrap();
    assert!(takes[0].names().any(|name| name == "Toe.x"));
    assert!(apart(&takes, Normalize::None) < 6.0);
    assert!(report.steps[0].starts_with("45 values of hidden markers recalled"));
}

/// An animal of so many points, seen from above, that runs in a curve and wags its last point.
fn animal(points: usize, from: [f64; 2]) -> Recording {
    let channels = (0..points)
        .flat_map(|point| [0, 1].map(|axis| Channel::position(&format!("p{point}a"), axis, "px")));
    let values = Array2::from_shape_fn((150, 2 * points), |(frame, column)| {
        let (time, point) = (frame as f64, column / 2);
        let wag = if point + 2 >= points { 3.0 * point as f64 * (time / 5.0).sin() } else { 0.0 };
        let (sine, cosine) = (time / 60.0).sin_cos();
        let (along, across) = (-30.0 * point as f64, 200.0 + wag);
        from[column % 2]
            + [along * cosine + across * sine, along * sine - across * cosine][column % 2]
    });
    Recording::new("animal", channels.collect(), values)
}

#[test]
fn a_point_in_a_picture_is_recalled_and_its_place_does_not_count() {
    for (points, tolerance) in [(5, 2.0), (2, 8.0)] {
        let mut lost = animal(points, [900.0, -40.0]);
        lost.values.slice_mut(s![60..80, 2 * points - 2..]).fill(NAN);
        let takes = prepared(&Preparation::default(), [animal(points, [300.0; 2]), lost.clone()]);
        let error = apart(&takes, Normalize::None);
        assert!(takes[1].channels.len() == 2 * points && error < tolerance, "{points}: {error}");

        let standard = standard_of(&Preparation::default(), [animal(points, [300.0; 2])]);
        let (new, report) = conformed(&Preparation::default(), &standard, lost);
        assert_eq!((new.values, report.warnings.len()), (takes[1].values.clone(), 1));
    }
}

#[test]
fn a_video_with_no_rate_is_trimmed_to_where_the_animal_is_seen() {
    let settings = Preparation::default();
    let mut late = animal(3, [0.0; 2]);
    late.values.slice_mut(s![..30, ..]).fill(NAN);
    let rated = |take: Recording| Recording { timing: Timing::even(Some(25.0), 2.0), ..take };
    let [alone] = prepared(&settings, [late.clone()]);
    let [among_rated, _] = prepared(&settings, [late.clone(), rated(animal(3, [0.0; 2]))]);
    let unrated = standard_of(&settings, [animal(3, [0.0; 2])]);
    let (new, _) = conformed(&settings, &unrated, rated(late));
    for take in [alone, among_rated, new] {
        assert_eq!((take.frames(), take.file_frame(0), take.prepared_frame(50)), (120, 30, 20));
    }
}

#[test]
fn pixels_are_not_compared_with_shares_of_a_picture() {
    let mut shares = animal(3, [0.0; 2]);
    shares.channels.iter_mut().for_each(|channel| channel.unit = "picture".to_owned());
    let mut takes = [shares, animal(3, [0.0; 2]), animal(3, [9.0; 2])];
    let message = fault(&Preparation::default(), &mut takes);
    assert!(message.starts_with("0: ") && message.contains("\"px\" elsewhere"), "{message}");
}

#[test]
fn a_sensors_short_dropout_is_bridged_with_a_warning_and_a_long_one_is_refused() {
    let settings = Preparation::default();
    let dropping = |frames: usize, lost: usize| {
        let mut take = sine(0.1, 100.0, frames);
        take.values.slice_mut(s![5..5 + lost, ..]).fill(NAN);
        take
    };
    for (frames, lost) in [(100, 20), (600, 60), (5000, 100)] {
        let mut takes = [dropping(frames, lost), dropping(frames, 0)];
        let report = settings.fit(&mut takes).unwrap();
        assert!(apart(&takes, Normalize::None) < 0.02);
        assert!(report.warnings[0].contains(&format!("({lost} missing values)")), "{report:?}");
        let (_, as_new) = conformed(&settings, &report.standard, dropping(frames, lost));
        assert_eq!(as_new.warnings, report.warnings);
        assert!(fault(&settings, &mut [dropping(frames, lost + 1)]).contains("frame 6"));
    }
    assert!(fault(&settings, &mut [dropping(30, 10)]).contains("for 10 frames"));

    let strict = Preparation { max_gap: Some(Duration::Frames(0.0)), ..Default::default() };
    assert!(fault(&strict, &mut [dropping(100, 1)]).contains("for 1 frame"));
    prepared(&settings, [Recording { timing: Timing::default(), ..dropping(100, 10) }]);
}
