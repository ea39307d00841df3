//! Descriptions of recordings, matrices and models.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_commands::{ColumnRole, Inspection, MatrixSummary, ModelSummary, RecordingSummary};
use nnksc_config::Chosen;
use nnksc_core::some_of;

use super::association::fit;
use super::cells::{NONE, comma_separated, distance_settings, named_values, or_none, table};

pub fn inspection(inspection: &Inspection) -> String {
    let mut parts: Vec<_> = inspection.matrices.iter().map(matrix).collect();
    parts.extend(inspection.models.iter().map(model));
    parts.extend(inspection.associations.iter().map(fit));
    if !inspection.recordings.is_empty() {
        parts.push(recordings(&inspection.recordings));
    }
    parts.join("\n")
}

fn tally(counts: &BTreeMap<String, usize>) -> String {
    if counts.is_empty() {
        return NONE.to_owned();
    }
    comma_separated(counts.iter().map(|(name, count)| format!("{name} ({count})")))
}

fn hertz(rate: f64) -> String {
    format!("{rate} Hz")
}

fn model(model: &ModelSummary) -> String {
    let held = if model.has_recordings { "held in full" } else { "ids and labels alone" };
    let references = format!("{}, {held}: {}", model.references.len(), some_of(&model.references));
    let mut rows = vec![
        ("file", model.file.clone()),
        ("atoms", model.atoms.to_string()),
        ("classes", tally(&model.classes)),
        ("references", references),
        ("channels", model.channels.join(", ")),
        ("rate", model.rate.map(hertz).unwrap_or_default()),
        ("delay in a stream", model.delay.map(|delay| delay.to_string()).unwrap_or_default()),
        ("views", some_of(&model.views)),
    ];
    // The views can be hundreds, and already have their row.
    let settings = model.settings.iter().map(|(key, value)| (key.as_str(), value.to_string()));
    rows.extend(settings.filter(|(key, _)| !Chosen::is_about_views(key)));
    rows.retain(|(_, value)| !value.is_empty());
    named_values(rows) + "\n"
}

fn matrix(matrix: &MatrixSummary) -> String {
    let distances = match &matrix.settings {
        Some(settings) => distance_settings(settings),
        None if matrix.views.is_empty() => "from another tool".to_owned(),
        None => format!("the views {}", matrix.views.join(", ")),
    };
    let rows = [
        ("file", matrix.file.clone()),
        ("recordings", matrix.recordings.to_string()),
        ("distances", distances),
        ("labels", tally(&matrix.labels)),
        (matrix.group_column.as_deref().unwrap_or("groups"), tally(&matrix.groups)),
        ("fixed split", tally(&matrix.split)),
    ];
    named_values(rows) + "\n"
}

/// Each recording gets a line. A single one is also shown channel by channel.
fn recordings(recordings: &[RecordingSummary]) -> String {
    let header = [
        "recording",
        "label",
        "frames",
        "channels",
        "rate",
        "gaps",
        "units",
        "not channels",
        "dialect",
    ];
    let mut tables = vec![table(&header, &[2, 3, 4, 5], recordings.iter().map(overview))];
    if let [recording] = recordings {
        tables.push(channels(recording));
        tables.extend(columns(&recording.columns[recording.channels.len()..]));
        if !recording.events.is_empty() {
            tables.push(events(recording));
        }
    } else if let [first, others @ ..] = recordings
        && first.dialect.is_some()
        && others.iter().all(|other| other.columns == first.columns)
    {
        tables.extend(columns(&first.columns));
    }
    tables.join("\n\n") + "\n"
}

fn overview(recording: &RecordingSummary) -> Vec<String> {
    let units: BTreeSet<_> = recording.units.iter().flatten().cloned().collect();
    let sections = recording.other_sections.iter().map(|name| format!("section {name}"));
    vec![
        recording.id.clone(),
        or_none(recording.label.clone()),
        recording.frames.to_string(),
        recording.channels.len().to_string(),
        or_none(recording.rate.map(hertz)),
        recording.gaps.iter().sum::<usize>().to_string(),
        comma_separated(units),
        comma_separated(recording.other_columns.iter().cloned().chain(sections)),
        or_none(recording.dialect.map(str::to_owned)),
    ]
}

fn channels(recording: &RecordingSummary) -> String {
    let number = |value: Option<f64>| or_none(value.map(|value| format!("{value:?}")));
    let rows = recording.channels.iter().enumerate().map(|(channel, name)| {
        vec![
            name.clone(),
            or_none(recording.units[channel].clone()),
            number(recording.min[channel]),
            number(recording.max[channel]),
            recording.gaps[channel].to_string(),
            taken_for(&recording.columns[channel]),
        ]
    });
    table(&["channel", "unit", "min", "max", "gaps", "taken for"], &[2, 3, 4], rows)
}

fn columns(columns: &[ColumnRole]) -> Option<String> {
    let rows = columns.iter().map(|column| vec![column.name.clone(), taken_for(column)]);
    (!columns.is_empty()).then(|| table(&["column", "taken for"], &[], rows))
}

fn taken_for(column: &ColumnRole) -> String {
    format!("{}{}", column.role, if column.set_aside { ", set aside" } else { "" })
}

fn events(recording: &RecordingSummary) -> String {
    let rows = recording.events.iter().map(|event| {
        let frame = or_none(event.frame.map(|frame| frame.to_string()));
        vec![event.name.clone(), format!("{} s", event.time), frame]
    });
    table(&["event", "time", "frame"], &[1, 2], rows)
}
