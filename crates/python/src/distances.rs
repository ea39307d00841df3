//! DTW on Python's arrays: matrices of distances, and the search of long takes.

use ndarray::ArrayView2;
use nnksc_config::Manifest;
use nnksc_core::{
    Channel, DistanceRows, Error, Progress, Recording, Result, Silent, count_of, some_of,
};
use nnksc_dtw::{Level, Occurrence};
use nnksc_estimator::View;
use nnksc_segment::Treatment;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

use crate::cases::{Case, each_case};
use crate::settings::parameter;
use crate::work::{detached, raised};

/// The DTW distances d, not d², from each case of X to each of Y, or among those of X.
///
/// X is (cases, channels, frames), (cases, frames), or a list of (channels, frames). A DataFrame in
/// a list is frames × named channels. By default this
/// is plain DTW: one path for all channels, no band, and no normalising. `radius` is in frames, or a
/// share such as "10%". `warping`, `normalize` and `precision` take what the manifest's `distance` keys do.
#[pyfunction]
#[pyo3(signature = (X, Y=None, *, radius=None, warping=None, normalize=None, precision=None, threads=None))]
#[expect(non_snake_case, reason = "scikit-learn's names")]
pub fn dtw_matrix<'py>(
    X: &Bound<'py, PyAny>,
    Y: Option<&Bound<'py, PyAny>>,
    radius: Option<&Bound<'py, PyAny>>,
    warping: Option<&Bound<'py, PyAny>>,
    normalize: Option<&Bound<'py, PyAny>>,
    precision: Option<&Bound<'py, PyAny>>,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let view = view_of([
        ("radius", radius),
        ("warping", warping),
        ("normalize", normalize),
        ("precision", precision),
    ])?;

    let mut packed = Packed::default();
    packed.add("X", X)?;
    if let Some(columns) = Y {
        packed.first_column = Some(packed.frames.len());
        packed.add("Y", columns)?;
    }

    let distances = match nnksc_dtw::is_quick(packed.cells(), packed.channels) {
        true => packed.distances(view, &Silent).map_err(raised)?,
        false => detached(X.py(), threads, move |watcher| packed.distances(view, watcher))?,
    };
    Ok(distances.into_array().into_pyarray(X.py()))
}

/// The position of each match's take, the ends of its frames, and its distance.
#[pyfunction]
pub fn dtw_search(
    query: &Bound<PyAny>,
    takes: &Bound<PyAny>,
    top: usize,
    threads: Option<usize>,
) -> PyResult<Vec<(usize, usize, usize, f64)>> {
    let mut packed = Packed::default();
    packed.add("query", query)?;
    if packed.frames.len() != 1 {
        return Err(raised(
            Error::new("it is not one case", "give (channels, frames)").at("query"),
        ));
    }
    packed.first_column = Some(1);
    packed.add("takes", takes)?;

    let found = match nnksc_dtw::is_quick(packed.cells(), packed.channels) {
        true => packed.occurrences(top, &Silent).map_err(raised)?,
        false => detached(query.py(), threads, move |watcher| packed.occurrences(top, watcher))?,
    };
    let fields =
        |Occurrence { take, frames, distance }| (take, frames.start, frames.end, distance.0);
    Ok(found.into_iter().map(fields).collect())
}

fn view_of(options: [(&str, Option<&Bound<PyAny>>); 4]) -> PyResult<View> {
    let given =
        options.into_iter().filter_map(|(name, value)| Some(parameter(name, &value?.to_string())));
    let overrides = given.collect::<PyResult<Vec<_>>>()?;
    // Resolving the settings takes longer than comparing a short pair.
    if overrides.is_empty() {
        return Ok(View::default());
    }
    Ok(Manifest::of_overrides(&overrides).map_err(raised)?.estimator.single_view())
}

/// Series end to end, as a short one takes longer to allocate than to compare.
#[derive(Default)]
struct Packed {
    values: Vec<f64>,
    /// The length of each series.
    frames: Vec<usize>,
    channels: usize,
    /// The columns of the first data frame among the cases.
    columns: Option<Vec<String>>,
    /// The series before this one are rows, and the rest are columns. Without it, each is both.
    first_column: Option<usize>,
}

impl Packed {
    fn add(&mut self, name: &str, cases: &Bound<PyAny>) -> PyResult<()> {
        let before = self.frames.len();
        each_case(name, cases, |case| {
            let position = self.frames.len() - before;
            self.push(case).map_err(|error| raised(error.at(format_args!("{name}[{position}]"))))
        })
    }

    fn push(&mut self, case: Case) -> Result<()> {
        let start = self.values.len();
        let (frames, channels) = match case {
            Case::Array(array) => {
                array.append_to(&mut self.values);
                (array.frames, array.channels)
            }
            Case::Recording(recording) => {
                self.values.extend(&recording.values);
                recording.values.dim()
            }
            Case::Frame(mut frame) => {
                self.match_columns(&mut frame)?;
                self.values.extend(&frame.values);
                frame.values.dim()
            }
        };
        if !self.frames.is_empty() && channels != self.channels {
            let count = count_of(channels, "channel");
            return Err(Error::new(
                format!("it has {count}, and the first case has {}", self.channels),
                "give each case as (channels, frames)",
            ));
        }
        self.channels = channels;
        self.frames.push(frames);
        nnksc_ingest::check_whole(&self.view(start, frames))
    }

    /// Puts a data frame's columns in the order that the first one has.
    fn match_columns(&mut self, frame: &mut Recording) -> Result<()> {
        let columns = 0..frame.channels.len();
        frame.select(&Vec::from_iter(columns.filter(|&column| !frame.channels[column].is_aside)));
        let first = self.columns.get_or_insert_with(|| frame.names().map(String::from).collect());
        let position = |name: &String| frame.names().position(|found| found == name);
        let order: Option<Vec<_>> = first.iter().map(position).collect();
        let Some(order) = order.filter(|order| order.len() == frame.channels.len()) else {
            let (these, those) = (some_of(frame.names()), some_of(&*first));
            let problem = format!("its columns are {these}, and the first case's are {those}");
            return Err(Error::new(problem, "give every data frame the same columns"));
        };
        frame.select(&order);
        Ok(())
    }

    fn view(&self, start: usize, frames: usize) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((frames, self.channels), &self.values[start..])
            .expect("it has that shape")
    }

    fn views(&self) -> impl Iterator<Item = ArrayView2<'_, f64>> {
        let mut end = 0;
        self.frames.iter().map(move |&frames| {
            let start = end;
            end += frames * self.channels;
            self.view(start, frames)
        })
    }

    /// The lengths of the rows' series, and of the columns'.
    fn sides(&self) -> (&[usize], &[usize]) {
        match self.first_column {
            Some(first) => self.frames.split_at(first),
            None => (&self.frames, &self.frames),
        }
    }

    /// How many pairs of frames there are to compare.
    fn cells(&self) -> u64 {
        let total = |frames: &[usize]| frames.iter().sum::<usize>() as u64;
        let (rows, columns) = self.sides();
        total(rows).saturating_mul(total(columns))
    }

    /// Where the first series occurs in the others.
    fn occurrences(&self, top: usize, progress: &dyn Progress) -> Result<Vec<Occurrence>> {
        let series: Vec<_> = self.views().collect();
        nnksc_dtw::occurrences(series[0], &series[1..], top, Level::fastest(), progress)
    }

    fn distances(&self, view: View, progress: &dyn Progress) -> Result<DistanceRows> {
        let (rows, columns) = self.sides();
        nnksc_pipeline::check_matrix_fits(rows.len(), columns.len())?;
        let treated: Vec<_>;
        let series: Vec<_> = if view.treatment == Treatment::default() {
            self.views().collect()
        } else {
            let channels = vec![Channel::default(); self.channels];
            treated = self.views().map(|values| view.treatment.apply(values, &channels)).collect();
            treated.iter().map(|series| series.view()).collect()
        };
        nnksc_dtw::matrix(&series, self.first_column, view.dtw, Level::fastest(), progress)
    }
}
