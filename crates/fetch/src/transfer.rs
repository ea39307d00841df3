//! Streams into files that have no name, which vanish by themselves if the program is stopped.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use nnksc_core::{Error, Progress, Result};
use reqwest::blocking::{Client, Response};

/// How long a server may stay silent. A slow download that keeps moving is never cut off.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_FILE_BYTES: u64 = 100_000_000_000;

/// The result of trying one source. Its error says in words what went wrong.
pub(crate) type Attempt<T> = std::result::Result<T, String>;

pub(crate) struct Transfer<'a> {
    client: Client,
    /// A folder on the disk that the set goes to, as the system's temporary folder is often small.
    scratch: &'a Path,
    progress: &'a dyn Progress,
}

impl<'a> Transfer<'a> {
    pub fn new(scratch: &'a Path, progress: &'a dyn Progress) -> Result<Self> {
        let agent = concat!("nnksc/", env!("CARGO_PKG_VERSION"));
        let client = Client::builder().user_agent(agent).timeout(IDLE_TIMEOUT).build();
        let client = client.map_err(|cause| {
            let problem = format!("downloads cannot be set up: {}", root_cause(&cause));
            Error::new(problem, "check that the system's certificates are installed")
        })?;
        Ok(Self { client, scratch, progress })
    }

    pub fn request(&self, url: &str) -> Attempt<Response> {
        let response = self.client.get(url).send().and_then(Response::error_for_status);
        response.map_err(|cause| match cause.status() {
            Some(status) => format!("{url} answers {status}"),
            None => format!("{url} cannot be reached ({})", root_cause(&cause)),
        })
    }

    /// `size` is the length that the file is known to have.
    pub fn download(&self, url: &str, size: Option<u64>) -> Attempt<File> {
        let response = self.request(url)?;
        let size = size.or(response.content_length());
        self.keep("download", response, size).map_err(|cause| format!("{url}: {cause}"))
    }

    /// Reads all of `source` into a new file, and rewinds it.
    pub fn keep(&self, task: &str, source: impl Read, size: Option<u64>) -> io::Result<File> {
        let too_large = || io::Error::other("it is larger than the limit of 100 GB");
        let limit = size.unwrap_or(MAX_FILE_BYTES);
        if limit > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let mut sink =
            Counted { file: tempfile::tempfile_in(self.scratch)?, progress: self.progress };
        self.progress.start(task, size.unwrap_or(0));
        let copied = io::copy(&mut source.take(limit + 1), &mut sink);
        self.progress.finish();
        match (copied.map_err(|cause| io::Error::other(root_cause(&cause)))?, size) {
            (copied, Some(size)) if copied != size => {
                Err(io::Error::other(format!("it does not have the {size} bytes that it should")))
            }
            (copied, _) if copied > limit => Err(too_large()),
            _ => sink.file.rewind().map(|()| sink.file),
        }
    }
}

/// A file that reports the bytes written to it.
struct Counted<'a> {
    file: File,
    progress: &'a dyn Progress,
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| self.progress.advance(written as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Returns the innermost error, as the outer layers say only that a request failed.
fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
