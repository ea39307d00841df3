//! The keys that say how recordings are read, prepared and cut.

use std::path::PathBuf;

use nnksc_core::{Duration, Error, Pattern, Quantity, Result, Unit};
use nnksc_ingest::{ArrayAxis, Format};
use nnksc_segment::{Cutting, Method, Pose};

use super::Manifest;
use super::entries::{Entry, Value};
use super::keys::{Setter, or_none, path, rate};

/// The keys of the table of rates are the user's own.
pub(super) const RATES: &str = "data.rates.";

const METHODS: [(&str, Option<Method>); 5] = [
    ("table", Some(Method::Spans)),
    ("window", Some(Method::Windows)),
    ("cycles", Some(Method::Cycles)),
    ("changes", Some(Method::Changes)),
    ("none", None),
];
const AXES: [(&str, ArrayAxis); 3] = [
    ("recording", ArrayAxis::Recording),
    ("frame", ArrayAxis::Frame),
    ("channel", ArrayAxis::Channel),
];
const POSES: [(&str, Pose); 2] = [("positions", Pose::Positions), ("angles", Pose::Angles)];

#[derive(Clone, Debug, Default)]
pub(crate) struct Segmenting {
    /// Otherwise each recording is one sample.
    pub is_cut: bool,
    pub cutting: Cutting,
    pub table: Option<PathBuf>,
    /// Whether the table's times count from each recording's first frame.
    pub from_start: bool,
    /// The event that opens a span and, if it is another, the one that closes it.
    pub events: Vec<Pattern>,
    pub labels: Vec<String>,
    pub per_label: Option<usize>,
}

pub(super) const KEYS: [(&str, Setter); 32] = [
    ("data.rate", |m, e| or_none(e, rate).map(|v| m.data.reading.rate = v)),
    ("data.rates", |_, e| {
        if e.value == Value::Other {
            Ok(())
        } else {
            Err(e.expected("a table such as { \"02_*\" = 60 }"))
        }
    }),
    ("data.format", |m, e| e.choice(&Format::NAMES).map(|v| m.data.reading.format = Some(v))),
    ("data.skeleton", |m, e| {
        path(e, "the path of one .asf file").map(|v| m.data.skeleton = Some(v))
    }),
    ("data.section", |m, e| e.text().map(|v| m.data.reading.section = Some(v))),
    ("data.id", |m, e| ids(e).map(|v| m.data.reading.id = Some(v))),
    ("data.variable", |m, e| patterns(e).map(|v| m.data.reading.variables = v)),
    ("data.axes", |m, e| axes(e).map(|v| m.data.reading.axes = v)),
    ("prepare.channels", |m, e| patterns(e).map(|v| m.prepare.channels = v)),
    ("prepare.exclude", |m, e| patterns(e).map(|v| m.prepare.exclude = v)),
    ("prepare.angles", |m, e| patterns(e).map(|v| m.prepare.angles = v)),
    ("prepare.positions", |m, e| patterns(e).map(|v| m.prepare.positions = v)),
    ("prepare.max_gap", |m, e| duration(e).map(|v| m.prepare.max_gap = Some(v))),
    ("prepare.long_gaps", |m, e| {
        e.choice(&[("drop", false), ("recall", true)]).map(|v| m.prepare.recalls = v)
    }),
    ("prepare.skeleton", |m, e| e.choice(&POSES).map(|v| m.prepare.skeleton = Some(v))),
    ("prepare.root", |m, e| {
        e.choice(&[("remove", false), ("keep", true)]).map(|v| m.prepare.keeps_root = v)
    }),
    ("prepare.up", |m, e| {
        e.choice(&[("x", 0), ("y", 1), ("z", 2)]).map(|v| m.prepare.up = Some(v))
    }),
    ("prepare.heading", |m, e| heading(e).map(|v| m.prepare.heading = Some(v))),
    ("prepare.units", |m, e| units(e).map(|v| m.prepare.units = v)),
    ("prepare.rate", |m, e| or_none(e, Entry::number).map(|v| m.prepare.rate = v)),
    ("prepare.smooth", |m, e| or_none(e, Entry::number).map(|v| m.prepare.smooth = v)),
    ("prepare.differentiate", |m, e| order(e).map(|v| m.prepare.differentiate = v)),
    ("segment.table", |m, e| {
        or_none(e, |e| path(e, "the path of one table")).map(|v| {
            m.segment.is_cut = v.is_some();
            m.segment.table = v;
        })
    }),
    ("segment.events", |m, e| events(e).map(|v| (m.segment.is_cut, m.segment.events) = (true, v))),
    ("segment.by", |m, e| {
        e.choice(&METHODS).map(|v| {
            (m.segment.is_cut, m.segment.cutting.method) = (v.is_some(), v.unwrap_or_default())
        })
    }),
    ("segment.clock", |m, e| {
        e.choice(&[("file", false), ("start", true)]).map(|v| m.segment.from_start = v)
    }),
    ("segment.length", |m, e| or_none(e, duration).map(|v| m.segment.cutting.length = v)),
    ("segment.step", |m, e| or_none(e, duration).map(|v| m.segment.cutting.step = v)),
    ("segment.period", |m, e| or_none(e, duration).map(|v| m.segment.cutting.period = v)),
    ("segment.otherwise", |m, e| {
        e.choice(&[("drop", false), ("window", true)])
            .map(|v| m.segment.cutting.falls_back_on_windows = v)
    }),
    ("segment.labels", |m, e| e.texts().map(|v| m.segment.labels = v)),
    ("segment.per_label", |m, e| or_none(e, per_label).map(|v| m.segment.per_label = v)),
];

fn patterns(entry: &Entry) -> Result<Vec<Pattern>> {
    Ok(entry.texts()?.iter().map(|text| Pattern::new(text)).collect())
}

fn ids(entry: &Entry) -> Result<Vec<String>> {
    if entry.value == Value::Flag(false) { Ok(Vec::new()) } else { entry.texts() }
}

fn events(entry: &Entry) -> Result<Vec<Pattern>> {
    let events = patterns(entry).ok().filter(|events| (1..=2).contains(&events.len()));
    events.ok_or_else(|| {
        entry.expected("an event's name, or a list of the one that starts and the one that ends")
    })
}

fn heading(entry: &Entry) -> Result<[String; 2]> {
    entry
        .texts()?
        .try_into()
        .map_err(|_| entry.expected("a left and a right marker, such as [\"LASI\", \"RASI\"]"))
}

fn axes(entry: &Entry) -> Result<Vec<ArrayAxis>> {
    let axes = entry
        .value
        .items()
        .iter()
        .map(|item| entry.with(item).choice(&AXES))
        .collect::<Result<Vec<_>>>()?;
    match axes.iter().filter(|&&axis| axis == ArrayAxis::Frame).count() {
        1 => Ok(axes),
        _ => {
            Err(entry
                .expected("a list with \"frame\" in it once, such as [\"channel\", \"frame\"]"))
        }
    }
}

fn units(entry: &Entry) -> Result<Vec<Unit>> {
    let mut units = Vec::<Unit>::new();
    for text in entry.texts()? {
        let unit = Unit::parse(&text)
            .filter(|unit| units.iter().all(|other| other.quantity != unit.quantity));
        units.push(unit.ok_or_else(|| {
            entry.expected(
                "one unit for each quantity, such as [\"m\", \"deg\", \"m/s^2\", \"rad/s\"]",
            )
        })?);
    }
    Ok(units)
}

fn order(entry: &Entry) -> Result<usize> {
    entry.flag().map(usize::from).or_else(|_| entry.count())
}

fn per_label(entry: &Entry) -> Result<usize> {
    entry
        .count()
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| entry.expected("a whole number above 0"))
}

fn duration(entry: &Entry) -> Result<Duration> {
    let text = if let Value::Text(text) = &entry.value {
        text.trim().to_lowercase()
    } else {
        entry.value.to_json().to_string()
    };
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = number.trim().parse().ok().filter(|number| (0.0..1e9).contains(number));
    let duration = number.and_then(|number| match unit {
        "" => Some(Duration::Bare(number)),
        "frame" | "frames" => Some(Duration::Frames(number)),
        _ => Unit::size_of(unit, Quantity::Time).map(|size| Duration::Seconds(number * size)),
    });
    duration
        .ok_or_else(|| entry.expected("a length such as \"1.5 s\", \"200 ms\" or \"150 frames\""))
}

impl Manifest {
    /// Refuses a key that would be without effect.
    pub(super) fn check_recording_keys(&self) -> Result<()> {
        let Segmenting { is_cut, cutting, table, events, .. } = &self.segment;
        let is_by = |method| *is_cut && cutting.method == method;
        let has_windows =
            is_by(Method::Windows) || is_by(Method::Cycles) && cutting.falls_back_on_windows;
        // by = "none" switches a whole section off.
        let is_off = !is_cut && self.written_at("segment.by").is_some();
        let rules = [
            (
                "segment.length",
                cutting.length.is_none() || has_windows || is_by(Method::Changes),
                "by = \"window\" or \"changes\"",
            ),
            ("segment.step", cutting.step.is_none() || has_windows, "by = \"window\""),
            (
                "segment.period",
                cutting.period.is_none() || is_by(Method::Cycles),
                "by = \"cycles\"",
            ),
            (
                "segment.otherwise",
                !cutting.falls_back_on_windows || is_by(Method::Cycles),
                "by = \"cycles\"",
            ),
            ("segment.clock", table.is_some(), "a table"),
            (
                "segment.events",
                table.is_none() || events.is_empty(),
                "a study without segment.table",
            ),
        ];
        for (key, _, needed) in rules.into_iter().filter(|rule| !is_off && !rule.1) {
            if let Some(place) = self.written_at(key) {
                return Err(Error::new(
                    format!("{key} is for {needed}"),
                    "remove it, or change segment.by",
                )
                .at(place));
            }
        }
        let is_about_recordings =
            |key: &str| key.starts_with("prepare.") || key.starts_with("segment.");
        match self
            .entries
            .0
            .iter()
            .find(|entry| !self.names_recordings() && is_about_recordings(&entry.key))
        {
            Some(Entry { key, place, .. }) => Err(Error::new(
                format!("{key} cannot change an imported matrix"),
                "remove it, or name the recordings under [data]",
            )
            .at(place)),
            None => Ok(()),
        }
    }
}
