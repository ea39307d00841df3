//! Keeps some labels, and so many segments of each.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_core::{Error, Progress, Result, some_of};

use super::Segment;
use crate::study::Study;

pub(super) struct Choice<'a> {
    study: &'a Study<'a>,
    /// Of the recordings. Empty unless something is to be chosen.
    labels: Vec<Option<String>>,
}

impl<'a> Choice<'a> {
    pub fn new(study: &'a Study, progress: &dyn Progress) -> Result<Self> {
        let settings = &study.manifest.segment;
        let mut labels = Vec::new();
        if !settings.labels.is_empty() || settings.per_label.is_some() {
            let own = study.recording_labels(study.label_table(progress)?.as_ref(), progress)?;
            labels.extend(own.into_iter().flatten().map(Result::ok));
        }
        Ok(Self { study, labels })
    }

    fn label<'l>(&'l self, recording: usize, of_span: Option<&'l str>) -> Option<&'l str> {
        match self.study.is_labelled_by_spans() {
            true => of_span.or_else(|| self.labels.get(recording)?.as_deref()),
            false => self.labels.get(recording)?.as_deref(),
        }
    }

    pub fn wants(&self, recording: usize, of_span: Option<&str>) -> bool {
        let wanted = &self.study.manifest.segment.labels;
        wanted.is_empty()
            || self
                .label(recording, of_span)
                .is_some_and(|own| wanted.iter().any(|label| label == own))
    }

    pub fn apply(&self, mut segments: Vec<Segment>) -> Result<Vec<Segment>> {
        let manifest = self.study.manifest;
        segments.retain(|own| self.wants(own.recording, own.label.as_deref()));
        let mut members = BTreeMap::<_, Vec<usize>>::new();
        for (position, own) in segments.iter().enumerate() {
            // The two sides of a fixed split are thinned apart, so that neither moves the other.
            let is_test = self.study.ingested.is_for_testing(own.recording);
            members
                .entry((self.label(own.recording, own.label.as_deref()), is_test))
                .or_default()
                .push(position);
        }
        let found: BTreeSet<_> = members.keys().filter_map(|own| own.0).collect();
        let lacking: Vec<_> =
            manifest.segment.labels.iter().filter(|own| !found.contains(own.as_str())).collect();
        if !lacking.is_empty() {
            let remedy =
                "spell it as `nnksc export MANIFEST segments` does without this key, or remove it";
            return Err(Error::new(format!("no segment is labelled {}", some_of(lacking)), remedy)
                .at(manifest.place_of(&["segment.labels"])));
        }
        let Some(most) = manifest.segment.per_label else { return Ok(segments) };
        // The middle one of each of so many equal shares, in input order.
        let kept = members.values().flat_map(|all| {
            let count = most.min(all.len());
            (0..count).map(move |share| all[(2 * share + 1) * all.len() / (2 * count)])
        });
        Ok(kept
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|position| segments[position].clone())
            .collect())
    }
}
