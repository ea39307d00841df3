//! The page of an experiment in pattern association.

use crate::content::{Block, Report, Section, Table};
use crate::field::Field;
use crate::figure::{Figure, Panel};
use crate::page::Page;

/// A comparison of methods of pattern association.
pub struct Comparison {
    pub title: String,
    pub subject: String,
    pub results: Table,
    pub fields: Vec<Field>,
    pub sweep: Option<Table>,
    pub settings: Table,
}

impl Page {
    pub fn of_comparison(
        Comparison { title, subject, results, fields, sweep, settings }: &Comparison,
        warnings: &[String],
    ) -> Self {
        let figure = |field: &Field| {
            Block::Figure(Figure::new(&field.title, caption(field), Panel::Field(field.clone())))
        };
        let mut potentials = Vec::new();
        if !fields.is_empty() {
            potentials.push(Block::text("These are the models of the first seed."));
            potentials.push(Block::Row(fields.iter().map(figure).collect()));
        }
        let table = |table: &Table| Block::Table(table.clone());
        let points = sweep.iter().flat_map(|points| {
            [Block::text("The best point of the first method comes first."), table(points)]
        });
        let report = Report {
            title: title.clone(),
            subject: subject.clone(),
            sections: vec![
                Section { id: "results", title: "Results", blocks: vec![table(results)] },
                Section { id: "potentials", title: "Potentials", blocks: potentials },
                Section { id: "sweep", title: "Sweep", blocks: points.collect() },
                Section { id: "settings", title: "Settings", blocks: vec![table(settings)] },
            ],
            method: "kernel PCA pattern association and NGPCA (Hoffmann, 2005)",
            ..Report::default()
        };
        Self::new(&report, warnings)
    }
}

/// Explains the parts that a field has.
fn caption(field: &Field) -> String {
    let mut sentences = vec!["Deeper blue is lower, and the small dots are the training patterns."];
    if field.outline.is_some() {
        sentences.push("The orange contour holds as much area as the set has.");
    }
    if !field.centres.is_empty() {
        sentences.push("Yellow dots are the reduced set.");
    }
    if !field.ellipses.is_empty() {
        sentences.push("Each ellipse is a unit, at two standard deviations.");
    }
    if !field.recalled.is_empty() {
        sentences
            .push("The orange curve is recalled from x alone, and the dashed one is the truth.");
    }
    sentences.join(" ")
}
