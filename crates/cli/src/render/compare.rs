//! Where two classes differ.

use nnksc_commands::ClassComparison;
use nnksc_compare::{Difference, amount};
use nnksc_core::count_of;
use nnksc_scores::words::p_value;

use super::cells::table;
use crate::host::printable;

/// Two unlike movements differ everywhere, and only the strongest differences are worth reading.
const MOST_SHOWN: usize = 20;

pub fn class_comparison(compared: &ClassComparison) -> String {
    let timing: Vec<_> = compared.timing_in_words().iter().map(|line| printable(line)).collect();
    format!(
        "{}\n\nSize\n{}\n\nTiming\n{}\n\nDuration\n{}\n",
        printable(&compared.test_in_words()),
        size(compared),
        timing.join("\n"),
        printable(&compared.duration_in_words())
    )
}

fn size(compared: &ClassComparison) -> String {
    let size = &compared.comparison.size;
    let channels = count_of(size.curves.len(), "channel");
    if size.threshold.is_none() {
        return format!("{} --json has the mean curves.", ClassComparison::TOO_FEW);
    } else if size.differences.is_empty() {
        return format!("No difference of size was found in {channels}.");
    }
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let row = |found: &Difference| {
        let sign = if found.difference > 0.0 { "+" } else { "" };
        vec![
            found.channel.clone(),
            percent(found.start),
            percent(found.end),
            format!("{sign}{}", amount(found.difference, &found.unit)),
            percent(found.peak),
            p_value(found.p),
        ]
    };
    let header = ["channel", "from", "to", "largest difference", "at", "p"];
    let rows = table(&header, &[1, 2, 3, 4, 5], size.differences.iter().take(MOST_SHOWN).map(row));
    let rest = match size.differences.len().saturating_sub(MOST_SHOWN) {
        0 => String::new(),
        rest => format!("\n--json has {rest} more."),
    };
    let [first, second] = compared.classes.each_ref().map(|class| printable(class));
    format!(
        "{rows}{rest}\nEach difference is \"{second}\" less \"{first}\", and p is corrected over all \
         phases of {channels}."
    )
}
