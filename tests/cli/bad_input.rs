use crate::lab::{Lab, take};

#[test]
fn bad_input_is_refused_with_its_place_and_leaves_the_cache_as_it_was() {
    type Spoil = fn(&Lab);
    let cases: [(Spoil, &str); 12] = [
        (
            |lab| lab.write("takes/11.csv", "time,x,y\n0,1,2\n1,NaN,3\n"),
            "takes/11.csv, line 3, frame 2, channel \"x\": the value is missing, NaN or infinite",
        ),
        (
            |lab| lab.write("takes/11.csv", "time,x,y\n0,1,inf\n"),
            "takes/11.csv, line 2, frame 1, channel \"y\": the value is missing, NaN or infinite",
        ),
        (|lab| lab.write("takes/04.csv", "time,x,y\n"), "takes/04.csv: the recording is empty"),
        (|lab| lab.edit("takes/00.csv", ",y", ",z"), "takes/00.csv: the channels differ"),
        (
            |lab| lab.edit("labels.csv", "07,shake\n", ""),
            "labels.csv: recording \"07\" (takes/07.csv) has no label",
        ),
        (
            |lab| lab.edit("labels.csv", "07,shake", "07,shaek"),
            "labels.csv, id \"07\": class \"shaek\" has only 1 distinct recording",
        ),
        (|lab| lab.edit("study.toml", "labels.csv", "lables.csv"), "lables.csv: cannot be read"),
        (
            |lab| lab.edit("study.toml", "\"takes\"", "\"tkes\""),
            "study.toml, line 2: no recording is found at tkes",
        ),
        (
            |lab| lab.edit("study.toml", "restarts", "restart"),
            "study.toml, line 6: unknown key model.restart",
        ),
        (
            |lab| lab.edit("study.toml", "restarts = 3", "beta = -1"),
            "study.toml, line 6: model.beta cannot be -1",
        ),
        (
            |lab| lab.edit("study.toml", "restarts = 3", "atoms = 4"),
            "study.toml, line 6: model.atoms is for data without labels",
        ),
        (
            |lab| lab.edit("study.toml", "path =", "test = \"takes/03.csv\"\ntrain ="),
            "study.toml, line 2: takes/03.csv is in both",
        ),
    ];
    for (spoil, expected) in cases {
        let lab = Lab::with_takes(9);
        lab.run(&[]);
        let cache = lab.files("artifacts");
        // With new recordings there would be something to write.
        lab.set_takes(0..12);
        spoil(&lab);
        for command in ["run", "plan"] {
            let message = lab.refusal(&[command, "study.toml"]);
            assert!(message.contains(&format!("error: {expected}")), "{message}");
        }
        assert_eq!(lab.files("artifacts"), cache);
        lab.refusal(&["run", "study.toml", "--artifacts", "new"]);
        assert!(!lab.path("new").exists());
    }
}

#[test]
fn distances_and_segments_need_neither_labels_nor_large_classes() {
    let lab = Lab::with_takes(4);
    lab.edit("labels.csv", "02,wave\n", "");
    lab.run(&["--until", "distance"]);
    assert_eq!(lab.matrix("distances", &[]).dim(), (4, 4));
    lab.text(&["export", "study.toml", "segments", "segments.csv"]);
    assert!(
        lab.read("segments.csv").contains(&format!("\n02,1,{},\n", take(2).lines().count() - 1))
    );
}

#[test]
fn a_wrong_call_exits_with_2() {
    let lab = Lab::with_takes(0);
    for arguments in [
        &["run"][..],
        &["run", "study.toml", "--until", "lunch"],
        &["run", "study.toml", "--set", "model.alpha"],
        &["run", "study.toml", "--threads", "0"],
        &["cache", "prune", "--older-than", "6m"],
        &["run", "study.toml", "--simd", "mmx"],
        &["export", "study.toml", "everything", "out.csv"],
        &["export", "study.toml", "model", "out.csv", "--baseline", "knn"],
    ] {
        assert_eq!(lab.call(arguments).status.code(), Some(2), "{arguments:?}");
    }
}

#[test]
fn an_export_that_cannot_be_written_is_refused_before_any_work() {
    let lab = Lab::with_takes(9);
    for (what, out, split, expected) in [
        ("distances", "out.xlsx", "1", "end the name in .parquet or .npy or .csv"),
        ("distances", "nowhere/out.npy", "1", "its folder does not exist"),
        ("segments", "labels.csv", "1", "this file is an input"),
        ("codes", "takes/03.csv", "1", "this file is an input"),
        ("model", "out.csv", "3", "there is no split 3"),
    ] {
        let message = lab.refusal(&["export", "study.toml", what, out, "--split", split]);
        assert!(message.contains(expected), "{message}");
    }
    assert!(!lab.path("artifacts").exists());
    assert_eq!(lab.read("takes/03.csv"), take(3));
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error() {
    let message = Lab::with_takes(9).refusal(&["run", "study.toml", "--artifacts", "labels.csv"]);
    assert!(message.contains("labels.csv/ingest: cannot be written"), "{message}");
}

#[test]
fn recordings_in_place_of_a_manifest_are_sent_to_init() {
    let lab = Lab::with_takes(1);
    for path in ["takes", "labels.csv"] {
        let message = lab.refusal(&["run", path]);
        assert!(message.contains("`nnksc init`"), "{message}");
    }
}
