//! A record's last metadata entry is a hash of all its other bytes. Parquet's own bookkeeping is
//! covered too, so a file that passes is one that any reader opens. It guards against accidents,
//! at several times the speed of the digests, so that every read can afford it.

use std::ops::Range;

use parquet::file::metadata::KeyValue;
use twox_hash::XxHash3_128;

const KEY: &str = "nnksc.checksum";
const DIGITS: usize = 32;
/// Between a key and its value, Thrift has a byte for the field and one for the length.
const GAP: usize = 2;

pub(crate) fn blank() -> KeyValue {
    KeyValue::new(KEY.into(), "0".repeat(DIGITS))
}

/// Sets the checksum of a file that was written with [`blank`] as its last entry.
pub(crate) fn fill_in(file: &mut [u8]) {
    let (place, checksum) = find(file).expect("the entry has been written");
    file[place].copy_from_slice(checksum.as_bytes());
}

pub(crate) fn holds(file: &[u8]) -> bool {
    find(file).is_some_and(|(place, checksum)| file[place] == *checksum.as_bytes())
}

/// Whether some bytes have the entry, be it right or wrong.
pub(crate) fn is_in(bytes: &[u8]) -> bool {
    find(bytes).is_some()
}

/// Returns where the checksum stands, and what it should be.
fn find(file: &[u8]) -> Option<(Range<usize>, String)> {
    let key_start = file.windows(KEY.len()).rposition(|window| window == KEY.as_bytes())?;
    let start = key_start + KEY.len() + GAP;
    let before = file.get(..start)?;
    let after = file.get(start + DIGITS..)?;
    let checksum = XxHash3_128::oneshot(before) ^ XxHash3_128::oneshot(after);
    Some((start..start + DIGITS, format!("{checksum:032x}")))
}
