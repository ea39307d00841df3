//! Events stand in the EVENT group or, in older files, in the header. Time 0 is frame 1.

use super::File;
use super::encoding::as_typed;
use super::parameters::text;

/// In word 150, it says that the header's events have names of four letters.
const HEADER_KEY: usize = 12345;
const MAX_IN_HEADER: usize = 18;

/// Each one's time and name, in order. A name starts with its side: "Left Foot Strike".
pub(super) fn read(file: &File) -> Vec<(f64, String)> {
    let parameters = &file.parameters;
    let (times, contexts) = (parameters.numbers("EVENT:TIMES"), parameters.texts("EVENT:CONTEXTS"));
    let listed = times.chunks_exact(2).zip(parameters.texts("EVENT:LABELS")).enumerate();
    let listed = listed.map(|(event, (minutes_and_seconds, label))| {
        let context = contexts.get(event).filter(|own| !own.eq_ignore_ascii_case("general"));
        let name = format!("{} {label}", context.map_or("", String::as_str));
        (60.0 * minutes_and_seconds[0] + as_typed(minutes_and_seconds[1]), name.trim().to_owned())
    });
    let mut events: Vec<_> =
        listed.take(parameters.count("EVENT:USED").unwrap_or(usize::MAX)).collect();
    if events.is_empty() && file.word(150) == HEADER_KEY {
        events.extend((0..file.word(151).min(MAX_IN_HEADER)).map(|event| {
            (
                as_typed(file.float(153 + 2 * event).into()),
                text(&file.header[396 + 4 * event..][..4]),
            )
        }));
    }
    events.retain(|event| event.0.is_finite());
    events.sort_by(|a, b| a.0.total_cmp(&b.0));
    events
}
