//! Cuts the recordings into the study's samples.

use nnksc_config::{Describe, Manifest};
use nnksc_core::{Digest, Result};
use nnksc_segment::Method;
use nnksc_store::Recipe;
use nnksc_study::{Ingested, MarkedRecordings, Sample, Samples, Selector};

use crate::cache::{Cache, Keyed, WithKeys};
use crate::stage::Stage;
use crate::stored::{RECORDINGS_INPUT, SampleList};

const REVISION: u32 = 3;

pub(super) fn run<'a>(
    manifest: &'a Manifest,
    ingested: Keyed<Ingested>,
    cache: &Cache,
) -> Result<Samples<'a>> {
    cache.measured(Stage::Segment, || match ingested.value {
        Ingested::Matrix(imported) => {
            Samples::of_matrix(manifest, imported).with_test_groups(cache.progress)
        }
        Ingested::Recordings { recordings, shared } => {
            let marked = MarkedRecordings::new(manifest, recordings, cache.progress)?;
            let samples = cut(&marked, ingested.digest, cache)?;
            Samples::of_recordings(marked, samples, shared)
        }
    })
}

/// The samples are selected after they are cached, so that another selection costs no cutting.
fn cut(marked: &MarkedRecordings, recordings: Digest, cache: &Cache) -> Result<Vec<Sample>> {
    let selector = Selector::new(marked, cache.progress)?;
    let recipe = Recipe::new(Stage::Segment, REVISION).input(RECORDINGS_INPUT, recordings);
    let Some(cutting) = marked.manifest.input.segmenting.cutting else {
        let SampleList(samples) = cache.prepare(recipe, || Ok(SampleList(marked.whole())))?.value;
        return selector.select(samples);
    };

    let mut spans = marked.spans(cutting, cache.progress)?;
    // A piece between changes takes the label that it shares most with, so there every span counts.
    if cutting.method != Method::Changes {
        spans.retain(|span| selector.wants(span.recording, span.label.as_deref()));
    }
    let bounds = spans.iter().flat_map(|span| [span.recording, span.frames.start, span.frames.end]);
    let labels = spans.iter().map(|span| span.label.as_deref().unwrap_or_default());
    let recipe = recipe
        .with_keys(cutting.describe())
        .input("spans", Digest::of_counts(&Vec::from_iter(bounds)))
        .input("labels of the spans", Digest::of_texts(labels));
    let cut = || cache.in_one_step("segment", || marked.cut(&spans, cutting).map(SampleList));
    let SampleList(samples) = cache.prepare(recipe, cut)?.value;
    marked.check_spans_are_used(&spans, &samples, cutting.method, cache.progress)?;
    selector.select(samples)
}
