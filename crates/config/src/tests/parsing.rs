use std::path::Path;

use nnksc_coding::{LabelRule, Params};
use nnksc_core::Result;
use nnksc_segment::Normalize;

use crate::entries::Entries;
use crate::{Grid, Manifest, Override, Point, RecordingPaths};

pub(super) const DATA: &str = "[data]\npath = \"recordings\"\n";

pub(super) fn parse(text: &str, overrides: &[&str]) -> Result<Manifest> {
    let overrides: Vec<Override> = overrides.iter().map(|text| text.parse().unwrap()).collect();
    let path = Path::new("study.toml");
    Manifest::of_file(Entries::parse(text, path)?.with(&overrides), path)
}

pub(super) fn refusal(text: &str) -> String {
    let error = parse(text, &[]).unwrap_err();
    format!("{error} / {}", error.remedy)
}

#[test]
fn keys_override_the_preset_and_the_command_line_overrides_both() {
    let text =
        format!("preset = \"paper\"\n{DATA}[model]\nalpha = 2\nbeta = 3.5\n[distance]\nradius = 4");
    let manifest = parse(&text, &["model.beta=0.25", "distance.warping=independent"]).unwrap();
    assert_eq!(manifest.estimator.params, Params { alpha: 2.0, beta: 0.25, ..Params::PAPER });
    assert_eq!(
        (
            manifest.estimator.single_view().treatment.normalize,
            manifest.estimator.single_view().dtw.radius
        ),
        (Normalize::ZScore, Some(nnksc_dtw::Radius::Frames(4)))
    );
    assert_eq!(manifest.estimator.single_view().dtw.warping, nnksc_dtw::Warping::Independent);
    assert_eq!(
        parse(&text, &["distance.radius=none"]).unwrap().estimator.single_view().dtw.radius,
        None
    );
}

#[test]
fn the_default_keeps_posture_and_takes_the_largest_score() {
    let manifest = parse(DATA, &[]).unwrap();
    assert_eq!(
        (
            manifest.estimator.single_view().treatment.normalize,
            manifest.estimator.params.label_rule
        ),
        (Normalize::None, LabelRule::Largest)
    );
}

#[test]
fn an_unknown_key_gets_its_line_and_the_near_name() {
    for (written, near) in [
        ("[model]\nalpah = 1", "model.alpha"),
        ("[modle]\nalpha = 1", "model.alpha"),
        ("[gram]\nalpha = 1", "model.alpha"),
        ("[distance]\nnormalise = \"none\"", "distance.normalize"),
        ("[model]\npreset = \"paper\"", "preset"),
    ] {
        let message = refusal(&format!("{DATA}{written}"));
        assert!(message.starts_with("study.toml, line 4: unknown key"), "{message}");
        assert!(message.contains(&format!("did you mean {near}?")), "{message}");
    }
    let error = parse(DATA, &["model.zzz=1"]).unwrap_err();
    assert_eq!(error.to_string(), "--set model.zzz: unknown key model.zzz");
}

#[test]
fn a_value_out_of_range_gets_its_line_and_the_range() {
    for (section, written, range) in [
        ("model", "alpha = -1", "from 0 to 10000"),
        ("model", "beta = nan", "from 0 to 10000"),
        ("model", "alpha = \"0,5\"", "without quotes"),
        ("model", "sparsity = 0", "from 1 to"),
        ("model", "sparsity = 2.5", "whole number"),
        ("model", "min_gain = 1", "below 1"),
        ("gram", "sigma_scale = 0", "above 0"),
        ("distance", "radius = -3", "not negative"),
        ("distance", "warping = \"both\"", "\"dependent\" or \"independent\""),
        ("evaluate", "repeats = 0", "from 1 to"),
        ("evaluate", "folds = 1", "from 2 to"),
        ("evaluate", "baselines = [\"knn\", \"svm\"]", "or \"kernel-pca\" in place of \"svm\""),
        ("baselines", "damping = 1", "below 1"),
    ] {
        let message = refusal(&format!("{DATA}[{section}]\n{written}"));
        assert!(message.starts_with(&format!("study.toml, line 4: {section}.")), "{message}");
        assert!(message.contains(range), "{message}");
    }
}

#[test]
fn data_are_named_in_exactly_one_way() {
    assert!(refusal("").contains("no recordings are named"));
    assert!(refusal("[data]\ntrain = \"a\"").contains("needs both"));
    assert!(refusal(&format!("{DATA}test = \"a\"")).contains("cannot stand beside"));
    assert!(
        refusal(&format!("distance.values = 'squared'\n{DATA}")).contains("an imported matrix")
    );
    let replaced = parse("[data]\ntrain = \"a\"\ntest = \"b\"", &["data.path=c/*.csv"]).unwrap();
    assert_eq!(replaced.recordings, Some(RecordingPaths::All(vec!["c/*.csv".into()])));
}

#[test]
fn windows_paths_work_or_are_explained() {
    assert_eq!(
        parse(r"data.path = 'takes\new'", &[]).unwrap().recordings,
        Some(RecordingPaths::All(vec!["takes/new".into()]))
    );
    assert!(refusal(r#"data.path = "takes\new""#).contains("with / between"));
    assert!(refusal(r#"data.path = "C:\Users""#).contains("line 1: this is not valid TOML"));
}

#[test]
fn a_sweep_and_empty_sections_do_not_disturb_a_run() {
    let text =
        format!("{DATA}[gram]\n[evaluate]\nbaselines = []\n[sweep]\n\"model.alpha\" = [2, 3]");
    assert_eq!(parse(&text, &[]).unwrap().estimator.params, Params::default());
}

fn grid(text: &str, overrides: &[&str]) -> Result<Vec<String>> {
    let overrides: Vec<Override> = overrides.iter().map(|text| text.parse().unwrap()).collect();
    let (text, path) = (format!("{DATA}{text}"), Path::new("study.toml"));
    let grid = Grid::expand(Entries::parse(&text, path)?.with(&overrides), path)?;
    let settings = |Point { manifest, .. }| {
        format!("{} {}", manifest.estimator.params.alpha, manifest.estimator.params.sparsity)
    };
    Ok(grid.points.into_iter().map(settings).collect())
}

#[test]
fn a_grid_is_the_same_however_it_is_written() {
    let quoted = "[model]\nalpha = 9\n[sweep]\n'model.alpha' = [0.5, 2]\n'model.sparsity' = [1, 3]";
    for (text, overrides) in [
        (quoted, &[][..]),
        ("[sweep]\nmodel.alpha = [0.5, 2, 0.5]\nmodel.sparsity = [1, 3]", &[]),
        ("[sweep.model]\nalpha = [0.5, 2]\nsparsity = 7", &["sweep.\"model.sparsity\"=[1,3]"]),
    ] {
        assert_eq!(grid(text, overrides).unwrap(), ["0.5 1", "0.5 3", "2 1", "2 3"], "{text}");
    }
    assert_eq!(grid(quoted, &["model.alpha=7"]).unwrap(), ["7 1", "7 3"]);
}

#[test]
fn a_fault_in_any_point_gets_its_line() {
    let many = format!("{:?}", (0..200).collect::<Vec<_>>());
    for (text, expected) in [
        ("'model.alpha' = [1, -2]", "study.toml, line 4: model.alpha cannot be -2"),
        ("alpha = [1, 2]", "study.toml, line 4: unknown key alpha"),
        ("'model.alpha' = []", "study.toml, line 4: sweep.model.alpha cannot be []"),
        (
            "'model.alpha' = [1]\nmodel.alpha = [2]",
            "study.toml, line 4: model.alpha is swept twice",
        ),
        (
            &format!("model.alpha = {many}\nmodel.beta = {many}"),
            "study.toml, line 4: the grid has 40000",
        ),
        ("", "study.toml: there is nothing to sweep"),
    ] {
        let message = grid(&format!("[sweep]\n{text}"), &[]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_section_that_stands_twice_is_explained() {
    assert!(refusal(&format!("{DATA}[evaluate]\n[evaluate]")).contains("each [section] once"));
}

#[test]
fn deep_nesting_is_refused() {
    assert!(refusal(&format!("a = {}", "[".repeat(100_000))).contains("not valid TOML"));
}
