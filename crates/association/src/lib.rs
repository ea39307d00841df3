//! Pattern association: the thesis's experiments, and the same methods on a user's table.

mod answer;
mod design;
mod experiment;
mod field;
mod fill;
mod fit;
mod model;
mod page;
mod scores;
mod stages;
mod table;

pub use answer::Answer;
pub use experiment::{Experiment, ExperimentRow, experiment, plan_experiment, sweep_experiment};
pub use fill::{Filled, fill};
pub use model::{AssociationModel, Fit};
pub use page::page;
pub use table::{Quality, TableJob};
