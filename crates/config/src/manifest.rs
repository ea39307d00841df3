//! Settings that have been checked, with the preset and the defaults filled in.

use std::path::{Path, PathBuf};

use nnksc_core::{Error, OutOfRange, Pattern, Result};
use nnksc_estimator::{Segmenting, Setting};
use nnksc_eval::Protocol;
use nnksc_eval::baselines::{self, Baseline};
use nnksc_segment::Preparation;

use crate::document::sections_of;
use crate::entries::{Entries, Entry};
use crate::key::Key;
use crate::sections::Sections;
use crate::sections::association::Association;
use crate::sections::data::{GroupChoice, LabelChoice, Reading, RecordingPaths};
use crate::sections::distance::MatrixFormat;
use crate::sections::segment::Selection;
use crate::setting::KeyValues;
use crate::user_tables::sensor_key;
use crate::values::{PathList, PathText};

/// More than this are taken for a typing mistake.
const MAX_PERMUTATIONS: usize = 1_000_000;

/// The paths of single files have the manifest's folder in front.
#[derive(Clone, Debug)]
pub struct Manifest {
    pub path: PathBuf,
    /// There may be none beside an imported matrix.
    pub recordings: Option<RecordingPaths>,
    pub labels: LabelChoice,
    pub group: GroupChoice,
    pub skeleton: Option<PathBuf>,
    pub span_table: Option<PathBuf>,
    pub input: InputSettings,
    pub selection: Selection,
    /// Whether nothing known happens in the frames of a take that no span covers.
    pub gaps_are_idle: bool,
    pub import: Option<PathBuf>,
    pub matrix_format: MatrixFormat,
    pub estimator: nnksc_estimator::Settings,
    pub warm_starts: Vec<PathBuf>,
    pub warm_classes: Vec<String>,
    pub protocol: Protocol,
    /// The groups that are tested, while the rest train. With none, they fix no split.
    pub test_groups: Vec<String>,
    pub baselines: Vec<Baseline>,
    pub baseline_settings: baselines::Settings,
    /// How often the labels are shuffled to test the model against chance. With 0 there is no test.
    pub permutations: usize,
    /// Whether the held-out takes are also labelled whole, and scored.
    pub scores_timelines: bool,
    pub association: Association,
    pub(crate) sections: Sections,
    pub(crate) entries: Entries,
}

/// How files are read, prepared and cut. A model keeps these, to treat new files in the same way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputSettings {
    pub reading: Reading,
    pub preparation: Preparation,
    pub segmenting: Segmenting,
}

impl Manifest {
    /// Checks each key by itself.
    pub(crate) fn resolve(entries: Entries, path: &Path, folder: &Path) -> Result<Self> {
        let sections = sections_of(&entries)?;
        let is_paper = sections.is_paper();
        let Sections { data, prepare, segment, distance, gram, model, evaluate, .. } = &sections;
        let located = |PathText(path): PathText| folder.join(path);
        let warm_starts = model.warm_start.or_default().map_or(Vec::new(), |PathList(paths)| paths);
        let manifest = Self {
            path: path.to_owned(),
            recordings: data.recordings(),
            labels: data.labels(folder),
            group: data.group(is_paper),
            skeleton: data.skeleton.get().map(located),
            span_table: segment.table.or_default().map(located),
            input: InputSettings {
                reading: data.reading(),
                preparation: prepare.preparation(),
                segmenting: segment.segmenting(),
            },
            selection: segment.selection(),
            gaps_are_idle: segment.gaps_are_idle(),
            import: distance.import.get().map(located),
            matrix_format: distance.matrix_format(),
            estimator: nnksc_estimator::Settings {
                views: distance.view_choice(is_paper),
                precision: distance.precision.get(),
                bandwidth: gram.bandwidth(),
                tunes_sigma: gram.tunes_sigma(is_paper),
                landmarks: gram.landmarks(is_paper),
                params: model.params(is_paper),
                tunable: model.tunable(is_paper),
            },
            warm_starts: warm_starts.into_iter().map(located).collect(),
            warm_classes: model.warm_classes.or_default(),
            protocol: evaluate.protocol(),
            test_groups: evaluate.test_groups.or_default().unwrap_or_default(),
            baselines: evaluate.baselines(),
            baseline_settings: sections.baselines.settings(),
            permutations: evaluate.permutations.or_default(),
            scores_timelines: evaluate.timeline.or_default(),
            association: Association::new(
                &sections.association,
                &sections.reduced,
                &sections.ngpca,
            ),
            sections,
            entries,
        };
        manifest.check_range("prepare", manifest.input.preparation.check())?;
        manifest.check_range("gram", manifest.estimator.bandwidth.check())?;
        manifest.check_range("model", manifest.estimator.params.check())?;
        manifest.check_range("evaluate", manifest.protocol.check())?;
        manifest.check_range("baselines", manifest.baseline_settings.check())?;
        let is_feasible = manifest.permutations <= MAX_PERMUTATIONS;
        let permutations = [("permutations", is_feasible, "a whole number from 0 to 1000000")];
        manifest.check_range("evaluate", OutOfRange::check(&permutations))?;
        Ok(manifest)
    }

    /// Points a numeric crate's complaint at the place where the value was written.
    fn check_range(&self, section: &str, checked: Result<(), OutOfRange>) -> Result<()> {
        checked.map_err(|OutOfRange { name, expected }| {
            let key = format!("{section}.{name}");
            match self.entries.get(&key) {
                Some(entry) => entry.expected(expected),
                None => Error::new(format!("{key} is out of range"), format!("write {expected}")),
            }
        })
    }

    /// Whether it describes an experiment in pattern association, and no study of motions.
    pub fn is_experiment(&self) -> bool {
        self.association.data.is_some()
    }

    /// Whether it says how the samples are dealt, by its keys or by the paper's preset.
    pub fn fixes_dealing(&self) -> bool {
        let evaluate = &self.sections.evaluate;
        self.sections.is_paper() || evaluate.repeats.is_set() || evaluate.folds.is_set()
    }

    pub fn has_grid(&self) -> bool {
        self.entries.0.iter().any(|entry| entry.swept_key().is_some())
    }

    /// The folder that the patterns of its recordings are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn label_table(&self) -> Option<&Path> {
        match &self.labels {
            LabelChoice::Table(path) => Some(path),
            LabelChoice::FromRecordings | LabelChoice::Ignore => None,
        }
    }

    /// The tables, matrices and models that it names.
    pub fn side_files(&self) -> impl Iterator<Item = PathBuf> {
        let single = [self.label_table(), self.span_table.as_deref(), self.import.as_deref()];
        single.into_iter().flatten().map(Path::to_owned).chain(self.warm_starts.iter().cloned())
    }

    /// The keys that decide the samples, the distances and the splits. One study serves all the
    /// manifests that agree in them.
    pub fn study_keys(&self) -> KeyValues {
        let Sections { gram, model, .. } = self.sections.clone();
        let unset = Sections::default();
        let mut upstream = Sections {
            gram: unset.gram,
            model: unset.model,
            baselines: unset.baselines,
            ..self.sections.clone()
        };
        upstream.gram.landmarks = gram.landmarks;
        upstream.model.warm_start = model.warm_start;
        upstream.model.warm_classes = model.warm_classes;
        upstream.evaluate.baselines = unset.evaluate.baselines;
        upstream.evaluate.permutations = unset.evaluate.permutations;
        upstream.evaluate.timeline = unset.evaluate.timeline;
        upstream.key_values()
    }

    /// The keys that are set, as they were written, without a grid's.
    pub fn written(&self) -> KeyValues {
        self.entries.of_run().map(|entry| (entry.key.clone(), entry.json())).collect()
    }

    /// The same for a manifest in another folder. `lead` takes each path from there.
    pub fn written_with_paths(&self, lead: impl Fn(&str) -> String) -> KeyValues {
        let mut moved = self.sections.clone();
        moved.paths_mut().for_each(|PathText(path)| *path = lead(path));
        let (before, mut keys) = (self.sections.key_values(), self.written());
        keys.extend(moved.key_values().into_iter().filter(|(key, value)| before[key] != *value));
        keys
    }

    /// Where the user wrote a key, if they did.
    pub fn written_at(&self, key: Key) -> Option<&str> {
        let entry = self.entries.at_or_below(key.name()).filter(|entry| !entry.is_inherited)?;
        Some(&entry.place)
    }

    /// Where the first of `keys` was written, or else the manifest itself.
    pub fn place_of(&self, keys: &[Key]) -> String {
        self.place_or_path(keys.iter().find_map(|key| self.entries.at_or_below(key.name())))
    }

    /// Where a setting was written that the data have proved wrong.
    pub fn place_of_setting(&self, setting: Setting) -> String {
        self.place_of(match setting {
            Setting::Preparation(field) => {
                return self.place_or_path(self.entries.get(&format!("prepare.{field}")));
            }
            Setting::Marks => &[Key::SEGMENT_TABLE, Key::SEGMENT_EVENTS, Key::SEGMENT_BY],
            Setting::SegmentLength => &[Key::SEGMENT_LENGTH, Key::SEGMENT_BY],
            Setting::Views => &[Key::VIEWS],
            Setting::Bandwidth => &[Key::SIGMA, Key::SIGMA_SCALE],
        })
    }

    /// Where a sensor's section was written.
    pub fn place_of_sensor(&self, sensor: &str) -> String {
        self.place_or_path(self.entries.at_or_below(&format!("{}.{sensor}", Key::DATA_SENSORS)))
    }

    /// Where the reading key that a sensor obeys was written: in its section, or for all sensors.
    pub fn place_of_sensor_key(&self, sensor: &str, key: Key) -> String {
        let wanted = sensor_key(sensor, key);
        let of_sensor = self.entries.0.iter().find(|entry| entry.key.eq_ignore_ascii_case(&wanted));
        self.place_or_path(of_sensor.or(self.entries.get(key.name())))
    }

    /// Where a label was given another name.
    pub fn place_of_rename(&self, label: &str) -> String {
        self.place_or_path(self.entries.get(&format!("{}.{label}", Key::DATA_RENAME)))
    }

    /// Where a true rate was written.
    pub fn place_of_rate(&self, ids: &Pattern) -> String {
        self.place_or_path(self.rate_entry(ids))
    }

    /// A model's rates are about its training files, so they need not match any new one.
    pub fn is_rate_inherited(&self, ids: &Pattern) -> bool {
        self.rate_entry(ids).is_some_and(|entry| entry.is_inherited)
    }

    fn rate_entry(&self, ids: &Pattern) -> Option<&Entry> {
        self.entries.get(&format!("{}.{}", Key::DATA_RATES, ids.as_str()))
    }

    fn place_or_path(&self, entry: Option<&Entry>) -> String {
        entry.map_or_else(|| self.path.display().to_string(), |entry| entry.place.clone())
    }
}
