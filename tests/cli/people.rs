//! People stay apart however a study names them.

use ndarray::{Array1, Array3};
use ndarray_npy::WriteNpyExt;
use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::lab::{Lab, figure, sets};
use crate::workbook_writer::{workbook, zipped};

const PEOPLE: usize = 8;
const TRIALS: usize = 3;
const NAMES: [&str; PEOPLE] = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal"];
const FRAMES: usize = 20;
const QUICK: &str = "distance.normalize = 'none'\nmodel.restarts = 1\n";

/// Each person has a movement of their own and an arbitrary class, so only a leak scores well.
#[derive(Clone, Copy)]
struct Take {
    person: usize,
    trial: usize,
}

impl Take {
    fn all() -> impl Iterator<Item = Self> {
        (0..PEOPLE * TRIALS).map(|take| Self { person: take / TRIALS, trial: take % TRIALS })
    }

    /// Fills in `<i>`, `<p>` and `<t>` with numbers, and `<name>` and `<class>` with words.
    fn fill(self, template: &str) -> String {
        template
            .replace("<i>", &format!("{:02}", TRIALS * self.person + self.trial))
            .replace("<p>", &(self.person + 1).to_string())
            .replace("<t>", &(self.trial + 1).to_string())
            .replace("<name>", NAMES[self.person])
            .replace("<class>", ["healthy", "injured"][self.person % 2])
    }

    fn frames(self) -> Vec<[f64; 2]> {
        let mut habit = Seed(self.person as u64).generator();
        let mut noise = Seed((100 + TRIALS * self.person + self.trial) as u64).generator();
        let mut value = |_| habit.random_range(-1.0..1.0) + noise.random_range(-0.05..0.05);
        (0..FRAMES).map(|_| std::array::from_fn(&mut value)).collect()
    }

    /// Each row ends in `cells`.
    fn rows(self, cells: &str) -> String {
        let cells = self.fill(cells);
        self.frames().iter().map(|[a, b]| format!("{a:.4},{b:.4}{cells}\n")).collect()
    }
}

/// A study in `rec`, whose files have these further columns and cells.
fn lab_with(path: &str, columns: &str, cells: &str) -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", format!("data.path = 'rec'\n{QUICK}"));
    for take in Take::all() {
        lab.write(
            &take.fill(&format!("rec/{path}")),
            format!("a,b{columns}\n{}", take.rows(cells)),
        );
    }
    lab
}

fn add_table(lab: &Lab, header: &str, row: &str) {
    let rows = Take::all().map(|take| take.fill(row) + "\n");
    lab.write("labels.csv", format!("{header}\n{}", String::from_iter(rows)));
}

fn lab_with_table(columns: &str, cells: &str) -> Lab {
    let lab = lab_with("take<i>.csv", "", "");
    add_table(&lab, &format!("id,label{columns}"), &format!("take<i>,<class>{cells}"));
    lab.append("study.toml", "data.labels = 'labels.csv'\n");
    lab
}

#[track_caller]
fn data(lab: &Lab, keys: &[&str]) -> Value {
    lab.json(&[&["plan", "study.toml"], &sets(keys)[..]].concat())["data"].clone()
}

#[track_caller]
fn assert_people(lab: &Lab, keys: &[&str], column: &str) {
    let data = data(lab, keys);
    assert_eq!(data["class_counts"], json!({"healthy": 12, "injured": 12}), "{column}");
    assert_eq!((&data["group_column"], &data["groups"]), (&column.into(), &PEOPLE.into()));
    assert!(data["group_counts"].as_object().unwrap().values().all(|count| count == TRIALS));
    assert_eq!(data["channels"], 2, "{column}");
}

fn npy(array: &impl WriteNpyExt) -> Vec<u8> {
    let mut bytes = Vec::new();
    array.write_npy(&mut bytes).unwrap();
    bytes
}

fn warnings(lab: &Lab, arguments: &[&str]) -> String {
    let output = lab.call(arguments);
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{warnings}");
    warnings
}

#[test]
fn a_column_of_any_name_keeps_people_apart() {
    for column in ["patient_id", "athlete", "sub", "pid", "Subject Name", "Teilnehmer"] {
        let lab = lab_with_table(&format!(",trial,{column},group"), ",<t>,<name>,<class>");
        assert_people(&lab, &[], column);
    }
    let lab = lab_with_table(",horse", ",<p>");
    let report = lab.run(&[]);
    assert!(figure(&report, "accuracy") < 0.8, "{}", report["results"]);
    assert_eq!([&report["data"]["classes"], &report["data"]["groups"]], [2, PEOPLE]);
    assert!(figure(&lab.run(&sets(&["data.group=false"])), "accuracy") > 0.9);
    assert!(lab.text(&["plan", "study.toml"]).contains("\nGroups, by horse: 1 (3), 2 (3),"));
    assert!(warnings(&lab, &["plan", "study.toml"]).contains("\"horse\" is taken for the people"));
    assert!(
        !warnings(&lab, &["plan", "study.toml", "--set", "data.group=horse"]).contains("horse")
    );
}

#[test]
fn a_declared_or_named_column_wins_and_trials_never_count() {
    let lab = lab_with_table(",horse,actor,trial", ",<name>,<t>,<t>");
    assert_eq!(data(&lab, &[])["group_column"], "actor");
    assert_people(&lab, &["data.group=Horse"], "horse");
    let message = lab.refusal(&["plan", "study.toml", "--set", "data.group=rider"]);
    assert!(message.contains("no group column \"rider\", only \"id\", \"label\", \"horse\""));
    let lab = lab_with_table(",trial,diagnosis,serial", ",<t>,<class>,<i>");
    assert_eq!(data(&lab, &[])["groups"], Value::Null);
}

#[test]
fn spellings_are_joined_and_a_blank_or_a_conflict_is_named() {
    for column in ["subject", "horse"] {
        let lab = lab_with_table(&format!(",{column}"), ",H<p>");
        lab.edit("labels.csv", "take01,healthy,H1", "take01,healthy,h-01");
        assert_people(&lab, &[], column);
        lab.edit("labels.csv", "h-01", "");
        let message = lab.refusal(&["plan", "study.toml"]);
        assert!(message.contains("labels.csv, line 3: recording \"take01\""), "{message}");
    }
    let lab = lab_with_table(",user", ",<p>");
    lab.append("labels.csv", "take00,healthy,2\n");
    assert!(lab.refusal(&["plan", "study.toml"]).contains("line 26: \"take00\" is \"2\" here"));
}

#[test]
fn a_column_inside_the_files_is_the_group_and_no_channel() {
    for (column, cell) in
        [("patient_id", "10<p>"), ("Subject ID", "0<p>"), ("horse", "<p>.0"), ("horse", "<name>")]
    {
        let lab = lab_with("<class>/take<i>.csv", &format!(",{column}"), &format!(",{cell}"));
        assert_people(&lab, &[], column);
        assert_people(&lab, &[&format!("data.group={column}")], column);
    }
    let lab = lab_with("<class>/take<i>.csv", ",patient_id", ",10<p>");
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    let take = Take { person: 1, trial: 7 };
    lab.write("with.csv", format!("a,b,patient_id\n{}", take.rows(",900")));
    lab.write("without.csv", format!("a,b\n{}", take.rows("")));
    let predictions = &lab.json(&["predict", "m.nnksc", "with.csv", "without.csv"])["predictions"];
    assert_eq!(predictions[0]["residual"], predictions[1]["residual"]);
    assert_eq!(data(&lab, &["prepare.channels=['a', 'b', 'patient_id']"])["channels"], 3);

    // A switch that is on for one class is a measurement.
    let switched = lab_with("<class>/take<i>.csv", ",contact", ",<class>");
    for (path, text) in switched.files("rec") {
        let text = String::from_utf8(text).unwrap().replace("healthy", "0").replace("injured", "1");
        std::fs::write(path, text).unwrap();
    }
    let data = data(&switched, &[]);
    assert_eq!((&data["channels"], &data["groups"]), (&3.into(), &Value::Null));
}

#[test]
fn a_long_table_and_a_file_of_arrays_name_their_people_too() {
    let lab = Lab::empty();
    lab.write("study.toml", format!("data.path = 'all.csv'\n{QUICK}"));
    for (columns, cells, column) in [
        ("id,label,horse", ",take<i>,<class>,<p>", "horse"),
        ("id,label", ",P<p>_<t>,<class>", "subject"),
        ("patient_id,trial,label", ",<p>,<t>,<class>", "patient_id"),
    ] {
        let rows = Take::all().map(|take| take.rows(cells));
        lab.write("all.csv", format!("a,b,{columns}\n{}", String::from_iter(rows)));
        assert_people(&lab, &[], column);
    }
    let frames: Vec<_> = Take::all().map(Take::frames).collect();
    let values = Array3::from_shape_fn((frames.len(), 2, FRAMES), |(take, channel, frame)| {
        frames[take][frame][channel]
    });
    let people = Array1::from_iter(Take::all().map(|take| take.person as i64));
    for name in ["groups", "athlete"] {
        let parts = [("X", npy(&values)), ("y", npy(&(&people % 2))), (name, npy(&people))];
        lab.write("all.npz", zipped(&parts.map(|(name, bytes)| (format!("{name}.npy"), bytes))));
        assert_eq!(data(&lab, &["data.path=all.npz"])["groups"], PEOPLE, "{name}");
    }
}

#[test]
fn people_in_the_names_of_files_and_folders_need_no_pattern() {
    for (path, column) in [
        ("<class>/sub-0<p>/take<i>.csv", "subject"),
        ("<class>/P<p>/ses-<t>/motion.csv", "subject"),
        ("<class>/s<p>_<t>.csv", "subject"),
        ("<class>/<name>_<t>.csv", "name part"),
        ("<class>/trial<t>_10<p>.csv", "name part"),
    ] {
        assert_people(&lab_with(path, "", ""), &[], column);
    }
    let lab = lab_with("<name>/take<i>.csv", "", "");
    add_table(&lab, "id,label", "take<i>,<class>");
    assert_people(&lab, &["data.labels=labels.csv"], "folder");

    let lab = lab_with("<class>_<name>_<t>.csv", "", "");
    assert_people(&lab, &["data.name={label}_{horse}_{trial}"], "horse");
    assert_people(&lab, &["data.name={label}_*"], "name part");
    assert_eq!(data(&lab, &["data.name={label}_{take}_{rep}"])["groups"], Value::Null);
    assert_eq!(data(&lab, &["data.name={label}_*", "data.group=false"])["groups"], Value::Null);

    let lab = lab_with("<class>/sub-0<p>_<t>.csv", "", "");
    assert_eq!(data(&lab, &["evaluate.test_groups=['sub-1', 'sub-02']"])["tested"], 2 * TRIALS);
    lab.write("rec/healthy/again.csv", format!("a,b\n{}", Take { person: 0, trial: 9 }.rows("")));
    assert!(lab.refusal(&["plan", "study.toml"]).contains("again.csv: recording \"again\" has no"));
}

#[test]
fn folders_that_may_be_classes_or_people_are_refused_with_the_key_that_settles_it() {
    let lab = lab_with("<class>/<name>/take<t>.csv", "", "");
    let message = lab.refusal(&["run", "study.toml"]);
    assert!(message.contains("whether the folders \"ann\", \"bob\""), "{message}");
    assert!(message.contains("data.name = \"*/{label}/*\" if they are classes"), "{message}");
    assert!(message.contains("\"{label}/{subject}/*\" if they are people"), "{message}");
    assert_people(&lab, &["data.name={label}/{subject}/*"], "subject");
    assert_eq!(data(&lab, &["data.name=*/{label}/*"])["classes"], PEOPLE);

    let lab = lab_with("sub-0<p>/take<t>.csv", "", "");
    assert!(lab.refusal(&["run", "study.toml"]).contains("data.name = \"{label}/*\""));
    let as_classes = data(&lab, &["data.name={label}/*"]);
    assert_eq!((&as_classes["classes"], &as_classes["groups"]), (&PEOPLE.into(), &Value::Null));
    assert_eq!(data(&lab, &["data.labels=false"])["groups"], PEOPLE);
}

#[test]
fn a_fixed_split_that_shares_people_says_so() {
    let lab = lab_with("<class>/P<p>_<t>.csv", "", "");
    let sides = "data.train = 'rec/*/*_[12].csv'\ndata.test = 'rec/*/P[12]_3.csv'";
    lab.edit("study.toml", "data.path = 'rec'", sides);
    let text = lab.text(&["plan", "study.toml"]);
    assert!(!text.contains("split by") && text.contains("learned from and tested: P1, P2\n"));
    assert_eq!(data(&lab, &[])["shared_groups"], json!(["P1", "P2"]));
    let warnings = warnings(&lab, &["plan", "study.toml"]);
    assert!(warnings.contains("2 of 2 test samples are of people who also train"), "{warnings}");
    lab.refusal(&["plan", "study.toml", "--set", "data.group=subject"]);
    assert_eq!(data(&lab, &["data.train=rec/*/P[3-8]_*"])["shared_groups"], json!([]));
}

#[test]
fn init_gives_up_no_people_and_tells_of_labels_that_it_gives_up() {
    let init = |lab: &Lab| {
        std::fs::remove_file(lab.path("study.toml")).unwrap();
        warnings(lab, &["init", "rec"])
    };
    let lab = lab_with_table(",subject", ",P<p>");
    lab.edit("labels.csv", "take03,injured,P2", "take03,injured,");
    assert!(init(&lab).contains("labels.csv, line 5: recording \"take03\""));
    assert!(lab.refusal(&["run", "study.toml"]).contains("data.group"));
    lab.edit("labels.csv", "take03,injured,", "take03,injured,P2");
    lab.edit("study.toml", "group = \"?\"", "");
    assert_people(&lab, &[], "subject");

    lab.edit("labels.csv", "take03,injured", "take03,");
    let said = init(&lab);
    assert!(said.contains("keeps only some") && said.contains("line 5"), "{said}");

    // The folders would give the classes, but only the table knows the people.
    let lab = lab_with("<class>/take<i>.csv", "", "");
    add_table(&lab, "id,label,horse", "take<i>,<class>,<name>");
    lab.append("labels.csv", "take00,injured,ann\n");
    assert!(lab.refusal(&["init", "rec", "--out", "new.toml"]).contains("labels.csv, line 26"));
}

#[test]
fn workbooks_beside_text_files_are_read_and_all_other_files_are_named() {
    let lab = lab_with("<class>/P<p>_<t>.csv", "", "");
    for (path, text) in lab.files("rec/healthy") {
        let sheet = String::from_utf8(text).unwrap().replace(',', "|");
        std::fs::write(path.with_extension("xlsx"), workbook(&[("Sheet1", &sheet)])).unwrap();
        std::fs::remove_file(path).unwrap();
    }
    lab.write("rec/healthy/P1_4.xls", "an older kind of workbook");
    assert_people(&lab, &[], "subject");
    assert!(lab.text(&["plan", "study.toml"]).contains("P1_4.xls: its ending"));
    std::fs::remove_file(lab.path("study.toml")).unwrap();
    assert!(warnings(&lab, &["init", "rec"]).contains("P1_4.xls"));
    assert_people(&lab, &[], "subject");
}
