//! The reasons for which a stored file cannot be used.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result};

use crate::format::FORMAT;

/// The ending of a damaged file that has been taken out of use.
pub(crate) const SET_ASIDE: &str = "damaged";

/// Why a file cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Missing,
    /// It is not what was written.
    Damaged,
    /// It is in this later format, and must be left as it is.
    Newer(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unusable {
    pub path: PathBuf,
    pub flaw: Flaw,
}

impl From<io::Error> for Flaw {
    fn from(cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Damaged }
    }
}

impl Flaw {
    pub fn of(self, path: &Path) -> Unusable {
        Unusable { path: path.to_owned(), flaw: self }
    }

    /// Returns the error, which does not yet name a file.
    pub fn error(self) -> Error {
        match self {
            Self::Missing => Error::new("it is not there", "check the path"),
            Self::Damaged => Error::new("it is damaged", "get it again from where it was made"),
            Self::Newer(format) => too_new(format, FORMAT),
        }
    }
}

/// Returns the error for a file whose `version` is beyond the `latest` that can be read.
pub(crate) fn too_new(version: u32, latest: u32) -> Error {
    Error::new(
        format!("it is in format version {version}, and this nnksc reads up to version {latest}"),
        "upgrade nnksc; the file has been left as it is",
    )
}

impl Unusable {
    pub fn error(&self) -> Error {
        self.flaw.error().in_file(&self.path)
    }

    /// Takes a damaged file out of use, by giving it the ending `.damaged`. One that merely cannot
    /// be opened may be intact, so it stays, and that is the error.
    pub fn set_aside(&self) -> Result<()> {
        let path = &self.path;
        if self.flaw != Flaw::Damaged {
            return Ok(());
        }
        match File::open(path).and_then(|_| fs::rename(path, path.with_extension(SET_ASIDE))) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::unreadable(path, cause))
            }
            _ => Ok(()),
        }
    }
}
