use std::fs::File;
use std::io;
use std::path::Path;

use nnksc_core::{Error, Result};

/// Writes beside `path` and renames, so that a failure leaves what was there before.
pub fn write_atomically(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let folder = path.parent().filter(|folder| folder != &Path::new(""));
        let mut builder = tempfile::Builder::new();
        // The umask decides, as for any new file; a temporary file would be private.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let file = builder.prefix(".partial-").tempfile_in(folder.unwrap_or(Path::new(".")))?;
        write(file.as_file())?;
        file.persist(path)?;
        io::Result::Ok(())
    };
    attempt().map_err(|cause| Error::unwritable(path, cause))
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
