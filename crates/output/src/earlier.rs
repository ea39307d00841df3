//! Looks into a file that an output is about to replace. One that cannot be read shows nothing.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::Header;
use polars::prelude::{ParquetReader, SerReader};
use serde_json::{Map, Value};

use crate::format::Format;

/// A Gram matrix that has been rebuilt from its eigenvectors is symmetric only up to rounding.
const SYMMETRY_TOLERANCE: f64 = 1e-9;
/// The start of a BVH file of ours, after the line that names the root.
const BVH_ROOT: [&str; 3] = [
    "{",
    "\tOFFSET 0.000000 0.000000 0.000000",
    "\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation",
];

/// What tells our matrices apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Diagonal {
    Zero,
    Positive,
    /// The matrix is not symmetric.
    Absent,
}

impl Diagonal {
    fn of(first_cell: f64) -> Self {
        if first_cell == 0.0 { Self::Zero } else { Self::Positive }
    }
}

pub(crate) fn text_of(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok()
}

/// A quoted name with a comma in it comes in pieces, none of which is a name that is looked for.
pub(crate) fn column_names(path: &Path, format: Format) -> Option<Vec<String>> {
    let file = File::open(path).ok()?;
    match format {
        Format::Parquet => {
            let schema = ParquetReader::new(file).schema().ok()?;
            Some(schema.iter_names().map(ToString::to_string).collect())
        }
        Format::Json => {
            let records: Vec<Map<String, Value>> =
                serde_json::from_reader(BufReader::new(file)).ok()?;
            Some(records.first()?.keys().cloned().collect())
        }
        _ => {
            let header = BufReader::new(file).lines().next()?.ok()?;
            Some(header.split(',').map(str::to_owned).collect())
        }
    }
}

/// Gives `None` unless the file is a matrix that is written in our way.
pub(crate) fn diagonal_of(path: &Path, format: Format) -> Option<Diagonal> {
    let file = BufReader::new(File::open(path).ok()?);
    if format == Format::Npy { diagonal_of_npy(file) } else { diagonal_of_csv(file) }
}

/// NumPy ends the header's dictionary with a comma and we do not, so its arrays never pass.
fn diagonal_of_npy(mut file: BufReader<File>) -> Option<Diagonal> {
    let header = Header::from_reader(&mut file).ok()?;
    let our_spelling = header.to_bytes().ok()?;
    let mut spelling = vec![0; our_spelling.len()];
    file.rewind().and_then(|()| file.read_exact(&mut spelling)).ok()?;
    let &[rows, columns] = header.shape.as_slice() else { return None };
    if spelling != our_spelling || header.type_descriptor != f64::type_descriptor() {
        return None;
    }
    if rows != columns {
        return Some(Diagonal::Absent);
    }
    let mut cell = |position: usize| {
        let mut bytes = [0; size_of::<f64>()];
        let offset = position.checked_mul(bytes.len())?.checked_add(spelling.len())?;
        file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        Some(f64::from_ne_bytes(bytes))
    };
    let is_symmetric = rows == 1 || (cell(1)? - cell(columns)?).abs() < SYMMETRY_TOLERANCE;
    Some(if is_symmetric { Diagonal::of(cell(0)?) } else { Diagonal::Absent })
}

/// Ours has "id" in its corner, and its first row and its first column have one name.
fn diagonal_of_csv(file: BufReader<File>) -> Option<Diagonal> {
    let mut lines = file.lines();
    let header = lines.next()?.ok()?;
    let first_row = lines.next()?.ok()?;
    let ids = header.split(',').skip(1);
    let name_pieces = ids.zip(first_row.split(',')).take_while(|(id, cell)| id == cell).count();
    let first_cell = first_row.split(',').nth(name_pieces)?.parse().ok()?;
    let has_our_corner = header.split(',').any(|cell| cell == "id");
    (has_our_corner && name_pieces > 0).then(|| Diagonal::of(first_cell))
}

/// BVH has no comments, so ours is known by its layout and by the digits of its frame time.
pub(crate) fn is_our_bvh(text: &str) -> bool {
    let has_decimals = |number: &str, count| {
        number.split_once('.').is_some_and(|(whole, part)| !whole.is_empty() && part.len() == count)
    };
    let motion = text.split_once("\nFrame Time: ").map_or("", |(_, motion)| motion);
    let mut lines = motion.split('\n');
    text.split('\n').skip(2).take(BVH_ROOT.len()).eq(BVH_ROOT)
        && lines.next().is_some_and(|seconds| has_decimals(seconds, 7))
        && lines.flat_map(|frame| frame.split_terminator(' ')).all(|value| has_decimals(value, 6))
        && !motion.contains(" \n")
}
