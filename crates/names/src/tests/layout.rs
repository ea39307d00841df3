use std::hash::{DefaultHasher, Hash, Hasher};

use super::expanded;
use crate::{Known, Layout, NamedFile};

/// Files with "emg" in their names have other channels. Each recording has a length of its own,
/// which the files that differ only in "one" and "two" share.
fn layout(texts: &[&str]) -> Layout {
    let file = |name: String| {
        let mut hasher = DefaultHasher::new();
        name.replace("two", "one").hash(&mut hasher);
        let frames = 100 + hasher.finish() as usize % 200;
        NamedFile { family: usize::from(name.contains("emg")), frames, name }
    };
    Layout::of(texts.iter().flat_map(|text| expanded(text)).map(file).collect())
}

fn pattern(texts: &[&str]) -> String {
    let naming = layout(texts).naming(Known::default(), false);
    naming.marked.or(naming.pattern).unwrap_or_default()
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let found = |texts: &str| pattern(&Vec::from_iter(texts.split(" + ")));
    let wrong = cases.iter().filter(|(texts, expected)| found(texts) != *expected);
    let wrong: Vec<_> = wrong.map(|(texts, _)| format!("{texts} gives {}", found(texts))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn people_and_classes_are_known_by_the_words_before_them() {
    check(&[
        ("a[1|2|10]_s[1|2]_t[1|2].mat", "a{label}_s{subject}_t{trial}.mat"),
        ("a0[1|2]_s0[1|2]_e0[1|2]_skeleton3D.txt", "a{label}_s{subject}_e{e}_skeleton3D.txt"),
        ("P[1|2|3]/[tap|rub]_[1|2].csv", "P{subject}/{label}_{number}.csv"),
        ("Subject [1|2]/[tap|rub]/[1|2].csv", "Subject {subject}/{label}/{number}.csv"),
        ("[tap|rub]/user0[1|2]-[1|2].csv.gz", "{label}/user{subject}-{number}.csv.gz"),
        ("[s1|S2|s3]_[Walking|Running].csv", "{subject}_{label}.csv"),
        ("[walk|run]_[1|2|3].csv", "{label}_{number}.csv"),
        ("ill/s[1|2]_[1|2].csv + well/s[3|4]_[1|2].csv", "{label}/s{subject}_{number}.csv"),
    ]);
}

#[test]
fn a_folder_for_each_class_needs_no_pattern() {
    check(&[
        ("[up|down]/[1|2|3].csv", ""),
        ("[swipe_left|swipe_right|tap_twice]/take_[1|2|3].csv", ""),
        ("[0|1|2]/[1|2]_[1|2].csv", ""),
        ("[train|test]/[up|down]/[1|2|3].csv", ""),
        ("up/up_[1|2|3].csv + down/down_[1|2|3].csv", ""),
        ("up/[monday|in the park|walk 2].csv + down/[first|last try|run].csv", ""),
        ("c[0|1|2]/[1|2|3].csv", ""),
        ("take[1|2|3|4].csv", ""),
        ("gesture_[1|2|3|4].csv", ""),
        ("Set_[TRAIN|TEST].ts", ""),
    ]);
}

#[test]
fn what_cannot_be_told_is_marked() {
    check(&[
        ("[daria|ido|lena]_[walk|bend|jack].csv", "{?}_{label}.csv"),
        ("[daria|ido]_[1|2|3].csv", "{?}_{?}.csv"),
        ("[ann|bob]/[walk|run]/[1|2].csv", "{?}/{label}/{number}.csv"),
        ("[ann|bob]/[tap|rub]_[1|2].csv", "{?}/{?}_{?}.csv"),
        ("[walk|run]_[1|2|3]_[1|2].csv", "{label}_{?}_{?}.csv"),
        ("a0[1|2]/p[1|2]/s0[1|2].txt", "a{label}/p{?}/s{?}.txt"),
        ("S00[1|2]C001P00[1|2]R00[1|2]A00[1|2].csv", "S{?}C001P{?}R{trial}A{label}.csv"),
        ("[HC01|HC02|PD01]/trial[1|2].csv", "{?}/trial{trial}.csv"),
        ("[good|bad]/a[1|2]_s[1|2].csv", "{?}/a{label}_s{subject}.csv"),
        (
            "s[1|2]_swipe_[left|right].csv + s[1|2]_circle_[cw|ccw].csv",
            "s{subject}_{label}_{?}.csv",
        ),
        ("walk_acc_[1|2].csv + run_gyro_[3|4].csv + run_acc_5.csv", "{label}_{?}_{number}.csv"),
    ]);
}

#[test]
fn sensors_are_known_by_their_channels_names_or_lengths() {
    check(&[
        ("[walk|run]_s[1|2]_[emg|other].csv", "{label}_s{subject}_{sensor}.csv"),
        ("[Angles|Positions]/[walk|run]_[1|2].csv", "{sensor}/{label}_{number}.csv"),
        ("[walk|run]_s[1|2|3]_[one|two].csv", "{label}_s{subject}_{sensor}.csv"),
        ("[one|two]/[1|2|3|4|5|6].csv", "{?}/{number}.csv"),
        ("s[1|2]_[walk|run]_[accel|gyro]_[phone|watch].txt", "s{subject}_{label}_{sensor}.txt"),
        ("Emg/a[1|2]_s[1|2]_emg.mat + Imu/a[1|2]_s[1|2]_imu.csv", "a{label}_s{subject}_{sensor}"),
        (
            "[walk|run]_s[1|2]_Accelerometer_12.5Hz.csv + [walk|run]_s[1|2]_Gyroscope_25.0Hz.csv",
            "{label}_s{subject}_{sensor}_*.*Hz.csv",
        ),
    ]);
}

#[test]
fn bids_names_need_no_finishing() {
    check(&[
        (
            "sub-01/motion/sub-01_task-[tap|rub]_run-[1|2]_[imu|emg].tsv + \
             sub-02/motion/sub-02_task-[tap|rub]_run-[1|2]_[imu|emg].tsv",
            "sub-{subject}_task-{label}_run-{run}_{sensor}.tsv",
        ),
        (
            "sub-[a|b]_ses-[pre|post]_task-[tap|rub]_motion.tsv",
            "sub-{subject}_ses-{ses}_task-{label}_motion.tsv",
        ),
        (
            "sub-[1|2]_task-tap_run-[1|2]_motion.tsv + sub-[1|2]_task-rub_motion.tsv",
            "sub-{subject}_task-{label}_*motion.tsv",
        ),
    ]);
}

#[test]
fn values_may_hold_separators_and_touch_numbers() {
    check(&[
        ("[sit_down|walk|stand_up]_[1|2].csv", "{label}_{number:d}.csv"),
        ("[walk_stairs|run]_s[1|2]_t[1|2].csv", "{label}_s{subject:d}_t{trial:d}.csv"),
        ("[walk|run][1|2|10].csv", "{label}{number:d}.csv"),
    ]);
}

#[test]
fn dates_and_serial_numbers_are_neither_people_nor_classes() {
    check(&[
        ("[walk|run]_2024-0[1|2]-1[1|2]T10.30.csv", "{label}_{stamp}.csv"),
        ("[walk|run]_[C42732BE255C|D1F0327A11B9]_[1|2].csv", "{label}_{stamp}_{number}.csv"),
        ("[walk|run]-2024-0[1|2]-1[1|2].csv", "{label}-2024-{stamp}-{stamp2}.csv"),
    ]);
}

#[test]
fn a_calibration_is_no_class_and_hides_no_field() {
    check(&[
        ("P[1|2]/[walk|run]_[1|2].csv + P[1|2]/calibration.csv", "P{subject}/{label}_{number}.csv"),
        ("P[1|2]/[walk|run]0[1|2].csv + P[1|2]/Static.csv", "P{subject:d}/{label}{number:d}.csv"),
        ("S[1|2]/[walk|run]/[1|2].csv + S1/calib.csv", "S{subject}/{label}/{number}.csv"),
    ]);
    assert_eq!(layout(&["s[1|2]_[walk|run]_[1|2].csv", "s[1|2]_calib.csv"]).left_out.len(), 2);
    assert!(layout(&["s[1|2]_[walk|run|static]_[1|2].csv"]).left_out.is_empty());
}

#[test]
fn two_spellings_of_an_action_are_not_taken_as_two_classes() {
    check(&[("s[1|2]_[walk|Walk|run]_[1|2].csv", "s{subject}_{?}_{number}.csv")]);
    let naming = layout(&["P[1|2]/[walk|run][|_2].csv"]).naming(Known::default(), false);
    assert_eq!(naming.marked.unwrap(), "P{subject}/{?}.csv");
    assert!(naming.findings[2].ends_with("add rename = { \"run_2\" = \"run\" }."));
}

#[test]
fn people_in_the_folder_of_a_class_are_not_overlooked() {
    check(&[
        ("[walk|run]/patient0[1|2]_[1|2].csv", "{label}/patient{subject}_{number}.csv"),
        ("[walk|run]/ID0[1|2]_trial[1|2].csv", "{label}/ID{?}_trial{trial}.csv"),
    ]);
}

#[test]
fn a_form_that_few_recordings_have_is_left_out() {
    let texts = [
        "Good/Angles/m[1|2|3]_s[1|2]_angles.txt",
        "Bad/Angles/m[1|2|3]_s[1|2]_angles_inc.txt",
        "Good/Positions/m1_s[1|2]_positions.txt",
        "Bad/Positions/m1_s[1|2]_positions_inc.txt",
    ];
    assert_eq!(pattern(&texts), "{?}/Angles/m{?}_s{subject}_*.txt");
    let left_out = layout(&texts).left_out;
    let (_, reason) = &left_out[0];
    assert_eq!(left_out.len(), 4);
    assert_eq!(reason, "\"Positions\" is a sensor or a form that only 4 of 12 recordings have");
}

#[test]
fn labels_and_people_from_elsewhere_come_first() {
    let layout = layout(&["[walk|run]_s[1|2]_[fast|slow].csv"]);
    let naming = |people| layout.naming(Known { labels: true, people }, false);
    assert_eq!(naming(false).pattern.unwrap(), "{part}_s{subject}_{part2}.csv");
    assert_eq!((naming(false).marked, naming(true).pattern), (None, None));
}
