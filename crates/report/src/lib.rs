//! Draws a study's results as one HTML page that needs no network and no script, and as SVG
//! figures. It computes no result. All text passes through maud, which escapes it.
//!
//! ```
//! use nnksc_report::{Page, Report};
//!
//! let page = Page::new(&Report { title: "knee < hip".to_owned(), ..Report::default() }, &[]);
//! assert!(page.html.contains("knee &lt; hip"));
//! ```

mod bars;
mod comparison;
mod content;
mod curves;
mod field;
mod grid;
mod heat;
mod lines;
mod page;
mod stick;
mod svg;

pub use content::{
    Body, Class, Comparison, Field, Grid, Heat, NotedTable, Prototype, Report, Table,
};
pub use page::Page;
