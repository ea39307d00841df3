//! Finds the channels of a standard among those of a recording.

use std::collections::HashMap;

use nnksc_core::{Channel, Error, Result, Unit, count_of, some_of};

use super::channels::{self, short_name, without_unit};
use super::{Preparation, Standard};

/// How a reader begins the name of a channel that its file does not name.
const UNNAMED_PREFIX: &str = "dim_";

pub(super) struct Matcher<'a> {
    settings: &'a Preparation,
    wanted: &'a [Channel],
    is_legacy: bool,
    /// The places in `wanted` of each name.
    places: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Matcher<'a> {
    pub fn new(settings: &'a Preparation, standard: &'a Standard) -> Self {
        let wanted = standard.channels.as_slice();
        let mut places = HashMap::<_, Vec<_>>::new();
        for (place, channel) in wanted.iter().enumerate() {
            places.entry(channel.name.as_str()).or_default().push(place);
        }
        Self { settings, wanted, is_legacy: standard.is_legacy, places }
    }

    /// The recording's column for each wanted channel. Goes first by the names that training would
    /// have given the channels, and then by others.
    pub fn find(&self, channels: &[Channel]) -> Result<Vec<usize>> {
        let selected = channels::selected(self.settings, channels);
        let mut columns = vec![None; self.wanted.len()];
        for (&column, name) in selected.iter().zip(channels::short_names(channels, &selected)) {
            let mut places = self.places.get(&*name).into_iter().flatten();
            if let Some(&place) = places.find(|&&place| columns[place].is_none()) {
                columns[place] = Some(column);
            }
        }
        if columns.contains(&None) {
            self.find_by_aliases(channels, &selected, &mut columns);
        }
        let Some(found) = columns.iter().copied().collect() else {
            return Err(self.lacking(channels, &columns));
        };
        self.refuse_unnamed_surplus(channels, &selected)?;
        Ok(found)
    }

    /// Among channels with no names, nothing says which are the ones too many.
    fn refuse_unnamed_surplus(&self, channels: &[Channel], selected: &[usize]) -> Result<()> {
        let is_unnamed = |&column: &usize| {
            let channel = &channels[column];
            channel.without_sensor(&channel.name).starts_with(UNNAMED_PREFIX)
        };
        for columns in selected.chunk_by(|&a, &b| channels[a].sensor == channels[b].sensor) {
            let sensor = &channels[columns[0]].sensor;
            let wanted = self.wanted.iter().filter(|channel| channel.sensor == *sensor).count();
            if (1..columns.len()).contains(&wanted) && columns.iter().all(is_unnamed) {
                let holder =
                    sensor.as_ref().map_or("it".to_owned(), |sensor| format!("\"{sensor}\""));
                let problem = format!(
                    "{holder} has {} with no names, and the model has {wanted}",
                    count_of(columns.len(), "channel"),
                );
                let remedy = "name the channels as `nnksc inspect MODEL` lists them, in any order";
                return Err(Error::new(problem, remedy));
            }
        }
        Ok(())
    }

    /// A name in another case or punctuation, or with another unit or person, will do if only one channel that
    /// is still free has it and measures the same quantity.
    fn find_by_aliases(
        &self,
        channels: &[Channel],
        selected: &[usize],
        columns: &mut [Option<usize>],
    ) {
        let mut aliases = Vec::new();
        for (column, channel) in channels.iter().enumerate() {
            let name = without_unit(channel);
            // An earlier release took a prop's markers for the person's.
            let was_selected =
                self.is_legacy && channel.is_aside && self.settings.channels.is_empty();
            if selected.contains(&column) || was_selected {
                aliases.push((column, [name.into(), short_name(channel)]));
            } else if !channels::any_matches(&self.settings.exclude, channel) {
                // The settings may have passed it over for being another person's.
                aliases.push((column, [name.into(), name.into()]));
            }
        }
        for (place, wanted) in self.wanted.iter().enumerate() {
            if columns[place].is_some() {
                continue;
            }
            let name = without_unit(wanted);
            let fitting = aliases.iter().filter(|(column, names)| {
                names.iter().any(|alias| is_spelling_of(alias, name))
                    && !columns.contains(&Some(*column))
                    && could_convert(&channels[*column], wanted)
            });
            if let [&(column, _)] = fitting.collect::<Vec<_>>()[..] {
                columns[place] = Some(column);
            }
        }
    }

    fn lacking(&self, channels: &[Channel], columns: &[Option<usize>]) -> Error {
        let lacking = self.wanted.iter().zip(columns).filter(|(_, column)| column.is_none());
        let problem = format!(
            "it lacks the model's {}, and has {}",
            some_of(lacking.map(|(channel, _)| &channel.name)),
            some_of(channels.iter().map(|channel| &channel.name)),
        );
        let mut remedy = "name the channels as in the training files (`nnksc inspect MODEL` lists \
                          them), in any order, or leave these out with prepare.exclude and train again"
            .to_owned();
        if self.is_legacy {
            remedy += "; if the file is like the training files, the earlier release that trained \
                       this model read them differently, and training again is enough";
        }
        Error::new(problem, remedy)
    }
}

fn is_spelling_of(alias: &str, name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let letters = name.chars().filter(|letter| ![' ', '.', '_', ':', '-'].contains(letter));
        letters.map(|letter| letter.to_ascii_lowercase())
    }
    letters(alias).eq(letters(name))
}

fn could_convert(channel: &Channel, wanted: &Channel) -> bool {
    let units = Unit::parse(&channel.unit).zip(Unit::parse(&wanted.unit));
    units.is_none_or(|(stated, target)| stated.quantity == target.quantity)
}
