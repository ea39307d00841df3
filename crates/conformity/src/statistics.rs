//! Small summaries of numbers.

/// The value that this share of the values lies below. There is at least one.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let rank = ((values.len() as f64 * share) as usize).min(values.len() - 1);
    let (_, value, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    *value
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The largest of some values that are not negative, or 0 of none.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}
