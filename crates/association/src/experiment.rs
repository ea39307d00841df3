//! `run`, `sweep` and `plan`, for an experiment.

use nnksc_config::{GENERATED_SETS, Grid, KeyValues, METHODS, Manifest};
use nnksc_core::{Progress, Result, name_of};
use nnksc_output::{Output, Product};
use nnksc_pipeline::{Cache, Options, Stage, StageReport};
use nnksc_store::Destination;
use serde::Serialize;

use crate::design::Design;
use crate::scores::Scores;
use crate::stages;

#[derive(Clone, Debug, Serialize)]
pub struct Experiment {
    /// The name of the generated set.
    pub data: &'static str,
    pub patterns: usize,
    pub stages: Vec<StageReport>,
    /// A row for each method. A sweep has them for each point, and its best point comes first.
    pub results: Vec<ExperimentRow>,
}

/// One method's medians over the seeds.
#[derive(Clone, Debug, Serialize)]
pub struct ExperimentRow {
    /// The swept keys and their values.
    #[serde(skip_serializing_if = "KeyValues::is_empty")]
    pub settings: KeyValues,
    pub method: &'static str,
    pub seeds: usize,
    #[serde(flatten)]
    pub scores: Scores,
}

impl Experiment {
    pub(crate) fn new(design: &Design, cache: &Cache, results: Vec<ExperimentRow>) -> Self {
        Self {
            data: name_of(&GENERATED_SETS, design.set),
            patterns: design.pattern_count,
            stages: cache.reports(),
            results,
        }
    }

    /// The results as text: the header, the rows, and the position of the first column of numbers.
    pub fn table(&self) -> (Vec<String>, Vec<Vec<String>>, usize) {
        let mut header: Vec<_> = self.results[0].settings.keys().cloned().collect();
        header.push("method".to_owned());
        let first_number = header.len();
        let first_cells = |row: &ExperimentRow| {
            let settings = row.settings.values().map(ToString::to_string);
            Vec::from_iter(settings.chain([row.method.to_owned()]))
        };
        let mut rows: Vec<_> = self.results.iter().map(first_cells).collect();

        let scores: Vec<_> = self.results.iter().map(|row| &row.scores).collect();
        for (heading, cells) in Scores::columns(&scores) {
            header.push(heading.to_owned());
            rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        (header, rows, first_number)
    }
}

/// Runs an experiment. The results also go to `out`, if it is given.
pub fn experiment(
    manifest: &Manifest,
    until: Stage,
    out: Option<Destination>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Experiment> {
    let output = results_output(out)?;
    let cache = Cache::new(options, progress);
    let design = Design::new(manifest)?;
    let scores = stages::run(&design, &cache, until)?.scores;
    let results = result_rows(&design, &scores, &KeyValues::new());
    if let Some(output) = output {
        output.records(&results)?;
    }
    Ok(Experiment::new(&design, &cache, results))
}

/// Runs an experiment at each point of a grid, and ranks the points by their first method.
pub fn sweep_experiment(
    grid: &Grid,
    out: Option<Destination>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Experiment> {
    let output = results_output(out)?;
    let cache = Cache::new(options, progress);
    let designs = grid.points.iter().map(|point| Design::new(&point.manifest));
    let designs = designs.collect::<Result<Vec<_>>>()?;

    let mut rows_by_point = Vec::new();
    for (design, point) in designs.iter().zip(&grid.points) {
        let scores = stages::run(design, &cache, Stage::Evaluate)?.scores;
        rows_by_point.push(result_rows(design, &scores, &point.settings));
    }
    rows_by_point.sort_by(|a, b| a[0].scores.loss().total_cmp(&b[0].scores.loss()));
    let results = rows_by_point.concat();
    if let Some(output) = output {
        output.records(&results)?;
    }
    Ok(Experiment::new(&designs[0], &cache, results))
}

/// Says which stages of an experiment would run, and writes nothing.
pub fn plan_experiment(
    manifest: &Manifest,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Experiment> {
    let cache = Cache::for_looking(options, progress);
    let design = Design::new(manifest)?;
    stages::plan(&design, &cache)?;
    Ok(Experiment::new(&design, &cache, Vec::new()))
}

/// A row for each method, from the scores of all the design's trials.
pub(crate) fn result_rows(
    design: &Design,
    scores: &[Scores],
    swept: &KeyValues,
) -> Vec<ExperimentRow> {
    let by_method = design.methods.iter().zip(scores.chunks(design.repeats));
    let rows = by_method.map(|(&method, repeats)| ExperimentRow {
        settings: swept.clone(),
        method: name_of(&METHODS, method),
        seeds: design.repeats,
        scores: Scores::median(repeats),
    });
    rows.collect()
}

fn results_output(out: Option<Destination<'_>>) -> Result<Option<Output<'_>>> {
    let Some(out) = out else { return Ok(None) };
    let output = Output::new(out, Product::Results)?;
    output.check_may_write([])?;
    Ok(Some(output))
}
