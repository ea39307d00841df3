//! Every key of the manifest, and the setting that it fills. Ranges and defaults belong to the
//! crates that use the settings.

use std::path::PathBuf;

use nnksc_coding::{LabelRule, Params};
use nnksc_core::{Error, Result};
use nnksc_dtw::{Precision, Radius, Warping};
use nnksc_ingest::Values;
use nnksc_segment::Normalize;

use super::entries::{Entry, Value};
use super::{GroupChoice, LabelChoice, Manifest, Paths, recordings};
use crate::Baseline;
use crate::landmarks::Landmarks;

pub(crate) const NORMALIZE: [(&str, Normalize); 7] = [
    ("none", Normalize::None),
    ("zscore", Normalize::ZScore),
    ("derivative", Normalize::Derivative),
    ("centred", Normalize::Centred),
    ("direction", Normalize::Direction),
    ("integral", Normalize::Integral),
    ("spread", Normalize::Spread),
];
pub(crate) const WARPING: [(&str, Warping); 2] =
    [("dependent", Warping::Dependent), ("independent", Warping::Independent)];
pub(crate) const PRECISION: [(&str, Precision); 2] =
    [("f64", Precision::F64), ("f32", Precision::F32)];
pub(crate) const PRECISION_KEY: &str = "distance.precision";
pub(crate) const LABEL_RULE: [(&str, LabelRule); 2] =
    [("largest", LabelRule::Largest), ("nearest-one", LabelRule::NearestOne)];
pub(crate) const START: [(&str, bool); 2] = [("clusters", true), ("samples", false)];
pub(crate) const VALUES: [(&str, Values); 2] =
    [("distance", Values::Distance), ("squared", Values::Squared)];

pub(crate) const ABOUT_DTW: [&str; 3] =
    ["distance.normalize", "distance.warping", "distance.radius"];

/// The manifest's word for a choice.
pub(crate) fn name_of<T: PartialEq>(choices: &[(&'static str, T)], value: T) -> &'static str {
    choices.iter().find(|(_, own)| *own == value).expect("every choice has a name").0
}

/// The reverse of [`name_of`].
pub(crate) fn named<T: Copy>(choices: &[(&str, T)], name: &str) -> Option<T> {
    choices.iter().find(|own| own.0 == name).map(|own| own.1)
}

pub(super) type Setter = fn(&mut Manifest, &Entry) -> Result<()>;

/// Applied in this order, so that any key overrides the preset.
pub(super) fn all() -> impl Iterator<Item = (&'static str, Setter)> {
    KEYS.into_iter().chain(recordings::KEYS).chain(super::association::KEYS)
}

const KEYS: [(&str, Setter); 41] = [
    ("preset", preset),
    ("data.path", |m, e| paths(e).map(|v| m.data.path = v)),
    ("data.train", |m, e| paths(e).map(|v| m.data.train = v)),
    ("data.test", |m, e| paths(e).map(|v| m.data.test = v)),
    ("data.labels", |m, e| labels(e).map(|v| m.data.labels = v)),
    ("data.group", |m, e| group(e).map(|v| m.data.group = v)),
    ("distance.normalize", |m, e| e.choice(&NORMALIZE).map(|v| m.view.treatment.normalize = v)),
    ("distance.warping", |m, e| e.choice(&WARPING).map(|v| m.view.dtw.warping = v)),
    ("distance.radius", |m, e| or_none(e, radius).map(|v| m.view.dtw.radius = v)),
    (PRECISION_KEY, |m, e| e.choice(&PRECISION).map(|v| m.view.dtw.precision = v)),
    ("distance.views", |m, e| views(e).map(|v| m.views = v)),
    ("distance.weights", |m, e| weights(e).map(|v| m.weights = v)),
    ("distance.import", |m, e| path(e, "the path of one matrix").map(|v| m.import = Some(v))),
    ("distance.values", |m, e| e.choice(&VALUES).map(|v| m.values = Some(v))),
    ("distance.variable", |m, e| e.text().map(|v| m.variable = Some(v))),
    ("gram.sigma", |m, e| or_none(e, Entry::number).map(|v| m.bandwidth.sigma = v)),
    ("gram.sigma_scale", |m, e| e.number().map(|v| m.bandwidth.sigma_scale = v)),
    ("gram.landmarks", |m, e| landmarks(e).map(|v| m.landmarks = v)),
    ("model.alpha", |m, e| e.number().map(|v| m.model.alpha = v)),
    ("model.beta", |m, e| e.number().map(|v| m.model.beta = v)),
    ("model.sparsity", |m, e| e.count().map(|v| m.model.sparsity = v)),
    ("model.min_gain", |m, e| e.number().map(|v| m.model.min_gain = v)),
    ("model.atoms_per_class", |m, e| {
        e.count().map(|v| (m.model.atoms_per_class, m.model.atom_share) = (v, None))
    }),
    ("model.atom_share", |m, e| e.number().map(|v| m.model.atom_share = Some(v))),
    ("model.atoms", |m, e| or_none(e, Entry::count).map(|v| m.model.atoms = v)),
    ("model.lambda", |m, e| e.number().map(|v| m.model.lambda = v)),
    ("model.shrink_own_class", |m, e| e.flag().map(|v| m.model.shrink_own_class = v)),
    ("model.max_iterations", |m, e| e.count().map(|v| m.model.max_iterations = v)),
    ("model.restarts", |m, e| e.count().map(|v| m.model.restarts = v)),
    ("model.start", |m, e| e.choice(&START).map(|v| m.model.starts_clustered = v)),
    ("model.warm_start", |m, e| {
        or_none(e, Entry::paths).map(|v| m.warm_start = v.unwrap_or_default())
    }),
    ("model.warm_classes", |m, e| e.texts().map(|v| m.warm_classes = v)),
    ("model.label_rule", |m, e| e.choice(&LABEL_RULE).map(|v| m.model.label_rule = v)),
    ("evaluate.repeats", |m, e| e.count().map(|v| m.protocol.repeats = Some(v))),
    ("evaluate.seed", |m, e| e.count().map(|v| m.protocol.seed = v as u64)),
    ("evaluate.folds", |m, e| or_none(e, Entry::count).map(|v| m.protocol.folds = v)),
    ("evaluate.baselines", |m, e| baselines(e).map(|v| m.baselines = v)),
    ("baselines.neighbours", |m, e| e.count().map(|v| m.baseline_settings.neighbours = v)),
    ("baselines.svm_c", |m, e| e.number().map(|v| m.baseline_settings.svm_c = v)),
    ("baselines.damping", |m, e| e.number().map(|v| m.baseline_settings.damping = v)),
    ("baselines.max_iterations", |m, e| {
        or_none(e, Entry::count).map(|v| m.baseline_settings.max_iterations = v)
    }),
];

fn preset(manifest: &mut Manifest, entry: &Entry) -> Result<()> {
    if entry.choice(&[("paper", true), ("none", false)])? {
        manifest.view.treatment.normalize = Normalize::ZScore;
        (manifest.model, manifest.is_paper) = (Params::PAPER, true);
        manifest.landmarks = Landmarks::Never;
    }
    Ok(())
}

fn landmarks(entry: &Entry) -> Result<Landmarks> {
    match or_none(entry, Entry::count) {
        Ok(None) => Ok(Landmarks::Never),
        Ok(Some(count @ 10..=100_000)) => Ok(Landmarks::Count(count)),
        _ => Err(entry.expected("a whole number from 10 to 100000, or \"none\"")),
    }
}

fn radius(entry: &Entry) -> Result<Radius> {
    let share =
        entry.text().ok().filter(|own| own.ends_with('%')).and_then(|own| Radius::parse(&own));
    let expected =
        "a whole number of frames that is not negative, without quotes, or a share such as \"10%\"";
    share.or(entry.count().ok().map(Radius::Frames)).ok_or_else(|| entry.expected(expected))
}

fn views(entry: &Entry) -> Result<Vec<String>> {
    let names = entry.texts()?;
    let differ = (1..names.len()).all(|at| !names[..at].contains(&names[at]));
    Some(names).filter(|_| differ).ok_or_else(|| entry.expected("each view once"))
}

fn weights(entry: &Entry) -> Result<Vec<f64>> {
    let weights = entry
        .value
        .items()
        .iter()
        .map(|item| entry.with(item).number())
        .collect::<Result<Vec<_>>>()?;
    let are_fit = weights.iter().all(|own| (0.0..1e100).contains(own))
        && weights.iter().any(|&own| own > 0.0);
    Some(weights)
        .filter(|_| are_fit)
        .ok_or_else(|| entry.expected("numbers that are not negative, and not all 0"))
}

fn paths(entry: &Entry) -> Result<Option<Paths>> {
    Ok(Some(Paths { patterns: entry.paths()?, place: entry.place.clone() }))
}

pub(super) fn path(entry: &Entry, what: &str) -> Result<PathBuf> {
    match entry.paths().as_deref() {
        Ok([path]) => Ok(path.into()),
        _ => Err(entry.expected(&format!("{what}, in quotes and with /"))),
    }
}

fn labels(entry: &Entry) -> Result<LabelChoice> {
    match entry.value {
        Value::Flag(false) => Ok(LabelChoice::Ignore),
        Value::Flag(true) => Ok(LabelChoice::FromRecordings),
        _ => path(entry, "false, or the path of one table").map(LabelChoice::Table),
    }
}

fn group(entry: &Entry) -> Result<GroupChoice> {
    match &entry.value {
        Value::Flag(false) => Ok(GroupChoice::Ignore),
        _ if entry.is_text("none") => Ok(GroupChoice::Ignore),
        Value::Text(name) if !name.trim().is_empty() => Ok(GroupChoice::Column(name.trim().into())),
        _ => Err(entry.expected("the name of a column, in quotes, or false")),
    }
}

fn baselines(entry: &Entry) -> Result<Vec<Baseline>> {
    if entry.is_text("all") {
        return Ok(Baseline::ALL.to_vec());
    }
    let mut chosen = Vec::new();
    for item in entry.value.items().iter().filter(|_| !entry.is_text("none")) {
        let baseline = entry.with(item).choice(&Baseline::ALL.map(|one| (one.name(), one)))?;
        if !chosen.contains(&baseline) {
            chosen.push(baseline);
        }
    }
    Ok(chosen)
}

pub(super) fn rate(entry: &Entry) -> Result<f64> {
    let rate = Some(entry.number()?).filter(|rate| rate.is_finite() && *rate > 0.0);
    rate.ok_or_else(|| entry.expected("a number of frames per second above 0"))
}

/// "none" lets `--set` take back a key that the manifest has.
pub(super) fn or_none<T>(entry: &Entry, read: fn(&Entry) -> Result<T>) -> Result<Option<T>> {
    if entry.is_text("none") { Ok(None) } else { read(entry).map(Some) }
}

/// Refuses a key that nothing reads, so that no setting is silently without effect.
pub(super) fn check_known(entry: &Entry) -> Result<()> {
    let key = entry.key.as_str();
    let names = || all().map(|(name, _)| name);
    let is_empty_section = entry.value == Value::Other
        && names().any(|name| name.split_once('.').is_some_and(|(section, _)| section == key));
    if is_empty_section || names().any(|name| name == key) {
        return Ok(());
    }
    // A grid is no part of a single run.
    if key.split('.').next() == Some("sweep") || key.starts_with(recordings::RATES) {
        return Ok(());
    }

    let lower = key.to_lowercase();
    let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |name: &str| {
        strsim::jaro_winkler(&last(&lower), &last(name))
            + 0.2 * strsim::normalized_damerau_levenshtein(&lower, name)
    };
    let nearest = names().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let remedy = match nearest.filter(|name| likeness(name) > 0.85) {
        Some(name) => match name.split_once('.') {
            Some((section, short)) => {
                format!("did you mean {name}? Write {short} under [{section}]")
            }
            None => format!("did you mean {name}? Write it above the first [section]"),
        },
        None => {
            let section = key.split('.').next();
            let near: Vec<_> = names().filter(|name| name.split('.').next() == section).collect();
            let listed = if near.is_empty() { names().collect() } else { near };
            format!("remove it; the keys are {}", listed.join(", "))
        }
    };
    Err(Error::new(format!("unknown key {key}"), remedy).at(&entry.place))
}
