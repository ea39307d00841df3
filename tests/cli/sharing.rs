use serde_json::{Value, json};

use crate::lab::{Lab, of_a_newer_format, pairs_computed};

const SETTINGS: &str = "[model]\nrestarts = 3\n[evaluate]\nrepeats = 2\nbaselines = 'knn'\n";

/// A study with duplicates, groups and its own DTW settings, and a manifest for a colleague.
fn lab() -> Lab {
    let lab = Lab::with_takes(0);
    lab.set_takes((0..34).chain(0..2));
    let rows = lab
        .rows("labels.csv")
        .into_iter()
        .zip(0..)
        .map(|(row, take)| format!("{},P{}\n", row.join(","), take / 6));
    lab.write("labels.csv", format!("id,label,dancer\n{}", rows.collect::<String>()));
    let data = "[data]\npath = 'takes'\nlabels = 'labels.csv'\ngroup = 'dancer'\n";
    lab.write(
        "study.toml",
        format!("{data}{SETTINGS}[distance]\nradius = 4\nwarping = 'independent'"),
    );
    lab.write("colleague.toml", format!("{SETTINGS}[distance]\nimport = 'shared.parquet'\n"));
    lab.text(&["export", "study.toml", "distances", "shared.parquet"]);
    lab
}

fn as_colleague(lab: &Lab, more: &[&str]) -> Value {
    lab.json(&[&["run", "colleague.toml", "--artifacts", "theirs"], more].concat())
}

#[test]
fn a_colleague_with_the_file_alone_gets_the_same_results() {
    let lab = lab();
    let fixed = ["--set=data.train=takes/0*.csv", "--set=data.test=takes/[23]*.csv"];
    for more in [
        &[][..],
        &["--set=data.group=false"],
        &["--set=data.labels=false", "--set=data.group=false", "--set=evaluate.baselines=none"],
        &fixed,
    ] {
        lab.text(&[&["export", "study.toml", "distances", "shared.parquet"], more].concat());
        let unlabelled = &more[more.len().min(2)..];
        let ours = lab.run(more);
        let theirs = as_colleague(&lab, unlabelled);
        assert_eq!(
            (&theirs["results"], pairs_computed(&theirs)),
            (&ours["results"], 0),
            "{more:?}"
        );
        assert_eq!(theirs["data"]["groups"], ours["data"]["groups"]);
    }
}

#[test]
fn a_colleague_may_relabel_and_pass_the_file_on() {
    let lab = lab();
    lab.edit("labels.csv", "shake", "wave");
    assert_eq!(
        as_colleague(&lab, &["--set", "data.labels=labels.csv"])["results"],
        lab.run(&[])["results"]
    );
    lab.text(&["export", "colleague.toml", "distances", "again.parquet"]);
    assert_eq!(
        std::fs::read(lab.path("again.parquet")).unwrap(),
        std::fs::read(lab.path("shared.parquet")).unwrap()
    );
}

#[test]
fn the_file_serves_its_pairs_under_its_own_settings_and_the_rest_are_computed() {
    let lab = lab();
    lab.set_takes((4..39).rev());
    lab.write(
        "colleague.toml",
        format!(
            "preset = 'paper'\n{}[data]\npath = 'takes'\n",
            lab.read("colleague.toml").replace("baselines = 'knn'\n", "")
        ),
    );
    let plan = lab.json(&["plan", "colleague.toml", "--artifacts", "theirs"]);
    assert_eq!(plan["stages"][2]["reason"], "5 new recordings: 160 pairs");
    assert_eq!(pairs_computed(&as_colleague(&lab, &["--set", "distance.radius=4"])), 160);
    assert_eq!(pairs_computed(&as_colleague(&lab, &[])), 0);

    lab.text(&["export", "colleague.toml", "distances", "theirs.npy", "--artifacts", "theirs"]);
    let theirs: ndarray::Array2<f64> = ndarray_npy::read_npy(lab.path("theirs.npy")).unwrap();
    assert_eq!(theirs, lab.matrix("distances", &["--artifacts", "cold"]));
}

#[test]
fn a_key_that_differs_from_the_file_is_refused_with_the_difference() {
    let lab = lab();
    for (change, expected) in [
        ("distance.radius=none", "distance.radius is none here, but 4 in shared.parquet"),
        (
            "distance.normalize=zscore",
            "distance.normalize is zscore here, but none in shared.parquet",
        ),
        ("distance.values=squared", "shared.parquet holds distances, not their squares"),
    ] {
        for data in ["data.labels=true", "data.path=takes"] {
            let message = lab.refusal(&["run", "colleague.toml", "--set", change, "--set", data]);
            assert!(message.contains(expected), "{message}");
        }
    }
}

#[test]
fn a_file_that_is_cut_changed_or_newer_is_refused() {
    let lab = lab();
    let whole = std::fs::read(lab.path("shared.parquet")).unwrap();
    let mut changed = whole.clone();
    changed[whole.len() / 2] ^= 1;
    let (_, tile) = lab.artifacts("artifacts/distance").pop_first().unwrap();
    for (bytes, expected) in [
        (whole[..whole.len() / 2].to_vec(), "this Parquet file is damaged: its end is missing"),
        (changed, "it is damaged, or has been edited"),
        (
            of_a_newer_format(&whole),
            "it is in format version 4, and this nnksc reads up to version 2",
        ),
        (tile, "this is a file of the cache"),
    ] {
        lab.write("shared.parquet", bytes);
        let message = lab.refusal(&["run", "colleague.toml"]);
        assert!(message.contains(&format!("shared.parquet: {expected}")), "{message}");
    }
}

#[test]
fn inspect_describes_the_file() {
    let lab = lab();
    let matrix = &lab.json(&["inspect", "shared.parquet"])["matrices"][0];
    assert_eq!(matrix["labels"], json!({"circle": 13, "shake": 12, "wave": 11}));
    assert_eq!(
        (&matrix["settings"]["distance.radius"], &matrix["groups"]["P5"]),
        (&json!("4"), &json!(6))
    );
    assert!(
        lab.text(&["inspect", "shared.parquet"])
            .contains("normalize = none, radius = 4, warping = independent")
    );
}

#[test]
fn merging_tiles_never_drops_a_pair_because_a_file_serves_it_today() {
    let lab = lab();
    let grow = |count: usize, more: &[&str]| {
        lab.set_takes(0..count);
        pairs_computed(&lab.run(&[&["--until=distance", "--artifacts=theirs"], more].concat()))
    };
    (10..=14).for_each(|count| assert!(grow(count, &[]) > 0));
    (35..=50).for_each(|count| assert!(grow(count, &["--set=distance.import=shared.parquet"]) > 0));
    assert!(lab.artifacts("theirs/distance").len() < 25);
    assert_eq!(grow(14, &[]), 0);
}
