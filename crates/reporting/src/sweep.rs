//! Which settings won a sweep, by how much, and the one score to report.

use std::collections::BTreeSet;

use ndarray::Array2;
use nnksc_commands::{Headline, Sweep, SweepRow};
use nnksc_config::{Key, KeyValues, Manifest, as_text};
use nnksc_core::count_of;
use nnksc_report::{Block, Cell, Figure, Grid, Outline, Panel, Table};
use nnksc_scores::ResultRow;
use nnksc_scores::words::percent;

use crate::order::natural_order;
use crate::run::Answer;

/// The ranking lists so many points.
const LISTED_POINTS: usize = 10;
/// Only the maps with the best points are drawn, up to so many.
const MAX_MAPS: usize = 12;
/// Means of equal scores, summed in another order, differ by less than this.
const TIED_WITHIN: f64 = 1e-12;

/// The points of a sweep that were scored on the same splits as its first.
pub(crate) struct Contest<'a> {
    sweep: &'a Sweep,
    /// The model's headline, and then those of the baselines.
    pub headlines: Vec<&'a Headline>,
    /// The model's row of each point, the best first.
    ranking: Vec<&'a SweepRow>,
    /// The keys in which the points differ.
    keys: Vec<&'a str>,
    pub winning_manifest: &'a Manifest,
}

impl<'a> Contest<'a> {
    pub fn new(grid: &'a nnksc_config::Grid, sweep: &'a Sweep) -> Self {
        let first = &sweep.headline[0];
        let headlines =
            sweep.headline.iter().filter(|other| other.rows_digest == first.rows_digest);
        let takes_part = |row: &&SweepRow| {
            row.rows_digest == first.rows_digest && row.result.method == first.result.method
        };
        let ranking: Vec<_> = sweep.results.iter().filter(takes_part).collect();
        let winner = ranking[0];
        let keys = winner.settings.keys().filter(|&key| !first.settings.contains_key(key));
        let point = grid.points.iter().find(|point| point.settings == winner.settings);
        Self {
            sweep,
            headlines: headlines.collect(),
            ranking,
            keys: keys.map(String::as_str).collect(),
            winning_manifest: &point.expect("the winner is a point of the grid").manifest,
        }
    }

    pub fn results(&self) -> Vec<ResultRow> {
        self.headlines.iter().map(|headline| headline.result.clone()).collect()
    }

    pub fn answer(&self) -> Answer {
        let winner = format!("The sweep's winner is {}.", listed(&self.ranking[0].settings));
        let mut blocks = vec![Block::Text(format!(
            "{winner} {} The prototypes and the other pictures of a model on this page are the winner's.",
            self.how_it_won()
        ))];
        blocks.push(Block::Text(format!(
            "The score to report is {}, as at the top of this page. For it, each split is tested with \
             the point that won on that split's own tune recordings. The winner's own test score would \
             be a little too good, since one split's tune recordings are another's tests.",
            test_score(&self.headlines[0].result)
        )));
        blocks.push(Block::Table(self.ranking_table()));
        if self.ranking.len() > LISTED_POINTS {
            let count = self.ranking.len();
            blocks.push(Block::Note(format!(
                "These are the best {LISTED_POINTS} of {count} points."
            )));
        }
        if !self.keys.is_empty() {
            blocks.extend([
                Block::heading("What each key changes"),
                Block::Table(self.effects()),
                Block::Row(self.maps().into_iter().map(Block::Figure).collect()),
            ]);
        }
        blocks.extend(self.other_splits());
        Answer { summary: vec![winner], blocks }
    }

    fn score_name(&self) -> &'static str {
        match self.ranking[0].result.mean.tune_accuracy {
            Some(_) => "tune accuracy",
            None => "share explained in tuning",
        }
    }

    fn ties_with_winner(&self, row: &SweepRow) -> bool {
        (tune_score(row) - tune_score(self.ranking[0])).abs() < TIED_WITHIN
    }

    fn how_it_won(&self) -> String {
        let winner = self.ranking[0];
        let mut words = format!(
            "A point is one combination of settings. Of {}, this has the best {}, {}.",
            count_of(self.ranking.len(), "point"),
            self.score_name(),
            percent(tune_score(winner))
        );
        let tied: Vec<_> =
            self.ranking[1..].iter().filter(|row| self.ties_with_winner(row)).collect();
        if let Some(next) = tied.first() {
            let error = |row: &SweepRow| row.result.mean.tune_reconstruction_error;
            let reason = if error(winner) < error(next) {
                "leaves less of the tune recordings unexplained"
            } else {
                "comes first in the grid"
            };
            let others = count_of(tied.len(), "other point");
            words += &format!(" It is tied with {others}, and wins only because it {reason}.");
        }
        words
    }

    fn ranking_table(&self) -> Table {
        let scores = [self.score_name(), "unexplained in tuning", "splits won"];
        let header: Vec<_> = ["rank"].iter().chain(&self.keys).chain(&scores).copied().collect();
        let cells = |(rank, &row): (usize, &&SweepRow)| {
            let mut cells = vec![match rank {
                1 => "winner".to_owned(),
                _ if self.ties_with_winner(row) => format!("{rank},\u{a0}tied"),
                _ => rank.to_string(),
            }];
            cells.extend(self.keys.iter().map(|key| value_of(row, key)));
            let wins = self.headlines[0].winners.iter().filter(|&winner| *winner == row.settings);
            cells.extend([
                percent(tune_score(row)),
                row.result.mean.tune_reconstruction_error.map(percent).unwrap_or_default(),
                wins.count().to_string(),
            ]);
            cells
        };
        let rows = (1..).zip(&self.ranking).take(LISTED_POINTS).map(cells).collect();
        Table::new(&header, rows, 1 + self.keys.len())
    }

    /// Each value of each key, with the best and the mean score of the points that have it.
    fn effects(&self) -> Table {
        let mut rows = Vec::new();
        for &key in &self.keys {
            for value in self.values(Some(key)) {
                let points = self.ranking.iter().filter(|row| value_of(row, key) == value);
                let scores: Vec<_> = points.map(|row| tune_score(row)).collect();
                let mean = scores.iter().sum::<f64>() / scores.len() as f64;
                rows.push(vec![key.to_owned(), value, percent(scores[0]), percent(mean)]);
            }
        }
        Table::new(&["key", "value", &format!("best {}", self.score_name()), "mean"], rows, 2)
    }

    /// A key's values in their order. Without a key there is one, which is empty.
    fn values(&self, key: Option<&str>) -> Vec<String> {
        let values = self.ranking.iter().map(|row| key.map(|key| value_of(row, key)));
        let mut values = Vec::from_iter(BTreeSet::from_iter(values.map(Option::unwrap_or_default)));
        values.sort_by(|a, b| natural_order(a, b));
        values
    }

    /// Two keys span a map, and there is one for each combination of the others.
    fn maps(&self) -> Vec<Figure> {
        let mut keys = self.keys.clone();
        keys.sort_by_key(|&key| (key != Key::ALPHA.name(), key != Key::BETA.name()));
        let others = keys.split_off(keys.len().min(2));
        let place = |row: &SweepRow| Vec::from_iter(others.iter().map(|key| value_of(row, key)));
        let mut places = Vec::new();
        for place in self.ranking.iter().map(|row| place(row)) {
            if places.len() < MAX_MAPS && !places.contains(&place) {
                places.push(place);
            }
        }
        let spanning = [keys.get(1).copied(), keys.first().copied()];
        let map = |values: Vec<String>| {
            let settings =
                others.iter().zip(&values).map(|(key, value)| format!("{key}\u{a0}=\u{a0}{value}"));
            let title = if others.is_empty() {
                "All points".to_owned()
            } else {
                Vec::from_iter(settings).join(", ")
            };
            let rows: Vec<_> =
                self.ranking.iter().copied().filter(|row| place(row) == values).collect();
            let caption = format!("The {} in percent.", self.score_name());
            Figure::new(title, caption, Panel::Grid(self.map(&rows, spanning)))
        };
        places.into_iter().map(map).collect()
    }

    /// `keys` go down and across.
    fn map(&self, rows: &[&SweepRow], keys: [Option<&str>; 2]) -> Grid {
        let axes = keys.map(|key| (key.unwrap_or_default().to_owned(), self.values(key)));
        let mut cells = Array2::default(axes.each_ref().map(|(_, values)| values.len()));
        let [best, worst] = [0, self.ranking.len() - 1].map(|rank| tune_score(self.ranking[rank]));
        for &row in rows {
            let place = [0, 1].map(|axis| {
                let (_, values) = &axes[axis];
                let value = keys[axis].map(|key| value_of(row, key)).unwrap_or_default();
                values.iter().position(|other| *other == value).expect("the axis has every value")
            });
            let outline = if row.rank == self.ranking[0].rank {
                Some(Outline::Solid("the winner"))
            } else {
                self.ties_with_winner(row).then_some(Outline::Dashed("tied with the winner"))
            };
            cells[place] = Some(Cell {
                text: format!("{:.1}", 100.0 * tune_score(row)),
                strength: (tune_score(row) - worst) / (best - worst).max(TIED_WITHIN.sqrt()),
                is_fault: false,
                outline,
            });
        }
        Grid { axes, cells }
    }

    /// Points that were split in other ways are no rivals of these, and have scores of their own.
    fn other_splits(&self) -> Vec<Block> {
        let models = self.sweep.headline.chunk_by(|a, b| a.rows_digest == b.rows_digest);
        let cells = |methods: &[Headline]| {
            vec![listed(&methods[0].settings), test_score(&methods[0].result)]
        };
        let rows: Vec<_> = models.map(cells).collect();
        if rows.len() == 1 {
            return Vec::new();
        }
        vec![
            Block::heading("Points that were split in other ways"),
            Block::text(
                "Some swept keys change the splits, and scores on different splits do not compete. \
                 The rest of this page is about the first row.",
            ),
            Block::Table(Table::new(&["settings", "score to report"], rows, 2)),
        ]
    }
}

/// The tune accuracy, or without labels the share that is explained.
fn tune_score(row: &SweepRow) -> f64 {
    let mean = &row.result.mean;
    mean.tune_accuracy.unwrap_or(1.0 - mean.tune_reconstruction_error.unwrap_or(1.0))
}

fn test_score(ResultRow { mean, .. }: &ResultRow) -> String {
    match mean.accuracy {
        Some(accuracy) => format!("a test accuracy of {}", percent(accuracy)),
        None => format!("{} explained", percent(1.0 - mean.reconstruction_error.unwrap_or(1.0))),
    }
}

fn value_of(row: &SweepRow, key: &str) -> String {
    as_text(&row.settings[key])
}

fn listed(settings: &KeyValues) -> String {
    let assignments = settings.iter().map(|(key, value)| format!("{key} = {}", as_text(value)));
    Vec::from_iter(assignments).join(", ")
}
