//! Changes each key in turn. The stage that obeys it must get a new cache key, no earlier one may,
//! and a model's file must bring the setting back.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde_json::{Value, json};

use crate::lab::{Lab, fresh_stages, manifest_keys, sets};

const TAKES: usize = 18;
const FRAMES: usize = 120;

/// Each context is a whole study, as `--set` takes it.
const WHOLE: &[&str] = &["data.path=takes", "data.labels=labels.csv", "evaluate.repeats=1"];
const FIXED: &[&str] =
    &["data.train=takes/0*.csv", "data.test=takes/1[0-3].csv", "data.labels=labels.csv"];
const MATRIX: &[&str] =
    &["distance.import=both.npz", "distance.values=distance", "distance.variable=a"];
const ARRAYS: &[&str] = &["data.path=arrays", "data.variable=x"];
const NAMED: &[&str] = &[
    "data.path=named",
    "data.name={take}_{label}_{sensor}.csv",
    "data.align=stretch",
    "evaluate.repeats=1",
];
const SINE: &[&str] = &[
    "association={data='sine', patterns=40, sigma=1, components=3}",
    "association.methods=['kernel-pca', 'kernel-pca-reduced', 'ngpca']",
    "ngpca.steps=200",
    "evaluate.repeats=1",
];

struct Change {
    context: Vec<&'static str>,
    key: &'static str,
    value: Value,
    /// The first stage that must run again.
    stage: &'static str,
}

fn npz(arrays: &[(&str, Array2<f64>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, array) in arrays {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        array.write_npy(&mut archive).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Two hip markers, a knee and a heading. Even takes move slowly, and odd ones quickly.
fn lab() -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", "");
    let mut labels = "id,label,site\n".to_owned();
    let mut spans = "recording,start_time,end_time\n".to_owned();
    for take in 0..TAKES {
        let mut text = "time,lhip.x (mm),lhip.y (mm),lhip.z (mm),rhip.x (mm),rhip.y (mm),rhip.z (mm),knee,yaw\n".to_owned();
        for frame in 0..FRAMES {
            let time = frame as f64 / 50.0;
            let wave = |channel: usize| {
                let phase = 0.37 * (take * (channel + 1)) as f64;
                let pace = 12.0 * (1 + take % 2) as f64;
                format!(
                    "{:.4}",
                    100.0 * channel as f64 + (20 + take) as f64 * (pace * time + phase).sin()
                )
            };
            text += &format!("{},{}\n", time + 0.2, Vec::from_iter((0..8).map(wave)).join(","));
        }
        lab.write(&format!("takes/{take:02}.csv"), &text);
        for sensor in ["arm", "leg"] {
            lab.write(&format!("named/{take:02}_{}_{sensor}.csv", take % 2), &text);
        }
        let (_, bare) = text.split_once('\n').unwrap();
        lab.write(&format!("bare/{take:02}.csv"), bare);
        let values = |pace: f64| {
            Array2::from_shape_fn((20, 8), |(frame, channel)| {
                (pace * (frame * (1 + take % 2) + channel) as f64 + 0.1 * take as f64).sin()
            })
        };
        lab.write(
            &format!("arrays/{take:02}.npz"),
            npz(&[("x.npy", values(0.3)), ("y.npy", values(0.4))]),
        );
        let rows = values(0.3)
            .rows()
            .into_iter()
            .enumerate()
            .map(|(frame, row)| format!("{},0,{},{}\n", frame + 1, row[0], row[1]))
            .collect::<String>();
        let section =
            |name| format!("{name}\n50\n,,Knee,Hip\nFrame,Sub Frame,RX,RX\n,,deg,deg\n{rows}\n");
        lab.write(&format!("vicon/{take:02}.csv"), section("Joints") + &section("Segments"));
        labels += &format!("{take:02},{},site {}\n", ["slow", "quick"][take % 2], take / 6);
        spans += &format!("{take:02},0.4,1.6\n");
    }
    lab.write("labels.csv", &labels);
    lab.write("swapped.csv", labels.replace("00,slow", "00,quick"));
    lab.write("three.csv", labels.replace("quick,site 0", "other,site 0"));
    lab.write("spans.csv", &spans);
    lab.write(
        "bare-spans.csv",
        String::from_iter((0..TAKES).map(|take| format!("{take:02},10,60,90\n"))),
    );
    lab.write("longer.csv", spans.replace("1.6", "1.8"));

    let matrices = [("a.npy", 1.0), ("b.npy", 0.5)].map(|(name, power)| {
        let matrix =
            Array2::from_shape_fn((TAKES, TAKES), |(a, b)| (a.abs_diff(b) as f64).powf(power));
        matrix.write_npy(std::fs::File::create(lab.path(name)).unwrap()).unwrap();
        (name, matrix)
    });
    lab.write("both.npz", npz(&matrices));
    lab.text(&[&["export", "study.toml", "model", "warm.nnksc"], &sets(WHOLE)[..]].concat());
    lab
}

fn changes() -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add = |contexts: &[&[&'static str]], stage, values: &[(&'static str, Value)]| {
        let change = |(key, value)| Change { context: contexts.concat(), key, value, stage };
        changes.extend(values.iter().cloned().map(change));
    };
    add(
        &[WHOLE],
        "ingest",
        &[
            ("data.path", json!("takes/[01][0-7].csv")),
            ("data.rate", json!(25.0)),
            ("data.rates.0*", json!(60.0)),
            ("data.format", json!("csv")),
            ("data.id", json!(false)),
            ("data.name", json!("{take}.csv")),
            ("prepare.channels", json!(["knee", "yaw"])),
            ("prepare.exclude", json!(["knee"])),
            ("prepare.angles", json!(["knee"])),
            ("prepare.positions", json!(["*hip"])),
            ("prepare.max_gap", json!("0.5 s")),
            ("prepare.long_gaps", json!("drop")),
            ("prepare.units", json!(["cm"])),
            ("prepare.rate", json!(40.0)),
            ("prepare.smooth", json!(6.0)),
            ("prepare.differentiate", json!(1)),
        ],
    );
    add(&[WHOLE], "ingest", &[("data.confidence", json!(0.9))]);
    add(&[WHOLE, &["data.path=vicon"]], "ingest", &[("data.section", json!("Segments"))]);
    add(
        &[WHOLE, ARRAYS],
        "ingest",
        &[("data.variable", json!(["y"])), ("data.axes", json!(["channel", "frame"]))],
    );
    add(
        &[WHOLE, &["data.path=bare", "data.columns=['_', '...']"]],
        "ingest",
        &[("data.columns", json!(["time", "..."])), ("data.rows_per_frame", json!(2))],
    );
    add(
        &[NAMED],
        "ingest",
        &[("data.align", json!("clock")), ("data.sensors.leg.format", json!("csv"))],
    );
    add(&[WHOLE, &["data.group=site"]], "ingest", &[("evaluate.test_groups", json!(["site 1"]))]);
    add(
        &[WHOLE, &["prepare.positions=*hip"]],
        "ingest",
        &[
            ("prepare.skeleton", json!("angles")),
            ("prepare.root", json!("keep")),
            ("prepare.up", json!("z")),
            ("prepare.heading", json!(["rhip", "lhip"])),
        ],
    );
    add(
        &[FIXED],
        "ingest",
        &[("data.train", json!("takes/0[0-7].csv")), ("data.test", json!("takes/1*.csv"))],
    );
    add(
        &[MATRIX],
        "ingest",
        &[("distance.values", json!("squared")), ("distance.variable", json!("b"))],
    );
    add(
        &[&["distance.import=a.npy", "distance.values=distance"]],
        "ingest",
        &[("distance.import", json!("b.npy"))],
    );

    add(&[WHOLE], "segment", &[("segment.by", json!("window"))]);
    add(
        &[WHOLE, &["segment.table=spans.csv"]],
        "segment",
        &[("segment.table", json!("longer.csv")), ("segment.clock", json!("start"))],
    );
    add(
        &[
            WHOLE,
            &[
                "segment.table=bare-spans.csv",
                "segment.columns=['recording', 'start_frame', 'end_frame', '_']",
            ],
        ],
        "segment",
        &[("segment.columns", json!(["recording", "start_frame", "_", "end_frame"]))],
    );
    add(
        &[WHOLE, &["segment.by=window"]],
        "segment",
        &[("segment.length", json!("40 frames")), ("segment.step", json!(0.5))],
    );
    add(
        &[WHOLE, &["segment.by=cycles"]],
        "segment",
        &[("segment.period", json!("0.5 s")), ("segment.otherwise", json!("window"))],
    );

    add(
        &[WHOLE],
        "distance",
        &[
            ("preset", json!("paper")),
            ("distance.views", json!(["integral-band"])),
            ("distance.normalize", json!("centred")),
            ("distance.warping", json!("independent")),
            ("distance.radius", json!("10%")),
            ("distance.precision", json!("f64")),
        ],
    );

    add(
        &[WHOLE],
        "split",
        &[
            ("data.labels", json!("swapped.csv")),
            ("data.rename.slow", json!("calm")),
            ("data.group", json!(false)),
            ("segment.per_label", json!(7)),
            ("evaluate.repeats", json!(2)),
            ("evaluate.seed", json!(1)),
            ("evaluate.folds", json!(3)),
        ],
    );
    add(
        &[WHOLE, &["data.labels=three.csv"]],
        "split",
        &[("segment.labels", json!(["slow", "quick"]))],
    );

    add(&[WHOLE], "gram", &[("gram.sigma", json!(5.0)), ("gram.sigma_scale", json!(2.0))]);
    add(&[WHOLE, &["evaluate.folds=3"]], "gram", &[("gram.landmarks", json!(10))]);
    add(
        &[WHOLE, &["distance.views=['zscore', 'centred']"]],
        "gram",
        &[("distance.weights", json!([1.0, 3.0]))],
    );

    add(
        &[WHOLE],
        "train",
        &[
            ("model.alpha", json!(0.5)),
            ("model.beta", json!(2.0)),
            ("model.sparsity", json!(1)),
            ("model.min_gain", json!(0.2)),
            ("model.atom_share", json!(1.0)),
            ("model.atoms_per_class", json!(1)),
            ("model.lambda", json!(0.3)),
            ("model.shrink_own_class", json!(true)),
            ("model.max_iterations", json!(1)),
            ("model.start", json!("samples")),
            ("model.warm_start", json!("warm.nnksc")),
            ("model.restarts", json!(2)),
            ("model.label_rule", json!("nearest-one")),
        ],
    );
    add(
        &[WHOLE, &["model.warm_start=warm.nnksc"]],
        "train",
        &[("model.warm_classes", json!(["slow"]))],
    );
    add(
        &[WHOLE, &["data.labels=false", "data.path=takes/*.csv"]],
        "train",
        &[("model.atoms", json!(2))],
    );

    add(
        &[WHOLE],
        "evaluate",
        &[("evaluate.baselines", json!("all")), ("evaluate.permutations", json!(9))],
    );
    add(&[WHOLE, &["segment.table=spans.csv"]], "evaluate", &[("evaluate.timeline", json!(true))]);
    add(
        &[WHOLE, &["segment.table=spans.csv", "evaluate.timeline=true"]],
        "evaluate",
        &[("segment.unlabelled", json!("unknown"))],
    );
    add(
        &[WHOLE, &["evaluate.baselines=all"]],
        "evaluate",
        &[
            ("baselines.neighbours", json!(1)),
            ("baselines.svm_c", json!(2.0)),
            ("baselines.damping", json!(0.7)),
            ("baselines.max_iterations", json!(5)),
        ],
    );

    add(
        &[SINE],
        "ingest",
        &[("association.data", json!("vortex")), ("association.patterns", json!(50))],
    );
    add(
        &[SINE],
        "train",
        &[
            ("association.methods", json!(["nearest"])),
            ("association.scale", json!(true)),
            ("association.kernel", json!("inverse-multiquadric")),
            ("association.sigma", json!(2.0)),
            ("association.components", json!(4)),
            ("association.solver", json!("power")),
            ("reduced.centres", json!(6)),
            ("reduced.by", json!("kmeans")),
            ("reduced.iterations", json!(7)),
            ("ngpca.units", json!(3)),
            ("ngpca.components", json!(1)),
            ("ngpca.steps", json!(300)),
            ("ngpca.rho", json!([2.0, 0.1])),
            ("ngpca.epsilon", json!([0.4, 0.1])),
        ],
    );
    add(&[SINE], "evaluate", &[("association.start", json!("zero"))]);
    changes
}

impl Change {
    fn assignment(&self) -> String {
        format!("{}={}", self.key, self.value)
    }

    /// The arguments of a command on the changed study.
    fn call<'a>(&self, command: &[&'a str], assignment: &'a str) -> Vec<&'a str> {
        [command, &sets(&self.context), &["--set", assignment]].concat()
    }
}

#[test]
fn every_key_is_tried() {
    // These name a file, a column or events that only other kinds of data have. A skeleton's bytes
    // are hashed with its recordings, and the spans that events mark are hashed as a table's are.
    let tried_elsewhere = ["data.skeleton", "segment.events", "association.columns"];
    let tried = changes().into_iter().map(|change| change.key).chain(tried_elsewhere);
    // A key in a table of the user's own names stands for that table.
    let tried: BTreeSet<_> =
        tried.map(|key| Vec::from_iter(key.split('.').take(2)).join(".")).collect();
    assert_eq!(tried, manifest_keys().into_iter().collect());
}

#[test]
fn a_changed_key_runs_its_own_stage_again_and_no_earlier_one() {
    let lab = lab();
    let mut caches = BTreeMap::new();
    for change in changes() {
        let number = caches.len();
        let cache = caches.entry(change.context.clone()).or_insert_with(|| {
            let cache = format!("cache {number}");
            lab.run(&[&sets(&change.context)[..], &["--artifacts", &cache]].concat());
            cache
        });
        let plan = ["plan", "study.toml", "--artifacts", cache];
        let unchanged = lab.json(&[&plan[..], &sets(&change.context)].concat());
        assert_eq!(fresh_stages(&unchanged), "", "{:?}", change.context);
        let planned = lab.json(&change.call(&plan, &change.assignment()));
        assert_eq!(fresh_stages(&planned).split(' ').next(), Some(change.stage), "{}", change.key);
    }
}

#[test]
fn the_way_that_a_value_is_written_changes_no_key() {
    let lab = lab();
    let first =
        ["segment.by=window", "segment.length=1 s", "prepare.smooth=6", "prepare.channels=k*"];
    lab.run(&sets(&[WHOLE, &first].concat()));
    let second = [
        "segment={by='Window', length='1000 ms', step='none'}",
        "prepare={smooth=6.0, channels=['k*'], root='remove', differentiate=false}",
        "model.lambda=0.1",
    ];
    assert_eq!(fresh_stages(&lab.run(&sets(&[WHOLE, &second].concat()))), "");
}

#[test]
fn a_model_file_brings_every_setting_back() {
    let lab = lab();
    let of_recordings = |change: &Change| change.context.iter().any(|key| key.starts_with("data."));
    for change in changes().into_iter().filter(of_recordings) {
        let (key, assignment) = (change.key, change.assignment());
        lab.text(&change.call(&["export", "study.toml", "model", "m.nnksc"], &assignment));
        let is_not_kept =
            ["data.path", "data.train", "data.test", "segment.table", "evaluate.test_groups"];
        let is_about_input =
            ["ingest", "segment"].contains(&change.stage) || key.starts_with("data.rename");
        if is_about_input && !is_not_kept.contains(&key) {
            let inspected = lab.json(&["inspect", "m.nnksc"]);
            assert_eq!(inspected["models"][0]["settings"][key], change.value, "{key}");
        }

        // Whatever the model keeps of a setting, it must code each sample as the run did.
        lab.text(&change.call(&["export", "study.toml", "codes", "codes.csv"], &assignment));
        let mut keys = [&assignment[..]].into_iter().chain(change.context.iter().copied());
        let table = keys.find(|key| key.starts_with("segment.table"));
        let mut folders = change.context.iter().filter_map(|key| key.strip_prefix("data.path="));
        let folder = folders.next_back().unwrap_or("takes");
        let predicted =
            lab.json(&[&["predict", "m.nnksc", folder], &sets(table.as_slice())[..]].concat());
        let predictions = predicted["predictions"].as_array().unwrap();
        for row in lab.rows("codes.csv") {
            let prediction = predictions.iter().find(|prediction| prediction["id"] == row[0]);
            let prediction = prediction.unwrap_or_else(|| panic!("{key}: no {}", row[0]));
            assert_eq!(prediction["best_label"].as_str().unwrap_or_default(), row[3], "{key}");
            let residual: f64 = row[4].parse().unwrap();
            assert!((prediction["residual"].as_f64().unwrap() - residual).abs() < 1e-9, "{key}");
        }
    }
}
