//! Defaults must be right for each kind of data.

use serde_json::json;

use crate::c3d_writer::{DEC, INTEL, MIPS, c3d};
use crate::lab::{Lab, fresh_stages, pairs_computed};

fn lab_with(files: &[(&str, Vec<u8>)]) -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", "distance.normalize = 'none'\n[data]\npath = \"takes\"\n");
    files.iter().for_each(|(name, bytes)| lab.write(&format!("takes/{name}"), bytes));
    lab
}

/// An arm that swings once in a second.
pub fn bvh(rate: u32, stated_rate: u32, from: f64, heading: f64) -> Vec<u8> {
    let frames = (0..=rate).map(|frame| {
        let swing = 60.0 * (std::f64::consts::TAU * f64::from(frame) / f64::from(rate)).sin();
        format!("{from} 90 {from} {heading} {swing} 0\n")
    });
    let head = "HIERARCHY\nROOT hip\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Yrotation Zrotation Xrotation\nEnd Site\n{\nOFFSET 0 10 0\n}\n}";
    format!(
        "{head}\nMOTION\nFrames: {}\nFrame Time: {:.6}\n{}",
        rate + 1,
        1.0 / f64::from(stated_rate),
        frames.collect::<String>()
    )
    .into()
}

#[test]
fn angles_that_wrap_are_two_degrees_apart() {
    let mot = |angle: i32| {
        format!("inDegrees=yes\nendheader\ntime\tarm_flex\n0\t{angle}\n0.01\t{angle}\n")
            .into_bytes()
    };
    let lab = lab_with(&[("a.mot", mot(179)), ("b.mot", mot(-179))]);
    assert!((lab.matrix("distances", &[])[[0, 1]].powi(2) - 8.0).abs() < 1e-3);
    assert_eq!(lab.json(&["cache", "verify"])["pairs_recomputed"], 1);

    // The same numbers with no unit are other recordings, and share no distance with those.
    lab.edit("takes/a.mot", "arm_flex", "soleus");
    lab.edit("takes/b.mot", "arm_flex", "soleus");
    assert_eq!(lab.matrix("distances", &[])[[0, 1]].powi(2).round(), 256_328.0);
    assert!(lab.matrix("distances", &["--set", "prepare.angles=soleus"])[[0, 1]] < 3.0);
}

#[test]
fn one_motion_is_close_to_itself_at_any_place_heading_and_rate() {
    let takes = [
        ("a.bvh", bvh(60, 60, 0.0, 0.0)),
        ("b.bvh", bvh(60, 60, 500.0, 135.0)),
        ("c.bvh", bvh(120, 120, 0.0, 0.0)),
        ("d.bvh", bvh(60, 120, 0.0, 0.0)),
    ];
    let lab = lab_with(&takes);
    let frame_for_frame = ["--set", "distance.radius=0"];
    let distances = lab.matrix("distances", &frame_for_frame);
    assert!(
        distances[[0, 1]] < 1e-6 && distances[[0, 2]] < 0.05 && distances[[0, 3]] > 1.0,
        "{distances}"
    );
    assert_eq!(
        lab.run(&["--until", "ingest"])["data"]["preparation"][2],
        "2 recordings resampled to 60 Hz"
    );

    // The last file misstates its rate.
    lab.append("study.toml", "rates = { \"d.bvh\" = 60 }\n");
    assert!(lab.matrix("distances", &frame_for_frame)[[0, 3]] < 1e-6);
    assert!(lab.matrix("distances", &["--set", "prepare.root=keep"])[[0, 1]] > 500.0);
    assert!(
        lab.refusal(&["run", "study.toml", "--set", "data.rates.e=60"])
            .contains("no recording is called \"e\"")
    );
}

#[test]
fn a_hidden_marker_is_a_gap_that_is_filled_by_the_stated_rule() {
    let lab = lab_with(&[
        ("a.c3d", c3d(INTEL, true)),
        ("b.c3d", c3d(DEC, false)),
        ("c.C3D", c3d(MIPS, false)),
    ]);
    let shown = &lab.json(&["inspect", "takes/a.c3d"])["recordings"][0];
    assert_eq!(
        [&shown["gaps"][3], &shown["min"][3], &shown["units"][3]],
        [&json!(1), &json!(8.0), &json!("mm")]
    );
    assert!(
        lab.text(&["run", "study.toml", "--until", "distance"])
            .contains("9 values filled in gaps up to 0.2 s")
    );
    assert_eq!(lab.matrix("distances", &[]).sum(), 0.0);
    let strict =
        ["run", "study.toml", "--set", "prepare.max_gap=0", "--set", "prepare.channels=RASI"];
    assert!(lab.refusal(&strict).contains("a.c3d, frame 2, channel \"RASI.x\""));
}

#[test]
fn the_skeleton_and_every_preparation_are_in_the_cache_key() {
    let amc = |angle: i32| {
        format!("1\nroot 0\narm 0\n2\nroot 0\narm {angle}\n3\nroot 0\narm 0\n").into_bytes()
    };
    let asf = ":root\norder TX\n:bonedata\nbegin\nname arm\ndirection 1 0 0\nlength 2\ndof rz\nend\n:hierarchy\nroot arm\n";
    let lab = lab_with(&[("s.asf", asf.into()), ("s_1.amc", amc(90)), ("s_2.amc", amc(0))]);
    let until = |more: &[&str]| lab.run(&[&["--until", "distance"], more].concat());
    assert!((lab.matrix("distances", &[])[[0, 1]] - 8_f64.sqrt()).abs() < 1e-6);
    assert_eq!(fresh_stages(&until(&[])), "");
    for key in [
        "prepare.smooth=6",
        "prepare.rate=240",
        "prepare.differentiate=true",
        "prepare.units=m",
        "prepare.exclude=root",
        "prepare.skeleton=angles",
    ] {
        assert_eq!(pairs_computed(&until(&["--set", key])), 1, "{key}");
    }
    lab.edit("takes/s.asf", "length 2", "length 4");
    assert!((lab.matrix("distances", &[])[[0, 1]] - 32_f64.sqrt()).abs() < 1e-6);
}

#[test]
fn an_array_takes_its_labels_from_another_in_order() {
    let lab = Lab::empty();
    let cases = ndarray::Array3::from_shape_fn((8, 2, 9), |(case, channel, frame)| {
        (case % 2 * 50 + case + channel * frame) as f32
    });
    ndarray_npy::write_npy(lab.path("X.npy"), &cases).unwrap();
    ndarray_npy::write_npy(
        lab.path("y.npy"),
        &ndarray::Array1::from_iter((0..8).map(|case| case % 2)),
    )
    .unwrap();
    lab.write(
        "study.toml",
        "distance.normalize = 'none'\n[data]\npath = \".\"\nlabels = \"y.npy\"\n",
    );
    // The second run finds its own cache and exports in the folder.
    for _ in 0..2 {
        assert_eq!(lab.run(&[])["results"][0]["accuracy"], 1.0);
        assert_eq!(lab.matrix("distances", &[]).nrows(), 8);
        lab.text(&["export", "study.toml", "distances", "out.parquet"]);
    }
}

#[test]
fn a_model_prepares_a_new_skeleton_as_it_did_its_own() {
    let takes = (0..8).map(|take| {
        let class = ["slow", "fast"][take % 2];
        let rate = 40 + take as u32 % 2 * 20 + take as u32;
        (format!("{class}/{take}.bvh"), bvh(rate, 60, 0.0, 0.0))
    });
    let takes: Vec<_> = takes.collect();
    let files: Vec<_> = takes.iter().map(|(name, bytes)| (name.as_str(), bytes.clone())).collect();
    let lab = lab_with(&files);
    lab.text(&[
        "export",
        "study.toml",
        "model",
        "m.nnksc",
        "--split",
        "all",
        "--set",
        "prepare.differentiate=1",
    ]);
    lab.write("moved.bvh", bvh(61, 60, 500.0, 135.0));
    let found =
        lab.json(&["predict", "m.nnksc", "takes/fast/1.bvh", "moved.bvh"])["predictions"].take();
    assert!(
        (found[0]["residual"].as_f64().unwrap() - found[1]["residual"].as_f64().unwrap()).abs()
            < 1e-6
    );
    assert_eq!(found[1]["best_label"], "fast");

    let written = lab.json(&[
        "export",
        "study.toml",
        "prototypes",
        "p.bvh",
        "--set",
        "model.atoms_per_class=1",
    ]);
    assert_eq!(written["files"], json!(["p-1-fast.bvh", "p-2-slow.bvh"]));
    assert_eq!(
        lab.json(&["predict", "m.nnksc", "p-2-slow.bvh"])["predictions"][0]["best_label"],
        "slow"
    );
    lab.text(&["report", "study.toml"]);
    assert!(lab.read("report.html").contains("class=\"film\""));
}
