//! Where a command's output goes.

use std::path::Path;

use nnksc_core::{Error, Progress, Result};

/// Whoever gets a command's output.
pub trait Host: Progress {
    /// Takes the command's result.
    fn print(&self, text: &str) -> Result<()>;

    /// Takes part of a result at once, and says whether anyone still reads it.
    fn print_if_read(&self, text: &str) -> Result<bool> {
        self.print(text).map(|()| true)
    }

    /// Takes a remark that is no part of the result.
    fn say(&self, _message: &str) {}

    /// Decides how a command ends that has given its result, but for only part of its input.
    fn fall_short(&self, error: Error) -> Result<()> {
        Err(error)
    }

    fn wrote(&self, path: &Path) {
        self.say(&format!("wrote {}", printable(&path.to_string_lossy())));
    }
}

/// Spells out the control characters in a user's text, so that it cannot steer the terminal.
pub fn printable(text: &str) -> String {
    let spell = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    text.chars().map(spell).collect()
}
