//! The `.ts` format of the UEA and UCR archives: `@tag` lines, then after `@data` one recording a
//! line, with channels between colons, values between commas, and the label last.

use nnksc_core::{Error, Recording, Result, count_of, some_of};
use nnksc_tables::number::{self, excerpt};
use nnksc_tables::text::filled_lines;

use super::{Series, each_line};
use crate::Entry;

#[derive(Default)]
struct Header<'a> {
    has_timestamps: bool,
    claims_equal_length: bool,
    has_missing: bool,
    channels: Option<usize>,
    last_field: LastField<'a>,
}

#[derive(Default)]
enum LastField<'a> {
    #[default]
    Channel,
    /// A class label. The list holds those that the header allows, and may be empty.
    Label(Vec<&'a str>),
    /// A regression target, for which there is no use here.
    Target,
}

pub(crate) fn parse(text: &str, name: &str) -> Result<Vec<Entry>> {
    let mut lines = filled_lines(text).filter(|(_, line)| !line.starts_with(['#', '%']));
    let header = Header::parse(&mut lines)?;
    each_line(lines, name, |line| header.recording(line))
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
                "equallength" => header.claims_equal_length = value == "true",
                "missing" => header.has_missing = value == "true",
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

    fn recording(&self, line: &str) -> Result<Recording> {
        let (text, label) = self.split_label(line)?;
        let mut series = Series::for_text(text);
        let add_channel =
            |channel| series.add_channel(channel, |values| self.read_values(channel, values));
        match self.has_timestamps {
            // Timestamps may hold colons, so a channel ends at its last bracket.
            true => text.split("):").try_for_each(add_channel)?,
            false => text.split(':').try_for_each(add_channel)?,
        }
        if let Some(declared) = self.channels.filter(|&declared| declared != series.channels) {
            return Err(Error::new(
                format!(
                    "the recording has {}, but @dimensions is {declared}",
                    count_of(series.channels, "channel")
                ),
                "give every recording the same channels, and check that @classLabel is right",
            ));
        }
        series.finish(label, self.claims_equal_length && self.has_missing)
    }

    fn read_values(&self, text: &str, values: &mut Vec<f64>) -> Result<()> {
        if !self.has_timestamps {
            return number::scan_cells(text, b',', values);
        }
        text.split_terminator(')').try_for_each(|pair| {
            number::scan_cells(pair.rsplit(',').next().unwrap_or(pair), b',', values)
        })
    }

    fn split_label<'t>(&self, line: &'t str) -> Result<(&'t str, Option<String>)> {
        let listed = match &self.last_field {
            // aeon ends each channel with a colon, also where no label follows.
            LastField::Channel => return Ok((line.trim_end().trim_end_matches(':'), None)),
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
        let is_same = |name: &&str| {
            name.eq_ignore_ascii_case(label) || (number.is_some() && name.parse().ok() == number)
        };
        // The list is split at spaces, so it holds a label of several words in pieces.
        let in_pieces = label.split_whitespace().all(|word| listed.contains(&word));
        if listed.iter().any(is_same) || in_pieces {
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
