//! A split that is fixed by naming the groups to test.

use serde_json::{Value, json};

use crate::lab::{Lab, MANIFEST, column, fresh_stages, sets, take};

const TAKES: usize = 24;
const CLASSES: [&str; 3] = ["circle", "shake", "wave"];
const TEST_GROUPS: &str = "evaluate.test_groups=['2', 4]";

fn person(number: usize) -> usize {
    number / 3 % 4 + 1
}

fn is_tested(number: usize) -> bool {
    person(number).is_multiple_of(2)
}

fn name(number: usize) -> String {
    format!("{number:02}_{}_p{:02}", CLASSES[number % 3], person(number))
}

/// The take of a tested person has twice the rate, which must not become the study's.
fn take_of(number: usize) -> String {
    let rate = if is_tested(number) { 100.0 } else { 50.0 };
    let text = take(number);
    let rows = text.lines().skip(1).enumerate().map(|(frame, row)| {
        let (_, values) = row.split_once(',').unwrap();
        format!("{},{values}\n", frame as f64 / rate)
    });
    rows.fold("time,x,y\n".to_owned(), |text, row| text + &row)
}

/// The people stand in the files' names and in `people.csv`, but not in `labels.csv`.
fn lab() -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", MANIFEST);
    let mut labels = "id,label\n".to_owned();
    let mut people = "id,label,subject\n".to_owned();
    let mut spans = "recording,start_frame,end_frame,subject\n".to_owned();
    for number in 0..TAKES {
        let (id, label, person) = (name(number), CLASSES[number % 3], person(number));
        let text = take_of(number);
        lab.write(&format!("takes/{id}.csv"), &text);
        let rows = text.lines().skip(1).map(|row| format!("{row},{person:02}\n"));
        lab.write(
            &format!("noted/{id}.csv"),
            "time,x,y,subject\n".to_owned() + &String::from_iter(rows),
        );
        labels += &format!("{id},{label}\n");
        people += &format!("{id},{label},{person:02}\n");
        spans += &format!("{id},1,{},{person:02}\n", text.lines().count() - 1);
    }
    lab.write("labels.csv", labels);
    lab.write("people.csv", people);
    lab.write("spans.csv", spans);
    lab
}

fn run(lab: &Lab, keys: &[&str]) -> Value {
    lab.run(&sets(keys))
}

fn refusal(lab: &Lab, keys: &[&str]) -> String {
    lab.refusal(&[&["run", "study.toml"], &sets(keys)[..]].concat())
}

/// The same split, by listing each side's files.
fn by_files() -> [String; 2] {
    [("train", false), ("test", true)].map(|(side, tested)| {
        let numbers = (0..TAKES).filter(|&number| is_tested(number) == tested);
        let paths = numbers.map(|number| format!("takes/{}.csv", name(number)));
        format!("data.{side}={}", json!(Vec::from_iter(paths)))
    })
}

#[test]
fn the_groups_of_any_source_give_the_split_that_listing_the_files_gives() {
    let lab = lab();
    let [train, test] = by_files();
    let listed = ["data.labels=people.csv", &train, &test];
    let expected = run(&lab, &listed);
    let distances = lab.matrix("distances", &sets(&listed));
    for source in [
        &["data.labels=people.csv"][..],
        &["data.name=*_{label}_p{subject}.csv", "data.labels=true"],
        &["data.name=*_*_p{site}.csv", "data.group=site"],
        &["data.path=noted"],
        &["segment.table=spans.csv"],
    ] {
        let keys = [source, &[TEST_GROUPS]].concat();
        let report = run(&lab, &keys);
        assert_eq!(report["results"], expected["results"], "{source:?}");
        assert_eq!(report["data"]["preparation"], expected["data"]["preparation"], "{source:?}");
        assert_eq!(report["data"]["tested"], 12);
        assert_eq!(lab.matrix("distances", &sets(&keys)), distances, "{source:?}");
        assert_eq!(fresh_stages(&run(&lab, &keys)), "");
    }
    let text = lab.text(&[&["plan", "study.toml"], &sets(&[listed[0], TEST_GROUPS])[..]].concat());
    assert!(text.contains("\nTested: 02, 04 (12 samples); the other groups train\n"), "{text}");
}

#[test]
fn the_training_groups_alone_settle_the_preparation() {
    let lab = lab();
    let rate_with = |groups: &str| {
        let keys = sets(&["data.labels=people.csv", groups]);
        lab.text(&[&["export", "study.toml", "model", "m.nnksc"], &keys[..]].concat());
        lab.json(&["inspect", "m.nnksc"])["models"][0]["rate"].as_f64().unwrap().round()
    };
    assert_eq!(rate_with(TEST_GROUPS), 50.0);
    assert_eq!(rate_with("evaluate.test_groups=[1, 3]"), 100.0);

    // Only the table changes, and the cached recordings must not be served.
    for (from, to) in [(",01\n", ",x\n"), (",02\n", ",01\n"), (",x\n", ",02\n")] {
        lab.edit("people.csv", from, to);
    }
    assert_eq!(rate_with("evaluate.test_groups=[2, 3]"), 100.0);
    for (from, to) in [(",03\n", ",x\n"), (",04\n", ",03\n"), (",x\n", ",04\n")] {
        lab.edit("people.csv", from, to);
    }
    assert_eq!(rate_with("evaluate.test_groups=[1, 3]"), 50.0);
}

#[test]
fn a_shared_matrix_carries_the_split_and_any_matrix_can_be_given_one() {
    let lab = lab();
    let export = |out, keys: &[&str]| {
        let keys = [&["data.labels=people.csv", "prepare.rate=50"], keys].concat();
        lab.text(&[&["export", "study.toml", "distances", out], &sets(&keys)[..]].concat());
    };
    export("split.parquet", &[TEST_GROUPS]);
    export("whole.parquet", &[]);
    export("whole.npy", &[]);
    let expected = run(&lab, &["data.labels=people.csv", "prepare.rate=50", TEST_GROUPS]);

    lab.edit("study.toml", "path = \"takes\"\nlabels = \"labels.csv\"", "");
    lab.edit("study.toml", "normalize = \"none\"", "");
    let foreign =
        ["distance.import=whole.npy", "distance.values=distance", "data.labels=people.csv"];
    for keys in [
        &["distance.import=split.parquet"][..],
        &["distance.import=split.parquet", TEST_GROUPS],
        &["distance.import=whole.parquet", TEST_GROUPS],
        &[&foreign[..], &[TEST_GROUPS]].concat(),
    ] {
        assert_eq!(run(&lab, keys)["results"], expected["results"], "{keys:?}");
        lab.text(&[&["export", "study.toml", "codes", "codes.csv"], &sets(keys)[..]].concat());
        for row in lab.rows("codes.csv") {
            let number = row[0][..2].parse().unwrap();
            assert_eq!(row[1] == "test", is_tested(number), "{row:?}");
            assert_eq!(row[2], CLASSES[number % 3]);
        }
    }
    let other = sets(&["distance.import=split.parquet", "evaluate.test_groups=1"]);
    let warnings = lab.call(&[&["run", "study.toml"], &other[..]].concat()).stderr;
    assert!(String::from_utf8(warnings).unwrap().contains("replaces the split"));
}

#[test]
fn a_table_without_ids_still_labels_the_recordings_of_one_array() {
    let lab = Lab::empty();
    lab.write("study.toml", MANIFEST.replace("takes", "takes.npy"));
    let values = ndarray::Array3::from_shape_fn((TAKES, 2, 30), |(number, channel, frame)| {
        (frame as f64 * 0.2 * (1 + number % 3) as f64 + channel as f64 + number as f64 / 99.0).sin()
    });
    ndarray_npy::write_npy(lab.path("takes.npy"), &values).unwrap();
    let rows = (0..TAKES).map(|number| format!("{},{}\n", CLASSES[number % 3], person(number)));
    lab.write("labels.csv", "label,subject\n".to_owned() + &String::from_iter(rows));
    let report = run(&lab, &[TEST_GROUPS, "data.axes=['recording', 'channel', 'frame']"]);
    assert_eq!(column(&report["results"], "accuracy"), [1.0]);
    assert_eq!(report["data"]["test_groups"], json!(["2", "4"]));
}

#[test]
fn what_cannot_be_such_a_split_is_refused() {
    let lab = lab();
    let people = "data.labels=people.csv";
    for (keys, expected) in [
        (&[TEST_GROUPS, "data.name=*_p{trial}"][..], "names groups, and the data have none"),
        (&[TEST_GROUPS], "no subject \"2\", \"4\", only \"p01\", \"p02\""),
        (&[people, "evaluate.test_groups=[2, 7]"], "no subject \"7\", only \"01\", \"02\""),
        (&[people, "evaluate.test_groups=[1, 2, 3, 4]"], "none is left to train on"),
        (&[people, TEST_GROUPS, "evaluate.folds=2"], "has no folds"),
        (&[people, TEST_GROUPS, "data.group=false"], "data.group is false"),
        (&[TEST_GROUPS, "data.train=takes", "data.test=noted"], "cannot stand beside data.train"),
    ] {
        let message = refusal(&lab, keys);
        assert!(message.contains("--set evaluate.test_groups: "), "{message}");
        assert!(message.contains(expected), "{message}");
    }
    lab.edit("people.csv", "00_circle_p01,circle,01", "00_circle_p01,circle,");
    assert!(refusal(&lab, &[people, TEST_GROUPS]).contains("people.csv, line 2"));
}
