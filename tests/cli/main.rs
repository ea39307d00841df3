//! Drives the `nnksc` binary as a user would.

mod bad_input;
mod baselines;
mod caching;
mod commands;
mod crashes;
mod download;
mod formats;
mod import;
mod lab;
mod leaks;
mod paper;
mod remotes;
mod results;
mod s3;
mod sharing;
mod splits;
mod sweep;
mod upkeep;
