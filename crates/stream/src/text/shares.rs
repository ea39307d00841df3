//! Decides what a stream's columns are, by its header or else as in the model's training files.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};
use nnksc_config::{Key, Manifest};
use nnksc_core::{Channel, Error, Recording, Result, count_of, some_of};
use nnksc_ingest::{Options, RowLayout, read_head};
use nnksc_segment::Standard;
use nnksc_study::files::options_of;
use nnksc_tables::names::REST_OF_COLUMNS;

use super::head::Head;

const NAME_THEM: &str = "send a header first, or name the columns with --set data.columns; \
                         `nnksc inspect MODEL` lists the model's channels";

/// Some neighbouring columns that are read as one table: all of them, or those of one sensor.
pub(super) struct Share {
    pub columns: Range<usize>,
    pub layout: RowLayout,
    /// The sensor whose name is put before those of its channels.
    pub sensor: Option<String>,
    /// The rate of files that state none.
    pub unstated_rate: Option<f64>,
}

impl Share {
    fn read(
        head: &Head,
        columns: Range<usize>,
        options: &Options,
        sensor: Option<&String>,
    ) -> Result<Self> {
        let text = head.text(&columns, options.rows_per_frame.unwrap_or(1).max(1));
        let layout = read_head(&text, options)?;
        let mut all_columns = layout.channels.iter().chain(&layout.others);
        if all_columns.any(|column| column.position >= columns.len()) {
            let problem = "it is not clear what separates the columns";
            return Err(Error::new(problem, "separate them by commas, semicolons, tabs or spaces"));
        }
        let is_named = |sensor: &str| {
            layout.channels.iter().any(|column| column.name().starts_with(&format!("{sensor}.")))
        };
        let sensor = sensor.filter(|sensor| !is_named(sensor)).cloned();
        Ok(Self { columns, layout, sensor, unstated_rate: options.rate })
    }

    /// The rows have all the stream's columns.
    pub fn recording(&mut self, rows: ArrayView2<f64>) -> Recording {
        let mut recording = self.layout.recording(rows.slice(s![.., self.columns.clone()]));
        self.sensor.iter().for_each(|sensor| recording.put_under_sensor(sensor));
        recording
    }

    /// How many of the model's channels it has by their very names.
    fn known_channels(&mut self, standard: &Standard) -> usize {
        let blank = Array2::zeros((self.layout.rows_per_frame, self.columns.end));
        let channels = self.recording(blank.view()).channels;
        let is_present = |known: &&Channel| {
            channels
                .iter()
                .any(|channel| [&channel.name, channel.bare_name()].contains(&&*known.name))
        };
        standard.channels.iter().filter(is_present).count()
    }
}

pub(super) fn find(head: &Head, manifest: &Manifest, standard: &Standard) -> Result<Vec<Share>> {
    let are_named_by_user = manifest.written_at(Key::DATA_COLUMNS).is_some();
    let has_header = !head.header.is_empty();
    let mut shares = match &standard.sensors[..] {
        [_, _, ..] if !has_header && !are_named_by_user => of_sensors(head, manifest, standard)?,
        sensors => {
            let sensor = sensors.first().filter(|_| sensors.len() == 1);
            let of_sensor = sensor.filter(|_| !are_named_by_user).map(String::as_str);
            let options = options_of(manifest, of_sensor);
            vec![of_all_columns(head, options, sensor, standard, has_header && !are_named_by_user)?]
        }
    };
    let knows_none = shares.iter_mut().all(|share| share.known_channels(standard) == 0);
    if knows_none && !has_header && manifest.input.reading.options.columns.is_empty() {
        let names = some_of(standard.channels.iter().map(|channel| &channel.name));
        let problem = format!("it has no header to say which columns are the model's {names}");
        return Err(Error::new(problem, NAME_THEM));
    }
    Ok(shares)
}

/// The names that training gave to the columns hold, unless `may_go_by_header` and that names more
/// of the model's channels.
fn of_all_columns(
    head: &Head,
    options: &Options,
    sensor: Option<&String>,
    standard: &Standard,
    may_go_by_header: bool,
) -> Result<Share> {
    let read = |options: &Options| Share::read(head, 0..head.shape.width(), options, sensor);
    let mut as_in_training = read(options);
    let plain = Options { columns: Vec::new(), rows_per_frame: None, ..options.clone() };
    if may_go_by_header
        && plain != *options
        && let Ok(mut by_header) = read(&plain)
    {
        let known = as_in_training.as_mut().map_or(0, |share| share.known_channels(standard));
        if by_header.known_channels(standard) > known {
            return Ok(by_header);
        }
    }
    as_in_training
}

/// A line has a row of each sensor's file, side by side, in the order of the sensors' names.
fn of_sensors(head: &Head, manifest: &Manifest, standard: &Standard) -> Result<Vec<Share>> {
    let mut channels = standard.channels.clone();
    standard.mark_sensors(&mut channels);
    let width_of = |sensor: &String| {
        let Options { columns, rows_per_frame, .. } = options_of(manifest, Some(sensor));
        let is_of_sensor = |channel: &&Channel| channel.sensor.as_deref() == Some(sensor);
        match columns.last() {
            _ if rows_per_frame.is_some_and(|rows| rows > 1) => Some(usize::MAX),
            Some(last) => (last != REST_OF_COLUMNS).then_some(columns.len()),
            None => Some(channels.iter().filter(is_of_sensor).count()).filter(|&count| count > 0),
        }
    };
    let widths = Vec::from_iter(standard.sensors.iter().map(width_of));
    let width = head.shape.width();
    let rest = widths.iter().flatten().try_fold(width, |rest, &share| rest.checked_sub(share));
    let rest = match (rest, widths.iter().filter(|share| share.is_none()).count()) {
        (Some(rest @ 0), 0) | (Some(rest @ 1..), 1) => rest,
        _ => {
            let problem = format!(
                "it has no header, and nothing says which of its {} are of the sensors {}",
                count_of(width, "column"),
                some_of(&standard.sensors)
            );
            return Err(Error::new(problem, NAME_THEM));
        }
    };
    let mut end = 0;
    let shares = standard.sensors.iter().zip(widths).map(|(sensor, width)| {
        let columns = end..end + width.unwrap_or(rest);
        end = columns.end;
        Share::read(head, columns, options_of(manifest, Some(sensor)), Some(sensor))
    });
    shares.collect()
}
