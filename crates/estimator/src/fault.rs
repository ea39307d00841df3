//! An error together with its cause. Only the caller knows the file or the line that stands for it.

use nnksc_core::Error;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub cause: Cause,
    pub error: Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A recording, by its position, and perhaps one of the frames in its file.
    Recording {
        position: usize,
        frame: Option<usize>,
    },
    Setting(Setting),
    /// Neither a recording nor a setting is to blame, as when the user interrupts the work.
    Other,
}

/// The settings that the data can prove wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The field of a `Preparation` that has this name.
    Preparation(&'static str),
    /// What marks the spans: a table, events, or the way of cutting.
    Marks,
    SegmentLength,
    Views,
    Bandwidth,
}

impl Fault {
    pub(crate) fn in_recording(position: usize, error: Error) -> Self {
        Self { cause: Cause::Recording { position, frame: None }, error }
    }

    pub(crate) fn in_setting(setting: Setting, error: Error) -> Self {
        Self { cause: Cause::Setting(setting), error }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { cause: Cause::Other, error }
    }
}

impl From<nnksc_segment::Fault> for Fault {
    fn from(fault: nnksc_segment::Fault) -> Self {
        match fault {
            nnksc_segment::Fault::Recording(position, frame, error) => {
                Self { cause: Cause::Recording { position, frame }, error }
            }
            nnksc_segment::Fault::Setting(field, error) => {
                Self::in_setting(Setting::Preparation(field), error)
            }
        }
    }
}
