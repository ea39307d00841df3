//! Small binary files, laid out as their specifications say.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;

/// Builds MAT-files in one byte order.
#[derive(Clone, Copy)]
pub struct Mat {
    pub is_big_endian: bool,
}

impl Mat {
    pub fn file(self, variables: &[Vec<u8>]) -> Vec<u8> {
        let mark = if self.is_big_endian { b"\x01\x00MI" } else { b"\x00\x01IM" };
        [format!("{:124}", "MATLAB 5.0 MAT-file").as_bytes(), mark, &variables.concat()].concat()
    }

    fn ordered<const N: usize>(self, mut little: [u8; N]) -> [u8; N] {
        if self.is_big_endian {
            little.reverse();
        }
        little
    }

    pub fn words(self, words: &[u32]) -> Vec<u8> {
        words.iter().flat_map(|word| self.ordered(word.to_le_bytes())).collect()
    }

    fn element(self, kind: u32, data: &[u8]) -> Vec<u8> {
        let length = data.len() as u32;
        let tag = if (1..=4).contains(&length) {
            self.words(&[length << 16 | kind])
        } else {
            self.words(&[kind, length])
        };
        let mut bytes = [&tag, data].concat();
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        bytes
    }

    pub fn array(self, name: &str, class: u32, shape: &[u32], contents: &[u8]) -> Vec<u8> {
        let parts = [
            self.element(6, &self.words(&[class, 0])),
            self.element(5, &self.words(shape)),
            self.element(1, name.as_bytes()),
        ];
        self.element(14, &[&parts.concat(), contents].concat())
    }

    /// Writes an array of doubles, whose values go column by column.
    pub fn doubles(self, name: &str, shape: &[u32], values: &[f64]) -> Vec<u8> {
        let data: Vec<_> =
            values.iter().flat_map(|value| self.ordered(value.to_le_bytes())).collect();
        self.array(name, 6, shape, &self.element(9, &data))
    }

    /// Writes an array of doubles that are stored as bytes.
    pub fn small(self, name: &str, shape: &[u32], values: &[u8]) -> Vec<u8> {
        self.array(name, 6, shape, &self.element(2, values))
    }

    pub fn text(self, name: &str, text: &str) -> Vec<u8> {
        let data: Vec<_> =
            text.encode_utf16().flat_map(|code| self.ordered(code.to_le_bytes())).collect();
        self.array(name, 4, &[1, data.len() as u32 / 2], &self.element(4, &data))
    }

    pub fn cell(self, name: &str, items: &[Vec<u8>]) -> Vec<u8> {
        self.array(name, 1, &[1, items.len() as u32], &items.concat())
    }

    pub fn record(self, fields: &[(&str, Vec<u8>)]) -> Vec<u8> {
        let names: String = fields.iter().map(|(name, _)| format!("{name:\0<8}")).collect();
        let values = fields.iter().flat_map(|(_, value)| value.clone()).collect();
        self.array(
            "",
            2,
            &[1, 1],
            &[self.element(5, &self.words(&[8])), self.element(1, names.as_bytes()), values]
                .concat(),
        )
    }

    pub fn compressed(self, variable: &[u8]) -> Vec<u8> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(variable).unwrap();
        let packed = encoder.finish().unwrap();
        [self.words(&[15, packed.len() as u32]), packed].concat()
    }
}

pub fn npy(descriptor: &str, shape: &str, is_fortran: bool, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '{descriptor}', 'fortran_order': {order}, 'shape': {shape}, }}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

/// A `.npy` file of the numbers from 0, stored as bytes.
pub fn counting(shape: &str, count: u8) -> Vec<u8> {
    npy("|u1", shape, false, &Vec::from_iter(0..count))
}

pub fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        archive
            .start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn parquet(mut frame: polars::prelude::DataFrame) -> Vec<u8> {
    let mut bytes = Vec::new();
    polars::prelude::ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}
