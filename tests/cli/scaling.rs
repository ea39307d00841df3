//! Landmarks, and shards.

use serde_json::{Value, json};

use crate::lab::{Lab, figure, fresh_stages, pairs_computed};

/// Short series of three classes. The first `train` are in `train.ts`, and 300 more in `test.ts`.
fn many(train: usize) -> Lab {
    let line = |number: usize| {
        let wobble = |frame: usize| ((number * 7919 + frame * 104_729) as f64).sin() / 2.0;
        let values = (0..6).map(|frame| {
            format!("{:.5}", ((number % 3 + 1) as f64 * frame as f64).sin() + wobble(frame))
        });
        format!("{}:{}\n", Vec::from_iter(values).join(","), number % 3)
    };
    let lab = Lab::empty();
    for (name, rows) in [("train.ts", 0..train), ("test.ts", train..train + 300)] {
        lab.write(
            name,
            rows.map(line)
                .fold("@classLabel true 0 1 2\n@data\n".to_owned(), |text, row| text + &row),
        );
    }
    lab.write("study.toml", "data = { train = 'train.ts', test = 'test.ts' }\n");
    lab
}

#[test]
fn landmarks_are_chosen_by_the_training_rows_and_the_manifest_alone() {
    let plan = |lab: &Lab, more: &[&str]| {
        let plan = lab.json(&[&["plan", "study.toml"], more].concat());
        (plan["data"]["landmarks"].as_u64(), plan["pairs"].as_u64().unwrap())
    };
    let lab = many(5001);
    let every_pair = 5301 * 5300 / 2;
    let against = |count: u64| count * (count - 1) / 2 + count * (5301 - count);
    assert_eq!(plan(&lab, &[]), (Some(999), against(256)));
    assert_eq!(plan(&lab, &["--until", "distance"]), (Some(999), against(256)));
    assert!(lab.text(&["plan", "study.toml"]).contains("999 landmarks"));
    let named = ["--set", "distance.views=['raw', 'zscore']"];
    assert_eq!(plan(&lab, &named), (Some(1500), against(1500)));
    assert_eq!(plan(&lab, &["--set", "preset=paper"]), (None, every_pair));
    assert_eq!(
        plan(&lab, &["--until", "distance", "--set", "distance.views=raw"]),
        (None, every_pair)
    );
    let (landmarks, _) = plan(&lab, &["--set", "gram.landmarks=none"]);
    assert_eq!(landmarks, None);
    let (landmarks, _) = plan(&many(5000), &named);
    assert_eq!(landmarks, None);
    let (landmarks, _) = plan(&many(1000), &[]);
    assert_eq!(landmarks, None);
}

#[test]
fn a_model_on_landmarks_learns_from_every_row_and_stands_alone() {
    let lab = many(900);
    lab.append("study.toml", "gram.landmarks = 60\nmodel.atoms_per_class = 3\n");
    let report = lab.run(&[]);
    assert_eq!(
        (pairs_computed(&report), &report["data"]["landmarks"]),
        (60 * 59 / 2 + 60 * 1140, &json!(60))
    );
    assert!(figure(&report, "accuracy") > 0.97);
    assert_eq!(fresh_stages(&lab.run(&[])), "");
    assert_eq!(lab.run(&["--threads", "1", "--artifacts", "cold"])["results"], report["results"]);

    lab.text(&["export", "study.toml", "codes", "codes.csv"]);
    lab.text(&["export", "study.toml", "model", "m.nnksc"]);
    let codes = lab.rows("codes.csv");
    let found = lab.json(&["predict", "m.nnksc", "test.ts"]);
    assert!(codes[..900].iter().all(|row| row[1] == "train"));
    for (row, prediction) in codes[900..].iter().zip(found["predictions"].as_array().unwrap()) {
        assert!(
            (row[4].parse::<f64>().unwrap() - prediction["residual"].as_f64().unwrap()).abs()
                < 1e-9
        );
    }
    // A row that is no landmark has its say in the atoms.
    let references = lab.json(&["inspect", "m.nnksc"])["models"][0]["references"].take();
    let other = (0..900)
        .find(|&row| !references.as_array().unwrap().contains(&json!(codes[row][0])))
        .unwrap();
    let line = lab.read("train.ts").lines().nth(other + 2).unwrap().to_owned();
    lab.edit("train.ts", &line, &format!("0,{line}"));
    assert_ne!(
        figure(&lab.run(&[]), "reconstruction_error"),
        figure(&report, "reconstruction_error")
    );

    let square = lab.matrix("distances", &["--view", "raw-band"]);
    assert_eq!(square.iter().filter(|&&distance| distance == 0.0).count(), 1200);
}

#[test]
fn shards_share_the_missing_pairs_whenever_each_starts() {
    let lab = Lab::with_takes(100);
    for (missing, takes) in [(4950, 100), (1045, 110)] {
        lab.set_takes(0..takes);
        let shard =
            |part: &str| pairs_computed(&lab.run(&["--until", "distance", "--shard", part]));
        let shares = ["3/4", "1/4", "0/4", "2/4"].map(shard);
        assert_eq!((shares.iter().sum::<u64>(), shard("4/4")), (missing, 0));
        assert!(
            shares.iter().max().unwrap() * 10 <= shares.iter().min().unwrap() * 11,
            "{shares:?}"
        );
    }
    assert_eq!(pairs_computed(&lab.run(&[])), 0);
    assert_eq!(lab.matrix("distances", &[]), lab.matrix("distances", &["--artifacts", "cold"]));
    for wrong in [&["--shard", "1/2"][..], &["--until", "distance", "--shard", "3/2"]] {
        assert_eq!(lab.call(&[&["run", "study.toml"], wrong].concat()).status.code(), Some(2));
    }
}

#[test]
fn shards_with_their_own_caches_meet_in_a_remote() {
    let lab = Lab::with_takes(30);
    lab.append(
        "study.toml",
        "[sweep]\n\"model.alpha\" = [0.1, 0.5]\n\"model.sparsity\" = [2, 3, 4]\n",
    );
    let call = |command: &[&str], cache: &str| {
        lab.json(&[command, &["study.toml", "--remote", "remote", "--artifacts", cache]].concat())
    };
    let shares = [("1/2", "a"), ("2/2", "b")].map(|(shard, cache)| {
        pairs_computed(&call(&["run", "--until", "distance", "--shard", shard], cache))
    });
    assert_eq!(shares[0] + shares[1], 435);
    for (shard, cache) in [("1/2", "c"), ("2/2", "d")] {
        let part = call(&["sweep", "--shard", shard], cache);
        assert_eq!(
            (pairs_computed(&part), &part["points"], &part["headline"]),
            (0, &json!(3), &json!([]))
        );
    }
    assert_eq!(call(&["sweep", "--shard", "9/9"], "c")["results"], Value::Array(Vec::new()));
    let gathered = call(&["sweep"], "e");
    assert_eq!(fresh_stages(&gathered), "ingest");
    assert_eq!(gathered["results"], lab.json(&["sweep", "study.toml"])["results"]);
    assert!(!lab.path("remote/ingest").exists());
}
