use ndarray::array;

use super::{assert_refused, cells, names, only_recording, parse, parse_with};
use crate::{Format, Options};

const HEADER: &str = "@dimensions 2\n@classLabel true Walk run\n@data\n";

#[test]
fn recordings_may_differ_in_length_and_labels_keep_their_case() {
    let text = "# note\r\n% note\r\n@CLASSLABEL TRUE Walk run\r\n@Data\r\n1,2,3:4, 5 ,6:Walk\r\n\r\n7:8e1:run";
    let entries = parse("takes.ts", text).unwrap();
    let [first, second] = [&entries[0].recording, &entries[1].recording];
    assert_eq!((first.id.as_str(), first.label.as_deref()), ("takes:1", Some("Walk")));
    assert_eq!(names(first), ["dim_0", "dim_1"]);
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
        ("1,1e200:3,4:run", "past the limit"),
        ("1,2x:3,4:run", "line 5, frame 2, channel \"dim_0\": \"2x\" is not a number"),
        ("::run", "line 5: the recording is empty"),
        ("1,2:3:run", "has 1 frame, but the first has 2"),
        ("1,2:run", "has 1 channel, but @dimensions is 2"),
        ("1,2:3,4", "line 5: the label is missing"),
        ("1,2:3,4:jump", "\"jump\" is not among those of @classLabel"),
    ] {
        assert_refused("a.ts", format!("{HEADER}1:2:run\n{line}\n1:x:run"), expected);
    }
    assert_refused("a.ts", HEADER, "holds no recording");
    assert_refused("a.ts", "1,2,3", "line 1: the line @data is missing");
}

#[test]
fn a_missing_value_is_a_gap_and_only_padding_is_dropped() {
    assert_eq!(
        cells(&only_recording("a.ts", "@data\n?,2,-inf,NaN")),
        [None, Some(2.0), None, None]
    );
    let padded = only_recording("a.ts", "@equalLength true\n@missing true\n@data\n1,?,3,?,?");
    assert_eq!(cells(&padded), [Some(1.0), None, Some(3.0)]);
}

#[test]
fn arff_is_read_flat_relational_or_as_frames() {
    let flat = "% note\n@RELATION r\n@attribute id string\n@attribute t0 numeric\n@Attribute t1 REAL\n\
                @attribute t2 numeric\n@attribute 'the class' {'a, b',c}\n@data\n'x',1, 2,?,'a, b'\ny,4,5,6,c";
    let [first, second] = parse("a.arff", flat).unwrap().try_into().unwrap();
    assert_eq!(
        (first.recording.values, first.recording.label),
        (array![[1.0], [2.0]], Some("a, b".into()))
    );
    assert_eq!((second.recording.id.as_str(), second.recording.frames()), ("a:2", 3));

    let relational = "@attribute bag relational\n@attribute t0 numeric\n@attribute t1 numeric\n@end bag\n\
                      @attribute target {1,2}\n@data\n'1,2\\n3,4\\n5,6',2";
    let recording = only_recording("a.arff", relational);
    assert_eq!(
        (recording.values, recording.label),
        (array![[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]], Some("2".into()))
    );

    let frames = only_recording(
        "a.arff",
        "@attribute hip real\n@attribute knee real\n@attribute class {a}\n@data\n1,2,a\n3,4,a",
    );
    assert_eq!(
        (names(&frames), &frames.values),
        (vec!["hip", "knee"], &array![[1.0, 2.0], [3.0, 4.0]])
    );

    assert_refused(
        "a.arff",
        flat.replace("4,5,6", "4,5"),
        "line 10: the recording has 2 values, but the header declares 3",
    );
    assert_refused("a.arff", flat.replace("y,4,5,6,c", "{1 4}"), "sparse ARFF");
    assert_refused("a.arff", "@attribute x numeric", "@data is missing");
}

#[test]
fn ucr_text_is_known_by_its_name_and_never_guessed() {
    for text in [
        "1\t0.5\t2\tNaN\n2\t3\t4\t5\n",
        "  1.0e+00  5e-1  2  NaN\n  2.0e+00  3  4  5",
        "1,0.5,2\r\n2,3,4,5",
    ] {
        let entries = parse("Gun_TRAIN.txt", text).unwrap();
        let first = &entries[0].recording;
        assert_eq!(
            (entries.len(), first.label.as_deref(), &first.values),
            (2, Some("1"), &array![[0.5], [2.0]])
        );
    }
    assert_eq!(only_recording("Gun_TRAIN.csv", "x,y\n1,2").frames(), 1);
    let unnamed = format!("1{}\n", "\t0.5".repeat(30)).repeat(4);
    assert_refused("gun.tsv", &unnamed, "data.format");
    let count = |format| {
        parse_with("gun.tsv", &unnamed, &Options { format: Some(format), ..Options::default() })
            .len()
    };
    assert_eq!([Format::Ucr, Format::Csv].map(count), [4, 1]);
}

#[test]
fn a_last_colon_and_tabs_between_values_change_nothing() {
    let header = "@attribute t1 real\n@attribute t2 real\n@attribute class {a,'b c'}\n@data\n";
    let read = |path, text: &str| super::parse(path, text).unwrap();
    let with_commas = read("a.arff", &format!("{header}1,2,a\n3, ?, 'b c'\n"));
    assert_eq!(read("a.arff", &format!("{header}1\t2\ta\n3  ? 'b c'\n")), with_commas);
    let unlabelled = "@dimension 2\n@targetlabel false\n@data\n0,1:2,3:\n4,5:6,7:\n";
    assert_eq!(read("a.ts", unlabelled), read("a.ts", &unlabelled.replace(":\n", "\n")));
}
