use super::c3d_writer::{DEC, INTEL, MIPS, c3d};
use super::capture_writer::Capture;
use super::{assert_refused, cells, names, only_recording, parse, parse_with};
use crate::Options;

#[test]
fn all_six_encodings_give_the_same_points_analog_data_and_events() {
    for (processor, has_floats) in
        [INTEL, DEC, MIPS].into_iter().flat_map(|processor| [(processor, false), (processor, true)])
    {
        let bytes = c3d(processor, has_floats);
        let entry = parse("a.c3d", &bytes).unwrap().remove(0);
        let recording = &entry.recording;
        assert_eq!(names(recording), ["LASI.x", "LASI.y", "LASI.z", "RASI.x", "RASI.y", "RASI.z"]);
        assert_eq!(
            cells(recording)[6..15],
            [Some(2.0), Some(4.0), Some(-6.0), None, None, None, Some(3.0), Some(6.0), Some(-9.0)]
        );
        assert_eq!(
            (recording.timing.rate, recording.timing.start, &*recording.channels[0].unit),
            (Some(100.0), 1.0, "mm")
        );
        assert_eq!(entry.origin.events, [(1.5, "Left Strike".to_owned())]);

        let options = Options { section: Some("analog".into()), ..Options::default() };
        let analog = parse_with("a.c3d", &bytes, &options).remove(0).recording;
        assert_eq!((names(&analog), analog.timing.rate), (vec!["EMG"], Some(200.0)));
        assert_eq!(analog.values.as_slice().unwrap(), Vec::from_iter((0..120).map(f64::from)));
    }
}

#[test]
fn a_marker_of_four_zeros_is_hidden_and_the_header_alone_is_enough() {
    let mut bytes = c3d(INTEL, false);
    bytes[516..1032].fill(0);
    let recording = only_recording("a.c3d", bytes);
    assert_eq!(
        (names(&recording)[3], &cells(&recording)[2..4]),
        ("point_2.x", &[None, Some(8.0)][..])
    );
}

#[test]
fn frames_past_65535_are_not_lost() {
    let mut bytes = c3d(INTEL, false);
    bytes[6..10].copy_from_slice(&[1, 0, 255, 255]);
    let frame = bytes[1024..1044].to_vec();
    bytes.extend(frame.repeat(70_000 - 60));
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    assert_eq!(only_recording("a.c3d", bytes).frames(), 70_000);
}

#[test]
fn a_file_that_is_cut_short_or_of_another_kind_is_refused() {
    let bytes = c3d(INTEL, true);
    assert_refused(
        "a.c3d",
        &bytes[..bytes.len() - 1],
        "declares 60 frames, but the file holds only 59",
    );
    assert_refused("a.c3d", &bytes[..530], "a parameter runs past its section");
    assert_refused("a.c3d", "time,x\n".repeat(200), "does not start with a C3D header");
}

/// The markers that are not set aside, and the person who is noted.
fn body_and_person(
    labels: &'static str,
    subjects: &[(&'static str, &'static str)],
) -> (String, String) {
    let mut capture = Capture::of_labels(labels);
    capture.texts.extend(subjects);
    let entry = parse("a.c3d", capture.bytes()).unwrap().remove(0);
    let body = entry.recording.channels.iter().filter(|channel| !channel.is_aside);
    let body = Vec::from_iter(body.filter_map(|channel| channel.name.strip_suffix(".x")));
    (body.join(" "), entry.origin.notes.into_iter().map(|(_, person)| person).collect())
}

#[test]
fn subjects_say_whose_markers_are_whose_and_props_are_set_aside() {
    let body = "P1:LASI P1:RASI P1:LPSI P1:RPSI P1:LSHO P1:RSHO";
    let with_bike = "P1:LASI P1:RASI P1:LPSI P1:RPSI P1:LSHO P1:RSHO \
                     Bike:L Bike:R Bike:a Bike:b Bike:c Bike:d Bike:e";
    let expected = (body.to_owned(), "P1".to_owned());
    assert_eq!(body_and_person(with_bike, &[("SUBJECTS:NAMES", "Bike P1")]), expected);
    let prefixed = "P1_LASI P1_RASI P1_LPSI P1_RPSI P1_LSHO P1_RSHO P1_box_a";
    assert_eq!(body_and_person(prefixed, &[("SUBJECTS:LABEL_PREFIXES", "P1_ P1_box_")]), expected);
    // A hand has no two sides, and is known by its size.
    let (hand, _) = body_and_person("a b c Cup:1 Cup:2", &[("SUBJECTS:NAMES", "Ann Cup")]);
    assert_eq!(hand, "a b c");
    // Nothing is guessed of a file that declares no subjects.
    assert_eq!(body_and_person("Hip:a Hip:b Foot:c", &[]).0, "Hip:a Hip:b Foot:c");
}

#[test]
fn two_people_in_a_file_are_both_kept_and_named() {
    let mut capture = Capture::of_labels("Ann:a Ann:b Ann:c Bo:a Bo:b");
    capture.texts.push(("SUBJECTS:NAMES", "Ann Bo"));
    let entry = parse("a.c3d", capture.bytes()).unwrap().remove(0);
    assert!(entry.recording.channels.iter().all(|channel| !channel.is_aside));
    assert!(entry.origin.notes.is_empty() && entry.origin.warnings[0].contains("prepare.channels"));
}

#[test]
fn a_unit_that_the_file_does_not_state_is_unknown() {
    let recording = only_recording("a.c3d", Capture::of_labels("a").bytes());
    assert!(recording.channels.iter().all(|channel| channel.unit.is_empty()));
}

#[test]
fn the_rotation_group_gives_each_segments_position_and_orientation() {
    let bytes = Capture::of_poses().bytes();
    let recording = only_recording("a.c3d", &bytes);
    let pelvis = ["x", "y", "z", "qx", "qy", "qz", "qw"].map(|part| format!("pelvis.{part}"));
    assert_eq!(
        (&names(&recording)[..7], recording.timing.rate),
        (&pelvis.each_ref().map(String::as_str)[..], Some(100.0))
    );
    let half = std::f64::consts::FRAC_1_SQRT_2;
    for (column, expected) in [10.0, 20.0, 30.0, 0.0, 0.0, half, half].into_iter().enumerate() {
        assert!((recording.values[[0, column]] - expected).abs() < 1e-9, "{column}");
        assert!(recording.values[[1, column]].is_nan());
        assert!(!recording.channels[column].is_aside && recording.channels[7 + column].is_aside);
    }
    assert_refused(
        "a.c3d",
        &bytes[..bytes.len() - 1],
        "declares 2 frames, but the file holds only 1",
    );
}

#[test]
fn a_crop_from_late_in_a_take_has_its_frames_and_its_start() {
    // The header keeps the first frame's low 16 bits, and its last frame stops at 65535 or wraps.
    for (frames, first) in
        [([4465, 65535], 70_001), ([65500, 65535], 65_500), ([65500, 63], 65_500)]
    {
        let capture = Capture {
            frames,
            numbers: vec![("POINT:FRAMES", 100)],
            floats: [[1.0, 2.0, 3.0, 0.0].repeat(100), vec![0.0; 112]].concat(),
            ..Capture::of_labels("a")
        };
        let recording = only_recording("a.c3d", capture.bytes());
        assert_eq!(
            (recording.frames(), recording.timing.start),
            (100, f64::from(first - 1) / 100.0)
        );
    }
}
