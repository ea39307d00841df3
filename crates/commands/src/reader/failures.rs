//! Lets a batch go on without the files and recordings that cannot be used.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use nnksc_core::{Error, Result, some_of};
use serde::{Deserialize, Serialize};

use super::Reader;

/// Where nothing can be used, one cause is likely, and so many names are enough to show it.
const MAX_NAMED_IN_VAIN: usize = 20;

/// A file, or one of its recordings, that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Failure {
    pub file: String,
    /// What is wrong, and where.
    pub error: String,
    pub hint: String,
}

impl Failure {
    /// The error for a batch that was `done`, as in "labelled", only in part.
    pub(crate) fn summary(failed: &[Self], done: &str) -> Option<Error> {
        let files = failed.chunk_by(|a, b| a.file == b.file).map(|alike| &alike[0].file);
        let problem = format!("not everything could be {done} in {}", some_of(files));
        let remedy = "the warnings above say what each one needs";
        (!failed.is_empty()).then(|| Error::new(problem, remedy))
    }

    /// The same failure of a file that now has another path.
    pub(crate) fn moved_to(self, path: &Path) -> Self {
        let file = path.display().to_string();
        Self { error: self.error.replacen(&self.file, &file, 1), file, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Failures {
    list: Mutex<Vec<Failure>>,
    is_held_back: bool,
}

impl Failures {
    /// For a part of the user's files, all of which may fail. The caller must [report](Reader::report) them.
    pub fn held_back() -> Self {
        Self { is_held_back: true, ..Self::default() }
    }

    /// A file that was read twice is listed once.
    pub fn into_list(self) -> Vec<Failure> {
        let mut list = self.list.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut seen = HashSet::new();
        list.retain(|failure| seen.insert(failure.clone()));
        list
    }

    fn add(&self, failures: Vec<Failure>) {
        self.list.lock().unwrap_or_else(PoisonError::into_inner).extend(failures);
    }
}

impl Reader<'_> {
    /// Follows an `error` in work on all the items at once, and keeps those that pass a `check` by
    /// themselves. The error stands if none does, if all do, or if the caller allows no failures.
    pub fn sift<T>(
        &self,
        error: Error,
        items: Vec<T>,
        check: impl Fn(&T) -> Result<()>,
        file_of: impl Fn(&T) -> String,
    ) -> Result<Vec<T>> {
        let Some(failures) = self.failures else { return Err(error) };
        let mut kept = Vec::new();
        let mut failed = Vec::new();
        for item in items {
            self.progress.check()?;
            match check(&item) {
                Ok(()) => kept.push(item),
                Err(fault) => failed.push(Failure {
                    file: file_of(&item),
                    error: fault.to_string(),
                    hint: fault.remedy,
                }),
            }
        }
        if failed.is_empty() {
            return Err(error);
        } else if failures.is_held_back {
            failures.add(failed);
        } else if kept.is_empty() {
            return Err(self.in_vain(error, &failed));
        } else {
            self.report(failed, true)?;
        }
        Ok(kept)
    }

    /// Warns of some failures, and notes them. Unless anything `is_left` to use, the first is an error.
    pub fn report(&self, failed: Vec<Failure>, is_left: bool) -> Result<()> {
        let Some(first) = failed.first() else { return Ok(()) };
        let Some(failures) = self.failures.filter(|_| is_left) else {
            return Err(self.in_vain(Error::new(&first.error, &first.hint), &failed));
        };
        failed.iter().for_each(|failure| self.warn(failure));
        failures.add(failed);
        Ok(())
    }

    /// Gives the `error` back, after warning of some other failures.
    fn in_vain(&self, error: Error, failed: &[Failure]) -> Error {
        let others = failed.iter().filter(|failure| failure.error != error.to_string());
        others.take(MAX_NAMED_IN_VAIN).for_each(|failure| self.warn(failure));
        error
    }

    fn warn(&self, Failure { error, hint, .. }: &Failure) {
        self.progress.warn(&format!("not used: {error}; {hint}"));
    }
}
