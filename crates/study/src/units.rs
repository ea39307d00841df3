//! Which samples are independent of each other, for a test that needs no split.

use nnksc_config::GroupChoice;
use nnksc_core::{Labels, Progress, Result, some_of};

use crate::grouping::warn_of_guess;
use crate::labelling::numbered;
use crate::people::Groups;
use crate::samples::Samples;

/// The people of some samples, or else their takes.
pub struct Units {
    /// What one of them is called, such as "subject" or "recording".
    pub noun: String,
    /// The unit of each of those samples.
    pub names: Labels,
}

impl Samples<'_> {
    /// The labels, and the samples' groups as the tables and files give them.
    pub fn labels_and_people(
        &self,
        progress: &dyn Progress,
    ) -> Result<(Option<Labels>, Option<Groups>)> {
        let table = self.label_table(progress)?;
        let labels = self.labels(table.as_ref(), progress)?.map(numbered).transpose()?;
        Ok((labels, self.groups(table.as_ref())?))
    }

    /// The units of the `chosen` samples. Those that share frames count as one.
    pub fn units_of(
        &self,
        chosen: &[usize],
        people: Option<Groups>,
        progress: &dyn Progress,
    ) -> Result<Units> {
        let merged = |noun: &str, given: &Labels| Units {
            noun: noun.to_owned(),
            names: self.merge_groups(given).select(chosen),
        };
        if let Some(Groups { column, values, is_guess }) = people {
            let people = numbered(values)?;
            let units = merged(&column, &people);
            if units.names.names().len() > 1 {
                if is_guess {
                    warn_of_guess(&column, &people, progress);
                }
                warn_of_merged(&units, &people.select(chosen), progress);
                return Ok(units);
            }
            progress.warn(&format!(
                "all the recordings are of {column} {}, so each counts by itself, and the result \
                 says nothing of anyone else",
                some_of(units.names.names())
            ));
        } else if self.manifest.group != GroupChoice::Ignore {
            progress.warn(
                "no people are named, so each recording counts as another person's; if someone made \
                 several, p is too small until data.group or {subject} in data.name says who",
            );
        }
        let is_by_take = self.manifest.group != GroupChoice::Ignore;
        let name = |sample| if is_by_take { self.take_of(sample) } else { self.id(sample) };
        let is_cut = chosen.iter().any(|&sample| name(sample) != self.take_of(sample));
        let given = Labels::new((0..self.count()).map(name));
        let units = merged(if is_cut { "segment" } else { "recording" }, &given);
        warn_of_merged(&units, &given.select(chosen), progress);
        Ok(units)
    }
}

fn warn_of_merged(Units { noun, names }: &Units, given: &Labels, progress: &dyn Progress) {
    let (before, after) = (given.names().len(), names.names().len());
    if after < before {
        progress.warn(&format!(
            "{noun}s that share frames count as one, which leaves {after} of {before}"
        ));
    }
}
