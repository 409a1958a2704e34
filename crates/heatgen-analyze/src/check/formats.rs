//! Findings for programs to read.

use std::fmt::Write;

use heatgen_yaml::{Diagnostic, Label, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::{Locate, RULES, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    /// Workflow commands, which GitHub Actions shows as annotations.
    Github,
    /// SARIF 2.1.0.
    Sarif,
}

impl Format {
    /// `from_root` gives a file's path from the top of its repository, where GitHub looks for it.
    pub fn write(self, findings: &[Diagnostic], from_root: Locate<'_>) -> String {
        match self {
            Self::Json => format!("{:#}\n", as_json(findings)),
            Self::Github => findings.iter().map(|it| annotation(it, from_root)).collect(),
            Self::Sarif => format!("{:#}\n", as_sarif(findings, from_root)),
        }
    }
}

fn as_json(findings: &[Diagnostic]) -> Json {
    let place = |label: Option<&Label>| {
        let span = label.map(|label| &label.span);
        [
            ("file", json!(span.map(|span| span.source().name()))),
            ("line", json!(span.map(Span::line))),
            ("column", json!(span.map(Span::column))),
            ("end_line", json!(span.map(|span| span.end().0))),
            ("end_column", json!(span.map(|span| span.end().1))),
            ("label", json!(label.map_or("", |label| &label.text))),
        ]
    };
    let one = |finding: &Diagnostic| -> Json {
        let related = finding.secondary().iter().map(|label| Json::from_iter(place(Some(label))));
        let head = [
            ("rule", json!(finding.rule())),
            ("severity", json!(Severity::of(finding).word())),
            ("message", json!(finding.title())),
        ];
        let tail = [("help", json!(finding.helps())), ("related", related.collect())];
        head.into_iter().chain(place(finding.primary())).chain(tail).collect()
    };
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    json!({
        "findings": findings.iter().map(one).collect::<Json>(),
        "errors": errors,
        "warnings": findings.len() - errors,
    })
}

/// The title, the label and the help, a line each.
fn message(finding: &Diagnostic) -> String {
    let label = finding.primary().map(|label| &label.text).filter(|text| !text.is_empty());
    let lines = label.into_iter().chain(finding.helps()).map(String::as_str);
    std::iter::once(finding.title()).chain(lines).collect::<Vec<_>>().join("\n")
}

fn annotation(finding: &Diagnostic, from_root: Locate<'_>) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let mut line = format!("::{} ", Severity::of(finding).word());
    if let Some(span) = finding.span() {
        let file = data(&from_root(span.source().name())).replace(':', "%3A").replace(',', "%2C");
        let (start, (end, end_column)) = (span.line(), span.end());
        let _ = write!(line, "file={file},line={start},endLine={end},");
        // GitHub takes columns only within one line.
        if start == end {
            let _ = write!(line, "col={},endColumn={end_column},", span.column());
        }
    }
    format!("{line}title={}::{}\n", finding.rule().unwrap_or_default(), data(&message(finding)))
}

fn as_sarif(findings: &[Diagnostic], from_root: Locate<'_>) -> Json {
    let location = |span: &Span| location(span, &from_root(span.source().name()));
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.why},
            "defaultConfiguration": {"level": rule.severity.word()},
        })
    });
    let results = findings.iter().map(|finding| {
        let related = finding.secondary().iter().enumerate().map(|(id, label)| {
            json!({"id": id, "physicalLocation": location(&label.span), "message": {"text": label.text}})
        });
        let primary = finding.span().map(|span| json!({"physicalLocation": location(span)}));
        json!({
            "ruleId": finding.rule(),
            "level": Severity::of(finding).word(),
            "message": {"text": message(finding)},
            "locations": primary.into_iter().collect::<Json>(),
            "relatedLocations": related.collect::<Json>(),
        })
    });
    let driver = json!({
        "name": "heatgen",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Json>(),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Json>(),
        }],
    })
}

fn location(span: &Span, path: &str) -> Json {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    json!({
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(path, ESCAPED))},
        "region": {
            "startLine": span.line(),
            "startColumn": span.column(),
            "endLine": span.end().0,
            "endColumn": span.end().1,
        },
    })
}
