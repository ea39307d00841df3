//! The arguments of `nnksc associate`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use nnksc_config::Override;

use super::values::area;
use super::writing::Writing;

#[derive(Subcommand)]
pub enum AssociateTask {
    /// Learn the shape of a table's rows, and write it as a model file
    #[command(after_help = "Example:\n  nnksc associate fit poses.csv --out poses.nnksc")]
    Fit(FitArguments),
    /// Say how unusual each row is
    #[command(after_help = "Example:\n  nnksc associate score poses.nnksc poses.csv")]
    Score(TableQuery),
    /// Complete each row's empty cells from its others
    #[command(
        after_help = "Example:\n  nnksc associate recall poses.nnksc partial.csv --out completed.csv"
    )]
    Recall(TableQuery),
    /// Say how well each column is recalled, and how tightly the model outlines the rows
    #[command(after_help = "Example:\n  nnksc associate quality poses.nnksc poses.csv")]
    Quality {
        model: PathBuf,
        table: PathBuf,
        /// The area or volume that the rows cover evenly, for the thesis's measure Q
        #[arg(long, value_parser = area)]
        area: Option<f64>,
        #[command(flatten)]
        keys: Keys,
    },
    /// Recall a take's hidden markers from the visible ones
    #[command(after_help = "Example:\n  nnksc associate fill take.c3d --out filled.csv")]
    Fill {
        /// A C3D or TRC file, or another of markers
        take: PathBuf,
        /// The .csv or .parquet file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        writing: Writing,
        #[command(flatten)]
        keys: Keys,
    },
}

#[derive(Args)]
pub struct FitArguments {
    /// A CSV or Parquet file with a pattern in each row
    pub table: PathBuf,
    /// The model to write
    #[arg(long, value_name = "FILE", default_value = "association.nnksc")]
    pub out: PathBuf,
    #[command(flatten)]
    pub writing: Writing,
    /// The columns to learn [default: all that hold numbers, but ids]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub columns: Vec<String>,
    #[arg(long, value_parser = ["kernel-pca", "kernel-pca-reduced", "ngpca"])]
    pub method: Option<String>,
    /// The kernel's width, in the table's own units [default: chosen, on columns of variance 1]
    #[arg(long, value_name = "WIDTH")]
    pub sigma: Option<f64>,
    /// How many components to keep [default: chosen]
    #[arg(long, short = 'q', visible_alias = "q", value_name = "N")]
    pub components: Option<u32>,
    #[command(flatten)]
    pub keys: Keys,
}

#[derive(Args)]
pub struct TableQuery {
    /// From `associate fit`
    pub model: PathBuf,
    /// With the model's columns, in any order
    pub table: PathBuf,
    /// Write to this .csv or .parquet file, in place of printing CSV
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub writing: Writing,
    #[command(flatten)]
    pub keys: Keys,
}

#[derive(Args)]
pub struct Keys {
    /// Set a manifest key, as in association.start=zero (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Override>,
}
