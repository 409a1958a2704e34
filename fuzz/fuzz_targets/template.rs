//! Any HOT tree: a top template, a nested one and an environment, with a line of `===` between.

#![no_main]

use std::collections::BTreeMap;

use heatgen_analyze::check::Checker;
use heatgen_analyze::{Deployment, Library, Limits};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let names = ["top.yaml", "nested.yaml", "env.yaml"].map(str::to_owned);
    let texts = text.split("===\n").chain(std::iter::repeat(""));
    let files: BTreeMap<_, _> = names.into_iter().zip(texts.map(str::to_owned)).collect();
    let mut library = Library::new(files);
    let mut checker = Checker::new(&mut library, Limits::default(), &[]);
    checker.profiles(&[heatgen_analyze::Deployment::of("top.yaml", "env.yaml")], |_, _| ());
    checker.template("nested.yaml");
    heatgen_fuzz::assert_printable(&checker.finish());
    let bundle = library.bundle(&Deployment::of("top.yaml", "env.yaml"), &Limits::default(), "");
    heatgen_fuzz::assert_printable(&bundle.err().unwrap_or_default());
});
