//! Acclaim's motion file: a frame's number on a line of its own, and then a line for each bone.

use std::collections::HashMap;
use std::ops::Range;

use ndarray::Array2;
use nnksc_core::{Channel, Error, Recording, Result, Skeleton, Timing, count_of};
use nnksc_tables::number::{self, excerpt};
use nnksc_tables::text::filled_lines;

use super::asf::{self, Asf};
use crate::{Entry, Options, SourceFile};

/// The format states no rate. This is that of its two large collections, CMU and HDM05.
const USUAL_RATE: f64 = 120.0;

/// A bone that the first frame has.
struct ListedBone<'a> {
    name: &'a str,
    columns: Range<usize>,
    /// The last frame that had this bone, counted from 1.
    last_frame: usize,
}

/// The frames that have been read so far.
struct Motion<'a> {
    asf: Asf,
    /// Each bone's position in the skeleton, by its name.
    skeleton_positions: HashMap<String, usize>,
    /// The bones that the first frame has, in its order.
    listed: Vec<ListedBone<'a>>,
    /// Each bone's position in `listed`, by its name.
    positions: HashMap<&'a str, usize>,
    channels: Vec<Channel>,
    values: Vec<f64>,
    /// The number that the file gives its first frame.
    first_frame: usize,
    frames: usize,
    /// How many bones the current frame has had.
    bones_in_frame: usize,
    /// A buffer for the numbers of one line.
    scanned: Vec<f64>,
}

pub(crate) fn parse(file: &SourceFile, options: &Options) -> Result<Entry> {
    let missing = || Error::new("its skeleton is missing", "name the .asf file as data.skeleton");
    let skeleton = file.skeleton.as_deref().ok_or_else(missing)?;
    let asf = asf::parse(&skeleton.text())
        .map_err(|error| error.at(format_args!("skeleton {}", skeleton.path.display())))?;
    let text = file.text();
    let mut motion = Motion::new(asf);
    let mut rate = options.rate.unwrap_or(USUAL_RATE);
    for (line, text) in filled_lines(&text) {
        let length = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
        let (word, rest) = text.split_at(length);
        let read = match word.as_bytes()[0] {
            b'#' => Ok(()),
            b':' => {
                match word.to_lowercase().as_str() {
                    ":degrees" => motion.asf.angle_unit = "deg",
                    ":radians" => motion.asf.angle_unit = "rad",
                    ":samples-per-second" => {
                        rate = number::parse_finite(rest.trim()).unwrap_or(rate)
                    }
                    _ => {}
                }
                Ok(())
            }
            b'0'..=b'9' if rest.is_empty() => motion.start_frame(word),
            _ => motion.read_bone(word, rest),
        };
        read.map_err(|error| error.at_line(line))?;
    }
    motion.finish(&file.name, rate).map(Entry::from)
}

impl<'a> Motion<'a> {
    fn new(asf: Asf) -> Self {
        Self {
            skeleton_positions: asf
                .bones
                .iter()
                .map(|bone| bone.joint.name.clone())
                .zip(0..)
                .collect(),
            asf,
            listed: Vec::new(),
            positions: HashMap::new(),
            channels: Vec::new(),
            values: Vec::new(),
            first_frame: 1,
            frames: 0,
            bones_in_frame: 0,
            scanned: Vec::new(),
        }
    }

    fn start_frame(&mut self, word: &str) -> Result<()> {
        self.check_frame_is_whole()?;
        let number = number::parse_count(word).ok_or_else(|| number::not_a_number(word))?;
        if self.frames == 0 {
            self.first_frame = number;
        } else if number.checked_sub(self.frames) != Some(self.first_frame) {
            return Err(broken(format!("frame {number} is out of sequence")));
        }
        self.frames += 1;
        self.bones_in_frame = 0;
        self.values.resize(self.frames * self.channels.len(), 0.0);
        Ok(())
    }

    fn check_frame_is_whole(&self) -> Result<()> {
        match self.listed.iter().find(|bone| bone.last_frame != self.frames) {
            None => Ok(()),
            Some(bone) => {
                Err(broken(format!("frame {} lacks \"{}\"", self.frames, excerpt(bone.name))))
            }
        }
    }

    fn read_bone(&mut self, name: &'a str, numbers: &str) -> Result<()> {
        // Nearly always the bones come in the first frame's order.
        let next = self.bones_in_frame;
        let expected = self.listed.get(next).filter(|bone| bone.name == name).map(|_| next);
        let position = match expected.or_else(|| self.positions.get(name).copied()) {
            Some(position) => position,
            None => self.list(name)?,
        };
        let bone = &mut self.listed[position];
        if std::mem::replace(&mut bone.last_frame, self.frames) == self.frames {
            return Err(broken(format!("\"{}\" stands twice in one frame", excerpt(name))));
        }
        self.bones_in_frame += 1;
        let columns = bone.columns.clone();
        self.scanned.clear();
        number::scan_words(numbers, &mut self.scanned)?;
        if self.scanned.len() != columns.len() {
            let name = excerpt(name);
            let count = count_of(self.scanned.len(), "value");
            return Err(skeleton_mismatch(format!(
                "\"{name}\" has {count}, but {} in the skeleton",
                columns.len()
            )));
        }
        let frame = (self.frames - 1) * self.channels.len();
        self.values[frame..][columns].copy_from_slice(&self.scanned);
        Ok(())
    }

    /// Gives a bone its channels when the first frame names it, and returns its position.
    fn list(&mut self, name: &'a str) -> Result<usize> {
        let Some(&bone) = self.skeleton_positions.get(name) else {
            return Err(skeleton_mismatch(format!(
                "the skeleton has no bone \"{}\"",
                excerpt(name)
            )));
        };
        if self.frames != 1 {
            return Err(broken(format!("frame 1 lacks \"{}\"", excerpt(name))));
        }
        let bone = &mut self.asf.bones[bone];
        let start = self.channels.len();
        for dof in &bone.dofs {
            dof.add(&mut bone.joint, self.asf.angle_unit, &mut self.channels);
        }
        // The first that is listed turns first.
        bone.joint.rotations.reverse();
        self.values.resize(self.channels.len(), 0.0);
        self.positions.insert(name, self.listed.len());
        self.listed.push(ListedBone { name, columns: start..self.channels.len(), last_frame: 0 });
        Ok(self.listed.len() - 1)
    }

    fn finish(self, name: &str, rate: f64) -> Result<Recording> {
        self.check_frame_is_whole()?;
        if self.values.is_empty() {
            return Err(broken("the file holds no frame"));
        }
        let values = Array2::from_shape_vec((self.frames, self.channels.len()), self.values)
            .expect("all frames are whole");
        let joints = self.asf.bones.into_iter().map(|bone| bone.joint).collect();
        Ok(Recording {
            timing: Timing::from_frame(rate, self.first_frame),
            skeleton: Some(Skeleton {
                joints,
                has_bones: true,
                scale: 1.0 / self.asf.length,
                unit: "in",
            }),
            ..Recording::new(name, self.channels, values)
        })
    }
}

fn broken(problem: impl Into<String>) -> Error {
    Error::new(problem, "the file is cut short or damaged: copy or export it again")
}

fn skeleton_mismatch(problem: String) -> Error {
    Error::new(problem, "name the right .asf file as data.skeleton; or this file is cut short")
}
