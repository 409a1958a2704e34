use heatgen_hot::{Origin, Replacement, Shape, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::user_data::outline;
use crate::check::words::{has_word, trailing};

pub(super) const RULE: Rule = Rule {
    name: "python-boolean",
    severity: Severity::Warning,
    summary: "A boolean reaches a text as `True` or `False`.",
    why: "Heat spells it as Python does, so a test for `true` in a script never holds, and JSON \
        breaks. The same goes for an unquoted `true` given to a `string` parameter. It is \
        reported only where the text shows that lower case is expected.",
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
            if !outline(template).is_some_and(|text| expects_lower_case(&text, key)) {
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

/// Whether the key, or a variable that is set to it, is compared with `true` or is a value in JSON.
fn expects_lower_case(text: &str, key: &str) -> bool {
    let compares = |line: &str| {
        let has = |words: [&str; 2]| words.iter().any(|word| has_word(line, word));
        let lowers = line.contains(",,}") || has(["tr", "lower"]);
        has(["true", "false"]) && !has(["True", "False"]) && !lowers
    };
    let runs_or_compares = |line: &str, name: &str| {
        let is_read = line.contains(&format!("${name}")) || line.contains(&format!("${{{name}"));
        is_read && (compares(line) || line.trim_start().starts_with(&format!("if ${name}")))
    };
    let mut uses = text.lines().filter_map(|line| Some((line, line.split_once(key)?.0)));
    uses.any(|(line, before)| {
        let variable = before.trim_end_matches(['"', '\'']).strip_suffix('=').map(trailing);
        compares(line)
            || before.trim_end().ends_with("\":")
            || before.trim() == "if"
            || variable.is_some_and(|name| text.lines().any(|it| runs_or_compares(it, name)))
    })
}

/// Whether a `string` parameter has made this text of a boolean that was spelt otherwise.
fn was_boolean(value: &Value) -> bool {
    let Some(text @ ("True" | "False")) = value.as_text() else { return false };
    value
        .trail()
        .any(|step| matches!(step.origin(), Origin::Written(span) if !span.text().contains(text)))
}
