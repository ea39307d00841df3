//! Keeps some labels, and so many samples of each.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_config::{Key, Selection};
use nnksc_core::{Error, Progress, Result, some_of};

use crate::marked::{MarkedRecordings, Sample};

pub struct Selector<'a> {
    marked: &'a MarkedRecordings<'a>,
    is_labelled_by_spans: bool,
    /// Each recording's label. They are read only if something is to be selected.
    recording_labels: Vec<Option<String>>,
}

impl<'a> Selector<'a> {
    pub fn new(marked: &'a MarkedRecordings<'a>, progress: &dyn Progress) -> Result<Self> {
        let mut recording_labels = Vec::new();
        if marked.manifest.selection != Selection::default() {
            let labels = marked.labels(marked.label_table(progress)?.as_ref(), progress)?;
            recording_labels.extend(labels.into_iter().flatten().map(Result::ok));
        }
        Ok(Self { marked, is_labelled_by_spans: marked.is_labelled_by_spans(), recording_labels })
    }

    fn label<'l>(&'l self, recording: usize, of_span: Option<&'l str>) -> Option<&'l str> {
        let of_recording = || self.recording_labels.get(recording)?.as_deref();
        of_span.filter(|_| self.is_labelled_by_spans).or_else(of_recording)
    }

    /// Whether a span or a segment of this recording, with this label of its own, is of a wanted class.
    pub fn wants(&self, recording: usize, of_span: Option<&str>) -> bool {
        let wanted = &self.marked.manifest.selection.labels;
        let is_wanted = |label: &str| wanted.iter().any(|name| name == label);
        wanted.is_empty() || self.label(recording, of_span).is_some_and(is_wanted)
    }

    pub fn select(&self, mut samples: Vec<Sample>) -> Result<Vec<Sample>> {
        let manifest = self.marked.manifest;
        if manifest.selection == Selection::default() {
            return Ok(samples);
        }
        samples.retain(|Sample { segment, .. }| {
            self.wants(segment.recording, segment.label.as_deref())
        });
        let mut classes = BTreeMap::<_, Vec<usize>>::new();
        for (position, Sample { segment, .. }) in samples.iter().enumerate() {
            let label = self.label(segment.recording, segment.label.as_deref());
            // The two sides of a fixed split are thinned apart, so that neither moves the other.
            let is_test = self.marked.recordings.is_for_testing(segment.recording);
            classes.entry((label, is_test)).or_default().push(position);
        }

        let found: BTreeSet<_> = classes.keys().filter_map(|&(label, _)| label).collect();
        let wanted = manifest.selection.labels.iter();
        let lacking: Vec<_> = wanted.filter(|label| !found.contains(label.as_str())).collect();
        if !lacking.is_empty() {
            let remedy =
                "spell it as `nnksc export MANIFEST segments` does without this key, or remove it";
            let error = Error::new(format!("no segment is labelled {}", some_of(lacking)), remedy);
            return Err(error.at(manifest.place_of(&[Key::SEGMENT_LABELS])));
        }

        let Some(per_label) = manifest.selection.per_label else { return Ok(samples) };
        // The middle one of each of so many equal shares is kept, in input order.
        let kept = classes.values().flat_map(|members| {
            let count = per_label.min(members.len());
            (0..count).map(move |share| members[(2 * share + 1) * members.len() / (2 * count)])
        });
        let kept: BTreeSet<_> = kept.collect();
        Ok(kept.into_iter().map(|position| samples[position].clone()).collect())
    }
}
