//! Reads frames as they come, and cuts them into the pieces that a model codes.
//!
//! A [`TableReader`] makes frames of the lines that a [`LineSplitter`] finds. A [`Cutter`] prepares
//! frames, and gives each piece once it is settled. Each keeps a bounded number of frames, and
//! gives the same however its input is divided.
//!
//! ```
//! let mut splitter = nnksc_stream::LineSplitter::default();
//! assert_eq!(splitter.push(b"\xef\xbb\xbfx,y\r\n1,")[0].text, "x,y");
//! assert_eq!(splitter.push(b"2\r\n")[0].text, "1,2");
//! ```

mod bouts;
mod cutter;
mod kept;
mod rule;
mod text;
mod windows;

pub use bouts::FoundBout;
pub use cutter::{Cutter, Step};
pub use kept::Cut;
pub use rule::{Delay, Rule};
pub use text::{Line, LineSplitter, TableReader};
