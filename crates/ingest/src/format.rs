//! Chooses the reader for a file.

use std::path::Path;

use nnksc_core::{Error, Pattern, Result, some_of};

use crate::archive::{arff, ts, ucr};
use crate::arrays::{self, ArrayAxis};
use crate::skeleton::{amc, bvh};
use crate::sources::ending;
use crate::{Entry, SourceFile, c3d, tables};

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
}

/// What a manifest can say about how to read its files.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In place of the one that a file's ending gives.
    pub format: Option<Format>,
    /// For files that state none.
    pub rate: Option<f64>,
    /// The part of a C3D or Vicon file.
    pub section: Option<String>,
    /// The columns of a long table that tell its recordings apart. `None` goes by their names.
    pub id: Option<Vec<String>>,
    /// The arrays of a MAT or `.npz` file.
    pub variables: Vec<Pattern>,
    pub axes: Vec<ArrayAxis>,
}

impl Format {
    /// Each name but "ucr" is also a file ending.
    pub const NAMES: [(&'static str, Self); 16] = [
        ("csv", Self::Csv),
        ("tsv", Self::Csv),
        ("txt", Self::Csv),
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

    pub fn of_path(path: &Path) -> Option<Self> {
        let ending = ending(path);
        Self::endings().find(|own| own.0 == ending).map(|own| own.1)
    }

    pub(crate) fn listed() -> String {
        Self::endings().map(|(name, _)| format!(".{name}")).collect::<Vec<_>>().join(", ")
    }

    fn endings() -> impl Iterator<Item = (&'static str, Self)> {
        Self::NAMES.into_iter().filter(|own| own.1 != Self::Ucr)
    }
}

pub(crate) fn read(file: &SourceFile, options: &Options) -> Result<Vec<Entry>> {
    let mut entries = parse(file, options).map_err(|error| error.in_file(&file.path))?;
    for Entry { recording, .. } in &mut entries {
        recording.timing.rate = recording.timing.rate.or(options.rate);
    }
    Ok(entries)
}

fn parse(file: &SourceFile, options: &Options) -> Result<Vec<Entry>> {
    let (name, bytes) = (file.name.as_str(), file.bytes.as_slice());
    let one = |entry: Entry| vec![entry];
    match options.format.or(Format::of_path(&file.path)).ok_or_else(|| unknown(&file.path))? {
        Format::Csv => {
            let text = file.text();
            match options.format.is_none() && ucr::is_meant(&text, &file.path)? {
                true => ucr::parse(&text, name),
                false => tables::csv::parse(&text, name, options),
            }
        }
        Format::Parquet => tables::parquet::parse(bytes, name, options),
        Format::Trc => tables::trc::parse(&file.text(), name, options),
        Format::Mot => tables::opensim::parse(&file.text(), name, options),
        Format::C3d => c3d::parse(bytes, name, options).map(one),
        Format::Bvh => bvh::parse(&file.text(), name).map(one),
        Format::Amc => amc::parse(file, options).map(one),
        Format::Ts => ts::parse(&file.text(), name),
        Format::Arff => arff::parse(&file.text(), name, options),
        Format::Ucr => ucr::parse(&file.text(), name),
        format @ (Format::Npy | Format::Npz | Format::Mat) => {
            arrays::recordings(arrays::variables(bytes, format)?, name, options)
        }
    }
}

fn unknown(path: &Path) -> Error {
    match ending(path).as_str() {
        "asf" => {
            Error::new("an ASF file is a skeleton, and holds no motion", "give its .amc files")
        }
        "xlsx" | "xls" | "ods" => {
            Error::new("a workbook cannot be read", "save it as \"CSV UTF-8\"")
        }
        _ => Error::new(
            "this kind of file cannot be read",
            format!("give one of {}, or say what it is as data.format", Format::listed()),
        ),
    }
}

/// The position of the section to read, which by default is the first.
pub(crate) fn choose_section(sections: &[&str], options: &Options) -> Result<usize> {
    let Some(wanted) = &options.section else { return Ok(0) };
    sections.iter().position(|own| own.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
        let problem = format!("there is no section \"{wanted}\", only {}", some_of(sections));
        Error::new(problem, "name one of those as data.section")
    })
}

/// For a header that counts more frames than follow it.
pub(crate) fn cut_short(declared: usize, held: usize) -> Error {
    Error::new(
        format!("the header declares {declared} frames, but the file holds only {held}"),
        "the file is cut short: copy or export it again, or correct its header",
    )
}
