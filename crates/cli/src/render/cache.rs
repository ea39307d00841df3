//! What the cache holds, and what its upkeep has done.

use std::time::{Duration, SystemTime};

use nnksc_core::count_of;
use nnksc_pipeline::format_bytes;
use nnksc_upkeep::{Listing, Pruned, Pushed, Transfer, Verification};

use super::cells::{distance_settings, table};
use crate::host::printable;

pub fn listing(listing: &Listing) -> String {
    let rows = listing.shelves.iter().map(|shelf| {
        let time = humantime::format_rfc3339_seconds(
            SystemTime::UNIX_EPOCH + Duration::from_secs(shelf.last_used),
        );
        let contents = match shelf.pairs.zip(shelf.settings.as_ref()) {
            Some((pairs, dtw)) => {
                format!("{}; {}", count_of(pairs, "pair"), distance_settings(dtw))
            }
            None if shelf.personal => "personal: pushed only when asked for".to_owned(),
            None => String::new(),
        };
        let day = time.to_string().chars().take_while(|&letter| letter != 'T').collect();
        vec![
            shelf.stage.to_string(),
            shelf.files.to_string(),
            format_bytes(shelf.bytes),
            day,
            contents,
        ]
    });
    let mut lines = vec![match listing.files {
        0 => "The cache is empty.".to_owned(),
        count => {
            let shelves = table(&["stage", "files", "size", "last used", ""], &[1, 2], rows);
            format!("{shelves}\n\n{} in all.", files(count, listing.bytes))
        }
    }];
    if listing.leftover_files > 0 {
        let leftovers = files(listing.leftover_files, listing.leftover_bytes);
        lines.push(format!(
            "Unfinished or damaged, for `nnksc cache prune` to remove: {leftovers}."
        ));
    }
    lines.join("\n") + "\n"
}

pub fn verification(verification: &Verification) -> String {
    let faults = [
        ("damaged", &verification.damaged),
        ("wrong distance", &verification.wrong),
        ("newer format", &verification.newer),
    ];
    let faults = faults
        .iter()
        .flat_map(|(fault, paths)| paths.iter().map(move |path| format!("{fault}: {path}")));
    let mut lines: Vec<_> = faults.collect();
    let verdict = match verification.damaged.len() + verification.wrong.len() {
        0 => "No fault was found.".to_owned(),
        bad if verification.repaired => format!("Set aside: {}.", count_of(bad, "file")),
        bad => format!("Bad: {}.", count_of(bad, "file")),
    };
    let pairs = count_of(verification.pairs_recomputed, "pair");
    lines.push(format!(
        "Checked {}, and computed {pairs} again. {verdict}",
        files(verification.files, verification.bytes)
    ));
    if verification.tiles_without_recordings > 0 {
        let tiles = count_of(verification.tiles_without_recordings, "tile");
        lines.push(format!(
            "Only the digests of {tiles} were checked: the cache lacks their recordings."
        ));
    }
    lines.join("\n") + "\n"
}

pub fn pruned(pruned: &Pruned) -> String {
    let mut lines = Vec::new();
    if pruned.dry_run {
        lines.extend(pruned.removed.iter().map(|path| printable(path)));
    }
    let verb = if pruned.dry_run { "Would remove" } else { "Removed" };
    let removed = files(pruned.removed.len(), pruned.removed_bytes);
    lines.push(format!("{verb} {removed}, leaving {}.", format_bytes(pruned.kept_bytes)));
    if pruned.in_use > 0 {
        lines.push(format!(
            "Kept for the runs that are using them: {}.",
            count_of(pruned.in_use, "file")
        ));
    }
    lines.join("\n") + "\n"
}

pub fn pushed(Pushed { transfer, withheld }: &Pushed) -> String {
    let mut text = moved("Pushed", transfer);
    if *withheld > 0 {
        let withheld = count_of(*withheld, "file");
        text += &format!(
            "Withheld {withheld} of recordings and models; --with-recordings sends them.\n"
        );
    }
    text
}

pub fn pulled(transfer: &Transfer) -> String {
    moved("Pulled", transfer)
}

fn moved(verb: &str, transfer: &Transfer) -> String {
    let refused: String = transfer.refused.iter().map(|reason| printable(reason) + "\n").collect();
    format!(
        "{refused}{verb} {}; {} already there.\n",
        files(transfer.files, transfer.bytes),
        transfer.present
    )
}

fn files(count: usize, bytes: u64) -> String {
    format!("{} ({})", count_of(count, "file"), format_bytes(bytes))
}
