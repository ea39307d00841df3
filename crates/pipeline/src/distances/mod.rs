//! The distances among a study's samples. Each pair is looked up by its content, and the rest are
//! computed.

mod cached;
mod coverage;
mod matrix;
mod need;
mod series;
mod served;
mod views;

pub use matrix::Matrix;
pub use need::Need;
pub use views::Views;
