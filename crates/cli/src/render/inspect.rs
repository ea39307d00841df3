use nnksc_pipeline::Inspection;

use super::{NONE, table};

/// One recording is shown channel by channel; several, one to a line.
pub fn inspection(inspection: &Inspection) -> String {
    let number = |value: Option<f64>| value.map_or(NONE.to_owned(), |value| format!("{value:?}"));
    let rows = inspection.recordings.iter().map(|one| {
        vec![
            one.id.clone(),
            one.label.clone().unwrap_or(NONE.to_owned()),
            one.frames.to_string(),
            one.channels.len().to_string(),
            one.rate.map_or(NONE.to_owned(), |rate| format!("{rate} Hz")),
            one.gaps.iter().sum::<usize>().to_string(),
            one.other_columns.join(", "),
        ]
    });
    let header = ["recording", "label", "frames", "channels", "rate", "gaps", "other columns"];
    let overview = table(&header, &[2, 3, 4, 5], rows);
    let [one] = inspection.recordings.as_slice() else { return overview + "\n" };
    let channels = one.channels.iter().enumerate().map(|(c, name)| {
        vec![name.clone(), number(one.min[c]), number(one.max[c]), one.gaps[c].to_string()]
    });
    format!("{overview}\n\n{}\n", table(&["channel", "min", "max", "gaps"], &[1, 2, 3], channels))
}
