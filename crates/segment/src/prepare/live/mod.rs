//! Prepares a stream with a bounded delay, by the steps that prepare a whole recording.
//!
//! Each block has some new frames, and a margin on either side of them for gaps and filters. Where
//! the blocks lie depends on the frames alone, and not on how many arrive at a time.

mod backlog;
mod pace;
mod seam;

use std::collections::HashSet;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, s};
use nnksc_core::{Error, Progress, Recording, Result};

use super::conform::{check_channels, conform_block};
use super::room::Correction;
use super::{Fault, Preparation, Standard, gaps, resample, root, skips};
use backlog::Backlog;
use pace::Pace;

/// A stream gives no more kinds of warning about its preparation than this.
const MOST_WARNINGS: usize = 20;

/// The start of one of a stream's own frames, which count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary {
    pub frame: usize,
    /// In seconds, if the standard has a rate.
    pub time: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prepared {
    /// Frames that follow the last ones. Each has its start among the `boundaries`, and their end
    /// comes after those.
    Frames { values: Array2<f64>, boundaries: Vec<Boundary> },
    /// Later frames do not follow these, as a gap or a jump of the clock could not be bridged.
    Break,
}

pub struct LivePreparer {
    settings: Preparation,
    standard: Standard,
    pace: Pace,
    backlog: Backlog,
    /// The first frame that has been neither prepared nor given up.
    next: usize,
    run: Option<Run>,
    correction: Option<Correction>,
    /// Whether any block has been prepared.
    has_begun: bool,
    /// Whether the frames just before `next` were given up.
    is_losing: bool,
    /// The warnings so far, without their numbers.
    warned: HashSet<String>,
}

/// Prepared frames with no break among them.
struct Run {
    /// Its first frame in the stream, and that frame's time.
    start: usize,
    start_time: f64,
    prepared_frames: usize,
    last_values: Option<Array1<f64>>,
}

/// Why a block could not be prepared.
struct Obstacle {
    /// The frame at which the trouble begins, if it has a place.
    frame: Option<usize>,
    error: Error,
}

impl Preparation {
    /// By how many frames a [`LivePreparer`] can lag behind a stream at the standard's rate.
    pub fn live_delay(&self, standard: &Standard) -> usize {
        let Pace { hop, margin, .. } = Pace::new(self, standard, None);
        hop + margin
    }
}

impl LivePreparer {
    /// The `first` frames show the stream's channels and its rate. They are still to be pushed.
    pub fn new(settings: &Preparation, standard: &Standard, first: &Recording) -> Result<Self> {
        let backlog = Backlog::new(first);
        check_channels(settings, standard, backlog.form.clone())?;
        Ok(Self {
            settings: settings.clone(),
            standard: standard.clone(),
            pace: Pace::new(settings, standard, first.timing.rate),
            backlog,
            next: 0,
            run: None,
            correction: None,
            has_begun: false,
            is_losing: false,
            warned: HashSet::new(),
        })
    }

    /// The stream's channels and its rate, in a recording with no frames.
    pub fn form(&self) -> &Recording {
        &self.backlog.form
    }

    /// Nothing more is prepared until so many further frames have come.
    pub fn frames_wanted(&self) -> usize {
        (self.next + self.pace.hop + self.pace.margin).saturating_sub(self.backlog.end())
    }

    /// The frames before this have been prepared or given up.
    pub fn settled(&self) -> Boundary {
        self.boundary(self.next)
    }

    /// Takes frames with the first ones' channels. With no `times`, they follow evenly.
    pub fn push(
        &mut self,
        frames: ArrayView2<f64>,
        times: &[f64],
        progress: &dyn Progress,
    ) -> Result<Vec<Prepared>> {
        let mut prepared = Vec::new();
        for (frame, values) in frames.rows().into_iter().enumerate() {
            self.backlog.push(values, times.get(frame).copied(), self.next);
            while self.frames_wanted() == 0 {
                self.advance(&mut prepared, progress)?;
            }
        }
        Ok(prepared)
    }

    /// Prepares the frames that were waiting for later ones.
    pub fn finish(&mut self, progress: &dyn Progress) -> Result<Vec<Prepared>> {
        let mut prepared = Vec::new();
        while self.next < self.backlog.end() {
            self.advance(&mut prepared, progress)?;
        }
        prepared.extend(self.run.take().map(|_| Prepared::Break));
        Ok(prepared)
    }

    /// Prepares the next frames in the largest block that can be prepared, or gives them up.
    fn advance(&mut self, prepared: &mut Vec<Prepared>, progress: &dyn Progress) -> Result<()> {
        let next = self.next;
        let hop_end = (next + self.pace.hop).min(self.backlog.end());
        let mut block = self.block_around(next..hop_end);
        let full_end = block.end;
        loop {
            let Obstacle { frame, error } = match self.prepare(&block, progress) {
                Ok(recording) => {
                    let end = hop_end.min(block.end);
                    prepared.push(self.take_frames(recording, &block, end));
                    break;
                }
                Err(obstacle) => obstacle,
            };
            match frame {
                Some(frame) if frame > next => block.end = frame,
                // Halving finds the end of a long gap in a few attempts.
                Some(frame) if frame < next => {
                    block.start = (frame + 1).max(next - (next - block.start) / 2);
                }
                None if !self.has_begun
                    && block.end == full_end
                    && !gaps::has_gaps(&self.backlog.recording(&block)) =>
                {
                    return Err(error);
                }
                _ => {
                    self.warn_of_break(&error, progress);
                    prepared.extend(self.run.take().map(|_| Prepared::Break));
                    if block.start == next {
                        self.next = hop_end.min(block.end);
                        break;
                    }
                    block.start = next;
                }
            }
        }
        self.backlog.forget_before(self.next.saturating_sub(self.pace.history));
        Ok(())
    }

    fn block_around(&self, hop: Range<usize>) -> Range<usize> {
        let earliest = self.run.as_ref().map_or(hop.start, |run| run.start);
        let end = (hop.end + self.pace.margin).min(self.backlog.end());
        let reaching_back = |frames| hop.start.saturating_sub(frames).max(earliest)..end;
        let block = reaching_back(self.pace.margin);
        if self.backlog.has_holes(&block) { reaching_back(self.pace.history) } else { block }
    }

    fn prepare(
        &mut self,
        block: &Range<usize>,
        progress: &dyn Progress,
    ) -> Result<Recording, Obstacle> {
        let jump = |frame, problem| Obstacle { frame: Some(frame), error: Error::new(problem, "") };
        if let Some(frame) = self.backlog.restart_in(block) {
            return Err(jump(frame, "the clock starts again"));
        }
        let mut recording = self.backlog.recording(block);
        if let Some((_, start)) = self.first_on_grid(block) {
            recording.timing.start = start;
        }
        let Self { settings, standard, correction, .. } = self;
        match conform_block(settings, standard, &mut recording, correction) {
            Ok(warnings) => {
                warnings.iter().for_each(|warning| self.warn_once(warning, progress));
                Ok(recording)
            }
            Err(Fault::Recording(_, Some(frame), mut error)) => {
                // Its place begins with a frame of the block, which would mislead.
                error.place = error.place.and_then(|place| {
                    place.split_once(", ").map(|(_frame, channel)| channel.to_owned())
                });
                Err(Obstacle { frame: Some(block.start + frame), error })
            }
            Err(Fault::Recording(_, None, error) | Fault::Setting(_, error)) => {
                Err(match skips::end_of_longest(settings, &self.backlog.timing(block)) {
                    Some(frame) => {
                        jump(block.start + frame, "the clock skips more than prepare.max_gap")
                    }
                    None => Obstacle { frame: None, error },
                })
            }
        }
    }

    /// Resampled frames lie on one grid throughout a run. If there is resampling, this gives the
    /// number of the block's first frame on that grid, and its time since the block's start.
    fn first_on_grid(&self, block: &Range<usize>) -> Option<(usize, f64)> {
        let differs = |&rate: &f64| {
            let timing = self.backlog.timing(&(block.start..block.start + 1));
            resample::differs(&self.settings, &Recording { timing, ..Recording::default() }, rate)
        };
        let rate = self.standard.rate.filter(differs)?;
        let Some(run) = &self.run else { return Some((0, 0.0)) };
        let place = |frame| (self.backlog.time_of(frame) - run.start_time) * rate;
        let first = (place(block.start) - resample::FRAME_SLACK).ceil();
        // However short the block is, it must give a frame.
        let first = first.min(place(block.end - 1).floor()).max(0.0);
        Some((first as usize, (first - place(block.start)) / rate))
    }

    /// Takes from a prepared block what the stream's frames from `next` to `end` have become.
    fn take_frames(
        &mut self,
        mut recording: Recording,
        block: &Range<usize>,
        end: usize,
    ) -> Prepared {
        let on_grid = self.first_on_grid(block);
        let mut run = self.run.take().unwrap_or(Run {
            start: self.next,
            start_time: self.backlog.time_of(self.next),
            prepared_frames: 0,
            last_values: None,
        });
        let first = match on_grid {
            Some((on_grid, _)) => run.prepared_frames.saturating_sub(on_grid),
            None => recording.prepared_frame(self.next - block.start),
        };
        let first = first.min(recording.frames());
        let frames = first..recording.prepared_frame(end - block.start).max(first);
        if let Some(known) = &run.last_values {
            let has_root = root::has_root(&self.settings, self.form(), &self.standard.body);
            let frame = first.saturating_sub(1);
            seam::close(&mut recording, frame, known.view(), &self.standard, has_root);
        }
        let values = recording.values.slice(s![frames.clone(), ..]).to_owned();
        if let Some(last) = values.outer_iter().next_back() {
            run.last_values = Some(last.to_owned());
        }
        run.prepared_frames += frames.len();

        let starts = frames.map(|frame| (block.start + recording.file_frame(frame)).min(end));
        let mut boundaries = Vec::from_iter(starts.map(|frame| self.boundary(frame)));
        boundaries.push(match end < block.end {
            true => self.boundary(end),
            // The clock may jump before the next frame.
            false => self.boundary_at(end, self.backlog.time_of(end - 1) + self.backlog.step()),
        });
        self.run = Some(run);
        self.next = end;
        self.has_begun = true;
        self.is_losing = false;
        Prepared::Frames { values, boundaries }
    }

    fn boundary(&self, frame: usize) -> Boundary {
        self.boundary_at(frame, self.backlog.time_of(frame))
    }

    /// The time is the backlog's, which counts frames in a stream with no rate.
    fn boundary_at(&self, frame: usize, time: f64) -> Boundary {
        let has_rate = self.form().timing.rate.is_some();
        let time = self.standard.rate.map(|rate| if has_rate { time } else { time / rate });
        Boundary { frame, time }
    }

    fn warn_of_break(&mut self, error: &Error, progress: &dyn Progress) {
        if !std::mem::replace(&mut self.is_losing, true) {
            let Recording { id, .. } = self.form();
            let frame = self.next + 1;
            progress.warn(&format!(
                "\"{id}\" breaks off at frame {frame}, and is labelled afresh from its next usable frame: {error}"
            ));
        }
    }

    /// Overlapping blocks would each give the same warning, with counts and frames of their own.
    /// So numbers, and the s of a plural, do not make a warning new.
    fn warn_once(&mut self, warning: &str, progress: &dyn Progress) {
        let kind = warning.replace(|letter: char| letter.is_ascii_digit() || letter == 's', "");
        if self.warned.len() < MOST_WARNINGS && self.warned.insert(kind) {
            progress.warn(warning);
        }
    }
}
