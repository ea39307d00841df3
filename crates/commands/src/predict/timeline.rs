//! Sums predictions up along each take.

use std::sync::Arc;

use nnksc_annotation::{Event, Piece, Row, rows_of};
use nnksc_core::Timing;
use nnksc_output::TakeEvents;
use serde::Serialize;

use super::prediction::PredictionRow;
use crate::predictor::WholeTake;

/// A row of a take's timeline. Frames count from 1 in the file, and the end is included.
#[derive(Clone, Debug, Serialize)]
pub struct Stretch {
    pub recording: String,
    /// Without labels it names the leading atom. There is none where nothing known happens.
    pub label: Option<String>,
    pub start_frame: usize,
    pub end_frame: usize,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    /// How many predictions have frames in it.
    pub segments: usize,
    /// The id of the best explained of those.
    pub prediction: Option<String>,
}

/// The rows of one take, which cover each of its frames once.
pub(crate) struct Timeline {
    pub recording: String,
    pub take: Arc<WholeTake>,
    /// Whether it says more than one prediction for the whole take does.
    pub is_cut: bool,
    pub rows: Vec<Row<String>>,
}

impl Stretch {
    /// The row's content is a prediction's id.
    pub fn new(recording: &str, timing: &Timing, row: Row<String>) -> Self {
        Self {
            recording: recording.to_owned(),
            label: row.label,
            start_frame: row.frames.start + 1,
            end_frame: row.frames.end,
            start_time: timing.time_of(row.frames.start),
            end_time: timing.time_of(row.frames.end),
            segments: row.pieces,
            prediction: row.typical,
        }
    }
}

impl PredictionRow {
    pub(super) fn shares_take_with(&self, other: &Self) -> bool {
        self.take.as_ref().map(Arc::as_ptr) == other.take.as_ref().map(Arc::as_ptr)
    }

    /// What it gives to a timeline, with its id as the content. A row of distances has no frames.
    pub fn piece(&self) -> Option<Piece<String>> {
        let atom =
            self.leading_atom.filter(|_| self.best_label.is_none() && self.unknown.is_none());
        Some(Piece {
            frames: self.place.start_frame? - 1..self.place.end_frame?,
            label: self.label.clone().or(atom.map(|atom| format!("atom {atom}"))),
            is_event: self.bout.is_some(),
            residual: self.residual,
            content: self.place.id.clone(),
        })
    }
}

impl Timeline {
    /// The predictions of each take follow each other.
    pub fn of_takes(rows: &[&PredictionRow]) -> Vec<Self> {
        rows.chunk_by(|a, b| a.shares_take_with(b)).filter_map(Self::of_take).collect()
    }

    fn of_take(rows: &[&PredictionRow]) -> Option<Self> {
        let first = rows.first()?;
        let take = first.take.clone()?;
        let is_cut =
            rows.iter().any(|row| row.bout.is_some() || row.place.id != row.place.recording);
        let recording = first.place.recording.clone();
        if first.bout.is_some() {
            let bouts = rows.chunk_by(|a, b| a.bout == b.bout).filter_map(piece_of_bout);
            let mut timeline = rows_of(bouts, take.frames);
            count_segments(&mut timeline, rows);
            return Some(Self { recording, rows: timeline, take, is_cut });
        }
        let mut pieces: Vec<_> = rows.iter().filter_map(|row| row.piece()).collect();
        if let [whole] = pieces.as_mut_slice()
            && !is_cut
        {
            // It may have been judged by its most typical window, which stands for all of it.
            whole.frames = 0..take.frames;
        }
        Some(Self { recording, rows: rows_of(pieces, take.frames), take, is_cut })
    }

    pub fn events(&self) -> Vec<Event> {
        self.rows.iter().filter_map(Row::event).collect()
    }

    pub fn for_output(&self) -> TakeEvents<'_> {
        let Self { recording, take, .. } = self;
        TakeEvents { recording, timing: &take.timing, group: None, events: self.events() }
    }

    pub fn stretches(&self) -> impl Iterator<Item = Stretch> {
        self.rows.iter().map(|row| Stretch::new(&self.recording, &self.take.timing, row.clone()))
    }
}

/// The best explained of a bout's predictions stands for it. It has no label if most are unknown.
pub(super) fn piece_of_bout(rows: &[&PredictionRow]) -> Option<Piece<String>> {
    let (known, unknown): (Vec<&PredictionRow>, _) =
        rows.iter().partition(|row| row.label.is_some());
    let most = if known.len() >= unknown.len() { known } else { unknown };
    let typical = most.into_iter().min_by(|a, b| a.residual.total_cmp(&b.residual))?;
    Some(Piece { frames: typical.bout.clone()?, ..typical.piece()? })
}

/// A bout goes into a timeline as one piece, however many predictions it has.
fn count_segments(timeline: &mut [Row<String>], rows: &[&PredictionRow]) {
    let before = |frame: usize| {
        rows.partition_point(|row| row.bout.as_ref().is_some_and(|bout| bout.start < frame))
    };
    for row in timeline {
        row.pieces = before(row.frames.end) - before(row.frames.start);
    }
}
