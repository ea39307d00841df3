//! Tables, and the text of their cells.

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, Table, presets};
use nnksc_config::Key;
pub use nnksc_scores::words::tenths;

use crate::host::printable;

/// What a cell without a value shows.
pub const NONE: &str = "-";
/// The spaces after each column.
const COLUMN_GAP: u16 = 3;

pub fn table(
    header: &[&str],
    right_aligned: &[usize],
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header);
    }
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, COLUMN_GAP));
        if right_aligned.contains(&position) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A table without a header, with a name and a value in each row.
pub fn named_values<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    table(&[], &[], rows.into_iter().map(|(name, value)| vec![name.to_owned(), value]))
}

pub fn or_none(text: Option<String>) -> String {
    text.unwrap_or_else(|| NONE.to_owned())
}

pub fn comma_separated(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

/// A share in percent, with its deviation over the splits where there is one.
pub fn percent(share: Option<f64>, deviation: Option<f64>) -> String {
    let spread =
        deviation.map_or(String::new(), |deviation| format!(" ± {:.1}", 100.0 * deviation));
    or_none(share.map(|share| format!("{:.1}{spread}%", 100.0 * share)))
}

/// A name with its share in whole percent, as in "knee 40%".
pub fn named_share(name: &str, share: f64) -> String {
    format!("{name} {:.0}%", 100.0 * share)
}

pub fn convergence(converged: bool) -> String {
    if converged { "" } else { "did not converge" }.to_owned()
}

/// The settings that made some distances. They share a section, whose name is left out.
pub fn distance_settings(settings: &BTreeMap<String, String>) -> String {
    comma_separated(
        settings.iter().map(|(key, value)| format!("{} = {value}", Key::short_name(key))),
    )
}
