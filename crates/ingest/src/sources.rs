//! Finds the files that a manifest names, and reads their bytes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use nnksc_core::{Error, Result};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{ENDINGS, composed};

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The file's stem or, where two stems in a study are equal, its path below their common folder.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl SourceFile {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
        let name = composed(&path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Self { path: path.to_owned(), name, bytes })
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

    pub fn text(&self) -> Cow<'_, str> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        // Plain ASCII tells the detector nothing, and it would read it at 10 MB/s.
        let telling: Vec<_> = self.bytes.chunks(64).filter(|part| !part.is_ascii()).collect();
        detector.feed(&telling.concat(), true);
        Encoding::decode(detector.guess(None, Utf8Detection::Allow), &self.bytes).0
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

fn all_differ<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}

/// Expands files, folders and globs, relative to `base`. Each one's matches are sorted by path.
/// A file is taken once, and `except` (the label table) not at all.
pub fn find_files(base: &Path, patterns: &[String], except: Option<&Path>) -> Result<Vec<PathBuf>> {
    let identity = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let except = except.map(identity);
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for pattern in patterns {
        let found = expand(base, pattern)?.into_iter().map(|path| (identity(&path), path));
        let found: Vec<_> = found.filter(|(file, _)| except.as_ref() != Some(file)).collect();
        if found.is_empty() {
            return Err(Error::new(
                format!("no .csv or .ts file is found at {}", base.join(pattern).display()),
                "check the path; in a manifest it is relative to the manifest's folder",
            ));
        }
        let new = found.into_iter().filter(|(file, _)| seen.insert(file.clone()));
        files.extend(new.map(|(_, path)| path));
    }
    Ok(files)
}

fn expand(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    // A real name wins over its reading as a glob, so that "take [2].csv" means itself.
    let literal = base.join(pattern);
    if literal.is_file() {
        return Ok(vec![literal]);
    }
    let roots = if literal.is_dir() { vec![literal] } else { matches(base, pattern)? };
    let mut files = Vec::new();
    for root in roots {
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            let entry = entry.map_err(|cause| Error::unreadable(&root, cause))?;
            if entry.file_type().is_file() && ENDINGS.contains(&ending(entry.path()).as_str()) {
                files.push(entry.into_path());
            }
        }
    }
    files.sort();
    Ok(files)
}

fn matches(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let whole = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(pattern);
    // Loggers write TAKE1.CSV, and "*.csv" is meant to find it on every system.
    let options = glob::MatchOptions {
        case_sensitive: true,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let whole = whole.to_string_lossy();
    let whole =
        whole.strip_suffix(".csv").map_or(whole.to_string(), |p| format!("{p}.[cC][sS][vV]"));
    let paths = glob::glob_with(&whole, options).map_err(|cause| {
        let problem = format!("\"{pattern}\" is not a valid glob: {}", cause.msg);
        Error::new(problem, "write a file, a folder, or a pattern such as \"recordings/*.csv\"")
    })?;
    let paths =
        paths.map(|path| path.map_err(|cause| Error::unreadable(cause.path(), cause.error())));
    paths.filter(|path| !path.as_ref().is_ok_and(|path| is_hidden(path))).collect()
}

/// Hidden files, and the lock files that spreadsheets leave beside an open one.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with("~$")
}

pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
