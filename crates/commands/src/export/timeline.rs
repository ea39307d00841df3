//! Exports what the splits' models find in the takes that they held out.

use std::collections::HashMap;

use nnksc_annotation::TestedTake;
use nnksc_core::Result;
use nnksc_output::{Exported, TakeEvents};
use nnksc_pipeline::Outcome;

use super::job::Job;

/// The job's manifest scores timelines.
pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let study = job.study()?;
    let cut = job.recordings(&study.samples, "timeline")?;
    let entries = &cut.recordings().entries;
    let timing_of = |take: usize| {
        let (timing, _) = entries[take].recording.in_file();
        timing
    };
    let ids = entries.iter().map(|entry| entry.recording.id.as_str());
    job.output.check_takes_have_rates(ids.zip((0..).map(timing_of)))?;

    let mut groups = HashMap::new();
    if let Some(of_samples) = &study.dataset.groups {
        for (position, sample) in cut.samples.iter().enumerate() {
            groups.insert(sample.segment.recording, of_samples.name_of(position));
        }
    }
    job.with_scores(&study, |_, Outcome { results, data, .. }| {
        let tested = results[0].timeline.iter().flat_map(|scores| scores.first_tests());
        let takes = tested.map(|TestedTake { recording, position, found, .. }| TakeEvents {
            recording,
            timing: timing_of(*position),
            group: groups.get(position).copied(),
            events: found.clone(),
        });
        // The people may be named nowhere but in the table that this one is to replace.
        let group_column = data.group_column.as_deref().filter(|_| data.has_people());
        job.output.timelines(&Vec::from_iter(takes), group_column)
    })
}
