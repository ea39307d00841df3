//! Finds a body among markers: the pairs of them that sit left and right on its trunk.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_core::{Error, Recording, count_of, right_twin, vectors};

use super::channels::without_person;
use super::positions::numbered_points;
use super::rotation::{Vector, across, difference, sum};
use super::track::Track;
use super::{Fault, Preparation};

/// Parts of the names that marker sets give to the pelvis and the shoulders.
const TRUNK: [&str; 13] = [
    "asi", "psi", "ias", "ips", "hip", "pel", "sho", "acro", "fwt", "bwt", "troc", "ilia", "waist",
];
/// Parts of the names of a trunk's bones and sensors, from the pelvis upwards.
const TRUNK_BONES: [&str; 12] = [
    "pelvis", "hip", "sacr", "root", "waist", "lumbar", "spine", "trunk", "torso", "thorax",
    "sternum", "chest",
];
/// Fewer pairs off the trunk may be two hands, which say nothing of where the body faces.
const ENOUGH_PAIRS: usize = 3;

/// The columns of a point's x, y and z.
pub(super) type Marker = [usize; 3];
/// The same for a point that may lie in a picture, and have no z.
pub(super) type Point = Vec<usize>;
/// The names of a left marker and its right twin, in small letters.
pub(super) type Pair = [String; 2];

/// The markers with their names, in the order of those. Numbered ones come last.
pub(super) fn named(recording: &Recording) -> Vec<(&str, Marker)> {
    let mut markers = vectors(&recording.channels, |channel| channel.kind.is_position());
    markers.extend(numbered_points(&recording.channels));
    let skeleton_width = recording.skeleton_width();
    markers.retain(|&(_, [x, ..])| x >= skeleton_width);
    markers
}

pub(super) fn columns(recording: &Recording) -> Vec<Marker> {
    named(recording).into_iter().map(|(_, marker)| marker).collect()
}

/// The markers, and then the points that have only x and y.
pub(super) fn points(recording: &Recording) -> Vec<Point> {
    let mut points: Vec<_> = columns(recording).into_iter().map(Vec::from).collect();
    let in_markers: BTreeSet<_> = points.iter().map(|point| point[0]).collect();
    let flat = vectors::<2>(&recording.channels, |channel| channel.kind.is_position());
    let flat = flat.into_iter().map(|(_, columns)| Vec::from(columns));
    let skeleton_width = recording.skeleton_width();
    points
        .extend(flat.filter(|point| point[0] >= skeleton_width && !in_markers.contains(&point[0])));
    points
}

/// How far up the trunk a bone or a sensor of this name is, if it is on the trunk.
pub(super) fn rank_on_trunk(name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    TRUNK_BONES.iter().position(|word| name.contains(word))
}

pub(super) fn is_aside(recording: &Recording, [x, ..]: Marker) -> bool {
    recording.channels[x].is_aside
}

/// "1 marker is", "2 markers are".
pub(super) fn count_with_verb(count: usize) -> String {
    count_of(count, "marker") + if count == 1 { " is" } else { " are" }
}

/// The markers that have no gap, each under its [`key`].
pub(super) fn whole(recording: &Recording) -> BTreeMap<String, Marker> {
    let has_gap = |&column: &usize| recording.values.column(column).sum().is_nan();
    let whole = named(recording).into_iter().filter(|(_, marker)| !marker.iter().any(has_gap));
    whole.map(|(name, marker)| (key(recording, name), marker)).collect()
}

/// A marker's name as a pair holds it, which is without its sensor and its person.
pub(super) fn key(recording: &Recording, name: &str) -> String {
    let of_sensors = recording.channels.iter().take_while(|channel| channel.sensor.is_some());
    let shortest =
        of_sensors.map(|channel| channel.without_sensor(name)).min_by_key(|rest| rest.len());
    without_person(shortest.unwrap_or(name)).to_lowercase()
}

/// The pairs that show where the body faces, of those that every recording has throughout.
pub(super) fn body_pairs(
    settings: &Preparation,
    recordings: &[Recording],
) -> Result<Vec<Pair>, Fault> {
    let names_in_each =
        recordings.iter().map(|recording| whole(recording).into_keys().collect::<BTreeSet<_>>());
    if let Some(heading) = &settings.heading {
        for (index, names) in names_in_each.enumerate() {
            if let Some(name) =
                heading.iter().find(|name| !names.contains(&key(&recordings[index], name)))
            {
                let problem = format!(
                    "the marker \"{name}\" of prepare.heading is absent, or hidden for long"
                );
                let error = Error::new(problem, "name other markers, or raise prepare.max_gap");
                return Err(Fault::in_recording(index, error));
            }
        }
        return Ok(vec![heading.each_ref().map(|name| key(&recordings[0], name))]);
    }
    let shared = names_in_each.reduce(|shared, names| &shared & &names).unwrap_or_default();
    let pairs = shared.iter().filter_map(|left| Some([left.clone(), right_twin(left, &shared)?]));
    let (trunk, others): (Vec<_>, Vec<_>) =
        pairs.partition(|[left, _]| TRUNK.iter().any(|word| left.contains(word)));
    Ok(if trunk.is_empty() && others.len() >= ENOUGH_PAIRS { others } else { trunk })
}

/// The names in the pairs that the recording lacks, or has only with a gap.
fn wanting<'a>(recording: &Recording, pairs: &'a [Pair]) -> Vec<&'a String> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let whole = whole(recording);
    pairs.iter().flatten().filter(|name| !whole.contains_key(*name)).collect()
}

/// The markers whose gaps must be filled before the pairs can be used.
pub(super) fn hidden_in_pairs(recording: &Recording, pairs: &[Pair]) -> Vec<Marker> {
    let wanting = wanting(recording, pairs);
    let hidden =
        named(recording).into_iter().filter(|(name, _)| wanting.contains(&&key(recording, name)));
    hidden.map(|(_, marker)| marker).collect()
}

/// Refuses a recording that had no say in the choice of the pairs, and does not have them throughout.
pub(super) fn check(recording: &Recording, pairs: &[Pair]) -> Result<(), Error> {
    let Some(&name) = wanting(recording, pairs).first() else { return Ok(()) };
    Err(Error::new(
        format!(
            "the marker \"{name}\", which shows where the body faces, is absent or hidden for long"
        ),
        "label it in the file, or else name two other markers as prepare.heading, leave this one \
         out with prepare.exclude and train again",
    ))
}

/// For each frame, the middle of the left markers and that of the right ones.
pub(super) fn sides<'a>(
    recording: &'a Recording,
    pairs: &[Pair],
) -> impl Iterator<Item = [Vector; 2]> + use<'a> {
    let whole = whole(recording);
    let pairs: Vec<_> = pairs.iter().map(|pair| pair.each_ref().map(|name| whole[name])).collect();
    recording.values.rows().into_iter().map(move |frame| {
        [0, 1].map(|side| {
            let points = pairs.iter().map(|pair| pair[side].map(|column| frame[column]));
            points.fold([0.0; 3], sum).map(|total| total / pairs.len() as f64)
        })
    })
}

/// Follows the middle of the pairs, and the direction from their right to their left.
pub(super) fn track(recording: &Recording, pairs: &[Pair], up: usize) -> Track {
    let (a, b) = across(up);
    let frames = sides(recording, pairs).map(|[left, right]| {
        let middle = sum(left, right).map(|total| total / 2.0);
        let leftwards = difference(left, right);
        (middle, libm::atan2(leftwards[b], leftwards[a]))
    });
    let (path, headings) = frames.unzip();
    Track::new(path, headings, up)
}
