use crate::lab::{Lab, MANIFEST, fresh_stages, pairs_computed};

/// A study and, in `shared.toml`, the same study from its exported matrix alone.
fn lab() -> Lab {
    let lab = Lab::with_takes(0);
    lab.set_takes((0..22).chain(0..2));
    lab.append("study.toml", "baselines = 'all'\n");
    lab.text(&["export", "study.toml", "distances", "d.csv"]);
    let distances = lab.matrix("distances", &[]);
    ndarray_npy::write_npy(lab.path("squared.npy"), &distances.pow2()).unwrap();
    let manifest = MANIFEST
        .replace("path = \"takes\"\n", "")
        .replace("[distance]\nnormalize = \"none\"\n", "");
    let import = "baselines = 'all'\n[distance]\nimport = 'out.npy'\nvalues = 'distance'\n";
    lab.write("shared.toml", manifest + import);
    lab
}

#[test]
fn an_imported_matrix_gives_the_results_of_its_recordings() {
    let lab = lab();
    let expected = lab.run(&[])["results"].take();
    std::fs::remove_dir_all(lab.path("takes")).unwrap();
    let run = |more: &[&str]| lab.json(&[&["run", "shared.toml"], more].concat());

    let cold = run(&[]);
    assert_eq!((&cold["results"], pairs_computed(&cold)), (&expected, 0));
    assert_eq!(cold["data"]["recordings"], 24);
    assert_eq!(fresh_stages(&run(&[])), "");
    let squared =
        run(&["--set", "distance.import=squared.npy", "--set", "distance.values=squared"]);
    assert_eq!(squared["results"], expected);
    assert_ne!(run(&["--set", "distance.values=squared"])["results"], expected);

    // With ids, the table's order no longer matters.
    let reversed: Vec<_> = lab.rows("labels.csv").iter().rev().map(|row| row.join(",")).collect();
    lab.write("labels.csv", format!("id,label\n{}", reversed.join("\n")));
    let by_id = run(&["--set", "distance.import=d.csv"]);
    assert_eq!((&by_id["results"], fresh_stages(&by_id).as_str()), (&expected, "ingest"));
}

#[test]
fn exports_of_an_imported_matrix_carry_the_tables_ids() {
    let lab = lab();
    for (manifest, out) in [("study.toml", "direct.csv"), ("shared.toml", "shared.csv")] {
        lab.text(&["export", manifest, "model", out]);
    }
    assert_eq!(lab.read("direct.csv"), lab.read("shared.csv"));
    assert!(lab.refusal(&["export", "shared.toml", "segments", "s.csv"]).contains("no segments"));
    assert!(lab.refusal(&["export", "shared.toml", "gram", "out.npy"]).contains("is an input"));
}

#[test]
fn a_matrix_that_disagrees_with_its_table_is_refused_before_any_write() {
    let lab = lab();
    lab.edit("labels.csv", "07,shake\n", "");
    for (import, expected) in [
        ("distance.import=out.npy", "labels.csv: the table has 23 rows, but out.npy has 24"),
        (
            "distance.import=d.csv",
            "labels.csv: the ids differ from those of d.csv: the table lacks \"07\"",
        ),
    ] {
        let message = lab.refusal(&["run", "shared.toml", "--set", import, "--artifacts", "new"]);
        assert!(message.contains(expected), "{message}");
    }
    assert!(!lab.path("new").exists());
}

#[test]
fn a_damaged_parquet_file_is_read_or_refused_but_never_a_crash() {
    let lab = Lab::with_takes(9);
    lab.text(&["export", "study.toml", "codes", "d.parquet"]);
    lab.write("shared.toml", "[distance]\nimport = 'd.parquet'\nvalues = 'distance'");
    let whole = std::fs::read(lab.path("d.parquet")).unwrap();
    let mut damaged = 0;
    for offset in 0..120 {
        let mut bytes = whole.clone();
        bytes[offset] ^= 0x20;
        lab.write("d.parquet", bytes);
        let message = lab.refusal(&["plan", "shared.toml"]);
        assert!(message.starts_with("error: d.parquet"), "{message}");
        damaged += usize::from(message.contains("is damaged"));
    }
    assert!(damaged > 0, "none of these files makes the reader panic any more");
}

#[test]
fn another_tools_matrix_must_say_what_it_holds_and_stands_alone() {
    let lab = lab();
    for (change, expected) in [
        ("distance.radius=3", "distance.radius cannot change the distances in out.npy"),
        ("data.path=takes", "out.npy cannot serve recordings"),
    ] {
        let message = lab.refusal(&["run", "shared.toml", "--set", change]);
        assert!(message.contains(expected), "{message}");
    }
    lab.edit("shared.toml", "values = 'distance'", "");
    let message = lab.refusal(&["run", "shared.toml"]);
    assert!(message.contains("shared.toml, line 15: it is not said whether"), "{message}");
}

#[test]
fn another_tools_matrix_can_be_shared_with_its_labels() {
    let lab = lab();
    lab.text(&["export", "shared.toml", "distances", "shared.parquet"]);
    lab.write("colleague.toml", lab.read("shared.toml").replace("labels = \"labels.csv\"", ""));
    lab.edit("colleague.toml", "'out.npy'\nvalues = 'distance'", "'shared.parquet'");
    assert_eq!(lab.json(&["run", "colleague.toml"])["results"], lab.run(&[])["results"]);
}
