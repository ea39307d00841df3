//! Acclaim's skeleton file: sections that start with a colon.

use std::collections::HashMap;

use nnksc_core::{Error, Joint, Result};
use nnksc_tables::number::{self, excerpt};
use nnksc_tables::text::filled_lines;

use super::{Dof, parse_dofs, vector};

/// The unit of length is divided by, so a smaller one than this is refused.
const MIN_LENGTH_UNIT: f64 = 1e-9;

pub(super) struct Asf {
    /// The root comes first, and each bone after its parent. They have no channels yet.
    pub bones: Vec<Bone>,
    pub angle_unit: &'static str,
    /// Lengths are inches times this.
    pub length: f64,
}

#[derive(Default)]
pub(super) struct Bone {
    pub joint: Joint,
    /// The degrees of freedom, in the order of the AMC file's numbers.
    pub dofs: Vec<Dof>,
    direction: [f64; 3],
    length: f64,
    /// The angles about x, y and z by which the bone's axes are turned.
    angles: [f64; 3],
    /// The order in which those angles turn.
    order: Vec<usize>,
    children: Vec<usize>,
}

struct Parser {
    asf: Asf,
    /// Each bone's position, by its name.
    positions: HashMap<String, usize>,
}

pub(super) fn parse(text: &str) -> Result<Asf> {
    let root = Bone { joint: Joint { name: "root".into(), ..Joint::default() }, ..Bone::default() };
    let asf = Asf { bones: vec![root], angle_unit: "deg", length: 1.0 };
    let mut parser = Parser { asf, positions: HashMap::from([("root".to_owned(), 0)]) };
    let mut section = String::new();
    for (line, text) in filled_lines(text) {
        let text = text.split('#').next().unwrap_or_default();
        let mut words = text.split([' ', '\t', '(', ')']).filter(|word| !word.is_empty());
        let Some(first) = words.next() else { continue };
        match first.strip_prefix(':') {
            Some(name) => section = name.to_lowercase(),
            None => parser.read(&section, first, words).ok_or_else(|| {
                let problem = format!("\"{}\" cannot be read under :{section}", excerpt(text));
                broken(problem).at_line(line)
            })?,
        }
    }
    parser.asf.sorted_depth_first()
}

impl Parser {
    /// Reads a line, and gives `None` if it is faulty. Keys that place no joint, such as limits,
    /// are passed over.
    fn read<'a>(
        &mut self,
        section: &str,
        first: &str,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Option<()> {
        let Asf { bones, angle_unit, length } = &mut self.asf;
        let current = if section == "root" { 0 } else { bones.len() - 1 };
        let bone = &mut bones[current];
        let order = |word: Option<&str>| -> Option<Vec<usize>> {
            let letters = word.filter(|word| word.len() <= 3)?.chars();
            letters.map(|letter| "xyz".find(letter.to_ascii_lowercase())).collect()
        };
        match (section, first.to_lowercase().as_str()) {
            ("units", "length") => {
                *length = number::parse_finite(words.next()?)
                    .filter(|length| *length > MIN_LENGTH_UNIT)?;
            }
            ("units", "angle") if words.next()?.to_lowercase().starts_with("rad") => {
                *angle_unit = "rad"
            }
            ("root", "order") | ("bonedata", "dof") => bone.dofs = parse_dofs(words)?,
            ("root", "axis") => bone.order = order(words.next())?,
            ("root", "position") => bone.joint.offset = vector(&mut words)?,
            ("root", "orientation") => bone.angles = vector(&mut words)?,
            ("bonedata", "begin") => bones.push(Bone::default()),
            ("bonedata", "name") => {
                bone.joint.name = words.next()?.to_owned();
                if self.positions.insert(bone.joint.name.clone(), current).is_some() {
                    return None;
                }
            }
            ("bonedata", "direction") => bone.direction = vector(&mut words)?,
            ("bonedata", "length") => bone.length = number::parse_finite(words.next()?)?,
            ("bonedata", "axis") => {
                bone.angles = vector(&mut words)?;
                bone.order = order(words.next().or(Some("xyz")))?;
            }
            ("hierarchy", "begin" | "end") => {}
            ("hierarchy", _) => {
                let parent = *self.positions.get(first)?;
                for name in words {
                    let child = *self.positions.get(name).filter(|&&child| child > 0)?;
                    if bones[child].joint.parent.replace(parent).is_some() {
                        return None;
                    }
                    bones[parent].children.push(child);
                }
            }
            _ => {}
        }
        Some(())
    }
}

impl Asf {
    fn sorted_depth_first(mut self) -> Result<Self> {
        if self.bones[0].dofs.is_empty() {
            return Err(broken("the section :root, with its order, is missing"));
        }
        let radians = if self.angle_unit == "deg" { 1_f64.to_radians() } else { 1.0 };
        let mut unplaced: Vec<_> = self.bones.drain(..).map(Some).collect();
        let mut stack = vec![(0, None)];
        while let Some((current, parent)) = stack.pop() {
            let mut bone = unplaced[current].take().expect("a bone has one parent");
            stack.extend(bone.children.iter().rev().map(|&child| (child, Some(self.bones.len()))));
            bone.joint.parent = parent;
            bone.joint.tip = bone.direction.map(|part| part * bone.length);
            bone.joint.axes =
                bone.order.iter().rev().map(|&axis| (axis, bone.angles[axis] * radians)).collect();
            self.bones.push(bone);
        }
        match unplaced.into_iter().flatten().next() {
            Some(Bone { joint, .. }) => Err(broken(format!(
                "the hierarchy does not join \"{}\" to the root",
                excerpt(&joint.name)
            ))),
            None => Ok(self),
        }
    }
}

fn broken(problem: impl Into<String>) -> Error {
    Error::new(problem, "this is not a whole ASF file: copy or export it again")
}
