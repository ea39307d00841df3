use std::fs;
use std::time::{Duration, SystemTime};

use nnksc_core::{Block, Distance};
use nnksc_store::{Name, SharedMatrix, Store};
use serde_json::{Value, json};

use crate::lab::{Lab, column, fresh_stages};

fn lab() -> Lab {
    let lab = Lab::with_takes(24);
    lab.run(&[]);
    lab
}

fn age(lab: &Lab, stage: &str, days: u64) {
    for path in lab.files(&format!("artifacts/{stage}")).keys() {
        let then = SystemTime::now() - Duration::from_secs(days * 86_400);
        fs::File::options().write(true).open(path).unwrap().set_modified(then).unwrap();
    }
}

fn stages_of(paths: &Value) -> String {
    let mut stages: Vec<_> = paths
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|path| path.as_str()?.split('/').next())
        .collect();
    stages.dedup();
    stages.join(" ")
}

#[test]
fn list_counts_the_files_and_the_pairs_of_each_setting() {
    let lab = lab();
    lab.run(&["--set", "distance.radius=2", "--until", "distance"]);
    let listing = lab.json(&["cache", "list"]);
    let stored = lab.artifacts("artifacts");
    assert_eq!(listing["bytes"], stored.values().map(Vec::len).sum::<usize>());
    assert_eq!(json!(column(&listing["shelves"], "pairs")[1..5]), json!([null, 276, 276, null]));
    assert!(lab.text(&["cache", "list"]).contains("276 pairs; normalize = none, radius = 2,"));
    assert!(Lab::empty().text(&["cache", "list"]).contains("empty"));
}

#[test]
fn verify_names_a_damaged_file_and_changes_nothing_unless_asked() {
    let lab = lab();
    let sound = lab.json(&["cache", "verify"]);
    assert_eq!((&sound["files"], &sound["pairs_recomputed"]), (&json!(10), &json!(200)));

    let (name, bytes) = lab.artifacts("artifacts").pop_last().unwrap();
    lab.write(&format!("artifacts/{name}"), &bytes[1..]);
    let before = lab.files("artifacts");
    let output = lab.call(&["cache", "verify"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("damaged: {name}")));
    assert_eq!(lab.files("artifacts"), before);

    lab.text(&["cache", "verify", "--repair"]);
    assert_eq!(lab.json(&["cache", "verify"])["files"], 9);
    assert!(
        lab.refusal(&["cache", "verify", "--artifacts", "artefacts"]).contains("no cache here")
    );
}

#[test]
fn verify_finds_wrong_distances_behind_a_right_digest_and_repair_undoes_them() {
    let lab = lab();
    let clean = lab.run(&["--artifacts", "clean"])["results"].take();
    lab.text(&["export", "study.toml", "distances", "shared.parquet"]);
    let shared = SharedMatrix::read(&lab.path("shared.parquet")).unwrap().unwrap();
    let contents: Vec<_> = shared.members.iter().flat_map(|member| member.content).collect();
    let squares = shared.distances[0].triangle().iter().map(|d| Distance(d * d)).collect();
    fs::remove_dir_all(lab.path("artifacts")).unwrap();
    let tiles = Store::for_looking(&lab.path("artifacts")).tiles(shared.about.dtw.unwrap());
    let wrong: Name =
        tiles.save(&contents, Block::Triangle((0..24).collect()), squares, None).unwrap().name;
    assert_eq!(lab.json(&["cache", "verify"])["tiles_without_recordings"], 1);
    assert_ne!(lab.run(&[])["results"], clean);

    assert_eq!(lab.call(&["cache", "verify"]).status.code(), Some(1));
    assert_eq!(lab.json(&["cache", "verify", "--repair"])["wrong"], json!([wrong.to_string()]));
    assert_eq!(lab.run(&[])["results"], clean);
}

#[test]
fn prune_by_size_takes_the_oldest_first_and_the_distances_last() {
    let lab = lab();
    for (stage, days) in
        ["evaluate", "train", "gram", "split", "segment", "ingest", "distance"].into_iter().zip(1..)
    {
        age(&lab, stage, days);
    }
    let before = lab.files("artifacts");
    let dry_run = lab.json(&["cache", "prune", "--max-size", "0", "--dry-run"]);
    assert_eq!(stages_of(&dry_run["removed"]), "ingest segment split gram train evaluate distance");
    assert_eq!(lab.files("artifacts"), before);

    let distances: usize = lab.artifacts("artifacts/distance").values().map(Vec::len).sum();
    let pruned = lab.json(&["cache", "prune", "--max-size", &format!("{distances} B")]);
    assert_eq!(pruned["kept_bytes"], distances);
    assert_eq!(fresh_stages(&lab.run(&[])), "ingest segment split gram train evaluate");
}

#[test]
fn prune_by_age_spares_what_has_been_used_since() {
    let lab = lab();
    lab.run(&["--set", "model.alpha=0.5"]);
    age(&lab, "", 40);
    lab.run(&[]);
    let pruned = lab.json(&["cache", "prune", "--older-than", "30d"]);
    assert_eq!(pruned["removed"].as_array().unwrap().len(), 4);
    assert_eq!(fresh_stages(&lab.run(&[])), "");
}

#[test]
fn prune_takes_leftovers_and_never_a_file_that_is_not_ours() {
    let lab = lab();
    let leftovers = ["gram/.partial-abc", &format!("train/{}.damaged", "0".repeat(32))];
    let others = ["README.md", "gram/notes.parquet", &format!("mine/{}.parquet", "0".repeat(32))];
    leftovers.iter().chain(&others).for_each(|name| lab.write(&format!("artifacts/{name}"), "x"));
    assert_eq!(lab.json(&["cache", "prune"])["removed"], json!(leftovers));
    assert_eq!(fresh_stages(&lab.run(&[])), "");
    lab.text(&["cache", "prune", "--max-size", "0"]);
    assert!(others.iter().all(|name| lab.path(&format!("artifacts/{name}")).exists()));
    assert_eq!(lab.json(&["cache", "list"])["files"], 0);
}
