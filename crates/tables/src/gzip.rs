//! Unpacks a file whose name ends in `.gz`.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use nnksc_core::{Error, Result};

use crate::budget::Budget;

/// Unpacks every member, and checks each against its checksum.
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let mut budget = Budget::for_file(packed);
    let mut bytes = Vec::new();
    let mut decoder = MultiGzDecoder::new(packed).take(budget.left().saturating_add(1));
    decoder.read_to_end(&mut bytes).map_err(|cause| {
        Error::new(
            format!("this is not a whole gzip file: {cause}"),
            "copy or pack it again; if it is not packed, take .gz off its name",
        )
    })?;
    budget.spend(bytes.len(), 1)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
