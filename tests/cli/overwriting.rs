//! No output, and no upkeep of the cache, costs the user a file.

use std::fs;

use serde_json::json;

use crate::lab::{Lab, column};
use crate::preparing::bvh;

/// Each kind of output, and its endings. `OUT` stands for the file.
const OUTPUTS: [(&str, &[&str]); 15] = [
    ("export study.toml segments OUT", &["csv", "parquet"]),
    ("export study.toml distances OUT", &["csv", "parquet", "npy"]),
    ("export study.toml gram OUT", &["csv", "npy"]),
    ("export study.toml model OUT", &["csv", "parquet", "nnksc"]),
    ("export study.toml codes OUT", &["csv", "parquet", "npy"]),
    ("export study.toml results OUT", &["csv", "parquet", "json"]),
    ("export study.toml predictions OUT", &["csv", "parquet"]),
    ("export study.toml suspects OUT", &["csv", "parquet"]),
    ("export study.toml methods OUT", &["txt", "md"]),
    ("export study.toml settings OUT", &["toml"]),
    ("export study.toml prototypes OUT", &["csv", "parquet"]),
    ("predict m.nnksc takes --out OUT", &["csv", "parquet", "json"]),
    ("report study.toml --out OUT", &["html"]),
    ("associate fit poses.csv -q 2 --sigma 50 --out OUT", &["nnksc"]),
    ("associate score a.nnksc poses.csv --out OUT", &["csv", "parquet"]),
];

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn lab() -> Lab {
    let lab = Lab::with_takes(18);
    let rows = (0..30).map(|row| format!("{row},{},{}\n", row * row, row % 7));
    lab.write("poses.csv", rows.fold("a,b,c\n".to_owned(), |text, row| text + &row));
    lab.text(&words("export study.toml model m.nnksc"));
    lab.text(&words("associate fit poses.csv --out a.nnksc"));
    lab
}

fn bytes(lab: &Lab, name: &str) -> Vec<u8> {
    fs::read(lab.path(name)).unwrap()
}

/// Checks that a command leaves the file as it is, and says how to replace it.
#[track_caller]
fn assert_spared(lab: &Lab, line: &str, name: &str) {
    let before = bytes(lab, name);
    let message = lab.refusal(&words(line));
    assert!(message.contains(name) && message.contains("--overwrite"), "{line}: {message}");
    assert_eq!(bytes(lab, name), before, "{line}");
}

#[test]
fn each_output_replaces_its_own_kind_and_no_other() {
    let lab = lab();
    let with_endings = OUTPUTS.iter().flat_map(|&(line, endings)| {
        endings.iter().map(move |ending| (line, format!("out.{ending}")))
    });
    let mut written = Vec::new();
    for (line, out) in with_endings {
        let line = line.replace("OUT", &out);
        lab.write(&out, "id,label\n00,walk\n");
        assert_spared(&lab, &line, &out);
        lab.text(&words(&format!("{line} --overwrite")));
        lab.text(&words(&line));
        written.push((line, bytes(&lab, &out), out));
    }
    for (line, _, out) in &written {
        let others = written.iter().filter(|(other, _, name)| other != line && name == out);
        for (_, contents, _) in others {
            lab.write(out, contents);
            assert_spared(&lab, line, out);
        }
    }
}

#[test]
fn an_earlier_output_is_replaced_whatever_its_settings_were() {
    let lab = lab();
    let sweep = "sweep study.toml --set sweep.model.alpha=[0,1] --out r.csv";
    lab.text(&words(sweep));
    lab.text(&words(&sweep.replace("alpha", "beta")));
    assert!(lab.read("r.csv").contains("model.beta"));
    assert_spared(&lab, &sweep.replace("r.csv", "poses.csv"), "poses.csv");

    lab.write("empty.csv", "");
    lab.text(&words("export study.toml distances empty.csv"));
    lab.set_takes(0..15);
    lab.text(&words("export study.toml distances empty.csv"));
    assert_eq!(lab.rows("empty.csv").len(), 15);
}

#[test]
fn a_users_file_in_the_shape_of_an_output_is_spared() {
    let lab = lab();
    assert_spared(&lab, "predict m.nnksc takes --out labels.csv", "labels.csv");
    let input = lab.refusal(&words("export study.toml segments labels.csv --overwrite"));
    assert!(input.contains("is an input"), "{input}");

    lab.text(&words("predict m.nnksc takes --out p.csv"));
    lab.write("p.csv", lab.read("p.csv").replace('\n', ",checked\n"));
    assert_spared(&lab, "predict m.nnksc takes --out p.csv", "p.csv");

    lab.write("partial.csv", lab.read("poses.csv").replace("\n3,9,", "\n3,,"));
    assert_spared(&lab, "associate recall a.nnksc partial.csv --out poses.csv", "poses.csv");
    for _ in 0..2 {
        lab.text(&words("associate recall a.nnksc partial.csv --out whole.csv"));
    }

    // NumPy spells its header so.
    let header = format!("{:117}\n", "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 2), }");
    let cells = [0.0_f64, 1.0, 1.0, 0.0].map(f64::to_le_bytes).concat();
    lab.write("d.npy", [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &cells].concat());
    assert_spared(&lab, "export study.toml distances d.npy", "d.npy");

    assert_spared(&lab, "init takes", "study.toml");
    lab.text(&words("init takes --overwrite"));
}

#[test]
fn outputs_of_several_files_check_each_of_them() {
    let lab = lab();
    let report = "report study.toml --svg figures";
    lab.text(&words(report));
    lab.text(&words(report));
    let (last, _) = lab.files("figures").pop_last().unwrap();
    fs::write(&last, "<svg xmlns=\"http://www.w3.org/2000/svg\"/>").unwrap();
    assert_spared(&lab, report, &format!("figures/{}", last.file_name().unwrap().display()));

    for number in 0..12 {
        lab.write(&format!("skeletons/{number}.bvh"), bvh(30 + number, 30, 0.0, 0.0));
    }
    lab.write("bvh.toml", "data.path = 'skeletons'\nmodel.atoms = 2\nevaluate.repeats = 1\n");
    lab.write("walk.bvh", bvh(50, 30, 0.0, 0.0));
    lab.text(&words("export bvh.toml prototypes walk.bvh"));
    lab.text(&words("export bvh.toml prototypes walk.bvh --split all"));
    assert_spared(&lab, "export bvh.toml prototypes walk.bvh --atom 1", "walk.bvh");
    fs::copy(lab.path("walk.bvh"), lab.path("walk-1.bvh")).unwrap();
    assert_spared(&lab, "export bvh.toml prototypes walk.bvh", "walk-1.bvh");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links_and_a_read_only_one_stays() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let lab = lab();
    let path = lab.path("m.nnksc");
    let set_mode = |mode| fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
    symlink("m.nnksc", lab.path("link.nnksc")).unwrap();
    for (mode, out) in [(0o600, "m.nnksc --split all"), (0o664, "link.nnksc --split 2")] {
        let before = bytes(&lab, "m.nnksc");
        set_mode(mode);
        lab.text(&words(&format!("export study.toml model {out}")));
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        assert_ne!(bytes(&lab, "m.nnksc"), before);
    }
    assert!(lab.path("link.nnksc").is_symlink());

    set_mode(0o444);
    let before = bytes(&lab, "m.nnksc");
    assert!(
        lab.refusal(&words("export study.toml model m.nnksc --overwrite")).contains("read-only")
    );
    assert_eq!(bytes(&lab, "m.nnksc"), before);
}

#[test]
fn upkeep_spares_a_users_files_that_are_named_like_artifacts() {
    let lab = lab();
    lab.text(&words("export study.toml segments table.parquet"));
    let digest = |digit: &str| digit.repeat(32);
    let mine = [
        (format!("train/{}.parquet", digest("a")), bytes(&lab, "table.parquet")),
        (format!("train/{}.parquet", digest("b")), b"not even Parquet".to_vec()),
        (format!("train/{}/{}.parquet", digest("c"), digest("d")), bytes(&lab, "table.parquet")),
        (format!("train/{}.damaged", digest("e")), bytes(&lab, "table.parquet")),
        (".runs/job.lock".to_owned(), b"4711".to_vec()),
    ];
    lab.write("project/train/.partial-notes", "mine");
    for folder in ["project", "artifacts"] {
        mine.iter().for_each(|(name, contents)| lab.write(&format!("{folder}/{name}"), contents));
        for task in ["prune --max-size 0", "verify --repair", "prune --older-than 0s"] {
            lab.text(&words(&format!("cache {task} --artifacts {folder}")));
        }
        for (name, contents) in &mine {
            assert_eq!(&bytes(&lab, &format!("{folder}/{name}")), contents, "{name}");
        }
    }
    assert_eq!(lab.files("project").len(), mine.len() + 1);
    assert!(lab.artifacts("artifacts/gram").is_empty());
}

#[test]
fn no_cache_or_remote_among_the_recordings_is_read_whatever_its_name() {
    let lab = lab();
    let clean = lab.run(&["--artifacts", "takes/old cache"]);
    lab.text(&["cache", "push", "takes/remote", "--artifacts", "takes/old cache"]);
    let (torn, contents) = lab.files("takes/old cache/gram").pop_first().unwrap();
    fs::write(torn, &contents[..50]).unwrap();

    let again = lab.run(&[]);
    assert_eq!((&again["results"], &again["warnings"]), (&clean["results"], &clean["warnings"]));
    assert_eq!(column(&lab.json(&["inspect", "takes"])["recordings"], "id").len(), 18);
    let predicted = lab.json(&words("predict m.nnksc takes"));
    assert_eq!(column(&predicted["predictions"], "id").len(), 18);
    assert_eq!(lab.json(&words("init takes --out new.toml"))["data"]["recordings"], json!(18));

    // A cache may also share its folder with recordings that lie in one called `train`.
    fs::create_dir(lab.path("takes/train")).unwrap();
    fs::rename(lab.path("takes/00.csv"), lab.path("takes/train/00.csv")).unwrap();
    for _ in 0..2 {
        assert_eq!(lab.run(&["--artifacts", "takes"])["data"]["recordings"], json!(18));
    }
}
