//! Follows a labeller through frames with no break, and keeps what is needed to code its bouts.

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::{Recording, Result, Timing};
use nnksc_estimator::{Lengths, Preprocessor, RecordingInput, pieces_of_bout};
use nnksc_segment::{Boundary, Cutting, Method};
use nnksc_timeline::{Bout, Follower, Labeller};

use crate::kept::{Cut, Kept};

/// A bout that is cut into windows or cycles is coded by about so many of its first ones.
const CODED_PIECES: usize = 32;

#[derive(Clone, Debug)]
pub struct FoundBout {
    pub start: Boundary,
    pub end: Boundary,
    /// There is none where nothing known happens.
    pub class: Option<usize>,
    /// They are from its start. There is at least one.
    pub pieces: Vec<Cut>,
}

pub(crate) struct BoutCutter<'a> {
    labeller: &'a Labeller,
    follower: Follower,
    open: OpenBout<'a>,
}

/// The bout that has not ended yet.
struct OpenBout<'a> {
    input: &'a RecordingInput,
    cutting: Cutting,
    lengths: Lengths,
    start: usize,
    /// It is found once the bout has lasted longer than what is coded of it.
    opening: Option<Opening>,
}

/// All that is needed of a bout's first frames.
struct Opening {
    start: Boundary,
    pieces: Vec<Cut>,
}

impl<'a> BoutCutter<'a> {
    pub fn new(
        labeller: &'a Labeller,
        input: &'a RecordingInput,
        preprocessor: &Preprocessor,
    ) -> Self {
        let cutting = preprocessor.segmenting.cutting.unwrap_or_default();
        let open = OpenBout { input, cutting, lengths: input.lengths(), start: 0, opening: None };
        Self { labeller, follower: labeller.follow(), open }
    }

    /// Takes the frames that have just been `kept`, and gives the bouts that are now settled.
    pub fn advance(&mut self, frames: ArrayView2<f64>, kept: &mut Kept) -> Result<Vec<FoundBout>> {
        let Self { labeller, follower, open } = self;
        let bouts = follower.push(labeller, frames).into_iter();
        let found = bouts.map(|bout| open.close(bout, kept)).collect::<Result<_>>()?;

        let lasts_until = kept.end().saturating_sub(labeller.delay());
        if open.opening.is_none() && lasts_until >= open.start + open.coded_length() {
            open.opening = Some(open.cut(open.start..lasts_until, kept)?);
        }
        kept.forget_before(if open.opening.is_some() { lasts_until } else { open.start });
        Ok(found)
    }

    pub fn finish(mut self, kept: &Kept) -> Result<Vec<FoundBout>> {
        let bouts = self.follower.finish(self.labeller).into_iter();
        bouts.map(|bout| self.open.close(bout, kept)).collect()
    }
}

impl OpenBout<'_> {
    fn coded_length(&self) -> usize {
        let Lengths { median, longest_movement } = self.lengths;
        match self.cutting.method {
            Method::Spans => longest_movement,
            _ => longest_movement.max(CODED_PIECES * median),
        }
    }

    /// Cuts the first of some frames as those of a bout in a whole take are cut.
    fn cut(&self, frames: Range<usize>, kept: &Kept) -> Result<Opening> {
        let start = frames.start;
        let values = kept.cut(start..frames.end.min(start + self.coded_length())).values;
        let timing = Timing::even(self.input.preprocessor.standard.rate, 0.0);
        let coded = Recording { timing, ..Recording::new("", self.input.channels.clone(), values) };
        let pieces = pieces_of_bout(&coded, 0..coded.frames(), self.cutting, self.lengths)?;
        let pieces =
            pieces.into_iter().map(|piece| kept.cut(start + piece.start..start + piece.end));
        Ok(Opening { start: kept.boundary(start), pieces: pieces.collect() })
    }

    fn close(&mut self, Bout { frames, class }: Bout, kept: &Kept) -> Result<FoundBout> {
        self.start = frames.end;
        let end = kept.boundary(frames.end);
        let Opening { start, pieces } = match self.opening.take() {
            Some(opening) => opening,
            None => self.cut(frames, kept)?,
        };
        Ok(FoundBout { start, end, class, pieces })
    }
}
