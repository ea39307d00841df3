//! Counts the repetitions within each row of a model's timeline.

use nnksc_annotation::Event;
use nnksc_core::{Recording, Result};
use nnksc_ingest::{Entry, SourceFile};
use nnksc_segment::{Cutting, Cycle};
use rayon::prelude::*;

use super::Count;
use crate::predict::events_of;
use crate::predictor::Predictor;
use crate::reader::{Batch, Takes};

pub(super) fn counts(
    predictor: &Predictor,
    files: &[SourceFile],
    channel: Option<&str>,
) -> Result<Vec<Count>> {
    let input = predictor.input_for_timelines()?;
    let Takes { entries, files, .. } = predictor.takes(input, files, Batch::All)?;
    let preprocessor = predictor.preprocessor(input);
    let samples = predictor.cut_and_infer(input, &preprocessor, &entries, &files)?;
    let ids = entries.iter().map(|entry| &entry.recording.id);
    let events = events_of(predictor.model_file, samples, ids);
    let cutting = preprocessor.segmenting.cutting.unwrap_or_default();
    let of_take = |(entry, events): (&Entry, &Vec<Event>)| {
        of_take(&entry.recording, events, cutting, channel)
            .map_err(|error| entry.locate(error, None, &files))
    };
    let counts: Vec<_> = entries.par_iter().zip(&events).map(of_take).collect();
    Ok(counts.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// The classes come in the order of their first events. A take with none has one count of 0.
fn of_take(
    recording: &Recording,
    events: &[Event],
    cutting: Cutting,
    channel: Option<&str>,
) -> Result<Vec<Count>> {
    let mut classes: Vec<(&String, Vec<Cycle>)> = Vec::new();
    for run in events.chunk_by(|a, b| a.label == b.label && a.frames.end == b.frames.start) {
        let cycles = cycles_of_run(recording, run, cutting)?;
        match classes.iter_mut().find(|(label, _)| **label == run[0].label) {
            Some((_, earlier)) => earlier.extend(cycles),
            None => classes.push((&run[0].label, cycles)),
        }
    }
    if classes.is_empty() {
        return Ok(vec![Count::new(recording, None, &[], channel)?]);
    }
    classes
        .into_iter()
        .map(|(label, cycles)| Count::new(recording, Some(label.clone()), &cycles, channel))
        .collect()
}

/// Events of one class that touch are searched as one. Each is a repetition if they hold no more.
fn cycles_of_run(recording: &Recording, run: &[Event], cutting: Cutting) -> Result<Vec<Cycle>> {
    let frames = run[0].frames.start..run[run.len() - 1].frames.end;
    let cycles = cutting.cycles(recording, recording.prepared_frames(&frames))?;
    let whole = |event: &Event| Cycle {
        frames: recording.prepared_frames(&event.frames),
        is_partial: false,
    };
    Ok(if cycles.len() > run.len() { cycles } else { run.iter().map(whole).collect() })
}
