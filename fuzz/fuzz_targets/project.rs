//! `heatgen.yaml`.

#![no_main]

use heatgen_fuzz::{Project, assert_reads_back};
use heatgen_model::{Library, ProfileName, Request};
use heatgen_yaml::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(project) = Project::load(text) else { return };
    assert_reads_back(project.templates.files[heatgen_compile::TOP].text());
    let library = Library::new([("own".to_owned(), Source::new("profiles/own.yaml", ""))].into());
    let name = ProfileName::new("own").expect("this is a name");
    project.render(&library, &Request::from(name));
});
