//! The findings that a team has put off, so that only new ones fail.

use std::collections::BTreeMap;

use heatgen_yaml::Diagnostic;
use serde::{Deserialize, Serialize};

use super::Locate;

/// How often each message occurs, by file and rule. It has no line numbers, so it outlives edits.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    findings: BTreeMap<String, BTreeMap<String, BTreeMap<String, usize>>>,
}

impl Baseline {
    pub fn of(findings: &[Diagnostic], locate: Locate<'_>) -> Self {
        let mut baseline = Self::default();
        for [file, rule, message] in findings.iter().map(|it| key(it, locate)) {
            let messages = baseline.findings.entry(file).or_default().entry(rule).or_default();
            *messages.entry(message).or_default() += 1;
        }
        baseline
    }

    /// Drops what is known. If a message has become more frequent, any of them may be the new one.
    pub fn drop_known(&self, findings: &mut Vec<Diagnostic>, locate: Locate<'_>) {
        let now = Self::of(findings, locate);
        findings.retain(|finding| {
            let key = key(finding, locate);
            now.count(&key) > self.count(&key)
        });
    }

    fn count(&self, [file, rule, message]: &[String; 3]) -> Option<usize> {
        self.findings.get(file)?.get(rule)?.get(message).copied()
    }
}

fn key(finding: &Diagnostic, locate: Locate<'_>) -> [String; 3] {
    let typed = finding.span().map(|span| span.source().name());
    let file = typed.map(locate).unwrap_or_default();
    let title = typed.map_or(finding.title().to_owned(), |it| finding.title().replace(it, &file));
    [file, finding.rule().unwrap_or_default().to_owned(), title]
}
