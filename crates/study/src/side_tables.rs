//! The tables of labels and of spans that a manifest names, and what they say of each recording.

use nnksc_config::{GroupChoice, Manifest};
use nnksc_core::{Progress, Result};
use nnksc_estimator::Segmenting;
use nnksc_ingest::{Entry, Groups, LabelTable, SourceFile, SpanTable, find_groups};

/// These two name no column. They group the samples by where they come from.
pub(crate) const BY_RECORDING: &str = "recording";
const BY_FILE: &str = "file";

/// Joins the manifest's table of spans to some recordings, if it has one and cuts by it.
pub fn read_span_table(
    manifest: &Manifest,
    entries: &[Entry],
    files: &[SourceFile],
    progress: &dyn Progress,
) -> Result<Option<SpanTable>> {
    let join = |source| join_span_table(&source, manifest, entries, files, progress);
    open_span_table(manifest)?.map(join).transpose()
}

pub(crate) fn open_span_table(manifest: &Manifest) -> Result<Option<SourceFile>> {
    let is_cut = manifest.input.segmenting.cutting.is_some();
    manifest.span_table.as_deref().filter(|_| is_cut).map(SourceFile::open).transpose()
}

pub(crate) fn join_span_table(
    source: &SourceFile,
    manifest: &Manifest,
    entries: &[Entry],
    files: &[SourceFile],
    progress: &dyn Progress,
) -> Result<SpanTable> {
    let Segmenting { times_from_start, table_columns, .. } = &manifest.input.segmenting;
    SpanTable::read(source, entries, files, *times_from_start, table_columns, progress)
}

/// Where the spans have labels, those of this table are not used.
pub(crate) fn join_label_table(
    source: &SourceFile,
    span_table: Option<&SpanTable>,
    entries: &[Entry],
    files: &[SourceFile],
    progress: &dyn Progress,
) -> Result<LabelTable> {
    let mut table = LabelTable::for_recordings(source, entries, files, progress)?;
    if span_table.is_some_and(has_labels) {
        table.forget_labels();
    }
    Ok(table)
}

pub(crate) fn has_labels(span_table: &SpanTable) -> bool {
    span_table.rows.iter().any(|row| row.label.is_some())
}

/// The column that the manifest asks for, if it names one.
pub(crate) fn wanted_column(manifest: &Manifest) -> Option<&str> {
    match &manifest.group {
        GroupChoice::Column(name) => Some(name),
        GroupChoice::Person { .. } | GroupChoice::Ignore => None,
    }
}

/// The word for the recording or the file, if the manifest groups by one of those.
pub(crate) fn wanted_origin(manifest: &Manifest) -> Option<&'static str> {
    let wanted = wanted_column(manifest)?;
    [BY_RECORDING, BY_FILE].into_iter().find(|origin| origin.eq_ignore_ascii_case(wanted))
}

/// Each recording's group. An error with no place is about `data.group`.
pub(crate) fn groups_of_recordings(
    manifest: &Manifest,
    label_table: Option<&LabelTable>,
    span_table: Option<&SpanTable>,
    entries: &[Entry],
    files: &[SourceFile],
) -> Result<Option<Groups>> {
    let Some(column) = wanted_origin(manifest) else {
        let of_spans = span_table.map(|spans| &spans.by_recording);
        let tables: Vec<_> = label_table.into_iter().chain(of_spans).collect();
        return find_groups(wanted_column(manifest), &tables, entries, files);
    };
    let values = entries.iter().map(|Entry { recording, origin }| match column {
        BY_FILE => Ok(files[origin.file].name.clone()),
        _ => Ok(recording.id.clone()),
    });
    Ok(Some(Groups { column: column.to_owned(), values: values.collect() }))
}
