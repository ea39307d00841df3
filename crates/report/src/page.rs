//! Puts the figures and their captions on the page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use ndarray::Axis;

use crate::curves::{DASHES, curves, extents};
use crate::svg::{COLOURS, INK, extent, plain, share_of};
use crate::{Class, Grid, Heat, Report, Table, bars, grid, heat, lines, stick};

/// With more classes than this, the confusion matrix is a picture.
const LISTED_CLASSES: usize = 48;

/// The page may load nothing, and run nothing.
const CONTENT_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// The footer opens with these words, by which a page is also known again.
const CREDIT: &str = "Made by nnksc ";

#[derive(Default)]
pub struct Page {
    pub html: String,
    /// Each figure's name, which may hold a user's text, and its SVG.
    pub figures: Vec<(String, String)>,
}

struct Section<'a> {
    name: &'a str,
    id: String,
    content: Markup,
}

impl Page {
    pub fn new(report: &Report, warnings: &[String]) -> Self {
        let mut page = Self::default();
        let sections = [
            ("Results", Some(results(report))),
            ("Confusion", report.confusion.as_ref().map(|counts| page.confusion(counts))),
            ("Prototypes", Some(page.prototypes(report))),
            ("Weights", page.weights(report)),
            ("Codes and distances", Some(page.matrices(report))),
            ("Training", (!report.eigenvalues.is_empty()).then(|| page.training(report))),
            ("Sweep", page.sweep(report)),
            ("Worst explained", Some(worst_explained(&report.worst))),
            ("Settings", Some(table(&report.settings))),
        ];
        let lead = html! {
            p { (plain(&report.subject)) }
            dl.headlines {
                @for (figure, meaning) in &report.headlines {
                    div { dt { (figure) } dd { (meaning) } }
                }
            }
            (warning_list(warnings))
        };
        page.framed(
            &report.title,
            lead,
            sections.into(),
            "non-negative kernel sparse coding (Hosseini, Hülsmann, Botsch and Hammer, 2016)",
        )
    }

    /// Whether a text is a page of ours.
    pub fn is_page(text: &str) -> bool {
        text.contains(&format!("<footer>{CREDIT}"))
    }

    /// Whether a text is one of our figures. A drawing program that saves one spells it otherwise.
    pub fn is_figure(text: &str) -> bool {
        text.starts_with("<svg ")
            && text.contains(&format!(r#"font-size="12" fill="{INK}"><title>"#))
    }

    /// A section that is `None` is left out.
    pub(crate) fn framed(
        self,
        title: &str,
        lead: Markup,
        sections: Vec<(&str, Option<Markup>)>,
        method: &str,
    ) -> Self {
        let sections: Vec<_> = sections
            .into_iter()
            .filter_map(|(name, content)| {
                let id = name.to_lowercase().replace(' ', "-");
                Some(Section { name, id, content: content? })
            })
            .collect();
        let html = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (plain(title)) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (plain(title)) }
                    (lead)
                    nav {
                        @for Section { name, id, .. } in &sections { a href={"#" (id)} { (name) } }
                    }
                    @for Section { name, id, content } in &sections {
                        section id=(id) { h2 { (name) } (content) }
                    }
                    footer { (CREDIT) (env!("CARGO_PKG_VERSION")) ", with " (method) "." }
                }
            }
        };
        Self { html: html.0, ..self }
    }

    /// Records a figure for export, and hands it back for the page.
    fn keep(&mut self, name: &str, svg: Markup) -> Markup {
        self.figures.push((name.to_owned(), svg.0.clone()));
        svg
    }

    pub(crate) fn figure(&mut self, name: &str, svg: Markup, caption: &str) -> Markup {
        html! { figure { h3 { (name) } (self.keep(name, svg)) figcaption { (caption) } } }
    }

    fn confusion(&mut self, counts: &Grid) -> Markup {
        let [(row_title, classes), (column_title, _)] = &counts.axes;
        let sums = counts.values.sum_axis(Axis(1)).mapv(|sum| sum.max(1.0));
        let svg = if classes.len() > LISTED_CLASSES {
            let runs: Vec<_> = classes.iter().map(|name| (name.clone(), 1)).collect();
            let shares = Heat {
                runs: [runs.clone(), runs],
                values: &counts.values / &sums.insert_axis(Axis(1)),
            };
            heat::heat(&counts.title, &shares, [row_title, column_title], (0.0, 1.0))
        } else {
            let (_, largest) = extent(counts.values.iter().copied());
            let digits = largest.to_string().len() as f64;
            let side = (240.0 / classes.len() as f64).clamp(22.0, 52.0).round();
            let shown = Grid {
                values: counts.values.mapv(|count| if count > 0.0 { count } else { f64::NAN }),
                title: counts.title.clone(),
                axes: counts.axes.clone(),
            };
            grid::grid(&shown, (side.max(8.0 * digits + 4.0), side), |row, count| {
                (0.1 + 0.9 * count / sums[row], count.to_string())
            })
        };
        html! {
            p { (counts.title) " Darker cells hold more of their row." }
            div.wide { (self.keep("confusion", svg)) }
        }
    }

    fn prototypes(&mut self, report: &Report) -> Markup {
        let extents = extents(report);
        html! {
            p {
                "The model describes every recording as a mix of a few atoms. An atom is made of "
                "training recordings, and its prototype is their average after warping. These are "
                "the first split's. "
                (report.channel_note)
            }
            div.cards {
                @for class in &report.classes { (self.card(class, &report.channels, &extents)) }
            }
        }
    }

    fn card(&mut self, class: &Class, channels: &[String], extents: &[(f64, f64)]) -> Markup {
        let leading = || class.prototypes.iter().zip(COLOURS);
        html! {
            div.card {
                h3 {
                    (plain(&class.name)) " "
                    small { (class.atoms) @if class.atoms == 1 { " atom" } @else { " atoms" } }
                }
                @if class.prototypes.iter().any(|prototype| prototype.body.is_some()) {
                    div.bodies {
                        @for (prototype, colour) in leading() {
                            @if let Some(body) = &prototype.body {
                                @let name = format!("atom {} {}", prototype.atom, class.name);
                                (self.keep(&name, stick::stick(&name, body, colour)))
                            }
                        }
                    }
                }
                @if !channels.is_empty() {
                    @let name = format!("prototypes {}", class.name);
                    (self.keep(&name, curves(class, channels, extents)))
                }
                ul {
                    @for ((prototype, colour), dashes) in leading().zip(DASHES) {
                        li {
                            (legend_line(colour, dashes))
                            b { "Atom " (prototype.atom) } " " (plain(&prototype.description))
                        }
                    }
                }
            }
        }
    }

    fn weights(&mut self, report: &Report) -> Option<Markup> {
        let mut figures = Vec::new();
        let mut add = |name: &str, weights: &[(String, f64)], caption: &str| {
            if !weights.is_empty() {
                figures.push(self.figure(name, bars::bars(name, weights), caption));
            }
        };
        add(
            "Views",
            &report.view_weights,
            "How much each way of comparing recordings counts, on average over the splits.",
        );
        add(
            "Channels",
            &report.channel_weights,
            "Each channel's share of what single channels tell. A heavy one tells the classes \
             apart on its own.",
        );
        (!figures.is_empty()).then(|| html! { div.row { @for figure in figures { (figure) } } })
    }

    fn matrices(&mut self, report: &Report) -> Markup {
        html! {
            div.row {
                @if let Some(codes) = &report.codes { (self.codes(codes)) }
                @if let Some(distances) = &report.distances { (self.distances(distances)) }
            }
        }
    }

    fn codes(&mut self, codes: &Heat) -> Markup {
        let (_, largest) = extent(codes.values.iter().copied());
        let svg =
            heat::heat("Codes", codes, ["test recordings", "atoms"], (0.0, largest.max(1e-9)));
        let caption = "Each test recording's weights on the atoms, in the first split. Blocks on \
                       the diagonal mean that each class uses its own.";
        self.figure("Codes", svg, caption)
    }

    fn distances(&mut self, distances: &Heat) -> Markup {
        let (near, far) = extent(distances.values.iter().copied().filter(|&value| value > 0.0));
        let darkest = if near < far { near } else { 0.0 };
        let svg = heat::heat("Distances", distances, ["training recordings"; 2], (far, darkest));
        let caption = "The distances that the first split's model learned from. Darker is closer.";
        self.figure("Distances", svg, caption)
    }

    fn training(&mut self, report: &Report) -> Markup {
        let caption = "Of the first split's Gram matrix. DTW is no metric, so some can be \
                       negative; those are set to 0.";
        let spectrum = self.figure("Eigenvalues", lines::spectrum(&report.eigenvalues), caption);

        let title = "Learning by iteration";
        let caption = "A line for each split, with the first in blue. Training stops when the \
                       error no longer falls. Atoms that start as clusters have little left to \
                       learn.";
        let has_iterations = report.learning.iter().any(|curve| !curve.is_empty());
        let learning = has_iterations.then(|| {
            let svg =
                lines::shares(title, ["iteration", "tune reconstruction error"], &report.learning);
            self.figure(title, svg, caption)
        });

        let growth = report.growth.iter().any(|curve| curve.len() > 1).then(|| {
            let title = "Learning by recordings";
            let svg =
                lines::shares(title, ["training recordings", "test accuracy"], &report.growth);
            let caption = "If the lines still rise at the right, more recordings should help. \
                           The distances are those learned from all.";
            self.figure(title, svg, caption)
        });
        html! { div.row { (spectrum) @for figure in learning.into_iter().chain(growth) { (figure) } } }
    }

    fn sweep(&mut self, Report { sweep, sweep_note, .. }: &Report) -> Option<Markup> {
        if sweep.is_empty() {
            return None;
        }
        let range = extent(sweep.iter().flat_map(|map| &map.values).copied());
        let look =
            |_, share: f64| (0.1 + 0.9 * share_of(share, range), format!("{:.1}", 100.0 * share));
        Some(html! {
            p { (sweep_note) }
            div.row {
                @for map in sweep {
                    @let svg = grid::grid(map, (48.0, 30.0), look);
                    figure {
                        h3 { (plain(&map.title)) }
                        div.wide { (self.keep(&format!("sweep {}", map.title), svg)) }
                    }
                }
            }
        })
    }
}

fn worst_explained(worst: &Table) -> Markup {
    html! {
        p {
            "The test recordings of which the prototypes leave most. Look here for faulty "
            "recordings and wrong labels."
        }
        (table(worst))
    }
}

fn legend_line(colour: &str, dashes: &str) -> Markup {
    html! {
        svg width="22" height="8" aria-hidden="true" {
            path d="M0 4H22" stroke=(colour) stroke-width="2" stroke-dasharray=(dashes) {}
        }
    }
}

/// The warnings stand above the results, since they bear on how those are to be read.
pub(crate) fn warning_list(warnings: &[String]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            aside #warnings {
                h3 { "Warnings" }
                ul { @for warning in warnings { li { (plain(warning)) } } }
            }
        }
    }
}

fn results(report: &Report) -> Markup {
    html! {
        p { (plain(&report.protocol)) }
        @for noted in &report.results {
            (table(&noted.table))
            p { (plain(&noted.note)) }
        }
    }
}

pub(crate) fn table(Table { header, rows, first_number }: &Table) -> Markup {
    html! {
        div.wide {
            table {
                tr {
                    @for (column, name) in header.iter().enumerate() {
                        th.number[column >= *first_number] { (name) }
                    }
                }
                @for row in rows {
                    tr {
                        @for (column, cell) in row.iter().enumerate() {
                            td.number[column >= *first_number] { (plain(cell)) }
                        }
                    }
                }
            }
        }
    }
}
