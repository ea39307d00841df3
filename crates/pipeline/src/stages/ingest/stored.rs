//! Prepared recordings as an artifact. Its values are, for each recording, its frames and then
//! the times of an uneven clock.

use std::ops::Range;

use ndarray::Array2;
use nnksc_core::{Channel, Kind, Recording, Timing};
use nnksc_ingest::{Entry, Origin};
use nnksc_segment::Report;
use serde::{Deserialize, Serialize};

use super::StoredStandard;
use crate::cache::Stored;
use crate::manifest::keys::name_of;
use crate::stage::Stage;

pub(crate) const KINDS: [(&str, Kind); 7] = [
    ("plain", Kind::Plain),
    ("degrees", Kind::Degrees),
    ("radians", Kind::Radians),
    ("x", Kind::Position(0)),
    ("y", Kind::Position(1)),
    ("z", Kind::Position(2)),
    ("heading", Kind::Heading),
];

pub(crate) struct Recordings {
    pub entries: Vec<Entry>,
    pub report: Report,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    channels: Vec<String>,
    units: Vec<String>,
    kinds: Vec<String>,
    steps: Vec<String>,
    warnings: Vec<String>,
    standard: StoredStandard,
    recordings: Vec<Row>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Row {
    id: String,
    frames: usize,
    rate: Option<f64>,
    label: Option<String>,
    file: usize,
    is_part: bool,
    line: Option<usize>,
    other_columns: Vec<String>,
    notes: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rare: Option<Box<Rare>>,
}

/// What the many short recordings of an archive never have.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Rare {
    start: f64,
    /// The file's rate, start and frames.
    original: Option<(Option<f64>, f64, usize)>,
    /// How many times its own clock has, and the file's.
    times: [usize; 2],
    stretches: Vec<(Range<usize>, String)>,
    events: Vec<(f64, String)>,
    other_sections: Vec<String>,
    warnings: Vec<String>,
}

impl Stored for Recordings {
    const STAGE: Stage = Stage::Ingest;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let sizes = self
            .entries
            .iter()
            .map(|e| e.recording.values.len() + e.recording.in_file().0.times.len());
        let mut values = Vec::with_capacity(sizes.sum());
        let rows = self.entries.iter().map(|Entry { recording, origin }| {
            let times = [
                &recording.timing.times[..],
                recording.original.as_ref().map_or(&[], |own| &own.0.times),
            ];
            values.extend_from_slice(
                recording.values.as_standard_layout().as_slice().unwrap_or_default(),
            );
            values.extend(times.concat());
            let Origin {
                file,
                is_part,
                line,
                frame_lines: _,
                other_columns,
                notes,
                stretches,
                events,
                other_sections,
                warnings,
            } = origin.clone();
            let original = recording.original.as_ref().map(|own| (own.0.rate, own.0.start, own.1));
            let (start, times) = (recording.timing.start, times.map(<[f64]>::len));
            let rare = Rare { start, original, times, stretches, events, other_sections, warnings };
            let rare = (rare != Rare::default()).then(|| rare.into());
            let (id, label) = (recording.id.clone(), recording.label.clone());
            let (frames, rate) = (recording.frames(), recording.timing.rate);
            Row { id, frames, rate, label, file, is_part, line, other_columns, notes, rare }
        });
        let channels = || self.entries.iter().take(1).flat_map(|entry| &entry.recording.channels);
        let header = Header {
            channels: channels().map(|own| own.name.clone()).collect(),
            units: channels().map(|own| own.unit.clone()).collect(),
            kinds: channels().map(|own| name_of(&KINDS, own.kind).to_owned()).collect(),
            steps: self.report.steps.clone(),
            warnings: self.report.warnings.clone(),
            standard: (&self.report.standard).into(),
            recordings: rows.collect(),
        };
        (header, values)
    }

    fn decode(header: Header, values: Vec<f64>) -> Option<Self> {
        let Header { channels, units, kinds, steps, warnings, standard, recordings } = header;
        let channels = channels.into_iter().enumerate().map(|(at, name)| {
            let kind = KINDS.iter().find(|own| kinds.get(at).is_some_and(|name| name == own.0));
            let (unit, kind) =
                (units.get(at).cloned().unwrap_or_default(), kind.map_or(Kind::Plain, |own| own.1));
            Channel { name, unit, kind, is_aside: false }
        });
        let (channels, mut rest): (Vec<_>, _) = (channels.collect(), values.as_slice());
        let entries = recordings.into_iter().map(|row| {
            let Row { id, frames, rate, label, file, is_part, line, other_columns, notes, rare } =
                row;
            let Rare { start, original, times, stretches, events, other_sections, warnings } =
                *rare.unwrap_or_default();
            let own = rest.split_off(..frames.checked_mul(channels.len())?)?;
            let values = Array2::from_shape_vec((frames, channels.len()), own.to_vec()).ok()?;
            let (times, in_file) =
                (rest.split_off(..times[0])?.to_vec(), rest.split_off(..times[1])?.to_vec());
            let original = original
                .map(|(rate, start, frames)| (Timing { rate, start, times: in_file }, frames));
            let (timing, frame_lines) = (Timing { rate, start, times }, Vec::new());
            Some(Entry {
                recording: Recording {
                    timing,
                    original,
                    label,
                    ..Recording::new(id, channels.clone(), values)
                },
                origin: Origin {
                    file,
                    is_part,
                    line,
                    frame_lines,
                    other_columns,
                    notes,
                    stretches,
                    events,
                    other_sections,
                    warnings,
                },
            })
        });
        Some(Self {
            entries: entries.collect::<Option<_>>()?,
            report: Report { steps, warnings, standard: standard.into() },
        })
    }
}
