//! Drives the `nnksc` binary as a user would.

mod agreement;
mod arrays;
mod association;
mod awkward;
mod bad_input;
mod baselines;
mod buckets;
#[path = "../../crates/ingest/src/tests/c3d_writer.rs"]
mod c3d_writer;
mod caching;
mod clocks;
mod commands;
mod copies;
mod crashes;
mod cutting;
mod default_model;
mod dialects;
mod download;
mod formats;
mod headerless;
mod import;
mod init;
mod lab;
mod leaks;
#[cfg(unix)]
mod manual;
mod models;
mod motion;
mod names;
mod odd_queries;
mod one_movement;
mod overwriting;
mod paper;
mod people;
mod planning;
mod predicting;
mod preparing;
mod protocols;
mod remotes;
mod reporting;
mod results;
mod s3;
mod scaling;
mod scores;
mod sensors;
mod settings;
mod sharing;
mod splits;
mod structure;
mod sweep;
mod understanding;
mod upkeep;
mod views;
mod warnings;
#[path = "../../crates/ingest/src/tests/workbook_writer.rs"]
mod workbook_writer;
