//! An accelerometer that measures gravity shows its unit, whatever its file states.

use nnksc_core::{Error, Kind, Recording, vectors};

use super::Fault;
use super::rotation::{length, sum};
use super::shape::median;

/// Gravity in each unit that devices write.
const GRAVITIES: [(&str, f64); 3] = [("g", 1.0), ("m/s^2", 9.80665), ("mg", 1000.0)];
/// Movement changes the mean length of the acceleration by less than this factor.
const MOVEMENT_ADDS: f64 = 1.5;
/// With gravity in it, the mean acceleration keeps this share of that length. Without, it is near 0.
const LEAST_STEADY_SHARE: f64 = 0.6;

/// Refuses a recording whose gravity is in another unit than that of most. The recordings have
/// been aligned, and converted as far as they state their units.
pub(super) fn check(training: &[Recording]) -> Result<(), Fault> {
    let triples = vectors::<3>(&training[0].channels, |channel| channel.kind == Kind::Plain);
    for (name, columns) in triples.into_iter().filter(|(name, _)| is_acceleration(name)) {
        let units: Vec<_> = training.iter().map(|take| unit_shown(take, columns)).collect();
        let sizes = units.iter().flatten().map(|&(_, gravity)| gravity);
        // Where most show no gravity, a few may seem to by chance.
        let Some(usual) = median(sizes.clone()).filter(|_| 2 * sizes.count() > training.len())
        else {
            continue;
        };
        let showing =
            || units.iter().enumerate().filter_map(|(index, unit)| Some((index, (*unit)?)));
        let odd = showing().find(|&(_, (_, gravity))| gravity != usual);
        let like_most = showing().find(|&(_, (_, gravity))| gravity == usual);
        if let Some(((index, (unit, _)), (_, (usual_unit, _)))) = odd.zip(like_most) {
            let problem = format!(
                "by the size of gravity, the scale of \"{name}\" is {unit} in this file and {usual_unit} in the others"
            );
            let remedy = format!(
                "convert it to {usual_unit}, or state the right unit in every file, as in \"acc_x ({unit})\""
            );
            return Err(Fault::in_recording(index, Error::new(problem, remedy)));
        }
    }
    Ok(())
}

fn is_acceleration(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("acc") || name.rsplit(['.', '_', ' ']).next() == Some("a")
}

/// The unit in which these columns hold gravity, with its size in that unit.
fn unit_shown(recording: &Recording, columns: [usize; 3]) -> Option<(&'static str, f64)> {
    let frames = || {
        let frames = recording.values.rows().into_iter();
        frames.map(|frame| columns.map(|column| frame[column]))
    };
    let total_length: f64 = frames().map(length).sum();
    if length(frames().fold([0.0; 3], sum)) < LEAST_STEADY_SHARE * total_length {
        return None;
    }
    let mean_length = total_length / recording.frames() as f64;
    let near = 1.0 / MOVEMENT_ADDS..MOVEMENT_ADDS;
    GRAVITIES.into_iter().find(|(_, gravity)| near.contains(&(mean_length / gravity)))
}
