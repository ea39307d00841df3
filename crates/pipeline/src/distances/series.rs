//! The distinct series among a study's samples. Samples with the same content are one series.

use ndarray::{CowArray, Ix2};
use nnksc_core::{Block, Digest, MatrixBuilder};
use nnksc_segment::Treatment;
use nnksc_store::Numbering;
use nnksc_study::{Anchors, CutRecordings};
use rayon::prelude::*;

use super::need::Need;

/// The series are numbered from 0, the anchors first.
pub(super) struct DistinctSeries<'a> {
    cut: &'a CutRecordings<'a>,
    /// The content of each series.
    pub contents: Vec<Digest>,
    /// The series of each content.
    pub numbering: Numbering,
    /// The series of each sample.
    pub of_sample: Vec<usize>,
    /// For each series, a sample that has it.
    examples: Vec<usize>,
    pub anchor_count: usize,
}

impl<'a> DistinctSeries<'a> {
    pub fn new(cut: &'a CutRecordings<'a>, anchors: &Anchors) -> Self {
        let mut contents = Vec::new();
        let mut numbering = Numbering::default();
        let mut of_sample = vec![0; cut.samples.len()];
        let mut examples = Vec::new();
        for &sample in &anchors.order {
            let content = cut.samples[sample].content;
            of_sample[sample] = *numbering.entry(content).or_insert_with(|| {
                contents.push(content);
                examples.push(sample);
                contents.len() - 1
            });
        }
        let anchor_series = anchors.order[..anchors.count].iter().map(|&sample| of_sample[sample]);
        let anchor_count = anchor_series.max().map_or(0, |last| last + 1);
        Self { cut, contents, numbering, of_sample, examples, anchor_count }
    }

    pub fn count(&self) -> usize {
        self.contents.len()
    }

    pub fn of_samples(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().map(|&sample| self.of_sample[sample]).collect()
    }

    /// The number of frames that DTW sees of a series.
    pub fn length(&self, series: usize, treatment: Treatment) -> usize {
        let frames = self.cut.samples[self.examples[series]].segment.frames.len();
        frames.min(treatment.frames.unwrap_or(usize::MAX))
    }

    /// The number of channels that DTW sees.
    pub fn width(&self, treatment: Treatment) -> usize {
        treatment.width(self.cut.recordings().channels())
    }

    /// The values of each series, as DTW sees them.
    pub fn treated(&self, treatment: Treatment) -> Vec<CowArray<'a, f64, Ix2>> {
        (0..self.count()).into_par_iter().map(|series| self.treat(series, treatment)).collect()
    }

    pub fn treat(&self, series: usize, treatment: Treatment) -> CowArray<'a, f64, Ix2> {
        let (cut, sample) = (self.cut, self.examples[series]);
        treatment.apply(cut.values_of(sample), &cut.recording_of(sample).channels)
    }

    /// The pairs that `need` can do without.
    pub fn spared_by(&self, need: Need) -> Vec<Block> {
        let anchors = || (0..self.anchor_count).collect();
        let others = || (self.anchor_count..self.count()).collect();
        match need {
            Need::Training => vec![
                Block::Triangle(others()),
                Block::Rectangle { rows: others(), columns: anchors() },
            ],
            Need::Testing => vec![Block::Triangle(others())],
            Need::All => Vec::new(),
        }
    }

    /// An empty matrix with room for the pairs of `need`.
    pub fn matrix_for(&self, need: Need) -> MatrixBuilder {
        match need {
            Need::Training => MatrixBuilder::new(self.anchor_count),
            Need::Testing => MatrixBuilder::against_first(self.anchor_count, self.count()),
            Need::All => MatrixBuilder::new(self.count()),
        }
    }
}
