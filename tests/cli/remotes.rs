use serde_json::Value;

use crate::lab::{Lab, MANIFEST, fresh_stages, of_a_newer_format, pairs_computed, take};

/// What any remote must do. `cache` runs `nnksc cache` with these arguments, and gives its JSON.
pub fn assert_round_trip(lab: &Lab, remote: &str, cache: impl Fn(&[&str]) -> Value) {
    let counts = |report: Value| ["files", "present"].map(|name| report[name].as_u64().unwrap());
    let clean = lab.run(&[])["results"].take();
    let pushed = cache(&["push", remote]);
    assert_eq!((pushed["withheld"].as_u64(), counts(pushed)), (Some(3), [7, 0]));
    assert_eq!(counts(cache(&["push", remote])), [0, 7]);

    assert_eq!(counts(cache(&["pull", remote, "--artifacts", "theirs"])), [7, 0]);
    assert_eq!(counts(cache(&["pull", remote, "--artifacts", "theirs"])), [0, 7]);
    let theirs = lab.run(&["--artifacts", "theirs"]);
    assert_eq!((fresh_stages(&theirs).as_str(), &theirs["results"]), ("ingest train", &clean));

    assert_eq!(counts(cache(&["push", remote, "--with-recordings"])), [3, 7]);
    cache(&["pull", remote, "--artifacts", "whole"]);
    assert_eq!(lab.artifacts("whole"), lab.artifacts("artifacts"));

    lab.set_takes(0..25);
    assert_eq!(pairs_computed(&lab.run(&["--until", "distance"])), 24);
    assert_eq!(counts(cache(&["push", remote])), [2, 7]);
}

#[test]
fn a_folder_gets_only_what_it_lacks_and_recordings_only_on_request() {
    let lab = Lab::with_takes(24);
    assert_round_trip(&lab, "shared drive/study #1", |more| lab.json(&[&["cache"], more].concat()));
}

#[test]
fn damage_travels_in_neither_direction_and_is_mended_from_the_other_side() {
    let lab = Lab::with_takes(24);
    lab.run(&[]);
    let (name, bytes) = lab.artifacts("artifacts").pop_first().unwrap();
    let mut flipped = bytes.clone();
    flipped[100] ^= 1;
    let fails = |arguments: &[&str]| {
        let output = lab.call(arguments);
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("{name}: it is")));
        assert_eq!(output.status.code(), Some(1));
    };
    lab.write(&format!("artifacts/{name}"), &flipped);
    fails(&["cache", "push", "remote"]);
    assert_eq!(lab.artifacts("remote").len(), 6);

    for spoiled in [of_a_newer_format(&bytes), flipped] {
        lab.write(&format!("remote/{name}"), spoiled);
        fails(&["cache", "pull", "remote", "--artifacts", "theirs"]);
        assert_eq!(lab.files("theirs/distance").len(), 0);
    }
    lab.run(&[]);
    assert_eq!(lab.json(&["cache", "push", "remote", "--check"])["files"], 1);
    lab.write(&format!("remote/{name}"), &bytes[..99]);
    assert_eq!(lab.json(&["cache", "push", "remote"])["files"], 1);

    lab.write(&format!("artifacts/{name}"), &bytes[..99]);
    assert_eq!(lab.json(&["cache", "pull", "remote"])["files"], 1);
    assert_eq!(fresh_stages(&lab.run(&[])), "");
}

#[test]
fn an_address_that_is_wrong_is_refused_without_being_repeated() {
    let lab = Lab::with_takes(9);
    lab.run(&[]);
    assert!(lab.refusal(&["cache", "pull", "nowhere"]).contains("nowhere: cannot be read"));
    for remote in ["s3://key:hush@bucket/study", "ftp://key:hush@127.0.0.1/study"] {
        let mut command = lab.command(&["cache", "push", remote]);
        let dummies = [
            ("AWS_ACCESS_KEY_ID", "key"),
            ("AWS_SECRET_ACCESS_KEY", "dummy"),
            ("AWS_ENDPOINT_URL_S3", "http://127.0.0.1:9"),
        ];
        let output = command.envs(dummies).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains("s3://BUCKET/PREFIX") && !message.contains("hush"), "{message}");
    }
}

#[test]
fn what_travels_by_default_names_no_recording_and_no_person() {
    let lab = Lab::empty();
    let mut labels = "id,label,subject\n".to_owned();
    for number in 0..24 {
        lab.write(&format!("takes/private{number}.csv"), take(number));
        labels += &format!("private{number},class{},private-person{}\n", number % 3, number / 6);
    }
    lab.write("labels.csv", labels);
    lab.write("study.toml", MANIFEST);
    lab.run(&["--remote", "remote"]);
    lab.edit("study.toml", "repeats = 2", "test_groups = ['private-person1']");
    lab.run(&["--remote", "remote"]);
    lab.text(&["cache", "push", "remote"]);

    let names_one = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("private");
    assert!(lab.artifacts("artifacts").values().any(names_one));
    for (name, bytes) in lab.artifacts("remote") {
        assert!(!names_one(&bytes), "{name}");
    }
}
