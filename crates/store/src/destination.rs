//! A file that a user has asked for, and the care that is owed to whatever lies there already.

use std::fs::File;
use std::io;
use std::path::Path;

use nnksc_core::{Error, Result};

use crate::atomic::write_atomically;

const OVERWRITE_REMEDY: &str =
    "choose another name, or replace it with --overwrite (in Python, overwrite=True)";

#[derive(Clone, Copy, Debug)]
pub struct Destination<'a> {
    pub path: &'a Path,
    /// Whether the user allows a file of any kind to be replaced.
    pub overwrite: bool,
}

impl Destination<'_> {
    /// Refuses to replace a file that is read-only. Unless the user allows it, it also refuses one
    /// that has contents and is not `is_replaceable`, and says that it `differs` so.
    pub fn check(self, is_replaceable: impl FnOnce() -> bool, differs: &str) -> Result<()> {
        let refusal = |problem: &str, remedy| Err(Error::new(problem, remedy).in_file(self.path));
        let Ok(existing) = self.path.metadata() else {
            if self.path.is_symlink() && !self.overwrite {
                return refusal("it is a link that leads to no file", OVERWRITE_REMEDY);
            }
            return Ok(());
        };
        if !existing.is_file() {
            return refusal("it exists, and is no ordinary file", "choose another name");
        }
        // A rename asks only the folder's permissions, and the superuser may open any file.
        let opened = File::options().write(true).open(self.path);
        let is_denied = opened.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied);
        if is_denied || existing.permissions().readonly() {
            return refusal("this file is read-only", "choose another name, or make it writable");
        }
        if self.overwrite || existing.len() == 0 || is_replaceable() {
            return Ok(());
        }
        refusal(&format!("this file exists, and {differs}"), OVERWRITE_REMEDY)
    }

    /// Replaces the file at once. A link stays a link, and the file that it leads to is replaced.
    pub fn write(self, write: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        let linked = self.path.is_symlink().then(|| self.path.canonicalize().ok()).flatten();
        write_atomically(linked.as_deref().unwrap_or(self.path), write)
    }
}
