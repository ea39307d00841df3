//! Drives the `nnksc` binary as a user would.

mod bad_input;
mod baselines;
mod caching;
mod commands;
mod download;
mod import;
mod lab;
mod leaks;
mod paper;
mod results;
mod splits;
mod sweep;
