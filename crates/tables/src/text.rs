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

/// Takes off the Markdown fences around text that was copied from a page or a chat. An opening
/// fence leaves an empty line, so that the other lines keep their numbers.
pub fn without_fences(text: Cow<'_, str>) -> Cow<'_, str> {
    const LINE_ENDS: [char; 2] = ['\n', '\r'];
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|fence| line.starts_with(fence));
    let (blank, filled) = text.split_at(text.len() - text.trim_start().len());
    let mut inner = filled;
    if is_fence(inner) {
        inner = inner.trim_start_matches(|character| !LINE_ENDS.contains(&character));
    }
    let above_last_line =
        inner.trim_end().trim_end_matches(|character| !LINE_ENDS.contains(&character));
    if is_fence(inner[above_last_line.len()..].trim_start()) {
        inner = above_last_line;
    }
    if inner.len() == filled.len() { text } else { Cow::Owned([blank, inner].concat()) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_first_or_last_line_is_a_fence() {
        for (text, expected) in [
            ("```csv\nx\n1\n```\n", "\nx\n1\n"),
            ("\r\n~~~\r\nx\r\n1\r\n  ~~~~", "\r\n\r\nx\r\n1\r\n"),
            ("x\r1\r```\r\r", "x\r1\r"),
            ("x\n```\n1", "x\n```\n1"),
            ("```", ""),
            ("", ""),
        ] {
            assert_eq!(without_fences(text.into()), expected);
        }
    }
}
