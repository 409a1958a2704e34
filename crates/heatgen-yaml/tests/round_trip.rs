//! Whatever the writer writes, libyaml and our own reader take back unchanged, and `locate` finds
//! each part where the reader does.

#![cfg(test)]

use std::ops::Range;

use heatgen_yaml::{Node, Source, Tree, Writer, locate, read};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn written(text: &str) -> (String, Value) {
    let data = json!({"value": text, "list": [text, text], "map": {text: text}});
    let mut writer = Writer::default();
    writer.comment(text);
    writer.section("section");
    writer.entry("flow", &Tree::from(data.clone()).inline());
    writer.entry("block", &data.clone().into());
    writer.empty_line();
    writer.entry("last", &text.into());
    writer.guard_end("The end.");
    (writer.finish(), json!({"section": {"flow": data, "block": data, "last": text}}))
}

/// Each part with its place, in order.
fn parts(node: &Node) -> Vec<(Range<usize>, Value)> {
    let entries = node.as_map().into_iter().flatten().flat_map(|it| [&it.key, &it.value]);
    let inner = entries.chain(node.as_list().into_iter().flatten()).flat_map(parts);
    inner.chain([(node.span.range(), node.to_json())]).collect()
}

#[track_caller]
fn assert_located(yaml: &str, data: Value) {
    let source = Source::new("written", yaml);
    let (located, read) = (locate(data.into(), &source), read(&source).unwrap().root);
    for (ours, theirs) in parts(&located).into_iter().zip(parts(&read)) {
        assert_eq!(ours, theirs, "in\n{yaml}");
    }
}

#[track_caller]
fn assert_survives(text: &str) {
    let (yaml, expected) = written(text);
    assert_located(&yaml, expected.clone());
    // Heat's client trims a file before it parses it.
    let yaml = yaml.trim();
    let libyaml: Result<Value, _> = serde_yaml::from_str(yaml);
    assert_eq!(libyaml.as_ref().ok(), Some(&expected), "libyaml: {libyaml:?} on\n{yaml}");
    let ours = read(&Source::new("written", yaml)).map(|document| document.root.to_json());
    assert_eq!(ours.ok(), Some(expected), "our reader, on\n{yaml}");
}

#[test]
fn text_that_yaml_1_1_would_retype_stays_text() {
    let retyped = "on No OFF y ~ null 010 0x1F 0b11 1_000 22:22 1:30.5 52:54:00:12:34:56 1.10 \
                   1e3 .inf .NaN 2018-03-02 = << %index% @x ?a a?b - --- ... *a &a !a |";
    retyped
        .split(' ')
        .chain(["", " ", "a: b", "a #b", "a\n", "a\n\n", "\ta\nb"])
        .for_each(assert_survives);
}

#[test]
fn every_kind_of_value_is_located() {
    let data = json!([
        null, true, -1, 1.5, 1e22, [], {}, [[1, {"a": []}], [{}]], {"k".repeat(2000): [1], "-a": "?b"},
    ]);
    for tree in [
        Tree::from(data.clone()),
        Tree::list(data.as_array().unwrap().iter().map(|it| Tree::from(it.clone()).inline())),
    ] {
        let mut writer = Writer::default();
        writer.top("all", &tree);
        assert_located(&writer.finish(), json!({"all": data}));
    }
    let (mut writer, long) = (Writer::default(), "k".repeat(2000));
    writer.top(&long, &json!({&long: {"a": 1}}).into());
    assert_located(&writer.finish(), json!({&long: {&long: {"a": 1}}}));
}

#[test]
fn scripts_are_blocks_and_short_calls_take_one_line() {
    let mut writer = Writer::default();
    writer.top("script", &"set -e\n\necho hi\n".into());
    writer.top("image", &Tree::map([("get_param", "image")]).inline());
    assert_eq!(writer.finish(), "script: |\n  set -e\n\n  echo hi\nimage: {get_param: image}\n");
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_string_survives(characters in prop::collection::vec(any::<char>(), 0..12)) {
        assert_survives(&String::from_iter(characters));
    }

    #[test]
    fn any_mix_of_yaml_syntax_survives(
        text in "[-?:,\\[\\]{}#&*!|>'\"%@`\\\\ \t\n\r01._ae~=<\u{85}\u{a0}\u{2028}\u{feff}\u{ffff}]{0,8}"
    ) {
        assert_survives(&text);
    }
}
