//! Tells from its name what a column of a recording holds.

/// Units of time, and how many of each make a second.
const TIME_UNITS: [(&[&str], f64); 4] = [
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
    (&["ms", "msec", "millis", "millisecond", "milliseconds"], 1e3),
    (&["us", "µs", "μs", "micros", "microseconds"], 1e6),
    (&["ns", "nanos", "nanoseconds"], 1e9),
];
const CLOCKS: [&str; 9] = [
    "timestamp",
    "timestamps",
    "datetime",
    "date",
    "timecode",
    "elapsed",
    "elapsedtime",
    "timeelapsed",
    "sampletimefine",
];
const COUNTERS: [&str; 12] = [
    "frame",
    "frames",
    "subframe",
    "sample",
    "samples",
    "counter",
    "packetcounter",
    "packet",
    "row",
    "timestep",
    "idx",
    "unnamed0",
];
const COUNTER_ENDINGS: [&str; 8] = ["", "no", "nr", "num", "number", "id", "idx", "index"];
const PEOPLE: [&str; 5] = ["subject", "subj", "participant", "user", "person"];
const NOTES: [&str; 5] = ["trial", "note", "notes", "comment", "comments"];
const LABELS: [&str; 9] = [
    "label",
    "labels",
    "class",
    "classlabel",
    "classname",
    "activity",
    "gesture",
    "action",
    "category",
];
const IDS: [&str; 9] =
    ["id", "ids", "recording", "recordingid", "file", "filename", "filepath", "path", "name"];
const UNITS: [&str; 36] = [
    "m", "cm", "mm", "deg", "degree", "degrees", "°", "rad", "g", "mg", "n", "nm", "nmm", "v",
    "mv", "uv", "µv", "ut", "µt", "hz", "%", "-", "a.u.", "au", "m/s", "mm/s", "m/s2", "m/s^2",
    "m/s²", "m/s/s", "deg/s", "°/s", "rad/s", "dps", "px", "unit",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Channel,
    /// With its ticks per second, where the name says.
    Clock(Option<f64>),
    Counter,
    /// A note on the recording.
    Other,
    /// "t" and "index" also name temperatures and fingers, so their values must agree.
    ClockIfRising(Option<f64>),
    CounterIfCounting,
    Label,
    Id,
}

pub(crate) fn role(name: &str) -> Role {
    let name = name.to_lowercase();
    let mut words: Vec<_> = words(&name).collect();
    let unit = words.last().and_then(|word| ticks_per_second(word));
    let whole = words.concat();
    if unit.is_some() {
        words.pop();
    }
    let stem = words.concat();
    let is_numbered = |names: &[&str]| is_numbered(&whole, names);
    match stem.as_str() {
        "time" | "times" | "secondselapsed" => Role::Clock(unit.or(Some(1.0))),
        "t" => Role::ClockIfRising(unit.or(Some(1.0))),
        "" if unit.is_some() => Role::ClockIfRising(unit),
        "index" | "step" => Role::CounterIfCounting,
        stem if CLOCKS.contains(&stem) => Role::Clock(unit),
        _ if LABELS.contains(&whole.as_str()) => Role::Label,
        _ if IDS.contains(&whole.as_str()) => Role::Id,
        _ if is_numbered(&COUNTERS) => Role::Counter,
        _ if is_numbered(&PEOPLE) || is_numbered(&NOTES) || is_numbered(&LABELS) => Role::Other,
        _ => Role::Channel,
    }
}

/// Whether a column says who made a recording.
pub(crate) fn names_a_person(name: &str) -> bool {
    is_numbered(&words(&name.to_lowercase()).collect::<String>(), &PEOPLE)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `whole` is one of `names`, bare or with an ending such as "id".
fn is_numbered(whole: &str, names: &[&str]) -> bool {
    let mut endings = names.iter().filter_map(|name| whole.strip_prefix(name));
    endings.any(|ending| COUNTER_ENDINGS.contains(&ending))
}

fn ticks_per_second(unit: &str) -> Option<f64> {
    TIME_UNITS.iter().find(|(names, _)| names.contains(&unit)).map(|&(_, ticks)| ticks)
}

/// Whether a cell could stand in a row of units.
pub(crate) fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    cell.is_empty()
        || (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
        || UNITS.contains(&cell.as_str())
        || ticks_per_second(&cell).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_and_counters_are_known_by_name() {
        assert_eq!(role("Time (s)"), Role::Clock(Some(1.0)));
        assert_eq!(role("time_ms"), Role::Clock(Some(1e3)));
        assert_eq!(role("Timestamp"), Role::Clock(None));
        for name in ["Frame#", "frame_number", "Sub Frame", "Unnamed: 0"] {
            assert_eq!(role(name), Role::Counter, "{name}");
        }
        assert_eq!(role("subject_id"), Role::Other);
    }

    #[test]
    fn channels_that_only_resemble_them_stay_channels() {
        for name in ["index_tip_x", "gyro (deg/s)", "frame_x", "root.tx", "userAcceleration.x"] {
            assert_eq!(role(name), Role::Channel, "{name}");
        }
    }
}
