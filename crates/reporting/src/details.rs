//! How the model was made: its dictionary, its training, its splits and its settings.

use nnksc_pipeline::Trained;
use nnksc_report::{Axis, Block, Curve, Figure, Heat, Lane, Panel, Pen, Plot, Spacing};
use nnksc_scores::words;

use crate::quality::{group_table, lines_of_splits};
use crate::run::{Answer, Run, table};
use crate::{heat, settings, split};

/// Eigenvalues below this share of the largest are rounding noise.
const EIGENVALUE_FLOOR: f64 = 1e-8;

pub(crate) fn answer(run: &Run, distances: Heat) -> Answer {
    let (study, first) = (run.study, &run.detailed[0]);
    let codes = Figure::new(
        "Codes",
        "Each row is a test recording of the first split, with its weight on each prototype. Blocks \
         on the diagonal mean that each class uses its own.",
        Panel::Heat(heat::codes(study, first, &run.tested.assessments[0])),
    );
    let distances = Figure::new(
        "Distances",
        "The distances between some or all of the recordings that the first split learned from. A \
         stronger colour is closer.",
        Panel::Heat(distances),
    );
    let figures = [codes, distances].into_iter();
    let figures = figures.chain(spectrum(&run.tested.eigenvalues)).chain(learning(run.detailed));
    let params = first.selected().params(&study.manifest().estimator.params);
    let splits = [split::table(run)].into_iter().chain(group_table(run));
    let blocks = vec![
        Block::heading("The dictionary"),
        Block::text(
            "The dictionary is the model's set of prototypes, which the method calls atoms. A \
             recording's code is its weights on the few that describe it.",
        ),
        table(words::dictionary_table(&run.outcome.results)),
        Block::Note(words::dictionary_notes(run.result()).join(" ")),
        Block::Row(figures.map(Block::Figure).collect()),
        Block::heading("Splits"),
        Block::Row(splits.map(Block::Table).collect()),
        Block::heading("Settings"),
        Block::Table(settings::table(study, run.outcome, &params)),
    ];
    Answer { summary: Vec::new(), blocks }
}

/// `eigenvalues` ascend. The negative ones are drawn by their size.
fn spectrum(eigenvalues: &[f64]) -> Option<Figure> {
    let floor = EIGENVALUE_FLOOR * eigenvalues.last()?;
    let branch = |(pen, (sign, name)): (usize, (f64, &str))| {
        let ranked = (1..).zip(eigenvalues.iter().rev());
        let points = ranked.map(|(rank, value)| (f64::from(rank), sign * value));
        let points: Vec<_> = points.filter(|&(_, size)| size > floor).collect();
        (!points.is_empty())
            .then(|| Curve::new(format!("{} {name}", points.len()), Pen::Series(pen), points))
    };
    let branches = [(1.0, "kept"), (-1.0, "negative, and set to 0")];
    let curves = branches.into_iter().enumerate().filter_map(branch).collect();
    let lane = Lane::new(Axis::named("size").spaced(Spacing::Logarithmic), curves);
    let plot = Plot::of_one_lane(Axis::named("rank").spaced(Spacing::Whole), lane);
    let caption = "The eigenvalues of the first split's matrix of similarities, its Gram matrix. \
                   Large negative ones mean that the distances fit no space well.";
    Some(Figure::new("Eigenvalues", caption, Panel::Plot(plot)))
}

/// There is none where training took one iteration.
fn learning(splits: &[Trained]) -> Option<Figure> {
    let curve = |trained: &Trained| {
        Vec::from_iter((1..).zip(trained.selected().learned.tune_errors.clone()))
    };
    let curves: Vec<_> = splits.iter().map(curve).collect();
    curves.iter().any(|curve| curve.len() > 1).then(|| {
        let panel = lines_of_splits("iteration", "unexplained in the tune recordings", &curves);
        Figure::new("Learning by iteration", "Training stops when this no longer falls.", panel)
    })
}
