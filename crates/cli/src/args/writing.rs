//! The option of every command that writes a file.

use std::path::Path;

use clap::Args;
use nnksc_store::Destination;

#[derive(Args, Clone, Copy)]
pub struct Writing {
    /// Also replace a file that is no earlier output of the same kind
    #[arg(long)]
    overwrite: bool,
}

impl Writing {
    pub fn to(self, path: &Path) -> Destination<'_> {
        Destination { path, overwrite: self.overwrite }
    }
}
