//! The cells of a table, as polars splits or opens it.

mod delimited;
pub mod parquet;
mod sheet;
mod table;
mod threads;

pub use delimited::Delimited;
pub use sheet::Sheet;
pub use table::{Table, forward_filled};
pub use threads::check_table_threads;
