//! Feeds a stream with the bytes of a pipe or a file, and prints each row as a line of JSON.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use nnksc_commands::{ExplainedStretch, Stream, StreamRequest, TextStream};
use nnksc_core::{Error, Progress, Result};
use nnksc_modelfile::ModelFile;

use crate::args::{ModelUsage, STANDARD_INPUT};
use crate::host::{Host, printable};

/// The most that is read at once. A read gives what has come so far, and does not wait for more.
const READ_BYTES: usize = 1 << 16;
/// So many reads may wait their turn.
const QUEUED_READS: usize = 4;

enum Arrival {
    Bytes(Vec<u8>),
    End(io::Result<()>),
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has signals"))]
    Interrupt,
}

/// Shows each warning and keeps none, as a stream may give any number of them.
struct Warner<'a> {
    host: &'a dyn Host,
}

impl Progress for Warner<'_> {
    fn warn(&self, message: &str) {
        self.host.say(&format!("warning: {}", printable(message)));
    }
}

pub fn follow(
    host: &dyn Host,
    usage: &ModelUsage,
    source: &Path,
    refuse: f64,
    with_paths: bool,
) -> Result<()> {
    let (sender, arrivals) = mpsc::sync_channel(QUEUED_READS);
    #[cfg(unix)]
    {
        let sender = sender.clone();
        crate::signals::instead_of_ending(move || drop(sender.send(Arrival::Interrupt)));
    }
    let path = (source != STANDARD_INPUT).then(|| source.to_owned());
    let name = path.as_deref().map_or("stdin".to_owned(), nnksc_ingest::stem);
    let model_file = ModelFile::read(&usage.model)?;
    let level = usage.options().simd;
    let request = StreamRequest {
        model: &usage.model,
        name: &name,
        overrides: &usage.set,
        refuse,
        with_paths,
        level,
    };
    let stream = Stream::new(&model_file, request)?;
    host.say(&format!("delay: each row is printed at most {} after its end", stream.delay()));

    // A read cannot be interrupted, so it has a thread of its own, which ends with the program.
    thread::spawn(move || {
        let outcome = pass_on(path, &sender);
        sender.send(Arrival::End(outcome)).ok();
    });
    let warner = Warner { host };
    let mut stream = TextStream::new(stream);
    let (last_rows, outcome) = loop {
        match arrivals.recv().unwrap_or(Arrival::End(Ok(()))) {
            Arrival::Bytes(bytes) => {
                if !print(host, &stream.push(&bytes, &warner)?)? {
                    return Ok(());
                }
            }
            Arrival::End(Ok(())) => break (stream.finish(&warner)?, Ok(())),
            Arrival::End(Err(cause)) => {
                break (stream.interrupt(&warner)?, Err(Error::unreadable(source, cause)));
            }
            Arrival::Interrupt => break (stream.interrupt(&warner)?, Ok(())),
        }
    };
    print(host, &last_rows).and(outcome)
}

/// Sends the bytes of a file, or else of the standard input, for as long as they are wanted.
fn pass_on(path: Option<PathBuf>, sender: &SyncSender<Arrival>) -> io::Result<()> {
    let mut source: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let mut buffer = vec![0; READ_BYTES];
    loop {
        let count = match source.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            count => count?,
        };
        if count == 0 || sender.send(Arrival::Bytes(buffer[..count].to_vec())).is_err() {
            return Ok(());
        }
    }
}

/// Says whether anyone still reads the rows.
fn print(host: &dyn Host, rows: &[ExplainedStretch]) -> Result<bool> {
    let line = |row| serde_json::to_string(row).expect("rows have text keys") + "\n";
    match rows {
        [] => Ok(true),
        _ => host.print_if_read(&String::from_iter(rows.iter().map(line))),
    }
}
