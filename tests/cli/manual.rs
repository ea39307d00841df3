//! Runs the commands that the README, the manual and `--help` show, as a shell would.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::c3d_writer::{INTEL, c3d};
use crate::download::archive_on_loopback;
use crate::lab::{Lab, shipped};
use crate::preparing::bvh;

const TUTORIAL: &str = "docs/tutorial.md";

/// A take whose first marker swings at the pace of its class.
fn take(number: usize) -> Vec<u8> {
    let mut bytes = c3d(INTEL, true);
    let (frames, _) = bytes[1024..].as_chunks_mut::<40>();
    for (frame, values) in frames.iter_mut().enumerate() {
        let height = 100.0 * ((1 + number % 2) as f32 * frame as f32 / 5.0).sin()
            + (number * frame % 7) as f32
            + number as f32;
        values[8..12].copy_from_slice(&height.to_le_bytes());
    }
    bytes
}

/// A lab with the files that the pages speak of.
fn workplace() -> Lab {
    let lab = Lab::empty();
    for folder in ["pipelines", "data/BasicMotions", "data/JapaneseVowels", "data/Exercises"] {
        for (path, bytes) in lab.files(&shipped(folder)) {
            lab.write(path.strip_prefix(shipped("")).unwrap().to_str().unwrap(), bytes);
        }
    }
    for number in 0..16 {
        let class = ["walk", "run"][number % 2];
        lab.write(&format!("recordings/{class}/{number}.c3d"), take(number));
    }
    for name in ["new.c3d", "query.c3d", "take.c3d"] {
        lab.write(name, take(20));
    }
    for number in 0..12 {
        lab.write(&format!("skeletons/{number}.bvh"), bvh(30 + number, 30, 0.0, 0.0));
    }
    for name in ["query.bvh", "new/a.bvh", "archive/a.bvh"] {
        lab.write(name, bvh(50, 30, 0.0, 0.0));
    }
    let rows = (0..60).map(|row| format!("{row},{},{}\n", row * row, row % 7));
    lab.write("poses.csv", rows.fold("a,b,c\n".to_owned(), |text, row| text + &row));
    lab.write("partial.csv", "a,b,c\n3,,3\n");
    lab
}

#[track_caller]
fn run_in_shell(lab: &Lab, line: &str, server: &str) -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_nnksc")).parent().unwrap();
    let variables = [
        ("PATH", format!("{}:/usr/bin:/bin", folder.display())),
        ("NNKSC_DATA_SERVER", server.to_owned()),
        ("SLURM_ARRAY_TASK_ID", "1".to_owned()),
        ("SLURM_CPUS_PER_TASK", "2".to_owned()),
    ];
    let output = Command::new("sh")
        .args(["-c", line])
        .env_clear()
        .envs(variables)
        .current_dir(lab.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each block of code in a page, after its language.
fn blocks_in(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// `.ci/run` runs the other commands, which build, install and test.
fn commands_in(block: &str) -> impl Iterator<Item = &str> {
    block.lines().filter(|line| line.starts_with("nnksc "))
}

#[test]
fn every_command_of_the_manual_runs() {
    let lab = workplace();
    let server = archive_on_loopback();
    let of_spans = crate::timeline_scores::study_of_spans();
    let mut count = 0;
    let pages = fs::read_dir(shipped("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()))
        .filter(|page| page.ends_with(".md") && page != TUTORIAL);
    for page in ["README.md".to_owned()].into_iter().chain(pages) {
        let path = if page.ends_with("models.md") { "skeletons" } else { "recordings" };
        lab.write(
            "study.toml",
            format!("data.path = '{path}'\nevaluate.repeats = 2\nsweep.model.beta = [0.5, 1]\n"),
        );
        let text = fs::read_to_string(shipped(&page)).unwrap().replace("\\\n", "");
        let scripts = blocks_in(&text).filter(|(language, _)| ["sh", "bash"].contains(language));
        for line in scripts.flat_map(|(_, block)| commands_in(block)) {
            if line.starts_with("nnksc init") {
                fs::remove_file(lab.path("study.toml")).unwrap();
            }
            let has_long_takes = page.contains("timeline") || page.ends_with("streams.md");
            run_in_shell(if has_long_takes { &of_spans } else { &lab }, line, &server);
            count += 1;
        }
    }
    assert!(count > 40, "{count}");
}

/// Each block of text quotes some lines of what the commands before it have printed.
#[test]
fn the_tutorial_prints_what_it_shows() {
    let lab = Lab::empty();
    let folder = shipped("data/Exercises");
    for (path, bytes) in lab.files(&folder) {
        lab.write(path.strip_prefix(&folder).unwrap().to_str().unwrap(), bytes);
    }
    let page = fs::read_to_string(shipped(TUTORIAL)).unwrap();
    let (mut printed, mut quotations) = (String::new(), 0);
    for (language, block) in blocks_in(&page) {
        match language {
            "sh" => printed = commands_in(block).map(|line| run_in_shell(&lab, line, "")).collect(),
            "toml" => assert!(block.lines().all(|line| lab.read("study.toml").contains(line))),
            "text" => {
                // The last digit of a figure can differ between processors, and a table's padding with it.
                let words = |line: &str| line.replace(char::is_numeric, "").replace(' ', "");
                for line in block.lines() {
                    assert!(
                        printed.lines().any(|other| words(other) == words(line)),
                        "{line}\n{printed}"
                    );
                }
                quotations += 1;
            }
            _ => {}
        }
    }
    assert!(quotations >= 5);
    let compared = lab.json(&["compare", "study.toml", "squat", "shallow squat"]);
    let differences = compared["differences"].as_array().unwrap();
    for (channel, simulated) in [("knee", -15.0), ("trunk", 7.0)] {
        let found = differences.iter().find(|found| found["channel"] == channel).unwrap();
        assert!((found["difference"].as_f64().unwrap() - simulated).abs() < 2.0, "{found}");
    }
}

#[test]
fn every_help_has_an_example_that_runs() {
    let lab = workplace();
    let server = archive_on_loopback();
    let mut pending = vec![Vec::<String>::new()];
    while let Some(command) = pending.pop() {
        let help = lab.text(&Vec::from_iter(command.iter().map(String::as_str).chain(["--help"])));
        let section = |title: &str| {
            Vec::from_iter(
                help.lines()
                    .skip_while(|line| *line != title)
                    .skip(1)
                    .take_while(|line| !line.is_empty())
                    .map(str::trim),
            )
        };
        assert!(!section("Example:").is_empty(), "{command:?}");
        section("Example:").iter().for_each(|line| drop(run_in_shell(&lab, line, &server)));
        let names = section("Commands:")
            .into_iter()
            .filter_map(|line| line.split(' ').next())
            .filter(|&name| name != "help");
        pending.extend(names.rev().map(|name| [&command[..], &[name.to_owned()]].concat()));
    }
    assert!(lab.read("nnksc.bash").contains("--shard"));
}
