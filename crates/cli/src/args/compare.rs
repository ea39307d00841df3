//! The arguments of `compare`.

use clap::Args;
use nnksc_compare::{Alignment, USUAL_PERMUTATIONS};

use super::Job;
use super::values::one_of;

#[derive(Args)]
pub struct CompareArguments {
    #[command(flatten)]
    pub job: Job,
    /// The class that differences are measured from
    #[arg(allow_negative_numbers = true)]
    pub first: String,
    /// The other class; each difference is this one less the first
    #[arg(allow_negative_numbers = true)]
    pub second: String,
    /// Warp the recordings to one template, which tells timing from size, or stretch them evenly
    #[arg(long, value_name = "HOW", default_value = "dtw", value_parser = one_of(Alignment::ALL, Alignment::name))]
    pub align: Alignment,
    /// How many ways of exchanging the labels to try; where there are no more, all are tried
    #[arg(long, value_name = "N", default_value_t = USUAL_PERMUTATIONS as u32, value_parser = clap::value_parser!(u32).range(100..=10_000_000))]
    pub permutations: u32,
}
