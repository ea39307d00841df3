//! One self-describing file that holds a distance matrix, with a row for each recording.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, ListBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use ndarray::Array2;
use nnksc_core::{Block, Digest, DistanceMatrix, DistanceRows, Error, Hasher, Result};
use parquet::arrow::ArrowWriter;
use serde::{Deserialize, Serialize};

use crate::envelope::{self, Envelope};
use crate::flaw::{Flaw, too_new};
use crate::format::MATRIX_FORMAT;
use crate::recipe::Recipe;

const KIND: &str = "distance matrix";
const UNIT: &str = "distance";
const DEFINITION: &str = "d, not squared. For DTW, d is the square root of the least sum of squared \
    Euclidean frame distances, over paths that step right, down or diagonally. Independent warping \
    sums each channel's own least sum. A radius r, which in percent is of the longer recording, \
    allows |i - j| <= r, widened on the longer recording's side by the difference in lengths.";
const TEXT_COLUMNS: [&str; 5] = ["id", "label", "group", "split", "content"];
const DISTANCE_COLUMN: &str = "distance";
const RECORDING_COLUMN: &str = "recording";
/// Rows are read and written in batches of about this many numbers.
const BATCH_VALUES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub id: String,
    pub label: Option<String>,
    pub group: Option<String>,
    /// The side of a fixed split that it is on, "train" or "test".
    pub split: Option<String>,
    /// The digest of its values.
    pub content: Option<Digest>,
}

/// The frames of a recording that a segment was cut from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frames {
    /// The id of the recording.
    pub recording: String,
    /// The first frame, counted from 1.
    pub start_frame: usize,
    /// The last frame, which is included.
    pub end_frame: usize,
}

/// Where some of a sample's frames first occur in its study. Frames are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameSource {
    pub sample: usize,
    /// The first of them in the sample's own file.
    pub start_in_file: usize,
    /// A number for the recording that has them first.
    pub take: usize,
    /// The same frames in that recording.
    pub frames: Range<usize>,
}

impl FrameSource {
    pub fn in_file(&self) -> Range<usize> {
        self.start_in_file..self.start_in_file.saturating_add(self.frames.len())
    }
}

/// What a file says about its distances and members as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The settings that made the distances, or `None` if another tool made them.
    pub dtw: Option<Recipe>,
    pub group_column: Option<String>,
    /// The name and settings of each view, if there are several. They take the place of `dtw`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<(String, Recipe)>,
    /// The frames that each member was cut from, or `None` for a whole recording. Older files
    /// lack the list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub segments: Option<Vec<Option<Frames>>>,
    /// If the file holds the prepared recordings, their channels and how they were prepared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recordings_header: Option<serde_json::Value>,
    /// Members whose sources overlap share frames. Older files lack the list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame_sources: Option<Vec<FrameSource>>,
}

impl About {
    fn columns(&self) -> Vec<String> {
        if self.views.is_empty() {
            return vec![DISTANCE_COLUMN.to_owned()];
        }
        self.views.iter().map(|(name, _)| format!("{DISTANCE_COLUMN}:{name}")).collect()
    }

    fn has_valid_sources(&self, member_count: usize) -> bool {
        self.frame_sources.iter().flatten().all(|source| {
            let is_whole = source.in_file().len() == source.frames.len();
            source.sample < member_count && !source.frames.is_empty() && is_whole
        })
    }

    fn has_valid_segments(&self, member_count: usize) -> bool {
        let Some(segments) = &self.segments else { return true };
        let is_valid = |frames: &Frames| (1..=frames.end_frame).contains(&frames.start_frame);
        segments.len() == member_count && segments.iter().flatten().all(is_valid)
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
    /// The digest of every cell, row by row.
    cells: Digest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SharedMatrix {
    pub about: About,
    pub members: Vec<Member>,
    /// The distances of each view.
    pub distances: Vec<DistanceMatrix>,
    /// The members' prepared values, frame by frame, if the file holds them.
    pub recordings: Vec<f64>,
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
    /// `rows_of` gives a view's distances from some members to all, so that the square is never
    /// held whole. `recordings` has each member's values, if `about` describes them.
    pub fn write(
        file: impl Write + Send,
        about: &About,
        members: &[Member],
        recordings: &[Array2<f64>],
        rows_of: impl Fn(usize, &[usize]) -> DistanceRows,
    ) -> io::Result<()> {
        let text_fields = TEXT_COLUMNS.map(|name| Field::new(name, DataType::Utf8, true));
        let list_type = DataType::new_list(DataType::Float64, true);
        let view_field = |name| Field::new(name, list_type.clone(), false);
        let view_fields: Vec<_> = about.columns().into_iter().map(view_field).collect();
        let view_count = view_fields.len();
        let recording_field =
            about.recordings_header.as_ref().map(|_| view_field(RECORDING_COLUMN.to_owned()));
        let fields = [&text_fields[..], &view_fields, recording_field.as_slice()].concat();
        let schema = Arc::new(Schema::new(fields));
        let options = envelope::writer_options(|properties| properties);
        let mut writer = ArrowWriter::try_new_with_options(file, schema.clone(), options)?;
        let mut hasher = Hasher::default();
        let size = members.len();
        let indices: Vec<_> = (0..size).collect();
        for rows in indices.chunks(batch_rows(size * view_count)) {
            let distances: Vec<_> =
                (0..view_count).map(|view| rows_of(view, rows).into_array()).collect();
            let new_list = |_| ListBuilder::new(Float64Builder::with_capacity(rows.len() * size));
            let mut lists: Vec<_> = (0..view_count).map(new_list).collect();
            let mut recording_list = recording_field.as_ref().map(|_| new_list(0));
            for (position, &row) in rows.iter().enumerate() {
                members[row].hash(&mut hasher);
                for (list, distances) in lists.iter_mut().zip(&distances) {
                    let distances =
                        distances.row(position).to_slice().expect("rows are contiguous");
                    hasher.numbers(distances);
                    list.values().append_slice(distances);
                    list.append(true);
                }
                if let Some(list) = &mut recording_list {
                    let values = Vec::from_iter(recordings[row].iter().copied());
                    hasher.numbers(&values);
                    list.values().append_slice(&values);
                    list.append(true);
                }
            }
            let texts: Vec<_> = rows.iter().map(|&row| members[row].texts()).collect();
            let text_columns = (0..TEXT_COLUMNS.len()).map(|column| {
                Arc::new(StringArray::from_iter(texts.iter().map(|row| &row[column]))) as ArrayRef
            });
            let list_columns = lists
                .iter_mut()
                .chain(&mut recording_list)
                .map(|list| Arc::new(list.finish()) as ArrayRef);
            let columns = text_columns.chain(list_columns).collect();
            let batch = RecordBatch::try_new(schema.clone(), columns).map_err(io::Error::other)?;
            writer.write(&batch)?;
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
        for entry in envelope::seal(MATRIX_FORMAT, serde_json::to_string(&header)?) {
            writer.append_key_value_metadata(entry);
        }
        Ok(writer.close().map(drop)?)
    }

    /// Tells by its footer alone whether a file is a shared matrix.
    pub fn is_in(path: &Path) -> bool {
        let Ok(envelope) = Envelope::open(path) else { return false };
        let header = envelope
            .header(MATRIX_FORMAT)
            .ok()
            .and_then(|(text, _)| serde_json::from_str(text).ok());
        header.is_some_and(|header: Header| header.kind == KIND)
    }

    /// Returns `None` for a file that nnksc did not write, or that is too damaged to tell.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(envelope) = Envelope::open(path).ok().filter(Envelope::is_ours) else {
            return Ok(None);
        };
        let refuse = |flaw: Flaw| match flaw {
            Flaw::Damaged => Error::new(
                "it is damaged, or has been edited: its contents do not match its digest",
                "copy or export it again; to change its labels, name a table as data.labels",
            ),
            Flaw::Newer(format) => too_new(format, MATRIX_FORMAT),
            Flaw::Missing => flaw.error(),
        };
        let read = || {
            let (text, _) = envelope.header(MATRIX_FORMAT).map_err(refuse)?;
            let header = serde_json::from_str::<Header>(text);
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
        if !header.about.has_valid_segments(size) || !header.about.has_valid_sources(size) {
            return Err(Flaw::Damaged);
        }
        let columns = header.about.columns();
        let mut members = Vec::new();
        let mut recordings = Vec::new();
        let mut hasher = Hasher::default();
        let mut triangles = vec![Vec::new(); columns.len()];
        envelope.read(batch_rows(size.saturating_mul(columns.len())), |batch| {
            let texts = TEXT_COLUMNS
                .iter()
                .map(|name| Some(batch.column_by_name(name)?.as_string_opt::<i32>()?.iter()));
            let mut texts: Vec<_> = texts.collect::<Option<_>>()?;
            let lists = columns
                .iter()
                .map(|name| Some(batch.column_by_name(name)?.as_list_opt::<i32>()?.iter()));
            let mut lists: Vec<_> = lists.collect::<Option<_>>()?;
            let mut recording_list = match header.about.recordings_header {
                Some(_) => {
                    Some(batch.column_by_name(RECORDING_COLUMN)?.as_list_opt::<i32>()?.iter())
                }
                None => None,
            };
            for _ in 0..batch.num_rows() {
                let cells = std::array::from_fn(|column| texts[column].next()?.map(str::to_owned));
                let member = Member::from_texts(cells)?;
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
                if let Some(list) = &mut recording_list {
                    let values = list.next()??;
                    let values = values.as_primitive_opt::<Float64Type>()?.values();
                    hasher.numbers(values);
                    recordings.extend_from_slice(values);
                }
                members.push(member);
            }
            Some(())
        })?;
        if members.len() != size || hasher.finish() != header.cells {
            return Err(Flaw::Damaged);
        }
        let distances = triangles
            .into_iter()
            .map(|triangle| DistanceMatrix::from_triangle(size, triangle).ok_or(Flaw::Damaged))
            .collect::<Result<_, _>>()?;
        Ok(Self { about: header.about, members, distances, recordings })
    }
}

fn batch_rows(values_per_row: usize) -> usize {
    (BATCH_VALUES / values_per_row.max(1)).max(1)
}
