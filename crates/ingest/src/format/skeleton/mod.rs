//! Joint angles with a skeleton: BVH, and Acclaim's ASF and AMC.

pub(super) mod amc;
mod asf;
pub(super) mod bvh;

use nnksc_core::{Channel, Joint, Kind};

const AXES: [&str; 3] = ["x", "y", "z"];

/// A degree of freedom: what one of a joint's channels moves.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Dof {
    Translation(usize),
    Rotation(usize),
    /// The length of an ASF bone. It is read, but moves no joint.
    Length,
}

impl Dof {
    /// Reads "Xposition" as in BVH, or "tx" as in ASF.
    fn parse(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let axis = |letter: &str| AXES.iter().position(|&axis| axis == letter);
        let without_affix =
            |prefix, suffix| word.strip_prefix(prefix).or(word.strip_suffix(suffix));
        let translation = without_affix("t", "position").and_then(axis).map(Self::Translation);
        let rotation = without_affix("r", "rotation").and_then(axis).map(Self::Rotation);
        translation.or(rotation).or((word == "l").then_some(Self::Length))
    }

    /// Gives `joint` a new channel, such as "hips.rz".
    fn add(self, joint: &mut Joint, angle_unit: &str, channels: &mut Vec<Channel>) {
        let name = |letter: char, axis: usize| format!("{}.{letter}{}", joint.name, AXES[axis]);
        let channel = match self {
            Self::Translation(axis) => {
                joint.translations[axis] = Some(channels.len());
                let kind = if joint.parent.is_none() { Kind::Position(axis) } else { Kind::Plain };
                Channel { kind, ..Channel::new(name('t', axis), "") }
            }
            Self::Rotation(axis) => {
                joint.rotations.push((axis, channels.len()));
                Channel::new(name('r', axis), angle_unit)
            }
            Self::Length => Channel::new(format!("{}.l", joint.name), ""),
        };
        channels.push(channel);
    }
}

/// Reads a list of degrees of freedom. Gives `None` if a word names none, or stands twice.
fn parse_dofs<'a>(words: impl Iterator<Item = &'a str>) -> Option<Vec<Dof>> {
    let mut dofs = Vec::new();
    for word in words {
        dofs.push(Dof::parse(word).filter(|dof| !dofs.contains(dof))?);
    }
    Some(dofs)
}

/// The next three words, as numbers.
fn vector<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<[f64; 3]> {
    let mut next = || nnksc_tables::number::parse_finite(words.next()?);
    Some([next()?, next()?, next()?])
}
