//! Finds the lines in bytes that come a few at a time.

use encoding_rs::{Decoder, Encoding};
use nnksc_tables::text::decode;

/// What a line has beyond so many bytes is dropped, so that input with no line end fills no memory.
const MAX_LINE_BYTES: usize = 1 << 20;
/// A byte order mark has at most so many bytes.
const MARK_BYTES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// It counts from 1.
    pub number: usize,
    pub text: String,
}

#[derive(Default)]
pub struct LineSplitter {
    /// The stream's first bytes, until there are enough to hold a byte order mark.
    first_bytes: Vec<u8>,
    /// There is one if a byte order mark has stated the encoding.
    decoder: Option<Decoder>,
    unfinished: Vec<u8>,
    follows_return: bool,
    count: usize,
}

impl LineSplitter {
    /// Gives the lines that these bytes end, by a line feed, a carriage return or both.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Line> {
        if self.first_bytes.len() >= MARK_BYTES {
            return self.decode_and_split(bytes);
        }
        self.first_bytes.extend(bytes);
        if self.first_bytes.len() < MARK_BYTES {
            return Vec::new();
        }
        let bytes = self.first_bytes.clone();
        self.decoder = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding.new_decoder());
        self.decode_and_split(&bytes)
    }

    /// Gives what is left at the end of the input, where the last line may have no line end.
    pub fn finish(mut self) -> Vec<Line> {
        let first_bytes = std::mem::take(&mut self.first_bytes);
        let mut lines = Vec::new();
        if first_bytes.len() < MARK_BYTES {
            lines = self.split(&first_bytes);
        }
        lines.push(self.end_line());
        lines
    }

    fn decode_and_split(&mut self, bytes: &[u8]) -> Vec<Line> {
        let Some(decoder) = &mut self.decoder else { return self.split(bytes) };
        let room = decoder.max_utf8_buffer_length(bytes.len()).expect("the bytes are in memory");
        let mut text = String::with_capacity(room);
        let _ = decoder.decode_to_string(bytes, &mut text, false);
        self.split(text.as_bytes())
    }

    fn split(&mut self, bytes: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let follows_return =
                std::mem::replace(&mut self.follows_return, piece.ends_with(b"\r"));
            match piece {
                b"\n" if follows_return => {}
                [text @ .., b'\n' | b'\r'] => {
                    self.keep(text);
                    lines.push(self.end_line());
                }
                text => self.keep(text),
            }
        }
        lines
    }

    fn keep(&mut self, text: &[u8]) {
        let room = MAX_LINE_BYTES - self.unfinished.len();
        self.unfinished.extend(&text[..text.len().min(room)]);
    }

    fn end_line(&mut self) -> Line {
        self.count += 1;
        let text = String::from_utf8(std::mem::take(&mut self.unfinished));
        let text = text.unwrap_or_else(|other| decode(other.as_bytes()).into_owned());
        Line { number: self.count, text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_in_any_encoding_and_wherever_the_bytes_are_divided() {
        let text = "knee (°)\r\n1\n\n2\r3";
        let wide = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
        let narrow = text.chars().map(|letter| letter as u8);
        let marked = format!("\u{feff}{text}").into_bytes();
        for bytes in [text.into(), marked, Vec::from_iter(wide), Vec::from_iter(narrow)] {
            for size in 1..=bytes.len() {
                let mut splitter = LineSplitter::default();
                let mut lines =
                    Vec::from_iter(bytes.chunks(size).flat_map(|part| splitter.push(part)));
                lines.extend(splitter.finish());
                let texts = Vec::from_iter(lines.iter().map(|line| line.text.as_str()));
                assert_eq!((texts, lines[4].number), (vec!["knee (°)", "1", "", "2", "3"], 5));
            }
        }
    }

    #[test]
    fn a_line_that_never_ends_fills_no_memory() {
        let mut splitter = LineSplitter::default();
        (0..5).for_each(|_| assert_eq!(splitter.push(&vec![b'1'; MAX_LINE_BYTES]), []));
        assert_eq!(splitter.finish()[0].text.len(), MAX_LINE_BYTES);
    }
}
