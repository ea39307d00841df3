//! `nnksc associate`: its arguments, and what each task calls.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use nnksc_core::Result;
use nnksc_pipeline::{Override, TableJob};

use crate::commands::Session;
use crate::render;

#[derive(Subcommand)]
pub enum Task {
    /// Learn the shape of a table's rows, and write it as a model file
    #[command(after_help = "Example:\n  nnksc associate fit poses.csv --out poses.nnksc")]
    Fit {
        /// A CSV or Parquet file with a pattern in each row
        table: PathBuf,
        /// The model to write
        #[arg(long, value_name = "FILE", default_value = "association.nnksc")]
        out: PathBuf,
        /// The columns to learn [default: all that hold numbers, but ids]
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        columns: Vec<String>,
        #[arg(long, value_parser = ["kernel-pca", "kernel-pca-reduced", "ngpca"])]
        method: Option<String>,
        /// The kernel's width, in the table's own units [default: chosen, on columns of variance 1]
        #[arg(long, value_name = "WIDTH")]
        sigma: Option<f64>,
        /// How many components to keep [default: chosen]
        #[arg(long, short = 'q', visible_alias = "q", value_name = "N")]
        components: Option<u32>,
        #[command(flatten)]
        keys: Keys,
    },
    /// Say how unusual each row is
    #[command(after_help = "Example:\n  nnksc associate score poses.nnksc poses.csv")]
    Score(Query),
    /// Complete each row's empty cells from its others
    #[command(
        after_help = "Example:\n  nnksc associate recall poses.nnksc partial.csv --out completed.csv"
    )]
    Recall(Query),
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
        keys: Keys,
    },
}

#[derive(Args)]
pub struct Query {
    /// From `associate fit`
    model: PathBuf,
    /// With the model's columns, in any order
    table: PathBuf,
    /// Write to this .csv or .parquet file, in place of printing CSV
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    keys: Keys,
}

#[derive(Args)]
pub struct Keys {
    /// Set a manifest key, as in association.start=zero (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

fn area(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|&own| own > 0.0).ok_or("write a number above 0")
}

impl Session<'_> {
    pub fn associate(&self, task: Task) -> Result<()> {
        match task {
            Task::Fit {
                table,
                out,
                columns,
                method,
                sigma,
                components,
                keys: Keys { mut set },
            } => {
                set.extend(method.map(|own| Override::new("association.methods", own)));
                set.extend(sigma.map(|own| Override::new("association.sigma", own)));
                set.extend(components.map(|own| Override::new("association.components", own)));
                set.extend(
                    columns.first().map(|_| Override::new("association.columns", columns.clone())),
                );
                let fit = TableJob::new(&table, &set)?.fit(&out, self.terminal)?;
                self.terminal.wrote(&out);
                self.terminal.say(
                    "This file contains the table's rows. Share it only where you may share those.",
                );
                self.show(&fit, render::fit)
            }
            Task::Score(ref query) | Task::Recall(ref query) => {
                let ask =
                    if matches!(task, Task::Score(_)) { TableJob::score } else { TableJob::recall };
                let answer = ask(
                    &TableJob::new(&query.table, &query.keys.set)?,
                    &query.model,
                    query.out.as_deref(),
                )?;
                query.out.iter().for_each(|out| self.terminal.wrote(out));
                self.show(&answer, |own| own.csv.clone())
            }
            Task::Quality { model, table, area, keys } => self
                .show(&TableJob::new(&table, &keys.set)?.quality(&model, area)?, render::quality),
            Task::Fill { take, out, keys } => {
                let steps = nnksc_pipeline::fill(&take, &out, &keys.set, self.terminal)?;
                self.terminal.wrote(&out);
                self.show(&steps, |steps| steps.iter().map(|own| format!("{own}\n")).collect())
            }
        }
    }
}
