//! How long the steps of a study will take on this machine, and how much memory some work takes.
//!
//! DTW is timed on a few of the study's own pairs. The later steps are counted as [`Work`], which a
//! calibration of some milliseconds turns into seconds. Nothing here changes a result.

mod dtw;
mod memory;
mod pace;
mod split;
mod work;

pub use dtw::DtwForecast;
pub use memory::{MemoryWatch, machine_memory};
pub use pace::{Outlook, Pace};
pub use split::SplitForecast;
pub use work::Work;
