use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::sync::Arc;

use crate::{Quantity, Unit};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Channel {
    pub name: String,
    /// The unit as the file writes it, or empty if the file gives none.
    pub unit: String,
    pub kind: Kind,
    /// Whether it is used only if the manifest names it, as is a marker that was never labelled.
    pub is_aside: bool,
    /// The sensor whose name, and a dot, stand before its own. Most channels have none.
    pub sensor: Option<Arc<str>>,
    /// The axis that it would have as a position, where an array's shape shows that.
    pub coordinate: Option<usize>,
}

/// What a channel's values mean for a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Plain,
    Degrees,
    Radians,
    /// A coordinate in the room, along axis 0, 1 or 2. Its origin means nothing.
    Position(usize),
    /// How far a body has turned. Its origin means nothing either.
    Heading,
    /// The x, y, z or w (0 to 3) of a quaternion that turns a body's or a sensor's axes into the
    /// room's. One that is relative to another body is plain.
    Orientation(usize),
}

impl Kind {
    /// These words are stored in files and enter digests, so they must never change.
    pub const NAMES: [(&str, Self); 11] = [
        ("plain", Self::Plain),
        ("degrees", Self::Degrees),
        ("radians", Self::Radians),
        ("x", Self::Position(0)),
        ("y", Self::Position(1)),
        ("z", Self::Position(2)),
        ("heading", Self::Heading),
        ("qx", Self::Orientation(0)),
        ("qy", Self::Orientation(1)),
        ("qz", Self::Orientation(2)),
        ("qw", Self::Orientation(3)),
    ];

    /// The size of a whole turn, for an angle.
    pub fn turn(self) -> Option<f64> {
        match self {
            Self::Degrees => Some(360.0),
            Self::Radians => Some(TAU),
            _ => None,
        }
    }

    pub fn is_position(self) -> bool {
        matches!(self, Self::Position(_))
    }
}

impl Channel {
    /// Makes a channel, which is an angle if its unit is one of angle.
    pub fn new(name: impl Into<String>, unit: &str) -> Self {
        let kind = match Unit::parse(unit).filter(|unit| unit.quantity == Quantity::Angle) {
            Some(angle) if angle.size == 1.0 => Kind::Radians,
            Some(_) => Kind::Degrees,
            None => Kind::Plain,
        };
        Self { name: name.into(), unit: unit.to_owned(), kind, ..Self::default() }
    }

    /// Makes the channel for one coordinate of a marker or a joint.
    pub fn position(point: &str, axis: usize, unit: &str) -> Self {
        let name = format!("{point}.{}", ["x", "y", "z"][axis]);
        Self { kind: Kind::Position(axis), ..Self::new(name, unit) }
    }

    /// Makes the channel for the x, y, z or w (0 to 3) of a body's orientation in the room.
    pub fn orientation(body: &str, part: usize) -> Self {
        let name = format!("{body}.{}", ["qx", "qy", "qz", "qw"][part]);
        Self { kind: Kind::Orientation(part), ..Self::new(name, "") }
    }

    /// Takes its sensor off the front of a name, such as its own or its marker's.
    pub fn without_sensor<'a>(&self, name: &'a str) -> &'a str {
        let rest = self.sensor.as_deref().and_then(|sensor| name.strip_prefix(sensor));
        rest.and_then(|rest| rest.strip_prefix('.')).unwrap_or(name)
    }

    /// Puts its sensor in front of a name.
    pub fn with_sensor(&self, name: &str) -> String {
        self.sensor.as_ref().map_or_else(|| name.to_owned(), |sensor| format!("{sensor}.{name}"))
    }

    /// The name without a unit at its end: "hip x" for "hip x (mm)".
    pub fn bare_name(&self) -> &str {
        let rest = self.name.trim_end_matches([')', ']']).strip_suffix(self.unit.as_str());
        match rest.filter(|rest| !self.unit.is_empty() && rest.ends_with(['(', '[', '_', ' '])) {
            Some(rest) if rest.len() > 1 => rest.trim_end_matches(['(', '[', '_', ' ']),
            _ => &self.name,
        }
    }

    /// Splits a name that ends in x, y, z or w into the rest, such as a marker's name, and 0 to 3.
    pub fn component(&self) -> Option<(&str, usize)> {
        let name = self.bare_name();
        let axis = "xyzw".find(name.chars().next_back()?.to_ascii_lowercase())?;
        Some((name[..name.len() - 1].trim_end_matches(['.', '_', ' ', '-', ':']), axis))
    }
}

/// Groups the channels that pass `fits` into vectors. Returns the name and the columns of each
/// vector that has all of the first `N` components.
pub fn vectors<const N: usize>(
    channels: &[Channel],
    fits: impl Fn(&Channel) -> bool,
) -> Vec<(&str, [usize; N])> {
    let mut found = std::collections::BTreeMap::<&str, [usize; N]>::new();
    for (column, channel) in channels.iter().enumerate() {
        if let Some((name, axis)) =
            channel.component().filter(|&(_, axis)| axis < N && fits(channel))
        {
            found.entry(name).or_insert([usize::MAX; N])[axis] = column;
        }
    }
    found.into_iter().filter(|(_, columns)| !columns.contains(&usize::MAX)).collect()
}

/// Finds the right twin of a left marker among some names. All are in small letters.
pub fn right_twin(left: &str, names: &BTreeSet<String>) -> Option<String> {
    let twins = [
        left.contains("left").then(|| left.replace("left", "right")),
        left.strip_prefix('l').map(|rest| format!("r{rest}")),
        left.strip_suffix('l').map(|rest| format!("{rest}r")),
    ];
    twins.into_iter().flatten().find(|twin| names.contains(twin))
}
