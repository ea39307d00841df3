//! Fixes a split by the groups that `evaluate.test_groups` names.

use std::collections::BTreeSet;

use nnksc_config::{Key, Manifest};
use nnksc_core::{Digest, Error, Result, Silent, some_of};
use nnksc_ingest::{Entry, SourceFile};
use nnksc_names::group_spelling;

use crate::people::Groups;
use crate::side_tables::{
    groups_of_recordings, join_label_table, join_span_table, open_span_table, wanted_column,
};

/// All that says, beside the recordings, which of them are tested.
pub struct TestGroups<'a> {
    manifest: &'a Manifest,
    label_table: Option<SourceFile>,
    span_table: Option<SourceFile>,
}

impl<'a> TestGroups<'a> {
    /// There are none unless the manifest names some.
    pub fn open(manifest: &'a Manifest) -> Result<Option<Self>> {
        if manifest.test_groups.is_empty() {
            return Ok(None);
        }
        let label_table = manifest.label_table().map(SourceFile::open).transpose()?;
        Ok(Some(Self { manifest, label_table, span_table: open_span_table(manifest)? }))
    }

    /// With equal digests, the same ones of some recordings are tested.
    pub fn digest(&self, files: &[SourceFile]) -> Digest {
        let manifest = self.manifest;
        let tables = [&self.label_table, &self.span_table]
            .map(|table| Digest::of_bytes(table.as_ref().map_or(&[], |table| &table.bytes)));
        // The people may stand in the folders' names.
        let paths = SourceFile::paths_below_common_folder(files.iter());
        let settings = [
            Digest::of_texts(paths.iter().map(String::as_str)),
            Digest::of_texts(spellings(manifest).iter().map(String::as_str)),
            Digest::of_texts(wanted_column(manifest)),
            Digest::of_texts(manifest.input.segmenting.table_columns.iter().map(String::as_str)),
        ];
        Digest::of_digests(tables.into_iter().chain(settings))
    }

    /// For each recording, whether it is kept out of training. The tables warn when they are read
    /// again, for the samples.
    pub(crate) fn sides(&self, entries: &[Entry], files: &[SourceFile]) -> Result<Vec<bool>> {
        let manifest = self.manifest;
        let join_spans = |source| join_span_table(source, manifest, entries, files, &Silent);
        let spans = self.span_table.as_ref().map(join_spans).transpose()?;
        let join_labels =
            |source| join_label_table(source, spans.as_ref(), entries, files, &Silent);
        let labels = self.label_table.as_ref().map(join_labels).transpose()?;
        let groups = groups_of_recordings(
            manifest,
            labels.as_ref(),
            spans.as_ref(),
            entries,
            files,
            entries.len(),
        )
        .map_err(|error| at_group_key(error, manifest))?;

        let mut gives_samples = vec![spans.is_none(); entries.len()];
        for span in spans.iter().flat_map(|table| &table.rows) {
            gives_samples[span.recording] = true;
        }
        sides(groups, |recording| gives_samples[recording], manifest)
    }
}

/// An error with no place is about the column that was asked for.
pub(crate) fn at_group_key(error: Error, manifest: &Manifest) -> Error {
    if error.place.is_some() { error } else { error.at(manifest.place_of(&[Key::DATA_GROUP])) }
}

fn spellings(manifest: &Manifest) -> BTreeSet<String> {
    manifest.test_groups.iter().map(|name| group_spelling(name)).collect()
}

/// For each member of the groups, whether it is kept out of training. One that is not needed may
/// lack a group, and is then kept out too, since it could be of a tested group.
pub(crate) fn sides(
    groups: Option<Groups>,
    is_needed: impl Fn(usize) -> bool,
    manifest: &Manifest,
) -> Result<Vec<bool>> {
    let refusal = |problem: String, remedy: &str| {
        Err(Error::new(problem, remedy).at(manifest.place_of(&[Key::TEST_GROUPS])))
    };
    let Some(Groups { column, values, .. }) = groups else {
        return refusal(
            "evaluate.test_groups names groups, and the data have none".to_owned(),
            "write {subject} in data.name, add a column subject to the label table, or name \
             another field or column as data.group",
        );
    };
    let names: BTreeSet<_> = values.iter().flatten().collect();
    let found: BTreeSet<_> = names.iter().map(|name| group_spelling(name)).collect();
    let is_unknown = |name: &&String| !found.contains(&group_spelling(name));
    let unknown: Vec<_> = manifest.test_groups.iter().filter(is_unknown).collect();
    if !unknown.is_empty() {
        let problem = format!("there is no {column} {}, only {}", some_of(unknown), some_of(names));
        return refusal(problem, "correct evaluate.test_groups, or name another data.group");
    }
    let tested = spellings(manifest);
    if found == tested {
        let problem = format!("every {column} is tested, so none is left to train on");
        return refusal(problem, "list only some in evaluate.test_groups");
    }
    let sides = values.into_iter().enumerate().map(|(member, group)| match group {
        Ok(name) => Ok(tested.contains(&group_spelling(&name))),
        Err(error) if is_needed(member) => Err(error),
        Err(_) => Ok(true),
    });
    sides.collect()
}

/// The members that train and then the others, each in their order, and the number that train.
pub(crate) fn training_first(is_tested: &[bool]) -> (Vec<usize>, usize) {
    let (test, train): (Vec<_>, Vec<_>) = (0..is_tested.len()).partition(|&at| is_tested[at]);
    let training = train.len();
    ([train, test].concat(), training)
}
