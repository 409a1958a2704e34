#![cfg(test)]

use heatgen_yaml::{Diagnostic, Source, Span, read};
use serde_json::{Value, json};

fn value(text: &str) -> Value {
    read(&Source::new("a.yaml", text)).unwrap().root.to_json()
}

fn refusal(text: &str) -> Diagnostic {
    read(&Source::new("a.yaml", text)).unwrap_err()
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = "# note\na: 1\nb: |\n  x\n  y\nc:\n";
    let expected = json!({"a": 1, "b": "x\ny\n", "c": null});
    let (bom, marked) = (format!("\u{feff}{clean}"), format!("---\n{clean}...\n"));
    for text in [clean, &bom, &marked, &clean.replace('\n', "\r\n")] {
        assert_eq!(value(text), expected, "{text:?}");
    }
    for empty in ["", "# nothing\n", "---\n"] {
        assert_eq!(value(empty), Value::Null);
    }
}

#[test]
fn quotes_tags_and_keys_are_typed() {
    assert_eq!(
        value("on: 'on'\n010: !!str 1\nf: !!float 1\nq: '='"),
        json!({"true": "on", "8": "1", "f": 1.0, "q": "="})
    );
}

#[test]
fn own_keys_beat_merged_ones_and_earlier_maps_beat_later_ones() {
    let merged = value("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}");
    assert_eq!(merged["c"], json!({"x": 3, "y": 1, "z": 2}));
}

#[test]
fn the_last_of_two_keys_wins_and_both_are_told() {
    let document = read(&Source::new("a.yaml", "a: 1\nb: 2\na: 3\n")).unwrap();
    assert_eq!(document.root.to_json(), json!({"a": 3, "b": 2}));
    let [twice] = &document.duplicates[..] else { panic!() };
    assert_eq!((twice.key.as_str(), twice.first.line(), twice.second.line()), ("a", 1, 3));
}

#[test]
fn spans_cover_what_was_typed() {
    let text = "\u{feff}é: 'x'  # c\r\nb: {c: [1, 2]} # d\r\nd:\r\n  e: 1\r\n";
    let root = read(&Source::new("a.yaml", text)).unwrap().root;
    let place = |key| {
        let span = &root.get(key).unwrap().span;
        (span.line(), span.column(), span.text())
    };
    assert_eq!(["é", "b", "d"].map(place), [(1, 4, "'x'"), (2, 4, "{c: [1, 2]}"), (4, 3, "e")]);
}

#[test]
fn mistakes_are_explained() {
    let mistakes = [
        "a: [1, 2\nb: 3\n",
        "a:\n\tb: 1\n",
        "a: %index%\n",
        "a: b: c\n",
        "a: !Ref b\n",
        "a: =\n",
        "a: {{ b }}\n",
        "a: &x 1\nb: &x 2\n",
        "a: &x [*x]\n",
        "a: *x\n",
        "<<: 1\n",
        "a: 1\n---\nb: 2\n",
        "a: \u{1b}[0m\n",
    ];
    insta::assert_snapshot!(mistakes.map(|text| refusal(text).render(false)).join("\n\n"));
}

#[test]
fn limits_refuse() {
    let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
    for n in 1..12 {
        bomb += &format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    }
    assert_eq!(refusal(&bomb).title(), "aliases expand to over 250000 values");
    for deep in ["[".repeat(100_000), "- ".repeat(100_000)] {
        assert_eq!(refusal(&deep).title(), "lists and maps nest more than 100 deep");
    }
    assert_eq!(refusal(&" ".repeat(17 << 20)).title(), "a.yaml is larger than 16 MiB");
}

#[test]
fn a_diagnostic_spans_files_or_none() {
    let (one, two) = (Source::new("one.yaml", "a: 1\n"), Source::new("two.yaml", "b: 2\n"));
    let placed = Diagnostic::warning("they differ")
        .code("differ")
        .at(&Span::new(&one, 3..4), "this")
        .also(&Span::new(&two, 3..4), "and this")
        .help("make them equal");
    let bare = Diagnostic::error("no place").help("try again");
    insta::assert_snapshot!(format!("{}\n\n{}", placed.render(false), bare.render(false)));
}
