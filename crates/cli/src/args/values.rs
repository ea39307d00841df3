//! Parsers of single values.

use std::ops::Range;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// The number of a split, from 1. `None` stands for all recordings.
#[derive(Clone, Copy)]
pub struct Split(pub Option<usize>);

pub fn split(text: &str) -> Result<Split, &'static str> {
    match text.parse() {
        Ok(number @ 1..) => Ok(Split(Some(number))),
        _ if text == "all" => Ok(Split(None)),
        _ => Err("write a number from 1, or all"),
    }
}

/// Reads frames that count from 1 and include their end.
pub fn frames(text: &str) -> Result<Range<usize>, &'static str> {
    let ends = text.split_once('-').map(|(first, last)| (first.parse::<usize>(), last.parse()));
    match ends {
        Some((Ok(first @ 1..), Ok(last))) if first <= last => Ok(first - 1..last),
        _ => Err("write the first and the last frame, counted from 1, such as 120-180"),
    }
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or("write a share from 0 to below 1, such as 0.05")
}

pub fn area(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&area| area > 0.0).ok_or("write a number above 0")
}

pub fn age(text: &str) -> Result<Duration, String> {
    // Six months read as six minutes would empty the cache.
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "m") {
        return Err("write min for minutes, or months".to_owned());
    }
    humantime::parse_duration(text).map_err(|cause| cause.to_string())
}

pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(name)).try_map(move |given| {
        let chosen = choices.into_iter().find(|&choice| name(choice) == given);
        chosen.ok_or("not one of the possible values")
    })
}
