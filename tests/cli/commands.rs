use ndarray::array;
use serde_json::json;

use crate::lab::{Lab, figure, fresh_stages};

#[test]
fn run_prints_a_table_and_nothing_on_stderr() {
    let output = Lab::with_takes(24).call(&["run", "study.toml"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with("24 recordings, ") && text.contains("Columns that are not channels: time"),
        "{text}"
    );
    assert!(
        text.lines().any(|line| line.starts_with("lc-nnksc") && line.contains(" to 100.0%")),
        "{text}"
    );
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
fn plan_gives_reasons_and_writes_nothing() {
    let lab = Lab::with_takes(12);
    assert!(lab.text(&["plan", "study.toml"]).contains("66 pairs to compute"));
    assert!(!lab.path("artifacts").exists());
    lab.run(&[]);
    assert!(lab.text(&["plan", "study.toml"]).contains("Nothing to compute"));
    for (change, stage, reason) in [
        ("model.sparsity=2", 5, "model.sparsity: 4 → 2"),
        ("model.alpha=0.9", 5, "model.alpha: 1 → 0.9"),
        ("model.atoms_per_class=1", 5, "model.atoms_per_class: 2 → 1"),
        ("model.sparsity=2", 6, "follows train"),
        ("distance.radius=5", 2, "distance.radius: none → 5: 66 pairs"),
    ] {
        assert_eq!(
            lab.json(&["plan", "study.toml", "--set", change])["stages"][stage]["reason"],
            reason
        );
    }
}

#[test]
fn plan_states_the_size_of_a_huge_job() {
    let lab = Lab::empty();
    let lines: String = (0..100_000).map(|i| format!("{i},1:{}\n", i % 2)).collect();
    lab.write("many.ts", format!("@classLabel true 0 1\n@data\n{lines}"));
    lab.write("study.toml", "data.path = 'many.ts'");
    assert!(lab.json(&["plan", "study.toml"])["pairs"].as_u64().unwrap() < 400_000_000);
    let plan = lab.json(&["plan", "study.toml", "--set", "preset=paper"]);
    assert_eq!(plan["pairs"], 4_999_950_000u64);
    assert!(
        plan["memory_bytes"].as_f64().unwrap() > 4e10
            && plan["disk_bytes"].as_f64().unwrap() > 4e10
    );
}

#[test]
fn thousands_of_files_are_read_on_several_threads() {
    let lab = Lab::with_takes(6000);
    for threads in ["2", "16"] {
        let plan = lab.json(&["plan", "study.toml", "--threads", threads]);
        assert_eq!(plan["data"]["recordings"], 6000);
    }
}

#[test]
fn distances_are_d_in_input_order_with_train_before_test() {
    let lab = Lab::empty();
    for (name, text) in [("z.csv", "0\n0"), ("a.csv", "3\n4"), ("b.csv", "0\n0")] {
        lab.write(name, text);
    }
    lab.write(
        "study.toml",
        "[data]\ntrain = 'z.csv'\ntest = '[ab].csv'\n[distance]\nnormalize = 'none'",
    );
    assert_eq!(
        lab.matrix("distances", &[]),
        array![[0.0, 5.0, 0.0], [5.0, 0.0, 5.0], [0.0, 5.0, 0.0]]
    );
    lab.text(&["export", "study.toml", "distances", "out.csv"]);
    assert_eq!(lab.read("out.csv"), "id,z,a,b\nz,0.0,5.0,0.0\na,5.0,0.0,5.0\nb,0.0,5.0,0.0\n");
    lab.text(&["export", "study.toml", "segments", "segments.csv"]);
    assert_eq!(
        lab.read("segments.csv"),
        "recording,start_frame,end_frame,label\nz,1,2,\na,1,2,\nb,1,2,\n"
    );
}

/// Rebuilds the residuals from the exported Gram matrix, atoms and codes.
#[test]
fn the_exports_agree_with_each_other_and_with_the_run() {
    let lab = Lab::with_takes(24);
    lab.edit("study.toml", "repeats = 2", "repeats = 1");
    for what in ["model", "codes", "results"] {
        lab.text(&["export", "study.toml", what, &format!("{what}.csv")]);
        lab.text(&["export", "study.toml", what, "out.parquet", "--overwrite"]);
        assert!(std::fs::read(lab.path("out.parquet")).unwrap().starts_with(b"PAR1"));
    }
    let report = lab.run(&[]);
    assert_eq!(fresh_stages(&report), "");
    let gram = lab.matrix("gram", &[]);
    let weights = lab.matrix("codes", &[]);
    let model = lab.rows("model.csv");
    let codes = lab.rows("codes.csv");
    let in_role =
        |role: &'static str| codes.iter().enumerate().filter(move |(_, code)| code[1] == role);
    let number = |text: &str| text.parse::<f64>().unwrap();

    let mut atoms = ndarray::Array2::<f64>::zeros((gram.nrows(), weights.ncols()));
    for row in &model {
        let sample = in_role("train").position(|(_, code)| code[0] == row[2]).unwrap();
        atoms[[sample, number(&row[0]) as usize - 1]] = number(&row[4]);
    }
    for (position, (sample, code)) in in_role("train").enumerate() {
        let mix = atoms.dot(&weights.row(sample));
        let residual = 1.0 - 2.0 * gram.row(position).dot(&mix) + mix.dot(&gram.dot(&mix));
        assert!((residual.max(0.0) - number(&code[4])).abs() < 1e-9);
    }
    let residuals: Vec<_> = in_role("test").map(|(_, code)| number(&code[4])).collect();
    let error = residuals.iter().sum::<f64>() / residuals.len() as f64;
    assert!((error - figure(&report, "reconstruction_error")).abs() < 1e-12);
    assert!(in_role("test").all(|(_, code)| code[2] == code[3]));

    assert!(lab.read("results.csv").starts_with("method,splits,accuracy,"));
    lab.text(&["export", "study.toml", "results", "out.json"]);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&lab.read("out.json")).unwrap(),
        report["results"]
    );
}

#[test]
fn users_text_stays_text() {
    let lab = Lab::with_takes(9);
    lab.edit("labels.csv", "circle", "=1+1");
    lab.edit("labels.csv", "shake", "-1");
    lab.edit("labels.csv", "wave", "\"a, \"\"b\"\" c\"");
    lab.text(&["export", "study.toml", "segments", "out.csv"]);
    let text = lab.read("out.csv");
    let labels: Vec<_> =
        text.lines().skip(1).take(3).map(|line| line.splitn(4, ',').last().unwrap()).collect();
    assert_eq!(labels, ["'=1+1", "-1", "\"a, \"\"b\"\" c\""]);

    lab.write("odd.csv", "x\u{1b}[2J,y\n1,2");
    assert!(lab.text(&["inspect", "odd.csv"]).contains("x\\u{1b}[2J"));
}

#[test]
fn inspect_describes_a_file_as_it_is() {
    let lab = Lab::empty();
    lab.write("take.csv", "Time (s),z,a\n0,1.5,\n0.01,-2,7\n0.02,NaN,9\n");
    let expected = json!([{
        "id": "take", "frames": 3, "channels": ["z", "a"], "rate": 100.0, "label": null,
        "min": [-2.0, 7.0], "max": [1.5, 9.0], "gaps": [1, 1], "other_columns": ["Time (s)"],
        "units": [null, null], "start_time": 0.0, "other_sections": [], "events": [], "dialect": null,
        "columns": [
            {"name": "z", "role": "quantity"},
            {"name": "a", "role": "quantity"},
            {"name": "Time (s)", "role": "clock"},
        ],
    }]);
    assert_eq!(lab.json(&["inspect", "take.csv"])["recordings"], expected);
}
