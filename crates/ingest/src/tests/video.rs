//! The tables of pose estimators.

use nnksc_core::Kind;

use super::mutation::mutate;
use super::{assert_refused, cells, names, only_recording, parse, parse_with};
use crate::{Entry, Options};

const DEEPLABCUT: &str = "scorer,net,net,net,net,net,net\nbodyparts,nose,nose,nose,tail,tail,tail
coords,x,y,likelihood,x,y,likelihood\n0,1,2,0.9,3,4,0.3\n1,0,0,0.9,5,6,0.9\n";
const ANIMALS: &str = "scorer,net,net,net,net,net,net,net,net\nindividuals,a,a,b,b,c,c,single,single
bodyparts,nose,nose,nose,nose,nose,nose,corner,corner\ncoords,x,y,x,y,x,y,x,y\n0,1,2,3,4,,,9,9\n1,5,6,7,8,,,9,9\n";
const SLEAP: &str = "track,frame_idx,instance.score,nose.score,nose.x,nose.y
left,0,0.9,0.9,1,2\nright,0,0.9,0.1,3,4\nleft,1,,,5,6\n,1,0.9,0.9,9,9\nright,1,0.9,0.9,7,8\n";
const ROWS: &str =
    "frame,landmark,x,y,z,visibility\n0,NOSE,0.1,0.2,0.3,0.9\n0,LEFT_HIP,0.4,0.5,0.6,0.1
1,NOSE,0.2,0.3,0.4,0.9\n1,LEFT_HIP,0.5,0.6,0.7,0.9\n";

fn ids_and_values(entries: &[Entry]) -> Vec<(&str, Vec<f64>)> {
    let values = |entry: &Entry| cells(&entry.recording).into_iter().flatten().collect();
    entries.iter().map(|entry| (entry.recording.id.as_str(), values(entry))).collect()
}

#[test]
fn a_doubtful_point_and_one_at_the_origin_are_gaps() {
    let recording = only_recording("a.csv", DEEPLABCUT);
    assert_eq!(names(&recording), ["nose.x", "nose.y", "tail.x", "tail.y"]);
    assert_eq!(
        cells(&recording),
        [Some(1.0), Some(2.0), None, None, None, None, Some(5.0), Some(6.0)]
    );
    assert_eq!(
        (recording.channels[1].kind, &*recording.channels[1].unit),
        (Kind::Position(1), "px")
    );

    let trusting = Options { confidence: Some(0.25), ..Options::default() };
    assert_eq!(parse_with("a.csv", DEEPLABCUT, &trusting)[0].recording.values[[0, 2]], 3.0);
    let flattened = only_recording("a.csv", "nose_x,nose_y,nose_conf\n1,2,0.01\n3,4,0.9\n");
    assert_eq!(cells(&flattened), [None, None, Some(3.0), Some(4.0)]);
}

#[test]
fn each_individual_is_a_recording() {
    let animals = parse("v.csv", ANIMALS).unwrap();
    let expected = [("v:a", vec![1.0, 2.0, 5.0, 6.0]), ("v:b", vec![3.0, 4.0, 7.0, 8.0])];
    assert_eq!(ids_and_values(&animals), expected);
    assert_eq!(names(&animals[1].recording), ["nose.x", "nose.y"]);

    let tracks = parse("v.csv", SLEAP).unwrap();
    let expected = [("v:left", vec![1.0, 2.0, 5.0, 6.0]), ("v:right", vec![7.0, 8.0])];
    assert_eq!(ids_and_values(&tracks), expected);
    assert!(tracks[0].origin.warnings[0].contains("1 row of no track"));
    assert_refused("v.csv", SLEAP.replace("left", "").replace("right", ""), "line 3");
    assert_eq!(only_recording("v.csv", "track,frame_idx,a.x,a.y\n,0,1,2\n,1,3,4\n").id, "v");
    let numbered = "track_id,a_x,a_y,a_conf\n1,1,2,1\n2,3,4,1\n1,5,6,1\n2,7,8,1\n";
    assert_eq!(parse("v.csv", numbered).unwrap().len(), 2);
}

#[test]
fn mediapipe_has_its_landmarks_in_columns_or_in_rows() {
    let columns = "frame,NOSE.x,NOSE.y,NOSE.z,NOSE.visibility,LEFT_HIP.x,LEFT_HIP.y,LEFT_HIP.z,LEFT_HIP.visibility
0,0.1,0.2,0.3,0.9,0.4,0.5,0.6,0.1\n1,0.2,0.3,0.4,0.9,0.5,0.6,0.7,0.9\n";
    let [wide, long] = [columns, ROWS].map(|text| only_recording("a.csv", text));
    assert_eq!((&wide.channels, cells(&wide)), (&long.channels, cells(&long)));
    assert_eq!(cells(&wide)[2..7], [Some(0.3), None, None, None, Some(0.2)]);
    assert_eq!((&*wide.channels[0].unit, wide.up), ("picture", None));
    let world = only_recording("a.csv", columns.replace(",0.2", ",-0.2"));
    assert_eq!((&*world.channels[0].unit, world.up), ("m", Some(1)));

    let numbered = (1..=33).map(|point| format!(",x{point},y{point},z{point},v{point}"));
    let text = format!("class{}\nsquat{}\n", String::from_iter(numbered), ",0.5".repeat(132));
    let pose = only_recording("a.csv", text);
    assert_eq!((pose.channels.len(), names(&pose)[69]), (99, "left_hip.x"));
    assert_eq!(pose.label.as_deref(), Some("squat"));
}

#[test]
fn a_score_beside_other_values_is_no_confidence() {
    let entry = parse("a.csv", "x,y,score,pain_score\n1,2,0,0\n3,4,1,1\n").unwrap().remove(0);
    assert_eq!((entry.origin.dialect, entry.recording.channels.len()), (None, 4));
    let mixed = only_recording("a.csv", "acc_x,acc_y,nose_x,nose_y,nose_score\n0,0,1,2,1\n");
    assert_eq!((mixed.channels[0].kind, mixed.values[[0, 0]]), (Kind::Plain, 0.0));
}

#[test]
fn mutations_end_in_recordings_or_errors() {
    for text in [DEEPLABCUT, ANIMALS, SLEAP, ROWS] {
        mutate(text, |bytes| parse("a.csv", bytes));
    }
}
