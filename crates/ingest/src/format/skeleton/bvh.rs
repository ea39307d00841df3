//! Biovision's BVH: a hierarchy of joints, and then one frame a line.

use ndarray::Array2;
use nnksc_core::{Channel, Error, Joint, Recording, Result, Skeleton, Timing, count_of};
use nnksc_tables::names::UniqueNames;
use nnksc_tables::number::{self, excerpt};
use nnksc_tables::text::filled_lines;

use super::{parse_dofs, vector};
use crate::Entry;
use crate::truncation::cut_short;

/// A hand's finger is about fifteen joints from the root.
const MAX_DEPTH: usize = 256;
/// A joint's name may hold spaces, and ends at one of these.
const KEYWORDS: [&str; 3] = ["{", "offset", "channels"];

/// A line of motion that does not hold one value for each channel.
struct OddLine {
    line: usize,
    values_before: usize,
    count: usize,
}

#[derive(Default)]
struct Hierarchy {
    joints: Vec<Joint>,
    channels: Vec<Channel>,
    names: UniqueNames,
    /// The joints whose braces are open.
    open: Vec<usize>,
}

pub(crate) fn parse(text: &str, name: &str) -> Result<Entry> {
    let mut lines = filled_lines(text).filter(|(_, line)| !line.starts_with('#'));
    let Hierarchy { joints, channels, .. } = Hierarchy::parse(&mut lines)?;
    let declared = header_value(&mut lines, "Frames", number::parse_count)?;
    let step = header_value(&mut lines, "Frame Time", number::parse_finite)?;

    let width = channels.len();
    let mut values = Vec::with_capacity(declared.saturating_mul(width).min(text.len() / 2));
    let mut odd_line = None;
    for (line, text) in lines {
        let start = values.len();
        number::scan_words(text, &mut values).map_err(|error| {
            error.at_value(values.len() / width, &channels[values.len() % width].name).at_line(line)
        })?;
        if values.len() - start != width {
            odd_line.get_or_insert(OddLine {
                line,
                values_before: start,
                count: values.len() - start,
            });
        }
    }
    let frames = values.len() / width;
    // Some programs break every frame over several lines.
    let is_complete = Some(values.len()) == declared.checked_mul(width);
    let is_wrapped = |odd: &OddLine| odd.values_before == 0 && is_complete;
    if let Some(OddLine { line, count, .. }) = odd_line.filter(|odd| !is_wrapped(odd)) {
        let count = count_of(count, "value");
        let width = count_of(width, "channel");
        let problem = format!("this frame has {count}, but the hierarchy has {width}");
        return Err(
            Error::new(problem, "the file is cut short or damaged: export it again").at_line(line)
        );
    }
    if frames < declared {
        return Err(cut_short(declared, frames));
    }
    if frames == 0 {
        return Err(Error::new(
            "the file holds a skeleton, but no frame",
            "export it with its motion",
        ));
    }
    let values = Array2::from_shape_vec((frames, width), values).expect("all frames are whole");
    let mut entry = Entry::from(Recording {
        timing: Timing::even(Some(rate_of(step)), 0.0),
        skeleton: Some(Skeleton { joints, has_bones: true, scale: 1.0, unit: "" }),
        ..Recording::new(name, channels, values)
    });
    if frames > declared {
        let warning = format!("its header declares {declared} frames, and all {frames} are read");
        entry.origin.warnings.push(warning);
    }
    Ok(entry)
}

/// The rate that a frame time stands for. 0.008333 s, and even 0.0083, stand for 120 Hz.
fn rate_of(step: f64) -> f64 {
    let digits = step.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
    let rate = 1.0 / step;
    let slack = 10_f64.powi(-(digits.clamp(4, 7) as i32));
    if (1.0 / rate.round() - step).abs() < slack { rate.round() } else { rate }
}

fn header_value<'a, T>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    key: &str,
    read: fn(&str) -> Option<T>,
) -> Result<T> {
    let error = Error::new(
        format!("\"{key}:\" and its number are missing"),
        "after MOTION come lines such as \"Frames: 100\" and \"Frame Time: 0.01\"",
    );
    let (line, text) = lines.next().ok_or(error.clone())?;
    let value = text.split_once(':').filter(|(name, _)| name.trim().eq_ignore_ascii_case(key));
    value.and_then(|(_, value)| read(value.trim())).ok_or(error.at_line(line))
}

impl Hierarchy {
    fn parse<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let mut hierarchy = Self::default();
        for (line, text) in lines {
            if !text.eq_ignore_ascii_case("motion") {
                hierarchy.read_line(text).map_err(|error| error.at_line(line))?;
            } else if let Some(&joint) = hierarchy.open.last() {
                let name = excerpt(&hierarchy.joints[joint].name);
                return Err(broken(format!("the brace of \"{name}\" is not closed")).at_line(line));
            } else if hierarchy.channels.is_empty() {
                return Err(broken("the hierarchy has no channels").at_line(line));
            } else {
                return Ok(hierarchy);
            }
        }
        Err(broken("the line MOTION is missing"))
    }

    fn read_line(&mut self, text: &str) -> Result<()> {
        let text = text.replace('{', " { ").replace('}', " } ");
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let unexpected = || broken(format!("\"{}\" does not belong here", excerpt(word)));
            match (word.to_ascii_lowercase().as_str(), self.open.last().copied()) {
                ("hierarchy", None) | ("{", Some(_)) => {}
                ("}", Some(_)) => drop(self.open.pop()),
                (keyword @ "root", None) | (keyword @ ("joint" | "end"), Some(_)) => {
                    let is_name = |word: &&str| {
                        !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
                    };
                    let name: Vec<_> = std::iter::from_fn(|| words.next_if(is_name)).collect();
                    self.open_joint((keyword != "end").then(|| name.join(" ")))?;
                }
                ("offset", Some(joint)) => {
                    self.joints[joint].offset =
                        vector(&mut words).ok_or_else(|| broken("OFFSET needs three numbers"))?;
                }
                ("channels", Some(joint)) => {
                    let joint = &mut self.joints[joint];
                    let is_first = joint.rotations.is_empty() && joint.translations == [None; 3];
                    let count = words.next().and_then(number::parse_count);
                    let dofs = count.and_then(|count| {
                        parse_dofs(words.by_ref().take(count))
                            .filter(|dofs| dofs.len() == count && is_first)
                    });
                    let problem = "CHANNELS needs their number, and then names such as Xposition and Zrotation";
                    for dof in dofs.ok_or_else(|| broken(problem))? {
                        dof.add(joint, "deg", &mut self.channels);
                    }
                }
                _ => return Err(unexpected()),
            }
        }
        Ok(())
    }

    /// Adds a joint below the open one. An end site has no `name`, and is named after its parent.
    fn open_joint(&mut self, name: Option<String>) -> Result<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(broken(format!("joints are nested past the limit of {MAX_DEPTH}")));
        }
        let parent = self.open.last().copied();
        let of_parent =
            || parent.map(|parent| format!("{}_end", excerpt(&self.joints[parent].name)));
        let name = name.or_else(of_parent).unwrap_or_default();
        let name = self.names.name(&name);
        self.open.push(self.joints.len());
        self.joints.push(Joint { name, parent, ..Joint::default() });
        Ok(())
    }
}

fn broken(problem: impl Into<String>) -> Error {
    Error::new(problem, "this is not a whole BVH file: copy or export it again")
}
