//! Makes names, sentences and numbers fit into a figure.

use std::collections::BTreeSet;

/// The rough width of a small Latin letter in the figures' type, in the widest common font.
const LETTER_WIDTH: f64 = 6.9;
/// Capitals and digits are so much wider.
const CAPITAL_WIDTH: f64 = 8.2;
/// From this character on, most are East Asian and twice as wide.
const FIRST_WIDE: char = '\u{2e80}';
/// A shortened name keeps at least so many of its first letters, or of its last.
const KEPT_AT_END: usize = 5;

/// Replaces control characters, most of which XML has no way to write.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

fn letter_width(letter: char) -> f64 {
    match letter {
        FIRST_WIDE.. | 'W' | 'M' | 'm' | '%' | '…' | '@' => 12.0,
        ' ' | '.' | ',' | 'i' | 'l' => 4.0,
        _ if letter.is_uppercase() || letter.is_numeric() => CAPITAL_WIDTH,
        _ => LETTER_WIDTH,
    }
}

pub fn width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref())).fold(0.0, f64::max)
}

/// Breaks a text into lines that are no wider than `room`, at its spaces where it has any.
pub fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for letter in text.chars() {
        if letter != ' ' && !line.is_empty() && width(&line) + letter_width(letter) > room {
            let rest = line.split_off(line.rfind(' ').map_or(line.len(), |space| space + 1));
            lines.push(std::mem::replace(&mut line, rest).trim_end().to_owned());
        }
        line.push(letter);
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

/// Shortens names to `letters`, or to as many more as it takes to keep different names different.
pub fn shortened(names: &[impl AsRef<str>], letters: usize) -> Vec<String> {
    let names: Vec<Vec<char>> = names.iter().map(|name| name.as_ref().chars().collect()).collect();
    let sorted = BTreeSet::from_iter(&names);
    let shared_start = |name: &Vec<char>| {
        let before = sorted.range::<&Vec<char>, _>(..name).next_back();
        let after = sorted.range::<&Vec<char>, _>(name..).nth(1);
        let shared =
            |other: &&Vec<char>| name.iter().zip(*other).take_while(|(a, b)| a == b).count();
        before.into_iter().chain(after).map(shared).max().unwrap_or(0)
    };
    (letters.max(3 * KEPT_AT_END)..)
        .map(|letters| {
            Vec::from_iter(names.iter().map(|name| cut(name, shared_start(name), letters)))
        })
        .find(|short| BTreeSet::from_iter(short).len() == sorted.len())
        .expect("whole names differ")
}

/// Keeps the part in which a name leaves its neighbours, after `shared` letters.
fn cut(name: &[char], shared: usize, letters: usize) -> String {
    let text = |part: &[char]| String::from_iter(part);
    if name.len() <= letters {
        return text(name);
    }
    let room = letters - KEPT_AT_END - 1;
    if shared + KEPT_AT_END <= room {
        return format!("{}…{}", text(&name[..room]), text(&name[name.len() - KEPT_AT_END..]));
    }
    let start = shared.saturating_sub(room / 3).max(KEPT_AT_END).min(name.len() - room);
    let ending = if start + room < name.len() { "…" } else { "" };
    format!("{}…{}{ending}", text(&name[..KEPT_AT_END]), text(&name[start..start + room]))
}

/// Writes a number with three significant digits.
pub fn number(value: f64) -> String {
    with_digits(value, 3)
}

pub fn with_digits(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.0$e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        // Adding 0 turns -0 into 0.
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortened_names_stay_apart_wherever_they_differ() {
        let base = "standing shoulder abduction with the arm held straight, second session";
        for first in 0..base.len() {
            for second in (0..base.len()).step_by(7) {
                let changed = |at: usize| format!("{}X{}", &base[..at], &base[at + 1..]);
                let names =
                    [base.to_owned(), changed(first), changed(second), base[..first].into()];
                let short = shortened(&names, 20);
                assert_eq!(BTreeSet::from_iter(&short).len(), BTreeSet::from_iter(&names).len());
            }
        }
        let sides = ["left", "right"].map(|side| base.replace("the arm", side));
        let short = shortened(&sides, 24);
        assert!(short[0].contains("left") && short[1].contains("right"), "{short:?}");
        assert!(short.iter().all(|name| name.chars().count() <= 25), "{short:?}");
    }

    #[test]
    fn wrapping_loses_no_letter_and_keeps_to_the_room() {
        for text in ["a few short words in a row", &"走".repeat(30), &"unbroken_".repeat(9)] {
            let lines = wrapped(text, 80.0);
            assert!(lines.len() > 1 && widest(&lines) <= 80.0, "{lines:?}");
            assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
