//! Which classes the model takes for which, over all the splits.

use ndarray::{Array2, Axis};
use nnksc_core::count_of;
use nnksc_report::{Cell, Figure, Grid, Heat, Panel};

use crate::order::natural_order;
use crate::run::Run;

/// With more classes than this, the matrix is shown by shades alone.
const MAX_LISTED_CLASSES: usize = 40;

pub(crate) struct Confusion<'a> {
    names: &'a [String],
    /// True classes × predicted ones, as the study numbers them.
    counts: Array2<usize>,
}

/// Two classes, and how often one was taken for the other.
pub(crate) struct ConfusedPair {
    pub classes: [usize; 2],
    pub mistakes: usize,
}

impl<'a> Confusion<'a> {
    /// There is none without labels.
    pub fn new(run: &Run<'a>) -> Option<Self> {
        let labels = run.study.labels()?;
        let mut counts = Array2::zeros([labels.names().len(); 2]);
        for answer in run.series.splits.iter().flat_map(|split| split.answers.iter()) {
            if let Some(predicted) = answer.predicted {
                counts[[labels.classes()[answer.sample], predicted]] += 1;
            }
        }
        Some(Self { names: labels.names(), counts })
    }

    /// The pairs that were confused at all, the most often first.
    pub fn pairs(&self) -> Vec<ConfusedPair> {
        let above_diagonal = self.counts.indexed_iter().filter(|((a, b), _)| a < b);
        let pairs = above_diagonal.map(|((a, b), count)| ConfusedPair {
            classes: [a, b],
            mistakes: count + self.counts[[b, a]],
        });
        let mut pairs: Vec<_> = pairs.filter(|pair| pair.mistakes > 0).collect();
        pairs.sort_by_key(|pair| std::cmp::Reverse(pair.mistakes));
        pairs
    }

    /// Names the most confused pair, if there is a choice of pairs and any mistake.
    pub fn in_words(&self) -> Option<String> {
        let pairs = self.pairs();
        let worst = pairs.first().filter(|_| self.names.len() > 2)?;
        let [first, second] = worst.classes.map(|class| &self.names[class]);
        let mistakes: usize = pairs.iter().map(|pair| pair.mistakes).sum();
        Some(match pairs.len() {
            1 => format!("The model confuses only \"{first}\" and \"{second}\"."),
            _ => format!(
                "The model most often confuses \"{first}\" and \"{second}\", in {} of its {mistakes} mistakes.",
                worst.mistakes
            ),
        })
    }

    pub fn figure(&self, splits: usize) -> Figure {
        let mut order = Vec::from_iter(0..self.names.len());
        order.sort_by(|&a, &b| natural_order(&self.names[a], &self.names[b]));
        let names = Vec::from_iter(order.iter().map(|&class| self.names[class].clone()));
        let counts = self.counts.select(Axis(0), &order).select(Axis(1), &order);
        let totals = counts.sum_axis(Axis(1));
        let share = |(row, column)| counts[[row, column]] as f64 / totals[row].max(1) as f64;
        let axes = ["true class", "the model says"];
        let mut caption = format!("The tests of {}.", count_of(splits, "split"));
        let panel = if names.len() > MAX_LISTED_CLASSES {
            caption += " A stronger colour is a larger share of the row.";
            let runs = Vec::from_iter(names.into_iter().map(|name| (name, 1)));
            let values = Array2::from_shape_fn(counts.dim(), share);
            Panel::Heat(Heat {
                axes,
                runs: [runs.clone(), runs],
                values,
                clear: 0.0,
                strongest: 1.0,
            })
        } else {
            caption += " Right answers are blue and on the diagonal, and mistakes are orange.";
            let cell = |(row, column)| {
                (counts[[row, column]] > 0).then(|| Cell {
                    text: counts[[row, column]].to_string(),
                    // The root lets a few mistakes show.
                    strength: share((row, column)).sqrt(),
                    is_fault: row != column,
                    outline: None,
                })
            };
            let axes = axes.map(|title| (title.to_owned(), names.clone()));
            Panel::Grid(Grid { axes, cells: Array2::from_shape_fn(counts.dim(), cell) })
        };
        Figure::new("Confusion", caption, panel)
    }
}
