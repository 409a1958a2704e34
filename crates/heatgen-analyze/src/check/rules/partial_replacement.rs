use heatgen_hot::{Replacement, Segment, segments};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "partial-replacement",
    severity: Severity::Warning,
    summary: "A `str_replace` key also matches part of a longer word.",
    why: "Heat replaces text, not words: the key `$host` turns `$hostname` into the value \
        followed by `name`.",
    wrong: "
outputs:
  script:
    value:
      str_replace:
        template: ping $host; echo $hostname
        params: {$host: example.org}
",
    mend: ("$hostname", "${hostname}"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for Replacement { template, params } in &subject.root.replacements {
        let Some((text, params)) = template.as_text().zip(params.as_map()) else { continue };
        for around in segments(text, params).windows(3) {
            let &[Segment::Kept(before), Segment::Key(key), Segment::Kept(after)] = around else {
                continue;
            };
            let head = &before[before.trim_end_matches(is_word).len()..];
            let tail = &after[..after.len() - after.trim_start_matches(is_word).len()];
            let head = if key.starts_with(is_word) { head } else { "" };
            let tail = if key.ends_with(is_word) { tail } else { "" };
            let is_glued = !head.is_empty() || !tail.is_empty();
            if let Some(span) =
                params.key_span(key).filter(|_| is_glued && !is_meant(head, key, tail))
            {
                let title = format!("`{key}` is also replaced inside `{head}{key}{tail}`");
                report.at(
                    span,
                    title,
                    "end the key with a sign, as in `%name%`, or rename the longer word",
                );
            }
        }
    }
}

/// In `NETWORK_ip`, the change of case shows where the key was meant to end.
fn is_meant(head: &str, key: &str, tail: &str) -> bool {
    let is_apart =
        (head.is_empty() || head.ends_with('_')) && (tail.is_empty() || tail.starts_with('_'));
    let has_lower = |text: &str| text.contains(|c: char| c.is_ascii_lowercase());
    is_apart && !has_lower(key) && (has_lower(head) || has_lower(tail))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
