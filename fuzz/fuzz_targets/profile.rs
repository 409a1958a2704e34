//! A file in `profiles/`.

#![no_main]

use heatgen_fuzz::{load, render};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let project = load("", text).expect("the standard topology has no errors");
    render(&project, project.request("own", &[]).expect("this is a name"));
});
