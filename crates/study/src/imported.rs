//! A matrix whose rows are a study's samples.

use std::path::{Path, PathBuf};

use nnksc_core::{Digest, DistanceMatrix, Error, Result};
use nnksc_estimator::picked;
use nnksc_ingest::ForeignMatrix;
use nnksc_modelfile::StoredRecordings;
use nnksc_store::{About, Frames, Member, SharedMatrix};

use crate::people::Groups;

pub struct Imported {
    pub path: PathBuf,
    /// The ids as the file has them, and in its order, if it has any.
    pub ids: Option<Vec<String>>,
    /// Each member's row in the file.
    pub(crate) file_rows: Vec<usize>,
    /// Each view's distances.
    pub distances: Vec<DistanceMatrix>,
    /// The digest of the distances alone, so that another file format or other ids cost no training.
    pub digest: Digest,
    /// The ids of another tool's matrix are its own, the label table's, or numbers.
    pub members: Vec<Member>,
    /// Which frames of which recording each member is, if it is a segment.
    pub segments: Vec<Option<Frames>>,
    pub about: About,
    /// The members' prepared values, if the file holds them.
    pub recordings: Option<Box<StoredRecordings>>,
}

impl Imported {
    pub(crate) fn of_shared(
        SharedMatrix { mut about, members, distances, recordings }: SharedMatrix,
        path: &Path,
    ) -> Result<Self> {
        let read = |header| {
            let stored = StoredRecordings::from_header(header, &recordings);
            let stored = stored.filter(|stored| stored.input.references.len() == members.len());
            stored.map(Box::new).ok_or_else(|| {
                Error::new("its recordings are damaged", "copy or export it again").in_file(path)
            })
        };
        let recordings = about.recordings_header.take().map(read).transpose()?;
        let ids = members.iter().map(|member| member.id.clone()).collect();
        Ok(Self { recordings, ..Self::new(path, Some(ids), distances, members, about) })
    }

    pub fn of_foreign(matrix: ForeignMatrix, path: &Path) -> Self {
        let ForeignMatrix { size, ids, labels, distances } = matrix;
        let members = (0..size).map(|row| Member {
            id: ids.as_ref().map_or_else(|| (row + 1).to_string(), |ids| ids[row].clone()),
            label: labels.as_ref().map(|labels| labels[row].clone()),
            ..Member::default()
        });
        let members = members.collect();
        Self::new(path, ids, vec![distances], members, About::default())
    }

    fn new(
        path: &Path,
        ids: Option<Vec<String>>,
        distances: Vec<DistanceMatrix>,
        members: Vec<Member>,
        about: About,
    ) -> Self {
        let digest = digest_of(&distances);
        let segments = segments_of(&about, &members);
        let file_rows = (0..members.len()).collect();
        Self {
            path: path.to_owned(),
            ids,
            file_rows,
            distances,
            digest,
            members,
            segments,
            about,
            recordings: None,
        }
    }

    /// Puts the members in another order, which lists their present places.
    pub(crate) fn reorder(&mut self, order: &[usize]) {
        for view in &mut self.distances {
            *view = DistanceMatrix::from_fn(order.len(), |a, b| view.get(order[a], order[b]));
        }
        self.digest = digest_of(&self.distances);
        self.file_rows = picked(&self.file_rows, order);
        self.members = picked(&self.members, order);
        self.segments = picked(&self.segments, order);
        if let Some(recordings) = &mut self.recordings {
            recordings.input.references = picked(&recordings.input.references, order);
        }
        self.about.segments = self.about.segments.as_ref().map(|frames| picked(frames, order));
        let mut new_places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &member)| new_places[member] = place);
        for source in self.about.frame_sources.iter_mut().flatten() {
            source.sample = new_places[source.sample];
        }
    }

    /// Gives each member its value from a list in the order of the file.
    pub fn by_member<T: Clone>(&self, of_rows: &[T]) -> Vec<T> {
        picked(of_rows, &self.file_rows)
    }

    /// Gives the rows the ids that a label table has for them.
    pub(crate) fn rename(&mut self, ids: &[String]) {
        let ids = self.by_member(ids);
        self.members.iter_mut().zip(ids).for_each(|(member, id)| member.id = id);
        self.segments = segments_of(&self.about, &self.members);
    }

    /// Where the digests of the values are not known, samples at distance 0 count as copies.
    pub(crate) fn contents(&self) -> Vec<Digest> {
        let mut contents = Vec::with_capacity(self.members.len());
        for (sample, member) in self.members.iter().enumerate() {
            contents.push(member.content.unwrap_or_else(|| {
                let twin = (0..sample).find(|&other| self.distances[0].get(sample, other).0 == 0.0);
                twin.map_or(Digest::of_counts(&[sample]), |twin| contents[twin])
            }));
        }
        contents
    }

    /// With a fixed split, how many of the first samples are for training.
    pub(crate) fn training_count(&self) -> Option<usize> {
        self.members.iter().position(|member| member.split.as_deref() == Some("test"))
    }

    pub(crate) fn labels(&self) -> Option<Vec<Result<String>>> {
        let remedy = "name a table as data.labels, or set that to false";
        self.column("label", remedy, |member| &member.label)
    }

    pub(crate) fn groups(&self) -> Option<Groups> {
        let column = self.about.group_column.clone()?;
        let remedy = "set data.group = false, or add it to a label table";
        let values = self.column(&column, remedy, |member| &member.group)?;
        Some(Groups { column, values, is_guess: false })
    }

    /// For each sample its value, or why it has none. There is no column if no sample has a value.
    fn column(
        &self,
        what: &str,
        remedy: &str,
        value: fn(&Member) -> &Option<String>,
    ) -> Option<Vec<Result<String>>> {
        let lack = |member: &Member| {
            let problem = format!("recording \"{}\" has no {what}, though others have", member.id);
            Error::new(problem, remedy).in_file(&self.path)
        };
        let values =
            self.members.iter().map(|member| value(member).clone().ok_or_else(|| lack(member)));
        self.members.iter().any(|member| value(member).is_some()).then(|| values.collect())
    }
}

fn digest_of(views: &[DistanceMatrix]) -> Digest {
    Digest::of_digests(views.iter().map(|view| Digest::of_numbers(view.triangle())))
}

/// A matrix that has been through CSV or another tool can say which frames a row has by its id alone.
fn segments_of(about: &About, members: &[Member]) -> Vec<Option<Frames>> {
    let from_ids = || members.iter().map(|member| frames_in_id(&member.id)).collect();
    about.segments.clone().unwrap_or_else(from_ids)
}

/// Reads an id such as "86_01@551-1150".
fn frames_in_id(id: &str) -> Option<Frames> {
    let (recording, frames) = id.rsplit_once('@')?;
    let (start, end) = frames.split_once('-')?;
    let (start_frame, end_frame) = (start.parse().ok()?, end.parse().ok()?);
    let is_sound = (1..=end_frame).contains(&start_frame);
    is_sound.then(|| Frames { recording: recording.to_owned(), start_frame, end_frame })
}
