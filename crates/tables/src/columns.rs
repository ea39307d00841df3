//! Tells from its name what a column of a recording holds.

use nnksc_core::{Quantity, Unit};

// The names in these lists are spelled as `name_key` gives them.
const CLOCKS: [&str; 16] = [
    "time",
    "times",
    "utc",
    "utctime",
    "unixtime",
    "systemtime",
    "hosttimestamp",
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
/// With a unit of time, these name a count from 1970. A bare "epoch" may number windows.
const EPOCHS: [&str; 6] = ["epoch", "epoc", "epochtime", "unix", "unixepoch", "unixtimestamp"];
const CONFIDENCES: [&str; 5] = ["confidence", "conf", "likelihood", "visibility", "score"];
const COUNTERS: [&str; 14] = [
    "coords",
    "samplecounter",
    "framecounter",
    "frame",
    "frames",
    "subframe",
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
const TAKES: [&str; 8] =
    ["trial", "take", "session", "rep", "repetition", "series", "case", "instance"];
const NOTES: [&str; 6] = ["note", "notes", "comment", "comments", "statusword", "sampletimecoarse"];
/// A text column of this name says which channel a row's value is of.
const CHANNEL_NAMES: [&str; 9] =
    ["channel", "variable", "sensor", "marker", "joint", "landmark", "keypoint", "axis", "dim"];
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
/// The units that are known as such, though they cannot be converted.
const OTHER_UNITS: [&str; 12] =
    ["hz", "%", "-", "a.u.", "au", "px", "unit", "hpa", "pa", "w", "kg", "°c"];

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Channel,
    /// Times. The number is the seconds in each tick, where the name says.
    Clock(Option<f64>),
    /// Dates, under a name that is not a clock's. They give the rate only if no clock does.
    Dates(Option<f64>),
    Counter,
    /// How sure a tracker was of a point, which is a gap below this number.
    Confidence(f64),
    /// Something that is of no use here, such as a sensor's status.
    Unread,
    /// A column that has a name, and nothing below it.
    Empty,
    /// A note on the recording.
    Other,
    /// The person or the trial: a note, unless it changes within the file.
    Take,
    /// "sample" counts frames in some files, and names recordings in others.
    CounterOrId,
    /// "t" and "index" also name temperatures and fingers, so their values must agree.
    ClockIfRising(Option<f64>),
    CounterIfCounting,
    Label,
    Id,
}

impl Role {
    /// What the column was taken for, in a word or two.
    pub fn name(self) -> &'static str {
        match self {
            Self::Channel => "channel",
            Self::Clock(_) | Self::Dates(_) | Self::ClockIfRising(_) => "clock",
            Self::Counter | Self::CounterOrId | Self::CounterIfCounting => "counter",
            Self::Confidence(_) => "confidence",
            Self::Unread => "not read",
            Self::Empty => "empty",
            Self::Other | Self::Take => "note",
            Self::Label => "label",
            Self::Id => "id",
        }
    }
}

pub fn role(name: &str) -> Role {
    let name = name.to_lowercase();
    let mut words: Vec<_> = words(&name).collect();
    let unit = words.last().and_then(|word| Unit::size_of(word, Quantity::Time));
    let whole = words.concat();
    if unit.is_some() {
        words.pop();
    }
    let stem = words.concat();
    let is_numbered = |names: &[&str]| is_numbered(&whole, names);
    match stem.as_str() {
        "secondselapsed" => Role::Clock(Some(1.0)),
        "t" => Role::ClockIfRising(unit),
        "" if unit.is_some() => Role::ClockIfRising(unit),
        "index" | "step" => Role::CounterIfCounting,
        stem if CLOCKS.contains(&stem) => Role::Clock(unit),
        stem if unit.is_some() && EPOCHS.contains(&stem) => Role::Dates(unit),
        _ if LABELS.contains(&whole.as_str()) => Role::Label,
        _ if IDS.contains(&whole.as_str()) => Role::Id,
        _ if is_numbered(&["sample", "sequence", "seq"]) => Role::CounterOrId,
        _ if is_numbered(&COUNTERS) => Role::Counter,
        _ if is_numbered(&PEOPLE) || is_numbered(&TAKES) => Role::Take,
        _ if is_numbered(&NOTES) || is_numbered(&LABELS) => Role::Other,
        _ => Role::Channel,
    }
}

/// Whether a name's last word says how sure a tracker was.
pub fn names_a_confidence(name: &str) -> bool {
    words(&name.to_lowercase()).last().is_some_and(|word| CONFIDENCES.contains(&word))
}

pub fn names_channels(name: &str) -> bool {
    is_numbered(name_key(name).trim_end_matches("name"), &CHANNEL_NAMES)
}

/// The spelling in which names are compared: "Start Frame" and "start_frame" give "startframe".
pub fn name_key(name: &str) -> String {
    words(&name.to_lowercase()).collect()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `whole` is one of `names`, bare or with an ending such as "id".
fn is_numbered(whole: &str, names: &[&str]) -> bool {
    let mut endings = names.iter().filter_map(|name| whole.strip_prefix(name));
    endings.any(|ending| COUNTER_ENDINGS.contains(&ending))
}

/// Whether a cell could stand in a row of units.
pub fn is_unit(cell: &str) -> bool {
    cell.is_empty()
        || (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
        || is_known(cell)
}

fn is_known(unit: &str) -> bool {
    Unit::parse(unit).is_some() || OTHER_UNITS.contains(&unit.to_lowercase().as_str())
}

/// The unit in "x (mm)", `x [mm]` or "x_mm". Empty if there is none.
pub fn unit_in(name: &str) -> &str {
    let bracketed = name.strip_suffix([')', ']']).and_then(|name| name.rsplit_once(['(', '[']));
    let bracketed = bracketed.map(|(_, unit)| unit).filter(|unit| is_known(unit));
    // After an underscore, a single letter is more often a side or an axis.
    let suffixed = || {
        let (_, suffix) = name.rsplit_once('_')?;
        ["mm", "cm", "deg", "rad"].contains(&suffix).then_some(suffix)
    };
    bracketed.or_else(suffixed).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_and_counters_are_known_by_name() {
        assert_eq!(role("Time (s)"), Role::Clock(Some(1.0)));
        assert_eq!(role("time_ms"), Role::Clock(Some(1e-3)));
        assert_eq!(role("Timestamp"), Role::Clock(None));
        for name in ["Frame#", "frame_number", "Sub Frame", "Unnamed: 0"] {
            assert_eq!(role(name), Role::Counter, "{name}");
        }
        assert_eq!(role("subject_id"), Role::Take);
    }

    #[test]
    fn channels_that_only_resemble_them_stay_channels() {
        for name in ["index_tip_x", "gyro (deg/s)", "frame_x", "root.tx", "userAcceleration.x"] {
            assert_eq!(role(name), Role::Channel, "{name}");
        }
    }
}
