//! Prepared recordings as an artifact. Its values are, for each recording, its frames and then
//! the times of an uneven clock.

use std::ops::Range;

use ndarray::Array2;
use nnksc_core::{Channel, Kind, Recording, Timing, name_of, named};
use nnksc_ingest::{Entry, Origin, Repeat};
use nnksc_modelfile::StoredStandard;
use nnksc_segment::Report;
use nnksc_study::Prepared;
use serde::{Deserialize, Serialize};

use crate::cache::Stored;
use crate::stage::Stage;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    channels: Vec<String>,
    units: Vec<String>,
    kinds: Vec<String>,
    steps: Vec<String>,
    warnings: Vec<String>,
    standard: StoredStandard,
    recordings: Vec<Row>,
    is_tested: Option<Vec<bool>>,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rare: Option<Box<Rare>>,
}

/// What the many short recordings of an archive never have.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Rare {
    start: f64,
    original: Option<FileTiming>,
    /// How many times the recording's clock has, and how many the file's has.
    times: [usize; 2],
    stretches: Vec<(Range<usize>, String)>,
    events: Vec<(f64, String)>,
    unreadable: Option<String>,
    other_sections: Vec<String>,
    warnings: Vec<String>,
    /// The frames that are repeated, the recording that has them first, and their start there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repeats: Vec<(Range<usize>, usize, usize)>,
}

/// The rate, the start and the number of frames that a resampled recording has in its file.
#[derive(PartialEq, Serialize, Deserialize)]
struct FileTiming(Option<f64>, f64, usize);

impl Stored for Prepared {
    const STAGE: Stage = Stage::Ingest;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let size = |Entry { recording, .. }: &Entry| {
            let (file_timing, _) = recording.in_file();
            recording.values.len() + file_timing.times.len()
        };
        let mut values = Vec::with_capacity(self.entries.iter().map(size).sum());
        let channels = || self.entries.iter().take(1).flat_map(|entry| &entry.recording.channels);
        let header = Header {
            channels: channels().map(|channel| channel.name.clone()).collect(),
            units: channels().map(|channel| channel.unit.clone()).collect(),
            kinds: channels()
                .map(|channel| name_of(&Kind::NAMES, channel.kind).to_owned())
                .collect(),
            steps: self.report.steps.clone(),
            warnings: self.report.warnings.clone(),
            standard: (&self.report.standard).into(),
            recordings: self.entries.iter().map(|entry| Row::encode(entry, &mut values)).collect(),
            is_tested: self.is_tested.clone(),
        };
        (header, values)
    }

    fn decode(header: Header, values: Vec<f64>) -> Option<Self> {
        let Header { channels, units, kinds, steps, warnings, standard, recordings, is_tested } =
            header;
        let channels = channels.into_iter().enumerate().map(|(column, name)| Channel {
            name,
            unit: units.get(column).cloned().unwrap_or_default(),
            kind: kinds.get(column).and_then(|kind| named(&Kind::NAMES, kind)).unwrap_or_default(),
            ..Channel::default()
        });
        let mut channels: Vec<_> = channels.collect();
        let report = Report { steps, warnings, standard: standard.into() };
        report.standard.mark_sensors(&mut channels);
        let mut rest = values.as_slice();
        let entries = recordings.into_iter().map(|row| row.decode(&channels, &mut rest));
        Some(Self { entries: entries.collect::<Option<_>>()?, is_tested, report })
    }
}

impl Row {
    /// Appends the recording's numbers to `values`.
    fn encode(Entry { recording, origin }: &Entry, values: &mut Vec<f64>) -> Self {
        let original = recording.original.as_ref();
        let times =
            [&recording.timing.times[..], original.map_or(&[], |(timing, _)| &timing.times)];
        values.extend_from_slice(
            recording.values.as_standard_layout().as_slice().unwrap_or_default(),
        );
        values.extend(times.concat());

        let Origin {
            file,
            is_part,
            line,
            // Only a fault in preparation needs these, and then nothing is stored.
            frame_lines: _,
            // Only joining sensors needs these.
            stamps: _,
            // Only `inspect` and `predict` need these, and they read the files anew.
            column_roles: _,
            dialect: _,
            // These are gone once the repeats are known.
            sensors: _,
            repeats,
            other_columns,
            notes,
            fields,
            stretches,
            events,
            unreadable,
            other_sections,
            warnings,
        } = origin.clone();
        let fields_of =
            |Repeat { frames, original, original_start }| (frames, original, original_start);
        let rare = Rare {
            repeats: repeats.into_iter().map(fields_of).collect(),
            start: recording.timing.start,
            original: original
                .map(|(timing, frames)| FileTiming(timing.rate, timing.start, *frames)),
            times: times.map(<[f64]>::len),
            stretches,
            events,
            unreadable,
            other_sections,
            warnings,
        };
        Self {
            id: recording.id.clone(),
            frames: recording.frames(),
            rate: recording.timing.rate,
            label: recording.label.clone(),
            file,
            is_part,
            line,
            other_columns,
            notes,
            fields,
            rare: (rare != Rare::default()).then(|| rare.into()),
        }
    }

    /// Takes the recording's numbers from the front of `rest`.
    fn decode(self, channels: &[Channel], rest: &mut &[f64]) -> Option<Entry> {
        let Self {
            id,
            frames,
            rate,
            label,
            file,
            is_part,
            line,
            other_columns,
            notes,
            fields,
            rare,
        } = self;
        let Rare {
            start,
            original,
            times,
            stretches,
            events,
            unreadable,
            other_sections,
            warnings,
            repeats,
        } = *rare.unwrap_or_default();
        let [time_count, file_time_count] = times;
        let values = rest.split_off(..frames.checked_mul(channels.len())?)?.to_vec();
        let values = Array2::from_shape_vec((frames, channels.len()), values).ok()?;
        let times = rest.split_off(..time_count)?.to_vec();
        let file_times = rest.split_off(..file_time_count)?.to_vec();

        let recording = Recording {
            timing: Timing { rate, start, times },
            original: original.map(|FileTiming(rate, start, frames)| {
                (Timing { rate, start, times: file_times }, frames)
            }),
            label,
            ..Recording::new(id, channels.to_vec(), values)
        };
        let repeat =
            |(frames, original, original_start)| Repeat { frames, original, original_start };
        let origin = Origin {
            file,
            is_part,
            line,
            frame_lines: Vec::new(),
            stamps: Vec::new(),
            column_roles: Vec::new(),
            dialect: None,
            sensors: Vec::new(),
            repeats: repeats.into_iter().map(repeat).collect(),
            other_columns,
            notes,
            fields,
            stretches,
            events,
            unreadable,
            other_sections,
            warnings,
        };
        Some(Entry { recording, origin })
    }
}
