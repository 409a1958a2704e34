//! What a rule is.

use std::collections::BTreeMap;

use heatgen_yaml::{Diagnostic, Help, Span};

use super::{Checker, RULES, Subject};
use crate::{Deployment, Library, Limits};

/// One kind of finding, with its own manual.
pub struct Rule {
    /// Stable: users write it in `--allow` and in comments.
    pub name: &'static str,
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: what Heat does, and what else is worth knowing.
    pub why: &'static str,
    /// A template without its version line. `--- PATH` starts another file.
    pub(super) wrong: &'static str,
    /// The text in `wrong` to replace, and what with, to make it right.
    pub(super) mend: (&'static str, &'static str),
    pub(super) check: Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Heat would refuse, fail or give a wrong result.
    Error,
    /// A hazard.
    Warning,
}

pub(super) type CheckFn = fn(&Subject<'_>, &mut Report<'_>);

#[derive(Clone, Copy)]
pub(super) enum Check {
    /// Found while files are read and evaluated, as the `Fault` of the same name.
    Fault,
    /// Runs once for each template, with its parameters unknown.
    Template(CheckFn),
    /// Runs once for each deployment.
    Deployment(CheckFn),
    /// Runs on both.
    Tree(CheckFn),
}

/// Where one rule puts its findings.
pub(super) struct Report<'a> {
    pub(super) rule: &'static Rule,
    pub(super) found: &'a mut Vec<Found>,
    /// Set by a rule whose findings mean nothing if the template has an error.
    pub(super) needs_a_sound_template: bool,
}

pub(super) struct Found {
    pub(super) finding: Diagnostic,
    pub(super) needs_a_sound_template: bool,
}

impl Report<'_> {
    /// Adds a finding, after `describe` has given it places and help.
    pub(super) fn add(
        &mut self,
        title: impl Into<String>,
        describe: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let finding = match self.rule.severity {
            Severity::Error => Diagnostic::error(title),
            Severity::Warning => Diagnostic::warning(title),
        };
        let finding = describe(finding.code(self.rule.name));
        self.found.push(Found { finding, needs_a_sound_template: self.needs_a_sound_template });
    }

    /// Adds a finding with one place and one way out.
    pub(super) fn at(&mut self, span: &Span, title: impl Into<String>, help: impl Into<Help>) {
        self.add(title, |finding| finding.at(span, "").help(help));
    }
}

impl Rule {
    pub fn named(name: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.name == name)
    }

    pub fn wrong(&self) -> Example {
        Example::parse(self.wrong)
    }

    pub fn right(&self) -> Example {
        Example::parse(&self.wrong.replacen(self.mend.0, self.mend.1, 1))
    }
}

impl Severity {
    pub fn of(finding: &Diagnostic) -> Self {
        if finding.is_error() { Self::Error } else { Self::Warning }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// A small deployment: `top.yaml`, perhaps with `env.yaml`, other files and a `--parameter`.
pub struct Example {
    /// By path, or by `--parameter`.
    pub files: Vec<(String, String)>,
}

impl Example {
    /// `text` is `top.yaml` without its version line. A line `--- PATH` starts another file.
    pub fn parse(text: &str) -> Self {
        let file = |(index, part): (usize, &str)| {
            let (path, body) = if index == 0 { ("top.yaml", part) } else { part.split_once('\n')? };
            let is_bare = path.ends_with(".yaml")
                && !path.starts_with("env")
                && !body.contains("heat_template_version");
            let version = if is_bare { "heat_template_version: wallaby\n" } else { "" };
            Some((path.to_owned(), format!("{version}{}\n", body.trim_matches('\n'))))
        };
        Self { files: text.split("\n--- ").enumerate().filter_map(file).collect() }
    }

    pub fn findings(&self) -> Vec<Diagnostic> {
        let files: BTreeMap<_, _> = self.files.iter().cloned().collect();
        let given = files.get("--parameter").and_then(|text| text.trim().split_once('='));
        let deployment = Deployment {
            template: "top.yaml".to_owned(),
            stack_name: None,
            environments: files.keys().filter(|path| path.starts_with("env")).cloned().collect(),
            parameters: given
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .into_iter()
                .collect(),
        };
        let mut library = Library::new(files);
        let mut checker = Checker::new(&mut library, Limits::default(), &[]);
        checker.deployment(&deployment);
        checker.finish()
    }
}
