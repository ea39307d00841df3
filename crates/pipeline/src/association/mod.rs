//! Pattern association: the thesis's experiments, and the same methods on a user's table.

mod design;
mod drawing;
mod experiment;
mod fill;
mod fit;
mod portable;
mod scores;
mod stored;
mod table;

pub(crate) use drawing::page;
pub use experiment::{Experiment, ExperimentRow, experiment, plan_experiment, sweep_experiment};
pub use fill::fill;
pub use portable::{AssociationModel, Fit};
pub use table::{Answer, Quality, TableJob};
