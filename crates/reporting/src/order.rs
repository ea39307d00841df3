//! The order in which a report lists classes, and which of many things it shows.

use std::cmp::Ordering;

/// Some labelled things, sorted by their classes.
pub(crate) struct ByClass {
    /// The things' positions, class by class.
    pub order: Vec<usize>,
    /// Each class in turn, with its number of things.
    pub runs: Vec<(String, usize)>,
}

impl ByClass {
    /// Things without a label make one class with an empty name.
    pub fn new(labels: impl IntoIterator<Item = Option<String>>) -> Self {
        let names: Vec<_> = labels.into_iter().map(Option::unwrap_or_default).collect();
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_by(|&a, &b| natural_order(&names[a], &names[b]));
        let runs = order
            .chunk_by(|&a, &b| names[a] == names[b])
            .map(|run| (names[run[0]].clone(), run.len()))
            .collect();
        Self { order, runs }
    }
}

/// Puts numbers first and by their value, so that 2 comes before 10.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let number = |name: &str| name.parse().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then(a.cmp(b))
}

/// Keeps at most `most` of some things, evenly spaced from the first to the last.
pub(crate) fn evenly_spaced<T: Copy>(things: &[T], most: usize) -> Vec<T> {
    nnksc_report::spaced(things.len(), most).map(|position| things[position]).collect()
}
