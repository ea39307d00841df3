//! Joint angles with a skeleton: BVH, and Acclaim's ASF and AMC.

pub(crate) mod amc;
mod asf;
pub(crate) mod bvh;

use nnksc_core::{Channel, Joint, Kind};

/// What one of a joint's channels moves.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Freedom {
    Translation(usize),
    Rotation(usize),
    /// Of an ASF bone. It is read, but moves no joint.
    Length,
}

impl Freedom {
    /// From "Xposition" as in BVH, or "tx" as in ASF.
    fn parse(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let axis = |letter: &str| ["x", "y", "z"].iter().position(|own| *own == letter);
        let after = |prefix, suffix| word.strip_prefix(prefix).or(word.strip_suffix(suffix));
        let translation = after("t", "position").and_then(axis).map(Self::Translation);
        let rotation = after("r", "rotation").and_then(axis).map(Self::Rotation);
        translation.or(rotation).or((word == "l").then_some(Self::Length))
    }

    /// Gives `joint` a new channel, such as "hips.rz".
    fn add(self, joint: &mut Joint, angle_unit: &str, channels: &mut Vec<Channel>) {
        let name =
            |letter: char, axis: usize| format!("{}.{letter}{}", joint.name, ["x", "y", "z"][axis]);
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

/// `None` if a word is no channel, or stands twice.
fn freedoms<'a>(words: impl Iterator<Item = &'a str>) -> Option<Vec<Freedom>> {
    let mut all = Vec::new();
    for word in words {
        all.push(Freedom::parse(word).filter(|freedom| !all.contains(freedom))?);
    }
    Some(all)
}

/// The next three words, as numbers.
fn vector<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<[f64; 3]> {
    let mut next = || crate::number::parse_finite(words.next()?);
    Some([next()?, next()?, next()?])
}
