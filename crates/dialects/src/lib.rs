//! Tells from a table's header which program wrote it, and what its maker means by each column.
//!
//! A dialect reads only the header, and gives a [`Description`]. The frames are then read as those
//! of any table are. To add one, write its `describe` in a file here, and list it in [`describe`].

mod deeplabcut;
mod delsys;
mod description;
mod header;
mod keypoints;
mod landmarks;
mod mediapipe;
mod metawear;
pub mod opensim;
mod optitrack;
mod qualisys;
pub mod rotation;
mod shimmer;
mod sleap;
pub mod trc;
pub mod vicon;
mod xsens;

pub use description::{Description, Division, Stream};

use nnksc_core::Result;
use nnksc_tables::grid::Table;

/// Describes a table by the first dialect that knows its header. A plain table gives `None`.
///
/// Vicon's files have sections, and TRC and OpenSim files have endings of their own, so those are
/// asked by name.
pub fn describe(table: &Table) -> Option<Result<Description>> {
    let dialects = [
        qualisys::describe,
        optitrack::describe,
        xsens::describe,
        delsys::describe,
        shimmer::describe,
        metawear::describe,
        deeplabcut::describe,
        sleap::describe,
        mediapipe::describe,
    ];
    dialects.into_iter().find_map(|describe| describe(table))
}
