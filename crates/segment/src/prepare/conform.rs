//! Holds test recordings, and new ones, to the standard that training settled.

use ndarray::Array2;
use nnksc_core::{Channel, Error, Recording, Unit, count_of, some_of};
use rayon::prelude::*;

use super::gaps::Gap;
use super::markers::{self, Point};
use super::matching::Matcher;
use super::report::{Tally, Warnings};
use super::room::Correction;
use super::root::Placement;
use super::{Fault, Preparation, Report, Standard};
use super::{angles, channels, filter, gaps, recall, resample, root, skips, units};
use super::{bones, orientations, quaternion_channels, room};

/// Tells a step that was done here from the same step in training, once the reports are merged.
const STEP_SUFFIX: &str = " (test data)";

impl Preparation {
    /// Gives each recording the standard's channels, units and rate, as [`Self::fit`] did for the
    /// training recordings. What becomes of one does not depend on the others.
    ///
    /// Channels that the standard lacks are dropped, unless they have no names to tell them by. A
    /// marker that it needs is recalled from the others where it is hidden. A fault is always a
    /// [`Fault::Recording`], and the first recording's.
    pub fn conform_all(
        &self,
        recordings: &mut [Recording],
        standard: &Standard,
    ) -> Result<Report, Fault> {
        if recordings.is_empty() {
            return Ok(Report::default());
        }
        let conformer = Conformer::new(self, standard);
        let logs = recordings.par_iter_mut().enumerate().try_fold(
            Log::default,
            |mut log, (index, recording)| {
                conformer.conform(index, recording, Extent::Whole, &mut log).map(|()| log)
            },
        );
        // `try_reduce` would give whichever fault a thread met first.
        let log = logs.reduce(|| Ok(Log::default()), |earlier, later| Ok(earlier?.and(later?)))?;
        Ok(Report {
            steps: log.tally.steps(self, standard, STEP_SUFFIX),
            warnings: log.warnings.into_lines(),
            ..Report::default()
        })
    }
}

/// Gives one block of a stream the standard's form, and says what there is to warn of. The first
/// block that shows the body settles the `correction` for all later ones.
pub(super) fn conform_block(
    settings: &Preparation,
    standard: &Standard,
    block: &mut Recording,
    correction: &mut Option<Correction>,
) -> Result<Vec<String>, Fault> {
    let mut log = Log::default();
    Conformer::new(settings, standard).conform(0, block, Extent::Block(correction), &mut log)?;
    Ok(log.warnings.into_lines())
}

/// Refuses a recording that lacks some of the standard's channels, whatever its values are.
pub(super) fn check_channels(
    settings: &Preparation,
    standard: &Standard,
    mut recording: Recording,
) -> Result<(), Error> {
    let conformer = Conformer::new(settings, standard);
    conformer.declare(&mut recording);
    conformer.matcher.find(&conformer.placed_blank(&recording)?.channels).map(drop)
}

/// How much of a take a recording is.
enum Extent<'a> {
    Whole,
    /// Its ends are not those of the take, and its body may have been judged before.
    Block(&'a mut Option<Correction>),
}

/// What there is to report about a run of recordings.
#[derive(Default)]
struct Log {
    tally: Tally,
    warnings: Warnings,
}

impl Log {
    fn and(mut self, later: Self) -> Self {
        self.tally.add(later.tally);
        self.warnings.add(later.warnings);
        self
    }
}

/// The settings and the standard, with what is worked out from them once for a whole batch.
struct Conformer<'a> {
    settings: &'a Preparation,
    standard: &'a Standard,
    matcher: Matcher<'a>,
    /// The unit of each of the standard's channels, where it has one that converts.
    units: Vec<Option<Unit>>,
    /// The unit that each of those channels is taken to be in, where a file states none.
    unstated_units: Vec<Option<Unit>>,
    /// What the standard calls the root among its markers.
    root_name: Option<&'a str>,
}

impl<'a> Conformer<'a> {
    fn new(settings: &'a Preparation, standard: &'a Standard) -> Self {
        Self {
            settings,
            standard,
            matcher: Matcher::new(settings, standard),
            units: standard.channels.iter().map(|channel| Unit::parse(&channel.unit)).collect(),
            unstated_units: standard.unstated_units.iter().map(|name| Unit::parse(name)).collect(),
            root_name: root::name_among(&standard.channels),
        }
    }

    /// The steps are in the order of [`Preparation::fit`]. Other channels are dropped as late as
    /// there, since they take part in trimming, in recall and in the measure of a turn.
    fn conform(
        &self,
        index: usize,
        recording: &mut Recording,
        extent: Extent,
        log: &mut Log,
    ) -> Result<(), Fault> {
        let Self { settings, standard, .. } = *self;
        let fault = |error| Fault::in_recording(index, error);
        let mut tally = Tally::default();

        self.declare(recording);
        angles::mark_as_in(recording, standard);
        angles::make_continuous(recording);
        if standard.is_legacy {
            quaternion_channels::make_continuous_as_in_legacy(recording);
        } else {
            quaternion_channels::make_continuous(recording);
        }

        let filled = if standard.is_legacy {
            skips::leave(recording)
        } else {
            skips::fill(settings, recording).map_err(fault)?
        };
        tally.skipped = filled.frames;
        if let Some(warning) = filled.warning {
            log.warnings.push(|| warning);
        }
        let trims = !standard.is_legacy || standard.rate.and(recording.timing.rate).is_some();
        if trims && matches!(extent, Extent::Whole) {
            tally.trimmed = gaps::trim(recording);
        }
        // A failure to bridge only counts if it leaves a gap in a channel of the standard.
        let bridged = gaps::bridge(settings, recording);
        tally.bridged = *bridged.as_ref().unwrap_or(&0);
        tally.dropouts = gaps::bridge_dropouts(settings, recording, &mut log.warnings);
        tally.recalled = self.recall(index, recording, &mut log.warnings)?;
        self.correct_room(recording, extent, &mut log.warnings).map_err(fault)?;

        tally.placement = Some(self.place(recording).map_err(fault)?);
        self.pick_channels(recording).map_err(fault)?;
        if let Some(gap) = Gap::first(recording) {
            bridged.map_err(fault)?;
            return Err(gap.refusal(index, gap.problem(), gap.remedy_after_training()));
        }
        self.convert_units(recording, log).map_err(fault)?;
        orientations::apply(settings, recording, &standard.quaternions);
        tally.resampled = self.resample(recording, &mut log.warnings).map_err(fault)?.into();

        filter::smooth(settings, recording).map_err(fault)?;
        filter::differentiate(settings, recording).map_err(fault)?;
        log.tally.add(tally);
        Ok(())
    }

    fn declare(&self, recording: &mut Recording) {
        self.standard.mark_sensors(&mut recording.channels);
        // A channel that is no coordinate only matters if the standard needs it, and is missed there.
        channels::declare(self.settings, recording).ok();
    }

    fn correct_room(
        &self,
        recording: &mut Recording,
        extent: Extent,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let Standard { body, room: Some(room), .. } = self.standard else { return Ok(()) };
        let Extent::Block(held) = extent else {
            return room::conform(self.settings, recording, body, room, warnings);
        };
        let correction = match *held {
            Some(correction) => correction,
            None => room::find_correction(self.settings, recording, body, room, warnings)?,
        };
        correction.apply(recording, body, room);
        *held = correction.is_measured.then_some(correction);
        Ok(())
    }

    /// One frame of zeros with the channels that the recording will have once it is placed.
    fn placed_blank(&self, recording: &Recording) -> Result<Recording, Error> {
        let width = recording.channels.len();
        let mut blank = Recording::new("", recording.channels.clone(), Array2::zeros((1, width)));
        blank.skeleton.clone_from(&recording.skeleton);
        self.place(&mut blank)?;
        Ok(blank)
    }

    fn place(&self, recording: &mut Recording) -> Result<Placement, Error> {
        self.check_pairs(recording)?;
        let Standard { body, is_legacy, .. } = self.standard;
        let stated_up = self.settings.up.or(recording.up).filter(|_| *is_legacy);
        let up = stated_up.unwrap_or(body.up);
        Ok(root::place(self.settings, recording, body, up, self.root_name))
    }

    fn check_pairs(&self, recording: &Recording) -> Result<(), Error> {
        match recording.skeleton {
            Some(_) if recording.skeleton_width() == recording.channels.len() => Ok(()),
            _ => match &self.standard.body.trunk {
                Some(bone) => bones::check(recording, bone),
                None => markers::check(recording, &self.standard.body.pairs),
            },
        }
    }

    /// Fills the hidden markers that the standard needs, and all others if the settings say so.
    /// Gives the number of values filled.
    fn recall(
        &self,
        index: usize,
        recording: &mut Recording,
        warnings: &mut Warnings,
    ) -> Result<usize, Fault> {
        if !recording.has_markers() || !gaps::has_gaps(recording) {
            return Ok(0);
        }
        let fault = |error| Fault::in_recording(index, error);
        let needed = self.needed_hidden_markers(recording).map_err(fault)?;
        let recalled = if self.settings.drops_hidden {
            recall::fill(recording, &needed)
        } else {
            recall::fill_all(recording, &needed)
        };
        self.check_pairs(recording).map_err(fault)?;

        let name_of = |marker: &Point| channels::owner(&recording.channels[marker[0]]);
        for marker in &needed {
            if let Some(gap) = marker.iter().find_map(|&column| Gap::in_column(recording, column)) {
                let name = name_of(marker);
                let problem = format!(
                    "the marker \"{name}\" is hidden for {}, and cannot be recalled from the others",
                    count_of(gap.length, "frame")
                );
                let remedy = "fill it in the file, or leave the marker out with prepare.exclude \
                              and train again";
                return Err(gap.refusal(index, problem, remedy.to_owned()));
            }
        }
        if !needed.is_empty() {
            warnings.push(|| {
                format!(
                    "in \"{}\", {} hidden for longer than prepare.max_gap, and recalled from the others: {}",
                    recording.id,
                    markers::count_with_verb(needed.len()),
                    some_of(needed.iter().map(name_of)),
                )
            });
        }
        Ok(recalled)
    }

    /// The markers with gaps that the standard's channels or its heading are made from.
    fn needed_hidden_markers(&self, recording: &Recording) -> Result<Vec<Point>, Error> {
        // Placing changes the channels, and leaves the markers in their columns after the
        // skeleton's. So one blank frame shows which of them will be picked.
        let blank = self.placed_blank(recording)?;
        let skeleton_width = recording.skeleton_width();
        let of_skeleton = |channel: &&Channel| {
            skeleton_width > 0 && channel.sensor == recording.channels[0].sensor
        };
        let placed_width = blank.channels.iter().take_while(of_skeleton).count();
        let picked = self.matcher.find(&blank.channels)?;

        let pairs = &self.standard.body.pairs;
        let for_heading = markers::hidden_in_pairs(recording, pairs);
        let has_gap = |&column: &usize| Gap::in_column(recording, column).is_some();
        let is_picked = |column: &usize| picked.contains(&(column - skeleton_width + placed_width));
        let spoils_a_channel = |marker: &Point| {
            if !self.standard.body.is_marked() {
                marker.iter().any(|column| is_picked(column) && has_gap(column))
            } else {
                // Turning a point mixes its coordinates.
                marker.iter().any(is_picked) && marker.iter().any(has_gap)
            }
        };
        let markers = markers::points(recording).into_iter();
        let is_for_heading = |marker: &Point| for_heading.iter().any(|twin| marker == twin);
        Ok(markers.filter(|marker| is_for_heading(marker) || spoils_a_channel(marker)).collect())
    }

    /// Leaves the standard's channels in its order, under its names.
    fn pick_channels(&self, recording: &mut Recording) -> Result<(), Error> {
        let columns = self.matcher.find(&recording.channels)?;
        recording.select(&columns);
        for (channel, model) in recording.channels.iter_mut().zip(&self.standard.channels) {
            channel.name.clone_from(&model.name);
        }
        Ok(())
    }

    /// Gives each channel the standard's unit and kind.
    fn convert_units(&self, recording: &mut Recording, log: &mut Log) -> Result<(), Error> {
        let mut guessed = None;
        for (column, (model, &unit)) in self.standard.channels.iter().zip(&self.units).enumerate() {
            units::check_picture(&recording.channels[column], &model.unit)?;
            let stated = Unit::parse(&recording.channels[column].unit);
            if let Some(target) = unit {
                let source = stated.or(self.unstated_units.get(column).copied().flatten());
                // An older model has the unit that training was converted to, not that of its files.
                if source.is_none() && self.settings.units.contains(&target) {
                    guessed.get_or_insert((&model.name, target.name));
                }
                if units::convert(recording, column, source.unwrap_or(target), target)? {
                    log.tally.units.insert(target.name);
                }
            } else if stated.is_some() {
                recording.channels[column].unit.clone_from(&model.unit);
            }
            recording.channels[column].kind = model.kind;
        }
        if let Some((channel, unit)) = guessed {
            log.warnings.push(|| {
                format!(
                    "\"{}\" states no unit for \"{channel}\", which is taken to be in {unit} already, as prepare.units asks; if it is not, state its unit in the file",
                    recording.id
                )
            });
        }
        Ok(())
    }

    /// Brings the recording to the standard's rate, and says whether that took resampling.
    fn resample(&self, recording: &mut Recording, warnings: &mut Warnings) -> Result<bool, Error> {
        let Some(rate) = self.standard.rate else {
            if let Some(stated) = recording.timing.rate {
                // Lengths and slopes were in frames in training, and must stay so.
                resample::forget_rate(recording);
                warnings.push(|| {
                    format!(
                        "the {stated} Hz of \"{}\" are ignored, as no training recording states a rate",
                        recording.id
                    )
                });
            }
            return Ok(false);
        };
        if recording.timing.rate.is_none() {
            if self.settings.rate.is_some() {
                return Err(resample::no_rate_error(rate));
            }
            resample::assume_rate(recording, rate);
            warnings.push(|| resample::no_rate_warning(recording, rate));
        }
        resample::to_rate(self.settings, recording, rate)
    }
}
