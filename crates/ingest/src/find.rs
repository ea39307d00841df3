//! Finds the files that a manifest names.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use nnksc_core::{Error, Result};
use nnksc_store::is_cache_file;
use nnksc_tables::endings::{ending, is_gzipped, without_ending};
use walkdir::WalkDir;

use crate::Format;

/// So much of a `.txt` file is read to tell a recording from a note.
const SAMPLED_BYTES: u64 = 16_384;
/// A text with at least so many letters for each digit is prose.
const PROSE_LETTERS_PER_DIGIT: usize = 4;

/// The files that some patterns name.
#[derive(Debug, Default)]
pub struct FoundFiles {
    pub files: Vec<PathBuf>,
    /// What else their folders and globs hold, but for hidden files and skeletons.
    pub passed_over: Vec<PassedOver>,
}

/// A file that is not taken for a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassedOver {
    pub path: PathBuf,
    pub reason: &'static str,
}

/// Expands files, folders and globs, relative to `base`. Each one's matches are sorted by path.
/// A file is taken once, and nothing at or below `except`, nor any file of a cache.
pub fn find_files(base: &Path, patterns: &[String], except: &[PathBuf]) -> Result<Vec<PathBuf>> {
    search_files(base, patterns, except).map(|found| found.files)
}

/// Does what [`find_files`] does, and also says which files it passed over.
pub fn search_files(base: &Path, patterns: &[String], except: &[PathBuf]) -> Result<FoundFiles> {
    let identity = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let except = except.iter().map(|path| identity(path)).collect::<Vec<_>>();
    let is_left_out = |file: &PathBuf| except.iter().any(|excluded| file.starts_with(excluded));
    let mut seen = HashSet::new();
    let mut all = FoundFiles::default();
    for pattern in patterns {
        let FoundFiles { files, passed_over } = expand(base, pattern)?;
        all.passed_over.extend(passed_over);
        let found = files.into_iter().map(|path| (identity(&path), path));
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
        all.files.extend(new.map(|(_, path)| path));
    }
    all.passed_over.retain(|PassedOver { path, .. }| {
        let file = identity(path);
        !is_left_out(&file) && seen.insert(file)
    });
    Ok(all)
}

fn expand(base: &Path, pattern: &str) -> Result<FoundFiles> {
    // A real name wins over its reading as a glob, so that "take [2].csv" means itself.
    let literal = base.join(pattern);
    if literal.is_file() {
        return Ok(FoundFiles { files: vec![literal], passed_over: Vec::new() });
    }
    let roots = if literal.is_dir() { vec![literal] } else { matches(base, pattern)? };
    let asked_ending = ending(pattern.as_ref());
    let asked_ending = if asked_ending.is_empty() { "*".to_owned() } else { asked_ending };
    let mut found = FoundFiles::default();
    for root in roots {
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            let entry = entry.map_err(|cause| Error::unreadable(&root, cause))?;
            if !entry.file_type().is_file() || is_cache_file(entry.path()) {
                continue;
            }
            // A glob such as "*.dat" asks for an ending that only `data.format` can explain.
            let is_asked_for = entry.depth() == 0 && ending(entry.path()) == asked_ending;
            let path = entry.into_path();
            match if is_asked_for { None } else { reason_to_pass_over(&path) } {
                None => found.files.push(path),
                Some(_) if ending(&path) == "asf" => {}
                Some(reason) => found.passed_over.push(PassedOver { path, reason }),
            }
        }
    }
    found.files.sort();
    found.pass_over_packed_twins();
    found.passed_over.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(found)
}

impl FoundFiles {
    /// Unpacking often keeps the packed file. The files must be sorted.
    fn pass_over_packed_twins(&mut self) {
        let has_twin = |path: &PathBuf| {
            is_gzipped(path) && self.files.binary_search(&path.with_extension("")).is_ok()
        };
        let (packed, files): (Vec<_>, _) = self.files.iter().cloned().partition(has_twin);
        let reason = "an unpacked file of the same name is read";
        self.passed_over.extend(packed.into_iter().map(|path| PassedOver { path, reason }));
        self.files = files;
    }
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
    let whole = match whole.strip_prefix(&without_ending(&whole)) {
        Some(endings) if has_known_ending => without_ending(&whole) + &in_either_case(endings),
        _ => whole.to_string(),
    };
    let paths = glob::glob_with(&whole, options).map_err(|cause| {
        let problem = format!("\"{pattern}\" is not a valid glob: {}", cause.msg);
        Error::new(problem, "write a file, a folder, or a pattern such as \"recordings/*.csv\"")
    })?;
    let paths =
        paths.map(|path| path.map_err(|cause| Error::unreadable(cause.path(), cause.error())));
    paths.filter(|path| !path.as_ref().is_ok_and(|path| is_hidden(path))).collect()
}

/// The glob for an ending in any case: ".csv" gives `.[cC][sS][vV]`.
fn in_either_case(ending: &str) -> String {
    let both_cases = |letter: char| match letter {
        '.' => letter.to_string(),
        _ => format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase()),
    };
    ending.chars().map(both_cases).collect()
}

/// Whether a file is hidden, or is the lock file that a spreadsheet leaves beside an open one.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with("~$")
}

fn reason_to_pass_over(path: &Path) -> Option<&'static str> {
    if Format::of_path(path).is_none() {
        return Some("its ending is not that of a known format");
    }
    (ending(path) == "txt" && is_prose(path)).then_some("it holds words, not numbers")
}

/// Folders hold a README.txt, in which digits are rarer than letters.
fn is_prose(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| match is_gzipped(path) {
        true => MultiGzDecoder::new(file).take(SAMPLED_BYTES).read_to_end(&mut start),
        false => file.take(SAMPLED_BYTES).read_to_end(&mut start),
    });
    let count = |is_counted: fn(&u8) -> bool| start.iter().filter(|byte| is_counted(byte)).count();
    read.is_ok()
        && PROSE_LETTERS_PER_DIGIT * count(u8::is_ascii_digit) <= count(u8::is_ascii_alphabetic)
}
