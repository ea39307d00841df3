//! The rules that keep the workspace a place to build in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::lab::{manifest_keys, shipped};

/// The cache stays a thin layer, and nothing else grows into a crate that does everything.
const MAX_PIPELINE_LINES: usize = 5_000;
const MAX_CRATE_LINES: usize = 7_500;

/// The files with some ending below a folder, without tests.
fn sources(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.file_stem().is_some_and(|name| name == "tests") {
            continue;
        } else if path.is_dir() {
            found.extend(sources(&path, ending));
        } else if path.extension().is_some_and(|found| found == ending) {
            found.push(path);
        }
    }
    found
}

/// Each crate's name, and the folder of its source.
fn crates() -> Vec<(String, PathBuf)> {
    let folders = fs::read_dir(shipped("crates")).unwrap().map(|entry| entry.unwrap());
    folders
        .map(|folder| (folder.file_name().into_string().unwrap(), folder.path().join("src")))
        .collect()
}

/// A file's code, without its comments and without the tests at its end.
fn code_of(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    Vec::from_iter(lines).join("\n")
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word(character)).filter(|word| !word.is_empty())
}

/// The first name of each path that follows `prefix`, also within braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (start, _) in code.match_indices(prefix) {
        let rest = &code[start + prefix.len()..];
        if !rest.starts_with('{') {
            names.extend(words(rest).next());
            continue;
        }
        let mut depth = 0;
        for (offset, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match character {
                '{' | ',' if depth == 1 && !rest[offset + 1..].trim_start().starts_with('}') => {
                    names.extend(words(&rest[offset..]).next());
                }
                '}' if depth == 0 => break,
                _ => {}
            }
        }
    }
    names
}

/// For each top-level module, those that it imports from. The crate's root counts as "lib".
fn module_graph(source: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let module_of = |path: &Path| {
        let first = path.strip_prefix(source).unwrap().iter().next().unwrap();
        first.to_str().unwrap().trim_end_matches(".rs").to_owned()
    };
    let files = sources(source, "rs");
    let modules: BTreeSet<_> = files.iter().map(|path| module_of(path)).collect();
    let root = code_of(&source.join("lib.rs"));
    let exporter_of = |name: &str| {
        let exports = root.split(';').filter_map(|statement| statement.split_once("use "));
        let mut paths = exports.map(|(_, path)| path.trim_start_matches("crate::"));
        let path = paths.find(|path| words(path).skip(1).any(|exported| exported == name));
        path.map_or("lib", |path| words(path).next().unwrap()).to_owned()
    };

    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for path in &files {
        let (module, code) = (module_of(path), code_of(path));
        let depth = path.strip_prefix(source).unwrap().iter().count()
            - usize::from(path.ends_with("mod.rs"));
        let mut names =
            [names_after(&code, "crate::"), names_after(&code, &"super::".repeat(depth))].concat();
        if module == "lib" {
            // What the root only passes on, it does not depend on.
            let statements =
                code.split(';').filter(|statement| statement.trim_start().starts_with("use "));
            names = statements.filter_map(|statement| words(statement).nth(1)).collect();
            names.retain(|&name| modules.contains(name));
        }
        let imported = names.into_iter().map(|name| match modules.contains(name) {
            true => name.to_owned(),
            false => exporter_of(name),
        });
        let imported: Vec<_> = imported.filter(|other| *other != module).collect();
        graph.entry(module).or_default().extend(imported);
    }
    graph
}

/// The modules that lie on a cycle, or lead into one.
fn tangled(mut graph: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let left: BTreeSet<_> = graph.keys().cloned().collect();
        graph.retain(|_, imported| !imported.is_disjoint(&left));
        if graph.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

#[test]
fn no_crate_has_an_import_cycle_among_its_top_level_modules() {
    for (name, source) in crates() {
        let graph = module_graph(&source);
        assert_eq!(tangled(graph.clone()), [""; 0], "in {name}: {graph:?}");
    }
}

#[test]
fn a_cycle_is_found_also_through_the_crates_root() {
    let lab = crate::lab::Lab::empty();
    lab.write("src/lib.rs", "mod a;\nmod b;\nmod c;\npub use a::{First, Second};");
    lab.write("src/a/mod.rs", "use crate::{b::{x, y}, c::z,\n};");
    lab.write("src/b.rs", "fn x() -> crate::Second {}");
    lab.write("src/c.rs", "// crate::a");
    assert_eq!(tangled(module_graph(&lab.path("src"))), ["a", "b"]);
}

#[test]
fn no_crate_does_everything() {
    for (name, source) in crates() {
        let count = |path: &PathBuf| fs::read_to_string(path).unwrap().lines().count();
        let lines: usize = sources(&source, "rs").iter().map(count).sum();
        let limit = if name == "pipeline" { MAX_PIPELINE_LINES } else { MAX_CRATE_LINES };
        assert!(lines < limit, "{name} has {lines} lines");
    }
}

/// Each file of the product outside `config`, with its code.
fn code_outside_config() -> Vec<(PathBuf, String)> {
    let rust = crates().into_iter().filter(|(name, _)| name != "config");
    let rust = rust.flat_map(|(_, source)| sources(&source, "rs"));
    let python = sources(shipped("crates/python/python").as_ref(), "py");
    rust.chain(python).map(|path| (path.clone(), code_of(&path))).collect()
}

#[test]
fn only_config_has_a_key_as_a_literal() {
    let keys = manifest_keys();
    let sections = keys.iter().filter_map(|key| Some(key.split_once('.')?.0));
    // A whole key, an assignment, a prefix, or a key that is put together.
    let of_keys = keys.iter().flat_map(|key| [format!("\"{key}\""), format!("\"{key}=")]);
    let of_sections = sections.flat_map(|name| [format!("\"{name}.\""), format!("\"{name}.{{")]);
    let literals: BTreeSet<_> =
        of_keys.filter(|literal| literal.contains('.')).chain(of_sections).collect();
    for (path, code) in code_outside_config() {
        // A line that shows an example to the user is prose.
        for line in code.lines().filter(|line| !line.contains("as in ")) {
            let literal = literals.iter().find(|literal| line.contains(literal.as_str()));
            assert_eq!(literal, None, "in {}", path.display());
        }
    }
}

#[test]
fn every_key_that_a_message_names_exists() {
    let keys = manifest_keys();
    let sections: BTreeSet<_> =
        keys.iter().filter_map(|key| Some(key.split_once('.')?.0)).collect();
    let mut named = 0;
    for (path, code) in code_outside_config() {
        let code = code.replace("\\\"", "").replace("'\"'", "").replace("\"\"\"", "\"");
        let texts = code.split('"').skip(1).step_by(2);
        for word in
            texts.flat_map(|text| text.split(|character| !is_word(character) && character != '.'))
        {
            let word = word.trim_end_matches('.');
            let is_file =
                [".nnksc", ".csv", ".parquet"].iter().any(|ending| word.ends_with(ending));
            if word.split_once('.').is_some_and(|(section, _)| sections.contains(section))
                && !is_file
            {
                assert!(keys.iter().any(|key| key == word), "{word} in {}", path.display());
                named += 1;
            }
        }
    }
    assert!(named > 50, "only {named} were seen");
}
