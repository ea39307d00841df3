//! Numbers with their units, as people read them.

use nnksc_core::Unit;

/// A value to three significant digits, or as a whole number, with its unit: "18.2°" or "0.0415 m".
pub fn amount(value: f64, unit: &str) -> String {
    let magnitude = if value == 0.0 { 2.0 } else { value.abs().log10().floor() };
    let decimals = (2.0 - magnitude).max(0.0) as usize;
    match Unit::parse(unit) {
        Some(Unit { name: "deg", .. }) => format!("{value:.decimals$}°"),
        _ => format!("{value:.decimals$} {unit}").trim_end().to_owned(),
    }
}
