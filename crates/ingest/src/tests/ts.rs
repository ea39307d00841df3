use ndarray::array;

use super::{assert_refused, parse};

const HEADER: &str = "@dimensions 2\n@classLabel true Walk run\n@data\n";

#[test]
fn recordings_may_differ_in_length_and_labels_keep_their_case() {
    let text = "# note\r\n% note\r\n@CLASSLABEL TRUE Walk run\r\n@Data\r\n1,2,3:4, 5 ,6:Walk\r\n\r\n7:8e1:run";
    let entries = parse("takes.ts", text).unwrap();
    let [first, second] = [&entries[0].recording, &entries[1].recording];
    assert_eq!((first.id.as_str(), first.label.as_deref()), ("takes:1", Some("Walk")));
    assert_eq!(first.channels, ["dim_0", "dim_1"]);
    assert_eq!(first.values, array![[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]);
    assert_eq!((&second.values, entries[1].origin.line), (&array![[7.0, 80.0]], Some(7)));
}

#[test]
fn unlabelled_files_regression_targets_and_timestamps_load() {
    for text in [
        "@classLabel false\n@data\n1,2:3,4",
        "@data\n1,2:3,4",
        "@targetLabel true\n@data\n1,2:3,4:0.37",
        "@timeStamps True\n@data\n(2007-01-01 00:00:00,1),(2007-01-01 00:01:00,2):(0,3),(1,4)",
    ] {
        let recording = parse("a.ts", text).unwrap().remove(0).recording;
        assert_eq!((recording.values, recording.label), (array![[1.0, 3.0], [2.0, 4.0]], None));
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (line, expected) in [
        ("1,2:3,NaN:run", "line 5, frame 2, channel \"dim_1\": \"NaN\" is a missing value"),
        ("?,2:3,4:run", "line 5, frame 1, channel \"dim_0\": \"?\" is a missing value"),
        ("1,-inf:3,4:run", "\"-inf\" is infinite"),
        ("1,1e200:3,4:run", "past the limit"),
        ("1,2x:3,4:run", "\"2x\" is not a number"),
        ("::run", "line 5: the recording is empty"),
        ("1,2:3:run", "has 1 frame, but the first has 2"),
        ("1,2:run", "has 1 channel, but @dimensions is 2"),
        ("1,2:3,4", "line 5: the label is missing"),
        ("1,2:3,4:jump", "\"jump\" is not among those of @classLabel"),
    ] {
        assert_refused("a.ts", &format!("{HEADER}1:2:run\n{line}\n1:NaN:run"), expected);
    }
    assert_refused("a.ts", HEADER, "no recording after @data");
    assert_refused("a.ts", "1,2,3", "line 1: the line @data is missing");
}
