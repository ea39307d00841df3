//! What `inspect` says of a recording, before any preparation.

use ndarray::ArrayView2;
use nnksc_core::{Channel, Kind, Recording};
use nnksc_ingest::Entry;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct RecordingSummary {
    pub id: String,
    /// The program whose kind of table this is. Plain tables and other formats have none.
    pub dialect: Option<&'static str>,
    pub frames: usize,
    pub channels: Vec<String>,
    /// Each channel's unit, as the file writes it.
    pub units: Vec<Option<String>>,
    pub rate: Option<f64>,
    /// The time of the first frame, in seconds on the file's clock.
    pub start_time: Option<f64>,
    pub label: Option<String>,
    /// Each channel's lowest value. A channel that is all gaps has none.
    pub min: Vec<Option<f64>>,
    pub max: Vec<Option<f64>>,
    /// How many values of each channel are missing, NaN or infinite.
    pub gaps: Vec<usize>,
    /// What each column was taken for: first the channels, and then the others.
    pub columns: Vec<ColumnRole>,
    /// The columns that are not channels.
    pub other_columns: Vec<String>,
    /// The parts of the file that `data.section` can name.
    pub other_sections: Vec<String>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnRole {
    pub name: String,
    pub role: &'static str,
    /// Whether it is a channel that is used only if `prepare.channels` names it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub set_aside: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub name: String,
    pub time: f64,
    /// Its frame, counted from 1. An event outside the recording has none.
    pub frame: Option<usize>,
}

impl RecordingSummary {
    pub(super) fn new(Entry { recording, origin }: Entry) -> Self {
        let Ranges { min, max, gaps } = Ranges::of(recording.values.view());
        let if_seen = |extreme: f64| extreme.is_finite().then_some(extreme);
        let unit_of = |channel: &Channel| (!channel.unit.is_empty()).then(|| channel.unit.clone());
        let event = |(time, name)| Event { name, time, frame: frame_number(&recording, time) };
        let others = origin.column_roles.into_iter().map(|(name, role)| ColumnRole {
            name,
            role,
            set_aside: false,
        });
        Self {
            dialect: origin.dialect,
            columns: recording.channels.iter().map(channel_role).chain(others).collect(),
            frames: recording.frames(),
            min: min.into_iter().map(if_seen).collect(),
            max: max.into_iter().map(if_seen).collect(),
            gaps,
            events: origin.events.into_iter().map(event).collect(),
            rate: recording.timing.rate,
            start_time: recording.timing.rate.map(|_| recording.timing.start),
            units: recording.channels.iter().map(unit_of).collect(),
            channels: recording.channels.into_iter().map(|channel| channel.name).collect(),
            label: recording.label,
            id: recording.id,
            other_columns: origin.other_columns,
            other_sections: origin.other_sections,
        }
    }
}

fn channel_role(channel: &Channel) -> ColumnRole {
    let role = match channel.kind {
        Kind::Position(_) => "position",
        Kind::Orientation(_) => "rotation",
        Kind::Degrees | Kind::Radians | Kind::Heading => "angle",
        Kind::Plain => "quantity",
    };
    ColumnRole { name: channel.name.clone(), role, set_aside: channel.is_aside }
}

fn frame_number(recording: &Recording, time: f64) -> Option<usize> {
    let frame = usize::try_from(recording.timing.frame_at(time)?).ok()?;
    (frame < recording.frames()).then_some(frame + 1)
}

/// Each list has an entry for each channel. The extremes of one that is all gaps are infinite.
struct Ranges {
    min: Vec<f64>,
    max: Vec<f64>,
    gaps: Vec<usize>,
}

impl Ranges {
    /// Goes frame by frame and without branches, so that the loop is vectorised.
    fn of(values: ArrayView2<f64>) -> Self {
        let width = values.ncols();
        let mut min = vec![f64::INFINITY; width];
        let mut max = vec![f64::NEG_INFINITY; width];
        let mut gaps = vec![0; width];
        for frame in values.as_standard_layout().as_slice().unwrap_or_default().chunks(width) {
            let channels = min.iter_mut().zip(&mut max).zip(&mut gaps);
            for (((min, max), gaps), &value) in channels.zip(frame) {
                // A comparison with NaN is false.
                *min = if value < *min { value } else { *min };
                *max = if value > *max { value } else { *max };
                *gaps += usize::from(value.is_nan());
            }
        }
        Self { min, max, gaps }
    }
}
