//! What a user can ask to have exported.

use std::path::Path;

use nnksc_eval::baselines::Baseline;

use crate::output::Format;

#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    pub what: Exportable,
    pub out: &'a Path,
    /// The split whose Gram matrix, model or codes are meant, counted from 1. With `None`, the
    /// model learns from every recording.
    pub split: Option<usize>,
    /// The atom whose prototype is meant, counted from 1. With `None`, all are.
    pub atom: Option<usize>,
    /// The baseline whose codes are meant, if not the dictionary's.
    pub baseline: Option<Baseline>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exportable {
    Segments,
    Distances,
    Gram,
    Model,
    Codes,
    Results,
    Settings,
    Prototypes,
}

impl Exportable {
    pub const ALL: [Self; 8] = [
        Self::Segments,
        Self::Distances,
        Self::Gram,
        Self::Model,
        Self::Codes,
        Self::Results,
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
            Self::Settings => "settings",
            Self::Prototypes => "prototypes",
        }
    }

    pub(super) fn formats(self) -> &'static [Format] {
        match self {
            Self::Segments => &[Format::Csv, Format::Parquet],
            Self::Distances => &[Format::Parquet, Format::Npy, Format::Csv],
            Self::Gram => &[Format::Npy, Format::Csv],
            Self::Model => &[Format::Nnksc, Format::Csv, Format::Parquet],
            Self::Codes => &[Format::Csv, Format::Parquet, Format::Npy],
            Self::Results => Format::RECORDS,
            Self::Settings => &[Format::Toml],
            Self::Prototypes => &[Format::Csv, Format::Parquet, Format::Bvh],
        }
    }
}
