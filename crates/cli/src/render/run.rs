//! The stages of a run, its scores, and what it chose.

use std::collections::BTreeMap;

use nnksc_config::Chosen;
use nnksc_core::count_of;
use nnksc_pipeline::{Outcome, Stage, StageReport, Status};

use super::cells::{comma_separated, named_share, named_values, table};
use super::data::data_summary;
use super::scores::scores;

/// A line has room for so many views or channels.
const SHOWN_WEIGHTS: usize = 6;
/// A smaller weight would be shown as 0%.
const MIN_SHOWN_WEIGHT: f64 = 0.005;

pub fn outcome(outcome: &Outcome) -> String {
    let mut parts = vec![data_summary(&outcome.data), stages(&outcome.stages)];
    if !outcome.results.is_empty() {
        parts.push(scores(&outcome.results, outcome.data.group_column.as_deref()));
    }
    if !outcome.chosen.is_empty() {
        parts.push(chosen(&outcome.chosen, &outcome.sensor_weights));
    }
    parts.join("\n\n") + "\n"
}

/// Weights are means over the splits, and a setting lists each value that some split chose.
fn chosen(splits: &[Chosen], sensor_weights: &BTreeMap<String, f64>) -> String {
    let heaviest = |weights| {
        let means = Chosen::mean_weights(splits, weights).into_iter().take(SHOWN_WEIGHTS);
        let shown = means.filter(|&(_, weight)| weight >= MIN_SHOWN_WEIGHT);
        comma_separated(shown.map(|(name, weight)| named_share(&name, weight)))
    };
    let sensors = sensor_weights.iter().map(|(name, &weight)| named_share(name, weight));
    // The default model chooses no setting.
    if let [first @ Chosen { band, shapelet, .. }, ..] = splits
        && first.settings.is_empty()
    {
        let mut rows = vec![
            ("parts", heaviest(|chosen| &chosen.views)),
            ("sensors", comma_separated(sensors)),
            ("channels", heaviest(|chosen| &chosen.channels)),
        ];
        rows.extend(band.as_ref().map(|band| ("strongest band", band.to_string())));
        rows.extend(shapelet.as_ref().map(|shapelet| ("strongest shapelet", shapelet.to_string())));
        rows.retain(|(_, value)| !value.is_empty());
        return format!("What tells the classes apart in training:\n{}", named_values(rows));
    }
    let mut rows = vec![
        ("weights of sensors", comma_separated(sensors)),
        ("heaviest views", heaviest(|chosen| &chosen.views)),
        ("heaviest channels", heaviest(|chosen| &chosen.channels)),
    ];
    rows.extend(Chosen::settled(splits));
    rows.retain(|(_, value)| !value.is_empty());
    format!(
        "Chosen from the training recordings (`export MANIFEST settings fixed.toml` keeps them):\n{}",
        named_values(rows)
    )
}

pub(super) fn status(status: Status) -> &'static str {
    match status {
        Status::Cached => "cached",
        Status::Computed => "computed",
        Status::WouldRun => "would run",
    }
}

pub(super) fn stages(stages: &[StageReport]) -> String {
    let rows = stages.iter().map(|stage| {
        let (count, unit) = match stage.name {
            Stage::Train => (stage.artifacts_computed, "training"),
            _ => (stage.pairs_computed, "pair"),
        };
        vec![
            stage.name.to_string(),
            status(stage.status).to_owned(),
            format!("{:.3}", stage.seconds),
            if count > 0 { count_of(count, unit) } else { String::new() },
        ]
    });
    table(&["stage", "status", "seconds", ""], &[2], rows)
}
