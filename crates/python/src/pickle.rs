//! What a recording's pickle holds beside the constructor's arguments. Old pickles must still load,
//! so these tuples keep their order.

use nnksc_core::{Joint, Kind, Recording, Skeleton, Unit};

/// A kind is pickled as its position here.
const KINDS: [Kind; 11] = [
    Kind::Plain,
    Kind::Degrees,
    Kind::Radians,
    Kind::Heading,
    Kind::Position(0),
    Kind::Position(1),
    Kind::Position(2),
    Kind::Orientation(0),
    Kind::Orientation(1),
    Kind::Orientation(2),
    Kind::Orientation(3),
];

/// The channels' details, the start time, each frame's time, the upward axis, and the skeleton.
pub type Details = (Vec<ChannelFields>, f64, Vec<f64>, Option<usize>, Option<SkeletonFields>);
/// Each channel's sensor, and the axis that it would have as a position.
pub type Sources = Vec<(Option<String>, Option<usize>)>;
/// A channel's kind, and whether it is set aside.
type ChannelFields = (usize, bool);
type SkeletonFields = (Vec<JointFields>, bool, f64, String);
type JointFields = (
    String,
    Option<usize>,
    [f64; 3],
    [Option<usize>; 3],
    Vec<(usize, usize)>,
    Vec<(usize, f64)>,
    [f64; 3],
);

pub fn details_of(recording: &Recording) -> Details {
    let channels = recording.channels.iter().map(|channel| {
        (KINDS.iter().position(|&kind| kind == channel.kind).unwrap_or(0), channel.is_aside)
    });
    let skeleton = recording.skeleton.clone().map(fields_of_skeleton);
    let timing = &recording.timing;
    (channels.collect(), timing.start, timing.times.clone(), recording.up, skeleton)
}

pub fn restore(recording: &mut Recording, (channels, start, times, up, skeleton): Details) {
    for (channel, (kind, is_aside)) in recording.channels.iter_mut().zip(channels) {
        channel.kind = KINDS[kind];
        channel.is_aside = is_aside;
    }
    recording.timing.start = start;
    recording.timing.times = times;
    recording.up = up;
    recording.skeleton = skeleton.map(skeleton_of_fields);
}

pub fn sources_of(recording: &Recording) -> Sources {
    let channels = recording.channels.iter();
    channels
        .map(|channel| (channel.sensor.as_deref().map(String::from), channel.coordinate))
        .collect()
}

pub fn restore_sources(recording: &mut Recording, sources: Sources) {
    for (channel, (sensor, coordinate)) in recording.channels.iter_mut().zip(sources) {
        channel.sensor = sensor.map(Into::into);
        channel.coordinate = coordinate;
    }
}

fn fields_of_skeleton(Skeleton { joints, has_bones, scale, unit }: Skeleton) -> SkeletonFields {
    let fields = |Joint { name, parent, offset, translations, rotations, axes, tip }| {
        (name, parent, offset, translations, rotations, axes, tip)
    };
    (joints.into_iter().map(fields).collect(), has_bones, scale, unit.to_owned())
}

fn skeleton_of_fields((joints, has_bones, scale, unit): SkeletonFields) -> Skeleton {
    let joint = |(name, parent, offset, translations, rotations, axes, tip)| Joint {
        name,
        parent,
        offset,
        translations,
        rotations,
        axes,
        tip,
    };
    let unit = Unit::parse(&unit).map_or("", |unit| unit.name);
    Skeleton { joints: joints.into_iter().map(joint).collect(), has_bones, scale, unit }
}
