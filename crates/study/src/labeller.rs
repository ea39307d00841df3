//! Teaches a model of spans what happens in the whole takes that they were cut from.

use std::collections::BTreeMap;
use std::ops::Range;

use nnksc_annotation::Event;
use nnksc_core::{Progress, Recording, Result};
use nnksc_estimator::{Estimator, Fold, Input};
use nnksc_timeline::{Bout, Gaps, Labeller, MarkedTake};

use crate::held_out::{spans_of, true_events};
use crate::samples::CutRecordings;
use crate::study::Study;

impl Study<'_> {
    /// Does nothing unless the samples come from labelled spans of longer takes. The estimator is
    /// that of the fold.
    pub fn add_labeller(
        &self,
        estimator: &mut Estimator,
        fold: &Fold,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (true, Some(cut), Some(labels), Some(known), Input::Recordings(input)) = (
            self.has_given_spans(),
            self.samples.cut_recordings(),
            self.labels(),
            &estimator.model.labels,
            &mut estimator.input,
        ) else {
            return Ok(());
        };
        let truth = true_events(cut, labels, &spans_of(cut).unwrap_or_default());
        let marked = |(take, withheld): (usize, Vec<Range<usize>>)| {
            let recording = &cut.recordings().entries[take].recording;
            let mut bouts = Vec::new();
            for (frames, label) in stretches_of(recording, &truth[take]) {
                let class =
                    label.and_then(|label| known.names().iter().position(|name| name == label));
                let is_known = class.is_some() || label.is_none();
                let is_withheld =
                    |other: &Range<usize>| other.start < frames.end && frames.start < other.end;
                if is_known && !withheld.iter().any(is_withheld) {
                    bouts.push(Bout { frames, class });
                }
            }
            MarkedTake { values: recording.values.view(), bouts }
        };
        let takes: Vec<_> = learned_takes(cut, fold).into_iter().map(marked).collect();
        let rate = input.preprocessor.standard.rate;
        let gaps = if self.manifest().gaps_are_idle { Gaps::Idle } else { Gaps::Unexamined };
        input.labeller = Labeller::fit(&takes, gaps, &input.channels, rate, progress)?;
        Ok(())
    }
}

/// The takes that a fold learns from, each with the prepared frames of its samples that are not
/// learned from.
fn learned_takes(cut: &CutRecordings, fold: &Fold) -> BTreeMap<usize, Vec<Range<usize>>> {
    let mut is_learned = vec![false; cut.samples.len()];
    let mut takes = BTreeMap::new();
    for sample in fold.learned() {
        is_learned[sample] = true;
        takes.insert(cut.samples[sample].segment.recording, Vec::new());
    }
    for (sample, _) in cut.samples.iter().zip(is_learned).filter(|(_, is_learned)| !is_learned) {
        if let Some(withheld) = takes.get_mut(&sample.segment.recording) {
            withheld.push(sample.segment.frames.clone());
        }
    }
    takes
}

/// A take's events and the gaps between them, in prepared frames.
fn stretches_of<'e>(
    recording: &Recording,
    events: &'e [Event],
) -> Vec<(Range<usize>, Option<&'e String>)> {
    let mut stretches = Vec::new();
    let mut end = 0;
    for Event { frames, label } in events {
        let frames = recording.prepared_frames(frames);
        stretches.push((end..frames.start, None));
        end = frames.end;
        stretches.push((frames, Some(label)));
    }
    stretches.push((end..recording.frames(), None));
    stretches.retain(|(frames, _)| !frames.is_empty());
    stretches
}
