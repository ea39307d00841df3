//! Prepares a stream's frames, and cuts them by a model's rule.

use std::collections::VecDeque;

use ndarray::ArrayView2;
use nnksc_core::{Progress, Recording, Result};
use nnksc_estimator::{Preprocessor, RecordingInput};
use nnksc_segment::{Boundary, LivePreparer, Prepared};

use crate::bouts::{BoutCutter, FoundBout};
use crate::kept::{Cut, Kept};
use crate::rule::Rule;
use crate::windows::WindowCutter;

#[derive(Clone, Debug)]
pub enum Step {
    Window(Cut),
    Bout(FoundBout),
}

pub struct Cutter<'a> {
    input: &'a RecordingInput,
    preprocessor: Preprocessor,
    rule: Rule<'a>,
    preparer: LivePreparer,
    run: Option<Run<'a>>,
    /// The starts of the latest prepared frames, for as long as a row can end at one.
    recent: VecDeque<Boundary>,
}

/// Frames with no break among them. Nothing that is cut reaches over a break.
struct Run<'a> {
    kept: Kept,
    cutter: RunCutter<'a>,
}

enum RunCutter<'a> {
    Windows(WindowCutter),
    Bouts(Box<BoutCutter<'a>>),
}

impl<'a> Cutter<'a> {
    /// The `first` frames show the stream's channels and its rate. They are still to be pushed.
    pub fn new(
        input: &'a RecordingInput,
        preprocessor: &Preprocessor,
        first: &Recording,
    ) -> Result<Self> {
        Ok(Self {
            input,
            rule: Rule::of(input, preprocessor)?,
            preparer: LivePreparer::new(&preprocessor.preparation, &preprocessor.standard, first)?,
            preprocessor: preprocessor.clone(),
            run: None,
            recent: VecDeque::new(),
        })
    }

    /// The stream's channels and its rate, in a recording with no frames.
    pub fn form(&self) -> &Recording {
        self.preparer.form()
    }

    /// Nothing more is cut until so many further frames have come.
    pub fn frames_wanted(&self) -> usize {
        self.preparer.frames_wanted()
    }

    /// No further window begins before this frame, and no further bout ends before it.
    pub fn settled(&self) -> usize {
        match &self.run {
            Some(Run { kept, .. }) => kept.boundary(kept.start()).frame,
            None => self.preparer.settled().frame,
        }
    }

    /// The time of a frame that was settled by the last push, or is not settled yet.
    pub fn time_of(&self, frame: usize) -> Option<f64> {
        let last = self.preparer.settled();
        let mut known = self.recent.iter().chain([&last]);
        let near =
            known.rfind(|known| known.frame <= frame).or(self.recent.front()).unwrap_or(&last);
        let rate = self.form().timing.rate.or(self.preprocessor.standard.rate)?;
        Some(near.time? + (frame as f64 - near.frame as f64) / rate)
    }

    /// With no `times`, the frames follow evenly.
    pub fn push(
        &mut self,
        frames: ArrayView2<f64>,
        times: &[f64],
        progress: &dyn Progress,
    ) -> Result<Vec<Step>> {
        let prepared = self.preparer.push(frames, times, progress)?;
        self.cut(prepared)
    }

    pub fn finish(&mut self, progress: &dyn Progress) -> Result<Vec<Step>> {
        let prepared = self.preparer.finish(progress)?;
        self.cut(prepared)
    }

    fn cut(&mut self, prepared: Vec<Prepared>) -> Result<Vec<Step>> {
        let needed = self.rule.delay(&self.preprocessor).frames;
        self.recent.drain(..self.recent.len().saturating_sub(needed));
        let mut steps = Vec::new();
        for part in prepared {
            match part {
                Prepared::Frames { values, boundaries } => {
                    self.recent.pop_back_if(|last| last.frame >= boundaries[0].frame);
                    self.recent.extend(&boundaries);
                    let mut run = self.run.take().unwrap_or_else(|| self.new_run());
                    steps.extend(run.advance(values.view(), &boundaries)?);
                    self.run = Some(run);
                }
                Prepared::Break => {
                    steps.extend(self.run.take().map_or(Ok(Vec::new()), Run::finish)?)
                }
            }
        }
        Ok(steps)
    }

    fn new_run(&self) -> Run<'a> {
        let cutter = match self.rule {
            Rule::Windows(size) => RunCutter::Windows(WindowCutter::new(size)),
            Rule::Bouts(labeller) => {
                RunCutter::Bouts(BoutCutter::new(labeller, self.input, &self.preprocessor).into())
            }
        };
        Run { kept: Kept::default(), cutter }
    }
}

impl Run<'_> {
    fn advance(&mut self, values: ArrayView2<f64>, boundaries: &[Boundary]) -> Result<Vec<Step>> {
        let Self { kept, cutter } = self;
        kept.push(values, boundaries);
        Ok(match cutter {
            RunCutter::Windows(cutter) => {
                cutter.advance(kept).into_iter().map(Step::Window).collect()
            }
            RunCutter::Bouts(cutter) => {
                cutter.advance(values, kept)?.into_iter().map(Step::Bout).collect()
            }
        })
    }

    fn finish(self) -> Result<Vec<Step>> {
        let Self { kept, cutter } = self;
        Ok(match cutter {
            RunCutter::Windows(cutter) => {
                cutter.finish(&kept).into_iter().map(Step::Window).collect()
            }
            RunCutter::Bouts(cutter) => cutter.finish(&kept)?.into_iter().map(Step::Bout).collect(),
        })
    }
}
