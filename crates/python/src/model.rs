//! A sparse model of motions. Atoms, classes and frames count from 0 here.

use std::path::PathBuf;
use std::sync::Arc;

use ndarray::{Array1, Array2};
use nnksc_commands::{InferredCase, ModelSummary, TrainingCases};
use nnksc_estimator::{Estimator, Explainer, USUAL_REFUSAL};
use nnksc_model::{Explanation, Inference};
use nnksc_modelfile::ModelFile;
use nnksc_pipeline::Options;
use nnksc_store::Destination;
use nnksc_study::Cases;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

use crate::arrays;
use crate::cases::{Case, each_case};
use crate::settings::EstimatorSettings;
use crate::work::detached;

#[pyclass(frozen, module = "nnksc._native")]
pub struct Model(Arc<ModelFile>);

/// X, and whether it holds distances.
type Given<'py> = (Bound<'py, PyAny>, bool);

impl Model {
    pub fn file(&self) -> Arc<ModelFile> {
        let Self(file) = self;
        Arc::clone(file)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(
        py: Python,
        given: Given,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
        settings: EstimatorSettings,
        artifacts: Option<PathBuf>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let overrides = settings.overrides()?;
        let training = TrainingCases { cases: cases_of(given)?, labels, groups };
        let cache = artifacts.map(Options::new);
        let file = detached(py, threads, move |watcher| {
            nnksc_commands::fit_cases(training, &overrides, cache.as_ref(), watcher)
        })?;
        Ok(Self(file.into()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        let file = detached(py, Some(1), move |_| ModelFile::read(&path))?;
        Ok(Self(file.into()))
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        let file = Arc::clone(&self.0);
        detached(py, Some(1), move |_| {
            nnksc_commands::save_model(&file, Destination { path: &path, overwrite })
        })
    }

    /// Gives what `inspect` says of the model, as JSON.
    fn summary(&self) -> String {
        serde_json::to_string(&ModelSummary::of(&self.0)).expect("it has text keys")
    }

    /// The names of the classes. A model without labels has none.
    fn classes(&self) -> &[String] {
        self.0.estimator.model.labels.as_ref().map_or(&[], |labels| labels.names())
    }

    fn atom_classes(&self) -> Vec<usize> {
        self.0.estimator.atom_classes().unwrap_or_default()
    }

    /// Gives atoms × references.
    fn atoms<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        let Estimator { model, ids, .. } = &self.0.estimator;
        dense(model.dictionary.atoms.iter(), ids.len()).into_pyarray(py)
    }

    /// Gives each atom's motion as channels × frames. A model of distances has none.
    fn prototypes<'py>(
        &self,
        py: Python<'py>,
        threads: Option<usize>,
    ) -> PyResult<Option<Vec<Bound<'py, PyArray2<f64>>>>> {
        let file = Arc::clone(&self.0);
        let motions = detached(py, threads, move |_| {
            let explainer = Explainer::new(&file.estimator);
            let motion = |atom| Some(explainer.prototype(atom)?.values.t().to_owned());
            let atoms = 0..file.estimator.model.dictionary.atoms.len();
            Ok(atoms.into_par_iter().map(motion).collect::<Option<Vec<_>>>())
        })?;
        let to_python = |motion: Array2<f64>| motion.into_pyarray(py);
        Ok(motions.map(|motions| motions.into_iter().map(to_python).collect()))
    }

    /// Gives the rows of each take's timeline as JSON, with frames counted as the command does.
    fn timeline(
        &self,
        py: Python,
        takes: &Bound<PyAny>,
        refuse: Option<f64>,
        threads: Option<usize>,
    ) -> PyResult<String> {
        let takes = recordings_of(takes)?;
        let file = Arc::clone(&self.0);
        detached(py, threads, move |watcher| {
            let refusal = refuse.unwrap_or(USUAL_REFUSAL);
            let rows = nnksc_commands::timeline_of_cases(&file, takes, refusal, watcher)?;
            Ok(serde_json::to_string(&rows).expect("they have text keys"))
        })
    }

    /// Gives as JSON how each case departs from a class, with frames counted as the command does.
    fn departures(
        &self,
        py: Python,
        cases: &Bound<PyAny>,
        label: Option<String>,
        threads: Option<usize>,
    ) -> PyResult<String> {
        let cases = recordings_of(cases)?;
        let file = Arc::clone(&self.0);
        detached(py, threads, move |watcher| {
            let found =
                nnksc_commands::departures_of_cases(&file, cases, label.as_deref(), watcher)?;
            Ok(serde_json::to_string(&found).expect("they have text keys"))
        })
    }

    /// Only with `explains` are the cases checked for being unknown, and compared with prototypes.
    fn infer<'py>(
        &self,
        py: Python<'py>,
        given: Given<'py>,
        explains: bool,
        refuse: Option<f64>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let cases = cases_of(given)?;
        let file = Arc::clone(&self.0);
        let (inferences, findings) = detached(py, threads, move |watcher| {
            let cases = nnksc_commands::infer_cases(&file, cases, watcher)?;
            let refusal = refuse.unwrap_or(USUAL_REFUSAL);
            let findings = explains.then(|| Findings::of(&file.estimator, &cases, refusal));
            Ok((Vec::from_iter(cases.into_iter().map(|case| case.inference)), findings))
        })?;
        let answer = inferences_as_dict(py, &self.0.estimator, &inferences)?;
        if let Some(Findings { unknown, differences }) = findings {
            answer.set_item("unknown", unknown)?;
            answer.set_item("differences", differences)?;
        }
        Ok(answer)
    }
}

fn cases_of((given, are_distances): Given) -> PyResult<Cases> {
    if are_distances {
        return arrays::matrix(&given).map(Cases::Distances);
    }
    recordings_of(&given).map(Cases::Recordings)
}

pub fn recordings_of(given: &Bound<PyAny>) -> PyResult<Vec<nnksc_core::Recording>> {
    let mut recordings = Vec::new();
    each_case("X", given, |case| {
        recordings.push(match case {
            Case::Array(array) => {
                nnksc_ingest::unnamed(recordings.len().to_string(), array.to_array())
            }
            Case::Recording(recording) => recording.clone(),
            Case::Frame(recording) => *recording,
        });
        Ok(())
    })?;
    Ok(recordings)
}

fn dense<'a>(
    rows: impl ExactSizeIterator<Item = &'a Vec<(usize, f64)>>,
    width: usize,
) -> Array2<f64> {
    let mut values = Array2::zeros((rows.len(), width));
    for (row, weights) in rows.enumerate() {
        for &(column, weight) in weights {
            values[[row, column]] = weight;
        }
    }
    values
}

fn inferences_as_dict<'py>(
    py: Python<'py>,
    Estimator { model, .. }: &Estimator,
    inferences: &[Inference],
) -> PyResult<Bound<'py, PyDict>> {
    let column = |figure: fn(&Inference) -> f64| {
        Array1::from_iter(inferences.iter().map(figure)).into_pyarray(py)
    };
    let codes = inferences.iter().map(|inference| &inference.code.weights);
    let classes: Option<Vec<_>> = inferences.iter().map(|inference| inference.class).collect();

    let dict = PyDict::new(py);
    dict.set_item("codes", dense(codes, model.dictionary.atoms.len()).into_pyarray(py))?;
    dict.set_item("residuals", column(|inference| inference.code.residual))?;
    dict.set_item("novelties", column(|inference| inference.novelty))?;
    dict.set_item("strangeness", column(|inference| inference.strangeness))?;
    dict.set_item("margins", column(|inference| inference.margin.unwrap_or(f64::NAN)))?;
    dict.set_item("classes", classes)?;
    dict.set_item("shares", model.class_shares(inferences).into_pyarray(py))?;
    Ok(dict)
}

/// For each case, why it is unknown, and how it differs from its leading atom's prototype.
struct Findings {
    unknown: Vec<Option<String>>,
    differences: Vec<Option<Differences>>,
}

impl Findings {
    fn of(estimator: &Estimator, cases: &[InferredCase], refusal: f64) -> Self {
        let explainer = Explainer::new(estimator);
        let examine = |InferredCase { values, first_frame, inference }: &InferredCase| {
            let unknown = explainer.why_unknown(values.view(), inference, refusal);
            let mut explanation = explainer.explain(values.view(), inference);
            for (frame, _) in explanation.iter_mut().flat_map(|explanation| &mut explanation.path) {
                *frame += first_frame;
            }
            (unknown, explanation.map(Differences))
        };
        let (unknown, differences) = cases.par_iter().map(examine).unzip();
        Self { unknown, differences }
    }
}

/// Python gets it as a dict.
struct Differences(Explanation);

impl<'py> IntoPyObject<'py> for Differences {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let Explanation { path, channels, phases } = self.0;
        let path = path.into_iter().map(|(case, prototype)| [case as i64, prototype as i64]);
        let dict = PyDict::new(py);
        dict.set_item("channels", channels)?;
        dict.set_item("phases", Vec::from_iter(phases.into_iter().map(|(_end, share)| share)))?;
        dict.set_item("path", Array2::from(Vec::from_iter(path)).into_pyarray(py))?;
        Ok(dict)
    }
}
