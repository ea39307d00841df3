//! Finds and opens the files that a user names.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::slice;

use nnksc_core::{Error, Result};
use nnksc_ingest::{Format, SourceFile, kind_of_table};
use nnksc_study::files::{holds_distances, open_skeleton, warn_of_left_out};

use super::Reader;
use crate::finding::find_recordings;

/// So many lines show that a recording is no table. Parsing all of it would double the time.
const HEAD_LINES: usize = 12;

impl Reader<'_> {
    /// Each path is a file, a folder or a glob.
    pub fn open_all(&self, paths: &[PathBuf]) -> Result<Vec<SourceFile>> {
        let tables = Vec::from_iter(self.manifest.side_files());
        let find = |paths: &[PathBuf]| find_recordings(paths, &tables, self.progress);
        let found = self.all_or_some(paths.to_vec(), find)?;
        self.all_or_some(found, SourceFile::open_all)
    }

    /// The same for files of recordings. Tables and caches in a folder are passed over.
    pub fn open(&self, paths: &[PathBuf]) -> Result<Vec<SourceFile>> {
        let manifest = self.manifest;
        let mut files = self.open_all(paths)?;
        let named: HashSet<_> = paths.iter().collect();
        files.retain(|file| {
            named.contains(&file.path) || !is_table(file) && !holds_distances(&file.path)
        });
        if files.is_empty() {
            let error = Error::new("it holds tables, but no recording", "check the path");
            return Err(error.in_file(&paths[0]));
        }
        let mut files = self.with_partners(files)?;
        // A skeleton beside a file is that of its own person, so the model's only stands in for one.
        let stand_in = self.skeleton.filter(|_| manifest.skeleton.is_none());
        let add_skeleton = |file: &mut SourceFile| {
            if let Err(error) = open_skeleton(file, manifest) {
                file.skeleton = Some(Box::new(skeleton_file(stand_in.ok_or(error)?)));
            }
            Ok(())
        };
        if let Err(error) = files.iter_mut().try_for_each(add_skeleton) {
            let check = |file: &SourceFile| add_skeleton(&mut file.clone());
            let usable = self.sift(error, files, check, |file| file.path.display().to_string())?;
            files = self.with_partners(usable)?;
            files.iter_mut().try_for_each(add_skeleton)?;
        }
        Ok(files)
    }

    /// Does the `work` on all the paths or, if that fails, on those that it can be done on.
    fn all_or_some<T>(
        &self,
        paths: Vec<PathBuf>,
        work: impl Fn(&[PathBuf]) -> Result<T>,
    ) -> Result<T> {
        work(&paths).or_else(|error| {
            let check = |path: &PathBuf| work(slice::from_ref(path)).map(drop);
            work(&self.sift(error, paths, check, |path| path.display().to_string())?)
        })
    }

    /// Puts the files of each recording together, and warns of those that make none.
    fn with_partners(&self, files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
        let naming = self.naming();
        let (kept, left_out) =
            naming.select(files.iter().map(|file| file.path.clone()).collect())?;
        warn_of_left_out(&left_out, self.progress);
        if !left_out.is_empty() && self.sensors.len() > 1 {
            self.progress
                .warn(&format!("to have such files read, {}", naming.remedy_for_partners()));
        }
        let mut by_path: HashMap<_, _> =
            files.into_iter().map(|file| (file.path.clone(), file)).collect();
        Ok(kept.iter().filter_map(|path| by_path.remove(path)).collect())
    }
}

fn skeleton_file(text: &str) -> SourceFile {
    let path = "the model's skeleton".into();
    SourceFile { path, name: String::new(), bytes: text.into(), skeleton: None }
}

/// Whether a file is a CSV table of labels or spans.
fn is_table(file: &SourceFile) -> bool {
    if Format::of_path(&file.path) != Some(Format::Csv) {
        return false;
    }
    let lines = file.bytes.split_inclusive(|&byte| byte == b'\n');
    let bytes = lines.take(HEAD_LINES).flatten().copied().collect();
    let head = SourceFile { path: file.path.clone(), name: String::new(), bytes, skeleton: None };
    kind_of_table(&head).is_some() && kind_of_table(file).is_some()
}
