//! Gives each channel one unit and one kind.

use std::collections::BTreeSet;

use nnksc_core::{Channel, Error, Kind, Recording, Unit};

use super::{Fault, Preparation};

/// The units of video poses. How large a body is in them depends on the camera.
const PICTURE_UNITS: [&str; 2] = ["px", "picture"];

/// What [`unify`] settled and did.
pub(super) struct Unified {
    /// For each channel, the name of the usual unit in the files, or nothing.
    pub unstated_units: Vec<String>,
    /// The units that some values were converted to.
    pub converted_to: BTreeSet<&'static str>,
}

/// Settles each channel's unit and kind among recordings that have been aligned.
pub(super) fn unify(
    settings: &Preparation,
    recordings: &mut [Recording],
) -> Result<Unified, Fault> {
    let mut unstated_units = Vec::new();
    let mut converted_to = BTreeSet::new();
    let mut unused = settings.units.clone();
    for column in 0..recordings[0].channels.len() {
        check_pictures(recordings, column)?;
        let stated = recordings.iter().map(|recording| &recording.channels[column].unit);
        let usual = usual(stated.filter_map(|unit| Unit::parse(unit)));
        unstated_units.push(usual.map_or("", |unit| unit.name).to_owned());
        if let Some(usual) = usual {
            let named = settings.units.iter().find(|unit| unit.quantity == usual.quantity);
            unused.retain(|unit| Some(unit) != named);
            let target = named.copied().unwrap_or(usual);
            for (index, recording) in recordings.iter_mut().enumerate() {
                // A file that states no unit is taken to be like the others.
                let source = Unit::parse(&recording.channels[column].unit).unwrap_or(usual);
                let is_converted = convert(recording, column, source, target)
                    .map_err(|error| Fault::in_recording(index, error))?;
                converted_to.extend(is_converted.then_some(target.name));
            }
        }
        let mut kinds = recordings.iter().map(|recording| recording.channels[column].kind);
        let kind = kinds.find(|&kind| kind != Kind::Plain).unwrap_or(Kind::Plain);
        recordings.iter_mut().for_each(|recording| recording.channels[column].kind = kind);
    }
    if let Some(unit) = unused.first() {
        let problem = format!("no channel states a unit that converts to {}", unit.name);
        let remedy = "remove it; `nnksc inspect FILE` shows the units";
        return Err(Fault::Setting("units", Error::new(problem, remedy)));
    }
    Ok(Unified { unstated_units, converted_to })
}

pub(super) fn is_of_picture(unit: &str) -> bool {
    PICTURE_UNITS.contains(&unit)
}

/// Calls [`check_picture`] on one column of each recording, against the unit that most state.
fn check_pictures(recordings: &[Recording], column: usize) -> Result<(), Fault> {
    let channels = || recordings.iter().map(|recording| &recording.channels[column]);
    let mut stated: Vec<_> =
        channels().map(|channel| &channel.unit).filter(|unit| !unit.is_empty()).collect();
    stated.sort_unstable();
    let Some(usual) = stated.get(stated.len() / 2) else { return Ok(()) };
    channels().enumerate().try_for_each(|(index, channel)| {
        check_picture(channel, usual).map_err(|error| Fault::in_recording(index, error))
    })
}

/// Nothing converts between pixels, shares of a picture and lengths.
pub(super) fn check_picture(channel: &Channel, usual: &str) -> Result<(), Error> {
    let Channel { name, unit, .. } = channel;
    let differs = unit != usual && !unit.is_empty() && !usual.is_empty();
    if differs && (is_of_picture(unit) || is_of_picture(usual)) {
        return Err(Error::new(
            format!("the unit of \"{name}\" is \"{unit}\", but \"{usual}\" elsewhere"),
            "export every pose alike: in pixels, in shares of the picture, or in metres",
        ));
    }
    Ok(())
}

/// Converts one channel from `source` to `target`, and says whether its values changed.
pub(super) fn convert(
    recording: &mut Recording,
    column: usize,
    source: Unit,
    target: Unit,
) -> Result<bool, Error> {
    let channel = &mut recording.channels[column];
    if source.quantity != target.quantity {
        let problem =
            format!("\"{}\" is in {}, but in {} elsewhere", channel.name, source.name, target.name);
        return Err(Error::new(problem, "correct the unit, or rename the channel"));
    }
    if source != target {
        let factor = source.size / target.size;
        recording.values.column_mut(column).mapv_inplace(|value| value * factor);
    }
    target.name.clone_into(&mut channel.unit);
    if channel.kind.turn().is_some() {
        let kind = Channel::new("", target.name).kind;
        if kind.turn().is_some() {
            channel.kind = kind;
        }
    }
    Ok(source != target)
}

/// The median by size of the units that are stated, which is the commonest where most agree.
pub(super) fn usual(stated: impl Iterator<Item = Unit>) -> Option<Unit> {
    let mut units: Vec<_> = stated.collect();
    units.sort_by(|a, b| a.size.total_cmp(&b.size));
    units.get(units.len() / 2).copied()
}
