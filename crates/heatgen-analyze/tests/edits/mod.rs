//! Compares a small tree with an edited copy of it.

use std::collections::BTreeMap;

use heatgen_analyze::diff::Diff;
use heatgen_analyze::{Deployment, Library, Limits, Stack};

/// `text` is top.yaml, and then other files, each after a line `--- NAME`.
fn expand(text: &str) -> Stack {
    let file = |part: &str| {
        let (name, body) = part.split_once('\n').unwrap();
        let is_template = name.ends_with(".yaml") && name != "env.yaml";
        let version = if is_template { "heat_template_version: wallaby\n" } else { "" };
        (name.to_owned(), format!("{version}{body}\n"))
    };
    let text = format!("env.yaml\n{{}}\n--- top.yaml\n{}", text.trim_start());
    let files: BTreeMap<_, _> = text.split("\n--- ").map(file).collect();
    let deployment = Deployment::of("top.yaml", "env.yaml");
    let expansion = Library::new(files).expand(&deployment, &Limits::default(), None);
    assert!(!expansion.faults.iter().any(|it| it.is_error()), "{:?}", expansion.faults);
    expansion.root.unwrap()
}

pub(crate) fn diff(tree: &str, edits: &[(&str, &str)]) -> Diff {
    let edited = edits.iter().fold(tree.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    Diff::between(&expand(tree), &expand(&edited))
}
