//! Turns recordings into the series that DTW compares: prepares them, cuts them, and scales each
//! segment.
//!
//! No value of one recording enters another's. That is why a distance can be shared between
//! splits, and between studies. A study as a whole settles only its [`Standard`]: which channels it
//! has, their units and kinds, its rate, and how the room is taken out. It settles that from its
//! training recordings alone.
//!
//! ```
//! use nnksc_core::{Channel, Recording};
//! use nnksc_segment::{Cutting, Method};
//!
//! let take = Recording::new("take", vec![Channel::new("knee", "deg")], ndarray::Array2::zeros((250, 1)));
//! let cutting = Cutting { method: Method::Windows, ..Cutting::default() };
//! assert_eq!(cutting.cut(&take, 0..250)?, [0..100, 100..200]);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod cut;
mod normalize;
mod prepare;
mod series;

pub use cut::{Cutting, Method, WindowSize, cycles};
pub use nnksc_cycles::Cycle;
pub use normalize::Normalize;
pub use prepare::{
    Body, Bone, Boundary, Fault, Figure, LivePreparer, Pose, Preparation, Prepared, QuaternionRole,
    Report, Room, SettledQuaternion, Standard,
};
pub use series::{Treatment, recentred, thinned};
