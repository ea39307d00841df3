//! The `.ts` format of the UEA and UCR archives: `@tag` lines, then after `@data` one recording a
//! line, with channels between colons, values between commas, and the label last.

use ndarray::Array2;
use nnksc_core::{Error, Recording, Result, count_of, some_of};
use rayon::prelude::*;

use crate::number::{self, excerpt};
use crate::{Entry, Gaps, Origin, line_end_of, numbered_channel};

#[derive(Default)]
struct Header<'a> {
    has_timestamps: bool,
    channels: Option<usize>,
    last_field: LastField<'a>,
}

#[derive(Default)]
enum LastField<'a> {
    #[default]
    Channel,
    /// With the labels that the header lists, if any.
    Label(Vec<&'a str>),
    /// A regression target, for which there is no use here.
    Target,
}

pub(crate) fn parse(text: &str, name: &str, gaps: Gaps) -> Result<Vec<Entry>> {
    let lines = (1..).zip(text.split(line_end_of(text)).map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']));
    let header = Header::parse(&mut lines)?;
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return Err(Error::new(
            "there is no recording after @data",
            "add recordings, or remove the file",
        ));
    }
    let entries = lines.par_iter().enumerate().map(|(position, &(line, text))| {
        let id = format!("{name}:{}", position + 1);
        let recording = header.recording(id, text, gaps).map_err(|error| error.at_line(line))?;
        Ok(Entry { recording, origin: Origin { line: Some(line), ..Origin::default() } })
    });
    // Collected first, so that the fault reported is the first in the file.
    entries.collect::<Vec<_>>().into_iter().collect()
}

impl<'a> Header<'a> {
    fn parse(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let missing = || {
            let remedy = "a .ts file has @tag lines, then a line @data, then one recording a line";
            Error::new("the line @data is missing", remedy)
        };
        let mut header = Self::default();
        for (line, text) in lines {
            let mut words =
                text.strip_prefix('@').ok_or_else(|| missing().at_line(line))?.split_whitespace();
            let tag = words.next().unwrap_or_default().to_lowercase();
            let value = words.next().unwrap_or_default().to_lowercase();
            let invalid = |expected: &str| {
                let problem = format!("@{tag} cannot be \"{}\"", excerpt(&value));
                Error::new(problem, format!("write {expected}")).at_line(line)
            };
            let is_true = || value.parse::<bool>().map_err(|_| invalid("true or false"));
            match tag.as_str() {
                "data" => return Ok(header),
                "timestamps" => header.has_timestamps = is_true()?,
                "dimension" | "dimensions" => {
                    header.channels = Some(value.parse().map_err(|_| invalid("a whole number"))?);
                }
                "classlabel" if is_true()? => header.last_field = LastField::Label(words.collect()),
                "targetlabel" if is_true()? => header.last_field = LastField::Target,
                _ => {}
            }
        }
        Err(missing())
    }

    fn recording(&self, id: String, line: &str, gaps: Gaps) -> Result<Recording> {
        let (series, label) = self.split_label(line)?;
        let mut by_channel = Vec::with_capacity(series.len() / 6);
        let (mut channels, mut frames) = (Vec::new(), 0);
        for text in series.split(':').filter(|_| !self.has_timestamps).chain(self.stamped(series)) {
            let (channel, start) = (numbered_channel(channels.len()), by_channel.len());
            if text.trim().is_empty() {
                let problem =
                    format!("the recording is empty: channel \"{channel}\" has no values");
                return Err(Error::new(problem, "fill in its values, or remove the line"));
            }
            self.read_values(text, gaps, &mut by_channel)
                .map_err(|error| number::at_value(error, by_channel.len() - start, &channel))?;
            let length = by_channel.len() - start;
            if !channels.is_empty() && length != frames {
                return Err(Error::new(
                    format!(
                        "channel \"{channel}\" has {}, but the first has {frames}",
                        count_of(length, "frame")
                    ),
                    "give all channels of a recording the same length; the line may be cut short",
                ));
            }
            frames = length;
            channels.push(channel);
        }
        if let Some(declared) = self.channels.filter(|&declared| declared != channels.len()) {
            return Err(Error::new(
                format!(
                    "the recording has {}, but @dimensions is {declared}",
                    count_of(channels.len(), "channel")
                ),
                "give every recording the same channels, and check that @classLabel is right",
            ));
        }
        let shape = (frames, channels.len());
        let values = Array2::from_shape_fn(shape, |(frame, c)| by_channel[c * frames + frame]);
        Ok(Recording { id, channels, values, rate: None, label })
    }

    /// With timestamps, which may hold colons, a channel ends at its last bracket.
    fn stamped<'t>(&self, series: &'t str) -> impl Iterator<Item = &'t str> {
        self.has_timestamps.then(|| series.split("):")).into_iter().flatten()
    }

    fn read_values(&self, text: &str, gaps: Gaps, values: &mut Vec<f64>) -> Result<()> {
        if self.has_timestamps {
            for pair in text.split_terminator(')') {
                let cell = pair.rsplit(',').next().unwrap_or(pair).trim();
                values.push(number::accept(cell, number::parse(cell), gaps)?);
            }
            return Ok(());
        }
        let mut rest = Some(text);
        while let Some(text) = rest {
            // Parsing finds the end of a clean cell by itself, which saves a search for the comma.
            let (value, length) = match fast_float2::parse_partial(text) {
                Ok((value, length))
                    if number::is_usable(value)
                        && text.as_bytes().get(length).is_none_or(|&next| next == b',') =>
                {
                    (value, length)
                }
                _ => {
                    let length = text.find(',').unwrap_or(text.len());
                    let cell = text[..length].trim();
                    (number::accept(cell, number::parse(cell), gaps)?, length)
                }
            };
            values.push(value);
            rest = text.get(length + 1..);
        }
        Ok(())
    }

    fn split_label<'t>(&self, line: &'t str) -> Result<(&'t str, Option<String>)> {
        let listed = match &self.last_field {
            LastField::Channel => return Ok((line, None)),
            LastField::Label(listed) => Some(listed),
            LastField::Target => None,
        };
        let is_label = |label: &str| {
            !label.contains(',') || listed.is_some_and(|listed| listed.contains(&label.trim()))
        };
        let Some((series, label)) = line.rsplit_once(':').filter(|(_, label)| is_label(label))
        else {
            return Err(Error::new(
                "the label is missing",
                "end the line with :LABEL, or write @classLabel false if no recording has one",
            ));
        };
        let label = label.trim();
        let Some(listed) = listed.filter(|_| !matches!(label, "" | "?")) else {
            return Ok((series, None));
        };
        if listed.is_empty() || listed.contains(&label) {
            return Ok((series, Some(label.to_owned())));
        }
        // Writers lower the case of labels, or drop a ".0", on one side only.
        let number = label.parse::<f64>().ok();
        let is_same = |name: &&&str| {
            name.eq_ignore_ascii_case(label) || (number.is_some() && name.parse().ok() == number)
        };
        // The list is split at spaces, so it holds a label of several words in pieces.
        let in_pieces = label.split_whitespace().all(|word| listed.contains(&word));
        if listed.iter().any(|name| is_same(&name)) || in_pieces {
            return Ok((series, Some(label.to_owned())));
        }
        Err(Error::new(
            format!(
                "the label \"{}\" is not among those of @classLabel: {}",
                excerpt(label),
                some_of(listed)
            ),
            "correct the label, or add it to that line",
        ))
    }
}
