//! The page of an experiment in pattern association.

use maud::html;

use crate::field;
use crate::page::{table, warning_list};
use crate::{Comparison, Field, Page};

impl Page {
    pub fn of_comparison(
        Comparison { title, subject, results, fields, sweep, settings }: &Comparison,
        warnings: &[String],
    ) -> Self {
        let mut page = Self::default();
        let figures: Vec<_> = fields
            .iter()
            .map(|field| page.figure(&field.title, field::field(field), &caption(field)))
            .collect();
        let potentials = html! {
            p {
                "Of the first seed. Darker is lower, and the small dots are the training patterns."
            }
            div.row { @for figure in &figures { (figure) } }
        };
        let sweep = sweep.as_ref().map(|points| {
            html! { p { "The best point of the first method comes first." } (table(points)) }
        });
        let sections = vec![
            ("Results", Some(table(results))),
            ("Potentials", (!figures.is_empty()).then_some(potentials)),
            ("Sweep", sweep),
            ("Settings", Some(table(settings))),
        ];
        page.framed(
            title,
            html! { p { (subject) } (warning_list(warnings)) },
            sections,
            "kernel PCA pattern association and NGPCA (Hoffmann, 2005)",
        )
    }
}

/// Explains the parts that a field has.
fn caption(field: &Field) -> String {
    let mut sentences = Vec::new();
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
