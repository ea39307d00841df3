//! The first phase of a study: what its files hold.

use nnksc_store::SharedMatrix;

use crate::imported::Imported;
use crate::recordings::Recordings;

#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum Ingested {
    Recordings {
        recordings: Recordings,
        /// A file that serves some pairs of the recordings.
        shared: Option<SharedMatrix>,
    },
    Matrix(Imported),
}
