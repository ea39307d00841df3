//! Prefixes in a bucket, against a small stand-in for S3 on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::lab::Lab;

const DATE: &str = "Last-Modified: Wed, 01 May 2024 10:00:00 GMT";

type Objects = BTreeMap<String, Vec<u8>>;

/// The bucket `lab`, which lists, gives and takes whole objects.
struct Bucket {
    endpoint: String,
    objects: Arc<Mutex<Objects>>,
}

impl Bucket {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let objects = Arc::<Mutex<Objects>>::default();
        let served = objects.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| answer(stream, &served));
        });
        Self { endpoint, objects }
    }

    /// A command that knows only this server, and dummy credentials.
    fn command(&self, lab: &Lab, arguments: &[&str]) -> Command {
        let mut command = lab.command(&[&["cache", "--json"], arguments].concat());
        command.env_clear().env("AWS_ENDPOINT_URL", &self.endpoint);
        command.env("AWS_ACCESS_KEY_ID", "dummy-id").env("AWS_SECRET_ACCESS_KEY", "dummy-secret");
        command
    }

    fn keys(&self) -> Vec<String> {
        self.objects.lock().unwrap().keys().cloned().collect()
    }
}

/// The files that a transfer moved, and those that were there.
#[track_caller]
fn counts(command: &mut Command) -> [u64; 2] {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    ["files", "present"].map(|name| report[name].as_u64().unwrap())
}

fn answer(mut stream: TcpStream, objects: &Mutex<Objects>) {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some((method, target)) = head.first().and_then(|line| line.split_once(' ')) else { return };
    let target = target.trim_end_matches(" HTTP/1.1");
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
    let mut sent = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut sent).unwrap();

    let mut objects = objects.lock().unwrap();
    let key = decoded(target.trim_start_matches("/lab/"));
    let body =
        match (method, target.split(['?', '&']).find_map(|part| part.strip_prefix("prefix="))) {
            ("PUT", _) => {
                objects.insert(key, sent);
                Some(Vec::new())
            }
            (_, Some(prefix)) => Some(listing(&objects, &decoded(prefix)).into_bytes()),
            (_, None) => objects.get(&key).cloned(),
        };
    let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
    let body = body.unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nETag: \"1\"\r\n{DATE}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.into_bytes(), body].concat()).ok();
}

fn listing(objects: &Objects, prefix: &str) -> String {
    let contents = objects.iter().filter(|(key, _)| key.starts_with(prefix)).map(|(key, bytes)| {
        let time = "<LastModified>2024-05-01T10:00:00Z</LastModified>";
        format!("<Contents><Key>{key}</Key><Size>{}</Size>{time}</Contents>", bytes.len())
    });
    format!("<ListBucketResult>{}</ListBucketResult>", String::from_iter(contents))
}

fn decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap());
    for (digits, rest) in parts.map(|part| part.split_at(2)) {
        bytes.push(u8::from_str_radix(digits, 16).unwrap());
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_prefix_is_taken_as_it_is_written_and_an_encoded_one_is_still_found() {
    let (lab, bucket) = (Lab::with_takes(24), Bucket::start());
    let remote = "s3://lab/Gänge/[1]~/";
    lab.run(&["--until", "distance"]);
    let [early, _] = counts(&mut bucket.command(&lab, &["push", remote]));
    assert!(early > 0 && bucket.keys().iter().all(|key| key.starts_with("Gänge/[1]~/")));

    let pushed = std::mem::take(&mut *bucket.objects.lock().unwrap()).into_iter();
    let encoded =
        pushed.map(|(key, bytes)| (key.replace("Gänge/[1]~", "G%C3%A4nge/%5B1%5D%7E"), bytes));
    bucket.objects.lock().unwrap().extend(encoded);
    lab.run(&[]);
    let [late, present] = counts(&mut bucket.command(&lab, &["push", remote]));
    let written = bucket.keys().iter().filter(|key| key.starts_with("Gänge/")).count();
    assert_eq!((present, written as u64), (early, late));
    let pulled = counts(&mut bucket.command(&lab, &["pull", remote, "--artifacts", "theirs"]));
    assert_eq!(pulled, [early + late, 0]);
}
