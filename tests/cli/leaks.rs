use serde_json::Value;

use crate::lab::{Lab, column, fresh_stages, take};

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
