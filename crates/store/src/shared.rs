//! One self-describing file that holds a distance matrix, with a row for each recording.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, ListBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use nnksc_core::{Block, DistanceMatrix, DistanceRows, Error, Result};
use parquet::arrow::ArrowWriter;
use serde::{Deserialize, Serialize};

use crate::envelope::{self, Envelope};
use crate::flaw::Flaw;
use crate::recipe::Recipe;
use nnksc_core::{Digest, Hasher};

const KIND: &str = "distance matrix";
const UNIT: &str = "distance";
const DEFINITION: &str = "d, not squared. For DTW, d is the square root of the least sum of squared \
    Euclidean frame distances, over paths that step right, down or diagonally. Independent warping \
    sums each channel's own least sum. A radius r, which in percent is of the longer recording, \
    allows |i - j| <= r, widened on the longer recording's side by the difference in lengths.";
const TEXT_COLUMNS: [&str; 5] = ["id", "label", "group", "split", "content"];
const DISTANCE_COLUMN: &str = "distance";
/// Rows are read and written in batches of about this many numbers.
const BATCH_VALUES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub id: String,
    pub label: Option<String>,
    pub group: Option<String>,
    /// With a fixed split, "train" or "test".
    pub split: Option<String>,
    /// The digest of its values.
    pub content: Option<Digest>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The settings that made the distances. `None` for another tool's.
    pub dtw: Option<Recipe>,
    pub group_column: Option<String>,
    /// With several views, their names and settings, in place of `dtw`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<(String, Recipe)>,
}

impl About {
    fn columns(&self) -> Vec<String> {
        let named = self.views.iter().map(|view| format!("{DISTANCE_COLUMN}:{}", view.0));
        if self.views.is_empty() { vec![DISTANCE_COLUMN.to_owned()] } else { named.collect() }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    kind: String,
    unit: String,
    definition: String,
    #[serde(flatten)]
    about: About,
    recordings: usize,
    /// Of every cell, row by row.
    cells: Digest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SharedMatrix {
    pub about: About,
    pub members: Vec<Member>,
    /// Of each view.
    pub distances: Vec<DistanceMatrix>,
}

impl Member {
    fn texts(&self) -> [Option<String>; 5] {
        let Self { id, label, group, split, content } = self.clone();
        [Some(id), label, group, split, content.map(String::from)]
    }

    fn from_texts([id, label, group, split, content]: [Option<String>; 5]) -> Option<Self> {
        let content = content.as_deref().map(Digest::try_from).transpose().ok()?;
        Some(Self { id: id?, label, group, split, content })
    }

    fn hash(&self, hasher: &mut Hasher) {
        for text in self.texts() {
            hasher.count(usize::from(text.is_some())).bytes(text.unwrap_or_default().as_bytes());
        }
    }
}

impl SharedMatrix {
    /// `rows_of` gives a view's distances from some members to all, so that the square is never held whole.
    pub fn write(
        file: impl Write + Send,
        about: &About,
        members: &[Member],
        rows_of: impl Fn(usize, &[usize]) -> DistanceRows,
    ) -> io::Result<()> {
        let texts = TEXT_COLUMNS.map(|name| Field::new(name, DataType::Utf8, true));
        let list = DataType::new_list(DataType::Float64, true);
        let views: Vec<_> =
            about.columns().into_iter().map(|name| Field::new(name, list.clone(), false)).collect();
        let fields = [&texts[..], &views].concat();
        let schema = Arc::new(Schema::new(fields));
        let mut writer =
            ArrowWriter::try_new_with_options(file, schema.clone(), envelope::plain(|p| p))?;
        let (all, mut hasher) = ((0..members.len()).collect::<Vec<_>>(), Hasher::default());
        for rows in all.chunks(batch_rows(all.len() * views.len())) {
            let distances: Vec<_> =
                (0..views.len()).map(|view| rows_of(view, rows).into_array()).collect();
            let list = |_| ListBuilder::new(Float64Builder::with_capacity(rows.len() * all.len()));
            let mut lists: Vec<_> = views.iter().map(list).collect();
            for (position, &row) in rows.iter().enumerate() {
                members[row].hash(&mut hasher);
                for (list, distances) in lists.iter_mut().zip(&distances) {
                    let distances =
                        distances.row(position).to_slice().expect("rows are contiguous");
                    hasher.numbers(distances);
                    list.values().append_slice(distances);
                    list.append(true);
                }
            }
            let texts: Vec<_> = rows.iter().map(|&row| members[row].texts()).collect();
            let column = |at: usize| {
                Arc::new(StringArray::from_iter(texts.iter().map(|row| &row[at]))) as ArrayRef
            };
            let columns = (0..TEXT_COLUMNS.len())
                .map(column)
                .chain(lists.iter_mut().map(|list| Arc::new(list.finish()) as ArrayRef));
            writer.write(
                &RecordBatch::try_new(schema.clone(), columns.collect())
                    .map_err(io::Error::other)?,
            )?;
            writer.flush()?;
        }
        let header = Header {
            kind: KIND.to_owned(),
            unit: UNIT.to_owned(),
            definition: DEFINITION.to_owned(),
            about: about.clone(),
            recordings: members.len(),
            cells: hasher.finish(),
        };
        for entry in envelope::seal(serde_json::to_string(&header)?) {
            writer.append_key_value_metadata(entry);
        }
        Ok(writer.close().map(drop)?)
    }

    /// `None` for a file that nnksc did not write, or that is too damaged to tell.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(envelope) = Envelope::open(path).ok().filter(Envelope::is_ours) else {
            return Ok(None);
        };
        let refuse = |flaw: Flaw| match flaw {
            Flaw::Damaged => Error::new(
                "it is damaged, or has been edited: its contents do not match its digest",
                "copy or export it again; to change its labels, name a table as data.labels",
            ),
            flaw => flaw.error(),
        };
        let read = || {
            let header = serde_json::from_str::<Header>(envelope.header().map_err(refuse)?.0);
            let header = header.ok().filter(|header| header.kind == KIND).ok_or_else(|| {
                let remedy = "write one with: nnksc export MANIFEST distances out.parquet";
                Error::new("this is a file of the cache, not an exported matrix", remedy)
            })?;
            Self::read_rows(envelope, header).map(Some).map_err(refuse)
        };
        read().map_err(|error| error.in_file(path))
    }

    fn read_rows(envelope: Envelope, header: Header) -> Result<Self, Flaw> {
        let size = header.recordings;
        let (columns, mut members, mut hasher) =
            (header.about.columns(), Vec::new(), Hasher::default());
        let mut triangles = vec![Vec::new(); columns.len()];
        envelope.read(batch_rows(size.saturating_mul(columns.len())), |batch| {
            let texts = TEXT_COLUMNS.map(|name| batch.column_by_name(name)?.as_string_opt::<i32>());
            let mut texts: Vec<_> =
                texts.iter().map(|texts| Some((*texts)?.iter())).collect::<Option<_>>()?;
            let lists = columns
                .iter()
                .map(|name| Some(batch.column_by_name(name)?.as_list_opt::<i32>()?.iter()));
            let mut lists: Vec<_> = lists.collect::<Option<_>>()?;
            for _ in 0..batch.num_rows() {
                let member = Member::from_texts(std::array::from_fn(|at| {
                    texts[at].next()?.map(str::to_owned)
                }))?;
                member.hash(&mut hasher);
                for (list, triangle) in lists.iter_mut().zip(&mut triangles) {
                    let distances = list.next()?.filter(|distances| distances.len() == size)?;
                    let distances = distances.as_primitive_opt::<Float64Type>()?.values();
                    hasher.numbers(distances);
                    if members.is_empty() {
                        triangle.try_reserve_exact(Block::pairs_among(size)).ok()?;
                    }
                    triangle.extend_from_slice(distances.get(..members.len())?);
                }
                members.push(member);
            }
            Some(())
        })?;
        let distances: Option<_> =
            triangles.into_iter().map(|own| DistanceMatrix::from_triangle(size, own)).collect();
        let distances =
            distances.filter(|_| members.len() == size && hasher.finish() == header.cells);
        Ok(Self { about: header.about, members, distances: distances.ok_or(Flaw::Damaged)? })
    }
}

fn batch_rows(size: usize) -> usize {
    (BATCH_VALUES / size.max(1)).max(1)
}
