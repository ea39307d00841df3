//! The orientations that an optical system gives beside its points, and how they lose their heading
//! with those.

use nnksc_core::{Error, Recording};

use super::markers;
use super::orientations::is_clearly_better;
use super::quaternion::{Average, Quaternion};
use super::quaternion_channels::{self, Meaning, QuaternionChannels, rewrite};
use super::root::rounded;
use super::track::Track;
use super::{Body, channels};

/// Ends the key of a bone's orientation, after the key of its point.
const SCALAR_SUFFIX: &str = ".qw";

/// The quaternions of the sensors that have markers, each with its key.
fn keyed(recording: &Recording) -> Vec<(String, QuaternionChannels)> {
    let sensors = channels::marker_sensors(recording);
    let found = quaternion_channels::find(recording).into_iter().filter_map(|quaternion| {
        let scalar = quaternion.scalar(&recording.channels);
        let key = markers::key(recording, &scalar.name);
        (sensors.contains(&scalar.sensor) && !scalar.is_aside).then_some((key, quaternion))
    });
    found.collect()
}

fn with_key(recording: &Recording, wanted: &str) -> Option<QuaternionChannels> {
    keyed(recording).into_iter().find_map(|(key, quaternion)| (key == wanted).then_some(quaternion))
}

/// The key of a bone of the trunk whose place and orientation every recording has throughout.
pub(super) fn trunk(training: &[Recording]) -> Option<String> {
    // A turn counts by how far it moves the other points, so there must be some.
    if markers::columns(&training[0]).len() < 2 {
        return None;
    }
    let keys = keyed(&training[0]).into_iter().filter_map(|(key, quaternion)| {
        let bone = key.strip_suffix(SCALAR_SUFFIX)?;
        (quaternion.meaning == Meaning::Orientation).then(|| bone.to_owned())
    });
    let usable = keys.filter(|bone| {
        markers::rank_on_trunk(bone).is_some()
            && training.iter().all(|recording| track(recording, bone, 0).is_some())
    });
    usable.min_by_key(|bone| markers::rank_on_trunk(bone))
}

/// Follows one bone, if it is seen throughout.
pub(super) fn track(recording: &Recording, bone: &str, up: usize) -> Option<Track> {
    let point = *markers::whole(recording).get(bone)?;
    let orientation = with_key(recording, &[bone, SCALAR_SUFFIX].concat())?;
    let path = recording.values.rows().into_iter().map(|frame| point.map(|column| frame[column]));
    let headings: Vec<_> = orientation.frames(recording).map(|frame| frame.heading(up)).collect();
    let is_whole = !headings.iter().any(|heading| heading.is_nan());
    is_whole.then(|| Track::new(path.collect(), headings, up))
}

/// Refuses a recording that had no say in the choice of the bone, and does not have it throughout.
pub(super) fn check(recording: &Recording, bone: &str) -> Result<(), Error> {
    if track(recording, bone, 0).is_some() {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "the bone \"{bone}\", which shows where the body faces, is absent or hidden for long"
        ),
        "fill it in the file, or else name two markers as prepare.heading and train again",
    ))
}

/// The keys of the quaternions that turn with the body. Where a file does not say whether one is in
/// the room or relative to a parent, it turns if the recordings then agree better.
pub(super) fn in_room(
    training: &[Recording],
    track_of: impl Fn(&Recording) -> Option<Track>,
) -> Vec<String> {
    let candidates = keyed(&training[0]);
    if candidates.is_empty() {
        return Vec::new();
    }
    let tracked = training.iter().filter_map(|take| Some((take, keyed(take), track_of(take)?)));
    let tracked: Vec<_> = tracked.collect();
    let agrees_better_turned = |wanted: &str| {
        let averages = tracked.iter().filter_map(|(recording, quaternions, track)| {
            let (_, quaternion) = quaternions.iter().find(|(key, _)| key == wanted)?;
            let frames = || quaternion.frames(recording);
            let turned = frames().enumerate().map(|(frame, rotation)| turn(track, frame, rotation));
            Some((Average::of(turned).rotation, Average::of(frames()).rotation))
        });
        let (turned, kept): (Vec<_>, Vec<_>) = averages.unzip();
        is_clearly_better(&Average::of(turned), &Average::of(kept))
    };
    let turning = candidates.into_iter().filter(|(key, quaternion)| match quaternion.meaning {
        Meaning::Orientation => true,
        Meaning::Rotation => agrees_better_turned(key),
        Meaning::Unordered => false,
    });
    turning.map(|(key, _)| key).collect()
}

fn turn(track: &Track, frame: usize, rotation: Quaternion) -> Quaternion {
    Quaternion::about(track.up, -track.heading(frame)).times(rotation)
}

/// Measures the orientations in the direction that the body faces.
pub(super) fn to_body_axes(recording: &mut Recording, body: &Body, track: &Track) {
    if body.orientations.is_empty() {
        return;
    }
    for (key, quaternion) in keyed(recording) {
        if body.orientations.contains(&key) {
            rewrite(recording, quaternion.columns, |frame, rotation| {
                turn(track, frame, rotation).parts.map(rounded(1.0))
            });
        }
    }
}
