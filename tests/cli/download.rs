//! `data get`, against a server on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::process::{Command, Output};
use std::sync::mpsc::{Receiver, channel};

use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::lab::Lab;

const RECORD: &str = "/api/records/11206263";
const ARCHIVE: &str = "/aeon-toolkit/RacketSports.zip";
const TRAIN: &str = "@classLabel true a\n@data\n1,2:a\n";
const TEST: &str = "@classLabel true a\n@data\n3,4:a\n";

enum Reply {
    Whole(Vec<u8>),
    /// Promises more than it sends, and hangs up.
    CutShort,
    /// Promises more than it sends, and stays on the line.
    Stalled,
}

struct Server {
    url: String,
    /// The paths that have been answered.
    answered: Receiver<String>,
}

impl Server {
    /// `replies` is given the server's address. Any other path is not found.
    fn start(replies: impl FnOnce(&str) -> Vec<(&'static str, Reply)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let replies: HashMap<_, _> = replies(&url).into_iter().collect();
        let (sender, answered) = channel();
        std::thread::spawn(move || {
            let mut held = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = request[0].split(' ').nth(1).unwrap();
                let (status, length, body) = match replies.get(path) {
                    Some(Reply::Whole(body)) => ("200 OK", body.len(), &body[..]),
                    Some(_) => ("200 OK", TEST.len(), &TEST.as_bytes()[..9]),
                    None => ("404 Not Found", 0, &[][..]),
                };
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
                );
                stream.write_all(&[head.as_bytes(), body].concat()).ok();
                sender.send(path.to_owned()).ok();
                held.extend(matches!(replies.get(path), Some(Reply::Stalled)).then_some(stream));
            }
        });
        Self { url, answered }
    }

    /// A Zenodo record, which also lists a file that is not wanted.
    fn of_record(test: Reply) -> Self {
        Self::start(|url| {
            let file = |key, path| json!({"key": key, "size": TEST.len(), "links": {"self": format!("{url}{path}")}});
            let files = [
                file("../stray.ts", "/0"),
                file("RacketSports_TEST.ts", "/2"),
                file("RacketSports_TRAIN.ts", "/1"),
            ];
            let record = json!({"id": 11206263, "files": files}).to_string();
            vec![
                (RECORD, Reply::Whole(record.into())),
                ("/1", Reply::Whole(TRAIN.into())),
                ("/2", test),
            ]
        })
    }

    fn of_archive(bytes: Vec<u8>) -> Self {
        Self::start(|_| vec![(ARCHIVE, Reply::Whole(bytes))])
    }

    fn command(&self, lab: &Lab, name: &str) -> Command {
        let mut command = lab.command(&["data", "get", name, "--server", &self.url]);
        command.env("NO_PROXY", "127.0.0.1");
        command
    }

    fn get(&self, lab: &Lab, name: &str) -> Output {
        self.command(lab, name).output().unwrap()
    }
}

/// Starts a server with the sets that the manual names, and returns its address. Each set is a
/// copy of a shipped one.
#[cfg(unix)]
pub fn archive_on_loopback() -> String {
    let paths =
        [ARCHIVE, "/aeon-toolkit/Cricket.zip", "/aeon-toolkit/ArticularyWordRecognition.zip"];
    let reply = |path: &'static str| {
        let name = path.trim_start_matches("/aeon-toolkit/").trim_end_matches(".zip");
        let halves = ["TRAIN", "TEST"].map(|half| {
            let copied = crate::lab::shipped(&format!("data/BasicMotions/BasicMotions_{half}.ts"));
            (format!("{name}_{half}.ts"), std::fs::read_to_string(copied).unwrap())
        });
        let entries = halves.each_ref().map(|(name, text)| (name.as_str(), text.as_str()));
        (path, Reply::Whole(zip(&entries)))
    };
    Server::start(|_| paths.map(reply).into()).url
}

fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_has_only_the_set(lab: &Lab) {
    let expected = [("TEST", TEST), ("TRAIN", TRAIN)].map(|(half, text)| {
        (lab.path(&format!("data/RacketSports/RacketSports_{half}.ts")), text.into())
    });
    assert_eq!(lab.files(""), expected.into());
}

#[test]
fn a_set_comes_from_its_record_once() {
    let lab = Lab::empty();
    let server = Server::of_record(Reply::Whole(TEST.into()));
    assert!(server.get(&lab, "racketsports").status.success());
    assert_has_only_the_set(&lab);
    assert_eq!(server.answered.iter().take(3).collect::<Vec<_>>(), [RECORD, "/1", "/2"]);

    let again = server.get(&lab, "RacketSports");
    assert!(String::from_utf8_lossy(&again.stdout).contains("is already there"));
    assert!(server.answered.try_recv().is_err());
}

#[test]
fn a_record_may_hold_its_files_in_a_zip() {
    let lab = Lab::empty();
    let server = Server::start(|url| {
        let zip =
            zip(&[("RacketSports_TRAIN.ts", TRAIN), ("RacketSports_TEST.ts", TEST), ("x", "")]);
        let file = json!({"key": "RacketSports.zip", "size": zip.len(), "links": {"self": format!("{url}/1")}});
        let record = json!({"files": [file]}).to_string();
        vec![(RECORD, Reply::Whole(record.into())), ("/1", Reply::Whole(zip))]
    });
    assert!(server.get(&lab, "RacketSports").status.success());
    assert_has_only_the_set(&lab);
}

#[test]
fn a_file_that_is_already_there_is_not_replaced() {
    let lab = Lab::empty();
    let edited = "data/RacketSports/RacketSports_TRAIN.ts";
    lab.write(edited, "edited");
    assert!(
        Server::of_record(Reply::Whole(TEST.into())).get(&lab, "RacketSports").status.success()
    );
    assert_eq!((lab.read(edited).as_str(), lab.files("").len()), ("edited", 2));
}

#[test]
fn only_the_two_files_are_taken_from_an_archive() {
    let lab = Lab::empty();
    let absolute = lab.path("absolute.ts");
    let server = Server::of_archive(zip(&[
        ("../../outside.ts", "x"),
        (absolute.to_str().unwrap(), "x"),
        ("../RacketSports_TRAIN.ts", "x"),
        ("RacketSports_TRAIN.ts", TRAIN),
        ("RacketSports_TEST.ts", TEST),
        ("RacketSports_TEST.arff", "x"),
    ]));
    assert!(server.get(&lab, "RacketSports").status.success());
    assert_has_only_the_set(&lab);
}

#[test]
fn a_download_that_fails_says_why_and_leaves_no_file() {
    let half = zip(&[("RacketSports_TRAIN.ts", TRAIN)]);
    for (server, name, expected) in [
        (Server::of_record(Reply::CutShort), "RacketSports", "/2: "),
        (
            Server::of_record(Reply::Whole("<html>".into())),
            "RacketSports",
            "does not have the 31 bytes",
        ),
        (Server::of_archive("<html>".into()), "RacketSports", "is not a zip archive"),
        (Server::of_archive(half), "RacketSports", "RacketSports_TEST.ts"),
        (Server::of_archive(Vec::new()), "RacketSport", "did you mean RacketSports?"),
        (Server::of_archive(Vec::new()), "../x", "is not the name of a data set"),
    ] {
        let lab = Lab::empty();
        let output = server.get(&lab, name);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(expected), "{message}");
        assert!(lab.files("").is_empty() && !lab.path("data/RacketSports").exists());
    }
}

#[test]
fn a_download_that_is_killed_leaves_no_file() {
    let lab = Lab::empty();
    let server = Server::of_record(Reply::Stalled);
    let mut child = server.command(&lab, "RacketSports").spawn().unwrap();
    assert!(server.answered.iter().any(|path| path == "/2"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(lab.files("").is_empty());
}
