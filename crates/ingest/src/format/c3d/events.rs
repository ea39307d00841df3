//! Events stand in the EVENT group or, in older files, in the header. Time 0 is frame 1.

use nnksc_tables::names::event_name;

use super::encoding::as_typed;
use super::parameters::text;
use super::{File, header};

/// This key says that the header's events have names of four letters.
const FOUR_LETTER_KEY: usize = 12345;
/// The header has room for so many events.
const MAX_IN_HEADER: usize = 18;

/// Gives each event's time and name, in order. A name starts with its side: "Left Foot Strike".
pub(super) fn read(file: &File) -> Vec<(f64, String)> {
    let parameters = &file.parameters;
    let times = parameters.numbers("EVENT:TIMES");
    let contexts = parameters.texts("EVENT:CONTEXTS");
    let listed = times.as_chunks().0.iter().zip(parameters.texts("EVENT:LABELS")).enumerate();
    let listed = listed.map(|(event, (&[minutes, seconds], label))| {
        let context = contexts.get(event).map_or("", String::as_str);
        (60.0 * minutes + as_typed(seconds), event_name(context, &label))
    });
    let mut events: Vec<_> =
        listed.take(parameters.count("EVENT:USED").unwrap_or(usize::MAX)).collect();
    if events.is_empty() && file.word(header::EVENT_KEY) == FOUR_LETTER_KEY {
        let count = file.word(header::EVENT_COUNT).min(MAX_IN_HEADER);
        events.extend((0..count).map(|event| {
            let time = as_typed(file.float(header::EVENT_TIMES + 2 * event).into());
            let name = text(&file.bytes[header::offset(header::EVENT_NAMES + 2 * event)..][..4]);
            (time, name)
        }));
    }
    events.retain(|(time, _)| time.is_finite());
    events.sort_by(|(time, _), (other_time, _)| time.total_cmp(other_time));
    events
}
