//! Lists the formats, and chooses the reader for a file. Each reader is a submodule.
//!
//! To add a format, write its reader in this folder. Then, in this file, declare its module and
//! give it a variant of [`Format`], a row in [`Format::NAMES`] and an arm in `parse`. A format of
//! named arrays also gets an arm in `Format::array_parser`, which makes it serve for labels and
//! distance matrices too.

mod archive;
mod c3d;
mod csv;
mod keys;
mod mat;
mod motion;
mod npy;
mod options;
mod parquet;
mod skeleton;
mod xlsx;

pub use csv::read_head;
pub use keys::{ReadingKey, unused_key};
pub use options::Options;

use std::path::Path;

use nnksc_core::{Error, Result};
use nnksc_tables::endings::{ending, is_gzipped};

use crate::arrays::{self, Variables};
use crate::entry::Entry;
use crate::sources::SourceFile;
use archive::{arff, ts, ucr};
use skeleton::{amc, bvh};

/// Reads the named arrays in a file's bytes.
pub(crate) type ArrayParser = fn(&[u8]) -> Result<Variables>;

/// A kind of file from which recordings can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Format {
    Csv,
    Parquet,
    Trc,
    Mot,
    C3d,
    Bvh,
    Amc,
    Ts,
    Arff,
    Ucr,
    Npy,
    Npz,
    Mat,
    Xlsx,
}

impl Format {
    /// The names by which a manifest can ask for a format. Each but "ucr" is also a file ending.
    pub const NAMES: [(&'static str, Self); 17] = [
        ("csv", Self::Csv),
        ("tsv", Self::Csv),
        ("txt", Self::Csv),
        ("xlsx", Self::Xlsx),
        ("parquet", Self::Parquet),
        ("trc", Self::Trc),
        ("mot", Self::Mot),
        ("sto", Self::Mot),
        ("c3d", Self::C3d),
        ("bvh", Self::Bvh),
        ("amc", Self::Amc),
        ("ts", Self::Ts),
        ("arff", Self::Arff),
        ("npy", Self::Npy),
        ("npz", Self::Npz),
        ("mat", Self::Mat),
        ("ucr", Self::Ucr),
    ];

    /// The format that a file's ending stands for. Only text may be gzipped.
    pub fn of_path(path: &Path) -> Option<Self> {
        let ending = ending(path);
        let (_, format) = Self::endings().find(|&(name, _)| name == ending)?;
        (format.is_text() || !is_gzipped(path)).then_some(format)
    }

    pub(crate) fn is_text(self) -> bool {
        !matches!(self, Self::Parquet | Self::Xlsx | Self::C3d | Self::Npy | Self::Npz | Self::Mat)
    }

    fn name(self) -> &'static str {
        Self::NAMES.into_iter().find(|&(_, format)| format == self).map_or("", |(name, _)| name)
    }

    /// The parser of a format that holds named arrays, and `None` for any other.
    pub(crate) fn array_parser(self) -> Option<ArrayParser> {
        match self {
            Self::Npy => Some(npy::parse),
            Self::Npz => Some(npy::parse_archive),
            Self::Mat => Some(mat::parse),
            _ => None,
        }
    }

    /// All endings, for a message.
    pub(crate) fn listed() -> String {
        Self::endings().map(|(name, _)| format!(".{name}")).collect::<Vec<_>>().join(", ")
    }

    fn endings() -> impl Iterator<Item = (&'static str, Self)> {
        Self::NAMES.into_iter().filter(|&(_, format)| format != Self::Ucr)
    }
}

/// Reads the recordings of one file. An error names the file.
pub fn read(file: &SourceFile, options: &Options) -> Result<Vec<Entry>> {
    let mut entries = parse(file, options).map_err(|error| error.in_file(&file.path))?;
    for Entry { recording, .. } in &mut entries {
        recording.timing.assume_rate(options.rate);
    }
    Ok(entries)
}

fn parse(file: &SourceFile, options: &Options) -> Result<Vec<Entry>> {
    let name = file.name.as_str();
    let bytes = file.bytes.as_slice();
    let format = options.format_of(&file.path);
    let is_matlab = format == Some(Format::Mat);
    let from_arrays =
        |variables| arrays::recordings(variables, is_matlab, name, options.array_selection());
    let format = format.filter(|format| format.is_text() || !is_gzipped(&file.path));
    match format.ok_or_else(|| unknown(&file.path))? {
        Format::Csv => {
            let text = file.text();
            let is_stated = options.format.is_some() || options.describes_columns();
            match !is_stated && ucr::detect(&text, &file.path)? {
                true => ucr::parse(&text, name),
                false => csv::parse(&text, name, options),
            }
        }
        Format::Xlsx => xlsx::parse(bytes, name, options),
        Format::Parquet => parquet::parse(bytes, name, options),
        Format::Trc => motion::parse_trc(file, options),
        Format::Mot => motion::parse_opensim(file, options),
        Format::C3d => Ok(vec![c3d::parse(bytes, name, options)?]),
        Format::Bvh => Ok(vec![bvh::parse(&file.text(), name)?]),
        Format::Amc => Ok(vec![amc::parse(file, options)?]),
        Format::Ts => ts::parse(&file.text(), name),
        Format::Arff => arff::parse(&file.text(), name, options),
        Format::Ucr => ucr::parse(&file.text(), name),
        Format::Npy => from_arrays(npy::parse(bytes)?),
        Format::Npz => from_arrays(npy::parse_archive(bytes)?),
        Format::Mat => from_arrays(mat::parse(bytes)?),
    }
}

/// The shape of a file's one array of numbers that is not a vector, if it has just one.
pub fn array_shape(file: &SourceFile, options: &Options) -> Option<Vec<usize>> {
    let parse = options.format_of(&file.path)?.array_parser()?;
    arrays::only_shape(&parse(&file.bytes).ok()?, &options.variables)
}

fn unknown(path: &Path) -> Error {
    match ending(path).as_str() {
        "asf" => {
            Error::new("an ASF file is a skeleton, and holds no motion", "give its .amc files")
        }
        "xls" | "xlsb" | "xlsm" | "ods" => Error::new(
            "this kind of workbook cannot be read",
            "save it as .xlsx, or as \"CSV UTF-8\"",
        ),
        _ if is_gzipped(path) => Error::new(
            "only text formats are read from a .gz file",
            "unpack it; if it is text, say what it is as data.format",
        ),
        _ => Error::new(
            "this kind of file cannot be read",
            format!("give one of {}, or say what it is as data.format", Format::listed()),
        ),
    }
}
