//! The repetitions in each recording.

use nnksc_commands::{Count, Counts, Repetition};
use nnksc_core::count_of;

use super::cells::{or_none, table};
use crate::host::printable;

pub fn counts(counts: &Counts) -> String {
    Vec::from_iter(counts.counts.iter().map(count)).join("\n")
}

fn count(Count { id, label, count, repetitions }: &Count) -> String {
    let of_class = label.as_ref().map_or_default(|label| format!(" of {label}"));
    let heading = printable(&format!("{id}: {}{of_class}", count_of(*count, "repetition")));
    let Some(Repetition { channel, unit, .. }) = repetitions.first() else {
        return heading + "\n";
    };
    let range = match unit.is_empty() || channel.contains(&format!("({unit})")) {
        true => format!("range of {channel}"),
        false => format!("range of {channel} ({unit})"),
    };
    // The largest range gets three digits, and the others as many decimals.
    let largest = repetitions.iter().map(|repetition| repetition.range).fold(0.0, f64::max);
    let decimals = (2.0 - largest.log10().floor()).clamp(0.0, 9.0) as usize;
    let rows = repetitions.iter().map(|repetition| {
        vec![
            repetition.repetition.to_string(),
            format!("{}-{}", repetition.start_frame, repetition.end_frame),
            or_none(repetition.duration.map(|seconds| format!("{seconds:.2} s"))),
            format!("{:.decimals$}", repetition.range),
            if repetition.partial { "partial" } else { "" }.to_owned(),
        ]
    });
    let header = ["", "frames", "duration", &printable(&range), ""];
    format!("{heading}\n{}\n", table(&header, &[0, 1, 2, 3], rows))
}
