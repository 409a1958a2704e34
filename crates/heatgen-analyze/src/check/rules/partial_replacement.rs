use heatgen_hot::{Origin, Replacement, Segment, segments};

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::words::{assigns, is_word, leading, trailing};
use crate::expand::Values;

pub(super) const RULE: Rule = Rule {
    name: "partial-replacement",
    severity: Severity::Warning,
    summary: "A `str_replace` key also matches part of a longer word.",
    why: "Heat replaces text, not words: the key `$host` turns `$hostname` into the value \
        followed by `name`. A key that ends at `_`, a digit or a change of case is taken to be \
        meant, unless the script sets the longer word as a variable.",
    wrong: "
outputs:
  script:
    value:
      str_replace:
        template: ping $host; echo $hostname
        params: {$host: example.org}
",
    mend: ("$hostname", "${hostname}"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    // Keys that are written in the call have been judged with the template.
    let is_new = |it: &&Replacement| {
        subject.values == Values::Any || !matches!(it.params.origin(), Origin::Written(_))
    };
    for Replacement { template, params } in subject.replacements().filter(is_new) {
        let text = template.as_text().filter(|_| !template.is_hidden());
        let Some((text, params)) = text.zip(params.as_map()) else { continue };
        for around in segments(text, params).windows(3) {
            let &[Segment::Kept(before), Segment::Key(key), Segment::Kept(after)] = around else {
                continue;
            };
            let head = if key.starts_with(is_word) { trailing(before) } else { "" };
            let tail = if key.ends_with(is_word) { leading(after) } else { "" };
            let word = format!("{head}{key}{tail}");
            let is_glued = !head.is_empty() || !tail.is_empty();
            let is_slip = runs_on(head, key)
                || runs_on(key, tail)
                || (is_glued && key.starts_with('$') && assigns(text, &word[1..]));
            if let Some(span) = params.key_span(key).filter(|_| is_slip) {
                let title = format!("`{key}` is also replaced inside `{word}`");
                report.at(
                    span,
                    title,
                    "end the key with a sign, as in `%name%`, or rename the longer word",
                );
            }
        }
    }
}

/// Whether nothing shows where the one text ends and the other starts.
fn runs_on(left: &str, right: &str) -> bool {
    let kinds = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
    let joint = left.chars().next_back().zip(right.chars().next());
    // As in `TIERSubnet`.
    let starts_a_word = right.starts_with(char::is_uppercase)
        && right.chars().nth(1).is_some_and(char::is_lowercase);
    !starts_a_word
        && joint.is_some_and(|(one, other)| kinds.iter().any(|is| is(&one) && is(&other)))
}
