//! A file's bytes, and its text.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result};
use nnksc_tables::endings::{is_gzipped, stem, without_ending};
use nnksc_tables::gzip;
use nnksc_tables::names::{all_differ, composed};
use nnksc_tables::text::{decode, without_fences};
use rayon::prelude::*;

use crate::name_pattern::path_parts;

/// A file that was read into memory.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The file's stem or, where two stems in a study are equal, its path below their common folder.
    pub name: String,
    /// What the file holds, which for a `.gz` file is what it unpacks to.
    pub bytes: Vec<u8>,
    /// The ASF file that belongs to an AMC file.
    pub skeleton: Option<Box<SourceFile>>,
}

impl SourceFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
        if is_gzipped(path) {
            bytes = gzip::unpack(&bytes).map_err(|error| error.in_file(path))?;
        }
        let name = composed(&stem(path));
        Ok(Self { path: path.to_owned(), name, bytes, skeleton: None })
    }

    /// Reads several files, and gives each a name that no other has.
    pub fn open_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let files: Vec<_> = paths.par_iter().map(|path| Self::open(path)).collect();
        let mut files = files.into_iter().collect::<Result<Vec<_>>>()?;
        if !all_differ(files.iter().map(|file| &file.name)) {
            let names = names_by_path(&files);
            for (file, name) in files.iter_mut().zip(names) {
                file.name = name;
            }
        }
        Ok(files)
    }

    /// Gives the file itself, and then its skeleton if it has one.
    pub fn with_companion(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.skeleton.as_deref())
    }

    pub fn text(&self) -> Cow<'_, str> {
        without_fences(decode(&self.bytes))
    }

    /// The folders that lead to the file, and its name. Links keep the names that the user sees.
    pub fn path_parts(&self) -> Vec<String> {
        path_parts(&self.path)
    }

    /// Each file's path below the folder that all share, with "/" between names.
    pub fn paths_below_common_folder<'f>(files: impl Iterator<Item = &'f Self>) -> Vec<String> {
        let paths: Vec<_> = files.map(Self::path_parts).collect();
        let folders = paths.iter().map(|parts| parts.len() - 1).min().unwrap_or(0);
        let is_shared = |&depth: &usize| paths.iter().all(|parts| parts[depth] == paths[0][depth]);
        let shared = (0..folders).take_while(is_shared).count();
        paths.iter().map(|parts| parts[shared..].join("/")).collect()
    }
}

/// Names each file by its path below the folder that all share. The endings are left out, unless
/// only they tell two files apart.
fn names_by_path(files: &[SourceFile]) -> Vec<String> {
    let names = SourceFile::paths_below_common_folder(files.iter());
    let stems: Vec<_> = names.iter().map(|name| without_ending(name)).collect();
    if all_differ(stems.iter()) { stems } else { names }
}
