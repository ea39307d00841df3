use serde_json::{Value, json};

use crate::lab::{Lab, column, shipped};

/// The shipped folder, with a matrix of our own where the Squat data belong.
fn lab() -> Lab {
    let lab = Lab::with_takes(36);
    for entry in std::fs::read_dir(shipped("pipelines/paper")).unwrap().flatten() {
        if let Ok(bytes) = std::fs::read(entry.path()) {
            lab.write(&format!("pipelines/paper/{}", entry.file_name().display()), bytes);
        }
    }
    ndarray_npy::write_npy(lab.path("squared.npy"), &lab.matrix("distances", &[]).pow2()).unwrap();
    let import = "\"../../squared.npy\"";
    lab.edit("pipelines/paper/squat.toml", "\"../../data/paper/squat_data_PCA.mat\"", import);
    lab.append("pipelines/paper/squat.toml", "[data]\nlabels = \"../../labels.csv\"\n");
    lab
}

#[test]
fn both_coders_run_with_and_without_the_stopping_rule() {
    let lab = lab();
    let report = lab.json(&["paper", "--set", "evaluate.repeats=2"]);
    let missing = column(&report["studies"], "missing");
    assert_eq!(
        missing.iter().map(Value::is_null).collect::<Vec<_>>(),
        [false, false, false, false, false, false, true]
    );
    let rows = &report["studies"][6]["results"];
    assert_eq!(
        json!(column(rows, "min_gain")),
        json!([0.01, 0.0, 0.01, 0.0, null, null, null, null])
    );
    assert_eq!(
        (&rows[3]["method"], &rows[3]["published"]["worst_sp"]),
        (&json!("lc-kksvd"), &json!(8.0))
    );

    let plain = lab.json(&[
        "run",
        "pipelines/paper/squat.toml",
        "--set=evaluate.repeats=2",
        "--set=model.min_gain=0",
    ]);
    assert_eq!(rows[3]["worst_sp"], plain["results"][1]["worst_sp"]);
    assert!(rows[3]["worst_sp"].as_f64() > rows[2]["worst_sp"].as_f64());
}

#[test]
fn the_tables_show_the_published_figures_and_where_to_get_each_input() {
    let text = lab().text(&["paper", "--set", "evaluate.repeats=2"]);
    let row = text.lines().find(|line| line.contains("lc-nnksc")).unwrap();
    assert!(row.starts_with("Squat") && row.ends_with(" 0.14%"), "{text}");
    for expected in
        ["Table 1.", "Table 2.", "nnksc data get ArticularyWordRecognition", "cricket_data.mat"]
    {
        assert!(text.contains(expected), "{text}");
    }
    assert!(Lab::empty().refusal(&["paper"]).contains("name its folder pipelines/paper"));
}
