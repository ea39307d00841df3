//! Writes the files that a user asks for, in the format that each one's name says.

mod columns;
mod earlier;
mod file;
mod format;
mod product;
mod results;
mod table;
mod timelines;

use std::path::PathBuf;

use serde::Serialize;

pub use columns::{counts, free_name, numbers, texts};
pub use file::{Output, file_part};
pub use format::Format;
pub use product::{METHODS_SIGNATURE, Product};
pub use table::csv_text;
pub use timelines::TakeEvents;

/// The outcome of a command, with the files that it wrote.
#[derive(Clone, Debug, Serialize)]
pub struct Exported<T> {
    #[serde(flatten)]
    pub outcome: T,
    pub files: Vec<PathBuf>,
    /// What the user should know about the files.
    pub notes: Vec<String>,
}
