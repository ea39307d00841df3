//! Files with a frame in each row. polars splits them all; each format says what its header means.

pub(crate) mod clock;
pub(crate) mod columns;
pub(crate) mod csv;
mod delimited;
mod frames;
mod heading;
mod layout;
mod long;
pub(crate) mod opensim;
mod optitrack;
pub(crate) mod parquet;
mod patterns;
mod sheet;
mod table;
mod threads;
pub(crate) mod trc;
mod vicon;

pub use patterns::PatternTable;
pub(crate) use sheet::Sheet;
pub(crate) use table::Table;
pub use threads::check_table_threads;
