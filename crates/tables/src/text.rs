//! Decodes bytes as text, and splits text into lines.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The bytes in each piece that is shown to the encoding detector, or kept from it.
const PIECE_BYTES: usize = 64;

/// Guesses the encoding, unless a byte order mark states it.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Plain ASCII tells the detector nothing, and it would read it at 10 MB/s.
    let non_ascii: Vec<_> = bytes.chunks(PIECE_BYTES).filter(|piece| !piece.is_ascii()).collect();
    detector.feed(&non_ascii.concat(), true);
    let (text, ..) = Encoding::decode(detector.guess(None, Utf8Detection::Allow), bytes);
    text
}

/// Excel's "CSV (Macintosh)" ends lines with a carriage return alone.
pub fn line_end_of(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// The lines that have something on them, trimmed, each with its number.
pub fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = memchr::memchr_iter(line_end_of(text) as u8, text.as_bytes()).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}
