//! An axis of numbers, and its ticks.

use maud::{Html, html};

use crate::palette::{FAINT, MUTED};
use crate::svg::{extent, label, line, share_of};
use crate::text::{widest, width, with_digits};

/// The room that the ticks and the name of a horizontal axis take below it.
pub const AXIS_HEIGHT: f64 = 36.0;
/// A horizontal axis has a tick in so many pixels at most.
const TICK_ROOM: f64 = 44.0;
/// A range below this share of its values is rounding noise.
const FLAT: f64 = 1e-6;
/// A tick is a round number, and these digits hide only the error of computing it.
const TICK_DIGITS: usize = 9;

#[derive(Clone, Default)]
pub struct Axis {
    /// What is measured, with its unit.
    pub name: String,
    /// Values that the axis reaches, whatever is drawn on it.
    pub covers: Vec<f64>,
    pub spacing: Spacing,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Spacing {
    #[default]
    Even,
    /// The ticks are whole numbers.
    Whole,
    /// Values of 0 and below are left out.
    Logarithmic,
}

/// An axis with its ends settled.
pub struct Scale {
    spacing: Spacing,
    /// On a logarithmic axis these are exponents.
    ends: (f64, f64),
}

pub struct Tick {
    /// Its place along the axis, from 0 to 1.
    pub share: f64,
    pub text: String,
}

impl Axis {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn covering(self, covers: impl Into<Vec<f64>>) -> Self {
        Self { covers: covers.into(), ..self }
    }

    pub fn spaced(self, spacing: Spacing) -> Self {
        Self { spacing, ..self }
    }

    pub(crate) fn scale(&self, values: impl IntoIterator<Item = f64>) -> Scale {
        let places = values.into_iter().chain(self.covers.clone());
        let places = places.map(|value| self.spacing.place(value));
        let (low, high) = extent(places.filter(|place| place.is_finite()));
        let ends = if low > high {
            (0.0, 1.0)
        } else if high - low <= FLAT * high.abs() {
            let margin = (0.01 * high.abs()).max(1.0);
            (low - margin, high + margin)
        } else {
            (low, high)
        };
        Scale { spacing: self.spacing, ends }
    }
}

impl Spacing {
    fn place(self, value: f64) -> f64 {
        if self == Self::Logarithmic { value.log10() } else { value }
    }
}

impl Scale {
    /// Where a value lies, from 0 to 1. It is not finite for a value that cannot be drawn.
    pub fn share(&self, value: f64) -> f64 {
        share_of(self.spacing.place(value), self.ends)
    }

    /// Round values with about `steps` steps between them at most, and two at least where it can.
    pub fn ticks(&self, steps: usize) -> Vec<Tick> {
        let tried = (steps..steps + 4).map(|steps| self.round_values(steps as f64));
        let values = tried.reduce(|best, next| if best.len() < 2 { next } else { best });
        let tick = |value| Tick { share: self.share(value), text: with_digits(value, TICK_DIGITS) };
        values.into_iter().flatten().map(tick).collect()
    }

    fn round_values(&self, steps: f64) -> Vec<f64> {
        let (low, high) = self.ends;
        let whole_step = round_step((high - low) / steps).max(1.0);
        let power = |exponent| 10_f64.powf(exponent);
        match self.spacing {
            Spacing::Even => multiples(round_step((high - low) / steps), self.ends),
            Spacing::Whole => multiples(whole_step, self.ends),
            Spacing::Logarithmic if 3.0 * (high - low) > steps => {
                multiples(whole_step, self.ends).into_iter().map(power).collect()
            }
            Spacing::Logarithmic => {
                let decades = multiples(1.0, (low.floor(), high)).into_iter().map(power);
                let values = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
                values.filter(|value| (low..=high).contains(&value.log10())).collect()
            }
        }
    }

    /// Draws it from `left` to `right` at the height `y`, with its name below.
    pub fn draw_across(&self, name: &str, (left, right): (f64, f64), y: f64) -> Html {
        let fitting = |room: f64| self.ticks(((right - left) / room) as usize);
        let room = widest(fitting(TICK_ROOM).iter().map(|tick| &tick.text)) + 10.0;
        html! {
            (line((left, y), (right, y), FAINT))
            @for Tick { share, text } in fitting(room.max(TICK_ROOM)) {
                @let x = left + (right - left) * share;
                (line((x, y), (x, y + 4.0), MUTED))
                (label((x.min(right + 8.0 - width(&text) / 2.0), y + 12.0), "middle", MUTED, &text))
            }
            (label(((left + right) / 2.0, y + 27.0), "middle", MUTED, name))
        }
    }
}

/// Returns the smallest step of 1, 2 or 5 times a power of ten that is not below `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

fn multiples(step: f64, (low, high): (f64, f64)) -> Vec<f64> {
    let first = (low / step - FLAT).ceil() as i64;
    let last = (high / step + FLAT).floor() as i64;
    (first..=last).map(|multiple| multiple as f64 * step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(spacing: Spacing, values: &[f64], steps: usize) -> String {
        let scale = Axis::default().spaced(spacing).scale(values.iter().copied());
        Vec::from_iter(scale.ticks(steps).into_iter().map(|tick| tick.text)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_differ_at_any_size() {
        assert_eq!(ticks(Spacing::Even, &[0.0, 11.6], 6), "0 2 4 6 8 10");
        assert_eq!(ticks(Spacing::Even, &[0.0, 0.3], 3), "0 0.1 0.2 0.3");
        assert_eq!(ticks(Spacing::Even, &[1000.05, 1000.32], 3), "1000.1 1000.2 1000.3");
        assert_eq!(ticks(Spacing::Whole, &[1.0, 2.0], 6), "1 2");
        assert_eq!(ticks(Spacing::Logarithmic, &[0.0, 0.4, 6.0], 6), "0.5 1 2 5");
        assert_eq!(ticks(Spacing::Logarithmic, &[1e-5, 100.0], 4), "1e-4 0.01 1 100");
    }

    #[test]
    fn a_constant_and_nothing_at_all_still_have_an_axis() {
        assert_eq!(ticks(Spacing::Even, &[0.0], 2), "-1 0 1");
        assert_eq!(ticks(Spacing::Even, &[f64::NAN], 2), "0 0.5 1");
    }
}
