//! Labels frames as they come, and gives each row of the timeline once it is settled.

mod rows;
mod text;

pub use text::TextStream;

use std::path::Path;

use ndarray::s;
use nnksc_config::{Key, Manifest, Override};
use nnksc_core::{Error, Progress, Recording, Result, Silent, some_of};
use nnksc_dtw::Level;
use nnksc_estimator::{Preprocessor, RecordingInput};
use nnksc_ingest::given_entries;
use nnksc_modelfile::ModelFile;
use nnksc_segment::Method;
use nnksc_stream::{Cutter, Delay, Rule};

use super::ExplainedStretch;
use super::describe::Describer;
use crate::predictor::Predictor;
use rows::RowMaker;

#[derive(Clone, Copy)]
pub struct StreamRequest<'a> {
    /// The model's file, which is blamed for faults in its settings.
    pub model: &'a Path,
    /// What the rows call their recording.
    pub name: &'a str,
    /// Keys that say how to read and cut the frames.
    pub overrides: &'a [Override],
    /// The share of real recordings that may be called unknown.
    pub refuse: f64,
    /// Whether each explanation has its warping path.
    pub with_paths: bool,
    pub level: Level,
}

/// Its rows do not depend on how the frames are divided into pushes.
pub struct Stream<'a> {
    name: String,
    input: &'a RecordingInput,
    manifest: Manifest,
    preprocessor: Preprocessor,
    delay: Delay,
    /// The first frames make it.
    cutter: Option<Cutter<'a>>,
    rows: RowMaker<'a>,
}

impl<'a> Stream<'a> {
    pub fn new(model_file: &'a ModelFile, request: StreamRequest) -> Result<Self> {
        let StreamRequest { model, name, overrides, refuse, with_paths, level } = request;
        let predictor = Predictor::new(model_file, model, overrides, level, &Silent)?;
        let input = predictor.input_for_timelines()?;
        let preprocessor = predictor.preprocessor(input);
        check_needs_no_whole_take(&predictor.manifest)?;
        let estimator = &model_file.estimator;
        // The first coding prepares the references, which would hold up the first row.
        input.infer(&estimator.model, &input.reference_views()[..1], level, &Silent)?;
        let describer = Describer::new(estimator, refuse, with_paths);
        Ok(Self {
            name: name.to_owned(),
            input,
            manifest: predictor.manifest,
            delay: Rule::of(input, &preprocessor)?.delay(&preprocessor),
            preprocessor,
            cutter: None,
            rows: RowMaker::new(name, &estimator.model, input, describer, level),
        })
    }

    pub fn delay(&self) -> Delay {
        self.delay
    }

    /// Takes a caller's frames, and gives the rows that they settle. Frames that are refused for
    /// their channels or their values leave the stream as it was.
    pub fn push(
        &mut self,
        mut frames: Recording,
        progress: &dyn Progress,
    ) -> Result<Vec<ExplainedStretch>> {
        if frames.frames() == 0 {
            return Ok(Vec::new());
        }
        frames.id.clone_from(&self.name);
        self.input.name_channels(&mut frames);
        let mut entries = given_entries(vec![frames], &self.manifest.input.reading.options)?;
        let frames = entries.remove(0).recording;
        if let Some(form) = self.cutter.as_ref().map(Cutter::form)
            && !form.names().eq(frames.names())
        {
            let problem = format!(
                "these frames have the channels {}, and the first ones had {}",
                some_of(frames.names()),
                some_of(form.names())
            );
            return Err(Error::new(problem, "give every push the same channels in the same order")
                .at(&self.name));
        }
        self.push_checked(&frames, progress)
    }

    fn push_checked(
        &mut self,
        frames: &Recording,
        progress: &dyn Progress,
    ) -> Result<Vec<ExplainedStretch>> {
        let blame = |error: Error| error.at(&self.name);
        let cutter = match &mut self.cutter {
            Some(cutter) => cutter,
            none => {
                none.insert(Cutter::new(self.input, &self.preprocessor, frames).map_err(blame)?)
            }
        };
        // One block at a time keeps the memory, and every result, apart from the size of a push.
        let mut rows = Vec::new();
        let mut start = 0;
        while start < frames.frames() {
            let end = frames.frames().min(start + cutter.frames_wanted().max(1));
            let times = frames.timing.times.get(start..end).unwrap_or_default();
            let steps = cutter.push(frames.values.slice(s![start..end, ..]), times, progress);
            rows.extend(self.rows.add(steps.map_err(blame)?, cutter)?);
            start = end;
        }
        Ok(rows)
    }

    /// Gives the remaining rows, up to the last frame.
    pub fn finish(mut self, progress: &dyn Progress) -> Result<Vec<ExplainedStretch>> {
        let Some(mut cutter) = self.cutter else { return Ok(Vec::new()) };
        let steps = cutter.finish(progress).map_err(|error| error.at(&self.name))?;
        let mut rows = self.rows.add(steps, &cutter)?;
        rows.extend(self.rows.finish(&cutter));
        Ok(rows)
    }
}

fn check_needs_no_whole_take(manifest: &Manifest) -> Result<()> {
    let method = manifest.input.segmenting.cutting.map(|cutting| cutting.method);
    let of_method =
        manifest.written_at(Key::SEGMENT_BY).filter(|_| method != Some(Method::Windows));
    let of_marks = [Key::SEGMENT_TABLE, Key::SEGMENT_EVENTS].map(|key| manifest.written_at(key));
    match of_marks.into_iter().flatten().chain(of_method).next() {
        None => Ok(()),
        Some(place) => Err(Error::new(
            "this way of cutting needs a whole take",
            "remove it, or set segment.by = \"window\"",
        )
        .at(place)),
    }
}
