//! What each baseline's file has to define.

use nnksc_coding::Params;
use nnksc_core::Seed;

use super::evidence::{Evidence, LabelledDistances};
use super::settings::Settings;
use super::task::BaselineTask;
use crate::assess::Assessment;

pub(super) struct Method {
    /// Keeps the settings that the method uses, and puts the others back to their defaults.
    pub relevant: fn(&Params, Settings) -> (Params, Settings),
    /// Names an entry of a code, given its position and the names of the training classes.
    pub code_column: fn(usize, &[String]) -> String,
    pub run: Run,
}

/// The function that fits and scores a method, by the evidence that it takes.
pub(super) enum Run {
    OnDistances(fn(tune: &LabelledDistances, asked: &LabelledDistances, Settings) -> Assessment),
    OnKernels(fn(&BaselineTask) -> Assessment),
}

impl Method {
    pub fn needs_kernel(&self) -> bool {
        matches!(self.run, Run::OnKernels(_))
    }

    pub fn assess(
        &self,
        evidence: &Evidence,
        params: &Params,
        settings: Settings,
        seed: Seed,
    ) -> Assessment {
        match (&self.run, evidence) {
            (Run::OnDistances(run), Evidence::Distances { tune, asked }) => {
                run(tune, asked, settings)
            }
            (Run::OnKernels(run), Evidence::Kernels { data, asked }) => {
                run(&BaselineTask { data, asked, params, settings, seed })
            }
            _ => panic!("a baseline was given the wrong kind of evidence"),
        }
    }
}
