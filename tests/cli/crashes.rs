//! Kills, damage, a full disk, and several runs at once.

use std::fs;
use std::time::Instant;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

use crate::lab::{Lab, column, fresh_stages, of_a_newer_format, pairs_computed, wait_for};

/// Short series, and so many that their distances fill six tiles.
fn lab_of_tiles() -> Lab {
    let lab = Lab::empty();
    let mut random = Seed(0).generator();
    let mut series = |class: usize| {
        let values = (0..40)
            .map(|frame| format!("{:.3}", f64::from(frame % 3 == class) + random.random::<f64>()));
        format!("{}:{class}\n", values.collect::<Vec<_>>().join(","))
    };
    for (name, count) in [("train.ts", 60), ("test.ts", 1140)] {
        let lines: String = (0..count).map(|number| series(number % 3)).collect();
        lab.write(name, format!("@classLabel true 0 1 2\n@data\n{lines}"));
    }
    lab.write("study.toml", "data.train = 'train.ts'\ndata.test = 'test.ts'\nevaluate.repeats = 4\ndistance.normalize = 'none'");
    lab
}

fn leftovers(lab: &Lab) -> u64 {
    lab.json(&["cache", "list"])["leftover_files"].as_u64().unwrap()
}

/// `NNKSC_KILLS=200` makes this the long version.
#[test]
fn after_a_kill_at_any_moment_the_next_run_ends_as_a_clean_one() {
    let lab = lab_of_tiles();
    let start = Instant::now();
    let clean = lab.run(&[]);
    let duration = start.elapsed();
    let files = lab.artifacts("artifacts");
    let mut random = Seed(1).generator();
    for _ in 0..std::env::var("NNKSC_KILLS").map_or(12, |kills| kills.parse().unwrap()) {
        fs::remove_dir_all(lab.path("artifacts")).unwrap();
        let mut child = lab.spawn(&["run", "study.toml"]);
        std::thread::sleep(duration.mul_f64(random.random()));
        child.kill().unwrap();
        child.wait().unwrap();

        let listing = lab.json(&["cache", "list"]);
        let kept: u64 = column(&listing["shelves"], "pairs").iter().filter_map(Value::as_u64).sum();
        let resumed = lab.run(&[]);
        assert_eq!(resumed["results"], clean["results"]);
        assert_eq!(pairs_computed(&resumed) + kept, pairs_computed(&clean));
        assert_eq!(leftovers(&lab), 0);
        let later = |name: &&String| !name.starts_with("distance");
        assert!(lab.artifacts("artifacts").keys().filter(later).eq(files.keys().filter(later)));
    }
}

#[test]
fn a_damaged_or_lost_file_is_computed_again_and_nothing_else_is() {
    let lab = lab_of_tiles();
    lab.edit("study.toml", "repeats = 4", "repeats = 1");
    let clean = lab.run(&[]);
    let mut random = Seed(2).generator();
    for (name, bytes) in lab.artifacts("artifacts") {
        let path = lab.path(&format!("artifacts/{name}"));
        let mut flipped = bytes.clone();
        flipped[random.random_range(0..bytes.len())] ^= 1 << random.random_range(0..8);
        let cut = bytes[..random.random_range(0..bytes.len())].to_vec();
        for damaged in [Some(cut), Some(flipped), None] {
            let stored = lab.artifacts("artifacts");
            match &damaged {
                Some(damaged) => fs::write(&path, damaged).unwrap(),
                None => fs::remove_file(&path).unwrap(),
            }
            let output = lab.call(&["run", "study.toml", "--json"]);
            let again: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(again["results"], clean["results"]);
            assert_eq!(fresh_stages(&again), name.split('/').next().unwrap());
            let is_reported =
                String::from_utf8_lossy(&output.stderr).contains(&format!("{name} is damaged"));
            assert_eq!(is_reported, damaged.is_some(), "{name}");
            assert!(pairs_computed(&again) <= bytes.len() as u64 / 8);

            // A tile may come back in another shape, so the cache is put back as it was.
            fs::remove_dir_all(lab.path("artifacts")).unwrap();
            stored.iter().for_each(|(name, bytes)| lab.write(&format!("artifacts/{name}"), bytes));
        }
    }
}

#[test]
fn a_file_of_a_newer_format_is_refused_and_left_as_it_is() {
    let lab = Lab::with_takes(12);
    lab.run(&[]);
    for (name, bytes) in lab.artifacts("artifacts") {
        let path = format!("artifacts/{name}");
        let newer = of_a_newer_format(&bytes);
        lab.write(&path, &newer);
        for more in [&[][..], &["--force", name.split('/').next().unwrap()]] {
            let message = lab.refusal(&[&["run", "study.toml"], more].concat());
            assert!(message.contains(&format!("{name}: it is in format version 4")), "{message}");
        }
        assert_eq!(lab.call(&["cache", "verify", "--repair"]).status.code(), Some(1));
        let doomed =
            lab.json(&["cache", "prune", "--max-size", "0", "--dry-run"])["removed"].take();
        assert!(!doomed.as_array().unwrap().contains(&name.as_str().into()));
        assert_eq!(fs::read(lab.path(&path)).unwrap(), newer);
        lab.write(&path, bytes);
    }
}

#[test]
fn four_runs_and_a_prune_share_one_cache() {
    let lab = lab_of_tiles();
    let changes = ["model.alpha=1", "model.alpha=1", "model.alpha=0.5", "distance.radius=3"];
    let clean =
        changes.map(|change| lab.run(&["--set", change, "--artifacts", "clean"])["results"].take());
    for _ in 0..3 {
        let mut children =
            changes.map(|change| lab.spawn(&["run", "study.toml", "--json", "--set", change]));
        while children.iter_mut().any(|child| child.try_wait().unwrap().is_none()) {
            lab.text(&["cache", "prune", "--max-size", "0"]);
        }
        for (child, clean) in children.into_iter().zip(&clean) {
            let output = child.wait_with_output().unwrap();
            let messages = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && !messages.contains("damaged"), "{messages}");
            let report: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(report["results"], *clean);
            // More would mean that its tiles were taken from under it.
            assert!(pairs_computed(&report) <= 1200 * 1199 / 2);
        }
    }
}

#[test]
fn a_prune_spares_what_a_run_is_using_until_that_run_is_gone() {
    let lab = Lab::with_takes(30);
    lab.run(&["--set", "distance.radius=2", "--until", "distance"]);
    let idle: Vec<_> = lab
        .artifacts("artifacts/distance")
        .into_keys()
        .map(|name| format!("distance/{name}"))
        .collect();
    let mut child = lab.spawn(&["run", "study.toml", "--set=model.restarts=100000", "--threads=1"]);
    wait_for(&mut child, || lab.artifacts("artifacts/gram").len() == 2);
    let pruned = lab.json(&["cache", "prune", "--max-size", "0"]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((&pruned["removed"], pruned["in_use"].as_u64()), (&idle.into(), Some(6)));

    lab.text(&["cache", "prune", "--max-size", "0"]);
    assert_eq!(
        lab.files("artifacts").into_keys().collect::<Vec<_>>(),
        [lab.path("artifacts/.runs/gate")]
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_run_and_leaves_nothing_half_written() {
    use std::os::unix::process::ExitStatusExt;

    let lab = lab_of_tiles();
    let mut child = lab.spawn(&["run", "study.toml", "--set=model.restarts=100000"]);
    wait_for(&mut child, || lab.path("artifacts/distance").exists());
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(leftovers(&lab), 0);
}

/// A limit on the size of files stands in for the disk.
#[cfg(unix)]
#[test]
fn a_write_that_finds_no_room_is_an_error_that_spoils_nothing() {
    let lab = lab_of_tiles();
    lab.run(&["--until", "segment"]);
    lab.write("out.npy", "old");
    let limited = |arguments: &str| {
        let script = format!("ulimit -f 200; exec \"$0\" {arguments}");
        let mut command = std::process::Command::new("sh");
        let output = command
            .args(["-c", &script, env!("CARGO_BIN_EXE_nnksc")])
            .current_dir(lab.path(""))
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && message.contains("cannot be written"),
            "{message}"
        );
        assert!(lab.files("").keys().all(|path| !path.to_string_lossy().contains(".partial")));
    };
    limited("run study.toml");
    lab.text(&["cache", "verify"]);
    assert_eq!(lab.run(&[])["results"], lab.run(&["--artifacts", "clean"])["results"]);
    limited("export study.toml distances out.npy --overwrite");
    assert_eq!(lab.read("out.npy"), "old");
}

#[test]
fn a_newer_file_of_the_default_models_test_rows_ends_the_run() {
    let lab = Lab::with_takes(24);
    lab.write(
        "study.toml",
        "data = { path = 'takes', labels = 'labels.csv' }\nevaluate.repeats = 1",
    );
    lab.run(&[]);
    let holds =
        |bytes: &[u8], text: &str| bytes.windows(text.len()).any(|part| part == text.as_bytes());
    let mut files = lab.artifacts("artifacts/evaluate").into_iter();
    let (name, bytes) = files.find(|(_, bytes)| holds(bytes, "recordings to place")).unwrap();
    lab.write(&format!("artifacts/evaluate/{name}"), of_a_newer_format(&bytes));
    let message = lab.refusal(&["run", "study.toml", "--set", "model.sparsity=2"]);
    assert!(message.contains(&name) && message.contains("upgrade nnksc"), "{message}");
}
