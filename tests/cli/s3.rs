//! Push and pull against SeaweedFS on loopback. `.ci/run` installs it and runs these.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::lab::{Lab, wait_for};
use crate::remotes::assert_round_trip;

const KEY: &str = "dummy-key-id";
const SECRET: &str = "dummy-secret-key";

struct Server {
    process: Child,
    endpoint: String,
    _folder: Lab,
}

impl Server {
    /// Starts a server with the bucket `lab`.
    fn start() -> Self {
        let folder = Lab::empty();
        let credentials = json!([{"accessKey": KEY, "secretKey": SECRET}]);
        let identity = json!({"name": "lab", "credentials": credentials, "actions": ["Admin"]});
        folder.write("s3.json", json!({"identities": [identity]}).to_string());
        let parts = ["s3.port", "filer.port", "master.port", "volume.port"]
            .map(|port| [port.to_owned(), format!("{port}.grpc")]);
        let listeners = [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let process = Command::new(std::env::var_os("NNKSC_WEED").expect("NNKSC_WEED names weed"))
            .args([
                "server",
                "-s3",
                "-ip=127.0.0.1",
                "-dir=.",
                "-s3.config=s3.json",
                "-s3.port.iceberg=0",
            ])
            .args([
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=40",
                "-volume.minFreeSpace=0",
            ])
            .args(
                parts
                    .as_flattened()
                    .iter()
                    .zip(ports)
                    .map(|(name, port)| format!("-{name}={port}")),
            )
            .current_dir(folder.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let server =
            Self { process, endpoint: format!("http://127.0.0.1:{}", ports[0]), _folder: folder };
        let start = Instant::now();
        while TcpStream::connect(("127.0.0.1", ports[0])).is_err() {
            assert!(start.elapsed() < Duration::from_secs(180), "SeaweedFS did not start");
            std::thread::sleep(Duration::from_millis(200));
        }
        // A bucket is a folder of the filer's.
        let mut filer = TcpStream::connect(("127.0.0.1", ports[2])).unwrap();
        filer.write_all(b"POST /buckets/lab/ HTTP/1.0\r\nContent-Length: 0\r\n\r\n").unwrap();
        assert!(std::io::read_to_string(filer).unwrap().contains(" 201 "));
        server
    }

    fn command(&self, lab: &Lab, arguments: &[&str]) -> Command {
        let mut command = lab.command(&[&["cache", "--json"], arguments].concat());
        command.env_clear().env("AWS_ENDPOINT_URL", &self.endpoint);
        command.env("AWS_ACCESS_KEY_ID", KEY).env("AWS_SECRET_ACCESS_KEY", SECRET);
        command
    }

    fn json(&self, lab: &Lab, arguments: &[&str]) -> Value {
        let output = self.command(lab, arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_keeps_secrets(&[output.stdout.clone(), output.stderr].concat());
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[track_caller]
fn assert_keeps_secrets(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    assert!(!text.contains(KEY) && !text.contains(SECRET), "{text}");
}

/// One test, because the server takes a while to start.
#[test]
#[ignore = "needs SeaweedFS, as NNKSC_WEED"]
fn s3_is_a_remote() {
    let server = Server::start();
    let lab = Lab::with_takes(24);
    assert_round_trip(&lab, "s3://lab/study one", |arguments| server.json(&lab, arguments));
    lab.files("").values().for_each(|bytes| assert_keeps_secrets(bytes));

    for wrong in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] {
        let output = server
            .command(&lab, &["pull", "s3://lab/study one"])
            .env(wrong, "dummy-wrong")
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("403"), "{message}");
        assert!(!message.contains("dummy-wrong"), "{message}");
        assert_keeps_secrets(&output.stderr);
    }
    transfers_that_are_killed_resume(&server);
}

/// The cache has 78 tiles, and recordings large enough to be sent in parts.
fn transfers_that_are_killed_resume(server: &Server) {
    let lab = Lab::empty();
    let lines: String = (0..6000).map(|i| format!("{i},1:0\n")).collect();
    lab.write("many.ts", format!("@classLabel true 0\n@data\n{lines}"));
    lab.write("long.csv", "1\n2\n".repeat(1_200_000));
    lab.write("study.toml", "data.path = 'many.ts'");
    lab.run(&["--until", "distance"]);
    lab.run(&["--until", "ingest", "--set", "data.path=long.csv"]);
    let total = lab.artifacts("artifacts").len() as u64;
    let kill = |arguments: &[&str], is_due: &dyn Fn() -> bool| {
        let mut child = server.command(&lab, arguments).stdout(Stdio::null()).spawn().unwrap();
        wait_for(&mut child, is_due);
        child.kill().unwrap();
        child.wait().unwrap();
    };
    let resume = |arguments: &[&str]| {
        let report = server.json(&lab, arguments);
        let [files, present] = ["files", "present"].map(|name| report[name].as_u64().unwrap());
        assert!(present > 0 && files + present == total, "{report}");
    };

    // A push holds each file as it starts on it, and has eight under way at most.
    let started =
        || lab.files("artifacts/.runs").values().flatten().filter(|&&byte| byte == b'\n').count();
    let push = ["push", "s3://lab/large", "--with-recordings"];
    kill(&push, &|| started() > 12);
    resume(&push);
    let pull = ["pull", "s3://lab/large", "--artifacts", "theirs"];
    kill(&pull, &|| !lab.artifacts("theirs").is_empty());
    resume(&pull);
    assert!(lab.artifacts("theirs") == lab.artifacts("artifacts"));
}
