//! Tests the checksums of a Parquet file's pages, which polars passes over.
//!
//! A column is a chain of pages, each after a header in Thrift's compact encoding.

use flate2::Crc;

use crate::gzip;

/// A gzip stream starts with these bytes, and no other codec's can.
const GZIP_MARK: [u8; 3] = [0x1f, 0x8b, 0x08];
/// A header has structs three deep. The limit spares the stack.
const MAX_DEPTH: usize = 8;

/// The types of Thrift's fields that a page's header can have.
mod kind {
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const I32: u8 = 5;
    pub const I64: u8 = 6;
    pub const BINARY: u8 = 8;
    pub const STRUCT: u8 = 12;
}

/// The numbers of a header's fields, from the outer struct inwards.
mod field {
    pub const UNPACKED_SIZE: &[u8] = &[2];
    pub const PACKED_SIZE: &[u8] = &[3];
    pub const CRC: &[u8] = &[4];
    pub const DEFINITION_BYTES: &[u8] = &[8, 5];
    pub const REPETITION_BYTES: &[u8] = &[8, 6];
}

#[derive(Default)]
struct Header {
    unpacked_size: usize,
    packed_size: usize,
    crc: Option<u32>,
    /// The bytes at the start of a page of version 2 that are never compressed.
    level_bytes: usize,
}

/// Whether a page of this column fails a checksum. Headers that make no sense are left to polars.
pub(super) fn has_damaged_page(mut column: &[u8]) -> bool {
    let mut pages = std::iter::from_fn(|| {
        let mut header = Header::default();
        header.read(&mut column, &mut Vec::new())?;
        let page = column.split_off(..header.packed_size)?;
        Some((header, page))
    });
    pages.any(|(header, page)| !header.fits(page))
}

impl Header {
    fn fits(&self, page: &[u8]) -> bool {
        if let Some(stated) = self.crc {
            let mut crc = Crc::new();
            crc.update(page);
            return crc.sum() == stated;
        }
        let values = page.get(self.level_bytes..).unwrap_or_default();
        let is_gzipped = self.packed_size != self.unpacked_size && values.starts_with(&GZIP_MARK);
        !is_gzipped || gzip::unpack(values).is_ok()
    }

    /// Takes a struct off `bytes`. `path` has the numbers of the fields that it lies in.
    fn read(&mut self, bytes: &mut &[u8], path: &mut Vec<u8>) -> Option<()> {
        let mut number = 0_u8;
        loop {
            let tag = *bytes.split_off_first()?;
            if tag == 0 {
                return Some(());
            }
            // No header leaves out so many fields that it needs the long form of a tag.
            number = number.checked_add(Some(tag >> 4).filter(|&step| step > 0)?)?;
            path.push(number);
            match tag & 0x0f {
                kind::TRUE | kind::FALSE => {}
                kind::I32 | kind::I64 => self.note(path, varint(bytes)?),
                kind::BINARY => {
                    let length = usize::try_from(varint(bytes)?).ok()?;
                    bytes.split_off(..length)?;
                }
                kind::STRUCT if path.len() < MAX_DEPTH => self.read(bytes, path)?,
                _ => return None,
            }
            path.pop();
        }
    }

    fn note(&mut self, path: &[u8], zigzag: u64) {
        let value = ((zigzag >> 1) ^ (zigzag & 1).wrapping_neg()) as u32;
        match path {
            field::UNPACKED_SIZE => self.unpacked_size = value as usize,
            field::PACKED_SIZE => self.packed_size = value as usize,
            field::CRC => self.crc = Some(value),
            field::DEFINITION_BYTES | field::REPETITION_BYTES => {
                self.level_bytes = self.level_bytes.saturating_add(value as usize);
            }
            _ => {}
        }
    }
}

/// Takes a number with seven bits in each byte, the lowest first.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// A data page of fewer than 64 bytes. Its header ends in a struct with a text and a flag.
    fn page(body: &[u8], crc: Option<i32>) -> Vec<u8> {
        let mut bytes = vec![0x15, 0, 0x15, 18, 0x15, 2 * body.len() as u8];
        if let Some(crc) = crc {
            let zigzag = ((crc << 1) ^ (crc >> 31)) as u32;
            bytes.push(0x15);
            bytes.extend([0, 7, 14, 21].map(|shift| (zigzag >> shift) as u8 | 0x80));
            bytes.push((zigzag >> 28) as u8);
        }
        bytes.extend([if crc.is_some() { 0x1c } else { 0x2c }, 0x18, 1, b'a', 0x11, 0, 0]);
        [&bytes, body].concat()
    }

    #[test]
    fn a_flipped_bit_shows_in_a_page_with_a_checksum_or_in_gzip() {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(b"123456789").unwrap();
        let gzipped = encoder.finish().unwrap();
        for last in [page(b"123456789", Some(0xcbf4_3926_u32 as i32)), page(&gzipped, None)] {
            let column = [page(b"unchecked", None), last].concat();
            assert!(!has_damaged_page(&column));
            let digit = column.iter().rposition(|&byte| byte == b'5').unwrap();
            for position in 0..column.len() {
                for bit in 0..8 {
                    let mut flipped = column.clone();
                    flipped[position] ^= 1 << bit;
                    assert!(has_damaged_page(&flipped) || position != digit);
                }
            }
        }
    }
}
