//! Gives each channel one unit and one kind in all recordings, which have been aligned.

use std::collections::BTreeSet;

use nnksc_core::{Channel, Error, Kind, Recording, Unit};

use super::{Fault, Preparation, Report};

pub(super) fn convert(
    settings: &Preparation,
    recordings: &mut [Recording],
    usual_of: impl Fn(&[Recording], usize) -> Option<Unit>,
    report: &mut Report,
) -> Result<(), Fault> {
    let (mut converted, mut unused) = (BTreeSet::new(), settings.units.clone());
    for column in 0..recordings[0].channels.len() {
        let usual = usual_of(recordings, column);
        let named = settings
            .units
            .iter()
            .find(|own| Some(own.quantity) == usual.map(|usual| usual.quantity));
        unused.retain(|own| Some(own) != named);
        let (target, mut kind) = (named.copied().or(usual), Kind::Plain);
        for (position, one) in recordings.iter_mut().enumerate() {
            let channel = &mut one.channels[column];
            // A file that states no unit is taken to be like the others.
            if let Some((own, target)) = Unit::parse(&channel.unit).or(usual).zip(target) {
                if own.quantity != target.quantity {
                    let problem = format!(
                        "\"{}\" is in {}, but in {} elsewhere",
                        channel.name, own.name, target.name
                    );
                    return Err(Fault::Recording(
                        position,
                        None,
                        Error::new(problem, "correct the unit, or rename the channel"),
                    ));
                }
                if own != target {
                    one.values
                        .column_mut(column)
                        .mapv_inplace(|value| value * (own.size / target.size));
                    converted.insert(target.name);
                }
                channel.unit = target.name.to_owned();
                if channel.kind.turn().is_some() {
                    channel.kind = Some(Channel::new("", target.name).kind)
                        .filter(|own| own.turn().is_some())
                        .unwrap_or(channel.kind);
                }
            }
            kind = if kind == Kind::Plain { channel.kind } else { kind };
        }
        recordings.iter_mut().for_each(|one| one.channels[column].kind = kind);
    }
    if let Some(unit) = unused.first() {
        let problem = format!("no channel states a unit that converts to {}", unit.name);
        return Err(Fault::Setting(
            "units",
            Error::new(problem, "remove it; `nnksc inspect FILE` shows the units"),
        ));
    }
    if !converted.is_empty() {
        report.steps.push(format!("converted to {}", Vec::from_iter(converted).join(" and ")));
    }
    Ok(())
}

/// The one in the middle by size, which is the commonest where most agree.
pub(super) fn usual(recordings: &[Recording], column: usize) -> Option<Unit> {
    let mut units: Vec<_> =
        recordings.iter().filter_map(|one| Unit::parse(&one.channels[column].unit)).collect();
    units.sort_by(|a, b| a.size.total_cmp(&b.size));
    units.get(units.len() / 2).copied()
}
