//! A record of the cache's format that stands alone, under any name.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use nnksc_core::{Error, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::envelope::PARQUET_MAGIC;
use crate::flaw::{Flaw, too_new};
use crate::recipe::Recipe;
use crate::record::{Artifact, Encoded, Opened, VALUE_COLUMN};
use crate::shared::SharedMatrix;

/// A kind of file, and the latest version of its contents.
#[derive(Clone, Copy)]
pub struct Portable {
    pub kind: &'static str,
    pub version: u32,
    /// What a user does to get a file of this kind.
    pub remedy: &'static str,
}

impl Portable {
    pub fn write(
        self,
        mut file: impl Write,
        content: &impl Serialize,
        values: Vec<f64>,
    ) -> io::Result<()> {
        let record = Encoded::new(&Recipe::new(self.kind, self.version), content, values);
        file.write_all(&record.into_bytes(VALUE_COLUMN).map_err(io::Error::other)?)
    }

    /// Tells by its footer alone whether a file is of this kind.
    pub fn is_in(self, path: &Path) -> bool {
        recipe_in(path).is_ok_and(|recipe| recipe.stage() == self.kind)
    }

    /// Reads a file of any version from 1 up to the latest, and checks every byte.
    pub fn read<T: DeserializeOwned>(self, path: &Path) -> Result<Artifact<T>> {
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(PARQUET_MAGIC.len() as u64).read_to_end(&mut start))
            .map_err(|cause| Error::unreadable(path, cause))?;
        if start != PARQUET_MAGIC {
            return Err(self.refusal(path, "is not"));
        }
        let opened = Opened::<T, _>::load(path).map_err(|flaw| self.explain(path, flaw))?;
        let version = opened.header.recipe.revision();
        let is_known = (1..=self.version).contains(&version);
        if !is_known || opened.header.recipe != Recipe::new(self.kind, version) {
            return Err(self.explain(path, Flaw::Damaged));
        }
        opened.into_artifact().map_err(|_| self.damaged(path))
    }

    /// Only the footer can tell another kind of file, or a later version, from a damaged one.
    fn explain(self, path: &Path, flaw: Flaw) -> Error {
        if SharedMatrix::is_in(path) {
            return self.refusal(path, "is not");
        }
        if let Flaw::Newer(_) = flaw {
            return flaw.of(path).error();
        }
        match recipe_in(path) {
            Ok(recipe) if recipe.stage() != self.kind => self.refusal(path, "is not"),
            Ok(recipe) if recipe.revision() > self.version => {
                too_new(recipe.revision(), self.version).in_file(path)
            }
            Ok(_) => self.damaged(path),
            Err(_) => self.refusal(path, "is damaged, or is not"),
        }
    }

    pub fn damaged(self, path: &Path) -> Error {
        Error::new(
            format!("this {} is damaged", self.kind),
            format!("copy it again, or {}", self.remedy),
        )
        .in_file(path)
    }

    fn refusal(self, path: &Path, verb: &str) -> Error {
        Error::new(format!("this file {verb} an nnksc {}", self.kind), self.remedy).in_file(path)
    }
}

/// Reads the footer alone.
fn recipe_in(path: &Path) -> Result<Recipe, Flaw> {
    Opened::<IgnoredAny>::open(path).map(|opened| opened.header.recipe)
}
