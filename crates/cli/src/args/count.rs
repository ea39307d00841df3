//! The arguments of `count`.

use std::path::PathBuf;

use clap::Args;
use nnksc_commands::CountRequest;
use nnksc_config::Override;

use super::writing::Writing;

#[derive(Args)]
pub struct CountArguments {
    /// The recordings: files, folders or globs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Count each class that this .nnksc file finds in a recording
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Give the range of this channel, in place of the one that moves most
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Say how to read or prepare the files, as in data.rate=120 (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// Also write a row for each repetition to this .csv, .parquet or .json file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
}

impl CountArguments {
    pub fn request(&self) -> CountRequest<'_> {
        CountRequest {
            files: &self.files,
            model: self.model.as_deref(),
            overrides: &self.set,
            channel: self.channel.as_deref(),
            out: self.out.as_deref().map(|path| self.writing.to(path)),
        }
    }
}
