//! What docs/architecture.md says of the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::{files_in, repository};

/// Each crate's name, and its source files by their path in `src/`.
fn crates() -> Vec<(String, BTreeMap<String, String>)> {
    let folders = fs::read_dir(repository("crates")).unwrap().map(|it| it.unwrap().path());
    let named = |folder: std::path::PathBuf| {
        let files =
            files_in(&folder.join("src")).into_iter().filter(|(path, _)| path.ends_with(".rs"));
        (folder.file_name().unwrap().to_str().unwrap().to_owned(), files.collect())
    };
    folders.filter(|it| it.is_dir()).map(named).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

#[test]
fn each_crate_uses_just_the_crates_that_the_architecture_allows() {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let crates = fs::read_dir(repository("crates")).unwrap().map(|it| it.unwrap().path());
    for folder in crates.filter(|it| it.is_dir()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let row = page.lines().find(|it| it.starts_with(&format!("| `crates/{name}` |"))).unwrap();
        let allowed = Vec::from_iter(row.split('|').nth(3).unwrap().split('`').skip(1).step_by(2));
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let used =
            manifest.lines().filter_map(|line| line.strip_prefix("heatgen-")?.split('.').next());
        assert_eq!(Vec::from_iter(used), allowed, "{name}");
        assert_eq!(manifest.contains("serde-saphyr"), name == "heatgen-yaml", "{name}");
    }
}

#[test]
fn no_modules_of_a_crate_use_each_other_in_a_circle() {
    for (name, files) in crates() {
        let root = files.get("lib.rs").or(files.get("main.rs")).unwrap();
        let modules = BTreeSet::from_iter(files.keys().filter_map(|path| words(path).next()));
        // What the root hands on counts as its module's.
        let mut homes = BTreeMap::from_iter(modules.iter().map(|it| (*it, *it)));
        for path in root.split("use ").skip(1).filter_map(|it| it.split(';').next()) {
            let home = words(path).next().filter(|it| modules.contains(it));
            homes.extend(home.into_iter().flat_map(|home| words(path).map(move |it| (it, home))));
        }
        let mut uses: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (path, text) in files.iter().filter(|(_, text)| *text != root) {
            let module = words(path).next().unwrap();
            let named =
                text.split("crate::").skip(1).flat_map(|rest| match rest.starts_with('{') {
                    true => Vec::from_iter(words(rest.split(';').next().unwrap())),
                    false => words(rest).take(1).collect(),
                });
            let used = named.filter_map(|it| homes.get(it).copied()).filter(|it| *it != module);
            uses.entry(module).or_default().extend(used);
        }
        while let Some(leaf) = uses.iter().find(|(_, used)| used.is_empty()).map(|(it, _)| *it) {
            uses.remove(leaf);
            uses.values_mut().for_each(|used| used.retain(|it| *it != leaf));
        }
        assert!(uses.is_empty(), "{name}: {uses:#?}");
    }
}

/// `heatgen_hot::build` has the writing twin of some types, and is always named by its path.
#[test]
fn a_public_type_has_a_name_of_its_own() {
    let mut seen = BTreeMap::new();
    for (name, files) in crates() {
        for (path, text) in files.iter().filter(|(path, _)| !path.starts_with("build/")) {
            for line in text.lines() {
                if let ["pub", "struct" | "enum" | "trait" | "type", word, ..] =
                    Vec::from_iter(words(line))[..]
                    && word.starts_with(char::is_uppercase)
                    && let Some(other) = seen.insert(word.to_owned(), format!("{name}/{path}"))
                {
                    panic!("{word} is in {other} and in {name}/{path}");
                }
            }
        }
    }
    assert!(seen.len() > 100, "only {} types were found", seen.len());
}
