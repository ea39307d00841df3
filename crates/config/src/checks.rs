//! Keys that are each in range, but do not go together.

use std::collections::BTreeMap;
use std::path::Path;

use nnksc_core::{Error, Result};
use nnksc_ingest::NamePattern;
use nnksc_segment::Method;

use crate::key::Key;
use crate::manifest::Manifest;
use crate::sections::Sections;
use crate::sections::data::GroupChoice;
use crate::values::ColumnNames;
use crate::view_keys::view_keys;

impl Manifest {
    /// Refuses the first key that the user wrote and that `allowed` does not have.
    pub(crate) fn allow_only(&self, allowed: &Sections, why: &str, remedy: &str) -> Result<()> {
        let allowed = allowed.key_values();
        match self.entries.of_run().find(|e| !e.is_inherited && !allowed.contains_key(&e.key)) {
            Some(entry) => Err(Error::new(format!("{} {why}", entry.key), remedy).at(&entry.place)),
            None => Ok(()),
        }
    }

    /// All the checks of a manifest that is run.
    pub(crate) fn check_whole(&self) -> Result<()> {
        if self.is_experiment() {
            return self.check_is_association();
        }
        let Sections { association, reduced, ngpca, .. } = Sections::default();
        self.allow_only(
            &Sections { association, reduced, ngpca, ..self.sections.clone() },
            "is for pattern association",
            "remove it, or name a set as association.data; `nnksc associate` takes your own table",
        )?;
        self.check_sources()?;
        self.check_cutting()?;
        self.check_test_groups()?;
        if self.recordings.is_none() {
            let Sections { data, prepare, segment, .. } = Sections::default();
            let mut allowed = Sections { prepare, segment, ..self.sections.clone() };
            allowed.data.name = data.name;
            allowed.data.align = data.align;
            allowed.data.sensors = data.sensors;
            allowed.data.of_files.columns = data.of_files.columns;
            allowed.data.of_files.rows_per_frame = data.of_files.rows_per_frame;
            allowed.data.of_files.confidence = data.of_files.confidence;
            self.allow_only(
                &allowed,
                "cannot change an imported matrix",
                "remove it, or name the recordings under [data]",
            )?;
        }
        self.check_align()?;
        self.check_views()
    }

    pub(crate) fn check_is_association(&self) -> Result<()> {
        let Sections { association, reduced, ngpca, evaluate, .. } = self.sections.clone();
        let mut allowed = Sections { association, reduced, ngpca, ..Sections::default() };
        allowed.evaluate.repeats = evaluate.repeats;
        allowed.evaluate.seed = evaluate.seed;
        let remedy = "remove it; here σ is association.sigma, and q is association.components";
        self.allow_only(&allowed, "is for a study of motions", remedy)
    }

    fn check_sources(&self) -> Result<()> {
        for key in [Key::IMPORT_VALUES, Key::IMPORT_VARIABLE] {
            if let Some(place) = self.written_at(key).filter(|_| self.import.is_none()) {
                let remedy = "name the matrix as distance.import, or remove the key";
                return Err(
                    Error::new(format!("{key} is about an imported matrix"), remedy).at(place)
                );
            }
        }
        let data = &self.sections.data;
        let problem = match (data.path.is_set(), data.train.is_set(), data.test.is_set()) {
            (false, false, false) if self.import.is_some() => return Ok(()),
            (true, false, false) | (false, true, true) => return Ok(()),
            (false, false, false) => "no recordings are named",
            (true, _, _) => "data.path cannot stand beside data.train or data.test",
            (false, _, _) => "a fixed split needs both data.train and data.test",
        };
        let remedy = "under [data], write path = \"recordings/*.csv\", or else train and test";
        Err(Error::new(problem, remedy).at(self.place_of(&[Key::DATA_TRAIN, Key::DATA_TEST])))
    }

    fn check_align(&self) -> Result<()> {
        let reading = &self.input.reading;
        let names_sensor =
            reading.name.as_ref().is_some_and(|name| name.fields().contains(&NamePattern::SENSOR));
        if reading.align.is_none() || names_sensor || !reading.sensors.is_empty() {
            return Ok(());
        }
        let remedy =
            "write {sensor} in data.name where the files name theirs, or remove data.align";
        let error = Error::new("data.align joins sensors, and none are named", remedy);
        Err(error.at(self.place_of(&[Key::DATA_ALIGN])))
    }

    fn check_test_groups(&self) -> Result<()> {
        let (problem, remedy) = if self.test_groups.is_empty() {
            return Ok(());
        } else if self.sections.data.train.is_set() {
            (
                "evaluate.test_groups cannot stand beside data.train and data.test",
                "each fixes the split, so remove it, or list all the files as data.path",
            )
        } else if self.protocol.folds.is_some() {
            (
                "evaluate.test_groups fixes the split, which then has no folds",
                "remove it, or evaluate.folds",
            )
        } else if self.group == GroupChoice::Ignore {
            ("evaluate.test_groups needs groups, and data.group is false", "remove one of them")
        } else {
            return Ok(());
        };
        Err(Error::new(problem, remedy).at(self.place_of(&[Key::TEST_GROUPS])))
    }

    /// Refuses a key that this way of cutting would ignore.
    pub(crate) fn check_cutting(&self) -> Result<()> {
        let (segment, cutting) = (&self.sections.segment, self.input.segmenting.cutting);
        // by = "none" switches the whole section off.
        if cutting.is_none() && segment.by.is_set() {
            return Ok(());
        }
        let is_by = |method| cutting.is_some_and(|cutting| cutting.method == method);
        let falls_back = segment.otherwise.get().is_some_and(|otherwise| otherwise.0);
        let has_windows = is_by(Method::Windows) || is_by(Method::Cycles) && falls_back;
        let has_table = self.span_table.is_some();
        let require = |key: Key, is_met: bool, use_case: &str| match self.written_at(key) {
            Some(place) if !is_met => {
                let remedy = "remove it, or change segment.by";
                Err(Error::new(format!("{key} is for {use_case}"), remedy).at(place))
            }
            _ => Ok(()),
        };
        if segment.length.or_default().is_some() {
            let is_used = has_windows || is_by(Method::Changes);
            require(Key::SEGMENT_LENGTH, is_used, "by = \"window\" or \"changes\"")?;
        }
        if segment.step.or_default().is_some() {
            require(Key::SEGMENT_STEP, has_windows, "by = \"window\"")?;
        }
        if segment.period.or_default().is_some() {
            require(Key::SEGMENT_PERIOD, is_by(Method::Cycles), "by = \"cycles\"")?;
        }
        require(Key::SEGMENT_OTHERWISE, !falls_back || is_by(Method::Cycles), "by = \"cycles\"")?;
        if segment.columns.get().is_some_and(|ColumnNames(names)| !names.is_empty()) {
            require(Key::SEGMENT_COLUMNS, has_table, "a table")?;
        }
        require(Key::SEGMENT_UNLABELLED, cutting.is_some(), "takes that are cut")?;
        require(Key::SEGMENT_CLOCK, has_table, "a table")?;
        require(Key::SEGMENT_EVENTS, !has_table, "a study without segment.table")
    }

    pub(crate) fn check_views(&self) -> Result<()> {
        let names = self.sections.distance.view_names();
        for key in Key::OF_SINGLE_VIEW {
            if let Some(place) = self.written_at(key).filter(|_| !names.is_empty()) {
                let problem = format!("{key} asks for one view, and distance.views for others");
                return Err(Error::new(problem, "remove one of them").at(place));
            }
        }
        match self.written_at(Key::WEIGHTS) {
            Some(place) if self.sections.distance.view_weights().len() != names.len() => {
                let problem = "distance.weights needs one number for each of distance.views";
                Err(Error::new(problem, "list both, in one order").at(place))
            }
            _ => Ok(()),
        }
    }

    /// A preset or a default gives way to an imported file. What the user wrote must agree with
    /// the settings of the file's one view, if it states any.
    pub fn check_agrees_with_file(
        &self,
        its_view: Option<&BTreeMap<String, String>>,
        path: &Path,
    ) -> Result<()> {
        let (written_view, path) = (view_keys(self.estimator.single_view()), path.display());
        for key in Key::OF_SINGLE_VIEW {
            let Some(place) = self.written_at(key) else { continue };
            let written = &written_view[key.name()];
            let problem = match its_view.and_then(|settings| settings.get(key.name())) {
                Some(stored) if stored == written => continue,
                Some(stored) => format!("{key} is {written} here, but {stored} in {path}"),
                None => format!("{key} cannot change the distances in {path}"),
            };
            let remedy = format!("remove either {key} or distance.import");
            return Err(Error::new(problem, remedy).at(place));
        }
        Ok(())
    }
}
