//! The file of an association model, which was fitted on a table's numbers.

use std::io::{self, Write};
use std::path::Path;

use nnksc_associate::{Associator, Fitted};
use nnksc_core::Result;
use nnksc_store::{Artifact, Portable};
use serde::{Deserialize, Serialize};

use crate::associator::{AssociatorHeader, decode_associator, encode_associator};

const FILE: Portable = Portable {
    kind: "association model",
    version: 1,
    remedy: "make one with `nnksc associate fit TABLE --out model.nnksc`",
};

/// An association model with all that it needs to stand alone.
pub struct AssociationFile {
    pub associator: Associator,
    /// The names of the patterns' columns.
    pub columns: Vec<String>,
    /// The training table's other columns, which a later table may have too.
    pub other_columns: Vec<String>,
    /// The potentials of a sample of the training patterns, in ascending order.
    pub potentials: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    columns: Vec<String>,
    others: Vec<String>,
    potentials: Vec<f64>,
    fitted: AssociatorHeader,
}

impl AssociationFile {
    /// Tells by its footer alone whether a file is an association model.
    pub fn is_in(path: &Path) -> bool {
        FILE.is_in(path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let Artifact { content, values, .. } = FILE.read(path)?;
        let Header { columns, others, potentials, fitted } = content;
        let is_sound = |associator: &Associator| {
            associator.patterns.ncols() == columns.len() && associator.fitted != Fitted::Nearest
        };
        let associator = decode_associator(fitted, &values).filter(is_sound);
        let associator = associator.ok_or_else(|| FILE.damaged(path))?;
        Ok(Self { associator, columns, other_columns: others, potentials })
    }

    pub fn write(&self, file: impl Write) -> io::Result<()> {
        let (fitted, values) = encode_associator(&self.associator);
        let header = Header {
            columns: self.columns.clone(),
            others: self.other_columns.clone(),
            potentials: self.potentials.clone(),
            fitted,
        };
        FILE.write(file, &header, values)
    }
}
