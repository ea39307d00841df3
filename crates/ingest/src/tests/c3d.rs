use super::c3d_writer::{DEC, INTEL, MIPS, c3d};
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
