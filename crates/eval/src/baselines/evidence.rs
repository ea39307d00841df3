//! What a baseline is given of one split.

use nnksc_core::{DistanceRows, Labels};

use crate::training_data::{HeldOut, TrainingData};

/// What a baseline learns from, and the samples that it is asked about.
#[expect(clippy::large_enum_variant, reason = "one is alive for each split, beside its matrices")]
pub enum Evidence {
    Distances { tune: LabelledDistances, asked: LabelledDistances },
    Kernels { data: TrainingData, asked: HeldOut },
}

/// Some samples' distances to a training set, and the labels of both.
pub struct LabelledDistances {
    /// Samples × training samples.
    pub distances: DistanceRows,
    /// The labels of the training samples.
    pub trained: Labels,
    /// The labels of the samples.
    pub truth: Labels,
}
