//! What follows `--profile`, and then one `--set` on each line.

#![no_main]

use std::path::{Component, Path};

use heatgen_fuzz::{STANDARD, render};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n');
    let typed = lines.next().unwrap_or_default();
    let overrides = Vec::from_iter(lines.filter_map(|line| line.parse().ok()));
    let Ok(request) = STANDARD.request(typed, &overrides) else { return };
    let parts: Vec<_> = Path::new(request.name.as_str()).components().collect();
    assert!(matches!(parts[..], [Component::Normal(_)]), "{} is a path", request.name);

    render(&STANDARD, request);
});
