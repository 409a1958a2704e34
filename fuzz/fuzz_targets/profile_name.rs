//! What follows `--profile`, and then one `--set` on each line.

#![no_main]

use std::path::{Component, Path};
use std::sync::LazyLock;

use heatgen_fuzz::STANDARD;
use heatgen_model::{Library, ProfileName, Request};

static BUILT_IN: LazyLock<Library> = LazyLock::new(|| Library::new(Default::default()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n');
    let typed = lines.next().unwrap_or_default();
    let Some(name) = ProfileName::new(&BUILT_IN.spelling(typed)) else { return };
    let parts: Vec<_> = Path::new(name.as_str()).components().collect();
    assert!(matches!(parts[..], [Component::Normal(_)]), "{name} is a path");

    BUILT_IN.near_misses(&name);
    let overrides = lines.filter_map(|line| line.parse().ok()).collect();
    STANDARD.render(&BUILT_IN, &Request { name, overrides });
});
