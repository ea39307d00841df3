//! The arguments of `nnksc cache`.

use std::time::Duration;

use bytesize::ByteSize;
use clap::Subcommand;

use super::values::age;

#[derive(Subcommand)]
pub enum CacheTask {
    /// Say what the cache holds
    #[command(after_help = "Example:\n  nnksc cache list")]
    List,
    /// Check every file against its digest, and compute a sample of the distances again
    #[command(after_help = "Example:\n  nnksc cache verify --repair")]
    Verify {
        /// How many pairs to compute again
        #[arg(long, value_name = "N", default_value_t = 200)]
        pairs: usize,
        /// Take bad files out of use, with whatever was built on a wrong distance
        #[arg(long)]
        repair: bool,
    },
    /// Remove leftovers, and what is too old or too much. Distances go last
    #[command(after_help = "Example:\n  nnksc cache prune --older-than 90d --dry-run")]
    Prune {
        /// Remove what has not been used for this long, as in 30d or 12h
        #[arg(long, value_name = "AGE", value_parser = age)]
        older_than: Option<Duration>,
        /// Remove files until the cache is no larger than this, as in 10GB
        #[arg(long, value_name = "SIZE")]
        max_size: Option<ByteSize>,
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
    },
    /// Send the files that a remote lacks, apart from recordings and models
    #[command(after_help = "Example:\n  nnksc cache push lab/distances")]
    Push {
        /// A folder, or s3://BUCKET/PREFIX
        remote: String,
        /// Also send the recordings, and the models that are made of them
        #[arg(long)]
        with_recordings: bool,
        /// Also verify the files that the remote has, and replace those that are damaged
        #[arg(long)]
        check: bool,
    },
    /// Fetch the files that the cache lacks
    #[command(after_help = "Example:\n  nnksc cache pull lab/distances")]
    Pull {
        /// A folder, or s3://BUCKET/PREFIX
        remote: String,
    },
}
