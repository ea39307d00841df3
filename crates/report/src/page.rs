//! Lays a report out as one HTML page.

use maud::{DOCTYPE, Html, html};

use crate::content::{Block, Headline, Report, Section, Table};
use crate::figure::Figure;
use crate::palette::{self, INK};
use crate::text::plain;

/// The page may load nothing, and run nothing.
const CONTENT_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// The footer opens with these words, by which a page is also known again.
const CREDIT: &str = "Made by nnksc ";

pub struct Page {
    pub html: String,
    /// Each figure's title, which may hold a user's text, and its SVG file.
    pub figures: Vec<(String, String)>,
}

impl Page {
    pub fn new(report: &Report, warnings: &[String]) -> Self {
        let sections: Vec<_> =
            report.sections.iter().filter(|section| !section.blocks.is_empty()).collect();
        let html = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (plain(&report.title)) }
                    style {
                        (Html::from_already_escaped(palette::style()))
                        (Html::from_already_escaped_const(include_str!("page.css")))
                    }
                }
                body {
                    (lead(report, warnings))
                    nav {
                        @for Section { id, title, .. } in &sections { a href={"#" (id)} { (title) } }
                    }
                    @for Section { id, title, blocks } in &sections {
                        section id=(id) { h2 { (title) } @for part in blocks { (block(part)) } }
                    }
                    footer { (CREDIT) (env!("CARGO_PKG_VERSION")) ", with " (report.method) "." }
                }
            }
        };
        let figures = sections.iter().flat_map(|section| &section.blocks).flat_map(figures_in);
        let figures = figures.map(|figure| (figure.title.clone(), figure.to_svg())).collect();
        Self { html: html.into_string(), figures }
    }

    /// Whether a text is a page of ours.
    pub fn is_page(text: &str) -> bool {
        text.contains(&format!("<footer>{CREDIT}"))
    }

    /// Whether a text is one of our figures. A drawing program that saves one spells it otherwise.
    pub fn is_figure(text: &str) -> bool {
        text.starts_with("<svg ")
            && text.contains(&format!(r#"font-size="12" fill="{}"><title>"#, INK.light))
    }
}

fn figures_in(block: &Block) -> Vec<&Figure> {
    match block {
        Block::Figure(figure) => vec![figure],
        Block::Cards(figures) => figures.iter().collect(),
        Block::Row(blocks) => blocks.iter().flat_map(figures_in).collect(),
        _ => Vec::new(),
    }
}

/// The warnings stand above the results, since they bear on how those are to be read.
fn lead(Report { title, subject, headlines, summary, .. }: &Report, warnings: &[String]) -> Html {
    html! {
        header {
            h1 { (plain(title)) }
            p.subject { (plain(subject)) }
            @if !warnings.is_empty() { aside #warnings { h4 { "Warnings" } (list(warnings)) } }
            @if !headlines.is_empty() {
                dl.headlines {
                    @for Headline { value, meaning } in headlines {
                        div { dt { (plain(value)) } dd { (plain(meaning)) } }
                    }
                }
            }
            @if !summary.is_empty() { (list(summary)) }
        }
    }
}

fn block(part: &Block) -> Html {
    html! {
        @match part {
            Block::Heading(text) => h3 { (plain(text)) },
            Block::Text(text) => p { (plain(text)) },
            Block::Note(text) => p.note { (plain(text)) },
            Block::List(items) => (list(items)),
            Block::Table(cells) => (table(cells)),
            Block::Figure(figure) => (figure.to_html()),
            Block::Row(parts) => div.row { @for part in parts { (block(part)) } },
            Block::Cards(figures) => {
                @if figures.iter().any(Figure::moves) { (motion_switch()) }
                div.cards { @for figure in figures { (figure.to_html()) } }
            }
        }
    }
}

/// It pauses the figures. For a reader who has asked for less motion they stand, and it starts them.
fn motion_switch() -> Html {
    html! {
        label.switch {
            input #motion type="checkbox";
            span.pause { "Pause the moving figures" }
            span.play { "Let the figures move" }
        }
    }
}

fn list(items: &[String]) -> Html {
    html! { ul { @for item in items { li { (plain(item)) } } } }
}

fn table(Table { header, rows, first_number }: &Table) -> Html {
    html! {
        div.wide {
            table {
                thead {
                    tr {
                        @for (column, name) in header.iter().enumerate() {
                            th.number[column >= *first_number] { (plain(name)) }
                        }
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
