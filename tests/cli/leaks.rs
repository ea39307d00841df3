use serde_json::Value;

use crate::lab::{Lab, column, figure, fresh_stages, take};

/// All that must not depend on the test recordings.
#[derive(PartialEq)]
struct Learned {
    /// The files of the split, gram and train stages.
    stored: [Vec<Vec<u8>>; 3],
    ranking: [Vec<Value>; 6],
    winners: Vec<Value>,
    /// Each baseline's codes for the recordings that are not altered.
    untouched: [Vec<Vec<String>>; 5],
}

/// The altered study runs in a cache of its own, so that a leak cannot hide behind a stale key.
#[test]
fn a_test_recording_and_its_label_change_no_trained_artifact_and_no_ranking() {
    let lab = Lab::with_takes(40);
    lab.edit(
        "study.toml",
        "path = \"takes\"",
        "train = \"takes/[0-2]*.csv\"\ntest = \"takes/3*.csv\"",
    );
    lab.append(
        "study.toml",
        "baselines = 'all'\n[sweep]\n'model.alpha' = [0, 1]\n'gram.sigma_scale' = [0.2, 1]",
    );
    let observe = |cache: &str| {
        let report = lab.json(&["sweep", "study.toml", "--artifacts", cache]);
        let stored = ["split", "gram", "train"]
            .map(|stage| lab.files(&format!("{cache}/{stage}")).into_values().collect::<Vec<_>>());
        let chosen = [
            "settings",
            "tune_accuracy",
            "tune_reconstruction_error",
            "atoms",
            "worst_sp",
            "worst_ds",
        ];
        let ranking = chosen.map(|name| column(&report["results"], name));
        let untouched = ["lc-kksvd", "knn", "kernel-kmeans", "affinity-propagation", "kernel-pca"]
            .map(|name| {
                lab.text(&[
                    "export",
                    "study.toml",
                    "codes",
                    "codes.csv",
                    "--baseline",
                    name,
                    "--artifacts",
                    cache,
                ]);
                lab.rows("codes.csv")[..35].to_vec()
            });
        let winners = column(&report["headline"], "winners");
        let learned = Learned { stored, ranking, winners, untouched };
        (learned, column(&report["results"], "accuracy"))
    };
    let (before, accuracy_before) = observe("before");
    assert_eq!(before.stored.each_ref().map(Vec::len), [1, 6, 8]);

    lab.write("takes/35.csv", take(35).replace(",0.", ",7."));
    lab.edit("labels.csv", "36,circle", "36,a class that training never saw");
    lab.edit("labels.csv", "37,shake", "37,wave");
    let (after, accuracy_after) = observe("after");
    assert!(after == before);
    assert!(accuracy_after.iter().zip(&accuracy_before).all(|(after, before)| after != before));

    let reused = lab.json(&["sweep", "study.toml", "--artifacts", "before"]);
    assert_eq!(fresh_stages(&reused), "ingest segment distance evaluate");
    assert_eq!(column(&reused["results"], "accuracy"), accuracy_after);
}

/// How one file of [`walk`] is written.
#[derive(Clone, Copy)]
struct Style {
    /// The greatest `yaw`. At 178 it fills a turn, as an angle that wraps would.
    yaw: f64,
    /// Whether the toe is hidden for longer than is bridged.
    hides_toe: bool,
    /// The unit of the markers, and its size in mm.
    unit: (&'static str, f64),
    rate: f64,
    /// It multiplies how much everything moves.
    vigour: f64,
}

const USUAL: Style =
    Style { yaw: 150.0, hides_toe: false, unit: ("mm", 1.0), rate: 60.0, vigour: 1.0 };
const MARKERS: [&str; 6] = ["LASI", "RASI", "LPSI", "RPSI", "HEEL", "TOE"];

/// Two seconds of a body that sways. In odd takes the foot lifts higher.
fn walk(take: usize, style: Style) -> String {
    let (unit, size) = style.unit;
    let names = MARKERS
        .iter()
        .flat_map(|name| ["x", "y", "z"].map(|axis| format!("{name}.{axis} ({unit})")));
    let mut text = format!("time,yaw,{}\n", Vec::from_iter(names).join(","));
    for frame in 0..(2.0 * style.rate) as usize {
        let time = frame as f64 / style.rate;
        let sway = style.vigour * (6.0 * time + 0.1 * take as f64).sin();
        let lift = (40.0 + 80.0 * (take % 2) as f64 + take as f64) * sway * sway;
        let points = [
            [100.0, 120.0, 900.0],
            [100.0, -120.0, 900.0],
            [-80.0, 50.0, 920.0],
            [-80.0, -50.0, 920.0],
            [200.0 * sway, 90.0, 50.0 + lift],
            [200.0 * sway + 180.0, 90.0, 30.0 + lift],
        ];
        let is_hidden =
            |marker: usize| style.hides_toe && marker == 5 && (0.7..1.0).contains(&time);
        let cells = points.iter().enumerate().flat_map(|(marker, point)| {
            point.map(|value| match is_hidden(marker) {
                true => String::new(),
                false => format!("{:.6}", (value + 10.0 * sway) / size),
            })
        });
        let yaw = style.yaw * (3.0 * time).sin();
        text += &format!("{time},{yaw:.3},{}\n", Vec::from_iter(cells).join(","));
    }
    text
}

/// A fixed split in which most files are for testing, so that they would win any vote.
fn lab_of_walks(test_style: Style) -> Lab {
    let lab = Lab::empty();
    lab.write(
        "study.toml",
        "data = { train = 'train', test = 'test' }\nprepare.positions = ['*SI', 'HEEL', 'TOE']",
    );
    for take in 0..18 {
        let (side, style) = if take < 8 { ("train", USUAL) } else { ("test", test_style) };
        lab.write(&format!("{side}/{}/{take}.csv", ["low", "high"][take % 2]), walk(take, style));
    }
    lab
}

#[test]
fn nothing_in_the_test_files_changes_the_model() {
    let model_of = |lab: &Lab| {
        lab.text(&["export", "study.toml", "model", "m.nnksc"]);
        lab.files("m.nnksc").into_values().next().unwrap()
    };
    let expected = model_of(&lab_of_walks(USUAL));
    for (change, style) in [
        ("values", Style { vigour: 1.1, ..USUAL }),
        ("angles", Style { yaw: 178.0, ..USUAL }),
        ("gaps", Style { hides_toe: true, ..USUAL }),
        ("units", Style { unit: ("m", 1000.0), ..USUAL }),
        ("rates", Style { rate: 200.0, ..USUAL }),
    ] {
        let lab = lab_of_walks(style);
        assert!(model_of(&lab) == expected, "{change}");
        assert_eq!(figure(&lab.run(&[]), "accuracy"), 1.0, "{change}");
    }
}
