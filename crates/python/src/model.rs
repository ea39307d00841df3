//! A sparse model of motions. Atoms, classes and frames count from 0 here.

use std::path::PathBuf;
use std::sync::Arc;

use ndarray::{Array1, Array2};
use nnksc_model::{Explanation, Inference};
use nnksc_pipeline::{Cases, Judge, Lesson, ModelSummary, Options, SavedModel, USUAL_REFUSAL};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

use crate::arrays;
use crate::work::{detached, overrides};

#[pyclass(frozen, module = "nnksc._native")]
pub struct Model(Arc<SavedModel>);

/// X, and whether it holds distances.
type Given<'py> = (Bound<'py, PyAny>, bool);

fn cases((given, are_distances): Given) -> PyResult<Cases> {
    let given = &given;
    if are_distances {
        return arrays::matrix(given).map(Cases::Distances);
    }
    let mut all = Vec::new();
    arrays::each_case("X", given, |case| {
        all.push(match case {
            arrays::Case::Array(own) => {
                nnksc_ingest::unnamed(all.len().to_string(), own.to_array())
            }
            arrays::Case::Recording(own) => own.0.clone(),
        });
        Ok(())
    })?;
    Ok(Cases::Recordings(all))
}

fn dense<'a>(
    rows: impl ExactSizeIterator<Item = &'a Vec<(usize, f64)>>,
    width: usize,
) -> Array2<f64> {
    let mut values = Array2::zeros((rows.len(), width));
    rows.enumerate()
        .for_each(|(row, own)| own.iter().for_each(|&(at, weight)| values[[row, at]] = weight));
    values
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(
        given: Given,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
        settings: Vec<String>,
        artifacts: Option<PathBuf>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (py, overrides) = (given.0.py(), overrides(&settings)?);
        let lesson = Lesson { cases: cases(given)?, labels, groups };
        let scratch = artifacts.is_none().then(tempfile::tempdir).transpose()?;
        let fitted = detached(py, threads, move |watcher| {
            let folder =
                artifacts.or(scratch.as_ref().map(|own| own.path().to_owned())).unwrap_or_default();
            SavedModel::fit(lesson, &overrides, &Options::new(folder), watcher)
        });
        fitted.map(|own| Self(own.into()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, Some(1), move |_| SavedModel::read(&path)).map(|own| Self(own.into()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let saved = Arc::clone(&self.0);
        detached(py, Some(1), move |_| saved.save(&path))
    }

    /// As JSON.
    fn summary(&self) -> String {
        serde_json::to_string(&ModelSummary::of(&self.0)).expect("it has text keys")
    }

    /// Empty without labels, as are the atoms'.
    fn classes(&self) -> &[String] {
        self.0.model.labels.as_ref().map_or(&[], |own| own.names())
    }

    fn atom_classes(&self) -> Vec<usize> {
        self.0.model.labels.iter().flat_map(|own| self.0.model.dictionary.classes(own)).collect()
    }

    /// Atoms × references.
    fn atoms<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        dense(self.0.model.dictionary.atoms.iter(), self.0.ids.len()).into_pyarray(py)
    }

    fn prototypes<'py>(
        &self,
        py: Python<'py>,
        threads: Option<usize>,
    ) -> PyResult<Option<Vec<Bound<'py, PyArray2<f64>>>>> {
        let saved = Arc::clone(&self.0);
        let all = detached(py, threads, move |_| {
            let (judge, atoms) = (Judge::new(&saved), 0..saved.model.dictionary.atoms.len());
            Ok(atoms
                .into_par_iter()
                .map(|atom| Some(judge.prototype(atom)?.values.t().to_owned()))
                .collect::<Option<Vec<_>>>())
        })?;
        Ok(all.map(|all| all.into_iter().map(|own| own.into_pyarray(py)).collect()))
    }

    /// Only with `explains` are the cases judged, and compared with the prototypes.
    fn ask<'py>(
        &self,
        given: Given<'py>,
        explains: bool,
        refuse: Option<f64>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, cases, saved) = (given.0.py(), cases(given)?, Arc::clone(&self.0));
        let (readings, findings) = detached(py, threads, move |watcher| {
            let (asked, judge) = (saved.ask(cases, watcher)?, explains.then(|| Judge::new(&saved)));
            let findings = asked.par_iter().filter_map(|(values, reading)| {
                let judge = judge.as_ref()?;
                Some((
                    judge.doubt(values.view(), reading, refuse.unwrap_or(USUAL_REFUSAL)),
                    judge.explain(values.view(), reading),
                ))
            });
            let findings: Vec<_> = findings.collect();
            Ok((Vec::from_iter(asked.into_iter().map(|own| own.1)), findings))
        })?;
        let (found, model) = (PyDict::new(py), &self.0.model);
        let each = |figure: fn(&Inference) -> f64| {
            Array1::from_iter(readings.iter().map(figure)).into_pyarray(py)
        };
        found.set_item(
            "codes",
            dense(readings.iter().map(|own| &own.code.weights), model.dictionary.atoms.len())
                .into_pyarray(py),
        )?;
        found.set_item("residuals", each(|own| own.code.residual))?;
        found.set_item("novelties", each(|own| own.novelty))?;
        found.set_item("margins", each(|own| own.margin.unwrap_or(f64::NAN)))?;
        found.set_item(
            "classes",
            readings.iter().map(|own| own.class).collect::<Option<Vec<_>>>(),
        )?;
        found.set_item("shares", model.class_shares(&readings).into_pyarray(py))?;
        let (unknown, explanations): (Vec<_>, Vec<_>) = findings.into_iter().unzip();
        let differences = explanations.into_iter().map(|own| {
            own.map(|Explanation { path, channels, phases }| {
                let path = Array2::from_shape_fn((path.len(), 2), |(at, side)| {
                    [path[at].0, path[at].1][side] as i64
                });
                (
                    channels,
                    Vec::from_iter(phases.into_iter().map(|own| own.1)),
                    path.into_pyarray(py),
                )
            })
        });
        found.set_item("unknown", unknown)?;
        found.set_item("differences", differences.collect::<Vec<_>>())?;
        Ok(found)
    }
}
