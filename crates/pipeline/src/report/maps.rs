//! A sweep as maps: α against β for each T, or whatever else was swept in their place.

use ndarray::Array2;
use nnksc_report::Grid;
use serde_json::Value;

use super::percent;
use crate::sweep::Sweep;

const USUAL_AXES: [&str; 3] = ["model.alpha", "model.beta", "model.sparsity"];
const SYMBOLS: [&str; 3] = ["α", "β", "T"];

/// Also says what they show.
pub(super) fn of_sweep(sweep: &Sweep) -> (Vec<Grid>, String) {
    let rows =
        || sweep.results.iter().filter(|own| own.result.method == sweep.results[0].result.method);
    let mut keys: Vec<_> = sweep.results[0].settings.keys().map(String::as_str).collect();
    keys.sort_by_key(|&key| {
        USUAL_AXES.iter().position(|&own| own == key).map_or(2, |at| at + at / 2)
    });
    let mut keys: Vec<_> = keys.into_iter().map(Some).collect();
    // T makes the maps wherever something else can be an axis, and keys beyond three make none.
    if let Some(at) = keys.iter().position(|&own| own == Some(USUAL_AXES[2])).filter(|&at| at > 2) {
        keys.swap(2, at);
    }
    let has_more = keys.len() > 3;
    keys.resize(3, None);
    let axes = [0, 1, 2].map(|axis| {
        let mut values: Vec<_> =
            rows().map(|row| keys[axis].map_or(&Value::Null, |key| &row.settings[key])).collect();
        values.sort_by(|a, b| {
            a.as_f64()
                .unwrap_or(0.0)
                .total_cmp(&b.as_f64().unwrap_or(0.0))
                .then_with(|| text(a).cmp(&text(b)))
        });
        values.dedup();
        values
    });
    let name = |axis: usize| {
        USUAL_AXES
            .iter()
            .position(|&own| Some(own) == keys[axis])
            .map_or(keys[axis].unwrap_or_default(), |at| SYMBOLS[at])
            .to_owned()
    };
    let axis = |axis: usize| (name(axis), axes[axis].iter().map(|own| text(own)).collect());
    let is_labelled = sweep.results[0].result.mean.tune_accuracy.is_some();
    let score = if is_labelled {
        "Tune accuracy"
    } else {
        "The share of the tune recordings that is explained"
    };
    let maps = axes[2].iter().map(|&own| {
        let values = Array2::from_shape_fn((axes[1].len(), axes[0].len()), |(down, across)| {
            let cell = [axes[0][across], axes[1][down], own];
            // The rows are ranked, so the first that fits is the best.
            let best = rows().find(|row| {
                keys.iter()
                    .zip(cell)
                    .all(|(key, value)| key.is_none_or(|key| row.settings[key] == *value))
            });
            best.and_then(|row| {
                row.result.mean.tune_accuracy.or(row
                    .result
                    .mean
                    .tune_reconstruction_error
                    .map(|own| 1.0 - own))
            })
            .unwrap_or(f64::NAN)
        });
        let title = if keys[2].is_some() {
            format!("{} = {}", name(2), text(own))
        } else {
            "All points".to_owned()
        };
        Grid { title, axes: [axis(1), axis(0)], values }
    });
    let mut note = format!("{score} in percent, for {} points. Darker is better.", sweep.points);
    if has_more {
        note += " A cell has the best over the other swept keys.";
    }
    if let [headline] = Vec::from_iter(
        sweep.headline.iter().filter(|own| own.result.method == sweep.results[0].result.method),
    )[..]
        && let Some(accuracy) = headline.result.mean.accuracy
    {
        note += &format!(
            " With each split's own best point, test accuracy is {}. The rest of this page has the manifest's own settings.",
            percent(accuracy)
        );
    }
    (maps.collect(), note)
}

fn text(value: &Value) -> String {
    if value.is_null() {
        String::new()
    } else {
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }
}
