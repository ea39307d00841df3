//! The page of an experiment in pattern association.

use maud::html;

use crate::field::field;
use crate::page::table;
use crate::{Comparison, Page};

impl Page {
    pub fn of_comparison(
        Comparison { title, subject, results, fields, sweep, settings }: &Comparison,
    ) -> Self {
        let mut page = Self::default();
        let drawn = fields.iter().map(|own| {
            let parts = [
                (own.outline.is_some(), "The orange contour holds as much area as the set has."),
                (!own.centres.is_empty(), "Yellow dots are the reduced set."),
                (!own.ellipses.is_empty(), "Each ellipse is a unit, at two standard deviations."),
                (
                    !own.recalled.is_empty(),
                    "The orange curve is recalled from x alone, and the dashed one is the truth.",
                ),
            ];
            page.figure(
                &own.title,
                field(own),
                &Vec::from_iter(parts.iter().filter(|own| own.0).map(|own| own.1)).join(" "),
            )
        });
        let drawn: Vec<_> = drawn.collect();
        let sections = vec![
            ("Results", Some(table(results))),
            ("Potentials", drawn.first().map(|_| html! {
                p { "Of the first seed. Darker is lower, and the small dots are the training patterns." }
                div.row { @for figure in &drawn { (figure) } }
            })),
            ("Sweep", sweep.as_ref().map(|own| html! { p { "The best point of the first method comes first." } (table(own)) })),
            ("Settings", Some(table(settings))),
        ];
        page.framed(
            title,
            html! { p { (subject) } },
            sections,
            "kernel PCA pattern association and NGPCA (Hoffmann, 2005)",
        )
    }
}
