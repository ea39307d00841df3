//! Exports where each sample was cut, as a table of spans. Frames are counted from 1.

use nnksc_core::Result;
use nnksc_output::{Exported, counts, texts};
use nnksc_pipeline::{Outcome, Stage, store_samples};

use super::job::Job;
use super::members;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let samples = job.samples()?;
    let cut = job.recordings(&samples, "segments")?;
    store_samples(&samples, &job.cache)?;

    let (members, _) = members::describe(&samples, job.cache.progress);
    let rows = || 0..samples.count();
    job.output.table(vec![
        texts("recording", rows().map(|sample| Some(samples.take_of(sample)))),
        counts("start_frame", rows().map(|sample| cut.file_frames(sample).start + 1)),
        counts("end_frame", rows().map(|sample| cut.file_frames(sample).end)),
        texts("label", members.iter().map(|member| member.label.as_deref())),
    ])?;
    Ok(job.one_file().with(Outcome::new(samples.summary(), &job.cache, Stage::Segment)))
}
