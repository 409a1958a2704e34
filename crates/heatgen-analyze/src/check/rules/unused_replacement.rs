use heatgen_hot::{Origin, Replacement, Segment, segments};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "unused-replacement",
    severity: Severity::Warning,
    summary: "A `str_replace` key does not occur in its template.",
    why: "Heat ignores the key, and leaves the placeholder that was meant as it is. In a shell \
        script that expands to nothing. Note that the key `$a` does not match `${a}`.",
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
            let braced = key
                .strip_prefix('$')
                .map(|name| format!("${{{name}}}"))
                .filter(|b| text.contains(b));
            let help = match braced {
                Some(braced) => format!("it has `{braced}`, which is other text"),
                None => "remove the key, or spell it as the template does".to_owned(),
            };
            if let Some(span) = params.key_span(key) {
                report.at(span, format!("the template has no `{key}`"), help);
            }
        }
    }
}
