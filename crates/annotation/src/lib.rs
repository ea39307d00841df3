//! What happens when in a take: rows that never overlap, their scores, and ELAN's format.
//!
//! It knows no model. Frames are those of the take's file, and count from 0.
//!
//! ```
//! use nnksc_annotation::{Piece, rows_of};
//!
//! let window = |frames, label: &str| Piece::new(frames, Some(label.to_owned()), ());
//! let rows = rows_of([window(0..40, "walk"), window(20..60, "run")], 70);
//! let frames: Vec<_> = rows.into_iter().map(|row| row.frames).collect();
//! assert_eq!(frames, [0..30, 30..60, 60..70]);
//! ```

pub mod elan;
mod event;
mod joiner;
mod matching;
mod scores;

pub use event::{Event, TestedTake};
pub use joiner::{Joiner, Piece, Row, rows_of};
pub use scores::{ClassEvents, TimelineScores, Unlabelled};

#[cfg(test)]
mod tests;
