use heatgen_hot::{Map, Origin, Replacement, Segment, Value, segments};
use heatgen_yaml::nearest;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::words::is_word;

pub(super) const RULE: Rule = Rule {
    name: "unused-replacement",
    severity: Severity::Warning,
    summary: "A `str_replace` key does not occur in its template.",
    why: "Heat ignores the key, and leaves the placeholder that was meant as it is. In a shell \
        script that expands to nothing. Note that the key `$a` does not match `${a}`. A file may \
        serve several calls, so there a key is reported only if the file has something like it.",
    wrong: "
outputs:
  script:
    value:
      str_replace:
        template: ping ${host}
        params: {$host: example.org}
",
    mend: ("${host}", "$host"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for Replacement { template, params } in &subject.root.replacements {
        // A map from elsewhere may serve several templates.
        let own = params.as_map().filter(|_| matches!(params.origin(), Origin::Written(_)));
        let Some((text, params)) = template.as_text().zip(own) else { continue };
        let segments = segments(text, params);
        for key in params.keys().filter(|key| !segments.contains(&Segment::Key(key))) {
            let help = match lookalike(key, text, params) {
                Some(word) => format!("it has `{word}`, which is other text"),
                None if is_from_a_file(template) => continue,
                None => "remove the key, or spell it as the template does".to_owned(),
            };
            if let Some(span) = params.key_span(key) {
                report.at(span, format!("the template has no `{key}`"), help);
            }
        }
    }
}

fn is_from_a_file(template: &Value) -> bool {
    template.trail().any(|step| matches!(step.origin(), Origin::File { .. }))
}

/// What the text has where the key was meant to match.
fn lookalike<'a>(key: &str, text: &'a str, params: &Map) -> Option<&'a str> {
    let is_sign = |c: char| !is_word(c) && c != '-';
    let words = text.split(|c: char| is_sign(c) && !"${}%@".contains(c));
    let name = key.trim_matches(is_sign);
    let mut marked =
        words.filter(|word| params.get(word).is_none() && (word.contains(is_sign) || name == key));
    marked.find(|word| nearest(name, [word.trim_matches(is_sign)]).is_some())
}
