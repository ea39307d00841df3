//! Turns bytes into text and text into cells, and tells what a table's columns hold.
//!
//! It knows no file format of recordings, and touches no file.

pub mod budget;
pub mod clock;
pub mod clocks;
pub mod columns;
pub mod endings;
pub mod grid;
pub mod gzip;
pub mod heading;
pub mod joints;
pub mod layout;
pub mod live_clock;
pub mod long;
pub mod names;
pub mod number;
pub mod people;
pub mod props;
pub mod text;
pub mod values;
pub mod workbook;
