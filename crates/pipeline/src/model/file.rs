//! A `.nnksc` file. Its values are the eigenvalues, the clipped eigenvectors, G, the atoms' weights,
//! the unseen residuals, the novelty score's subspace, and then each reference frame by frame.

use std::io::{self, Write};
use std::path::Path;

use ndarray::Array2;
use nnksc_coding::{Dictionary, Encoder, Pursuit};
use nnksc_core::{Labels, Result};
use nnksc_gram::GramMap;
use nnksc_model::Model;
use nnksc_store::{Artifact, Digest, Portable};
use serde::{Deserialize, Serialize};

use super::{Matrix, Recorded, SavedModel, Source};
use crate::cache::Values;
use crate::export::write::{Format, Output};
use crate::manifest::keys::{LABEL_RULE, name_of, named};
use crate::stages::distance::View;
use crate::stages::ingest::{StoredChannel, StoredStandard};

pub(crate) const FILE: Portable = Portable {
    kind: "model",
    version: 1,
    remedy: "make one with `nnksc export MANIFEST model out.nnksc`",
};

#[derive(Serialize, Deserialize)]
struct Header {
    ids: Vec<String>,
    labels: Option<Vec<String>>,
    views: Vec<String>,
    factors: Vec<f64>,
    sigma: f64,
    clipped: usize,
    /// Each one's references.
    atoms: Vec<Vec<usize>>,
    sparsity: usize,
    min_gain: f64,
    label_rule: String,
    unseen_residuals: usize,
    novelty_components: usize,
    chosen: serde_json::Map<String, serde_json::Value>,
    /// One of these two.
    recordings: Option<Recordings>,
    matrix: Option<Matrix>,
}

#[derive(Serialize, Deserialize)]
struct Recordings {
    keys: String,
    had_table: bool,
    skeleton: Option<String>,
    standard: StoredStandard,
    channels: Vec<StoredChannel>,
    /// By the manifest's keys.
    views: Vec<std::collections::BTreeMap<String, String>>,
    frames: Vec<usize>,
}

impl SavedModel {
    pub fn save(&self, path: &Path) -> Result<()> {
        Output::new(path, "a model", &[Format::Nnksc])?.write(|file| self.write(file))
    }

    fn write(&self, file: impl Write) -> io::Result<()> {
        let Model {
            factors,
            map,
            dictionary,
            encoder,
            labels,
            label_rule,
            unseen_residuals,
            novelty,
        } = &self.model;
        let recordings = self.recorded().map(|own| Recordings {
            keys: own.keys.clone(),
            had_table: own.had_table,
            skeleton: own.skeleton.clone(),
            standard: (&own.standard).into(),
            channels: own.channels.iter().map(Into::into).collect(),
            views: own
                .views
                .iter()
                .map(|&(treatment, dtw)| View { treatment, dtw }.recipe().settings().clone())
                .collect(),
            frames: own.values.iter().map(Array2::nrows).collect(),
        });
        let header = Header {
            ids: self.ids.clone(),
            labels: labels
                .as_ref()
                .map(|own| (0..self.ids.len()).map(|at| own.name_of(at).to_owned()).collect()),
            views: self.views.clone(),
            factors: factors.clone(),
            sigma: map.sigma,
            clipped: map.clipped.nrows(),
            atoms: dictionary
                .atoms
                .iter()
                .map(|atom| atom.iter().map(|own| own.0).collect())
                .collect(),
            sparsity: encoder.pursuit().sparsity,
            min_gain: encoder.pursuit().min_gain,
            label_rule: name_of(&LABEL_RULE, *label_rule).to_owned(),
            unseen_residuals: unseen_residuals.len(),
            novelty_components: novelty.components(),
            chosen: self.chosen.clone(),
            recordings,
            matrix: if let Source::Matrix(own) = &self.source { Some(own.clone()) } else { None },
        };
        let mut values: Vec<_> =
            map.eigenvalues.iter().chain(&map.clipped).chain(encoder.gram()).copied().collect();
        values.extend(
            dictionary
                .atoms
                .iter()
                .flatten()
                .map(|own| own.1)
                .chain(unseen_residuals.iter().copied()),
        );
        values.extend(
            novelty.coefficients.iter().chain(&novelty.constants).chain(&novelty.explained),
        );
        values.extend(self.recorded().into_iter().flat_map(|own| &own.values).flatten());
        FILE.write(file, &header, values)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let Artifact { content, values, digest } = FILE.read(path)?;
        decode(content, &values, digest).ok_or_else(|| FILE.damaged(path))
    }
}

/// `None` unless every size and place agrees with the rest, so that nothing later can go astray.
fn decode(header: Header, values: &[f64], digest: Digest) -> Option<SavedModel> {
    let Header { ids, labels, views, factors, sigma, atoms, sparsity, min_gain, chosen, .. } =
        header;
    let (count, width) = (ids.len(), atoms.len());
    let is_sound = width > 0
        && sigma > 0.0
        && factors.len().max(1) == views.len()
        && labels.as_ref().is_none_or(|own| own.len() == count)
        && atoms.iter().all(|atom| !atom.is_empty() && atom.iter().all(|&own| own < count));
    is_sound.then_some(())?;
    let mut rest = Values(values);
    let map = GramMap {
        sigma,
        eigenvalues: rest.list(count)?.into(),
        clipped: rest.matrix(header.clipped, count)?,
    };
    let encoder =
        Encoder::new(rest.matrix(width, width)?, Pursuit { sparsity, min_gain, signed: false });
    let atom = |own: Vec<usize>| {
        let weights = rest.list(own.len()).filter(|own| own.iter().all(|&weight| weight > 0.0))?;
        Some(own.into_iter().zip(weights).collect())
    };
    let dictionary = Dictionary { atoms: atoms.into_iter().map(atom).collect::<Option<_>>()? };
    let unseen_residuals = rest.list(header.unseen_residuals)?;
    let novelty = rest.cylinder(header.novelty_components, count)?;
    let source = match (header.recordings, header.matrix) {
        (
            Some(Recordings {
                keys,
                had_table,
                skeleton,
                standard,
                channels,
                views: settings,
                frames,
            }),
            None,
        ) => {
            let fits = !channels.is_empty()
                && standard.width() == channels.len()
                && frames.len() == count
                && !frames.contains(&0)
                && settings.len() == views.len();
            fits.then_some(())?;
            Source::Recordings(Box::new(Recorded {
                keys,
                had_table,
                skeleton,
                treated: Default::default(),
                standard: standard.into(),
                values: frames
                    .iter()
                    .map(|&own| rest.matrix(own, channels.len()))
                    .collect::<Option<_>>()?,
                channels: channels.into_iter().map(Into::into).collect(),
                views: settings
                    .iter()
                    .map(|own| View::of_settings(own).map(View::parts))
                    .collect::<Option<_>>()?,
            }))
        }
        (None, Some(own))
            if own.references.len() == count
                && own.references.iter().all(|&at| at < own.ids.len())
                && own.keys.len() == views.len() =>
        {
            Source::Matrix(own)
        }
        _ => return None,
    };
    let (labels, label_rule) = (
        labels.map(|own| Labels::new(own.iter().map(String::as_str))),
        named(&LABEL_RULE, &header.label_rule)?,
    );
    let model =
        Model { factors, map, dictionary, encoder, labels, label_rule, unseen_residuals, novelty };
    Some(SavedModel { model, ids, views, chosen, source, digest })
}
