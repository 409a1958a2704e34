use heatgen_yaml::Span;

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "swallowed-section",
    severity: Severity::Warning,
    summary: "A section is indented so that it became part of `description`.",
    why: "A description may hold anything, so Heat accepts the template and creates an empty \
        stack.",
    wrong: "
description: >
  One network
  resources:
    net: {type: OS::Neutron::Net}
",
    mend: ("  resources:", "resources:"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let root = &subject.template.root;
    let Some(description) = root.get("description") else { return };
    for section in
        ["resources", "parameters", "outputs"].into_iter().filter(|name| root.get(name).is_none())
    {
        let as_key = description.entry(section).map(|entry| entry.key.span.clone());
        if let Some(span) = as_key.or_else(|| heading(&description.span, section)) {
            return report.at(
                &span,
                format!("`{section}` is part of the description"),
                "move it to the left margin",
            );
        }
    }
}

/// A line in the text that is `section:` and nothing else.
fn heading(text: &Span, section: &str) -> Option<Span> {
    let mut start = text.range().start;
    for line in text.text().split_inclusive('\n') {
        if line.trim().strip_suffix(':') == Some(section) {
            let at = start + line.find(section)?;
            return Some(Span::new(text.source(), at..at + section.len()));
        }
        start += line.len();
    }
    None
}
