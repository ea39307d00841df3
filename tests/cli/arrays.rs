//! Labels that stand beside arrays, in a form that cannot be read.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::lab::{Lab, sets};

/// Twelve recordings of bytes, and a `pickled` variable such as pandas' columns of text become.
fn archive(pickled: &str) -> Vec<u8> {
    let values = Vec::from_iter((0..240_u32).map(|place| (place * place % 251) as u8));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, kind, shape) in [("X", "|u1", "(12, 2, 10)"), (pickled, "|O", "(12,)")] {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}");
        archive.start_file(format!("{name}.npy"), SimpleFileOptions::default()).unwrap();
        let header = format!("{header:117}\n");
        archive
            .write_all(&[b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &values].concat())
            .unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn pickled_labels_or_people_are_refused_unless_the_manifest_does_without_them() {
    for pickled in ["y", "subjects"] {
        let lab = Lab::empty();
        lab.write("d.npz", archive(pickled));
        lab.write("labels.csv", format!("label\n{}", "a\nb\n".repeat(6)));
        lab.write("study.toml", "data.path = 'd.npz'\ndistance.normalize = 'none'");
        for remedy in ["data.labels=false", "data.labels=labels.csv"] {
            let mut keys = vec![remedy];
            if pickled == "subjects" {
                // Other labels do not make up for the people.
                let refusal = lab.refusal(&["plan", "study.toml", "--set", remedy]);
                assert!(refusal.contains("\"subjects\" cannot be read"), "{refusal}");
                keys.push("data.group=false");
            }
            lab.run(&[&["--until", "split"], &sets(&keys)[..]].concat());
            let refusal = lab.refusal(&["run", "study.toml"]);
            assert!(refusal.contains("d.npz") && refusal.contains("astype(str)"), "{refusal}");
        }
    }
}

#[test]
fn a_label_table_does_not_excuse_people_that_cannot_be_read() {
    let lab = Lab::empty();
    lab.write("d.npz", archive("subjects"));
    lab.write("labels.csv", format!("label\n{}", "a\nb\n".repeat(6)));
    lab.write("study.toml", "data = { path = 'd.npz', labels = 'labels.csv' }");
    let refusal = lab.refusal(&["run", "study.toml", "--until", "split"]);
    assert!(refusal.contains("pickled") && refusal.contains("data.group"), "{refusal}");
}
