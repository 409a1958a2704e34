use heatgen_hot::{Origin, Replacement, Shape, Value};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "python-boolean",
    severity: Severity::Warning,
    summary: "A boolean reaches a text as `True` or `False`.",
    why: "Heat spells it as Python does, so a test for `true` in a script never holds. The same \
        goes for an unquoted `true` given to a `string` parameter. A template that mentions \
        `True` or `False`, or lowers the case with `,,}`, is taken to know.",
    wrong: "
parameters:
  debug: {type: boolean, default: true}
outputs:
  script:
    value:
      str_replace:
        template: '[ %debug% = true ] && set -x'
        params: {'%debug%': {get_param: debug}}
",
    mend: ("= true ]", "= True ]"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for Replacement { template, params } in subject.replacements() {
        let Some(params) = params.as_map() else { continue };
        for (key, value) in
            params.iter().filter(|(_, value)| value.shape() == Shape::Bool || was_boolean(value))
        {
            let is_aware = ["True", "False", ",,}"].iter().any(|sign| template.mentions(sign));
            if is_aware || !template.mentions(key) {
                continue;
            }
            report.add(format!("`{key}` becomes `True` or `False`, with a capital"), |finding| {
                match params.key_span(key) {
                    Some(span) if value.shape() == Shape::Bool => finding
                        .at(span, "")
                        .help("compare with `True`, or pass `if: [CONDITION, 'true', 'false']`"),
                    _ => value
                        .blame(finding, "YAML reads this as a boolean")
                        .help("put it in quotes"),
                }
            });
        }
    }
}

/// Whether a `string` parameter has made this text of a boolean that was spelt otherwise.
fn was_boolean(value: &Value) -> bool {
    let Some(text @ ("True" | "False")) = value.as_text() else { return false };
    value
        .trail()
        .any(|step| matches!(step.origin(), Origin::Written(span) if !span.text().contains(text)))
}
