//! Drives the `nnksc` binary as a user would.

mod bad_input;
mod caching;
mod commands;
mod lab;
mod results;
