//! A file's bytes, and its text.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use nnksc_core::{Error, Result};
use rayon::prelude::*;

use crate::find::skeleton_beside;
use crate::names::{all_differ, composed};
use crate::{Format, Options};

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The file's stem or, where two stems in a study are equal, its path below their common folder.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Of an AMC file, its ASF file.
    pub skeleton: Option<Box<SourceFile>>,
}

impl SourceFile {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
        let name = composed(&path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Self { path: path.to_owned(), name, bytes, skeleton: None })
    }

    /// Reads several files, and gives each a name that no other has.
    pub fn open_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let files: Vec<_> = paths.par_iter().map(|path| Self::open(path)).collect();
        let mut files = files.into_iter().collect::<Result<Vec<_>>>()?;
        if !all_differ(files.iter().map(|file| &file.name)) {
            let parts: Vec<_> = files.iter().map(Self::path_parts).collect();
            let folders = parts.iter().map(|parts| parts.len() - 1).min().unwrap_or(0);
            let is_shared = |&depth: &usize| parts.iter().all(|own| own[depth] == parts[0][depth]);
            let shared = (0..folders).take_while(is_shared).count();
            let whole: Vec<_> = parts.iter().map(|parts| parts[shared..].join("/")).collect();
            let bare =
                |name: &String| name.rsplit_once('.').map_or(&**name, |cut| cut.0).to_owned();
            let bare: Vec<_> = whole.iter().map(bare).collect();
            let names = if all_differ(bare.iter()) { bare } else { whole };
            for (file, name) in files.iter_mut().zip(names) {
                file.name = name;
            }
        }
        Ok(files)
    }

    /// Gives an AMC file the `named` skeleton, or else the one beside it.
    pub fn open_skeleton(&mut self, named: Option<&Path>, options: &Options) -> Result<()> {
        if options.format.or(Format::of_path(&self.path)) == Some(Format::Amc) {
            let path = named.map_or_else(|| skeleton_beside(&self.path), |own| Ok(own.into()))?;
            self.skeleton = Some(Box::new(Self::open(&path)?));
        }
        Ok(())
    }

    /// The file itself, and its skeleton.
    pub fn with_companion(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.skeleton.as_deref())
    }

    pub fn text(&self) -> Cow<'_, str> {
        decode(&self.bytes)
    }

    /// The folders that lead to the file, and its name. Links keep the names that the user sees.
    pub(crate) fn path_parts(&self) -> Vec<String> {
        let mut parts = Vec::new();
        for part in std::path::absolute(&self.path).unwrap_or(self.path.clone()).components() {
            match part {
                Component::Normal(name) => parts.push(composed(&name.to_string_lossy())),
                Component::ParentDir => drop(parts.pop()),
                _ => {}
            }
        }
        parts
    }
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Plain ASCII tells the detector nothing, and it would read it at 10 MB/s.
    let telling: Vec<_> = bytes.chunks(64).filter(|part| !part.is_ascii()).collect();
    detector.feed(&telling.concat(), true);
    Encoding::decode(detector.guess(None, Utf8Detection::Allow), bytes).0
}

/// Excel's "CSV (Macintosh)" ends lines with a carriage return alone.
pub(crate) fn line_end_of(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// The lines that have something on them, trimmed, each with its number.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = memchr::memchr_iter(line_end_of(text) as u8, text.as_bytes()).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
