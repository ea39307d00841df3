//! A scratch folder with a small study in it, and the means to run `nnksc` there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use ndarray::Array2;
use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

/// A study of one view, with nothing left to choose. `views` and `awkward` test the default.
pub const MANIFEST: &str = "\
[data]
path = \"takes\"
labels = \"labels.csv\"

[model]
restarts = 3
atoms_per_class = 2
alpha = 1
sparsity = 4
[gram]
sigma_scale = 1
[distance]
normalize = \"none\"
[evaluate]
repeats = 2
";
/// The study of the pinned tests, with the paper's settings.
pub const PAPER: &str = "preset = 'paper'\ndata = { path = 'takes', labels = 'labels.csv' }\nmodel.restarts = 3\nevaluate.repeats = 2\n";
const CLASSES: [&str; 3] = ["circle", "shake", "wave"];

pub struct Lab(tempfile::TempDir);

/// A file of the repository.
pub fn shipped(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Two noisy channels whose frequency is the class. Lengths differ.
pub fn take(number: usize) -> String {
    let mut random = Seed(number as u64).generator();
    let frames = random.random_range(20..36);
    let turns = (number % 3 + 1) as f64;
    let rows = (0..frames).map(|frame| {
        let angle = turns * std::f64::consts::TAU * f64::from(frame) / f64::from(frames);
        let [x, y] = [angle.sin(), angle.cos()].map(|value| value + random.random_range(-0.2..0.2));
        format!("{},{x:.4},{y:.4}\n", f64::from(frame) / 50.0)
    });
    rows.fold("time,x,y\n".to_owned(), |text, row| text + &row)
}

impl Lab {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Makes a lab with `study.toml`, `takes/00.csv` onwards, and `labels.csv`.
    pub fn with_takes(count: usize) -> Self {
        let lab = Self::empty();
        lab.write("study.toml", MANIFEST);
        lab.set_takes(0..count);
        lab
    }

    /// Replaces the takes by these, numbered in the order given.
    pub fn set_takes(&self, numbers: impl Iterator<Item = usize>) {
        fs::remove_dir_all(self.path("takes")).ok();
        let mut labels = "id,label\n".to_owned();
        for (position, number) in numbers.enumerate() {
            self.write(&format!("takes/{position:02}.csv"), take(number));
            labels += &format!("{position:02},{}\n", CLASSES[number % 3]);
        }
        self.write("labels.csv", labels);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    /// The cells of an exported CSV file, below its header.
    pub fn rows(&self, name: &str) -> Vec<Vec<String>> {
        let cells = |line: &str| line.split(',').map(String::from).collect();
        self.read(name).lines().skip(1).map(cells).collect()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "{name} has no {from:?}");
        self.write(name, self.read(name).replace(from, to));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nnksc"));
        command.args(arguments).current_dir(self.path(""));
        command
    }

    pub fn call(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Returns the standard output of a call that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let output = self.call(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn run(&self, more: &[&str]) -> Value {
        self.json(&[&["run", "study.toml"], more].concat())
    }

    /// Returns the standard error of a call that must end with exit 1 and a hint.
    #[track_caller]
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.call(arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{message}");
        assert!(message.contains("\n  hint: "), "{message}");
        message
    }

    #[track_caller]
    pub fn matrix(&self, what: &str, more: &[&str]) -> Array2<f64> {
        self.text(&[&["export", "study.toml", what, "out.npy", "--overwrite"], more].concat());
        ndarray_npy::read_npy(self.path("out.npy")).unwrap()
    }

    /// The finished files of a cache, by their paths below `folder`.
    pub fn artifacts(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let files = self.files(folder).into_iter().map(|(path, bytes)| {
            let name = path.strip_prefix(self.path(folder)).unwrap().to_str().unwrap();
            (name.replace('\\', "/"), bytes)
        });
        files.filter(|(name, _)| name.ends_with(".parquet")).collect()
    }

    /// Starts a child whose output is kept for `wait_with_output`.
    pub fn spawn(&self, arguments: &[&str]) -> Child {
        self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Every file below a folder, with its bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        fn below(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
            match fs::read_dir(path) {
                Ok(entries) => entries.flat_map(|entry| below(&entry.unwrap().path())).collect(),
                Err(_) => {
                    fs::read(path).map(|bytes| (path.to_owned(), bytes)).into_iter().collect()
                }
            }
        }
        below(&self.path(folder)).into_iter().collect()
    }
}

/// The names of the stages that were not cached, joined by spaces.
pub fn fresh_stages(report: &Value) -> String {
    let stages = report["stages"].as_array().unwrap().iter();
    let fresh = stages.filter(|stage| stage["status"] != "cached");
    fresh.map(|stage| stage["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

pub fn pairs_computed(report: &Value) -> u64 {
    report["stages"][2]["pairs_computed"].as_u64().unwrap()
}

/// The same file, marked as being of format version 4.
pub fn of_a_newer_format(bytes: &[u8]) -> Vec<u8> {
    let mark = b"nnksc.format\x18\x01";
    let end = bytes.windows(mark.len()).position(|window| window == mark).unwrap() + mark.len();
    [&bytes[..end], b"4", &bytes[end + 1..]].concat()
}

/// Returns when `is_due` holds, or the child has ended.
pub fn wait_for(child: &mut Child, is_due: impl Fn() -> bool) {
    while !is_due() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
}

pub fn artifacts_computed(report: &Value, stage: &str) -> u64 {
    let stages = report["stages"].as_array().unwrap();
    let row = stages.iter().find(|row| row["name"] == stage).unwrap();
    row["artifacts_computed"].as_u64().unwrap()
}

/// One field of every row.
pub fn column(rows: &Value, name: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

pub fn figure(report: &Value, name: &str) -> f64 {
    report["results"][0][name].as_f64().unwrap()
}

/// Puts `--set` before each assignment.
pub fn sets<'a>(keys: &[&'a str]) -> Vec<&'a str> {
    keys.iter().flat_map(|key| ["--set", key]).collect()
}

/// Every key of the manifest, by the schema.
pub fn manifest_keys() -> Vec<String> {
    let schema = fs::read_to_string(shipped("docs/manifest.schema.json")).unwrap();
    let schema: Value = serde_json::from_str(&schema).unwrap();
    let mut keys = vec!["preset".to_owned()];
    for (section, contents) in schema["properties"].as_object().unwrap() {
        let names = contents["properties"].as_object().into_iter().flat_map(|names| names.keys());
        keys.extend(names.map(|name| format!("{section}.{name}")));
    }
    keys
}
