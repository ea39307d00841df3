//! Opens, reads and prepares a user's new files, and goes on past those that cannot be used.

mod failures;
mod files;

pub use failures::Failure;
pub(crate) use failures::Failures;

use std::borrow::Cow;
use std::ops::Range;
use std::slice;

use nnksc_config::Manifest;
use nnksc_core::{Progress, Result, Silent};
use nnksc_ingest::{Entry, SourceFile};
use nnksc_study::files::{Naming, warn_of_files};

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub manifest: &'a Manifest,
    /// The sensors of which each recording has a file. With none, they are those that the files have.
    pub sensors: &'a [String],
    /// The text of a model's skeleton, for the files that have none beside them.
    pub skeleton: Option<&'a str>,
    pub progress: &'a dyn Progress,
    /// Where the files that cannot be used are noted. Without it, the first such file is an error.
    pub failures: Option<&'a Failures>,
}

/// How many of the user's files are read.
#[derive(Clone, Copy)]
pub(crate) enum Batch {
    All,
    /// A rate that was set may be meant for the other files.
    Subset,
}

/// The recordings that could be read and prepared.
pub(crate) struct Takes<'f> {
    pub entries: Vec<Entry>,
    /// The files that could be read, which the entries point into.
    pub files: Cow<'f, [SourceFile]>,
    /// The position of each of those among the files that were given.
    pub positions: Vec<usize>,
}

impl<'a> Reader<'a> {
    /// A reader for which no model has settled anything.
    pub fn new(manifest: &'a Manifest, progress: &'a dyn Progress) -> Self {
        Self { manifest, sensors: &[], skeleton: None, progress, failures: None }
    }

    pub fn naming(&self) -> Naming<'a> {
        Naming::of_new_files(self.manifest, self.sensors)
    }

    /// Reads some files. What `prepare` makes of one recording must not depend on the others.
    pub fn takes<'f>(
        &self,
        files: &'f [SourceFile],
        batch: Batch,
        prepare: impl Fn(&mut [Entry], &[SourceFile], &dyn Progress) -> Result<()>,
    ) -> Result<Takes<'f>> {
        self.prepared(self.unprepared(files, batch)?, batch, prepare)
    }

    /// The first half of [`Self::takes`].
    pub fn unprepared<'f>(&self, files: &'f [SourceFile], batch: Batch) -> Result<Takes<'f>> {
        let takes = self.readable(files, batch)?;
        warn_of_files(&takes.entries, &takes.files, self.progress);
        Ok(takes)
    }

    /// The second half of [`Self::takes`].
    pub fn prepared<'f>(
        &self,
        Takes { mut entries, files, positions }: Takes<'f>,
        batch: Batch,
        prepare: impl Fn(&mut [Entry], &[SourceFile], &dyn Progress) -> Result<()>,
    ) -> Result<Takes<'f>> {
        if let Err(error) = prepare(&mut entries, &files, self.progress) {
            // The attempt has changed the recordings, so they are read again.
            let check =
                |entry: &Entry| prepare(slice::from_mut(&mut entry.clone()), &files, &Silent);
            let file_of = |entry: &Entry| files[entry.origin.file].path.display().to_string();
            entries = self.sift(error, self.read(&files, batch)?, check, file_of)?;
            prepare(&mut entries, &files, self.progress)?;
        }
        Ok(Takes { entries, files, positions })
    }

    fn readable<'f>(&self, files: &'f [SourceFile], batch: Batch) -> Result<Takes<'f>> {
        let error = match self.read(files, batch) {
            Ok(entries) => {
                let positions = Vec::from_iter(0..files.len());
                return Ok(Takes { entries, files: files.into(), positions });
            }
            Err(error) => error,
        };
        let check = |run: &Range<usize>| self.read(&files[run.clone()], Batch::Subset).map(drop);
        let file_of = |run: &Range<usize>| files[run.start].path.display().to_string();
        let runs = self.sift(error, self.naming().runs(files)?, check, file_of)?;
        let positions: Vec<_> = runs.into_iter().flatten().collect();
        let files: Vec<_> = positions.iter().map(|&position| files[position].clone()).collect();
        Ok(Takes { entries: self.read(&files, batch)?, files: files.into(), positions })
    }

    fn read(&self, files: &[SourceFile], batch: Batch) -> Result<Vec<Entry>> {
        match batch {
            _ if files.is_empty() => Ok(Vec::new()),
            Batch::All => self.naming().read(files, &Silent),
            Batch::Subset => self.naming().read_subset(files, &Silent),
        }
    }
}
