//! Draws a report as one HTML page that needs no network and no script, and each of its figures as
//! an SVG file. It computes no result. All text passes through maud, which escapes it.
//!
//! ```
//! use nnksc_report::{Page, Report};
//!
//! let page = Page::new(&Report { title: "knee < hip".to_owned(), ..Report::default() }, &[]);
//! assert!(page.html.contains("knee &lt; hip"));
//! ```

mod axis;
mod bars;
mod comparison;
mod content;
mod field;
mod figure;
mod grid;
mod heat;
mod legend;
mod page;
mod palette;
mod plot;
mod stick;
mod svg;
mod text;
mod timeline;

pub use axis::{Axis, Spacing};
pub use bars::Bars;
pub use comparison::Comparison;
pub use content::{Block, Headline, Report, Section, Table};
pub use field::Field;
pub use figure::{Figure, Panel};
pub use grid::{Cell, Grid, Outline};
pub use heat::Heat;
pub use page::Page;
pub use plot::{Curve, Lane, Pen, Plot, Shaded};
pub use stick::Body;
pub use svg::{extent, spaced};
pub use text::number;
pub use timeline::{Span, Timeline};
