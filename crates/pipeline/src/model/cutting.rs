//! Cuts a new take as the training takes were cut, as far as that can be done without their table.

use std::ops::Range;

use nnksc_core::{Duration, Progress, Recording, Result};
use nnksc_segment::{Cutting, Method};

use super::Recorded;

/// A recording is one movement unless it is this many times as long as any in training.
const LONG: f64 = 1.5;

/// There is at least one piece.
pub(super) fn without_marks(
    recording: &Recording,
    cutting: Cutting,
    model: &Recorded,
    progress: &dyn Progress,
) -> Result<Vec<Range<usize>>> {
    let mut lengths: Vec<_> = model.values.iter().map(|own| own.nrows()).collect();
    lengths.sort_unstable();
    let (whole, usual) = (0..recording.frames(), lengths[lengths.len() / 2]);
    let is_long = whole.len() as f64 > LONG * lengths[lengths.len() - 1] as f64;
    let pieces = match cutting.method {
        Method::Spans => Vec::new(),
        // The table had kept the activities apart, each with a period of its own.
        Method::Cycles if model.had_table && is_long => {
            let spans = Cutting { method: Method::Changes, ..Cutting::default() }
                .cut(recording, whole.clone())?;
            spans
                .into_iter()
                .map(|span| cutting.cut(recording, span))
                .collect::<Result<Vec<_>>>()?
                .concat()
        }
        _ => cutting.cut(recording, whole.clone())?,
    };
    if !pieces.is_empty() {
        return Ok(pieces);
    } else if !is_long {
        return Ok(vec![whole]);
    }
    progress.warn(&format!(
        "nothing says where to cut \"{}\", so it is cut into windows of {usual} frames, the usual length in \
         training; --set segment.table=FILE or segment.by=changes cuts it otherwise",
        recording.id
    ));
    Cutting {
        method: Method::Windows,
        length: Some(Duration::Frames(usual as f64)),
        ..Cutting::default()
    }
    .cut(recording, whole)
}
