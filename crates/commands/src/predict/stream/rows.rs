//! Codes what is cut from a stream, and makes rows of it by the rules for a whole take.

use std::sync::Arc;

use nnksc_annotation::{Joiner, Piece, Row};
use nnksc_core::{Result, Silent};
use nnksc_dtw::Level;
use nnksc_estimator::{RecordingInput, segment_id};
use nnksc_model::Model;
use nnksc_stream::{Cut, Cutter, FoundBout, Step};
use nnksc_timeline::Bout;

use crate::predict::describe::Describer;
use crate::predict::timeline::piece_of_bout;
use crate::predict::{ExplainedStretch, Stretch};
use crate::predictor::{Place, Sample};

pub(super) struct RowMaker<'a> {
    name: String,
    model: &'a Model,
    input: &'a RecordingInput,
    describer: Describer<'a>,
    level: Level,
    /// It is made by the first window. A bout needs none, as it is a row by itself.
    joiner: Option<Joiner<Arc<Sample>>>,
    /// The frame at which the rows so far end, and its time.
    end: usize,
    end_time: Option<f64>,
}

impl<'a> RowMaker<'a> {
    pub fn new(
        name: &str,
        model: &'a Model,
        input: &'a RecordingInput,
        describer: Describer<'a>,
        level: Level,
    ) -> Self {
        let name = name.to_owned();
        Self { name, model, input, describer, level, joiner: None, end: 0, end_time: None }
    }

    /// Gives the rows that are settled by the `cutter`'s latest steps.
    pub fn add(&mut self, steps: Vec<Step>, cutter: &Cutter) -> Result<Vec<ExplainedStretch>> {
        if self.end == 0 {
            self.end_time = self.end_time.or_else(|| cutter.time_of(0));
        }
        let mut explained = Vec::new();
        for step in steps {
            match step {
                Step::Window(cut) => {
                    let piece = self.piece_of_window(cut)?;
                    let rows = self.joiner.get_or_insert_default().push(piece);
                    explained.extend(self.explain_all(rows, cutter));
                }
                Step::Bout(bout) => explained.extend(self.rows_of_bout(bout)?),
            }
        }
        let rows = self.joiner.as_mut().map(|joiner| joiner.settle(cutter.settled()));
        explained.extend(self.explain_all(rows.unwrap_or_default(), cutter));
        Ok(explained)
    }

    /// Gives the remaining rows of a `cutter` that has finished.
    pub fn finish(mut self, cutter: &Cutter) -> Vec<ExplainedStretch> {
        let end = cutter.settled();
        let rows = match self.joiner.take() {
            Some(joiner) => joiner.finish(end),
            None => vec![self.unlabelled_until(end)],
        };
        self.explain_all(rows, cutter)
    }

    fn samples(&self, cuts: Vec<Cut>, bout: Option<&Bout>) -> Result<Vec<Sample>> {
        let views = Vec::from_iter(cuts.iter().map(|cut| cut.values.view()));
        let inferences = self.input.infer(self.model, &views, self.level, &Silent)?;
        let samples =
            cuts.into_iter().zip(inferences).map(|(Cut { start, end, values }, inference)| {
                let frames = start.frame..end.frame.max(start.frame + 1);
                let place = Place {
                    id: segment_id(&self.name, &frames),
                    recording: self.name.clone(),
                    start_frame: Some(frames.start + 1),
                    end_frame: Some(frames.end),
                    ..Place::default()
                };
                Sample { file: 0, place, take: None, bout: bout.cloned(), values, inference }
            });
        Ok(samples.collect())
    }

    fn piece_of_window(&self, cut: Cut) -> Result<Piece<Arc<Sample>>> {
        let sample = self.samples(vec![cut], None)?.remove(0);
        let piece = self.describer.row(sample.clone()).piece().expect("it has frames");
        let Piece { frames, label, is_event, residual, .. } = piece;
        Ok(Piece { frames, label, is_event, residual, content: sample.into() })
    }

    /// Its row comes after one for any frames that were given up before it.
    fn rows_of_bout(
        &mut self,
        FoundBout { start, end, class, pieces }: FoundBout,
    ) -> Result<Vec<ExplainedStretch>> {
        let bout = Bout { frames: start.frame..end.frame, class };
        let samples = self.samples(pieces, Some(&bout))?;
        let rows = Vec::from_iter(samples.iter().map(|sample| self.describer.row(sample.clone())));
        let piece = piece_of_bout(&Vec::from_iter(&rows)).expect("a bout has a piece");
        let typical = samples.into_iter().find(|sample| sample.place.id == piece.content);
        let row = Row {
            frames: bout.frames,
            label: piece.label,
            pieces: rows.len(),
            typical: typical.map(Arc::new),
        };
        let before = self.explain(self.unlabelled_until(start.frame), start.time);
        // The clock may have jumped since the last row.
        self.end_time = start.time;
        Ok(before.into_iter().chain(self.explain(row, end.time)).collect())
    }

    fn unlabelled_until(&self, end: usize) -> Row<Arc<Sample>> {
        Row { frames: self.end..end, label: None, pieces: 0, typical: None }
    }

    fn explain_all(
        &mut self,
        rows: Vec<Row<Arc<Sample>>>,
        cutter: &Cutter,
    ) -> Vec<ExplainedStretch> {
        let explain = |row: Row<_>| {
            let end_time = cutter.time_of(row.frames.end);
            self.explain(row, end_time)
        };
        rows.into_iter().filter_map(explain).collect()
    }

    /// A row begins where the last one ended. There is none if that leaves it no frames.
    fn explain(
        &mut self,
        row: Row<Arc<Sample>>,
        end_time: Option<f64>,
    ) -> Option<ExplainedStretch> {
        if row.frames.end <= self.end {
            return None;
        }
        let prediction =
            row.typical.map(|sample| self.describer.prediction(Arc::unwrap_or_clone(sample)));
        let stretch = Stretch {
            recording: self.name.clone(),
            label: row.label,
            start_frame: std::mem::replace(&mut self.end, row.frames.end) + 1,
            end_frame: row.frames.end,
            start_time: std::mem::replace(&mut self.end_time, end_time),
            end_time,
            segments: row.pieces,
            prediction: prediction.as_ref().map(|prediction| prediction.row.place.id.clone()),
        };
        Some(ExplainedStretch::new(stretch, prediction.as_ref()))
    }
}
