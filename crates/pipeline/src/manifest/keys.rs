//! Every key of the manifest, and the setting that it fills. Ranges and defaults belong to the
//! crates that use the settings.

use nnksc_coding::{LabelRule, Params};
use nnksc_core::{Error, Result};
use nnksc_dtw::Warping;
use nnksc_segment::Normalize;

use super::entries::{Entry, Value};
use super::{LabelChoice, Manifest, Paths};

pub(crate) const NORMALIZE: [(&str, Normalize); 2] =
    [("none", Normalize::None), ("zscore", Normalize::ZScore)];
pub(crate) const WARPING: [(&str, Warping); 2] =
    [("dependent", Warping::Dependent), ("independent", Warping::Independent)];
pub(crate) const LABEL_RULE: [(&str, LabelRule); 2] =
    [("largest", LabelRule::Largest), ("nearest-one", LabelRule::NearestOne)];

/// The manifest's word for a choice.
pub(crate) fn name_of<T: PartialEq>(choices: &[(&'static str, T)], value: T) -> &'static str {
    choices.iter().find(|(_, own)| *own == value).expect("every choice has a name").0
}

type Setter = fn(&mut Manifest, &Entry) -> Result<()>;

/// Applied in this order, so that any key overrides the preset.
pub(super) const KEYS: [(&str, Setter); 24] = [
    ("preset", preset),
    ("data.path", |m, e| paths(e).map(|v| m.data.path = v)),
    ("data.train", |m, e| paths(e).map(|v| m.data.train = v)),
    ("data.test", |m, e| paths(e).map(|v| m.data.test = v)),
    ("data.labels", |m, e| labels(e).map(|v| m.data.labels = v)),
    ("data.rate", |m, e| rate(e).map(|v| m.data.rate = Some(v))),
    ("distance.normalize", |m, e| e.choice(&NORMALIZE).map(|v| m.normalize = v)),
    ("distance.warping", |m, e| e.choice(&WARPING).map(|v| m.dtw.warping = v)),
    ("distance.radius", |m, e| or_none(e, Entry::count).map(|v| m.dtw.radius = v)),
    ("gram.sigma", |m, e| or_none(e, Entry::number).map(|v| m.bandwidth.sigma = v)),
    ("gram.sigma_scale", |m, e| e.number().map(|v| m.bandwidth.sigma_scale = v)),
    ("model.alpha", |m, e| e.number().map(|v| m.model.alpha = v)),
    ("model.beta", |m, e| e.number().map(|v| m.model.beta = v)),
    ("model.sparsity", |m, e| e.count().map(|v| m.model.sparsity = v)),
    ("model.min_gain", |m, e| e.number().map(|v| m.model.min_gain = v)),
    ("model.atoms_per_class", |m, e| e.count().map(|v| m.model.atoms_per_class = v)),
    ("model.atoms", |m, e| or_none(e, Entry::count).map(|v| m.model.atoms = v)),
    ("model.lambda", |m, e| e.number().map(|v| m.model.lambda = v)),
    ("model.shrink_own_class", |m, e| e.flag().map(|v| m.model.shrink_own_class = v)),
    ("model.max_iterations", |m, e| e.count().map(|v| m.model.max_iterations = v)),
    ("model.restarts", |m, e| e.count().map(|v| m.model.restarts = v)),
    ("model.label_rule", |m, e| e.choice(&LABEL_RULE).map(|v| m.model.label_rule = v)),
    ("evaluate.repeats", |m, e| e.count().map(|v| m.protocol.repeats = Some(v))),
    ("evaluate.seed", |m, e| e.count().map(|v| m.protocol.seed = v as u64)),
];

fn preset(manifest: &mut Manifest, entry: &Entry) -> Result<()> {
    if entry.choice(&[("paper", true), ("none", false)])? {
        manifest.normalize = Normalize::ZScore;
        manifest.model = Params::PAPER;
    }
    Ok(())
}

fn paths(entry: &Entry) -> Result<Option<Paths>> {
    Ok(Some(Paths { patterns: entry.paths()?, place: entry.place.clone() }))
}

fn labels(entry: &Entry) -> Result<LabelChoice> {
    match (&entry.value, entry.paths().as_deref()) {
        (Value::Flag(false), _) => Ok(LabelChoice::Ignore),
        (Value::Flag(true), _) => Ok(LabelChoice::FromRecordings),
        (_, Ok([path])) => Ok(LabelChoice::Table(path.into())),
        _ => Err(entry.expected("the path of one table, in quotes and with /, or false")),
    }
}

fn rate(entry: &Entry) -> Result<f64> {
    let rate = Some(entry.number()?).filter(|rate| rate.is_finite() && *rate > 0.0);
    rate.ok_or_else(|| entry.expected("a number of frames per second above 0"))
}

/// "none" lets `--set` take back a key that the manifest has.
fn or_none<T>(entry: &Entry, read: fn(&Entry) -> Result<T>) -> Result<Option<T>> {
    if entry.is_text("none") { Ok(None) } else { read(entry).map(Some) }
}

/// Refuses a key that nothing reads, so that no setting is silently without effect.
pub(super) fn check_known(entry: &Entry) -> Result<()> {
    let key = entry.key.as_str();
    let names = || KEYS.iter().map(|&(name, _)| name);
    let is_empty_section = entry.value == Value::Other
        && names().any(|name| name.split_once('.').is_some_and(|(section, _)| section == key));
    if is_empty_section || names().any(|name| name == key) {
        return Ok(());
    }
    let lacking = match (key.split('.').next(), key) {
        // A grid is no part of a single run.
        (Some("sweep"), _) => return Ok(()),
        (_, "evaluate.baselines") if entry.value == Value::List(Vec::new()) => return Ok(()),
        (_, "evaluate.baselines") => Some("run baselines"),
        (Some("segment"), _) => Some("cut recordings into segments"),
        (_, "distance.import" | "distance.values") => Some("import distance matrices"),
        _ => None,
    };
    if let Some(ability) = lacking {
        let problem = format!("this version of nnksc cannot {ability}");
        return Err(Error::new(problem, format!("remove {key}")).at(&entry.place));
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
        None => format!("remove it; the keys are {}", names().collect::<Vec<_>>().join(", ")),
    };
    Err(Error::new(format!("unknown key {key}"), remedy).at(&entry.place))
}
