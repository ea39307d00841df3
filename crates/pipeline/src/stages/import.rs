//! The ingest stage of a study that has a distance matrix in place of recordings.

use std::path::{Path, PathBuf};

use nnksc_core::{DistanceMatrix, Result};
use nnksc_ingest::{ForeignMatrix, SourceFile, Values, read_matrix};
use nnksc_store::{Digest, Hasher, Recipe};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Stored};
use crate::manifest::keys::{VALUES, name_of};
use crate::stage::Stage;

const REVISION: u32 = 1;

pub(crate) struct Imported {
    pub path: PathBuf,
    pub matrix: ForeignMatrix,
    /// Of the distances alone, so that another file format or other ids cost no training.
    pub digest: Digest,
    /// The matrix's own, or the label table's, or else numbers from 1.
    pub ids: Vec<String>,
}

pub(crate) fn run(path: &Path, values: Values, cache: &Cache) -> Result<Imported> {
    let file = SourceFile::open(path)?;
    let recipe = Recipe::new(Stage::Ingest, REVISION)
        .setting("distance.values", name_of(&VALUES, values))
        .optional("file ending", path.extension().map(|ending| ending.display()))
        .input("imported matrix", Digest::of_bytes(&file.bytes));
    let matrix = cache.prepare(recipe, || read_matrix(&file, values))?.value;
    let numbers = || (1..=matrix.size).map(|number| number.to_string()).collect();
    Ok(Imported {
        path: path.to_owned(),
        digest: Hasher::default().numbers(matrix.distances.triangle()).finish(),
        ids: matrix.ids.clone().unwrap_or_else(numbers),
        matrix,
    })
}

impl Imported {
    /// With no values to compare, samples at distance 0 count as copies. They get one digest.
    pub fn contents(&self) -> Vec<Digest> {
        let mut contents = Vec::with_capacity(self.matrix.size);
        for sample in 0..self.matrix.size {
            let twin = (0..sample).find(|&other| self.matrix.distances.get(sample, other).0 == 0.0);
            contents.push(twin.map_or(Digest::of_counts(&[sample]), |twin| contents[twin]));
        }
        contents
    }
}

/// The values are d, for each row against the rows before it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    size: usize,
    ids: Option<Vec<String>>,
}

impl Stored for ForeignMatrix {
    const STAGE: Stage = Stage::Ingest;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        (Header { size: self.size, ids: self.ids.clone() }, self.distances.triangle().to_vec())
    }

    fn decode(Header { size, ids }: Header, values: Vec<f64>) -> Option<Self> {
        Some(Self { size, ids, distances: DistanceMatrix::from_triangle(size, values)? })
    }
}
