//! What all files with a frame in each row share. polars splits them, and the reader of each
//! format says what its header means.

pub(crate) mod clock;
mod clocks;
pub(crate) mod columns;
mod delimited;
pub(crate) mod frames;
pub(crate) mod heading;
pub(crate) mod joints;
pub(crate) mod layout;
mod long;
pub(crate) mod parquet;
mod sheet;
mod table;
mod threads;

pub(crate) use sheet::Sheet;
pub(crate) use table::{Table, forward_filled};
pub use threads::check_table_threads;
