//! Judges a recording that is far longer than the training ones by windows of their length.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{ArrayView2, s};
use nnksc_core::{Progress, Result};
use nnksc_dtw::Level;
use nnksc_model::Inference;

use crate::explainer::{Explainer, USUAL_REFUSAL};

/// So many windows start within the length of one, so that some window meets a movement whole.
const STARTS_PER_WINDOW: usize = 4;
/// A recording holds one movement if this share of its familiar windows agree.
const AGREEMENT: f64 = 0.9;

#[derive(Clone, Debug)]
pub struct Window {
    /// Its frames in the prepared recording.
    pub frames: Range<usize>,
    pub inference: Inference,
}

pub struct Windows {
    /// The best explained window of the commonest class.
    pub typical: Window,
    /// Windows that follow each other, if the recording holds several movements.
    pub sequence: Option<Vec<Window>>,
}

impl Window {
    pub fn of<'v>(&self, values: ArrayView2<'v, f64>) -> ArrayView2<'v, f64> {
        values.slice_move(s![self.frames.clone(), ..])
    }

    /// Without labels, the leading atom stands for the class.
    fn vote(&self) -> Option<usize> {
        self.inference.class.or(self.inference.leading_atom())
    }
}

impl Explainer<'_> {
    /// Cuts a sample that is far longer than any in training. One that the model explains better
    /// `whole` is a slow movement, and is not cut.
    pub fn windows_of(
        &self,
        values: ArrayView2<f64>,
        whole: &Inference,
        level: Level,
        progress: &dyn Progress,
    ) -> Result<Option<Windows>> {
        let is_far_longer =
            self.extents.as_ref().is_some_and(|known| known.is_far_longer(values.nrows()));
        let Some(input) = self.estimator.recording_input().filter(|_| is_far_longer) else {
            return Ok(None);
        };
        let length = input.lengths().median;
        let starts = (0..).map(|step| step * length / STARTS_PER_WINDOW);
        let spans = starts.map(|start| start..start + length);
        let spans: Vec<_> = spans.take_while(|frames| frames.end <= values.nrows()).collect();
        let pieces: Vec<_> =
            spans.iter().map(|frames| values.slice(s![frames.clone(), ..])).collect();
        let inferences = input.infer(&self.estimator.model, &pieces, level, progress)?;
        let windows = spans.into_iter().zip(inferences);
        let windows: Vec<_> =
            windows.map(|(frames, inference)| Window { frames, inference }).collect();

        let is_familiar = |piece: ArrayView2<f64>, inference: &Inference| {
            self.why_unknown(piece, inference, USUAL_REFUSAL).is_none()
        };
        let mut voters: Vec<_> = windows.iter().collect();
        voters.retain(|window| is_familiar(window.of(values), &window.inference));
        if 2 * voters.len() < windows.len() && is_familiar(values, whole) {
            return Ok(None);
        }
        if voters.is_empty() {
            voters = windows.iter().collect();
        }
        let winners = commonest(&voters);
        let residual = |window: &Window| window.inference.code.residual;
        let best = winners.iter().min_by(|a, b| residual(a).total_cmp(&residual(b)));
        let Some(&best) = best.filter(|best| residual(best) < whole.code.residual) else {
            return Ok(None);
        };
        let is_mixed = (winners.len() as f64) < AGREEMENT * voters.len() as f64;
        let sequence = || windows.iter().step_by(STARTS_PER_WINDOW).cloned().collect();
        Ok(Some(Windows { typical: best.clone(), sequence: is_mixed.then(sequence) }))
    }
}

/// The windows that have the commonest vote.
fn commonest<'w>(voters: &[&'w Window]) -> Vec<&'w Window> {
    let mut by_vote = BTreeMap::<_, Vec<_>>::new();
    for &window in voters {
        by_vote.entry(window.vote()).or_default().push(window);
    }
    by_vote.into_values().max_by_key(Vec::len).unwrap_or_default()
}
