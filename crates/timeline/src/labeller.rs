//! All that has been learned of some takes.

use nnksc_core::{Channel, Progress, Result};
use serde::{Deserialize, Serialize};

use crate::bout::{Gaps, MarkedTake};
use crate::decoder::DECISION_STEPS;
use crate::filters::Filters;
use crate::grammar::{self, State};
use crate::lessons::Lessons;
use crate::scorer::{LOOKAHEAD, Scorer};
use crate::signals::Excerpt;

/// The filters' thresholds come from about so many steps.
const STEPS_FOR_THRESHOLDS: usize = 512;

/// Its fields' names, and those of its parts, belong to the format of a model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Labeller {
    pub(crate) filters: Filters,
    pub(crate) scorer: Scorer,
    pub(crate) states: Vec<State>,
}

impl Labeller {
    /// There is none unless some bout has a class. It fails only where it is interrupted.
    pub fn fit(
        takes: &[MarkedTake],
        gaps: Gaps,
        channels: &[Channel],
        rate: Option<f64>,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let Some(lessons) = Lessons::new(takes, rate) else { return Ok(None) };
        let examples = lessons.examples(gaps);
        let excerpts: Vec<_> =
            takes.iter().map(|take| Excerpt { values: take.values.view(), first: 0 }).collect();
        let some = examples.iter().step_by(examples.len().div_ceil(STEPS_FOR_THRESHOLDS));
        let some: Vec<_> = some.map(|example| (excerpts[example.take], example.step)).collect();
        let filters = Filters::fit(channels, lessons.step, &some);
        let scorer =
            Scorer::fit(&filters, &excerpts, &examples, lessons.classes.len(), gaps, progress)?;
        Ok(Some(Self { filters, scorer, states: grammar::states(&lessons) }))
    }

    /// A bout is settled at most so many frames after its end.
    pub fn delay(&self) -> usize {
        (DECISION_STEPS + LOOKAHEAD) * self.filters.step + self.filters.reach()
    }

    /// Bouts begin at multiples of so many frames.
    pub fn step(&self) -> usize {
        self.filters.step
    }

    /// Whether one that was read from a file suits a model with so many channels and classes.
    pub fn fits(&self, channel_count: usize, class_count: usize) -> bool {
        !self.states.is_empty()
            && self.states.iter().all(|state| state.fits(self.states.len(), class_count))
            && self.filters.fit_channels(channel_count)
            && self.scorer.fits(&self.filters, self.states.len())
    }
}
