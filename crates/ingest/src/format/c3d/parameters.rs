//! The parameter section: a chain of groups and their parameters, in any order.

use std::collections::HashMap;

use nnksc_core::{Error, Result};
use nnksc_tables::text::decode;

use super::broken;
use super::encoding::{Processor, as_unsigned};

/// The size that marks a parameter as text.
const TEXT: i8 = -1;

struct Parameter<'a> {
    /// The bytes in each number, or [`TEXT`].
    size: i8,
    dimensions: &'a [u8],
    data: &'a [u8],
}

pub(super) struct Parameters<'a> {
    processor: Processor,
    /// Each group's id, by its name.
    groups: HashMap<Vec<u8>, u8>,
    /// Each parameter, by its group's id and its name.
    by_key: HashMap<(u8, Vec<u8>), Parameter<'a>>,
}

impl<'a> Parameters<'a> {
    /// Reads the `section` after its four opening bytes. It is at `start` in the file.
    pub fn parse(section: &'a [u8], start: usize, processor: Processor) -> Result<Self> {
        let mut parameters = Self { processor, groups: HashMap::new(), by_key: HashMap::new() };
        let mut at = 0;
        while let Some(&[length, id]) = section.get(at..at + 2).filter(|bytes| !bytes.contains(&0))
        {
            let damaged = || -> Error {
                broken("a parameter runs past its section").at(format_args!("byte {}", start + at))
            };
            // A negative length only marks it as locked.
            let link = at + 2 + usize::from((length as i8).unsigned_abs());
            let next = processor.word(section.get(link..link + 2).ok_or_else(damaged)?);
            let name = section[at + 2..link].to_ascii_uppercase();
            if (id as i8) < 0 {
                parameters.groups.insert(name, (id as i8).unsigned_abs());
            } else {
                let parameter = Parameter::parse(&section[link + 2..]).ok_or_else(damaged)?;
                parameters.by_key.insert((id, name), parameter);
            }
            if next == 0 {
                break;
            }
            at = link + usize::from(next);
        }
        Ok(parameters)
    }

    /// A list of more than 255 goes on in LABELS2, LABELS3, ….
    fn parts(&self, key: &str) -> impl Iterator<Item = &Parameter<'a>> {
        let (group, name) = key.split_once(':').expect("a key names its group");
        let group = self.groups.get(group.as_bytes()).copied();
        (1..).map_while(move |part| {
            let name = if part == 1 { name.to_owned() } else { format!("{name}{part}") };
            self.by_key.get(&(group?, name.into_bytes()))
        })
    }

    /// The numbers under a `key` such as "POINT:RATE". There are none if it is not there.
    pub fn numbers(&self, key: &str) -> Vec<f64> {
        let parts = self.parts(key).filter(|part| part.size != TEXT);
        let cells = parts.flat_map(|part| part.data.chunks_exact(part.size as usize));
        let number = |bytes: &[u8]| match bytes.len() {
            1 => f64::from(bytes[0]),
            2 => f64::from(self.processor.word(bytes) as i16),
            _ => f64::from(self.processor.float(bytes)),
        };
        cells.map(number).collect()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.numbers(key).first().copied().filter(|value| value.is_finite())
    }

    /// Counts above 32767 are stored as if they were negative.
    pub fn counts(&self, key: &str) -> Vec<usize> {
        self.numbers(key).into_iter().map(|value| as_unsigned(value) as usize).collect()
    }

    pub fn count(&self, key: &str) -> Option<usize> {
        self.counts(key).first().copied()
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        let parts = self.parts(key).filter(|part| part.size == TEXT);
        let cells = parts.flat_map(|part| {
            part.data.chunks(part.dimensions.first().map_or(1, |&length| length.max(1).into()))
        });
        cells.map(text).collect()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.texts(key).into_iter().next().filter(|text| !text.is_empty())
    }
}

impl<'a> Parameter<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&[size, rank], rest) = bytes.split_first_chunk()?;
        let size = Some(size as i8).filter(|size| [TEXT, 1, 2, 4].contains(size))?;
        let (dimensions, rest) = rest.split_at_checked(rank.into())?;
        let length = dimensions
            .iter()
            .try_fold(usize::from(size.unsigned_abs()), |length, &dimension| {
                length.checked_mul(dimension.into())
            })?;
        Some(Self { size, dimensions, data: rest.get(..length)? })
    }
}

/// Text is padded with spaces or with zeros.
pub(super) fn text(bytes: &[u8]) -> String {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii();
    if bytes.is_ascii() { String::from_utf8_lossy(bytes) } else { decode(bytes) }.into_owned()
}
