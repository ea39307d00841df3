use std::collections::BTreeSet;

use crate::lab::{Lab, figure, take};

/// 36 takes, of which each of six people made six: two of every class.
fn lab(column: &str) -> Lab {
    let lab = Lab::with_takes(36);
    let rows = lab.rows("labels.csv").into_iter().zip(0..);
    let rows = rows.map(|(row, take)| format!("{},p{}\n", row.join(","), take / 6));
    lab.write("labels.csv", format!("id,label,{column}\n{}", rows.collect::<String>()));
    lab
}

fn takes_in(lab: &Lab, role: &str, split: usize, more: &[&str]) -> Vec<usize> {
    let split = split.to_string();
    lab.text(&[&["export", "study.toml", "codes", "codes.csv", "--split", &split], more].concat());
    let rows = lab.rows("codes.csv").into_iter().filter(|row| row[1] == role);
    rows.map(|row| row[0].parse().unwrap()).collect()
}

fn keeps_people_apart(lab: &Lab, more: &[&str]) -> bool {
    (1..=2).all(|split| {
        let people = |role| {
            takes_in(lab, role, split, more).iter().map(|take| take / 6).collect::<BTreeSet<_>>()
        };
        let [train, tune, test] = ["train", "tune", "test"].map(people);
        train.len() + tune.len() + test.len() == 6
    })
}

#[test]
fn a_subject_column_keeps_each_person_on_one_side_unless_that_is_turned_off() {
    let lab = lab("Subject");
    assert!(lab.text(&["run", "study.toml"]).contains("split by Subject (6 groups)"));
    assert!(keeps_people_apart(&lab, &[]));
    assert!(keeps_people_apart(&lab, &["--set", "evaluate.folds=3"]));
    assert!(!keeps_people_apart(&lab, &["--set", "data.group=false"]));
}

#[test]
fn any_column_can_be_named_and_the_recordings_may_hold_it() {
    let named = lab("dancer");
    assert!(keeps_people_apart(&named, &[]));
    assert!(keeps_people_apart(&named, &["--set", "data.group=dancer"]));

    let in_recordings = Lab::with_takes(36);
    for number in 0..36 {
        let text = take(number).replace('\n', &format!(",{}\n", number / 6));
        in_recordings.write(
            &format!("takes/{number:02}.csv"),
            text.replace(&format!("y,{}", number / 6), "y,subject"),
        );
    }
    assert!(keeps_people_apart(&in_recordings, &[]));
}

#[test]
fn folds_test_every_recording_once_and_learn_from_all_the_others() {
    let lab = Lab::with_takes(30);
    lab.edit("study.toml", "repeats = 2", "folds = 5");
    let report = lab.run(&[]);
    assert_eq!((figure(&report, "splits"), figure(&report, "accuracy")), (5.0, 1.0));
    let mut tested: Vec<_> = (1..=5).flat_map(|split| takes_in(&lab, "test", split, &[])).collect();
    tested.sort_unstable();
    assert_eq!(tested, (0..30).collect::<Vec<_>>());
    assert_eq!(takes_in(&lab, "train", 2, &[]).len(), 24);
    assert_eq!(figure(&lab.run(&["--set", "evaluate.repeats=2"]), "splits"), 10.0);
}

#[test]
fn a_split_that_cannot_keep_people_apart_is_refused() {
    let lab = lab("subject");
    let overlapping =
        ["data.group=subject", "data.train=takes/[01]*.csv", "data.test=takes/2*.csv"];
    for (changes, expected) in [
        (&["evaluate.folds=7"][..], "6 separate groups by subject, too few for 7 folds"),
        (&["data.group=subjet"], "no group column \"subjet\", only \"id\", \"label\", \"subject\""),
        (&["data.group=label"], "each class comes from one label alone"),
        (&["data.group=subject", "data.path=takes/0[0-5].csv"], "one subject alone"),
        (&overlapping, "subject \"p3\" is in both data.train and data.test"),
        (&[overlapping[1], overlapping[2], "evaluate.folds=2"], "a fixed split has no folds"),
    ] {
        let changes = changes.iter().flat_map(|change| ["--set", change]);
        let message =
            lab.refusal(&["run", "study.toml"].into_iter().chain(changes).collect::<Vec<_>>());
        assert!(message.contains(expected), "{message}");
    }
    assert!(!lab.path("artifacts").exists());
}
