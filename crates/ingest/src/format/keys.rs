//! Says which keys about reading apply to which formats.

use std::collections::BTreeSet;

use nnksc_core::Error;
use nnksc_dialects::vicon;

use super::{Format, Options};
use crate::sources::SourceFile;

/// A key about reading that only some formats obey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadingKey {
    Section,
    Id,
    Variable,
    Axes,
    Columns,
    RowsPerFrame,
    Confidence,
}

impl ReadingKey {
    const ALL: [Self; 7] = [
        Self::Section,
        Self::Id,
        Self::Variable,
        Self::Axes,
        Self::Columns,
        Self::RowsPerFrame,
        Self::Confidence,
    ];

    fn is_set(self, options: &Options) -> bool {
        match self {
            Self::Section => options.section.is_some(),
            Self::Id => options.id.as_ref().is_some_and(|columns| !columns.is_empty()),
            Self::Variable => !options.variables.is_empty(),
            Self::Axes => !options.axes.is_empty(),
            Self::Columns => !options.columns.is_empty(),
            Self::RowsPerFrame => options.rows_per_frame.is_some(),
            Self::Confidence => options.confidence.is_some(),
        }
    }

    fn applies_to(self, format: Format, file: &SourceFile) -> bool {
        use Format::{Arff, C3d, Csv, Mat, Mot, Npy, Npz, Parquet, Trc, Xlsx};
        match self {
            Self::Section if format == Csv => vicon::has_sections(&file.text()),
            Self::Section => matches!(format, C3d | Xlsx),
            Self::Id => matches!(format, Csv | Xlsx | Parquet | Trc | Mot | Arff),
            Self::Variable => matches!(format, Npz | Mat),
            Self::Axes => matches!(format, Npy | Npz | Mat),
            Self::Columns | Self::RowsPerFrame | Self::Confidence => matches!(format, Csv | Xlsx),
        }
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::Section => "data.section chooses a part of a C3D file, Vicon export or workbook",
            Self::Id => "data.id names columns of a table",
            Self::Variable => "data.variable chooses arrays of a .mat or .npz file",
            Self::Axes => "data.axes describes the arrays of a .mat, .npy or .npz file",
            Self::Columns => "data.columns names the columns of a text table or workbook",
            Self::RowsPerFrame => "data.rows_per_frame joins the rows of a text table or workbook",
            Self::Confidence => "data.confidence is for a pose estimator's text table or workbook",
        }
    }
}

/// Finds a key that is set, but applies to none of the files. The error has no place yet.
pub fn unused_key<'a>(
    options: &Options,
    files: impl IntoIterator<Item = &'a SourceFile>,
) -> Option<(ReadingKey, Error)> {
    let with_format = |file: &'a SourceFile| Some((options.format_of(&file.path)?, file));
    let files: Vec<_> = files.into_iter().filter_map(with_format).collect();
    let is_used =
        |key: ReadingKey| files.iter().any(|&(format, file)| key.applies_to(format, file));
    let mut set_keys = ReadingKey::ALL.into_iter().filter(|key| key.is_set(options));
    let key = set_keys.find(|&key| !files.is_empty() && !is_used(key))?;
    let formats: BTreeSet<_> = files.iter().map(|(format, _)| format.name()).collect();
    let formats = Vec::from_iter(formats).join(" and ");
    let problem = format!("{}, and does not apply to these {formats} files", key.purpose());
    Some((key, Error::new(problem, "remove the key")))
}
