//! Tells by their names which files are read, and which of them are one recording.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use nnksc_config::{Key, Manifest};
use nnksc_core::{Error, Result, count_of, some_of};
use nnksc_ingest::{NamePattern, composed, stem};
use rayon::prelude::*;

/// A file that is not read.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut {
    pub path: PathBuf,
    /// A clause that is the same for like files, such as "it does not match data.name".
    pub reason: String,
}

/// What a file's path says of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    /// The fields without the sensor. There are none where the path does not match.
    pub fields: Vec<(String, String)>,
    pub sensor: Option<String>,
    /// What the files of one recording have in common.
    recording: Vec<String>,
}

/// Reads files' names, for a study or for a model.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub(crate) manifest: &'a Manifest,
    /// The sensors that training settled. With none, they are those that the files have.
    sensors: &'a [String],
    /// Whether a file must match the pattern. A new file's name seldom has a label or a person.
    is_strict: bool,
}

impl<'a> Naming<'a> {
    pub fn of_study(manifest: &'a Manifest) -> Self {
        Self { manifest, sensors: &[], is_strict: true }
    }

    /// The naming of the test side of a fixed split, which has no say in the study's `sensors`.
    pub fn of_test_files(manifest: &'a Manifest, sensors: &'a [String]) -> Self {
        Self { manifest, sensors, is_strict: true }
    }

    /// The naming of the files that a model of these `sensors` is asked about.
    pub fn of_new_files(manifest: &'a Manifest, sensors: &'a [String]) -> Self {
        Self { manifest, sensors, is_strict: false }
    }

    pub(crate) fn pattern(&self) -> Option<&'a NamePattern> {
        self.manifest.input.reading.name.as_ref()
    }

    /// Whether each sensor has files of its own.
    pub fn has_sensor_field(&self) -> bool {
        self.pattern().is_some_and(|pattern| pattern.fields().contains(&NamePattern::SENSOR))
    }

    /// The files to read, and the others. The files of one recording stand together, in the order
    /// of their sensors' names. It is an error if none is left.
    pub fn select(&self, paths: Vec<PathBuf>) -> Result<(Vec<PathBuf>, Vec<LeftOut>)> {
        if self.pattern().is_none() || paths.is_empty() {
            return Ok((paths, Vec::new()));
        }
        let mut named = Vec::new();
        let mut left_out = Vec::new();
        for (name, path) in self.names(&paths).into_iter().zip(paths) {
            match name {
                Ok(name) => named.push((path, name)),
                Err(reason) => left_out.push(LeftOut { path, reason }),
            }
        }
        if named.is_empty() {
            return Err(self.none_matches(&left_out));
        } else if !self.has_sensor_field() {
            return Ok((named.into_iter().map(|(path, _)| path).collect(), left_out));
        }

        let found = named.iter().filter_map(|(_, name)| name.sensor.as_ref());
        let sensors: BTreeSet<_> = found.chain(self.sensors).collect();
        let unmatched = left_out.len();
        let mut kept = Vec::new();
        for files in self.by_recording(&named)? {
            let is_lacking = |&sensor: &&String| {
                files.iter().all(|(_, name)| name.sensor.as_ref() != Some(sensor))
            };
            let paths = files.iter().map(|(path, _)| path.clone());
            if files.len() == sensors.len() {
                kept.extend(paths);
            } else if let Some(lacking) = sensors.iter().copied().find(is_lacking) {
                let reason = format!("it has no partner of the sensor \"{lacking}\"");
                left_out.extend(paths.map(|path| LeftOut { path, reason: reason.clone() }));
            }
        }
        if kept.is_empty() {
            return Err(self.none_is_whole(&sensors, &left_out[unmatched]));
        }
        Ok((kept, left_out))
    }

    /// The name of each file, or the reason why it is not read.
    pub(crate) fn names<P: AsRef<Path> + Sync>(&self, paths: &[P]) -> Vec<Result<Name, String>> {
        let names: Vec<_> = paths.par_iter().map(|path| self.name(path.as_ref())).collect();
        let ([sensor], false) = (self.sensors, self.is_strict) else { return names };
        // A model of one sensor takes any file for it, unless the names show some to be of others.
        let is_any_named = names.iter().any(Result::is_ok);
        let plainly = |(name, path): (Result<Name, String>, &P)| match name {
            Ok(name) => Ok(Name { recording: vec![path.as_ref().display().to_string()], ..name }),
            Err(reason) if is_any_named && self.matched(path.as_ref()).is_some() => Err(reason),
            Err(_) => Ok(Name {
                fields: Vec::new(),
                sensor: Some(sensor.clone()),
                recording: vec![path.as_ref().display().to_string()],
            }),
        };
        if self.has_sensor_field() {
            names.into_iter().zip(paths).map(plainly).collect()
        } else {
            names
        }
    }

    fn name(&self, path: &Path) -> Result<Name, String> {
        let must_be_of_sensor = self.has_sensor_field() && !self.sensors.is_empty();
        let is_known = |sensor: &String| self.sensors.contains(sensor);
        match self.matched(path) {
            Some(name) if !must_be_of_sensor || name.sensor.as_ref().is_some_and(is_known) => {
                Ok(name)
            }
            _ if must_be_of_sensor && !self.is_strict => {
                self.by_sensor_alone(path).ok_or_else(|| {
                    format!("its name holds none of the model's sensors {}", some_of(self.sensors))
                })
            }
            Some(Name { sensor, .. }) => {
                Err(format!("no training file is of its sensor \"{}\"", sensor.unwrap_or_default()))
            }
            None if self.is_strict || self.has_sensor_field() => {
                Err("it does not match data.name".to_owned())
            }
            None => Ok(Name::default()),
        }
    }

    pub(crate) fn matched(&self, path: &Path) -> Option<Name> {
        let Some(pattern) = self.pattern() else { return Some(Name::default()) };
        let mut fields = pattern.fields_of(path)?;
        let sensor = fields.iter().position(|(field, _)| field == NamePattern::SENSOR);
        let sensor = sensor.map(|position| fields.remove(position)).map(|(_, value)| value);
        let recording = fields.iter().map(|(_, value)| value.clone()).collect();
        Some(Name { fields, sensor, recording })
    }

    /// Looks for a sensor's name in that of the file, then in its ending, and then in its folder's.
    fn by_sensor_alone(&self, path: &Path) -> Option<Name> {
        let path = std::path::absolute(path).ok()?;
        let text_of =
            |part: Option<&std::ffi::OsStr>| composed(&part.unwrap_or_default().to_string_lossy());
        let names = [stem(&path), text_of(path.extension()), text_of(path.parent()?.file_name())];
        let sensor = names.iter().find_map(|name| self.sensor_in(name))?;
        let [file, _, folder] = names.map(|name| without_sensor(&name, sensor));
        let above = path.parent()?.parent().unwrap_or(Path::new("")).display();
        let recording = vec![format!("{above}/{folder}/{file}")];
        Some(Name { fields: Vec::new(), sensor: Some(sensor.clone()), recording })
    }

    /// A whole word counts before a part of one, and then the last and the longest.
    fn sensor_in(&self, name: &str) -> Option<&'a String> {
        let found = self.sensors.iter().filter_map(|sensor| {
            let (is_word, start) = find_sensor(name, sensor)?;
            Some((is_word, start + sensor.len(), sensor.len(), sensor))
        });
        found.max().map(|(.., sensor)| sensor)
    }

    /// The files of each recording, in the order of their sensors.
    fn by_recording<'n>(
        &self,
        named: &'n [(PathBuf, Name)],
    ) -> Result<Vec<Vec<&'n (PathBuf, Name)>>> {
        let mut positions = HashMap::new();
        let mut recordings = Vec::<Vec<_>>::new();
        for file @ (_, name) in named {
            let position = *positions.entry(&name.recording).or_insert(recordings.len());
            if position == recordings.len() {
                recordings.push(Vec::new());
            }
            recordings[position].push(file);
        }
        for files in &mut recordings {
            files.sort_by_key(|(_, name)| &name.sensor);
            for ((first, name), (second, other)) in files.iter().zip(&files[1..]) {
                if name.sensor == other.sensor {
                    let problem = format!(
                        "{} and {} are both the sensor \"{}\" of one recording",
                        first.display(),
                        second.display(),
                        name.sensor.as_deref().unwrap_or_default()
                    );
                    let remedy = "put a field such as {take} in data.name where their paths differ, or remove one";
                    return Err(self.error(problem, remedy));
                }
            }
        }
        Ok(recordings)
    }

    fn none_matches(&self, left_out: &[LeftOut]) -> Error {
        let LeftOut { path, reason } = &left_out[0];
        if !self.sensors.is_empty() {
            return Error::new(reason, self.remedy_for_partners()).in_file(path);
        }
        let problem = format!(
            "\"{}\" matches no file of {}, such as {}",
            self.pattern().map_or("", NamePattern::as_str),
            left_out.len(),
            path.display()
        );
        let remedy = "write data.name as the end of such a path, with {field} or * for each part that varies";
        self.error(problem, remedy)
    }

    fn none_is_whole(&self, sensors: &BTreeSet<&String>, example: &LeftOut) -> Error {
        let problem = format!(
            "no recording has a file for each of the {} {}; as for {}, {}",
            count_of(sensors.len(), "sensor"),
            some_of(sensors),
            example.path.display(),
            example.reason
        );
        self.error(problem, &self.remedy_for_partners())
    }

    /// Says how files must be named to be joined.
    pub fn remedy_for_partners(&self) -> String {
        if self.is_strict {
            return "the files of one recording must agree in every field of data.name but {sensor}, \
                    so write * for a part that differs between them"
                .to_owned();
        }
        let examples = self.sensors.iter().map(|sensor| format!("new_{sensor}"));
        format!(
            "give a file for each sensor, with names that otherwise agree, such as {}; or say how they are named with --set data.name",
            some_of(examples)
        )
    }

    fn error(&self, problem: String, remedy: &str) -> Error {
        Error::new(problem, remedy).at(self.manifest.place_of(&[Key::DATA_NAME]))
    }

    /// The id of the recording that a file is part of: its `name` without the sensor.
    pub(crate) fn id(&self, path: &Path, name: &str, sensor: &str) -> String {
        let pattern = self.pattern().filter(|_| {
            self.matched(path).is_some_and(|matched| matched.sensor.as_deref() == Some(sensor))
        });
        let id = pattern.and_then(|pattern| pattern.name_without(NamePattern::SENSOR, path, name));
        let id = id.unwrap_or_else(|| without_sensor(name, sensor));
        if id.is_empty() { name.to_owned() } else { id }
    }
}

impl Name {
    /// Whether two files are of one recording.
    pub fn is_partner_of(&self, other: &Self) -> bool {
        self.recording == other.recording && self.sensor < other.sensor
    }
}

/// Where a name last holds a sensor's in any case, and whether it stands there as a whole word.
fn find_sensor(name: &str, sensor: &str) -> Option<(bool, usize)> {
    let name = name.to_ascii_lowercase();
    let sensor = sensor.to_ascii_lowercase();
    let is_word = |start: usize| {
        !name[..start].ends_with(char::is_alphanumeric)
            && !name[start + sensor.len()..].starts_with(char::is_alphanumeric)
    };
    name.match_indices(&sensor).map(|(start, _)| (is_word(start), start)).max()
}

fn without_sensor(name: &str, sensor: &str) -> String {
    match find_sensor(name, sensor) {
        Some((_, start)) => NamePattern::cut_out(name, start..start + sensor.len()),
        None => name.to_owned(),
    }
}
