//! The formats of the UEA and UCR archives, which hold one recording on each line.

pub(super) mod arff;
pub(super) mod ts;
pub(super) mod ucr;

use ndarray::{ArrayView2, s};
use nnksc_core::{Error, Recording, Result, count_of};
use nnksc_tables::names::{numbered_channel_name, numbered_channels};
use nnksc_tables::values::{copied_by_rows, unpadded_length};
use rayon::prelude::*;

use crate::Entry;

/// About so many bytes of text hold one value. This only sizes a buffer.
const BYTES_PER_VALUE: usize = 6;

/// Reads each line as a recording. Their ids are `name:1`, `name:2`, ….
fn each_line<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    name: &str,
    read: impl Fn(&str) -> Result<Recording> + Sync,
) -> Result<Vec<Entry>> {
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return Err(Error::new("the file holds no recording", "add recordings, or remove it"));
    }
    let entries = lines.par_iter().enumerate().map(|(position, &(line, text))| {
        let recording = read(text).map_err(|error| error.at_line(line))?;
        let id = format!("{name}:{}", position + 1);
        Ok(Entry::part(Recording { id, ..recording }, Some(line)))
    });
    // Collected first, so that the fault reported is the first in the file.
    entries.collect::<Vec<_>>().into_iter().collect()
}

/// A recording that is read channel by channel.
struct Series {
    values: Vec<f64>,
    channels: usize,
}

impl Series {
    fn for_text(text: &str) -> Self {
        Self { values: Vec::with_capacity(text.len() / BYTES_PER_VALUE), channels: 0 }
    }

    /// Adds the channel that is written in `text`. `scan` appends its values.
    fn add_channel(
        &mut self,
        text: &str,
        scan: impl Fn(&mut Vec<f64>) -> Result<()>,
    ) -> Result<()> {
        let name = || numbered_channel_name(self.channels);
        let start = self.values.len();
        if text.trim().is_empty() {
            let problem = format!("the recording is empty: channel \"{}\" has no values", name());
            return Err(Error::new(problem, "fill in its values, or remove the line"));
        }
        scan(&mut self.values)
            .map_err(|error| error.at_value(self.values.len() - start, &name()))?;
        let length = self.values.len() - start;
        if let Some(first) = start.checked_div(self.channels).filter(|&first| first != length) {
            let length = count_of(length, "frame");
            return Err(Error::new(
                format!("channel \"{}\" has {length}, but the first has {first}", name()),
                "give all channels of a recording the same length; the line may be cut short",
            ));
        }
        self.channels += 1;
        Ok(())
    }

    fn frames(&self) -> usize {
        self.values.len() / self.channels.max(1)
    }

    fn finish(self, label: Option<String>, is_padded: bool) -> Result<Recording> {
        let by_channel = ArrayView2::from_shape((self.channels, self.frames()), &self.values)
            .expect("all channels have one length");
        let frames = if is_padded { unpadded_length(by_channel.t())? } else { self.frames() };
        let values = copied_by_rows(by_channel.slice(s![.., ..frames]).t());
        Ok(Recording { label, ..Recording::new("", numbered_channels(self.channels), values) })
    }
}
