//! The report as text. `tests/peers/run report` opens it in a browser.

use std::f64::consts::TAU;
use std::fs;

use nnksc_core::Seed;
use rand::RngExt;

use crate::lab::{Lab, fresh_stages, sets};
use crate::timeline_scores::study_of_spans;

/// The page, with its quotation marks and spaces as a reader sees them.
fn page(lab: &Lab, more: &[&str]) -> String {
    lab.text(&[&["report", "study.toml"], more].concat());
    lab.read("report.html").replace("&quot;", "\"").replace('\u{a0}', " ")
}

/// The part of a text from one mark up to the next.
#[track_caller]
fn part<'a>(text: &'a str, from: &str, to: &str) -> &'a str {
    let (_, rest) = text.split_once(from).unwrap_or_else(|| panic!("no {from}"));
    rest.split(to).next().unwrap()
}

fn figure<'a>(page: &'a str, title: &str) -> &'a str {
    part(page, &format!("<h4>{title}</h4>"), "</figure>")
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    for expected in expected {
        let words: String =
            text.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect();
        assert!(text.contains(expected), "no {expected} in: {words}");
    }
}

/// Makes a study at 50 Hz, in which eight people each do every class twice. `value` gives a channel of
/// a class at some second, and noise is added.
fn study_of_people(
    classes: &[(&str, f64)],
    channels: usize,
    value: fn(usize, usize, f64) -> f64,
) -> Lab {
    let lab = Lab::empty();
    let mut random = Seed(1).generator();
    let header: String = (0..channels).map(|channel| format!(",joint{channel} (deg)")).collect();
    for (class, (name, seconds)) in classes.iter().enumerate() {
        for take in 0..16 {
            let mut text = format!("time{header}\n");
            for time in (0..(50.0 * seconds) as u32).map(|frame| f64::from(frame) / 50.0) {
                let cells = (0..channels).map(|channel| value(class, channel, time));
                let cells =
                    cells.map(|value| format!(",{:.3}", value + random.random_range(-1.0..1.0)));
                text += &format!("{time}{}\n", String::from_iter(cells));
            }
            lab.write(&format!("takes/{name}_p{}_{}.csv", take / 2, take % 2), text);
        }
    }
    let manifest =
        "data = { path = 'takes', name = '{label}_{subject}_{take}.csv' }\nevaluate.folds = 2\n";
    lab.write("study.toml", manifest);
    lab
}

#[test]
fn a_report_has_the_parts_that_its_study_can_fill() {
    let lab = Lab::with_takes(24);
    lab.write(
        "study.toml",
        "[data]\npath = 'takes'\nlabels = 'labels.csv'\n[evaluate]\nrepeats = 2\n",
    );
    let sections = |page: String| {
        let ids = page.split("<section id=\"").skip(1).filter_map(|rest| rest.split('"').next());
        Vec::from_iter(ids).join(" ")
    };
    assert_eq!(sections(page(&lab, &[])), "quality classes differences checks details");
    assert_eq!(fresh_stages(&lab.run(&[])), "");
    let unlabelled = page(&lab, &sets(&["data.labels=false", "preset=paper"]));
    assert_eq!(sections(unlabelled), "quality classes checks details");

    lab.text(&["export", "study.toml", "distances", "d.parquet"]);
    lab.write("study.toml", "distance.import = 'd.parquet'\nevaluate.repeats = 2");
    assert_has(&page(&lab, &[]), &["no motions to draw", "No label was disputed"]);
}

#[test]
fn swapped_labels_are_the_first_suspects() {
    let lab = Lab::with_takes(36);
    lab.edit("labels.csv", "03,circle", "03,wave");
    lab.edit("labels.csv", "19,shake", "19,circle");
    let page = page(&lab, &[]);
    let rows = part(part(&page, "Labels that may be wrong", "</table>"), "</thead>", "</table>");
    let mut first =
        Vec::from_iter(rows.split("<tr>").skip(1).take(2).map(|row| part(row, ">", "<")));
    first.sort_unstable();
    assert_eq!(first, ["03", "19"]);
    assert_has(figure(&page, "Suspect 03"), &["usual for wave", "the model says \"circle\""]);
}

#[test]
fn the_split_is_described_as_it_was() {
    let lab = study_of_spans();
    let by_person = page(&lab, &[]);
    assert_has(
        &by_person,
        &["the scores are for a new subject", "subject tested", "first set aside to tune"],
    );

    let mixed = page(&lab, &sets(&["data.group=false", "evaluate.repeats=2"]));
    assert_has(
        part(&mixed, "<header>", "</header>"),
        &["\"t0\"", "on both sides", "say little of new takes"],
    );
    assert_has(&mixed, &["served to tune the training, and were not tested"]);

    let unnamed = page(&Lab::with_takes(24), &[]);
    assert_has(
        &unnamed,
        &["no account of who was recorded", "learned from 12 recordings", "A further 6"],
    );
}

#[test]
fn a_difference_is_drawn_with_its_channel_its_stretch_and_its_size() {
    let lab = study_of_people(&[("sound", 2.0), ("stiff", 2.0)], 8, |class, channel, time| {
        let bump = if (class, channel) == (1, 5) {
            15.0 * (-(time - 1.0).powi(2) / 0.03).exp()
        } else {
            0.0
        };
        40.0 * (time * TAU / 4.0 + channel as f64).sin() + bump
    });
    let page = page(&lab, &[]);
    let summary = part(&page, "\"stiff\" differs most clearly from \"sound\" in joint5", "</li>");
    let size: f64 = part(summary, "up to ", "° higher").parse().unwrap();
    assert!((size - 15.0).abs() < 2.0, "{summary}");
    let curves = figure(&page, "Mean curves of sound and stiff");
    assert_has(part(curves, "<svg", "</svg>"), &["joint5 (deg)", "% of the movement"]);
    assert_has(curves, &["the classes differ", "from subject to subject"]);
}

#[test]
fn a_class_is_drawn_in_seconds_by_one_cycle_and_in_the_channels_that_it_moves() {
    let classes = [("nod", 2.0), ("reach", 2.0), ("walk", 6.0)];
    let lab = study_of_people(&classes, 12, |class, channel, time| match (class, channel) {
        (0, 11) => 8.0 * (time * TAU / 4.0).sin(),
        (1, ..10) => 80.0 * (time * (1.0 + 0.1 * channel as f64)).tanh().powi(1 + channel as i32),
        (2, ..10) => 60.0 * (time * TAU / 1.2 + channel as f64).sin(),
        _ => 0.0,
    });
    let page = page(&lab, &[]);
    assert_has(
        figure(&page, "walk"),
        &["one cycle is drawn", "(1.2 s)", "16 recordings of 6 s", ">seconds<"],
    );
    assert_has(figure(&page, "nod"), &["joint11 (deg)", "(2 s)"]);
    assert!(!figure(&page, "reach").contains("one cycle"));
}

#[test]
fn the_telling_band_is_drawn() {
    let lab = study_of_people(&[("calm", 4.0), ("tremor", 4.0)], 2, |class, channel, time| {
        let tremor = if (class, channel) == (1, 1) { 3.0 * (time * TAU * 6.0).sin() } else { 0.0 };
        20.0 * time.sin() + tremor
    });
    let (page, run) = (page(&lab, &[]), lab.run(&[]));
    assert_has(
        figure(&page, "The most telling frequencies"),
        &["Hz in joint1", ">tremor<", ">calm<"],
    );
    let shapelet = run["chosen"][0]["shapelet"]["recording"].as_str().unwrap();
    assert_has(figure(&page, "The most telling shapelet"), &[shapelet, ">seconds<"]);
}

#[test]
fn views_that_weigh_alike_get_no_bars() {
    let lab = Lab::with_takes(24);
    lab.edit("study.toml", "normalize = \"none\"", "views = ['centred', 'derivative']");
    assert!(!page(&lab, &sets(&["distance.weights=[1, 1]"])).contains("<h4>Views"));
    assert_has(figure(&page(&lab, &sets(&["distance.weights=[3, 1]"])), "Views"), &["75.0%"]);
}

#[test]
fn a_sweep_has_its_winner_its_ties_every_key_and_one_score() {
    let lab = Lab::with_takes(24);
    lab.write("study.toml", crate::lab::PAPER);
    let grid = sets(&[
        "sweep.model.alpha=[0.5, 1]",
        "sweep.model.beta=[1, 2]",
        "sweep.model.sparsity=[2, 4]",
        "sweep.gram.sigma_scale=[0.5, 1]",
    ]);
    let sweep = lab.json(&[&["sweep", "study.toml"], &grid[..]].concat());
    let report = lab.json(&[&["report", "study.toml"], &grid[..]].concat());
    assert_eq!(report["results"][0]["accuracy"], sweep["headline"][0]["accuracy"]);

    let page = page(&lab, &grid);
    let winner = part(&page, "The sweep's winner is ", "</li>");
    for (key, value) in sweep["results"][0]["settings"].as_object().unwrap() {
        assert_has(winner, &[&format!("{key} = {value}")]);
    }
    let accuracy = 100.0 * sweep["headline"][0]["accuracy"].as_f64().unwrap();
    assert_has(
        &page,
        &[&format!("<dt>{accuracy:.1}%</dt><dd>test accuracy, the sweep's score to report")],
    );
    assert_has(&page, &["tied with the winner", "2, tied"]);
    assert_eq!(page.matches("<h4>model.sparsity = ").count(), 4);
    assert!(!page.contains("NaN"));

    let seeds = self::page(&lab, &sets(&["sweep.evaluate.seed=[0, 1]"]));
    assert_has(&seeds, &["Points that were split in other ways", "evaluate.seed = 1"]);
}

#[test]
fn true_timelines_stand_above_the_found_ones() {
    let page = page(&study_of_spans(), &sets(&["evaluate.timeline=true"]));
    let timelines = figure(&page, "True and found timelines");
    assert_eq!(
        [">true<", ">found<", ">seconds<"].map(|text| timelines.matches(text).count()),
        [6; 3]
    );
    assert_has(&page, &["event F1", "of the frames of whole takes"]);
}

#[test]
fn a_second_export_removes_only_the_figures_that_the_first_wrote() {
    let lab = Lab::with_takes(18);
    let names = |folder: &str| {
        let files = lab.files(folder).into_keys();
        Vec::from_iter(files.map(|path| path.file_name().unwrap().display().to_string()))
    };
    page(&lab, &["--svg", "figures"]);
    let named = |part: &str| names("figures").into_iter().find(|name| name.contains(part)).unwrap();
    let (edited, copied) = (named("-shake."), named("-wave."));
    lab.edit(&format!("figures/{edited}"), "#0072b2", "#000000");
    fs::copy(lab.path("figures").join(&copied), lab.path("figures/99-wave.svg")).unwrap();
    lab.write("figures/98-mine.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"/>");
    let refusal = lab.refusal(&["report", "study.toml", "--svg", "figures"]);
    assert!(refusal.contains("was changed after nnksc wrote it"), "{refusal}");

    ["circle", "shake", "wave"]
        .iter()
        .for_each(|label| lab.edit("labels.csv", label, &format!("new {label}")));
    let second = lab.json(&["report", "study.toml", "--svg", "figures"]);
    assert!(second["notes"][1].as_str().unwrap().contains("98-mine.svg"));
    page(&lab, &["--svg", "fresh"]);
    let mut expected =
        [names("fresh"), vec![edited, "98-mine.svg".into(), "99-wave.svg".into()]].concat();
    expected.sort();
    assert_eq!(names("figures"), expected);
}

#[test]
fn users_text_stays_text() {
    let lab = Lab::with_takes(18);
    for (label, awkward) in [("circle", "<script>"), ("shake", "=1+1"), ("wave", "../Übung 走")] {
        lab.edit("labels.csv", label, awkward);
    }
    (0..18).for_each(|take| lab.edit(&format!("takes/{take:02}.csv"), "time,x,y", "time,=x,<b>"));
    let page = page(&lab, &["--svg", "out/figures"]);
    assert!(page.contains("&lt;script&gt;") && page.contains("../Übung 走"));
    let figures = lab.files("out");
    for text in figures.values().map(|bytes| String::from_utf8_lossy(bytes)).chain([page.into()]) {
        assert!(!text.contains("<script") && !text.contains("<b></text>"));
    }
    assert!(figures.keys().all(|path| path.parent() == Some(&lab.path("out/figures"))));
    assert!(
        figures.keys().any(|path| path.to_str().unwrap().ends_with("-___übung_走.svg")),
        "{:?}",
        figures.keys()
    );

    lab.text(&["export", "study.toml", "prototypes", "p.csv"]);
    lab.text(&["export", "study.toml", "model", "m.nnksc"]);
    lab.text(&["predict", "m.nnksc", "takes", "--out", "found.csv"]);
    assert!(lab.read("p.csv").contains(",'=x"));
    for table in ["p.csv", "found.csv"].map(|name| lab.read(name)) {
        assert!(table.contains(",'=1+1,") && !table.contains(",="));
    }
    assert!(
        lab.refusal(&["predict", "m.nnksc", "takes", "--out", "takes/00.csv"])
            .contains("is an input")
    );
}
