//! Looks at a user's folder: which files are the recordings of one study, and which are its tables.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use nnksc_config::{LabelChoice, Manifest};
use nnksc_core::{Error, Result, Silent};
use nnksc_ingest::{
    Entry, FoundFiles, NamePattern, Options, SourceFile, array_shape, composed, read_each_with,
    read_file, search_files,
};
use nnksc_names::{Known, Layout, NamedFile, UNLIKE};
use nnksc_study::files::open_skeleton;
use nnksc_tables::people::names_a_person;
use rayon::prelude::*;

use crate::axes::{self, Axes};
use crate::families::families;
use crate::paths::common_ancestor;
use crate::tables::{MAX_TABLES, Tables};

pub(crate) struct Survey {
    /// The largest set of files with one format and one set of channels, or such a set for each
    /// sensor. There is at least one.
    pub files: Vec<StudyFile>,
    /// For each recording, the position of each sensor's file. It is empty without sensors.
    pub joined: Vec<BTreeMap<String, usize>>,
    /// What the names show. There is none where the user has given their pattern.
    pub layout: Option<Layout>,
    pub given_name: Option<NamePattern>,
    /// What the recordings themselves, or the user's keys, say.
    pub known: Known,
    pub tables: Tables,
    /// Every other file, with the reason why it is left out.
    pub left_out: Vec<(PathBuf, String)>,
}

/// A file that could be read.
pub(crate) struct StudyFile {
    pub path: PathBuf,
    /// Its recordings, of which there is at least one.
    pub entries: Vec<Entry>,
    pub axes: Option<Axes>,
    pub sensor: Option<String>,
}

impl Survey {
    /// `settings` say how the files are read.
    pub fn of(path: &Path, settings: &Manifest) -> Result<Self> {
        let pattern = path.to_string_lossy().into_owned();
        let FoundFiles { files: paths, passed_over } =
            search_files(Path::new(""), &[pattern], &[])?;
        let mut sources = SourceFile::open_all(&paths)?;
        let tables = Tables::take_from(&mut sources, path);
        let (files, faults) = read(sources, settings);
        if files.is_empty() {
            let first_fault = faults.into_iter().next().map(|(_, error)| error);
            let only_tables =
                Error::new("it holds tables, but no recording", "name the recordings' folder");
            return Err(first_fault.unwrap_or(only_tables.in_file(path)));
        }
        let left_out = faults.into_iter().map(|(file, error)| (file, error.problem)).collect();
        let mut survey = Self {
            files,
            joined: Vec::new(),
            layout: None,
            given_name: settings.input.reading.name.clone(),
            known: Known::default(),
            tables,
            left_out,
        };
        match &settings.input.reading.name {
            Some(pattern) => survey.follow(pattern),
            None => survey.study_names(),
        }
        survey.known = survey.known_from_files(settings);
        survey.settle_tables();
        let passed_over = passed_over.into_iter().map(|file| (file.path, file.reason.to_owned()));
        survey.left_out.extend(passed_over);
        survey.left_out.sort();
        Ok(survey)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().flat_map(|file| &file.entries)
    }

    /// Without sensors, all files are under `None`.
    pub fn files_by_sensor(&self) -> BTreeMap<Option<&str>, Vec<&StudyFile>> {
        let mut by_sensor = BTreeMap::<_, Vec<_>>::new();
        // Where there are sensors, a file with none does not fit the pattern.
        for file in self.files.iter().filter(|file| file.sensor.is_some() || self.joined.is_empty())
        {
            by_sensor.entry(file.sensor.as_deref()).or_default().push(file);
        }
        by_sensor
    }

    pub fn entries_by_sensor(&self) -> Vec<(Option<&str>, Vec<&Entry>)> {
        let sensors = self.files_by_sensor().into_iter();
        sensors
            .map(|(sensor, files)| (sensor, files.iter().flat_map(|file| &file.entries).collect()))
            .collect()
    }

    fn families(&self) -> Vec<usize> {
        let files = self.files.iter().map(|file| (file.path.as_path(), file.entries.as_slice()));
        families(&Vec::from_iter(files))
    }

    /// `reasons` has an item for each file, which is `None` for one that stays.
    fn leave_out(&mut self, reasons: Vec<Option<String>>) {
        for (file, reason) in std::mem::take(&mut self.files).into_iter().zip(reasons) {
            match reason {
                Some(reason) => self.left_out.push((file.path, reason)),
                None => self.files.push(file),
            }
        }
    }

    /// Keeps the files that the names show to be one study, and notes their sensors.
    fn study_names(&mut self) {
        let folders: Vec<_> = self.files.iter().map(|file| file.path.with_file_name("")).collect();
        let common = common_ancestor(&folders);
        let name_of = |file: &StudyFile| {
            let below = file.path.strip_prefix(common).unwrap_or(&file.path);
            composed(&below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let named = self.files.iter().zip(self.families()).map(|(file, family)| NamedFile {
            name: name_of(file),
            family,
            frames: file.entries[0].recording.frames(),
        });
        let layout = Layout::of(named.collect());
        let reasons: HashMap<_, _> = layout.left_out.iter().cloned().collect();
        self.leave_out(
            self.files.iter().map(|file| reasons.get(&name_of(file)).cloned()).collect(),
        );

        let positions: HashMap<_, _> = self.files.iter().map(name_of).zip(0..).collect();
        for names in layout.joined() {
            let files = names.into_iter().map(|(sensor, name)| (sensor, positions[&name]));
            self.joined.push(files.collect());
        }
        for (sensor, &file) in self.joined.iter().flatten() {
            self.files[file].sensor = Some(sensor.clone());
        }
        self.layout = Some(layout);
    }

    /// Notes the sensors that the user's pattern gives. Without any, it keeps the largest family.
    fn follow(&mut self, pattern: &NamePattern) {
        let mut recordings = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (position, file) in self.files.iter_mut().enumerate() {
            let mut fields = pattern.fields_of(&file.path).unwrap_or_default();
            let sensor = fields.extract_if(.., |(name, _)| name == NamePattern::SENSOR).next();
            if let Some((_, sensor)) = sensor {
                recordings.entry(fields).or_default().insert(sensor.clone(), position);
                file.sensor = Some(sensor);
            }
        }
        self.joined = recordings.into_values().collect();
        if self.joined.is_empty() {
            let reason = |family: usize| (family > 0).then(|| UNLIKE.to_owned());
            self.leave_out(self.families().into_iter().map(reason).collect());
        }
    }

    fn known_from_files(&self, settings: &Manifest) -> Known {
        let has_labels =
            |entry: &Entry| entry.recording.label.is_some() || !entry.origin.stretches.is_empty();
        let names_person = |column: &String| names_a_person(column);
        let is_told = settings.labels == LabelChoice::Ignore
            || settings.label_table().is_some()
            || settings.span_table.is_some();
        Known {
            labels: is_told || self.entries().any(has_labels),
            people: self.entries().any(|entry| entry.origin.other_columns.iter().any(names_person)),
        }
    }

    /// A table of spans with no header shows by the fields that it shares with the files' names.
    fn settle_tables(&mut self) {
        let known = Known { labels: true, people: false };
        let found = self.layout.as_ref().and_then(|layout| layout.naming(known, true).pattern);
        let found = found.and_then(|pattern| NamePattern::parse(&pattern).ok());
        let pattern = self.given_name.clone().or(found);
        let others = self.left_out.iter().filter(|_| self.left_out.len() <= MAX_TABLES);
        let others: Vec<_> = others.filter_map(|(path, _)| SourceFile::open(path).ok()).collect();

        // One sensor's entries are lent out as a list, and then go back to their files.
        let sensor = self.files.iter().find_map(|file| file.sensor.clone());
        let mut entries = Vec::new();
        let files = self.files.iter_mut().enumerate();
        for (position, file) in files.filter(|(_, file)| file.sensor == sensor) {
            let fields = pattern.as_ref().and_then(|pattern| pattern.fields_of(&file.path));
            let mut fields = fields.unwrap_or_default();
            fields.retain(|(name, _)| name != NamePattern::SENSOR);
            for mut entry in file.entries.drain(..) {
                let id = &entry.recording.id;
                let joined_id = pattern
                    .as_ref()
                    .and_then(|pattern| pattern.name_without(NamePattern::SENSOR, &file.path, id));
                entry.recording.id = joined_id.unwrap_or(entry.recording.id);
                entry.origin.file = position;
                entry.origin.fields.clone_from(&fields);
                entries.push(entry);
            }
        }
        self.tables.settle(&others, &entries);
        entries.into_iter().for_each(|entry| self.files[entry.origin.file].entries.push(entry));

        let tables = &self.tables;
        self.left_out
            .retain(|(path, _)| tables.of_segments.iter().all(|table| table.path != *path));
        let with_reason = |paths: &[PathBuf], reason: &str| {
            Vec::from_iter(paths.iter().map(|path| (path.clone(), reason.to_owned())))
        };
        self.left_out.extend(with_reason(&tables.sidecars, "it describes recordings, and is none"));
        self.left_out
            .extend(with_reason(&tables.unread, "it is no table of labels or spans that is read"));
    }
}

/// The files that can be read, and the fault of each other one.
fn read(opened: Vec<SourceFile>, settings: &Manifest) -> (Vec<StudyFile>, Vec<(PathBuf, Error)>) {
    let reading = &settings.input.reading;
    let mut sources = Vec::new();
    let mut faults = Vec::new();
    let mut options = Vec::new();
    for mut file in opened {
        let fields = reading.name.as_ref().map(|pattern| pattern.fields_of(&file.path));
        if fields == Some(None) {
            let error = Error::new("its name does not match data.name", "correct the pattern");
            faults.push((file.path.clone(), error.in_file(&file.path)));
        } else if let Err(error) = open_skeleton(&mut file, settings) {
            faults.push((file.path, error));
        } else {
            let fields = fields.flatten().unwrap_or_default();
            let is_its_sensor = |sensor: &String| {
                fields.contains(&(NamePattern::SENSOR.to_owned(), sensor.clone()))
            };
            let of_sensor = reading.sensors.iter().find(|(sensor, _)| is_its_sensor(sensor));
            options.push(of_sensor.map_or(&reading.options, |(_, options)| options).clone());
            sources.push(file);
        }
    }
    let all_axes = axes_of(&sources, &options);
    for (options, axes) in options.iter_mut().zip(&all_axes) {
        options.axes.extend(axes.iter().flat_map(Axes::kinds));
    }
    let readings = read_each_with(&sources, |file| &options[file], &Silent);
    let mut files = Vec::new();
    for ((SourceFile { path, .. }, axes), reading) in
        sources.into_iter().zip(all_axes).zip(readings)
    {
        match reading {
            Ok(entries) => files.push(StudyFile { path, entries, axes, sensor: None }),
            Err(error) => faults.push((path, error)),
        }
    }
    (files, faults)
}

fn axes_of(sources: &[SourceFile], options: &[Options]) -> Vec<Option<Axes>> {
    let shape_of = |(file, options): (&SourceFile, &Options)| {
        if options.axes.is_empty() { array_shape(file, options) } else { None }
    };
    let shapes: Vec<_> = sources.par_iter().zip(options).map(shape_of).collect();
    // An array with a label for each of its parts holds many recordings.
    let is_archive = shapes.iter().position(Option::is_some).is_some_and(|file| {
        let entries = read_file(&sources[file], &options[file]).unwrap_or_default();
        entries.iter().any(|entry| entry.recording.label != entries[0].recording.label)
    });
    if is_archive { vec![None; sources.len()] } else { axes::of_shapes(&shapes) }
}
