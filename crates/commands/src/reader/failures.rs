//! Lets a batch go on without the files and recordings that cannot be used.

use std::sync::{Mutex, PoisonError};

use nnksc_core::{Error, Result};
use serde::Serialize;

use super::Reader;

/// Where nothing can be used, one cause is likely, and so many names are enough to show it.
const MAX_NAMED_IN_VAIN: usize = 20;

/// A file, or one of its recordings, that could not be used.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub file: String,
    /// What is wrong, and where.
    pub error: String,
    pub hint: String,
}

#[derive(Default)]
pub(crate) struct Failures(Mutex<Vec<Failure>>);

impl Failures {
    pub fn into_list(self) -> Vec<Failure> {
        let Self(list) = self;
        list.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, failures: Vec<Failure>) {
        let Self(list) = self;
        list.lock().unwrap_or_else(PoisonError::into_inner).extend(failures);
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
        let warn = |Failure { error, hint, .. }: &Failure| {
            self.progress.warn(&format!("not used: {error}; {hint}"));
        };
        if kept.is_empty() || failed.is_empty() {
            let others = failed.iter().filter(|failure| failure.error != error.to_string());
            others.take(MAX_NAMED_IN_VAIN).for_each(warn);
            return Err(error);
        }
        failed.iter().for_each(warn);
        failures.add(failed);
        Ok(kept)
    }
}
