//! The whole takes that each split can be tested on, and what truly happens in them.

use std::collections::BTreeSet;

use nnksc_annotation::{Event, Piece, Row, rows_of};
use nnksc_config::Key;
use nnksc_core::{Error, Labels, Progress, Result, Silent, Span, count_of, some_of};
use nnksc_estimator::Fold;

use crate::copies::SharedTakes;
use crate::samples::CutRecordings;
use crate::study::Study;

/// Takes go by their positions among the study's recordings.
pub struct HeldOutTakes {
    /// For each fold, the takes that nothing in its training has touched. Some fold has one.
    pub by_fold: Vec<Vec<usize>>,
    /// For each take, its labelled spans in order and without overlap.
    pub truth: Vec<Vec<Event>>,
}

impl Study<'_> {
    /// Whether its samples were cut from longer takes where the user said, which a model is not
    /// told of a new take.
    pub fn has_given_spans(&self) -> bool {
        let (Some(cut), Some(_)) = (self.samples.cut_recordings(), self.labels()) else {
            return false;
        };
        let is_part = |span: &Span| {
            let recording = &cut.recordings().entries[span.recording].recording;
            recording.prepared_frames(&span.frames).len() < recording.frames()
        };
        spans_of(cut).is_some_and(|spans| spans.iter().any(is_part))
    }

    /// Refuses a study in which no timeline can be scored.
    pub fn held_out_takes(&self, progress: &dyn Progress) -> Result<HeldOutTakes> {
        let refusal = |problem: &str, remedy: &str| {
            Error::new(problem, remedy).at(self.manifest().place_of(&[Key::TIMELINE]))
        };
        let cut = self.samples.cut_recordings().ok_or_else(|| {
            let remedy = "name the recordings under [data], or remove evaluate.timeline";
            refusal("an imported matrix has no takes to find a timeline in", remedy)
        })?;
        let (Some(spans), Some(labels)) = (spans_of(cut), self.labels()) else {
            return Err(refusal(
                "a timeline is scored against labelled spans, and this study has none",
                "name a table of spans and their labels as segment.table, or remove evaluate.timeline",
            ));
        };

        let shared = SharedTakes::find(cut);
        let mut left_out = BTreeSet::new();
        let mut by_fold = Vec::new();
        for fold in &self.folds {
            let is_touched = self.touched_takes(cut, fold, &shared);
            let tested = fold.split.test.iter().map(|&sample| take_of(cut, sample));
            let (touched, untouched): (Vec<_>, _) =
                BTreeSet::from_iter(tested).into_iter().partition(|&take| is_touched[take]);
            left_out.extend(touched);
            by_fold.push(untouched);
        }
        if by_fold.iter().all(Vec::is_empty) {
            return Err(refusal(
                "no timeline can be scored, as every tested take has frames that training saw",
                "keep whole takes out with data.group = \"recording\" or a column of people, and \
                 remove any copies; or remove evaluate.timeline",
            ));
        }
        for take in by_fold.iter().flatten() {
            left_out.remove(take);
        }
        if !left_out.is_empty() {
            let ids = left_out.iter().map(|&take| &cut.recordings().entries[take].recording.id);
            progress.warn(&format!(
                "the timeline's scores leave out {} with frames that training saw: {}",
                count_of(left_out.len(), "take"),
                some_of(ids)
            ));
        }
        Ok(HeldOutTakes { by_fold, truth: true_events(cut, labels, &spans) })
    }

    /// A model also learns from what lies between the spans, so one sample spoils all of its take,
    /// and every take that shares any frames with that.
    fn touched_takes(&self, cut: &CutRecordings, fold: &Fold, shared: &SharedTakes) -> Vec<bool> {
        let recordings = cut.recordings();
        let sides = recordings.is_tested.iter().flatten();
        let mut is_trained: Vec<_> = sides.map(|is_tested| !is_tested).collect();
        is_trained.resize(recordings.entries.len(), false);
        for sample in fold.seen() {
            is_trained[take_of(cut, sample)] = true;
        }
        let mut is_touched = shared.with_copies(&is_trained);
        for copy in &self.copies.tested {
            is_touched[take_of(cut, copy.sample)] = true;
        }
        is_touched
    }
}

fn take_of(cut: &CutRecordings, sample: usize) -> usize {
    cut.samples[sample].segment.recording
}

/// There are none if nothing is cut. Cutting has told of any fault in them.
pub(crate) fn spans_of(cut: &CutRecordings) -> Option<Vec<Span>> {
    cut.marked.spans(cut.marked.manifest.input.segmenting.cutting?, &Silent).ok()
}

/// Every span of a class that the study keeps is an event, whether or not it became a sample.
pub(crate) fn true_events(cut: &CutRecordings, labels: &Labels, spans: &[Span]) -> Vec<Vec<Event>> {
    let entries = &cut.recordings().entries;
    let is_labelled_by_spans = cut.marked.is_labelled_by_spans();
    let mut labels_of_takes = vec![None; entries.len()];
    for (position, sample) in cut.samples.iter().enumerate() {
        if !is_labelled_by_spans || sample.segment.label.is_none() {
            labels_of_takes[sample.segment.recording] = Some(labels.name_of(position).to_owned());
        }
    }

    let kept = &cut.marked.manifest.selection.labels;
    let mut pieces = vec![Vec::new(); entries.len()];
    for Span { recording, frames, label } in spans {
        let of_span = label.as_ref().filter(|_| is_labelled_by_spans);
        let label = of_span.or(labels_of_takes[*recording].as_ref());
        if label.is_some_and(|label| kept.is_empty() || kept.contains(label)) {
            let piece = Piece::new(frames.clone(), label.cloned(), ());
            pieces[*recording].push(Piece { is_event: true, ..piece });
        }
    }
    let events = pieces.into_iter().zip(entries).map(|(pieces, entry)| {
        let (_, frames) = entry.recording.in_file();
        rows_of(pieces, frames).iter().filter_map(Row::event).collect()
    });
    events.collect()
}
