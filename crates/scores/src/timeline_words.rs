//! The scores of timelines as tables and sentences.

use nnksc_annotation::{ClassEvents, TimelineScores, Unlabelled};
use nnksc_core::count_of;

use crate::text_table::{TextTable, or_none, percent};

/// The mean errors of the starts and of the ends, in seconds if there is a rate. They need a hit.
pub fn boundary_errors(scores: &TimelineScores) -> Option<[String; 2]> {
    let error = |seconds: Option<f64>, frames: Option<f64>| match seconds {
        Some(seconds) => Some(format!("{seconds:.2} s")),
        None => Some(format!("{:.1} frames", frames?)),
    };
    Some([
        error(scores.start_error_seconds, scores.start_error_frames)?,
        error(scores.end_error_seconds, scores.end_error_frames)?,
    ])
}

/// Their rate or, without a rate of frames, their number.
pub fn false_alarms(scores: &TimelineScores) -> String {
    match scores.false_alarms_per_minute {
        Some(rate) => format!("{rate:.2} a minute"),
        None => format!("{} in all", scores.false_alarms),
    }
}

pub fn timeline_table(scores: &TimelineScores) -> TextTable {
    let mut cells = vec![
        count_of(scores.takes, "whole take"),
        percent(scores.frame_accuracy),
        format!("{:.2}", scores.event_f1),
        false_alarms(scores),
    ];
    cells.extend(boundary_errors(scores).unwrap_or_else(|| [None, None].map(or_none)));
    let header =
        vec!["timeline", "frames right", "event F1", "false alarms", "start error", "end error"];
    TextTable { header, rows: vec![cells] }
}

/// The sentences that explain [`timeline_table`].
pub fn timeline_notes(scores: &TimelineScores) -> Vec<String> {
    let unlabelled = match scores.unlabelled_frames {
        Unlabelled::Scored => "Unlabelled frames count as a class.",
        Unlabelled::LeftOut => "Unlabelled frames are left out.",
    };
    vec![
        format!(
            "{unlabelled} Always giving the commonest answer gets {} of the frames right.",
            percent(scores.frame_chance)
        ),
        format!(
            "{} of {} were found: with the right class, and an overlap of at least half the union.",
            scores.hits,
            count_of(scores.true_events, "true event"),
        ),
    ]
}

pub fn timeline_class_table(scores: &TimelineScores) -> TextTable {
    let cells = |ClassEvents { label, true_events, hits, false_alarms }: &ClassEvents| {
        vec![label.clone(), true_events.to_string(), hits.to_string(), false_alarms.to_string()]
    };
    let header = vec!["class", "true events", "found", "false alarms"];
    TextTable { header, rows: scores.per_class.iter().map(cells).collect() }
}
