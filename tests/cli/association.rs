//! The thesis's experiments, and `nnksc associate` on a user's table.

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::lab::{Lab, column, fresh_stages, shipped};

fn experiment(lab: &Lab, command: &str, name: &str, more: &[&str]) -> Value {
    lab.json(&[&[command, &shipped(&format!("pipelines/association/{name}.toml"))], more].concat())
}

#[track_caller]
fn score<'a>(report: &'a Value, method: &str, name: &str) -> &'a Value {
    &report["results"].as_array().unwrap().iter().find(|row| row["method"] == method).unwrap()[name]
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_planar_experiments_reach_the_thesiss_figures() {
    let lab = Lab::empty();
    let [ring, vortex, sine] =
        ["ring-line-square", "vortex", "sine"].map(|name| experiment(&lab, "run", name, &[]));
    assert!((number(score(&ring, "kernel-pca", "explained")) - 0.945).abs() <= 0.003);
    for (report, full, reduced) in [(&ring, 0.95, 0.92), (&vortex, 0.87, 0.87)] {
        assert!(number(score(report, "kernel-pca", "quality")) >= full, "{report}");
        assert!(number(score(report, "kernel-pca-reduced", "quality")) >= reduced, "{report}");
    }
    for method in ["kernel-pca", "kernel-pca-reduced", "ngpca"] {
        assert!(number(score(&sine, method, "rms_error")) <= 0.04, "{sine}");
    }
    let again = experiment(&lab, "run", "sine", &[]);
    assert_eq!((fresh_stages(&again).as_str(), &again["results"]), ("", &sine["results"]));
    let alone = experiment(&lab, "run", "sine", &["--threads", "1", "--artifacts", "cold"]);
    assert_eq!(alone["results"], sine["results"]);
    let near = experiment(&lab, "run", "sine", &["--set", "association.start=near"]);
    assert_eq!(fresh_stages(&near), "evaluate");
}

#[test]
fn the_arm_is_recalled_as_well_as_in_the_thesis() {
    let methods = "association.methods=['kernel-pca-reduced', 'kernel-pca-chosen']";
    let report =
        experiment(&Lab::empty(), "run", "arm", &["--set", methods, "--set", "evaluate.repeats=1"]);
    for (method, limits) in
        [("kernel-pca-reduced", [70.0, 75.0, 150.0]), ("kernel-pca-chosen", [35.0, 37.0, 75.0])]
    {
        let errors = score(&report, method, "position_error_mm");
        assert!((0..3).all(|task| number(&errors[task]) <= limits[task]), "{report}");
    }
}

#[test]
fn a_sweep_ranks_its_points_and_a_report_draws_the_fields() {
    let lab = Lab::empty();
    let few = ["--set", "evaluate.repeats=1", "--set", "association.patterns=300"];
    let sweep = experiment(
        &lab,
        "sweep",
        "vortex",
        &[&few[..], &["--set", "association.methods=kernel-pca"]].concat(),
    );
    let qualities = Vec::from_iter(column(&sweep["results"], "quality").iter().map(number));
    assert!(qualities.len() == 16 && qualities.is_sorted_by(|a, b| a >= b), "{qualities:?}");
    experiment(&lab, "report", "sine", &[&few[..], &["--out", "page.html"]].concat());
    assert!(lab.read("page.html").contains("Each ellipse is a unit"));
    let stray =
        lab.refusal(&["run", &shipped("pipelines/association/sine.toml"), "--set", "gram.sigma=1"]);
    assert!(stray.contains("association.sigma"), "{stray}");
}

/// A saddle, in columns of unlike units, with a constant column and every row twice.
fn fitted(more: &[&str]) -> Lab {
    let lab = Lab::empty();
    let mut random = Seed(0).generator();
    let rows = (0..300).map(|row| {
        let [a, b] = [(); 2].map(|()| random.random_range(-1.0..1.0));
        format!("take {row},{a},{},{},7\n", 500.0 + 100.0 * b, a * b).repeat(2)
    });
    lab.write("table.csv", rows.fold("name,a,b,c,k\n".to_owned(), |text, row| text + &row));
    lab.text(&[&["associate", "fit", "table.csv", "--out", "m.nnksc"], more].concat());
    lab
}

#[test]
fn each_row_is_completed_from_its_own_cells() {
    for (method, within) in [("kernel-pca", 0.01), ("kernel-pca-reduced", 0.05), ("ngpca", 0.1)] {
        let lab = fitted(&["--method", method]);
        lab.write("asked.csv", "c,name,b,a\n,first,550,0.5\n-0.4,second,420,\n");
        let rows = lab.json(&["associate", "recall", "m.nnksc", "asked.csv"])["rows"].take();
        assert!((number(&rows[0]["c"]) - 0.25).abs() < within, "{method} {rows}");
        assert!((number(&rows[1]["a"]) - 0.5).abs() < within, "{method} {rows}");
        assert!((number(&rows[1]["k"]) - 7.0).abs() < 1e-6, "{method} {rows}");
        assert_eq!((&rows[1]["c"], &rows[1]["name"]), (&json!(-0.4), &json!("second")));
    }
}

#[test]
fn a_row_off_the_sheet_outranks_every_known_one() {
    let lab = fitted(&[]);
    lab.write("asked.csv", "a,b,c,k\n0.2,510,0.02,7\n0.2,510,0.5,7\n");
    let rows = lab.json(&["associate", "score", "m.nnksc", "asked.csv"])["rows"].take();
    assert!(number(&rows[0]["rank"]) < 1.0 && rows[1]["rank"] == 1.0, "{rows}");
    lab.write("asked.csv", "a,b,c,k\n0.2,510,0.02,7\n-0.5,550,-0.25,7\n");
    let errors = &lab.json(&["associate", "quality", "m.nnksc", "asked.csv"])["columns"][2];
    assert!(number(&errors["recall"]) < number(&errors["nearest"]), "{errors}");
}

#[test]
fn bad_tables_are_refused_with_their_place() {
    let lab = fitted(&["--sigma", "30", "-q", "5"]);
    for (task, table, message) in [
        ("recall", "a,b\n1,2\n,\n3,4\n", "line 3: nothing is given"),
        ("recall", "name,a,b\nx,1,2\ny,,\n", "line 3: nothing is given"),
        ("recall", "a,b\n1,2\n3,four\n", "line 3, column \"b\": \"four\" is not a number"),
        ("recall", "a,z\n1,2\n", "does not know \"z\""),
        ("score", "a,b,c,k\n1,2,,7\n", "line 2: \"c\" is missing"),
    ] {
        lab.write("bad.csv", table);
        let refusal = lab.refusal(&["associate", task, "m.nnksc", "bad.csv"]);
        assert!(refusal.contains("bad.csv") && refusal.contains(message), "{refusal}");
    }
    assert!(lab.refusal(&["associate", "fit", "table.csv", "-q", "400"]).contains("hold only"));
    assert!(
        lab.refusal(&["associate", "fit", "table.csv", "--columns", "a,y"])
            .contains("no column \"y\"")
    );
    assert!(lab.refusal(&["predict", "m.nnksc", "table.csv"]).contains("not an nnksc model"));
}

/// Two rigid parts on a hinge, which move through the room.
fn hinged(frame: usize) -> Vec<[f64; 3]> {
    let time = frame as f64 / 50.0;
    let (sine, cosine) = (4.0 * time).sin().sin_cos();
    let shift = 300.0 * time;
    let fixed = [[0.0, 0.0, 0.0], [-200.0, 0.0, 0.0], [-100.0, 80.0, 0.0], [-50.0, 0.0, 60.0]];
    let turned =
        [(300.0, 0.0), (150.0, 40.0)].map(|(along, up)| [along * cosine, along * sine, up]);
    fixed
        .into_iter()
        .chain(turned)
        .map(|[x, y, z]| [x + shift, y + 50.0 * (3.0 * time).cos(), z + 900.0])
        .collect()
}

#[test]
fn a_marker_that_is_hidden_for_a_second_is_recalled() {
    let lab = Lab::empty();
    let gap = 100..150;
    let names = (1..=6).map(|marker| format!("\tm{marker}\t\t")).collect::<String>();
    let axes =
        (1..=6).map(|marker| format!("\tX{marker}\tY{marker}\tZ{marker}")).collect::<String>();
    let mut text = format!(
        "PathFileType\t4\t(X/Y/Z)\ttake.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n50\t50\t300\t6\tmm\nFrame#\tTime{names}\n\t{axes}\n\n"
    );
    for frame in 0..300 {
        let cells = hinged(frame).into_iter().enumerate().map(|(marker, [x, y, z])| {
            if marker == 4 && gap.contains(&frame) {
                "\t\t\t".to_owned()
            } else {
                format!("\t{x}\t{y}\t{z}")
            }
        });
        text += &format!("{}\t{}{}\n", frame + 1, frame as f64 / 50.0, cells.collect::<String>());
    }
    lab.write("take.trc", text);
    let fill = ["associate", "fill", "take.trc", "--out", "filled.csv"];
    lab.write("filled.csv", "time,other.x\n0,1\n");
    assert!(lab.refusal(&fill).contains("--overwrite"));
    lab.text(&[&fill[..], &["--overwrite"]].concat());
    lab.append("filled.csv", "a stale row\n");
    assert!(lab.json(&fill)["steps"].is_array());
    let rows = lab.rows("filled.csv");
    for (frame, axis) in gap.flat_map(|frame| [0, 1, 2].map(|axis| (frame, axis))) {
        let found: f64 = rows[frame][13 + axis].parse().unwrap();
        assert!((found - hinged(frame)[4][axis]).abs() < 2.0, "{frame} {found}");
    }
    lab.write("study.toml", "data.path = 'take.trc'\n");
    let warnings = |more: &[&str]| {
        let output = lab.call(&[&["run", "study.toml", "--until", "ingest"], more].concat());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(!warnings(&[]).contains("m5"));
    assert!(warnings(&["--set", "prepare.long_gaps=drop"]).contains("m5"));
}
