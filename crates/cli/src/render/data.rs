//! What a study's data are, and what `init` and `data get` have written.

use nnksc_commands::Initialised;
use nnksc_fetch::Fetched;
use nnksc_study::DataSummary;

use super::cells::comma_separated;
use crate::host::printable;

pub fn fetched(Fetched { name, train, test, downloaded }: &Fetched) -> String {
    let state = if *downloaded { "is downloaded" } else { "is already there" };
    let [train, test] = [train, test].map(|path| printable(&path.to_string_lossy()));
    format!("{name} {state}:\n{train}\n{test}\n")
}

pub fn initialised(Initialised { manifest, data }: &Initialised) -> String {
    format!(
        "{}\n\nWrote {}. Read it, and then start `nnksc run` on it.\n",
        data_summary(data),
        printable(manifest)
    )
}

pub fn data_summary(data: &DataSummary) -> String {
    let lists = [
        ("Prepared", data.preparation.join("; ")),
        ("Columns that are not channels", comma_separated(data.other_columns.clone())),
        ("Sections that are not read", comma_separated(data.other_sections.clone())),
    ];
    let mut lines = vec![printable(&data.in_words())];
    for (title, list) in lists {
        if !list.is_empty() {
            lines.push(format!("{title}: {}", printable(&list)));
        }
    }
    lines.join("\n")
}
