//! Writes the events of some takes, as a table of spans or for ELAN.

use std::time::SystemTime;

use nnksc_annotation::Event;
use nnksc_annotation::elan::{self, Tier};
use nnksc_core::{Error, Result, Timing};
use polars::prelude::Column;

use crate::columns::{counts, free_name, texts};
use crate::earlier::text_of;
use crate::file::Output;
use crate::format::Format;
use crate::product::MAY_BE_CORRECTED;

pub struct TakeEvents<'a> {
    pub recording: &'a str,
    pub timing: &'a Timing,
    /// The person, or other group, that it is of.
    pub group: Option<&'a str>,
    pub events: Vec<Event>,
}

impl Output<'_> {
    /// ELAN counts in milliseconds, so it cannot have a take without a rate.
    pub fn check_takes_have_rates<'t>(
        &self,
        takes: impl IntoIterator<Item = (&'t str, &'t Timing)>,
    ) -> Result<()> {
        let lacking = takes.into_iter().find(|(_, timing)| timing.rate.is_none());
        let Some((recording, _)) = lacking.filter(|_| self.format == Format::Eaf) else {
            return Ok(());
        };
        let problem = format!("ELAN needs times, and \"{recording}\" has no rate");
        let remedy =
            "give its frames per second as data.rate, in training too, or end the name in .csv";
        Err(Error::new(problem, remedy).in_file(self.path))
    }

    /// A table has the groups in a column of their own, if that is given a name.
    pub fn timelines(&self, takes: &[TakeEvents], group_column: Option<&str>) -> Result<()> {
        if self.format != Format::Eaf {
            return self.table(span_table(takes, group_column));
        }
        self.check_takes_have_rates(takes.iter().map(|take| (take.recording, take.timing)))?;
        let tiers =
            takes.iter().filter_map(|take| Tier::new(take.recording, take.timing, &take.events));
        let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let text = elan::document(&Vec::from_iter(tiers), &date);
        let is_the_same = || text_of(self.path).is_some_and(|old| elan::are_alike(&old, &text));
        self.destination.check(is_the_same, MAY_BE_CORRECTED)?;
        self.text(&text)
    }
}

/// It has no times beside the frames, as a reader would pass over corrections to those.
fn span_table(takes: &[TakeEvents], group_column: Option<&str>) -> Vec<Column> {
    let rows = || takes.iter().flat_map(|take| take.events.iter().map(move |event| (take, event)));
    let mut columns = vec![
        texts("recording", rows().map(|(take, _)| Some(take.recording))),
        counts("start_frame", rows().map(|(_, event)| event.frames.start + 1)),
        counts("end_frame", rows().map(|(_, event)| event.frames.end)),
        texts("label", rows().map(|(_, event)| Some(event.label.as_str()))),
    ];
    if let Some(name) = group_column {
        columns.push(texts(&free_name(name, &columns), rows().map(|(take, _)| take.group)));
    }
    columns
}
