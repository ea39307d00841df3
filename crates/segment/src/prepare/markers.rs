//! Finds a body among markers: the pairs of them that sit left and right on its trunk.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_core::{Error, Recording, vectors};

use super::channels::short;
use super::rotation::{Vector, across, difference, sum};
use super::{Fault, Preparation};

const TRUNK: [&str; 13] = [
    "asi", "psi", "ias", "ips", "hip", "pel", "sho", "acro", "fwt", "bwt", "troc", "ilia", "waist",
];
/// Fewer pairs off the trunk may be two hands, which say nothing of where the body faces.
const ENOUGH_PAIRS: usize = 3;

/// The left one's name and the right one's, in small letters.
pub(super) type Pair = [String; 2];

/// Each marker's columns.
pub(super) fn markers(one: &Recording) -> Vec<(&str, [usize; 3])> {
    vectors(&one.channels, |own| own.kind.is_position())
}

/// The markers that have no gap.
fn whole(one: &Recording) -> BTreeMap<String, [usize; 3]> {
    let is_whole =
        |columns: &[usize; 3]| columns.iter().all(|&c| !one.values.column(c).sum().is_nan());
    markers(one).into_iter().filter(|own| is_whole(&own.1)).map(|own| (key(own.0), own.1)).collect()
}

fn key(name: &str) -> String {
    short(name).to_lowercase()
}

/// Those that every recording has throughout.
pub(super) fn body_pairs(
    settings: &Preparation,
    recordings: &[Recording],
) -> Result<Vec<Pair>, Fault> {
    let names = recordings.iter().map(|one| whole(one).into_keys().collect::<BTreeSet<_>>());
    if let Some(named) = &settings.heading {
        for (position, own) in names.enumerate() {
            if let Some(name) = named.iter().find(|name| !own.contains(&key(name))) {
                let problem = format!(
                    "the marker \"{name}\" of prepare.heading is absent, or hidden for long"
                );
                let error = Error::new(problem, "name other markers, or raise prepare.max_gap");
                return Err(Fault::Recording(position, None, error));
            }
        }
        return Ok(vec![named.each_ref().map(|name| key(name))]);
    }
    let shared = names.reduce(|all, own| &all & &own).unwrap_or_default();
    let pairs = shared.iter().filter_map(|left| {
        let twins = [
            Some(left.replace("left", "right")),
            left.strip_prefix('l').map(|rest| format!("r{rest}")),
            left.strip_suffix('l').map(|rest| format!("{rest}r")),
        ];
        Some([
            left.clone(),
            twins.into_iter().flatten().find(|own| own != left && shared.contains(own))?,
        ])
    });
    let (trunk, others): (Vec<_>, Vec<_>) =
        pairs.partition(|own| TRUNK.iter().any(|word| own[0].contains(word)));
    Ok(if trunk.is_empty() && others.len() >= ENOUGH_PAIRS { others } else { trunk })
}

/// For a recording that had no say in the choice of the pairs.
pub(super) fn check(one: &Recording, pairs: &[Pair]) -> Result<(), Error> {
    let own = whole(one);
    let Some(name) = pairs.iter().flatten().find(|name| !own.contains_key(*name)) else {
        return Ok(());
    };
    Err(Error::new(
        format!(
            "the marker \"{name}\", which shows where the body faces, is absent or hidden for long"
        ),
        "label it in the file, or raise prepare.max_gap",
    ))
}

/// For each frame the middle of the left markers, and that of the right ones.
pub(super) fn sides<'a>(
    one: &'a Recording,
    pairs: &[Pair],
) -> impl Iterator<Item = [Vector; 2]> + use<'a> {
    let columns = whole(one);
    let pairs: Vec<_> =
        pairs.iter().map(|pair| pair.each_ref().map(|name| columns[name])).collect();
    one.values.rows().into_iter().map(move |frame| {
        let all =
            |side: usize| pairs.iter().map(|pair| pair[side].map(|c| frame[c])).fold([0.0; 3], sum);
        [0, 1].map(|side| all(side).map(|own| own / pairs.len() as f64))
    })
}

/// For each frame the middle of the pairs, and the direction from their right to their left.
pub(super) fn track(one: &Recording, pairs: &[Pair], up: usize) -> (Vec<Vector>, Vec<f64>) {
    let (a, b) = across(up);
    let frames = sides(one, pairs).map(|[left, right]| {
        let leftwards = difference(left, right);
        (sum(left, right).map(|own| own / 2.0), libm::atan2(leftwards[b], leftwards[a]))
    });
    frames.unzip()
}
