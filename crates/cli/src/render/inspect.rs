use std::collections::{BTreeMap, BTreeSet};

use nnksc_core::some_of;
use nnksc_pipeline::{Inspection, MatrixSummary, ModelSummary};

use super::{NONE, settings, table};

pub fn inspection(inspection: &Inspection) -> String {
    let recordings = (!inspection.recordings.is_empty()).then(|| recordings(inspection));
    inspection
        .matrices
        .iter()
        .map(matrix)
        .chain(inspection.models.iter().map(model))
        .chain(inspection.associations.iter().map(super::fit))
        .chain(recordings)
        .collect::<Vec<_>>()
        .join("\n")
}

fn tally(counts: &BTreeMap<String, usize>) -> String {
    let counts: Vec<_> = counts.iter().map(|(name, count)| format!("{name} ({count})")).collect();
    if counts.is_empty() { NONE.to_owned() } else { counts.join(", ") }
}

fn model(model: &ModelSummary) -> String {
    let held = if model.has_recordings { "held in full" } else { "ids and labels alone" };
    let rows = [
        ("file", model.file.clone()),
        ("atoms", model.atoms.to_string()),
        ("classes", tally(&model.classes)),
        (
            "references",
            format!("{}, {held}: {}", model.references.len(), some_of(&model.references)),
        ),
        ("channels", model.channels.join(", ")),
        ("rate", model.rate.map(|rate| format!("{rate} Hz")).unwrap_or_default()),
        ("views", some_of(&model.views)),
    ];
    let settings = model
        .settings
        .iter()
        .filter(|own| !own.0.starts_with("distance."))
        .map(|(key, value)| (key.as_str(), value.to_string()));
    let rows = rows.into_iter().chain(settings).filter(|own| !own.1.is_empty());
    table(&[], &[], rows.map(|(name, value)| vec![name.to_owned(), value])) + "\n"
}

fn matrix(matrix: &MatrixSummary) -> String {
    let rows = [
        ("recordings", matrix.recordings.to_string()),
        (
            "distances",
            match &matrix.settings {
                Some(own) => settings(own),
                None if matrix.views.is_empty() => "from another tool".to_owned(),
                None => format!("the views {}", matrix.views.join(", ")),
            },
        ),
        ("labels", tally(&matrix.labels)),
        (matrix.group_column.as_deref().unwrap_or("groups"), tally(&matrix.groups)),
        ("fixed split", tally(&matrix.split)),
    ];
    let rows = [("file", matrix.file.clone())].into_iter().chain(rows);
    table(&[], &[], rows.map(|(name, value)| vec![name.to_owned(), value])) + "\n"
}

/// One recording is shown channel by channel; several, one to a line.
fn recordings(inspection: &Inspection) -> String {
    let number = |value: Option<f64>| value.map_or(NONE.to_owned(), |value| format!("{value:?}"));
    let rows = inspection.recordings.iter().map(|one| {
        vec![
            one.id.clone(),
            one.label.clone().unwrap_or(NONE.to_owned()),
            one.frames.to_string(),
            one.channels.len().to_string(),
            one.rate.map_or(NONE.to_owned(), |rate| format!("{rate} Hz")),
            one.gaps.iter().sum::<usize>().to_string(),
            Vec::from_iter(one.units.iter().flatten().cloned().collect::<BTreeSet<_>>()).join(", "),
            one.other_columns
                .iter()
                .cloned()
                .chain(one.other_sections.iter().map(|own| format!("section {own}")))
                .collect::<Vec<_>>()
                .join(", "),
        ]
    });
    let header =
        ["recording", "label", "frames", "channels", "rate", "gaps", "units", "not channels"];
    let overview = table(&header, &[2, 3, 4, 5], rows);
    let [one] = inspection.recordings.as_slice() else { return overview + "\n" };
    let channels = one.channels.iter().enumerate().map(|(c, name)| {
        let unit = one.units[c].clone().unwrap_or(NONE.to_owned());
        vec![name.clone(), unit, number(one.min[c]), number(one.max[c]), one.gaps[c].to_string()]
    });
    let mut tables =
        vec![overview, table(&["channel", "unit", "min", "max", "gaps"], &[2, 3, 4], channels)];
    if !one.events.is_empty() {
        let events = one.events.iter().map(|own| {
            vec![
                own.name.clone(),
                format!("{} s", own.time),
                own.frame.map_or(NONE.to_owned(), |frame| frame.to_string()),
            ]
        });
        tables.push(table(&["event", "time", "frame"], &[1, 2], events));
    }
    tables.join("\n\n") + "\n"
}
