use std::collections::BTreeSet;

use nnksc_core::Seed;
use rand::RngExt;

use super::expanded;
use crate::{Candidate, candidates_in_paths, choose_people, class_level, group_spelling};

fn paths_of(texts: &str) -> Vec<String> {
    texts.split(" + ").flat_map(expanded).collect()
}

/// The people in some paths. A path with "tap" in it is of one class, and any other of a second.
fn people_in(texts: &str) -> String {
    let paths = paths_of(texts);
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let labels: Vec<_> = paths.iter().map(|path| Some(path.contains("tap").to_string())).collect();
    let candidates = candidates_in_paths(&paths);
    let chosen = choose_people(&candidates, &labels).map(|chosen| &candidates[chosen].values);
    let mut spellings = BTreeSet::new();
    let is_new = |person: &&Option<String>| spellings.insert(person.as_deref().map(group_spelling));
    let people: BTreeSet<_> = chosen.into_iter().flatten().filter(is_new).collect();
    Vec::from_iter(people.into_iter().map(|person| person.as_deref().unwrap_or("?"))).join(" ")
}

#[test]
fn people_are_found_in_paths_by_their_tags_or_their_shape() {
    for (texts, expected) in [
        ("[tap|rub]/sub-0[1|2]/take[1|2|3].csv", "sub-01 sub-02"),
        ("tap_P[1|2]_[1|2|3].csv + rub_again_later_p0[1|2].csv", "P1 P2"),
        ("[tap|rub]_[patient|control]0[1|2].csv", "control01 control02 patient01 patient02"),
        ("[tap|rub]/Subject[A|B]_[1|2|3].csv", "SubjectA SubjectB"),
        ("[tap|rub]/p[1|2]/s0[1|2|3|4|5|6|7|8].txt", "p1 p2"),
        ("[tap|rub]/[ann|bob|cy]_[1|2|3|4|5].csv", "ann bob cy"),
        ("[ann|bob|cy]/[tap|rub]/[1|2|3|4].csv", "ann bob cy"),
        ("[tap|rub]_[1|2|3]_[1|2|3|4|5].csv", "1 2 3"),
        ("[tap|rub]_trial[1|2|3|4]_[1|2|3].csv", "1 2 3"),
        ("[A|B|C]-[tap|rub]-[heavy|heavy2|medium|light]-[1|2].csv", "A B C"),
        ("[A|B|C]_[tap|rub]_[cup|pen|key|mug|jar]_[1|2].csv", "A B C"),
        ("[tap|rub]/10[1|2|3].csv", "101 102 103"),
        ("[tap|rub]/ID[1|2|3].csv", "1 2 3"),
        ("tap/HC0[1|2]_[1|2].csv + rub/PD0[1|2]_[1|2].csv", "HC01 HC02 PD01 PD02"),
        ("[tap|rub]_sub-[1|2]_[1|2].csv + tap_redo.csv", "? sub-1 sub-2"),
    ] {
        assert_eq!(people_in(texts), expected, "{texts}");
    }
}

#[test]
fn labels_sensors_trials_and_sides_are_no_people() {
    for texts in [
        "[tap|rub]/[1|2|3|4].csv",
        "[tap|rub]/t[1|2]_[0|20|40].csv",
        "[tap|rub]/take_[1|2|3|4].csv",
        "[tap|rub]_rep[1|2|3|4]_left.csv",
        "[tap|rub]/trial[1|2|3]/[1|2|3].csv",
        "[train|val|test]/[tap|rub]/[1|2|3].csv",
        "[tap|rub]_[wrist|ankle|chest]_[1|2|3].csv",
        "[tap|rub]_[walk|run|jump]_[1|2|3].csv",
        "[tap|rub]_[left|right]_[1|2|3].csv",
        "tap/s[1|2|3].csv + rub/s[4|5|6].csv",
        "[tap|rub]_user[Acceleration|Gravity]_[1|2].csv",
        "Set_[TRAIN|TRAIN|TRAIN].ts + Set_[TEST|TEST].ts",
    ] {
        assert_eq!(people_in(texts), "", "{texts}");
    }
}

/// A column's name, and its value for each of 48 recordings.
type Column = (&'static str, fn(usize) -> String);

/// There are twelve people with four recordings each, and the class is the person's.
fn chosen(columns: &[Column]) -> &'static str {
    let column = |value: fn(usize) -> String| Vec::from_iter((0..48).map(value).map(Some));
    let candidates = columns.iter().map(|&(name, value)| Candidate::new(name, column(value)));
    let labels = column(|take| ["ill", "well"][take / 4 % 2].to_owned());
    choose_people(&Vec::from_iter(candidates), &labels).map_or("", |chosen| columns[chosen].0)
}

#[test]
fn one_column_is_taken_and_a_named_one_wins() {
    let person: fn(usize) -> String = |take| (take / 4).to_string();
    let visit: fn(usize) -> String = |take| (take / 2).to_string();
    let trial: fn(usize) -> String = |take| (take % 4).to_string();
    let class: fn(usize) -> String = |take| (take / 4 % 2).to_string();
    let site: fn(usize) -> String = |take| (take / 8).to_string();
    for name in ["patient_id", "athlete", "pid", "Subject Name", "study subject", "Teilnehmer"] {
        assert_eq!(chosen(&[("trial", trial), ("site", site), (name, person)]), name);
    }
    assert_eq!(chosen(&[("horse", visit), ("rider", trial), ("actor", site)]), "actor");
    assert_eq!(chosen(&[("patient", class), ("subject", person)]), "subject");
    assert_eq!(chosen(&[("outing", visit), ("horse", person)]), "horse");
    assert_eq!(chosen(&[("age", person), ("group", class)]), "age");
    let unique: fn(usize) -> String = |take| take.to_string();
    assert_eq!(chosen(&[("trial", trial), ("group", class), ("serial", unique)]), "");
    assert_eq!(chosen(&[("sensor_id", person), ("fold", site), ("task", visit)]), "");
}

#[test]
fn spellings_of_one_person_agree_and_those_of_two_do_not() {
    for [first, second] in [["S1", "s01"], ["P-7", "p 07"], ["7.0", "007"]] {
        assert_eq!(group_spelling(first), group_spelling(second));
    }
    for [first, second] in [["s1", "s10"], ["1-11", "11-1"], ["a0", "a"]] {
        assert_ne!(group_spelling(first), group_spelling(second));
    }
}

#[test]
fn the_classes_are_the_folders_that_are_no_people_or_else_unclear() {
    for (texts, expected) in [
        ("[1|2].csv", Ok(None)),
        ("[up|down]/[1|2].csv", Ok(Some(1))),
        ("[train|test]/[up|down]/[1|2].csv", Ok(Some(1))),
        ("day[1|2]/[up|down]/[1|2].csv", Ok(Some(1))),
        ("a0[1|2]/[1|2].csv", Ok(Some(1))),
        ("old/up/[1|2].csv + new/down/[1|2].csv", Ok(Some(1))),
        ("P[1|2]/[up|down]/[1|2].csv", Ok(Some(1))),
        ("[ann|bob]/[walk|run]/[1|2].csv", Ok(Some(1))),
        ("up/sub-[1|2]/[1|2].csv + down/sub-[3|4]/[1|2].csv", Ok(Some(2))),
        ("[up|down]/sub-[1|2]/ses-[1|2]/motion/[1|2].csv", Ok(Some(4))),
        ("[walk|run]/trial[1|2]/[1|2].csv", Ok(Some(2))),
        ("sub-[1|2]/[1|2].csv", Err(1)),
        ("P[1|2]_[up|down]/[1|2].csv", Err(1)),
        ("[HC01|HC02|PD01]/[1|2].csv", Err(1)),
        ("[ann|bob]/[walk|run]_[1|2].csv", Err(1)),
        ("healthy/[ann|bob]/[1|2].csv + injured/[cy|di]/[1|2].csv", Err(1)),
        ("[up|down]/[ann|bob]/[1|2].csv", Err(1)),
        ("[north|south]/sub-[1|2]/[walk|run].csv", Err(2)),
    ] {
        let paths = paths_of(texts);
        let level = class_level(&Vec::from_iter(paths.iter().map(String::as_str)), &[], false);
        assert_eq!(level.map_err(|unclear| unclear.level), expected, "{texts}");
    }
}

#[test]
fn any_names_give_a_value_or_a_blank_for_each_recording() {
    let pieces =
        ["s", "P", "sub", "É", "ß", "01", "7", "_", "-", " ", ".", "/x", "{", "*", "walk", "2024"];
    let mut random = Seed(0).generator();
    for _ in 0..300 {
        let length = random.random_range(1..8);
        let mut name = |_| {
            let name = (0..length).map(|_| pieces[random.random_range(0..pieces.len())]);
            format!("a{}.csv", String::from_iter(name))
        };
        let paths: BTreeSet<_> = (0..8).map(&mut name).collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        let candidates = candidates_in_paths(&paths);
        assert!(candidates.iter().all(|candidate| candidate.values.len() == paths.len()));
        if let Ok(Some(level)) = class_level(&paths, &[], false) {
            assert!(paths.iter().any(|path| path.matches('/').count() >= level), "{paths:?}");
        }
    }
}
