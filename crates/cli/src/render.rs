//! The tables that people read. Scripts read `--json`.

use comfy_table::{CellAlignment, Table, presets};
use nnksc_core::count_of;
use nnksc_pipeline::{DataSummary, Inspection, Outcome, Plan, ResultRow, Status, format_bytes};

use crate::terminal::printable;

const NONE: &str = "-";

pub fn outcome(outcome: &Outcome) -> String {
    let stages = outcome.stages.iter().map(|stage| {
        let pairs = stage.pairs_computed;
        vec![
            stage.name.to_string(),
            status(stage.status).to_owned(),
            format!("{:.3}", stage.seconds),
            if pairs > 0 { count_of(pairs, "pair") } else { String::new() },
        ]
    });
    let mut parts =
        vec![data(&outcome.data), table(&["stage", "status", "seconds", ""], &[2], stages)];
    if let Some(first) = outcome.results.first() {
        parts.extend([results(&outcome.results), legend(first)]);
    }
    parts.join("\n\n") + "\n"
}

fn results(rows: &[ResultRow]) -> String {
    let header =
        ["method", "accuracy", "rec. error", "SP train", "SP test", "DS", "atoms", "per code", ""];
    let rows = rows.iter().map(|row| {
        let mean = &row.mean;
        let share = |value: Option<f64>, deviation: Option<f64>| {
            let spread =
                deviation.filter(|_| row.splits > 1).map(|d| format!(" ± {:.1}", 100.0 * d));
            value.map_or(NONE.to_owned(), |v| {
                format!("{:.1}{}%", 100.0 * v, spread.unwrap_or_default())
            })
        };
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
            if mean.converged { "" } else { "did not converge" }.to_owned(),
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

pub fn plan(plan: &Plan) -> String {
    let bytes = |bytes: u64| if bytes == 0 { String::new() } else { format_bytes(bytes) };
    let stages = plan.stages.iter().map(|stage| {
        vec![
            stage.name.to_string(),
            status(stage.status).to_owned(),
            bytes(stage.memory_bytes),
            bytes(stage.disk_bytes),
            stage.reason.clone().unwrap_or_default(),
        ]
    });
    let total = if plan.stages.iter().all(|stage| stage.status == Status::Cached) {
        "Nothing to compute.".to_owned()
    } else {
        let (memory, disk) = (format_bytes(plan.memory_bytes), format_bytes(plan.disk_bytes));
        format!(
            "{} to compute; about {memory} of memory and {disk} of disk.",
            count_of(plan.pairs, "pair")
        )
    };
    let stages = table(&["stage", "status", "memory", "disk", "why"], &[2, 3], stages);
    format!("{}\n\n{stages}\n\n{total}\n", data(&plan.data))
}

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

fn data(data: &DataSummary) -> String {
    let frames = match (data.min_frames, data.max_frames) {
        (shortest, longest) if shortest == longest => count_of(longest, "frame"),
        (shortest, longest) => format!("{shortest} to {longest} frames"),
    };
    let mut parts =
        vec![count_of(data.recordings, "recording"), frames, count_of(data.channels, "channel")];
    parts.extend(data.classes.map(|classes| count_of(classes, "class")));
    let others: Vec<_> = data.other_columns.iter().map(|name| printable(name)).collect();
    match others.is_empty() {
        true => parts.join(", "),
        false => {
            format!("{}\nColumns that are not channels: {}", parts.join(", "), others.join(", "))
        }
    }
}

fn status(status: Status) -> &'static str {
    match status {
        Status::Cached => "cached",
        Status::Computed => "computed",
        Status::WouldRun => "would run",
    }
}

fn tenths(value: f64) -> String {
    format!("{value:.1}").trim_end_matches(".0").to_owned()
}

fn table(
    header: &[&str],
    right_aligned: &[usize],
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 3));
        if right_aligned.contains(&position) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
