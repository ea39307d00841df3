//! Finds the files that a manifest names.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result};
use walkdir::WalkDir;

use crate::Format;
use crate::sources::ending;

/// So much of a `.txt` file is read to tell a recording from a note.
const SAMPLED_BYTES: u64 = 16_384;
/// A text with at least so many letters for each digit is prose.
const PROSE_LETTERS_PER_DIGIT: usize = 4;

/// Expands files, folders and globs, relative to `base`. Each one's matches are sorted by path.
/// A file is taken once, and nothing at or below `except` (the tables, and the cache).
pub fn find_files(base: &Path, patterns: &[String], except: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let identity = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let except = except.iter().map(|path| identity(path)).collect::<Vec<_>>();
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for pattern in patterns {
        let found = expand(base, pattern)?.into_iter().map(|path| (identity(&path), path));
        let is_left_out = |file: &PathBuf| except.iter().any(|excluded| file.starts_with(excluded));
        let found: Vec<_> = found.filter(|(file, _)| !is_left_out(file)).collect();
        if found.is_empty() {
            return Err(Error::new(
                format!("no recording is found at {}", base.join(pattern).display()),
                format!(
                    "check the path; in a manifest it is relative to the manifest's folder. These can be read: {}",
                    Format::listed()
                ),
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
    let asked_ending = ending(pattern.as_ref());
    let asked_ending = if asked_ending.is_empty() { "*".to_owned() } else { asked_ending };
    let mut files = Vec::new();
    for root in roots {
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            let entry = entry.map_err(|cause| Error::unreadable(&root, cause))?;
            // A glob such as "*.dat" asks for an ending that only `data.format` can explain.
            let is_asked_for = entry.depth() == 0 && ending(entry.path()) == asked_ending;
            if entry.file_type().is_file() && (is_asked_for || may_be_recording(entry.path())) {
                files.push(entry.into_path());
            }
        }
    }
    files.sort();
    Ok(files)
}

fn matches(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let whole = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions {
        case_sensitive: true,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let whole = whole.to_string_lossy();
    // Loggers write TAKE1.CSV, and "*.csv" is meant to find it on every system.
    let has_known_ending = Format::of_path(pattern.as_ref()).is_some();
    let whole = match whole.rsplit_once('.') {
        Some((stem, ending)) if has_known_ending => format!("{stem}.{}", in_either_case(ending)),
        _ => whole.into_owned(),
    };
    let paths = glob::glob_with(&whole, options).map_err(|cause| {
        let problem = format!("\"{pattern}\" is not a valid glob: {}", cause.msg);
        Error::new(problem, "write a file, a folder, or a pattern such as \"recordings/*.csv\"")
    })?;
    let paths =
        paths.map(|path| path.map_err(|cause| Error::unreadable(cause.path(), cause.error())));
    paths.filter(|path| !path.as_ref().is_ok_and(|path| is_hidden(path))).collect()
}

/// The glob for a word in any case: "csv" gives `[cC][sS][vV]`.
fn in_either_case(word: &str) -> String {
    let both_cases =
        |letter: char| format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase());
    word.chars().map(both_cases).collect()
}

/// Whether a file is hidden, or is the lock file that a spreadsheet leaves beside an open one.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with("~$")
}

/// Folders hold a README.txt, in which digits are rarer than letters.
fn may_be_recording(path: &Path) -> bool {
    if ending(path) != "txt" {
        return Format::of_path(path).is_some();
    }
    let mut start = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(SAMPLED_BYTES).read_to_end(&mut start));
    let count = |is_counted: fn(&u8) -> bool| start.iter().filter(|byte| is_counted(byte)).count();
    read.is_err()
        || PROSE_LETTERS_PER_DIGIT * count(u8::is_ascii_digit) > count(u8::is_ascii_alphabetic)
}
