//! `heatgen.yaml`.

#![no_main]

use heatgen_compile::{File, TOP};
use heatgen_fuzz::{Project, read_back};
use heatgen_model::{Library, ProfileName, Request};
use heatgen_yaml::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(project) = Project::load(text) else { return };
    let File::Template(top) = &project.templates.files[TOP] else { panic!("it is generated") };
    assert_eq!(read_back(top.span.source()).to_json(), top.to_json());
    let library = Library::new([("own".to_owned(), Source::new("profiles/own.yaml", ""))].into());
    let name = ProfileName::new("own").expect("this is a name");
    project.render(&library, &Request::from(name));
});
