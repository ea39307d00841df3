//! The text of a progress bar.

use std::time::Duration;

use indicatif::HumanDuration;
use nnksc_forecast::Outlook;

const WIDTH: usize = 32;
/// This goes to and fro while nothing is known of the time that is left.
const SHUTTLE: &str = "<=>";
const SHUTTLE_CELLS_PER_SECOND: f64 = 5.0;
/// Up to ten minutes are shown in seconds, so that the figure keeps moving.
const MAX_SECONDS_SHOWN: f64 = 600.0;

/// The bar and its figures, after so many seconds.
pub fn gauge(outlook: Option<Outlook>, seconds: f64) -> String {
    let so_far = format!("{} so far", duration(seconds));
    let Some(Outlook { share_done, seconds_left }) = outlook else {
        let room = WIDTH - SHUTTLE.len();
        let travelled = (seconds * SHUTTLE_CELLS_PER_SECOND) as usize % (2 * room);
        let shuttle = " ".repeat(room - travelled.abs_diff(room)) + SHUTTLE;
        return format!("[{shuttle:WIDTH$}]       {so_far}");
    };
    let bar = "=".repeat((share_done * WIDTH as f64) as usize) + ">";
    let percent = (100.0 * share_done) as usize;
    let left = seconds_left.map(|left| format!(", {} left", duration(left.ceil())));
    format!("[{bar:WIDTH$.WIDTH$}] {percent:>3}%  {so_far}{}", left.unwrap_or_default())
}

pub fn duration(seconds: f64) -> String {
    match Duration::try_from_secs_f64(seconds) {
        Ok(long) if seconds >= MAX_SECONDS_SHOWN => HumanDuration(long).to_string(),
        _ => format!("{} s", seconds as u64),
    }
}
