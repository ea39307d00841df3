//! The command line. The doc comments on its parts are what `--help` prints.

mod associate;
mod cache;
mod compare;
mod count;
mod search;
mod values;
mod writing;

pub use associate::{AssociateTask, FitArguments, TableQuery};
pub use cache::CacheTask;
pub use compare::CompareArguments;
pub use count::CountArguments;
pub use search::SearchArguments;
pub use writing::Writing;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use nnksc_commands::Exportable;
use nnksc_config::{Manifest, Override};
use nnksc_core::Result;
use nnksc_dtw::Level;
use nnksc_estimator::USUAL_REFUSAL;
use nnksc_eval::baselines::Baseline;
use nnksc_pipeline::{Options, Shard, Stage};

use values::{Split, one_of, share, split};

/// What a user writes in place of a file's name to have the standard input read.
pub const STANDARD_INPUT: &str = "-";

/// Learns sparse, readable models of motion recordings
#[derive(Parser)]
#[command(
    name = "nnksc",
    version,
    after_help = "Example:\n  nnksc init recordings\n  nnksc run study.toml"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON in place of tables
    #[arg(long, global = true)]
    pub json: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run what is not cached, and print the results
    #[command(after_help = "Example:\n  nnksc run study.toml --set model.alpha=0.5")]
    Run {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        until: Until,
        #[command(flatten)]
        sharing: Sharing,
    },
    /// Say what would run and why, with pairs, memory and disk
    #[command(after_help = "Example:\n  nnksc plan study.toml")]
    Plan {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        until: Until,
        /// Count only the pairs of this shard
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
    },
    /// Run every point of the [sweep] grid, and rank them by their tune scores
    #[command(
        after_help = "Example:\n  nnksc sweep study.toml --set 'sweep.model.alpha=[0, 0.5, 1]'"
    )]
    Sweep {
        #[command(flatten)]
        job: Job,
        /// Also write the results to this .csv, .parquet or .json file
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        writing: Writing,
        #[command(flatten)]
        sharing: Sharing,
    },
    /// Write one of a run's products to a file, computing what is missing
    #[command(after_help = "Example:\n  nnksc export study.toml model gait.nnksc --split all")]
    Export {
        #[command(flatten)]
        job: Job,
        /// What to write
        #[arg(value_parser = one_of(Exportable::ALL, Exportable::name))]
        what: Exportable,
        /// The file to write; its ending chooses the format
        out: PathBuf,
        /// Which split's gram, model, prototypes, codes or settings; "all" trains on every recording
        #[arg(long, value_name = "N", default_value = "1", value_parser = split)]
        split: Split,
        /// Write this atom's prototype alone
        #[arg(long, value_name = "N")]
        atom: Option<usize>,
        /// Write this baseline's codes or predictions, in place of the dictionary's
        #[arg(long, value_name = "NAME", value_parser = one_of(Baseline::NAMES.map(|(_, baseline)| baseline), Baseline::name))]
        baseline: Option<Baseline>,
        /// Use this view alone, such as zscore or raw-band:CHANNEL
        #[arg(long, value_name = "NAME")]
        view: Option<String>,
        #[command(flatten)]
        writing: Writing,
        /// Put the prepared recordings into a shared matrix, so that it gives your very results
        #[arg(long)]
        with_recordings: bool,
    },
    /// Label new recordings with an exported model, and say why
    #[command(after_help = "Example:\n  nnksc predict gait.nnksc new.c3d --explain")]
    Predict {
        #[command(flatten)]
        usage: ModelUsage,
        /// Recordings or folders of them; for a model of an imported matrix, rows of distances
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Label CSV frames as they come, from - (standard input) or a pipe, and print each row as a line of JSON
        #[arg(long, conflicts_with_all = ["out", "timeline", "against"])]
        stream: bool,
        /// Give each label's atoms and differences in full, and in JSON the warping path
        #[arg(long)]
        explain: bool,
        /// Also say how each recording departs from this class, and how unusual that is
        #[arg(long, value_name = "CLASS")]
        against: Option<String>,
        /// Also draw the recordings against that class, into this .svg file
        #[arg(long, value_name = "FILE", requires = "against")]
        figure: Option<PathBuf>,
        /// The share of real recordings that may be called unknown; 0 calls nothing unknown
        #[arg(long, value_name = "SHARE", default_value_t = USUAL_REFUSAL, value_parser = share)]
        refuse: f64,
        /// Also write the predictions to this .csv, .parquet or .json file
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Also write the timeline, as a table of spans (.csv, .parquet) or for ELAN (.eaf)
        #[arg(long, value_name = "FILE")]
        timeline: Option<PathBuf>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Find where a query occurs in long takes, and with a model the recordings most like it
    #[command(
        override_usage = "nnksc search [OPTIONS] [MODEL] <QUERY> --in <PATH>...",
        after_help = "Example:\n  nnksc search gait.nnksc query.c3d --in recordings"
    )]
    Search(SearchArguments),
    /// Count the repetitions in each recording, and give each one's frames, duration and range
    #[command(after_help = "Example:\n  nnksc count take.c3d")]
    Count(CountArguments),
    /// Say in which channels and phases two classes differ, and by how much
    #[command(after_help = "Example:\n  nnksc compare study.toml walk run")]
    Compare(CompareArguments),
    /// Write one offline HTML page of a study's results and prototypes, computing what is missing
    #[command(after_help = "Example:\n  nnksc report study.toml --out gait.html")]
    Report {
        #[command(flatten)]
        job: Job,
        /// The page to write
        #[arg(long, value_name = "FILE", default_value = "report.html")]
        out: PathBuf,
        /// Also write each figure as SVG into this folder
        #[arg(long, value_name = "DIR")]
        svg: Option<PathBuf>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Describe recordings as they are in their files, a matrix or a model
    #[command(after_help = "Example:\n  nnksc inspect new.c3d")]
    Inspect {
        /// A recording, a folder of them, a file of distances, or a model
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Say how to read them, as in data.section=analog (repeatable)
        #[arg(long, value_name = "KEY=VALUE")]
        set: Vec<Override>,
    },
    /// Look at a folder of recordings, and write a commented manifest that runs
    #[command(after_help = "Example:\n  nnksc init recordings --out other.toml")]
    Init {
        /// The folder, or one file
        path: PathBuf,
        /// The manifest to write. Any file of that name needs --overwrite
        #[arg(long, value_name = "FILE", default_value = "study.toml")]
        out: PathBuf,
        #[command(flatten)]
        writing: Writing,
        /// A key that the manifest shall have, as in data.rate=120 (repeatable)
        #[arg(long, value_name = "KEY=VALUE")]
        set: Vec<Override>,
    },
    /// Print the paper's two tables, with the published figures beside ours
    #[command(after_help = "Example:\n  nnksc paper pipelines/paper")]
    Paper {
        /// The folder of the paper's manifests
        #[arg(default_value = "pipelines/paper")]
        folder: PathBuf,
        #[command(flatten)]
        running: Running,
    },
    /// Look after the cache of artifacts
    #[command(after_help = "Example:\n  nnksc cache list")]
    Cache {
        #[command(subcommand)]
        task: CacheTask,
        /// The cache folder
        #[arg(long, global = true, value_name = "DIR", default_value = "artifacts")]
        artifacts: PathBuf,
    },
    /// Learn the shape of a table's rows, to score new ones and complete their empty cells
    #[command(after_help = "Example:\n  nnksc associate fit poses.csv --out poses.nnksc")]
    #[command(subcommand)]
    Associate(AssociateTask),
    /// Work with public data sets
    #[command(after_help = "Example:\n  nnksc data get RacketSports")]
    #[command(subcommand)]
    Data(DataTask),
    /// Print a script that completes nnksc's commands in a shell
    #[command(after_help = "Example:\n  nnksc completions bash > nnksc.bash")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum DataTask {
    /// Download a set of the UEA or UCR archive
    #[command(after_help = "Example:\n  nnksc data get RacketSports")]
    Get {
        /// Its name in the archive, such as RacketSports
        name: String,
        /// The folder that gets a subfolder of that name
        #[arg(long, value_name = "DIR", default_value = "data")]
        into: PathBuf,
        /// A mirror to ask in place of zenodo.org and timeseriesclassification.com
        #[arg(long, value_name = "URL", env = "NNKSC_DATA_SERVER")]
        server: Option<String>,
    },
}

#[derive(Args)]
pub struct Job {
    /// The TOML file that names the recordings and the settings
    pub manifest: PathBuf,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Running {
    /// Override a manifest key, as in model.alpha=0.5 (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Override>,
    /// The cache folder
    #[arg(long, value_name = "DIR", default_value = "artifacts")]
    artifacts: PathBuf,
    /// Compute this stage even if it is cached (repeatable)
    #[arg(long, value_name = "STAGE", value_parser = one_of(Stage::ALL, Stage::name))]
    force: Vec<Stage>,
    /// The instruction set for DTW: avx512, avx2, neon or scalar. All give the same distances
    #[arg(long, value_name = "LEVEL", env = "NNKSC_SIMD", default_value_t = Level::fastest())]
    simd: Level,
}

#[derive(Args)]
pub struct Sharing {
    /// Do only the I-th of N equal shares: of the missing distances, or of a sweep's points
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Pull from this folder or s3://BUCKET/PREFIX before, and push to it after
    #[arg(long, value_name = "REMOTE")]
    pub remote: Option<String>,
}

#[derive(Args)]
pub struct ModelUsage {
    /// A .nnksc file, from `export MANIFEST model`
    pub model: PathBuf,
    /// Say how to read or cut the files, as in data.rate=120 (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Override>,
    /// The cache folder, which only search uses
    #[arg(long, value_name = "DIR", default_value = "artifacts")]
    artifacts: PathBuf,
}

impl ModelUsage {
    pub fn options(&self) -> Options {
        Options::new(self.artifacts.clone())
    }
}

#[derive(Args)]
pub struct Until {
    /// Stop after this stage
    #[arg(long, value_name = "STAGE", default_value = "evaluate", value_parser = one_of(Stage::ALL, Stage::name))]
    pub until: Stage,
}

impl Cli {
    pub fn from_arguments(
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Result<Self, clap::Error> {
        let cli = Self::try_parse_from(arguments)?;
        let conflict = match &cli.command {
            Command::Export { what, baseline: Some(_), .. }
                if ![Exportable::Codes, Exportable::Predictions].contains(what) =>
            {
                "--baseline is only for codes and predictions"
            }
            Command::Export { what, with_recordings: true, .. }
                if *what != Exportable::Distances =>
            {
                "--with-recordings is only for distances"
            }
            Command::Export { what, atom: Some(_), .. } if *what != Exportable::Prototypes => {
                "--atom is only for prototypes"
            }
            Command::Run { until, sharing: Sharing { shard: Some(_), .. }, .. }
            | Command::Plan { until, shard: Some(_), .. }
                if until.until != Stage::Distance =>
            {
                "--shard shares out the distances, so it needs --until distance"
            }
            Command::Predict { files, stream: true, .. } if files.len() > 1 => {
                "--stream follows one source, which is - for standard input"
            }
            Command::Predict { files, stream: false, .. }
                if files.iter().any(|file| file == STANDARD_INPUT) =>
            {
                "standard input is read only with --stream"
            }
            _ => return Ok(cli),
        };
        Err(Self::command().error(ErrorKind::ArgumentConflict, conflict))
    }
}

impl Job {
    pub fn resolve(self) -> Result<(Manifest, Options)> {
        Ok((Manifest::load(&self.manifest, &self.running.set)?, self.running.options()))
    }
}

impl Running {
    pub fn options(&self) -> Options {
        Options {
            artifacts: self.artifacts.clone(),
            force: self.force.clone(),
            simd: self.simd,
            shard: None,
        }
    }
}
