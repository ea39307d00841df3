//! A table of text, and its cells.

/// What a cell without a value shows.
const NONE: &str = "-";

/// The first column has names, and the others have numbers.
pub struct TextTable {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl TextTable {
    pub(crate) fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|cells| cells[column].is_empty()) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|cells| drop(cells.remove(column)));
            }
        }
        self
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn or_none(text: Option<String>) -> String {
    text.unwrap_or_else(|| NONE.to_owned())
}
