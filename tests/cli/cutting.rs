//! Long takes become samples.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use crate::c3d_writer::{INTEL, c3d};
use crate::lab::{Lab, figure, fresh_stages, pairs_computed, sets};

/// Takes of 16 s at 50 Hz: slow circles, and then quick shaking. `segments.csv` says so.
pub fn long_takes(count: usize) -> Lab {
    let lab = Lab::empty();
    let mut table = "recording,start_frame,end_frame,label\n".to_owned();
    for take in 0..count {
        let rows = (0..800).map(|frame| {
            let time = f64::from(frame) / 50.0;
            let size = 1.0 + 0.137 * take as f64 + 1e-4 * f64::from(frame);
            let [x, y] = if frame < 400 {
                [(TAU * time).sin(), (TAU * time).cos()]
            } else {
                [0.3 * (2.0 * TAU * time).sin(), 2.0]
            };
            format!("{time},{:.5},{:.5}\n", size * x, size * y)
        });
        lab.write(
            &format!("takes/t{take}.csv"),
            rows.fold("time,x,y\n".to_owned(), |text, row| text + &row),
        );
        table += &format!("t{take},1,400,circle\nt{take},401,800,shake\n");
    }
    lab.write("segments.csv", table);
    lab.write("study.toml", "[data]\npath = \"takes\"\n[model]\nrestarts = 1\n[evaluate]\nrepeats = 3\n[segment]\ntable = \"segments.csv\"\n");
    lab
}

/// A row of the exported segments.
#[derive(Debug, PartialEq)]
struct Segment {
    recording: String,
    first: usize,
    last: usize,
    label: String,
}

fn segment(recording: &str, first: usize, last: usize, label: &str) -> Segment {
    Segment { recording: recording.to_owned(), first, last, label: label.to_owned() }
}

fn segments(lab: &Lab, keys: &[&str]) -> Vec<Segment> {
    lab.text(&[vec!["export", "study.toml", "segments", "out.csv"], sets(keys)].concat());
    let row = |row: Vec<String>| {
        segment(&row[0], row[1].parse().unwrap(), row[2].parse().unwrap(), &row[3])
    };
    lab.rows("out.csv").into_iter().map(row).collect()
}

#[test]
fn a_table_comes_back_as_it_was_also_after_resampling() {
    let lab = long_takes(4);
    for keys in [&[][..], &["prepare.rate=33"]] {
        segments(&lab, keys);
        assert_eq!(lab.read("out.csv"), lab.read("segments.csv"));
    }
    assert_eq!(figure(&lab.run(&[]), "accuracy"), 1.0);
    lab.edit("segments.csv", "circle", "ring");
    assert_eq!(pairs_computed(&lab.run(&[])), 0);
    lab.edit("segments.csv", "t0,1,", "t0,2,");
    assert_eq!(pairs_computed(&lab.run(&[])), 7);
}

#[test]
fn cycles_and_windows_are_cut_inside_the_labelled_spans() {
    let lab = long_takes(2);
    let cycles = segments(&lab, &["segment.by=cycles"]);
    assert!((44..=48).contains(&cycles.len()));
    for Segment { first, last, label, .. } in cycles {
        let (period, span) = if label == "circle" { (50, 1..=400) } else { (25, 401..=800) };
        assert!(
            (last - first).abs_diff(period) <= period / 5 + 1
                && span.contains(&first)
                && span.contains(&last)
        );
    }
    let windows =
        segments(&lab, &["segment.by=window", "segment.length=3 s", "segment.labels=shake"]);
    assert_eq!(
        windows.iter().map(|window| (window.first, window.last)).collect::<Vec<_>>(),
        [(401, 550), (551, 700)].repeat(2)
    );
    let chosen = segments(&lab, &["segment.by=window", "segment.per_label=2"]);
    assert_eq!(
        chosen.iter().map(|window| (window.recording.as_str(), window.first)).collect::<Vec<_>>(),
        [("t0", 201), ("t0", 601), ("t1", 201), ("t1", 601)]
    );
    assert_eq!(figure(&lab.run(&sets(&["segment.by=cycles"])), "accuracy"), 1.0);
    assert_eq!(fresh_stages(&lab.run(&sets(&["segment.by=cycles"]))), "");
}

#[test]
fn changes_need_no_table_and_take_their_labels_from_one() {
    let lab = long_takes(1);
    for (keys, labels) in [
        (&["segment.by=changes", "segment.table=none"][..], ["", ""]),
        (&["segment.by=changes"], ["circle", "shake"]),
    ] {
        let [before, after] = segments(&lab, keys).try_into().unwrap();
        assert!(before.last.abs_diff(400) <= 10);
        assert_eq!((before.first, after.first, after.last), (1, before.last + 1, 800));
        assert_eq!([before.label, after.label], labels);
    }
}

#[test]
fn an_event_is_on_the_clock_of_a_file_whose_first_frame_is_not_1() {
    let lab = Lab::empty();
    lab.write("a.c3d", c3d(INTEL, true));
    lab.write("study.toml", "[data]\npath = \"a.c3d\"\n[segment]\nby = \"table\"\n");
    assert_eq!(segments(&lab, &[]), [segment("a", 51, 60, "Left Strike")]);
    lab.write("spans.csv", "start_time,end_time\n1.2,1.5\n");
    assert_eq!(segments(&lab, &["segment.table=spans.csv"]), [segment("a", 21, 50, "")]);
    assert!(
        lab.refusal(&["run", "study.toml", "--set", "segment.events=*Strike"])
            .contains("there are \"Left Strike\"")
    );
}

#[test]
fn a_label_column_marks_the_spans() {
    let lab = Lab::empty();
    lab.write("a.csv", "x,activity\n1,sit\n2,sit\n3,walk\n4,walk\n5,walk\n");
    lab.write("study.toml", "[data]\npath = \"a.csv\"\n");
    assert!(lab.refusal(&["run", "study.toml"]).contains("frame 3: the label changes"));
    assert_eq!(
        segments(&lab, &["segment.by=table"]),
        [segment("a", 1, 2, "sit"), segment("a", 3, 5, "walk")]
    );
}

/// For each span of each take, the roles that its samples have in a split.
fn roles(lab: &Lab, manifest: &str, split: &str, keys: &[&str]) -> Vec<Vec<String>> {
    lab.text(
        &[vec!["export", manifest, "codes", "codes.csv", "--split", split], sets(keys)].concat(),
    );
    let mut roles = BTreeMap::<_, Vec<_>>::new();
    for row in lab.rows("codes.csv") {
        let take_and_label = (row[0][..2].to_owned(), row[2].clone());
        roles.entry(take_and_label).or_default().push(row[1].clone());
    }
    roles.values_mut().for_each(Vec::dedup);
    roles.into_values().collect()
}

#[test]
fn windows_that_overlap_stay_on_one_side_also_in_a_shared_matrix() {
    let overlapping = ["segment.by=window", "segment.length=100 frames", "segment.step=50 frames"];
    let lab = long_takes(4);
    lab.text(
        &[vec!["export", "study.toml", "distances", "d.parquet"], sets(&overlapping)].concat(),
    );
    lab.write("shared.toml", "[distance]\nimport = \"d.parquet\"\n");
    for split in ["1", "2", "3"] {
        for roles in
            [roles(&lab, "study.toml", split, &overlapping), roles(&lab, "shared.toml", split, &[])]
        {
            assert!(
                roles.iter().all(|span| span.len() == 1)
                    && roles.iter().any(|span| span[0] == "test"),
                "{roles:?}"
            );
        }
    }

    let lab = long_takes(2);
    let message = lab.refusal(&[vec!["run", "study.toml"], sets(&overlapping)].concat());
    assert!(
        message.contains("\"t0@1-100\" and \"t0@51-150\"")
            && message.contains("by subject or by recording"),
        "{message}"
    );
    let mut by_take =
        roles(&lab, "study.toml", "1", &[&overlapping[..], &["data.group=recording"]].concat())
            .concat();
    by_take.dedup();
    assert_eq!(by_take.len(), 2);
}

#[test]
fn people_are_kept_apart_by_a_column_of_either_table() {
    let lab = long_takes(4);
    lab.write("people.csv", "id,subject\nt0,A\nt1,A\nt2,B\nt3,B\n");
    assert_eq!(lab.run(&sets(&["data.labels=people.csv"]))["data"]["groups"], 2);
    let rows =
        lab.rows("segments.csv").into_iter().map(|row| format!("{},P{}\n", row.join(","), row[0]));
    lab.write(
        "segments.csv",
        rows.fold("recording,start_frame,end_frame,label,participant\n".to_owned(), |text, row| {
            text + &row
        }),
    );
    assert_eq!(lab.run(&[])["data"]["groups"], 4);
}

#[test]
fn a_key_that_cuts_nothing_is_refused() {
    let lab = long_takes(1);
    lab.write("other.csv", "time,x,y\n0,1,2\n0.02,3,4\n");
    for (keys, expected) in [
        (&["segment.step=1"][..], "segment.step is for by = \"window\""),
        (&["segment.by=window", "segment.length=150"], "a bare number is in seconds"),
        (&["segment.by=window", "segment.length=long"], "write a length such as"),
        (&["data.train=takes", "data.test=other.csv"], "no sample is left in data.test"),
        (&["segment.labels=Circle"], "no segment is labelled \"Circle\""),
        (&["segment.by=table", "segment.table=none"], "nothing says where to cut"),
    ] {
        let message = lab.refusal(&[vec!["run", "study.toml"], sets(keys)].concat());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn segments_of_one_take_stay_together_wherever_the_takes_suffice() {
    let lab = Lab::with_takes(12);
    lab.append("study.toml", "[segment]\nby = 'window'\nlength = '5 frames'\n");
    let roles_in_a_take = |more: &[&str]| {
        lab.text(&[&["export", "study.toml", "codes", "codes.csv"], more].concat());
        let roles: std::collections::BTreeSet<_> = lab
            .rows("codes.csv")
            .into_iter()
            .map(|row| (row[0][..2].to_owned(), row[1].clone()))
            .collect();
        roles.len()
    };
    assert_eq!(roles_in_a_take(&[]), 12);
    assert!(roles_in_a_take(&["--set", "data.group=false"]) > 12);
    lab.set_takes(0..6);
    let output = lab.call(&["run", "study.toml"]);
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("too few to test on whole")
    );
}
