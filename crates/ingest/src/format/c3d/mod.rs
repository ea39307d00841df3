//! C3D: a header block, parameters, and frames of points that each carry some analog samples.
//! Markerless systems add the poses of segments.

mod analog;
mod encoding;
mod events;
mod header;
mod parameters;
mod points;
mod rotations;
mod subjects;

use nnksc_core::{Error, Recording, Result, Timing};

use crate::truncation::cut_short;
use crate::{Entry, Options};
use encoding::{Processor, as_typed};
use parameters::Parameters;
use subjects::Subjects;

/// The bytes in a block. The header is one block, and each section starts at one.
const BLOCK: usize = 512;
/// The second byte of every C3D file.
const MARK: u8 = 0x50;
/// A point has x, y, z and a word for its quality.
const WORDS_PER_POINT: usize = 4;
/// The highest frame number that a word of the header can hold.
const MAX_HEADER_FRAME: usize = 65535;

struct File<'a> {
    processor: Processor,
    /// The whole file, which starts with the header.
    bytes: &'a [u8],
    parameters: Parameters<'a>,
    /// Multiplies integer coordinates. `None` in a file of floats.
    scale: Option<f32>,
    points: usize,
    /// The analog samples in each frame, of all channels together.
    analog_samples: usize,
    /// The frames of points and analog samples, and whatever pads them.
    data: &'a [u8],
}

pub(crate) fn parse(bytes: &[u8], name: &str, options: &Options) -> Result<Entry> {
    let file = File::open(bytes)?;
    let sections = [
        ("points", file.points),
        ("rotations", rotations::count(&file.parameters)),
        ("analog", file.analog_samples),
    ];
    let filled = sections.into_iter().filter(|&(_, size)| size > 0);
    let mut sections: Vec<_> = filled.map(|(name, _)| name).collect();
    if sections.is_empty() {
        return Err(Error::new("it holds no points, rotations or analog data", "export it again"));
    }
    let section = sections.remove(options.choose_section(&sections)?);
    let (first, count) = file.extent()?;
    let frames = || file.data.chunks_exact(file.frame_bytes()).take(count);
    let subjects = Subjects::read(&file.parameters);
    let stated = file.parameters.number("POINT:RATE").filter(|rate| *rate > 0.0);
    let rate = as_typed(stated.unwrap_or(file.float(header::RATE).into()));
    let mut timing = Timing::from_frame(rate, first);
    let (channels, values) = match section {
        "points" => points::read(&file, &subjects, frames()),
        "rotations" => rotations::read(&file, count, rate)?,
        _ => analog::read(&file, frames())?,
    };
    timing.rate = timing.rate.map(|rate| rate * (values.nrows() / count) as f64);
    // "+Y" is what libraries write when they are told nothing.
    let up = file.parameters.text("POINT:Y_SCREEN").filter(|axis| axis.ends_with('Z')).map(|_| 2);
    let mut entry = Entry::from(Recording { timing, up, ..Recording::new(name, channels, values) });
    subjects.sort_out(&mut entry.recording.channels, &mut entry.origin);
    entry.origin.events = events::read(&file);
    entry.origin.other_sections = sections.into_iter().map(str::to_owned).collect();
    Ok(entry)
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        let header = bytes.get(..BLOCK).filter(|header| header[1] == MARK && header[0] > 1);
        let header = header.ok_or_else(|| broken("it does not start with a C3D header"))?;
        let start = BLOCK * (usize::from(header[0]) - 1) + 4;
        let mark = *bytes.get(start - 1).ok_or_else(|| broken("it ends before its parameters"))?;
        let processor = Processor::of_mark(mark).ok_or_else(|| {
            broken(format!("its processor type {mark} is not Intel, DEC or MIPS"))
        })?;
        let word = |number: usize| usize::from(processor.word(&header[header::offset(number)..]));
        // Writers miscount the parameters' blocks, so the section is taken to reach the data.
        let data_start = BLOCK * word(header::DATA_START).saturating_sub(1);
        let end = if data_start >= start { data_start.min(bytes.len()) } else { bytes.len() };
        let parameters = Parameters::parse(&bytes[start..end], start, processor)?;
        let data_start = match parameters.count("POINT:DATA_START") {
            Some(block) if word(header::DATA_START) == 0 => {
                BLOCK.saturating_mul(block.saturating_sub(1))
            }
            _ => data_start,
        };
        let poses = rotations::start(&parameters).filter(|&start| start > data_start);
        let data_end = poses.map_or(bytes.len(), |start| start.min(bytes.len()));
        let data = bytes.get(data_start..data_end).filter(|_| data_start > 0);
        // Where POINT:SCALE differs, as in files of Motion Analysis, the header's is the true one.
        let scale = processor.float(&header[header::offset(header::SCALE)..]);
        if !scale.is_finite() || (scale == 0.0 && word(header::POINTS) > 0) {
            return Err(broken(format!("its scale factor is {scale}")));
        }
        Ok(Self {
            processor,
            bytes,
            parameters,
            scale: (scale >= 0.0).then_some(scale),
            points: word(header::POINTS),
            analog_samples: word(header::ANALOG_SAMPLES),
            data: data.ok_or_else(|| broken("it ends before its first frame"))?,
        })
    }

    /// Reads the word of the header that has this `number`.
    fn word(&self, number: usize) -> usize {
        self.processor.word(&self.bytes[header::offset(number)..]).into()
    }

    fn float(&self, word: usize) -> f32 {
        self.processor.float(&self.bytes[header::offset(word)..])
    }

    fn value_bytes(&self) -> usize {
        if self.scale.is_some() { 2 } else { 4 }
    }

    fn frame_bytes(&self) -> usize {
        (WORDS_PER_POINT * self.points + self.analog_samples) * self.value_bytes()
    }

    /// The number of the first frame, and how many there are. The header counts only to 65535.
    fn extent(&self) -> Result<(usize, usize)> {
        let first = self.word(header::FIRST_FRAME);
        let last = self.word(header::LAST_FRAME);
        // A file of rotations alone has frames of no size.
        let held = self.data.len().checked_div(self.frame_bytes()).unwrap_or(usize::MAX);
        let field = |key| match self.parameters.counts(key)[..] {
            [low, high] => Some(low.saturating_add(high.saturating_mul(1 << 16))),
            _ => None,
        };
        let fields = field("TRIAL:ACTUAL_START_FIELD").zip(field("TRIAL:ACTUAL_END_FIELD"));
        let stated = ["POINT:LONG_FRAMES", "POINT:FRAMES"].iter();
        let stated = stated.filter_map(|key| self.parameters.count(key)).max().unwrap_or(0);
        let counted = (last + 1).saturating_sub(first);
        let fills_the_data = |count: usize| {
            (1..=held).contains(&count) && (held - count) * self.frame_bytes() <= BLOCK
        };
        let (first, count) = match fields {
            Some((first, last)) if last > MAX_HEADER_FRAME => {
                (first, (last - first.min(last)).saturating_add(1))
            }
            _ if stated > MAX_HEADER_FRAME => (first, stated),
            // The header's numbers have overflowed, and the count accounts for all the data.
            _ if (last == MAX_HEADER_FRAME || last < first) && fills_the_data(stated) => {
                let has_wrapped = last == MAX_HEADER_FRAME && first + stated <= last;
                (if has_wrapped { first + MAX_HEADER_FRAME + 1 } else { first }, stated)
            }
            _ if last < first && fills_the_data(last + MAX_HEADER_FRAME + 2 - first) => {
                (first, last + MAX_HEADER_FRAME + 2 - first)
            }
            // Nothing says where such a file ends, but its last block is filled up with zeros.
            _ if last == MAX_HEADER_FRAME && held > counted && self.frame_bytes() > 0 => {
                let used = self.data.iter().rposition(|&byte| byte != 0).unwrap_or(0);
                (first, (used / self.frame_bytes() + 1).clamp(counted, held))
            }
            // Some writers start at 0, and still give the count as the last frame.
            _ if first == 0 && stated == last => (first, stated),
            _ => (first, counted),
        };
        match count {
            0 => Err(broken("it holds no frame")),
            _ if count > held => Err(cut_short(count, held)),
            _ => Ok((first, count)),
        }
    }
}

fn broken(problem: impl Into<String>) -> Error {
    Error::new(problem, "this is not a whole C3D file: copy or export it again")
}
