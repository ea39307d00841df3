//! What the sections of a report are made from, and what each gives back.

use nnksc_pipeline::{Outcome, Trained};
use nnksc_report::{Block, Table};
use nnksc_scores::words::TextTable;
use nnksc_scores::{Classification, ResultRow, Series, Suspect};
use nnksc_study::Study;

use crate::tested::Tested;

pub(crate) struct Run<'a> {
    pub study: &'a Study<'a>,
    pub outcome: &'a Outcome,
    /// What the model answered in every split.
    pub series: &'a Series,
    /// The first few splits. What can be shown of only one is shown of the first.
    pub detailed: &'a [Trained<'a>],
    /// What those splits made of their test recordings.
    pub tested: Tested<'a>,
    /// Every sample that could be held out, the likeliest wrong label first.
    pub suspects: Vec<Suspect>,
}

/// The answer to one of a reader's questions.
#[derive(Default)]
pub(crate) struct Answer {
    /// It goes to the top of the page.
    pub summary: Vec<String>,
    pub blocks: Vec<Block>,
}

impl Run<'_> {
    /// The model's own results, without the baselines'.
    pub fn result(&self) -> &ResultRow {
        &self.outcome.results[0]
    }

    /// There are none without labels.
    pub fn scores(&self) -> Option<&Classification> {
        self.result().classification.as_ref()
    }

    /// What one sample is called.
    pub fn noun(&self) -> &'static str {
        let is_cut =
            (0..self.study.samples.count()).any(|at| self.study.samples.frames_of(at).is_some());
        if is_cut { "segment" } else { "recording" }
    }
}

pub(crate) fn table(TextTable { header, rows }: TextTable) -> Block {
    Block::Table(Table::new(&header, rows, 1))
}
