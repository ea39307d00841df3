//! A sweep as maps: α against β for each T, or whatever else was swept in their place.

use ndarray::Array2;
use nnksc_commands::{Sweep, SweepRow};
use nnksc_config::Key;
use nnksc_report::{Grid, Report};
use serde_json::Value;

use crate::percent;

/// The keys that go by the paper's symbols.
const SYMBOLS: [(Key, &str); 3] = [(Key::ALPHA, "α"), (Key::BETA, "β"), (Key::SPARSITY, "T")];
/// One key goes across a map, one goes down it, and one changes from map to map.
const AXES: usize = 3;

struct Axis<'a> {
    /// Where fewer keys were swept, an axis has no key, and null as its one value.
    key: Option<&'a str>,
    values: Vec<&'a Value>,
}

/// Adds the maps of the dictionary's tune scores, and a note that says what they show.
pub(crate) fn add(report: &mut Report, sweep: &Sweep) {
    let best = &sweep.results[0];
    let rows: Vec<_> =
        sweep.results.iter().filter(|row| row.result.method == best.result.method).collect();
    let keys = in_axis_order(best.settings.keys().map(String::as_str).collect());
    let [across, down, by_map] = [0, 1, 2].map(|axis| Axis::new(keys.get(axis).copied(), &rows));

    let map = |&of_map: &&Value| {
        let cell = |(y, x): (usize, usize)| {
            // The rows are ranked, so the first that fits is the best.
            let best = rows.iter().find(|row| {
                across.has(row, across.values[x])
                    && down.has(row, down.values[y])
                    && by_map.has(row, of_map)
            });
            best.and_then(|row| tune_score(row)).unwrap_or(f64::NAN)
        };
        let title = match by_map.key {
            Some(_) => format!("{} = {}", by_map.name(), text(of_map)),
            None => "All points".to_owned(),
        };
        let values = Array2::from_shape_fn((down.values.len(), across.values.len()), cell);
        Grid { title, axes: [down.labels(), across.labels()], values }
    };
    report.sweep = by_map.values.iter().map(map).collect();
    report.sweep_note = note(sweep);
}

/// α and β come first. T makes the maps wherever two other keys can span them.
fn in_axis_order(mut keys: Vec<&str>) -> Vec<&str> {
    let sparsity = Key::SPARSITY.name();
    keys.sort_by_key(|&key| (key != Key::ALPHA.name(), key != Key::BETA.name(), key == sparsity));
    if keys.len() > AXES && keys.last() == Some(&sparsity) {
        let last = keys.len() - 1;
        keys.swap(AXES - 1, last);
    }
    keys
}

impl<'a> Axis<'a> {
    fn new(key: Option<&'a str>, rows: &[&'a SweepRow]) -> Self {
        let value_in = |row: &&'a SweepRow| key.map_or(&Value::Null, |key| &row.settings[key]);
        let number = |value: &Value| value.as_f64().unwrap_or(0.0);
        let mut values: Vec<_> = rows.iter().map(value_in).collect();
        values.sort_by(|a, b| number(a).total_cmp(&number(b)).then_with(|| text(a).cmp(&text(b))));
        values.dedup();
        Self { key, values }
    }

    /// Whether a row has this value on the axis.
    fn has(&self, row: &SweepRow, value: &Value) -> bool {
        self.key.is_none_or(|key| row.settings[key] == *value)
    }

    fn name(&self) -> &str {
        let name = self.key.unwrap_or_default();
        SYMBOLS.iter().find(|(key, _)| key.name() == name).map_or(name, |(_, symbol)| symbol)
    }

    fn labels(&self) -> (String, Vec<String>) {
        (self.name().to_owned(), self.values.iter().map(|value| text(value)).collect())
    }
}

/// Gives the tune accuracy, or without labels the share that is explained.
fn tune_score(row: &SweepRow) -> Option<f64> {
    let mean = &row.result.mean;
    mean.tune_accuracy.or(mean.tune_reconstruction_error.map(|error| 1.0 - error))
}

fn note(sweep: &Sweep) -> String {
    let best = &sweep.results[0];
    let score = match best.result.mean.tune_accuracy {
        Some(_) => "Tune accuracy",
        None => "The share of the tune recordings that is explained",
    };
    let mut note = format!("{score} in percent, for {} points. Darker is better.", sweep.points);
    if best.settings.len() > AXES {
        note += " A cell has the best over the other swept keys.";
    }
    let headlines = sweep.headline.iter().map(|headline| &headline.result);
    let of_dictionary: Vec<_> =
        headlines.filter(|result| result.method == best.result.method).collect();
    if let [headline] = of_dictionary[..]
        && let Some(accuracy) = headline.mean.accuracy
    {
        note += &format!(
            " With each split's own best point, test accuracy is {}. The rest of this page has the \
             manifest's own settings.",
            percent(accuracy)
        );
    }
    note
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}
