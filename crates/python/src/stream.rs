//! A stream of frames. It borrows from its model, so both live on a thread that serves each call.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use nnksc_commands::{Delay, ExplainedStretch, StreamRequest};
use nnksc_core::{Error, Recording, Result};
use nnksc_dtw::Level;
use nnksc_estimator::USUAL_REFUSAL;
use nnksc_ingest::given_source;
use nnksc_modelfile::ModelFile;
use pyo3::prelude::*;

use crate::model::{Model, recordings_of};
use crate::settings::overrides;
use crate::work::{Watcher, awaited, pool_of, raised};

const START_ANOTHER: &str = "call the model's stream() for another";

/// The rows that Python has not taken yet. They outlast a call that Ctrl-C has interrupted.
type Outbox = Arc<Mutex<Vec<ExplainedStretch>>>;

#[pyclass(frozen, module = "nnksc._native")]
pub struct Stream {
    calls: Sender<Call>,
    outbox: Outbox,
    delay: Delay,
    /// The thread does not survive a fork, so only this process can use the stream.
    process: u32,
}

struct Call {
    /// There are none at the stream's end.
    frames: Option<Recording>,
    watcher: Arc<Watcher>,
    answer: Sender<Result<()>>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(
        py: Python,
        model: &Model,
        name: String,
        refuse: Option<f64>,
        settings: Vec<String>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let overrides = overrides(&settings)?;
        let model_file: Arc<ModelFile> = model.file();
        let outbox = Outbox::default();
        let served_outbox = Arc::clone(&outbox);
        let (calls, waiting) = mpsc::channel();
        let (started, start) = mpsc::channel();
        pool_of(threads)?.spawn(move || {
            let request = StreamRequest {
                model: &given_source().path,
                name: &name,
                overrides: &overrides,
                refuse: refuse.unwrap_or(USUAL_REFUSAL),
                with_paths: false,
                level: Level::fastest(),
            };
            let stream = nnksc_commands::Stream::new(&model_file, request);
            started.send(stream.as_ref().map(|stream| stream.delay()).map_err(Error::clone)).ok();
            if let Ok(stream) = stream {
                serve(stream, &waiting, &served_outbox);
            }
        });
        let delay = awaited(py, start, &Watcher::default())?;
        Ok(Self { calls, outbox, delay, process: std::process::id() })
    }

    /// The frames and the seconds by which a row can follow its end.
    fn delay(&self) -> (usize, Option<f64>) {
        (self.delay.frames, self.delay.seconds)
    }

    /// Takes a list of one case, or None at the end. Gives the rows that are settled, as JSON.
    fn advance(&self, py: Python, frames: Option<&Bound<PyAny>>) -> PyResult<String> {
        let frames = frames.map(recordings_of).transpose()?.and_then(|mut cases| cases.pop());
        let watcher = Arc::<Watcher>::default();
        let (answer, answered) = mpsc::channel();
        let call = Call { frames, watcher: Arc::clone(&watcher), answer };
        if self.process != std::process::id() || self.calls.send(call).is_err() {
            let problem = "the stream has failed, or is another process's";
            return Err(raised(Error::new(problem, START_ANOTHER)));
        }
        awaited(py, answered, &watcher)?;
        let rows = std::mem::take(&mut *self.outbox.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(serde_json::to_string(&rows).expect("they have text keys"))
    }
}

/// Returns when Python drops the stream.
fn serve(stream: nnksc_commands::Stream, calls: &Receiver<Call>, outbox: &Outbox) {
    let mut stream = Some(stream);
    for Call { frames, watcher, answer } in calls {
        let rows = match (frames, &mut stream) {
            (Some(frames), Some(stream)) => stream.push(frames, &*watcher),
            (Some(_), None) => Err(Error::new("the stream has ended", START_ANOTHER)),
            (None, stream) => {
                stream.take().map_or(Ok(Vec::new()), |stream| stream.finish(&*watcher))
            }
        };
        let post = |rows| outbox.lock().unwrap_or_else(PoisonError::into_inner).extend(rows);
        answer.send(rows.map(post)).ok();
    }
}
