//! A file in `profiles/`.

#![no_main]

use heatgen_fuzz::STANDARD;
use heatgen_model::{Library, ProfileName, Request};
use heatgen_yaml::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let library = Library::new([("own".to_owned(), Source::new("profiles/own.yaml", text))].into());
    let name = ProfileName::new("own").expect("this is a name");
    STANDARD.render(&library, &Request::from(name));
});
