//! The tables of labels and of spans that a manifest names, and what they say of each recording.

use nnksc_config::{GroupChoice, Manifest};
use nnksc_core::{Progress, Result, Silent};
use nnksc_estimator::Segmenting;
use nnksc_ingest::{Entry, LabelTable, SourceFile, SpanTable, labels_of_recordings};

use crate::people::{Groups, Search, labels_of_folders, note_constant_columns};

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

/// How many of the first entries come from the training files of a fixed split, or else all.
pub(crate) fn training_entries(entries: &[Entry], training_files: Option<usize>) -> usize {
    entries.partition_point(|entry| training_files.is_none_or(|end| entry.origin.file < end))
}

/// The recordings' labels from the table, or else from the files, or else from the folders.
/// The folders of the first `training` recordings show which are classes.
pub(crate) fn written_labels(
    manifest: &Manifest,
    table: Option<&LabelTable>,
    entries: &[Entry],
    files: &[SourceFile],
    training: usize,
) -> Result<Option<Vec<Result<String>>>> {
    if let Some(table) = table {
        return table.labels(&Silent).map(Some);
    }
    if let Some(labels) = labels_of_recordings(entries, files) {
        return Ok(Some(labels));
    }
    let folders = labels_of_folders(manifest, entries, files, training)?;
    Ok(folders.map(|folders| folders.into_iter().map(Ok).collect()))
}

/// The first `count` labels or groups, as far as there are any. A fault in them is told by the step
/// that needs them.
pub(crate) fn known_values(
    found: Result<Option<Vec<Result<String>>>>,
    count: usize,
) -> Vec<Option<String>> {
    let values = found.into_iter().flatten().flatten().map(Result::ok);
    values.chain(std::iter::repeat(None)).take(count).collect()
}

/// Each recording's group. Only the first `training` have a say in which column that is.
/// An error with no place is about `data.group`.
pub(crate) fn groups_of_recordings(
    manifest: &Manifest,
    label_table: Option<&LabelTable>,
    span_table: Option<&SpanTable>,
    entries: &[Entry],
    files: &[SourceFile],
    training: usize,
) -> Result<Option<Groups>> {
    let Some(column) = wanted_origin(manifest) else {
        let of_spans = span_table.map(|spans| &spans.by_recording);
        let tables: Vec<_> = label_table.into_iter().chain(of_spans).collect();
        let labels = match of_spans.filter(|_| span_table.is_some_and(has_labels)) {
            Some(spans) => spans.labels(&Silent).map(Some),
            None => written_labels(manifest, label_table, entries, files, training),
        };
        let ids: Vec<_> = entries.iter().map(|entry| entry.recording.id.as_str()).collect();
        let labels = known_values(labels, training);
        let search = Search { tables: &tables, entries, files, ids: &ids, labels: &labels };
        return search.groups(wanted_column(manifest));
    };
    let values = entries.iter().map(|Entry { recording, origin }| match column {
        BY_FILE => Ok(files[origin.file].name.clone()),
        _ => Ok(recording.id.clone()),
    });
    Ok(Some(Groups { column: column.to_owned(), values: values.collect(), is_guess: false }))
}

/// The person of each recording, as far as the files and their names show one.
pub fn groups_in_files(
    manifest: &Manifest,
    entries: &mut [Entry],
    files: &[SourceFile],
) -> Vec<Option<String>> {
    note_constant_columns(entries, entries.len());
    let groups = groups_of_recordings(manifest, None, None, entries, files, entries.len());
    known_values(groups.map(|groups| groups.map(|groups| groups.values)), entries.len())
}
