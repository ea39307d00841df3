//! MATLAB's Level 5 file, which versions 5 to 7 write: a header, and then elements that each have
//! a type and a length. Arrays are stored column by column.

use std::io::Read;

use flate2::bufread::ZlibDecoder;
use ndarray::{ArrayD, IxDyn, ShapeBuilder};
use nnksc_core::{Error, Result};

use super::{Variable, Variables};
use crate::budget::Budget;

const HEADER: usize = 128;
const MAX_DEPTH: usize = 32;
const MAX_DIMENSIONS: usize = 32;

/// Types of element.
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
/// In an array's flags, above its class.
const COMPLEX: u32 = 0x800;

struct Parser {
    is_big_endian: bool,
    budget: Budget,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Variables> {
    let is_big_endian = match bytes.get(HEADER - 4..HEADER) {
        Some(b"\x00\x01IM") => false,
        Some(b"\x01\x00MI") => true,
        Some(b"\x00\x02IM" | b"\x02\x00MI") => {
            return Err(other_version("this is a MATLAB 7.3 file, which is HDF5"));
        }
        _ => return Err(other_version("this is not a MAT-file of version 5 to 7")),
    };
    let mut parser = Parser { is_big_endian, budget: Budget::for_file(bytes) };
    let (mut rest, mut variables) = (&bytes[HEADER..], Vec::new());
    while !rest.is_empty() {
        let at = bytes.len() - rest.len();
        let variable =
            parser.variable(&mut rest).map_err(|error| error.at(format_args!("byte {at}")))?;
        // The data of objects follows under no name.
        variables.extend(Some(variable).filter(|(name, _)| !name.is_empty()));
    }
    Ok(variables)
}

impl Parser {
    fn word(&self, bytes: &[u8]) -> Result<u32> {
        let bytes = *bytes.first_chunk().ok_or_else(cut_short)?;
        Ok(if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    /// Takes the next element's type and data.
    fn element<'a>(&self, rest: &mut &'a [u8]) -> Result<(u32, &'a [u8])> {
        let (tag, after) = rest.split_at_checked(8).ok_or_else(cut_short)?;
        let kind = self.word(tag)?;
        // Up to four bytes can stand within the tag.
        if kind >> 16 != 0 {
            *rest = after;
            return Ok((kind & 0xffff, tag[4..].get(..kind as usize >> 16).ok_or_else(damaged)?));
        }
        let length = self.word(&tag[4..])? as usize;
        let data = after.get(..length).ok_or_else(cut_short)?;
        let padded = if kind == COMPRESSED { length } else { length.next_multiple_of(8) };
        *rest = after.get(padded..).unwrap_or_default();
        Ok((kind, data))
    }

    fn variable(&mut self, rest: &mut &[u8]) -> Result<(String, Variable)> {
        let (COMPRESSED, packed) = self.element(&mut &**rest)? else { return self.array(rest, 0) };
        self.element(rest)?;
        let (mut decoder, mut unpacked) = (ZlibDecoder::new(packed), vec![0; 8]);
        decoder.read_exact(&mut unpacked).map_err(|_| damaged())?;
        let length = self.word(&unpacked[4..])? as usize;
        self.budget.spend(length, 1)?;
        unpacked.reserve(length + 8);
        // The checksum is tested on reading past the end.
        decoder.take(length as u64 + 8).read_to_end(&mut unpacked).map_err(|_| damaged())?;
        self.array(&mut unpacked.as_slice(), 0)
    }

    fn array(&mut self, outer: &mut &[u8], depth: usize) -> Result<(String, Variable)> {
        if depth > MAX_DEPTH {
            let problem = format!("cells or structs are nested past the limit of {MAX_DEPTH}");
            return Err(Error::new(problem, "save the recordings in one cell array"));
        }
        self.budget.spend(1, size_of::<(String, Variable)>())?;
        let (MATRIX, mut rest) = self.element(outer)? else { return Err(damaged()) };
        if rest.is_empty() {
            return Ok((String::new(), Variable::List(Vec::new())));
        }
        let flags = self.word(self.element(&mut rest)?.1)?;
        // A table, a string or a date has no dimensions here.
        let shape = if flags & 0xff == 17 { Vec::new() } else { self.numbers(&mut rest)? };
        if shape.len() > MAX_DIMENSIONS || shape.iter().any(|&length| length < 0.0) {
            return Err(damaged());
        }
        let shape: Vec<_> = shape.into_iter().map(|length| length as usize).collect();
        let name = String::from_utf8_lossy(self.element(&mut rest)?.1).into_owned();
        let count = shape.iter().fold(1_usize, |all, &own| all.saturating_mul(own));
        let variable = match flags & 0xff {
            1 => {
                let items = (0..count).map(|_| Ok(self.array(&mut rest, depth + 1)?.1));
                Variable::List(items.collect::<Result<_>>()?)
            }
            2 => self.structs(&mut rest, count, depth)?,
            4 => Variable::Texts(self.texts(&mut rest, &shape)?),
            5 => Variable::Unusable("a sparse matrix"),
            6..=15 if flags & COMPLEX != 0 => Variable::Unusable("complex numbers"),
            6..=15 => {
                let values = ArrayD::from_shape_vec(IxDyn(&shape).f(), self.numbers(&mut rest)?);
                Variable::Numbers(values.map_err(|_| cut_short())?)
            }
            _ => Variable::Unusable("a MATLAB object, such as a table or a string"),
        };
        Ok((name, variable))
    }

    fn structs(&mut self, rest: &mut &[u8], count: usize, depth: usize) -> Result<Variable> {
        let length = self.word(self.element(rest)?.1)?.max(1) as usize;
        let names = self.element(rest)?.1.chunks(length);
        let names = names.map(|name| name.split(|&byte| byte == 0).next().unwrap_or_default());
        let names: Vec<_> = names.map(String::from_utf8_lossy).collect();
        let mut records = Vec::new();
        for _ in (0..count).take_while(|_| !names.is_empty()) {
            self.budget.spend(names.len(), length)?;
            let fields =
                names.iter().map(|name| Ok((name.to_string(), self.array(rest, depth + 1)?.1)));
            records.push(Variable::Record(fields.collect::<Result<_>>()?));
        }
        Ok(if records.len() == 1 { records.remove(0) } else { Variable::List(records) })
    }

    /// One for each row.
    fn texts(&mut self, rest: &mut &[u8], shape: &[usize]) -> Result<Vec<String>> {
        let codes: Vec<u16> = match self.element(&mut &**rest)? {
            (UTF8, bytes) => String::from_utf8_lossy(bytes).encode_utf16().collect(),
            _ => self.numbers(rest)?.into_iter().map(|code| code as u16).collect(),
        };
        let rows = shape.first().map_or(0, |&rows| rows.min(codes.len()));
        self.budget.spend(rows, size_of::<String>())?;
        let row = |row: usize| codes[row..].iter().step_by(rows).copied().collect::<Vec<_>>();
        Ok((0..rows).map(|own| String::from_utf16_lossy(&row(own)).trim_end().to_owned()).collect())
    }

    /// Whatever an array's class, its values are stored in the smallest type that holds them.
    fn numbers(&mut self, rest: &mut &[u8]) -> Result<Vec<f64>> {
        let (kind, data) = self.element(rest)?;
        match kind {
            1 => self.convert(data, |own| f64::from(i8::from_le_bytes(own))),
            2 => self.convert(data, |own| f64::from(u8::from_le_bytes(own))),
            3 => self.convert(data, |own| f64::from(i16::from_le_bytes(own))),
            4 | 17 => self.convert(data, |own| f64::from(u16::from_le_bytes(own))),
            5 => self.convert(data, |own| f64::from(i32::from_le_bytes(own))),
            6 | 18 => self.convert(data, |own| f64::from(u32::from_le_bytes(own))),
            7 => self.convert(data, |own| f64::from(f32::from_le_bytes(own))),
            9 => self.convert(data, f64::from_le_bytes),
            12 => self.convert(data, |own| i64::from_le_bytes(own) as f64),
            13 => self.convert(data, |own| u64::from_le_bytes(own) as f64),
            _ => Err(damaged()),
        }
    }

    fn convert<const N: usize>(
        &mut self,
        data: &[u8],
        read: impl Fn([u8; N]) -> f64,
    ) -> Result<Vec<f64>> {
        self.budget.spend(data.len() / N, 8 - N)?;
        let cells = data.as_chunks::<N>().0.iter();
        Ok(match self.is_big_endian {
            true => cells.map(|own| read(std::array::from_fn(|at| own[N - 1 - at]))).collect(),
            false => cells.map(|&own| read(own)).collect(),
        })
    }
}

fn other_version(problem: &str) -> Error {
    Error::new(problem, "in MATLAB, load it and save it with save(\"file.mat\", \"-v7\")")
}

fn cut_short() -> Error {
    Error::new("the MAT-file declares more than it holds", "it is cut short: copy or save it again")
}

fn damaged() -> Error {
    Error::new("the MAT-file is damaged", "copy or save it again")
}
