//! Lets many runs and a prune share one cache.
//!
//! A run lists what it uses in a lease, and keeps a lock on that for as long as it lives, so the
//! lease of a killed run lapses by itself. It adds to the list under a shared lock on the gate.
//! Whoever deletes holds the gate alone, so that no lease grows meanwhile.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use nnksc_core::{Digest, Error, Result};

use crate::record::children;

const FOLDER: &str = ".runs";
const GATE: &str = "gate";
/// The lock and the list are two files, because on Windows a locked file cannot be read.
const LOCK: &str = "lock";
const LIST: &str = "uses";
const TURN: &str = "turn";

pub(crate) struct Lease {
    folder: PathBuf,
    files: Mutex<Option<LeaseFiles>>,
}

struct LeaseFiles {
    gate: File,
    list: File,
    names: HashSet<String>,
    lock_path: PathBuf,
    _lock: File,
}

impl Lease {
    /// Nothing is written until something is held.
    pub fn new(root: &Path) -> Self {
        Self { folder: root.join(FOLDER), files: Mutex::default() }
    }

    /// Protects a file, or all in a folder, until the lease is dropped. In a cache that cannot be
    /// written or locked this does nothing, and what goes missing is computed again.
    pub fn hold(&self, name: &str) {
        let Ok(mut files) = self.files.lock() else { return };
        if files.is_none() {
            *files = LeaseFiles::new(&self.folder).ok();
        }
        if let Some(files) = files.as_mut().filter(|files| !files.names.contains(name)) {
            files.add(name).ok();
        }
    }

    fn lock_path(&self) -> Option<PathBuf> {
        Some(self.files.lock().ok()?.as_ref()?.lock_path.clone())
    }
}

impl LeaseFiles {
    fn new(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let gate = open_lock(&folder.join(GATE))?;
        gate.lock_shared()?;
        let (lock, lock_path) = crate::atomic::builder()
            .prefix("")
            .suffix(&format!(".{LOCK}"))
            .tempfile_in(folder)?
            .keep()?;
        lock.lock()?;
        let list = File::create(lock_path.with_extension(LIST))?;
        gate.unlock()?;
        Ok(Self { gate, list, names: HashSet::new(), lock_path, _lock: lock })
    }

    fn add(&mut self, name: &str) -> io::Result<()> {
        self.names.insert(name.to_owned());
        self.gate.lock_shared()?;
        let written = self.list.write_all(format!("{name}\n").as_bytes());
        self.gate.unlock().and(written)
    }
}

impl Drop for LeaseFiles {
    fn drop(&mut self) {
        end_lease(&self.lock_path);
    }
}

fn end_lease(lock_path: &Path) {
    fs::remove_file(lock_path.with_extension(LIST)).ok();
    fs::remove_file(lock_path).ok();
}

/// Over NFS a lock needs write access, which another user's file may not give.
fn open_lock(path: &Path) -> io::Result<File> {
    let options = File::options().read(true).write(true).create(true).truncate(false).clone();
    options.open(path).or_else(|_| File::open(path))
}

fn is_locked(path: &Path) -> bool {
    match File::open(path) {
        Ok(file) => file.try_lock_shared().is_err(),
        Err(cause) => cause.kind() != io::ErrorKind::NotFound,
    }
}

/// Whether a run has used this folder as its cache.
pub(crate) fn has_gate(root: &Path) -> bool {
    root.join(FOLDER).join(GATE).is_file()
}

/// Our locks are empty, so a file of such a name that has contents is somebody else's.
fn lock_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    children(folder).into_iter().filter(|path| path.metadata().is_ok_and(|file| file.len() == 0))
}

/// Takes a first look, without the gate, for the lease of a killed run.
pub(crate) fn has_lapsed(root: &Path) -> bool {
    let is_lock = |path: &PathBuf| path.extension() == Some(LOCK.as_ref());
    lock_files(&root.join(FOLDER)).filter(is_lock).any(|path| !is_locked(&path))
}

/// While this lives, no run starts to use anything, and files may be deleted.
pub struct Standstill {
    _gate: File,
    in_use: HashSet<String>,
    /// The number of other runs that are alive.
    pub runs: usize,
    /// The locks that killed runs have left.
    lapsed: Vec<PathBuf>,
}

impl Standstill {
    /// What the caller's lease holds does not count as in use.
    pub(crate) fn new(root: &Path, caller: Option<&Lease>) -> Result<Self> {
        let folder = root.join(FOLDER);
        let callers_lock = caller.and_then(Lease::lock_path);
        let gate = fs::create_dir_all(&folder).and_then(|()| open_lock(&folder.join(GATE)));
        let gate = gate.and_then(|gate| gate.lock().map(|()| gate));
        let gate = gate.map_err(|cause| Error::unwritable(&folder, cause))?;
        let mut standstill =
            Self { _gate: gate, in_use: HashSet::new(), runs: 0, lapsed: Vec::new() };
        for path in lock_files(&folder) {
            let is_lease = path.extension() == Some(LOCK.as_ref());
            let is_turn = path.extension() == Some(TURN.as_ref());
            let is_callers =
                callers_lock.as_ref().is_some_and(|lock| lock.file_name() == path.file_name());
            if !(is_lease || is_turn) || is_callers {
                continue;
            }
            if !is_locked(&path) {
                standstill.lapsed.push(path);
            } else if is_lease {
                standstill.runs += 1;
                let list = path.with_extension(LIST);
                match fs::read_to_string(&list) {
                    Ok(names) => standstill.in_use.extend(names.lines().map(str::to_owned)),
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                    Err(cause) => return Err(Error::unreadable(&list, cause)),
                }
            }
        }
        Ok(standstill)
    }

    /// `name` is a path below the cache's root, with / between its parts.
    pub fn is_in_use(&self, name: &str) -> bool {
        let folder = name.rsplit_once('/').map_or(name, |(folder, _)| folder);
        self.in_use.contains(name) || self.in_use.contains(folder)
    }

    pub fn end_lapsed_leases(&self) {
        self.lapsed.iter().for_each(|lock| end_lease(lock));
    }
}

/// The sole right to do one job, so that runs started together do not each do all of it.
pub struct Turn {
    path: PathBuf,
    _lock: File,
    /// Whether another run had it first, and may have done the job.
    pub waited: bool,
}

impl Turn {
    /// Returns `None` where locks cannot be had; the job is then done regardless.
    pub(crate) fn take(root: &Path, job: Digest, on_wait: impl FnOnce()) -> Option<Self> {
        let path = root.join(FOLDER).join(format!("{job}.{TURN}"));
        let lock = open_lock(&path).ok()?;
        let waited = match lock.try_lock() {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) => {
                on_wait();
                lock.lock().is_ok()
            }
            Err(TryLockError::Error(_)) => return None,
        };
        Some(Self { path, _lock: lock, waited })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
