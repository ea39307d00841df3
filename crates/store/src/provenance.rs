//! Tells a cache's files from a user's. A name proves nothing: other programs also name files
//! after their digests, and keep them in folders such as `train`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::checksum;
use crate::envelope::{Envelope, PARQUET_MAGIC};
use crate::lease::has_gate;
use crate::record::digest_in;

/// Only a few short fields of Parquet's follow a record's checksum.
const TAIL_BYTES: u64 = 512;

/// Whether a file belongs to a cache or a remote, wherever that lies and whatever it is called.
pub fn is_cache_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    // The root is above the stage's folder, and a tile lies one folder deeper.
    let is_in_cache = || path.ancestors().skip(2).take(2).any(has_gate);
    name.and_then(digest_in).is_some() && (is_signed(path) || is_in_cache() && !is_foreign(path))
}

/// Whether a file ends as a record does.
pub fn is_signed(path: &Path) -> bool {
    tail_of(path).is_ok_and(|tail| checksum::is_in(&tail))
}

/// Whether a file looks like a record that a power cut or a broken copy has left unfinished.
pub fn is_torn(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(PARQUET_MAGIC.len() as u64).read_to_end(&mut start));
    let begins_so = PARQUET_MAGIC.starts_with(&start) || start.iter().all(|&byte| byte == 0);
    read.is_ok() && begins_so && Envelope::open(path).map_or(true, |footer| footer.is_ours())
}

/// Whether a file is sound Parquet from another program.
pub(crate) fn is_foreign(path: &Path) -> bool {
    !is_signed(path) && Envelope::open(path).is_ok_and(|footer| !footer.is_ours())
}

fn tail_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail)
}
