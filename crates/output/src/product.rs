//! The kinds of file that the commands write, and how an earlier one of each kind is known.

use std::path::Path;

use nnksc_annotation::elan;
use nnksc_modelfile::{AssociationFile, ModelFile};
use nnksc_report::Page;
use nnksc_store::SharedMatrix;

use crate::earlier::{Diagonal, column_names, diagonal_of, is_our_bvh, text_of};
use crate::format::Format;

const SPAN_COLUMNS: [&str; 4] = ["recording", "start_frame", "end_frame", "label"];
/// The last line of a methods text starts with this.
pub const METHODS_SIGNATURE: &str = "Written by nnksc";
/// Why a timeline does not replace one that differs.
pub(crate) const MAY_BE_CORRECTED: &str = "holds another timeline, which may have been corrected";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Segments,
    Distances,
    Gram,
    Model,
    Codes,
    Results,
    /// What a run said of each test row.
    Predictions,
    Suspects,
    Methods,
    Settings,
    Prototypes,
    /// What `predict` says of new recordings.
    NewLabels,
    /// The events of whole takes, which users go on to correct.
    Timeline,
    Repetitions,
    Report,
    Figure,
    AssociationModel,
    ScoredTable,
    /// A user's table, with its gaps filled.
    CompletedTable,
    /// A take from a file that is no table, with its gaps filled.
    FilledTake,
}

impl Product {
    /// What a message calls it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Segments => "segments",
            Self::Distances => "distances",
            Self::Gram => "a Gram matrix",
            Self::Model => "a model",
            Self::Codes => "codes",
            Self::Results => "results",
            Self::Predictions => "a run's predictions",
            Self::Suspects => "suspects",
            Self::Methods => "a methods text",
            Self::Settings => "settings",
            Self::Prototypes => "prototypes",
            Self::NewLabels => "predictions",
            Self::Timeline => "a timeline",
            Self::Repetitions => "repetitions",
            Self::Report => "a report",
            Self::Figure => "a figure",
            Self::AssociationModel => "an association model",
            Self::ScoredTable => "a scored table",
            Self::CompletedTable => "a completed table",
            Self::FilledTake => "a filled take",
        }
    }

    pub(crate) fn formats(self) -> &'static [Format] {
        use Format::{Bvh, Csv, Html, Json, Markdown, Nnksc, Npy, Parquet, Svg, Text, Toml};
        match self {
            Self::Segments
            | Self::Predictions
            | Self::Suspects
            | Self::ScoredTable
            | Self::CompletedTable
            | Self::FilledTake => &[Csv, Parquet],
            Self::Distances => &[Parquet, Npy, Csv],
            Self::Gram => &[Npy, Csv],
            Self::Model => &[Nnksc, Csv, Parquet],
            Self::Codes => &[Csv, Parquet, Npy],
            Self::Results | Self::NewLabels | Self::Repetitions => &[Csv, Parquet, Json],
            Self::Methods => &[Text, Markdown],
            Self::Settings => &[Toml],
            Self::Prototypes => &[Csv, Parquet, Bvh],
            Self::Timeline => &[Csv, Parquet, Format::Eaf],
            Self::Report => &[Html],
            Self::Figure => &[Svg],
            Self::AssociationModel => &[Nnksc],
        }
    }

    /// Whether a file has the shape that this or an earlier release gives the product. It goes by
    /// the contents alone, so it also holds for a file that has been copied or moved.
    pub(crate) fn is_in(self, path: &Path, format: Format) -> bool {
        let has_text = |test: fn(&str) -> bool| text_of(path).is_some_and(|text| test(&text));
        let has_columns = |test: fn(&[&str]) -> bool| {
            let names = column_names(path, format).unwrap_or_default();
            test(&Vec::from_iter(names.iter().map(String::as_str)))
        };
        match self {
            Self::Segments => has_columns(|names| names == SPAN_COLUMNS),
            Self::Distances if format == Format::Parquet => SharedMatrix::is_in(path),
            Self::Distances => diagonal_of(path, format) == Some(Diagonal::Zero),
            Self::Gram => diagonal_of(path, format) == Some(Diagonal::Positive),
            Self::Model if format == Format::Nnksc => ModelFile::is_in(path),
            Self::Model => {
                has_columns(|names| names == ["atom", "atom_label", "recording", "label", "weight"])
            }
            Self::Codes if format == Format::Npy => {
                diagonal_of(path, format) == Some(Diagonal::Absent)
            }
            Self::Codes => {
                has_columns(|names| names.starts_with(&["recording", "role", "label", "predicted"]))
            }
            Self::Results => has_columns(|names| {
                has_all(names, &["method", "splits", "reconstruction_error"])
                    || names.windows(2).any(|pair| pair == ["method", "seeds"])
            }),
            Self::Predictions => has_columns(|names| {
                names == ["id", "group", "split", "label", "predicted", "margin"]
            }),
            Self::Suspects => has_columns(|names| {
                let shares = ["label_share", "predicted_share"];
                names
                    == [&["id", "label", "predicted", "suspicion"][..], &shares, &["group"]]
                        .concat()
            }),
            Self::Methods => has_text(|text| {
                text.lines().next_back().is_some_and(|line| line.starts_with(METHODS_SIGNATURE))
            }),
            Self::Settings => has_text(|text| {
                let openings = ["# With the settings that split ", "# With settings chosen from "];
                openings.iter().any(|opening| text.starts_with(opening))
            }),
            Self::Prototypes if format == Format::Bvh => has_text(is_our_bvh),
            Self::Prototypes => has_columns(|names| {
                matches!(names, ["atom", "frame", ..] | ["atom", "label", "frame", ..])
            }),
            Self::NewLabels => {
                has_columns(|names| has_all(names, &["id", "best_label", "residual", "novelty"]))
            }
            Self::Timeline if format == Format::Eaf => has_text(elan::is_ours),
            Self::Timeline => has_columns(|names| names.starts_with(&SPAN_COLUMNS)),
            Self::Repetitions if has_text(|text| text.trim() == "[]") => true,
            Self::Repetitions => has_columns(|names| {
                has_all(names, &["recording", "repetition", "range", "partial"])
            }),
            Self::Report => has_text(Page::is_page),
            Self::Figure => has_text(Page::is_figure),
            Self::AssociationModel => AssociationFile::is_in(path),
            Self::ScoredTable => has_columns(|names| match names {
                [.., potential, rank] => {
                    [potential, rank].map(|name| name.trim_end_matches('_'))
                        == ["potential", "rank"]
                }
                _ => false,
            }),
            // It has the shape of the user's own tables, so it is judged by its cells, once they are known.
            Self::CompletedTable => true,
            Self::FilledTake => has_columns(|names| names.iter().any(|name| name.contains(".x"))),
        }
    }

    /// Why an earlier table that differs in any way is kept, for the products where it is.
    pub(super) fn reason_to_keep(self) -> Option<&'static str> {
        match self {
            Self::CompletedTable => Some("holds other values"),
            Self::Timeline => Some(MAY_BE_CORRECTED),
            _ => None,
        }
    }

    /// Whether a column that the new table lacks shows the old one to be the user's work.
    pub(crate) fn must_keep_columns(self) -> bool {
        matches!(self, Self::NewLabels | Self::FilledTake)
    }
}

fn has_all(names: &[&str], wanted: &[&str]) -> bool {
    wanted.iter().all(|name| names.contains(name))
}
