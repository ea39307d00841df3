//! The manifest: its keys, their checks, and the typed settings that they resolve to.
//!
//! No other crate knows what a key is called. They blame one through a [`Key`], and store settings
//! through [`Describe`]. Defaults and legal ranges belong to the crates that use the settings.
//!
//! ```
//! use nnksc_config::{Describe, Manifest};
//!
//! let text = "[data]\npath = 'takes'\n[segment]\nby = 'window'\nlength = '500 ms'";
//! let manifest = Manifest::parse(text, "study.toml".as_ref())?;
//! assert_eq!(manifest.input.describe()["segment.length"], "0.5 s");
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod checks;
mod chosen;
mod describe;
mod document;
mod draft;
mod entries;
mod grid;
mod key;
mod load;
mod manifest;
mod overrides;
mod scopes;
mod sections;
mod setting;
mod user_tables;
mod values;
mod view_keys;

pub use chosen::Chosen;
pub use describe::{Describe, ParamKeys};
pub use draft::Draft;
pub use entries::line_at;
pub use grid::{Grid, Point};
pub use key::Key;
pub use manifest::{InputSettings, Manifest};
pub use overrides::Override;
pub use sections::association::{
    Association, AssociationMethod, GENERATED_SETS, GeneratedSet, KERNELS, METHODS,
};
pub use sections::data::{Align, GroupChoice, LabelChoice, Reading, RecordingPaths};
pub use sections::distance::MatrixFormat;
pub use sections::model::LABEL_RULES;
pub use sections::segment::Selection;
pub use setting::{KeyValues, as_text};
pub use view_keys::{view_keys, view_of_keys};

#[cfg(test)]
mod tests;
