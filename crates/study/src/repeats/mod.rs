//! Finds the stretches of frames that recordings repeat from earlier ones, in time linear in the frames.
//!
//! Each frame is hashed, and so is each short run of them. A run that has been seen in another
//! recording is followed both ways for as long as the frames agree.

#[cfg(test)]
mod tests;
mod variety;

pub(crate) use variety::is_varied_sample;

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use ndarray::ArrayView1;
use nnksc_core::Recording;
use nnksc_ingest::{Entry, Repeat, SensorFrames};
use rayon::prelude::*;

use variety::is_varied_stretch;

/// A run is so many changes of value long.
const SHORT_RUN: usize = 6;
/// A coarse sensor's short runs are found everywhere, and these tell where one really came from.
const LONG_RUN: usize = 32;
/// A stretch is followed back no further into what has been looked at, which bounds the work.
const MAX_LOOK_BACK: usize = 1024;
/// With so many slots for each run, few runs that occur once are taken to recur.
const SLOTS_PER_RUN: usize = 16;
/// An odd number with no pattern in its bits: 2⁶⁴ over the golden ratio.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Notes in each entry what it repeats. The values must be those of the files: filters, resampling
/// and taking out the room all depend on where a file was cut. For the same reason each sensor is
/// searched by itself.
pub(crate) fn note_repeats(entries: &mut [Entry]) {
    let sensors: Vec<_> =
        entries.iter_mut().map(|entry| std::mem::take(&mut entry.origin.sensors)).collect();
    let mut found = Vec::new();
    let sensor_count = sensors.iter().map(Vec::len).min().unwrap_or(0);
    if sensor_count == 0 {
        found = find_repeats(&Vec::from_iter(entries.iter().map(|entry| &entry.recording)));
    }
    for sensor in 0..sensor_count {
        let parts: Vec<_> = sensors.iter().map(|of_entry| &of_entry[sensor]).collect();
        let repeats = find_repeats(&Vec::from_iter(parts.iter().map(|part| &part.recording)));
        found
            .extend(repeats.into_iter().map(|(copy, repeat)| (copy, joined(repeat, copy, &parts))));
    }
    found.sort_by_key(|(copy, repeat)| (*copy, repeat.frames.start));
    for (copy, repeat) in found.into_iter().filter(|(_, repeat)| !repeat.frames.is_empty()) {
        entries[copy].origin.repeats.push(repeat);
    }
}

/// Carries a repeat from one sensor's frames to the joined ones.
fn joined(repeat: Repeat, copy: usize, parts: &[&SensorFrames]) -> Repeat {
    let Repeat { frames, original, original_start } = repeat;
    let (of_copy, of_original) = (parts[copy], parts[original]);
    let start = of_copy.joined_frame(frames.start);
    let original_end = of_original.joined_frame(original_start + frames.len());
    let original_start = of_original.joined_frame(original_start);
    let end = of_copy.joined_frame(frames.end).min(start + original_end - original_start);
    Repeat { frames: start..end, original, original_start }
}

/// A recording as it is searched.
struct Hashed {
    columns: Vec<usize>,
    frames: Vec<u64>,
}

/// Frames that begin with a change of value.
struct Run {
    start: usize,
    /// The frame after the short run.
    end: usize,
    short_hash: u64,
    long_hash: Option<u64>,
}

#[derive(Clone, Copy)]
struct Place {
    recording: usize,
    frame: usize,
}

/// Each repeat, after the position of the recording that has it.
fn find_repeats(recordings: &[&Recording]) -> Vec<(usize, Repeat)> {
    let names = telling_channels(recordings);
    let hashed: Vec<_> =
        recordings.par_iter().map(|recording| Hashed::new(recording, &names)).collect();
    let mut first_places = HashMap::default();
    let mut repeats = Vec::new();
    for (copy, runs) in recurring_runs(&hashed).into_iter().enumerate() {
        let Hashed { columns, frames } = &hashed[copy];
        let mut looked_at = 0_usize;
        for Run { start, end, short_hash, long_hash } in runs {
            let here = Place { recording: copy, frame: start };
            let [of_long, of_short] = [long_hash, Some(short_hash)].map(|hash| {
                let first = *first_places.entry(hash?).or_insert(here);
                (first.recording != copy).then_some(first)
            });
            let Some(first) = of_long.or(of_short).filter(|_| end > looked_at) else { continue };
            let original = &hashed[first.recording].frames;
            let floor = looked_at.min(start).saturating_sub(MAX_LOOK_BACK);
            let before = count_equal(
                frames[floor..start].iter().rev(),
                original[..first.frame].iter().rev(),
            );
            let after = count_equal(frames[start..].iter(), original[first.frame..].iter());
            let stretch = start - before..start + after;
            looked_at = looked_at.max(stretch.end);
            if is_varied_stretch(recordings[copy].values.view(), columns, frames, stretch.clone()) {
                let original_start = first.frame - before;
                let repeat = Repeat { frames: stretch, original: first.recording, original_start };
                repeats.push((copy, repeat));
            }
        }
    }
    repeats
}

fn count_equal<'a>(a: impl Iterator<Item = &'a u64>, b: impl Iterator<Item = &'a u64>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// The channels that both rise and fall somewhere. The others may be counters or ids, which a copy
/// has anew. A channel that some recordings lack is left out too, where that leaves any.
fn telling_channels<'a>(recordings: &[&'a Recording]) -> HashSet<&'a str> {
    #[derive(Default)]
    struct Seen {
        recordings: usize,
        turns: bool,
    }
    let mut channels = HashMap::<&str, Seen>::default();
    for recording in recordings {
        for (name, values) in recording.names().zip(recording.values.columns()) {
            let seen = channels.entry(name).or_default();
            seen.recordings += 1;
            seen.turns = seen.turns || rises_and_falls(values);
        }
    }
    let rank = |seen: &Seen| (seen.turns, seen.recordings >= recordings.len());
    let best = channels.values().map(rank).max();
    channels.iter().filter(|(_, seen)| Some(rank(seen)) == best).map(|(&name, _)| name).collect()
}

fn rises_and_falls(values: ArrayView1<f64>) -> bool {
    let steps = || values.iter().zip(values.iter().skip(1));
    steps().any(|(from, to)| from < to) && steps().any(|(from, to)| from > to)
}

/// For each recording, its runs that may occur more than once. Fine sensors have few, so a table of
/// two bits a slot spares nearly all runs the hash map.
fn recurring_runs(hashed: &[Hashed]) -> Vec<Vec<Run>> {
    const SLOTS_IN_WORD: usize = 32;
    let frames: usize = hashed.iter().map(|recording| recording.frames.len()).sum();
    let words = frames * SLOTS_PER_RUN / SLOTS_IN_WORD + 1;
    let table: Vec<_> = (0..words).map(|_| AtomicU64::new(0)).collect();
    let slot_of = |run: &Run| {
        let slot = ((u128::from(run.short_hash) * (words * SLOTS_IN_WORD) as u128) >> 64) as usize;
        let once = 1_u64 << (2 * (slot % SLOTS_IN_WORD));
        (&table[slot / SLOTS_IN_WORD], once, once << 1)
    };
    hashed.par_iter().flat_map_iter(Hashed::runs).for_each(|run| {
        let (word, once, twice) = slot_of(&run);
        if word.fetch_or(once, Ordering::Relaxed) & once != 0 {
            word.fetch_or(twice, Ordering::Relaxed);
        }
    });
    let recurs = |run: &Run| {
        let (word, _, twice) = slot_of(run);
        word.load(Ordering::Relaxed) & twice != 0
    };
    hashed.par_iter().map(|recording| recording.runs().filter(recurs).collect()).collect()
}

impl Hashed {
    /// A frame's hash is the same in any order of the columns, and in single or double precision.
    fn new(recording: &Recording, names: &HashSet<&str>) -> Self {
        let named = recording.names().enumerate().filter(|(_, name)| names.contains(name));
        let (columns, salts): (Vec<_>, Vec<_>) =
            named.map(|(column, name)| (column, FixedState::default().hash_one(name))).unzip();
        let hash = |frame: ArrayView1<f64>| {
            let cells = columns.iter().zip(&salts).map(|(&column, salt)| {
                // Adding zero turns -0 into 0.
                let value =
                    if frame[column].is_nan() { f32::NAN } else { frame[column] as f32 + 0.0 };
                scramble(u64::from(value.to_bits()) ^ salt)
            });
            cells.fold(0, u64::wrapping_add)
        };
        let frames = recording.values.rows().into_iter().map(hash).collect();
        Self { columns, frames }
    }

    /// A frame that is held counts once, with its length, so that a pause fills no run.
    fn runs(&self) -> impl Iterator<Item = Run> {
        let frames = &self.frames;
        let mut changes = Vec::with_capacity(frames.len());
        changes.extend((1..frames.len()).filter(|&frame| frames[frame] != frames[frame - 1]));
        // Each is a polynomial in all that came before, so two of them give the hash of a run.
        let mut prefixes = Vec::with_capacity(frames.len() + 1);
        prefixes.push(0_u64);
        for (count, &[from, to]) in changes.array_windows().enumerate() {
            let held = scramble(frames[from] ^ (to - from) as u64);
            prefixes.push(prefixes[count].wrapping_add(held).wrapping_mul(MULTIPLIER));
        }
        (0..changes.len().saturating_sub(SHORT_RUN)).map(move |change| {
            let hash = |length: usize| {
                let before = prefixes[change].wrapping_mul(MULTIPLIER.wrapping_pow(length as u32));
                prefixes[change + length].wrapping_sub(before)
            };
            Run {
                start: changes[change],
                end: changes[change + SHORT_RUN],
                short_hash: hash(SHORT_RUN),
                long_hash: (change + LONG_RUN < changes.len()).then(|| hash(LONG_RUN)),
            }
        })
    }
}

fn scramble(bits: u64) -> u64 {
    FixedState::default().hash_one(bits)
}
