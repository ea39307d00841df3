//! `.npy`, and `.npz`, which is a zip archive of them.

use std::fmt::Display;
use std::io::{Cursor, Read};

use ndarray::{ArrayD, IxDyn, ShapeBuilder};
use ndarray_npy::npy::header::Header;
use ndarray_npy::{ReadDataError, ReadableElement};
use nnksc_core::{Error, Result};
use nnksc_tables::budget::Budget;

use crate::arrays::{Variable, Variables};

const SAVE_REMEDY: &str = "save it with numpy.save or numpy.savez, as arrays of numbers";
/// Every `.npy` file starts with this.
const MARK: &[u8] = b"\x93NUMPY";
/// A plain array's header has two. Its parser takes time exponential in their nesting.
const MAX_BRACKETS: usize = 8;
/// NumPy itself reads no header of more bytes than this.
const MAX_HEADER: usize = 10_000;

/// Reads a `.npy` file, whose one array has an empty name.
pub(super) fn parse(bytes: &[u8]) -> Result<Variables> {
    Ok(vec![(String::new(), parse_array(bytes)?)])
}

fn parse_array(bytes: &[u8]) -> Result<Variable> {
    check_header(bytes)?;
    let mut data = bytes;
    let header = Header::from_reader(&mut data).map_err(broken)?;
    let descriptor = header.type_descriptor.as_string().map_or("", String::as_str);
    // A descriptor such as "<f8" has the byte order, the kind and the size.
    let (kind, size) =
        descriptor.get(1..).and_then(|rest| rest.split_at_checked(1)).unwrap_or_default();
    let Ok(size @ 1..) = size.parse::<usize>() else {
        let what = if kind == "O" { "pickled Python objects" } else { "records or dates" };
        return Ok(Variable::Unusable(what));
    };
    let size = if kind == "U" { size.saturating_mul(4) } else { size };
    // The reader would set aside whatever the header claims.
    let count = header.shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length));
    let data = count.and_then(|count| data.get(..count.checked_mul(size)?));
    let data = data.ok_or_else(|| broken("it is shorter than its header says"))?;
    let numbers = Numbers { header: &header, data, count: data.len() / size };
    let values = match (kind, size) {
        ("f", 8) => numbers.read(|value: f64| value),
        ("f", 4) => numbers.read::<f32>(f64::from),
        ("i", 8) => numbers.read(|value: i64| value as f64),
        ("i", 4) => numbers.read::<i32>(f64::from),
        ("i", 2) => numbers.read::<i16>(f64::from),
        ("i", 1) => numbers.read::<i8>(f64::from),
        ("u", 8) => numbers.read(|value: u64| value as f64),
        ("u", 4) => numbers.read::<u32>(f64::from),
        ("u", 2) => numbers.read::<u16>(f64::from),
        ("u", 1) => numbers.read::<u8>(f64::from),
        ("b", 1) => numbers.read::<bool>(f64::from),
        ("U" | "S", _) => {
            return Ok(Variable::Texts(
                data.chunks(size).map(|cell| text(cell, descriptor)).collect(),
            ));
        }
        ("c", _) => return Ok(Variable::Unusable("complex numbers")),
        _ => return Ok(Variable::Unusable("numbers that are not of 32 or 64 bits")),
    };
    let shape = IxDyn(&header.shape).set_f(header.layout.is_fortran());
    ArrayD::from_shape_vec(shape, values.map_err(broken)?).map(Variable::Numbers).map_err(broken)
}

/// Reads a `.npz` file.
pub(super) fn parse_archive(bytes: &[u8]) -> Result<Variables> {
    let broken = |cause: &dyn Display| {
        Error::new(format!("this is not a whole .npz file: {cause}"), SAVE_REMEDY)
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| broken(&cause))?;
    let mut budget = Budget::for_file(bytes);
    let mut variables = Vec::new();
    let mut unpacked = Vec::new();
    for position in 0..archive.len() {
        let member = archive.by_index(position).map_err(|cause| broken(&cause))?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let size = member.size();
        budget.spend(size as usize, 1)?;
        unpacked.clear();
        unpacked.reserve(size as usize);
        // The checksum is tested on reading past the end.
        member.take(size + 1).read_to_end(&mut unpacked).map_err(|cause| broken(&cause))?;
        if unpacked.len() as u64 != size {
            return Err(broken(&format_args!("\"{name}\" is not of its stated size")));
        }
        let variable =
            parse_array(&unpacked).map_err(|error| error.at(format_args!("array \"{name}\"")))?;
        variables.push((name.to_owned(), variable));
    }
    Ok(variables)
}

fn check_header(bytes: &[u8]) -> Result<()> {
    // Version 1 gives the header's length in two bytes, and later versions in four.
    let (length, rest) = match bytes.strip_prefix(MARK) {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([_, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return Err(broken("it does not start as one")),
    };
    let header = rest.get(..length as usize).ok_or_else(|| broken("it ends within its header"))?;
    if header.len() > MAX_HEADER
        || header.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS
    {
        return Err(Error::new("its header is not that of a plain array", SAVE_REMEDY));
    }
    Ok(())
}

struct Numbers<'a> {
    header: &'a Header,
    data: &'a [u8],
    count: usize,
}

impl Numbers<'_> {
    fn read<T: ReadableElement>(
        &self,
        convert: impl Fn(T) -> f64,
    ) -> Result<Vec<f64>, ReadDataError> {
        let values = T::read_to_end_exact_vec(self.data, &self.header.type_descriptor, self.count)?;
        Ok(values.into_iter().map(convert).collect())
    }
}

/// Reads a string of bytes or of code points. Both kinds are padded with zeros.
fn text(bytes: &[u8], descriptor: &str) -> String {
    if descriptor.contains('S') {
        return String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned();
    }
    let read = if descriptor.starts_with('>') { u32::from_be_bytes } else { u32::from_le_bytes };
    let (codes, _) = bytes.as_chunks();
    let codes = codes.iter().map(|&code| read(code));
    codes.take_while(|&code| code != 0).filter_map(char::from_u32).collect()
}

fn broken(cause: impl Display) -> Error {
    let cause = cause.to_string();
    let cause = nnksc_tables::number::excerpt(cause.lines().next().unwrap_or_default());
    Error::new(format!("this is not a whole .npy file: {cause}"), SAVE_REMEDY)
}
