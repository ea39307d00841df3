//! A view's settings as text. Stored distances are found by this very text, so it must never change.

use std::collections::BTreeMap;

use nnksc_core::{name_of, named};
use nnksc_dtw::{Precision, Radius};
use nnksc_estimator::View;
use nnksc_segment::Treatment;

use crate::key::Key;
use crate::values::{Choice, NONE};

/// A view's name sets these three. No key does.
const FRAMES: &str = "frames";
const CHANNELS: &str = "channels";
const MIXES: &str = "mixes";

pub fn view_keys(view: View) -> BTreeMap<String, String> {
    let View {
        treatment: Treatment { normalize, frames, channels, mixes },
        dtw: nnksc_dtw::Settings { warping, radius, precision },
    } = view;
    let settings = [
        (Key::NORMALIZE.name(), Some(word_for(normalize))),
        (Key::WARPING.name(), Some(word_for(warping))),
        (Key::RADIUS.name(), Some(radius.map_or(NONE.to_owned(), |radius| radius.to_string()))),
        (Key::PRECISION.name(), (precision != Precision::default()).then(|| word_for(precision))),
        (FRAMES, frames.map(|frames| frames.to_string())),
        (CHANNELS, channels.map(|(first, end)| format!("{}-{end}", first + 1))),
        (MIXES, mixes.map(|mixes| mixes.to_string())),
    ];
    settings.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))).collect()
}

/// The reverse of [`view_keys`]. It gives none where a word is unknown.
pub fn view_of_keys(settings: &BTreeMap<String, String>) -> Option<View> {
    let text = |name: &str| settings.get(name).map(String::as_str);
    let channels = text(CHANNELS).and_then(|range| {
        let (first, last) = range.split_once('-')?;
        let (first, end) = (first.parse::<usize>().ok()?.checked_sub(1)?, last.parse().ok()?);
        (first < end).then_some((first, end))
    });
    let count = |name| text(name).and_then(|count| count.parse().ok()).filter(|&count| count > 0);
    let treatment = Treatment {
        normalize: choice_for(text(Key::NORMALIZE.name())?)?,
        frames: count(FRAMES),
        channels,
        mixes: count(MIXES),
    };
    let dtw = nnksc_dtw::Settings {
        warping: choice_for(text(Key::WARPING.name())?)?,
        radius: Radius::parse(text(Key::RADIUS.name())?),
        precision: text(Key::PRECISION.name()).map_or(Some(Precision::default()), choice_for)?,
    };
    Some(View { treatment, dtw })
}

fn word_for<T: Choice>(choice: T) -> String {
    name_of(T::WORDS, choice).to_owned()
}

fn choice_for<T: Choice>(word: &str) -> Option<T> {
    named(T::WORDS, word)
}
