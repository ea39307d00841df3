//! What a user can ask to have exported.

use nnksc_eval::baselines::Baseline;
use nnksc_output::Product;
use nnksc_store::Destination;

#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    pub what: Exportable,
    pub out: Destination<'a>,
    /// The split whose Gram matrix, model or codes are meant, counted from 1. With `None`, the
    /// model learns from every recording.
    pub split: Option<usize>,
    /// The atom whose prototype is meant, counted from 1. With `None`, all are.
    pub atom: Option<usize>,
    /// The baseline whose codes or predictions are meant, if not the dictionary's.
    pub baseline: Option<Baseline>,
    /// Whether a shared matrix also holds the prepared recordings.
    pub with_recordings: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exportable {
    Segments,
    Distances,
    Gram,
    Model,
    Codes,
    Results,
    Predictions,
    Timeline,
    Suspects,
    Methods,
    Settings,
    Prototypes,
}

impl Exportable {
    pub const ALL: [Self; 12] = [
        Self::Segments,
        Self::Distances,
        Self::Gram,
        Self::Model,
        Self::Codes,
        Self::Results,
        Self::Predictions,
        Self::Timeline,
        Self::Suspects,
        Self::Methods,
        Self::Settings,
        Self::Prototypes,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Segments => "segments",
            Self::Distances => "distances",
            Self::Gram => "gram",
            Self::Model => "model",
            Self::Codes => "codes",
            Self::Results => "results",
            Self::Predictions => "predictions",
            Self::Timeline => "timeline",
            Self::Suspects => "suspects",
            Self::Methods => "methods",
            Self::Settings => "settings",
            Self::Prototypes => "prototypes",
        }
    }

    pub(super) fn product(self) -> Product {
        match self {
            Self::Segments => Product::Segments,
            Self::Distances => Product::Distances,
            Self::Gram => Product::Gram,
            Self::Model => Product::Model,
            Self::Codes => Product::Codes,
            Self::Results => Product::Results,
            Self::Predictions => Product::Predictions,
            Self::Timeline => Product::Timeline,
            Self::Suspects => Product::Suspects,
            Self::Methods => Product::Methods,
            Self::Settings => Product::Settings,
            Self::Prototypes => Product::Prototypes,
        }
    }
}
