//! The report as text. `tests/peers/run report` opens it in a browser.

use crate::lab::{Lab, fresh_stages};

fn page(lab: &Lab, more: &[&str]) -> String {
    lab.text(&[&["report", "study.toml"], more].concat());
    lab.read("report.html")
}

#[test]
fn a_report_has_the_parts_that_its_study_can_fill() {
    let lab = Lab::with_takes(24);
    lab.write("study.toml", "[data]\npath = 'takes'\nlabels = 'labels.csv'\n");
    let sections = |page: String| {
        Vec::from_iter(page.split("<section id=\"").skip(1).map(|rest| &rest[..4])).join(" ")
    };
    assert_eq!(sections(page(&lab, &[])), "resu conf prot weig code trai wors sett");
    assert_eq!(fresh_stages(&lab.run(&[])), "");
    assert_eq!(
        sections(page(&lab, &["--set", "data.labels=false", "--set", "preset=paper"])),
        "resu prot code trai wors sett"
    );
    let grid = [
        "--set",
        "sweep.model.sparsity=[2, 4]",
        "--set",
        "sweep.model.beta=[1, 2]",
        "--set",
        "sweep.model.alpha=[0, 1]",
    ];
    let swept = page(&lab, &grid);
    assert!(
        swept.contains("<h3>T = 2</h3>")
            && swept.contains("<h3>T = 4</h3>")
            && !swept.contains("NaN")
    );
    assert!(
        page(&lab, &["--set", "sweep.gram.sigma_scale=[1, 2]"]).contains("gram.sigma_scale</text>")
    );

    lab.text(&["export", "study.toml", "distances", "d.parquet"]);
    lab.write("study.toml", "distance.import = 'd.parquet'");
    assert!(page(&lab, &[]).contains("no motions to draw"));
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
        figures.keys().any(|path| path.ends_with("02-prototypes____übung_走.svg")),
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
