//! How new recordings depart from a class.

use nnksc_commands::{Departure, Prediction};

use super::cells::table;
use crate::host::printable;

/// `--json` has the rest.
const SHOWN_DEVIATIONS: usize = 5;

/// There is no text unless the predictions were judged against a class.
pub(super) fn departures(predictions: &[Prediction], in_full: bool) -> Vec<String> {
    let judged = predictions.iter().filter_map(|prediction| {
        Some((prediction.row.place.id.as_str(), prediction.departure.as_ref()?))
    });
    let judged = Vec::from_iter(judged);
    let Some((_, Departure { against, .. })) = judged.first() else { return Vec::new() };
    let row = |&(id, departure): &(&str, &Departure)| {
        vec![id.to_owned(), format!("{:.3}", departure.conformity), departure.summary.clone()]
    };
    let mut parts = vec![
        table(&["recording", "conformity", "departure"], &[1], judged.iter().map(row)),
        printable(&format!(
            "Conformity is the share of \"{against}\" recordings that depart as far. Below 0.05 is unusual."
        ))
        .to_string(),
    ];
    let detailed = judged.iter().filter(|(_, departure)| in_full && departure.deviations.len() > 1);
    parts.extend(detailed.map(|(id, departure)| deviations(id, departure)));
    parts
}

fn deviations(id: &str, Departure { against, deviations, .. }: &Departure) -> String {
    let mut lines = vec![format!("{id} against \"{against}\", the strongest first:")];
    lines.extend(
        deviations.iter().take(SHOWN_DEVIATIONS).map(|deviation| format!("  {}", deviation.text)),
    );
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}
