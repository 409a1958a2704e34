//! `heatgen.yaml`.

#![no_main]

use heatgen_compile::{File, TOP};
use heatgen_fuzz::{load, read_back, render};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(project) = load(text, "") else { return };
    let files = project.templates.files_beside(&project.topology, &[]);
    let File::Template(top) = files[TOP] else { panic!("it is generated") };
    assert_eq!(read_back(top.span.source()).to_json(), top.to_json());
    render(&project, project.request("own", &[]).expect("this is a name"));
});
