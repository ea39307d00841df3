//! Finds the quaternions among a recording's channels, and gives each one sign.

use std::collections::HashMap;

use nnksc_core::{Channel, Kind, Recording, vectors};

use super::quaternion::Quaternion;

/// The squares of a quaternion's parts sum to within this of 1.
const TOLERANCE: f64 = 0.05;
/// Four channels that have length 1 in this share of their frames are a quaternion. A filter that
/// is starting up can spoil the rest.
const LEAST_SHARE: f64 = 0.9;

/// A way to name the parts. The four names are the same but for these.
struct Spelling {
    scalar: &'static str,
    vector: [&'static str; 3],
    /// Whether the names must also hold a q, since the parts alone could be anything.
    needs_q: bool,
}

const SPELLINGS: [Spelling; 10] = [
    Spelling { scalar: "w", vector: ["x", "y", "z"], needs_q: false },
    Spelling { scalar: "w", vector: ["i", "j", "k"], needs_q: false },
    Spelling { scalar: "real", vector: ["i", "j", "k"], needs_q: false },
    Spelling { scalar: "scalar", vector: ["x", "y", "z"], needs_q: false },
    Spelling { scalar: "r", vector: ["i", "j", "k"], needs_q: true },
    Spelling { scalar: "r", vector: ["x", "y", "z"], needs_q: true },
    Spelling { scalar: "s", vector: ["x", "y", "z"], needs_q: true },
    Spelling { scalar: "0", vector: ["x", "y", "z"], needs_q: true },
    Spelling { scalar: "0", vector: ["1", "2", "3"], needs_q: true },
    Spelling { scalar: "4", vector: ["1", "2", "3"], needs_q: true },
];

/// Four channels that hold a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct QuaternionChannels {
    /// The columns of x, y, z and w.
    pub columns: [usize; 4],
    pub meaning: Meaning,
}

/// How much the file says of a quaternion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It is a body's orientation in the room.
    Orientation,
    /// It may be that, or relative to another body.
    Rotation,
    /// Its parts are numbered, and w may be the first or the last.
    Unordered,
}

impl QuaternionChannels {
    pub fn frames(self, recording: &Recording) -> impl Iterator<Item = Quaternion> {
        let frames = recording.values.rows().into_iter();
        frames.map(move |frame| Quaternion::in_frame(frame, self.columns))
    }

    /// The channel of w, which stands for all four.
    pub fn scalar(self, channels: &[Channel]) -> &Channel {
        &channels[self.columns[3]]
    }

    /// Whether the file says that it is a rotation, or its values show that.
    pub fn is_borne_out(self, recording: &Recording) -> bool {
        if self.meaning == Meaning::Orientation {
            return true;
        }
        let squares = self.frames(recording).map(|rotation| rotation.dot(rotation));
        let (mut seen, mut of_length_1) = (0.0, 0.0);
        for square in squares.filter(|&square| square > 0.0) {
            seen += 1.0;
            of_length_1 += f64::from((square - 1.0).abs() <= TOLERANCE);
        }
        of_length_1 > 0.0 && of_length_1 >= LEAST_SHARE * seen
    }
}

/// The recording's quaternions, in the order of their w.
pub(super) fn find(recording: &Recording) -> Vec<QuaternionChannels> {
    let mut found = by_name(&recording.channels);
    found.retain(|quaternion| quaternion.is_borne_out(recording));
    found
}

/// The channels that are named as quaternions are, whatever their values.
pub(super) fn by_name(channels: &[Channel]) -> Vec<QuaternionChannels> {
    let could_be_part =
        |channel: &Channel| !channel.kind.is_position() && channel.kind.turn().is_none();
    let could_be_scalar = |channel: &Channel| {
        could_be_part(channel) && channel.name.contains(['w', 'W', 'q', 'Q', 'l', 'L'])
    };
    if !channels.iter().any(could_be_scalar) {
        return Vec::new();
    }
    let names: Vec<_> = channels.iter().map(|channel| channel.name.to_lowercase()).collect();
    let parts = (0..channels.len()).filter(|&column| could_be_part(&channels[column]));
    let mut free: HashMap<_, _> = parts.map(|column| (names[column].as_str(), column)).collect();

    let mut found = Vec::new();
    for spelling in &SPELLINGS {
        for name in names.iter().filter(|name| !spelling.needs_q || name.contains('q')) {
            if let Some(quaternion) = spelling.complete(name, &free) {
                quaternion.columns.iter().for_each(|&column| _ = free.remove(&*names[column]));
                found.push(as_declared(quaternion.columns, channels).unwrap_or(quaternion));
            }
        }
    }
    found.sort_by_key(|quaternion| quaternion.columns[3]);
    found
}

impl Spelling {
    /// The quaternion whose w has this name, if all four parts are among the `free` columns.
    fn complete(&self, name: &str, free: &HashMap<&str, usize>) -> Option<QuaternionChannels> {
        // In "imu0_q0" the later number is the part.
        name.rmatch_indices(self.scalar).find_map(|(start, _)| {
            let (before, after) = (&name[..start], &name[start + self.scalar.len()..]);
            let column_of = |part| free.get(&*[before, part, after].concat()).copied();
            let [x, y, z] = self.vector.map(column_of);
            let columns = [x?, y?, z?, column_of(self.scalar)?];
            // By custom q0 is w, but "quat_0" may be the first cell of an array that ends with w.
            let is_q0 = self.scalar == "0" && before.trim_end_matches(['_', ' ']).ends_with('q');
            let is_ordered = self.vector[0] != "1" || is_q0;
            let meaning = if is_ordered { Meaning::Rotation } else { Meaning::Unordered };
            Some(QuaternionChannels { columns, meaning })
        })
    }
}

/// The same four columns, if their kinds say that they are an orientation and which part is which.
fn as_declared(columns: [usize; 4], channels: &[Channel]) -> Option<QuaternionChannels> {
    let [x, y, z, w] = [0, 1, 2, 3].map(|part| {
        columns.into_iter().find(|&column| channels[column].kind == Kind::Orientation(part))
    });
    Some(QuaternionChannels { columns: [x?, y?, z?, w?], meaning: Meaning::Orientation })
}

/// Each quaternion keeps its sign from frame to frame, so that it can be interpolated. Four zeros
/// are no rotation, and become a gap.
pub(super) fn make_continuous(recording: &mut Recording) {
    for QuaternionChannels { columns, .. } in find(recording) {
        for mut frame in recording.values.rows_mut() {
            if columns.iter().all(|&column| frame[column] == 0.0) {
                columns.iter().for_each(|&column| frame[column] = f64::NAN);
            }
        }
        keep_sign(recording, columns);
    }
}

/// The same for a [legacy](super::Standard::is_legacy) standard, which knows only names that end
/// in x, y, z and w.
pub(super) fn make_continuous_as_in_legacy(recording: &mut Recording) {
    if !recording.names().any(|name| name.ends_with(['w', 'W'])) {
        return;
    }
    let named = vectors::<4>(&recording.channels, |channel| {
        matches!(channel.kind, Kind::Plain | Kind::Orientation(_))
    });
    for columns in Vec::from_iter(named.into_iter().map(|(_, columns)| columns)) {
        if is_of_unit_length(recording, columns, TOLERANCE) {
            keep_sign(recording, columns);
        }
    }
}

/// Whether the squares sum to 1 in every frame.
pub(super) fn is_of_unit_length(
    recording: &Recording,
    columns: [usize; 4],
    tolerance: f64,
) -> bool {
    let frames = recording.values.rows().into_iter();
    let mut rotations = frames.map(|frame| Quaternion::in_frame(frame, columns));
    // A gap is NaN, and so is never too far from unit length.
    !rotations.any(|rotation| (rotation.dot(rotation) - 1.0).abs() > tolerance)
}

/// Starts with w ≥ 0, and gives each frame the sign that is nearer to the one before.
pub(super) fn keep_sign(recording: &mut Recording, columns: [usize; 4]) {
    let mut last = Quaternion::IDENTITY;
    rewrite(recording, columns, |_, rotation| {
        let rotation = rotation.nearer_to(last);
        if !rotation.dot(rotation).is_nan() {
            last = rotation;
        }
        rotation.parts
    });
}

/// Replaces the values of four columns, frame by frame.
pub(super) fn rewrite(
    recording: &mut Recording,
    columns: [usize; 4],
    mut new_values: impl FnMut(usize, Quaternion) -> [f64; 4],
) {
    for (frame, mut values) in recording.values.rows_mut().into_iter().enumerate() {
        let new_values = new_values(frame, Quaternion::in_frame(values.view(), columns));
        columns.into_iter().zip(new_values).for_each(|(column, value)| values[column] = value);
    }
}
