//! `nnksc._native`: carries arrays, errors and Ctrl-C between Python and the other crates. It computes nothing.

mod arrays;
mod association;
mod cases;
mod commands;
mod count;
mod distances;
mod model;
mod pickle;
mod recording;
mod settings;
mod shared_matrix;
mod stream;
mod study;
mod work;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::association::{Associator, is_association};
    #[pymodule_export]
    use crate::commands::{execute, main};
    #[pymodule_export]
    use crate::count::count;
    #[pymodule_export]
    use crate::distances::{dtw_matrix, dtw_search};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::recording::{Recording, read};
    #[pymodule_export]
    use crate::shared_matrix::read_matrix;
    #[pymodule_export]
    use crate::stream::Stream;
    #[pymodule_export]
    use crate::study::{load_splits, load_study};
    #[pymodule_export]
    use crate::work::{Error, NNKSCWarning};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
