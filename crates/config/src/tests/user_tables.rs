use std::path::Path;

use nnksc_ingest::{ArrayAxis, Options};

use super::parsing::{DATA, parse, refusal};
use crate::entries::Entries;
use crate::{Describe, Draft, Grid, InputSettings, Key, Manifest, Reading};

const IN_SECTIONS: &str = "rate = 50
[data.rename]
1 = 'walk'
'2.5' = 7
[data.sensors.'arm.left']
axes = ['channel', 'frame']
rate = 'none'
[data.sensors.hip]
";

fn reading(text: &str, overrides: &[&str]) -> Reading {
    parse(&format!("{DATA}{text}"), overrides).unwrap().input.reading
}

#[test]
fn they_are_the_same_however_they_are_written() {
    let shared = Options { rate: Some(50.0), ..Options::default() };
    let of_arm = Options { axes: vec![ArrayAxis::Channel, ArrayAxis::Frame], ..Options::default() };
    let expected = Reading {
        rename: vec![("1".into(), "walk".into()), ("2.5".into(), "7".into())],
        sensors: vec![("arm.left".into(), of_arm), ("hip".into(), shared.clone())],
        options: shared,
        ..Reading::default()
    };
    assert_eq!(reading(IN_SECTIONS, &[]), expected);
    let inline = "rate = 50\nrename = { '2.5' = '7', 1 = 'walk' }
sensors = { hip = {}, 'arm.left' = { axes = ['channel', 'frame'], rate = 'none' } }";
    assert_eq!(reading(inline, &[]), expected);
    let overrides = [
        "data.rate=50",
        "data.rename.1=walk",
        "data.rename={'2.5'=7}",
        "data.sensors.hip={}",
        "data.sensors.\"arm.left\".axes=['channel', 'frame']",
        "data.sensors={'arm.left'={rate='none'}}",
    ];
    assert_eq!(reading("", &overrides), expected);

    let overrides = overrides.map(|text| text.parse().unwrap());
    let drafted = Draft::default().with(&overrides).set(Key::DATA_PATH, "recordings", "").text();
    assert_eq!(parse(&drafted, &[]).unwrap().input.reading, expected, "{drafted}");
    let written = parse(&format!("{DATA}{IN_SECTIONS}"), &[]).unwrap().written();
    let exported = Draft::default().with_key_values(&written).text();
    assert_eq!(parse(&exported, &[]).unwrap().input.reading, expected, "{exported}");
}

#[test]
fn a_model_keeps_them_and_a_later_shared_key_reaches_each_sensor() {
    let text = format!("{DATA}name = '{{label}}_{{sensor}}.csv'\nalign = 'start'\n{IN_SECTIONS}");
    let input = parse(&text, &[]).unwrap().input;
    assert_eq!(InputSettings::from_key_values(&input.describe()).unwrap(), input);

    let rates = |change: &str| {
        let overrides = [change.parse().unwrap()];
        let manifest = Manifest::for_model(Some(&input), Path::new("m.nnksc"), &overrides).unwrap();
        Vec::from_iter(manifest.input.reading.sensors.iter().map(|(_, options)| options.rate))
    };
    assert_eq!(rates("data.rate=60"), [None, Some(60.0)]);
    assert_eq!(rates("data.sensors.hip.rate=9"), [None, Some(9.0)]);
}

#[test]
fn they_can_be_swept_whole_or_by_one_key() {
    let sweep = "[sweep]
'data.rename' = [{ 1 = 'a' }, { 1 = 'b' }]
'data.sensors.hip.rate' = [10, 20]";
    let (text, path) = (format!("{DATA}{IN_SECTIONS}{sweep}"), Path::new("study.toml"));
    let grid = Grid::expand(Entries::parse(&text, path).unwrap(), path).unwrap();
    let points = grid.points.iter().map(|point| {
        let Reading { rename, sensors, .. } = &point.manifest.input.reading;
        let ((_, name), (_, of_hip)) = (&rename[0], &sensors[1]);
        format!("{name} {}", of_hip.rate.unwrap())
    });
    assert_eq!(Vec::from_iter(points), ["a 10", "a 20", "b 10", "b 20"]);
}

#[test]
fn a_fault_gets_its_line_and_its_remedy() {
    for (written, expected) in [
        ("[data.sensors.hip]\naxis = 1", "did you mean data.sensors.hip.axes?"),
        ("[data.sensors.hip]\nlabels = 'a.csv'", "write labels under [data], above"),
        ("[data.sensors.hip]\nzzz = 1", "a sensor's keys are rate, format,"),
        ("[data.sensors.hip]\nrate = -1", "data.sensors.hip.rate cannot be -1 / write a number"),
        ("[data.sensors]\naxes = ['frame']", "write a section for each sensor"),
        ("[data.sensor.hip]\naxes = ['frame']", "did you mean data.sensors?"),
        ("[data.renames]\n1 = 'walk'", "did you mean data.rename?"),
        ("[data.rename]\n1 = true", "data.rename.1 cannot be true / write a name in quotes"),
        ("\nrename = 'walk'", "write a table such as"),
        ("\nname = '{label'", "data.name cannot be '{label'"),
        ("\nalign = 'clock'", "data.align joins sensors, and none are named"),
        ("\ncolumns = ['...', 'x']", "only the last may be"),
        ("\nrows_per_frame = 0", "a whole number from 1"),
        ("[segment]\ncolumns = ['start']", "segment.columns is for a table"),
    ] {
        let message = refusal(&format!("{DATA}{written}"));
        assert!(message.starts_with("study.toml, line 4: "), "{message}");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_marked_line_is_refused_until_it_is_finished() {
    let draft = Draft::default()
        .mark_for_sensor("hip", Key::DATA_COLUMNS, vec!["x", Draft::OPEN_VALUE], &["Name it."])
        .set(Key::DATA_PATH, "recordings", "")
        .mark(Key::DATA_NAME, "{?}_{sensor}.csv", &["Name the field.", "It is 1 or 2."]);
    assert_eq!(draft.marked_keys(), ["data.sensors.hip.columns", "data.name"]);
    let text = draft.text();
    assert!(text.contains("# FINISH THIS: Name the field.\n# It is 1 or 2.\nname = "), "{text}");
    let message = refusal(&text);
    assert!(message.starts_with("study.toml, line 6: data.name is not finished"), "{message}");
    assert!(message.ends_with("then finish data.sensors.hip.columns"), "{message}");

    let text = text.replace("{?}", "{label}");
    assert!(refusal(&text).starts_with("study.toml, line 10: data.sensors.hip.columns is not"));
    assert!(parse(&text, &["data.sensors.hip.columns=['x', 'y']"]).is_ok());
}
