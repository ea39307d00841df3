//! Prints results in the form that the user asked for.

use std::path::Path;

use nnksc_core::Result;
use serde::Serialize;

use crate::host::Host;

pub struct Session<'a> {
    pub json: bool,
    pub host: &'a dyn Host,
}

impl Session<'_> {
    /// Prints a result as JSON, or else as `render` writes it.
    pub fn show<T: Serialize>(&self, result: &T, render: impl Fn(&T) -> String) -> Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(result).expect("results have text keys") + "\n",
            false => render(result),
        };
        self.host.print(&text)
    }

    /// Names the file that was written, if one was asked for.
    pub fn mention(&self, written: Option<&Path>) {
        if let Some(path) = written {
            self.host.wrote(path);
        }
    }
}
