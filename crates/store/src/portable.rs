//! A record of the cache's format that stands alone, under any name.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use nnksc_core::{Error, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::artifacts::Artifact;
use crate::flaw::Flaw;
use crate::recipe::Recipe;
use crate::record::{Encoded, Opened};

/// A kind of file, and the latest version of its contents.
#[derive(Clone, Copy)]
pub struct Portable {
    pub kind: &'static str,
    pub version: u32,
    /// How a user gets one.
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
        file.write_all(&record.into_bytes("value").map_err(io::Error::other)?)
    }

    /// By its footer alone.
    pub fn is_in(self, path: &Path) -> bool {
        Opened::<IgnoredAny>::open(path).is_ok_and(|own| own.header.recipe.stage() == self.kind)
    }

    /// Checks every byte.
    pub fn read<T: DeserializeOwned>(self, path: &Path) -> Result<Artifact<T>> {
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(4).read_to_end(&mut start))
            .map_err(|cause| Error::unreadable(path, cause))?;
        if start != b"PAR1" {
            return Err(self.refusal(path, "is not"));
        }
        let flaw = match Opened::<T, _>::load(path) {
            Ok(opened) if opened.header.recipe == Recipe::new(self.kind, self.version) => {
                let digest = opened.digest;
                let (header, values) = opened.read().map_err(|_| self.damaged(path))?;
                return Ok(Artifact { content: header.content, values, digest });
            }
            Ok(_) => Flaw::Damaged,
            Err(flaw) => flaw,
        };
        // Only the footer can tell another kind of file, or a later version, from a damaged one.
        Err(match (flaw, Opened::<IgnoredAny>::open(path).map(|own| own.header.recipe)) {
            (Flaw::Newer(version), _) => Flaw::Newer(version).of(path).error(),
            (_, Ok(recipe)) if recipe.stage() != self.kind => self.refusal(path, "is not"),
            (_, Ok(recipe)) if recipe.revision() > self.version => {
                Flaw::Newer(recipe.revision()).of(path).error()
            }
            (_, Ok(_)) => self.damaged(path),
            (_, Err(_)) => self.refusal(path, "is damaged, or is not"),
        })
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
