//! Writes beside a file and renames, so that a failure leaves what was there before.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nnksc_core::{Error, Result};

/// The prefix of a file that is still being written.
pub(crate) const PARTIAL: &str = ".partial-";

/// The files that this process is writing.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A file that is replaced passes on its permissions.
pub fn write_atomically(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
    let replaced = path.metadata().ok();
    // A private file's successor must not be open to others even while it is written.
    let builder = if replaced.is_some() { tempfile::Builder::new() } else { builder() };
    let partial = Partial::new(path, builder)?;
    if let Some(replaced) = &replaced {
        inherit_access(&partial.file, replaced);
    }
    partial.write(write)?;
    partial.finish()
}

/// A file system without permissions refuses these calls, and there nothing is lost by that.
#[cfg(unix)]
fn inherit_access(file: &File, replaced: &Metadata) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    const GROUP_BITS: u32 = 0o070;

    // Only the superuser may give a file away.
    fchown(file, Some(replaced.uid()), None).ok();
    let mode = match fchown(file, None, Some(replaced.gid())) {
        Ok(()) => replaced.mode(),
        // What one group was allowed must not pass to another.
        Err(_) => replaced.mode() & !GROUP_BITS,
    };
    file.set_permissions(fs::Permissions::from_mode(mode)).ok();
}

#[cfg(not(unix))]
fn inherit_access(file: &File, replaced: &Metadata) {
    file.set_permissions(replaced.permissions()).ok();
}

/// Removes the unfinished files of a process that is about to end, and stalls any new write.
pub fn abandon_writes() {
    let unfinished = unfinished();
    for path in unfinished.iter() {
        fs::remove_file(path).ok();
    }
    // The lock is never released, so no other thread can start a file.
    std::mem::forget(unfinished);
}

/// A file under a temporary name. It is removed if it is dropped before it is finished.
pub struct Partial {
    file: File,
    path: PathBuf,
    target: PathBuf,
}

impl Partial {
    fn new(target: &Path, mut builder: tempfile::Builder) -> Result<Self> {
        let folder = target.parent().filter(|folder| folder != &Path::new(""));
        let mut unfinished = unfinished();
        let file = builder.prefix(PARTIAL).tempfile_in(folder.unwrap_or(Path::new(".")));
        let kept = file.and_then(|file| Ok(file.keep()?));
        let (file, path) = kept.map_err(|cause| Error::unwritable(target, cause))?;
        unfinished.insert(path.clone());
        Ok(Self { file, path, target: target.to_owned() })
    }

    /// Creates the target's folder if need be.
    pub fn with_folder(target: &Path) -> Result<Self> {
        let folder = target.parent().unwrap_or(target);
        fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
        Self::new(target, builder())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, write: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        write(&self.file).map_err(|cause| Error::unwritable(&self.target, cause))
    }

    pub fn finish(self) -> Result<()> {
        fs::rename(&self.path, &self.target).map_err(|cause| Error::unwritable(&self.target, cause))
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
        unfinished().remove(&self.path);
    }
}

/// The umask decides who may read, as for any new file; a temporary file would be private.
pub(crate) fn builder<'a, 'b>() -> tempfile::Builder<'a, 'b> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result");
        write_atomically(&path, |mut file| file.write_all(b"old")).unwrap();
        let error = write_atomically(&path, |mut file| {
            file.write_all(b"half of the new")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().remedy.contains("free space"));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
