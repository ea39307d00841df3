//! Runs a study of motions, and puts the sections of its report together.

use nnksc_commands::{find_events, sweep};
use nnksc_config::{Grid, Manifest};
use nnksc_core::{Progress, Result};
use nnksc_output::Output;
use nnksc_pipeline::{Cache, Options, Outcome, Pipeline, Stage, prepare_study};
use nnksc_report::{Report, Section};

use crate::confusion::Confusion;
use crate::run::{Answer, Run};
use crate::sweep::Contest;
use crate::tested::Tested;
use crate::{checks, classes, details, grounds, heat, pairs, quality};

/// Only so many splits have each test recording looked at and their learning curves drawn. A curve
/// takes several trainings.
const DETAILED_SPLITS: usize = 20;
const METHOD: &str =
    "non-negative kernel sparse coding (Hosseini, Hülsmann, Botsch and Hammer, 2016)";

/// With a grid, the scores are the sweep's headline, and the model that is drawn is its winner's.
pub(crate) fn report(
    manifest: &Manifest,
    grid: Option<&Grid>,
    output: &Output,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Report, Outcome)> {
    let sweep = grid.map(|grid| sweep(grid, None, options, progress)).transpose()?;
    let contest = grid.zip(sweep.as_ref()).map(|(grid, sweep)| Contest::new(grid, sweep));
    let manifest = contest.as_ref().map_or(manifest, |contest| contest.winning_manifest);

    let cache = &Cache::new(options, progress);
    let mut study = prepare_study(manifest, cache)?;
    output.check_may_write(study.samples.input_files())?;
    let suspects = nnksc_pipeline::suspects(&mut study, cache)?;
    let pipeline = Pipeline::new(&study, cache, Stage::Evaluate)?;
    let trained = pipeline.train(pipeline.gram(&[manifest], &study.folds)?)?;
    let (series, results) = match &contest {
        Some(contest) => (contest.headlines[0].series.clone(), contest.results()),
        None => {
            let mut methods = pipeline.evaluate(&trained)?.swap_remove(0);
            let results = pipeline.results(&methods, &trained, find_events)?;
            (methods.swap_remove(0), results)
        }
    };
    let chosen = pipeline.chosen(&trained);
    let mut outcome = Outcome {
        results,
        sensor_weights: study.samples.sensor_weights(&chosen),
        chosen,
        ..Outcome::new(study.summary(), cache, Stage::Evaluate)
    };
    if let Some(sweep) = &sweep {
        outcome.stages.clone_from(&sweep.stages);
    }

    let detailed = &trained[..trained.len().min(DETAILED_SPLITS)];
    let tested = Tested::new(&pipeline, detailed)?;
    let run = Run { study: &study, outcome: &outcome, series: &series, detailed, tested, suspects };
    let report = gather(&run, &pipeline, contest.as_ref())?;
    pipeline.finish()?;
    Ok((report, outcome))
}

fn gather(run: &Run, pipeline: &Pipeline, contest: Option<&Contest>) -> Result<Report> {
    let confusion = Confusion::new(run);
    let distances = heat::distances(pipeline, &run.detailed[0].trial)?;
    let (looks, repeated) = classes::answer(run);
    let mut differences =
        pairs::answer(run, confusion.as_ref(), &distances, &repeated, pipeline.cache.progress)?;
    differences.blocks.extend(grounds::blocks(run));
    let answers = [
        ("quality", "How good is it?", quality::answer(run, confusion.as_ref())),
        ("sweep", "Which settings won?", contest.map(Contest::answer).unwrap_or_default()),
        ("classes", "What does each class look like?", looks),
        ("differences", "What separates the classes?", differences),
        ("checks", "What should I check?", checks::answer(run)),
        ("details", "How was it made?", details::answer(run, distances)),
    ];
    let path = &run.study.manifest().path;
    let mut report = Report {
        title: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        subject: run.outcome.data.in_words(),
        headlines: quality::headlines(run, contest.is_some()),
        method: METHOD,
        ..Report::default()
    };
    for (id, title, Answer { summary, blocks }) in answers {
        report.summary.extend(summary);
        report.sections.push(Section { id, title, blocks });
    }
    Ok(report)
}
