//! MATLAB's Level 5 file, which versions 5 to 7 write: a header, and then elements that each have
//! a type and a length. Arrays are stored column by column.

use std::io::Read;

use flate2::bufread::ZlibDecoder;
use ndarray::{ArrayD, IxDyn, ShapeBuilder};
use nnksc_core::{Error, Result};
use nnksc_tables::budget::Budget;

use crate::arrays::{Variable, Variables};

/// The bytes in the header, whose last four give the version and the byte order.
const HEADER: usize = 128;
/// Nesting is read by recursion, so it needs a limit that spares the stack.
const MAX_DEPTH: usize = 32;
/// An array that claims more axes than this is damaged.
const MAX_DIMENSIONS: usize = 32;

/// The types of element, as the specification numbers them.
mod element {
    pub const INT8: u32 = 1;
    pub const UINT8: u32 = 2;
    pub const INT16: u32 = 3;
    pub const UINT16: u32 = 4;
    pub const INT32: u32 = 5;
    pub const UINT32: u32 = 6;
    pub const SINGLE: u32 = 7;
    pub const DOUBLE: u32 = 9;
    pub const INT64: u32 = 12;
    pub const UINT64: u32 = 13;
    pub const MATRIX: u32 = 14;
    pub const COMPRESSED: u32 = 15;
    pub const UTF8: u32 = 16;
    pub const UTF16: u32 = 17;
    pub const UTF32: u32 = 18;
}

/// The classes of array, as the specification numbers them.
mod class {
    pub const CELL: u32 = 1;
    pub const STRUCT: u32 = 2;
    pub const CHAR: u32 = 4;
    pub const SPARSE: u32 = 5;
    /// The first of the numeric classes.
    pub const DOUBLE: u32 = 6;
    /// The last of the numeric classes.
    pub const UINT64: u32 = 15;
    /// An object such as a table, a string or a date.
    pub const OPAQUE: u32 = 17;
}

/// The bits of an array's flags that hold its class.
const CLASS_BITS: u32 = 0xff;
/// The bit of an array's flags that marks its numbers as complex.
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
    let mut rest = &bytes[HEADER..];
    let mut variables = Vec::new();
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
        let padded = if kind == element::COMPRESSED { length } else { length.next_multiple_of(8) };
        *rest = after.get(padded..).unwrap_or_default();
        Ok((kind, data))
    }

    /// Gives the next element's type and data, and leaves it in place.
    fn peek<'a>(&self, mut rest: &'a [u8]) -> Result<(u32, &'a [u8])> {
        self.element(&mut rest)
    }

    /// Takes the next element's data, whatever its type.
    fn data<'a>(&self, rest: &mut &'a [u8]) -> Result<&'a [u8]> {
        self.element(rest).map(|(_, data)| data)
    }

    fn variable(&mut self, rest: &mut &[u8]) -> Result<(String, Variable)> {
        let (element::COMPRESSED, packed) = self.peek(rest)? else { return self.array(rest, 0) };
        self.element(rest)?;
        let mut decoder = ZlibDecoder::new(packed);
        let mut unpacked = vec![0; 8];
        decoder.read_exact(&mut unpacked).map_err(|_| damaged())?;
        let length = self.word(&unpacked[4..])? as usize;
        self.budget.spend(length, 1)?;
        unpacked.reserve(length + 8);
        // The checksum is tested only at the stream's end, so no more than padding may come first.
        let mut decoder = decoder.take(length as u64 + 8);
        if decoder.read_to_end(&mut unpacked).is_err() || decoder.limit() == 0 {
            let problem = "the MAT-file is damaged: a compressed variable fails its checksum";
            return Err(Error::new(problem, "copy or save it again"));
        }
        self.array(&mut unpacked.as_slice(), 0)
    }

    fn array(&mut self, outer: &mut &[u8], depth: usize) -> Result<(String, Variable)> {
        if depth > MAX_DEPTH {
            let problem = format!("cells or structs are nested past the limit of {MAX_DEPTH}");
            return Err(Error::new(problem, "save the recordings in one cell array"));
        }
        self.budget.spend(1, size_of::<(String, Variable)>())?;
        let (element::MATRIX, mut rest) = self.element(outer)? else { return Err(damaged()) };
        if rest.is_empty() {
            return Ok((String::new(), Variable::List(Vec::new())));
        }
        let flags = self.word(self.data(&mut rest)?)?;
        // A table, a string or a date has no dimensions here.
        let shape =
            if flags & CLASS_BITS == class::OPAQUE { Vec::new() } else { self.numbers(&mut rest)? };
        if shape.len() > MAX_DIMENSIONS || shape.iter().any(|&length| length < 0.0) {
            return Err(damaged());
        }
        let shape: Vec<_> = shape.into_iter().map(|length| length as usize).collect();
        let name = String::from_utf8_lossy(self.data(&mut rest)?).into_owned();
        let count = shape.iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        let variable = match flags & CLASS_BITS {
            class::CELL => {
                let cells = (0..count).map(|_| self.nested(&mut rest, depth));
                Variable::List(cells.collect::<Result<_>>()?)
            }
            class::STRUCT => self.structs(&mut rest, count, depth)?,
            class::CHAR => Variable::Texts(self.texts(&mut rest, &shape)?),
            class::SPARSE => Variable::Unusable("a sparse matrix"),
            class::DOUBLE..=class::UINT64 if flags & COMPLEX != 0 => {
                Variable::Unusable("complex numbers")
            }
            class::DOUBLE..=class::UINT64 => {
                let values = ArrayD::from_shape_vec(IxDyn(&shape).f(), self.numbers(&mut rest)?);
                Variable::Numbers(values.map_err(|_| cut_short())?)
            }
            _ => Variable::Unusable("a MATLAB object, such as a table or a string"),
        };
        Ok((name, variable))
    }

    /// Takes a cell or a field of an array that is at `depth`. Such an array has no name.
    fn nested(&mut self, rest: &mut &[u8], depth: usize) -> Result<Variable> {
        self.array(rest, depth + 1).map(|(_, variable)| variable)
    }

    fn structs(&mut self, rest: &mut &[u8], count: usize, depth: usize) -> Result<Variable> {
        let length = self.word(self.data(rest)?)?.max(1) as usize;
        let names = self.data(rest)?.chunks(length);
        let names = names.map(|name| name.split(|&byte| byte == 0).next().unwrap_or_default());
        let names: Vec<_> = names.map(String::from_utf8_lossy).collect();
        let mut records = Vec::new();
        for _ in (0..count).take_while(|_| !names.is_empty()) {
            self.budget.spend(names.len(), length)?;
            let fields = names.iter().map(|name| Ok((name.to_string(), self.nested(rest, depth)?)));
            records.push(Variable::Record(fields.collect::<Result<_>>()?));
        }
        Ok(if records.len() == 1 { records.remove(0) } else { Variable::List(records) })
    }

    /// Takes an array of characters, which holds one text in each row.
    fn texts(&mut self, rest: &mut &[u8], shape: &[usize]) -> Result<Vec<String>> {
        let codes: Vec<u16> = match self.peek(rest)? {
            (element::UTF8, bytes) => String::from_utf8_lossy(bytes).encode_utf16().collect(),
            _ => self.numbers(rest)?.into_iter().map(|code| code as u16).collect(),
        };
        let rows = shape.first().map_or(0, |&rows| rows.min(codes.len()));
        self.budget.spend(rows, size_of::<String>())?;
        let text = |row: usize| {
            let codes: Vec<_> = codes[row..].iter().step_by(rows).copied().collect();
            String::from_utf16_lossy(&codes).trim_end().to_owned()
        };
        Ok((0..rows).map(text).collect())
    }

    /// Whatever an array's class, its values are stored in the smallest type that holds them.
    fn numbers(&mut self, rest: &mut &[u8]) -> Result<Vec<f64>> {
        let (kind, data) = self.element(rest)?;
        match kind {
            element::INT8 => self.convert(data, |bytes| f64::from(i8::from_le_bytes(bytes))),
            element::UINT8 => self.convert(data, |bytes| f64::from(u8::from_le_bytes(bytes))),
            element::INT16 => self.convert(data, |bytes| f64::from(i16::from_le_bytes(bytes))),
            element::UINT16 | element::UTF16 => {
                self.convert(data, |bytes| f64::from(u16::from_le_bytes(bytes)))
            }
            element::INT32 => self.convert(data, |bytes| f64::from(i32::from_le_bytes(bytes))),
            element::UINT32 | element::UTF32 => {
                self.convert(data, |bytes| f64::from(u32::from_le_bytes(bytes)))
            }
            element::SINGLE => self.convert(data, |bytes| f64::from(f32::from_le_bytes(bytes))),
            element::DOUBLE => self.convert(data, f64::from_le_bytes),
            element::INT64 => self.convert(data, |bytes| i64::from_le_bytes(bytes) as f64),
            element::UINT64 => self.convert(data, |bytes| u64::from_le_bytes(bytes) as f64),
            _ => Err(damaged()),
        }
    }

    fn convert<const N: usize>(
        &mut self,
        data: &[u8],
        read: impl Fn([u8; N]) -> f64,
    ) -> Result<Vec<f64>> {
        self.budget.spend(data.len() / N, 8 - N)?;
        let (cells, _) = data.as_chunks::<N>();
        let cells = cells.iter();
        Ok(match self.is_big_endian {
            true => cells.map(|cell| read(std::array::from_fn(|at| cell[N - 1 - at]))).collect(),
            false => cells.map(|&cell| read(cell)).collect(),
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
