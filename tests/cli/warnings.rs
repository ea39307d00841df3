//! Whatever a command warns of is also in its JSON and on its page, cached or not.

use serde_json::Value;

use crate::lab::{Lab, take};

/// Runs a command, and returns its warnings once they have proved to be those on stderr.
#[track_caller]
fn warnings(lab: &Lab, line: &str) -> Vec<String> {
    let output = lab.call(&Vec::from_iter(line.split(' ').chain(["--json"])));
    let messages = String::from_utf8(output.stderr).unwrap();
    let printed: Value = serde_json::from_slice(&output.stdout).expect(&messages);
    let on_stderr = messages.lines().filter_map(|line| line.strip_prefix("warning: "));
    let on_stderr: Vec<_> = on_stderr.map(str::to_owned).collect();
    assert_eq!(printed["warnings"], Value::from(on_stderr.clone()), "{line}");
    on_stderr
}

/// One take states no rate, and the table names a take that is not there.
fn lab() -> Lab {
    let lab = Lab::with_takes(18);
    let text = take(0);
    let without_time = text.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1));
    lab.write("takes/00.csv", String::from_iter(without_time));
    lab.append("labels.csv", "<b>lost,wave\n");
    lab
}

#[test]
fn a_cached_rerun_warns_as_the_first_did() {
    let lab = lab();
    for line in [
        "run study.toml --artifacts first",
        "plan study.toml --artifacts first",
        "sweep study.toml --set sweep.model.alpha=[0,1] --artifacts second",
        "export study.toml model m.nnksc --artifacts third",
        "report study.toml --artifacts fourth",
        "predict m.nnksc takes",
        "search m.nnksc takes/01.csv --in takes",
    ] {
        let cold = warnings(&lab, line);
        assert!(cold.iter().any(|warning| warning.contains("states no rate")), "{line}: {cold:?}");
        assert_eq!(warnings(&lab, line), cold, "{line}");
    }
    let page = lab.read("report.html");
    assert!(page.contains("states no rate") && page.contains("&lt;b&gt;lost"));
}

#[test]
fn every_other_command_has_the_list_too() {
    let lab = lab();
    lab.write("poses.csv", "a,b\n1,2\n2,\n3,5\n4,9\n5,7\n6,1\n");
    lab.write("whole.csv", "a,b\n1,2\n3,5\n");
    assert_eq!(warnings(&lab, "associate fit poses.csv").len(), 1);
    for line in [
        "associate score association.nnksc whole.csv",
        "associate recall association.nnksc poses.csv",
        "associate quality association.nnksc whole.csv",
        "init takes --out new.toml",
        "inspect takes",
        "run study.toml --until distance",
        "cache list",
        "cache verify",
        "cache prune",
        "cache push remote",
        "cache pull remote",
    ] {
        warnings(&lab, line);
    }
}

#[test]
fn a_push_that_follows_the_result_has_its_warnings_in_it() {
    let lab = lab();
    lab.run(&["--until", "distance", "--set", "distance.radius=2"]);
    let (tile, contents) = lab.files("artifacts/distance").pop_first().unwrap();
    std::fs::write(tile, &contents[..50]).unwrap();
    let warned = warnings(&lab, "run study.toml --until distance --remote remote");
    assert!(warned.last().unwrap().contains("it is damaged"), "{warned:?}");
}
