use nnksc_core::count_of;
use nnksc_pipeline::{Chosen, Outcome, ResultRow, Stage, StageReport};

use super::{NONE, convergence, data, percent, status, table, tenths};

pub fn outcome(outcome: &Outcome) -> String {
    let mut parts = vec![data(&outcome.data), stages(&outcome.stages)];
    if let Some(first) = outcome.results.first() {
        parts.extend([results(outcome.results.iter()), legend(first)]);
    }
    parts.extend((!outcome.chosen.is_empty()).then(|| chosen(&outcome.chosen)));
    parts.join("\n\n") + "\n"
}

/// Weights are means over the splits, and a setting lists each value that some split chose.
fn chosen(splits: &[Chosen]) -> String {
    let heaviest = |weights| {
        let means =
            Chosen::mean_weights(splits, weights).into_iter().take(6).filter(|own| own.1 >= 0.005);
        Vec::from_iter(means.map(|(name, own)| format!("{name} {:.0}%", 100.0 * own))).join(", ")
    };
    let rows = [
        ("heaviest views", heaviest(|own| &own.views)),
        ("heaviest channels", heaviest(|own| &own.channels)),
    ];
    let rows = rows.into_iter().chain(Chosen::settled(splits)).filter(|own| !own.1.is_empty());
    format!(
        "Chosen from the training recordings (`export MANIFEST settings fixed.toml` keeps them):\n{}",
        table(&[], &[], rows.map(|(name, value)| vec![name.to_owned(), value]))
    )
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

pub(super) fn results<'a>(rows: impl Iterator<Item = &'a ResultRow>) -> String {
    let header =
        ["method", "accuracy", "rec. error", "SP train", "SP test", "DS", "atoms", "per code", ""];
    let rows = rows.map(|row| {
        let mean = &row.mean;
        let share =
            |value, deviation: Option<f64>| percent(value, deviation.filter(|_| row.splits > 1));
        let range = |best: Option<f64>, worst: Option<f64>, scale: f64, unit: &str| {
            let both = best.zip(worst).map(|(best, worst)| (scale * best, scale * worst));
            both.map_or(NONE.to_owned(), |(b, w)| format!("{} / {}{unit}", tenths(b), tenths(w)))
        };
        vec![
            row.method.to_owned(),
            share(mean.accuracy, row.accuracy_std),
            share(mean.reconstruction_error, row.reconstruction_error_std),
            range(mean.best_sp, mean.worst_sp, 1.0, ""),
            range(mean.test_best_sp, mean.test_worst_sp, 1.0, ""),
            range(mean.best_ds, mean.worst_ds, 100.0, "%"),
            mean.atoms.map_or(NONE.to_owned(), tenths),
            mean.atoms_per_code.map_or(NONE.to_owned(), tenths),
            convergence(mean.converged),
        ]
    });
    table(&header, &[1, 2, 3, 4, 5, 6, 7], rows)
}

fn legend(row: &ResultRow) -> String {
    let mut lines = vec![match row.splits {
        1 => "Scores are on the test rows of one split.".to_owned(),
        splits => {
            format!("Scores are means ± standard deviations over the test rows of {splits} splits.")
        }
    }];
    if row.mean.accuracy.is_some() {
        lines.push("SP: atoms that a class uses. DS: an atom's weight on its own class. Both best / worst.".into());
    }
    if let Some(count) = row.mean.negative_eigenvalues.filter(|&count| count > 0.0) {
        let share = 100.0 * row.mean.negative_eigenvalue_share.unwrap_or(0.0);
        lines.push(format!(
            "Negative eigenvalues clipped: {} ({share:.2}% of the spectrum).",
            tenths(count)
        ));
    }
    lines.join("\n")
}
