//! What `plan` says of a run: its reasons, and its estimates.

use serde_json::Value;

use crate::lab::{Lab, MANIFEST, column, take};

fn reasons(lab: &Lab, manifest: &str) -> Vec<Value> {
    column(&lab.json(&["plan", manifest])["stages"], "reason")
}

#[test]
fn the_reasons_owe_nothing_to_another_study_in_the_cache() {
    let lab = Lab::with_takes(12);
    for number in 20..29 {
        lab.write(&format!("others/{}/{number}.csv", ["a", "b", "c"][number % 3]), take(number));
    }
    lab.write("other.toml", "preset = 'paper'\ndata.path = 'others'\ndata.name = '{label}/*'");
    let alone = reasons(&lab, "other.toml");
    lab.run(&[]);
    assert_eq!(reasons(&lab, "other.toml"), alone);

    // A second manifest of the same recordings uses their files, but has no training to compare with.
    lab.write("second.toml", MANIFEST.replace("sparsity = 4", "sparsity = 2"));
    assert_eq!(reasons(&lab, "second.toml")[4..6], [Value::Null, "not stored yet".into()]);
}
