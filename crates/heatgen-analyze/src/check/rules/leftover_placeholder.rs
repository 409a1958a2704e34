use std::collections::BTreeSet;

use heatgen_hot::{Map, Replacement, Segment, segments};
use heatgen_yaml::nearest;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::words::{assigns, leading};

pub(super) const RULE: Rule = Rule {
    name: "leftover-placeholder",
    severity: Severity::Warning,
    summary: "Text that looks like a key of its `str_replace` is not replaced.",
    why: "Heat matches plain text, so the key `$a` leaves `${a}` as it is, and the shell makes \
        that empty. Also reported: `%a%`, `@a@`, `__a__` and the like beside keys of that form, \
        and a `$a` that is a parameter or nearly a key, and that the script never sets.",
    wrong: "
outputs:
  script:
    value:
      str_replace:
        template: mkfs /dev/$disk; mount /dev/${disk} /mnt
        params: {$disk: vdb}
",
    mend: ("${disk}", "$disk"),
    check: Check::Template(check),
};

const FORMS: [(&str, &str); 8] = [
    ("%", "%"),
    ("@", "@"),
    ("__", "__"),
    ("{{", "}}"),
    ("{{ ", " }}"),
    ("<%", "%>"),
    ("<", ">"),
    ("$", "$"),
];
/// Words of Python, and of Heat's groups.
const NO_PLACEHOLDERS: [&str; 5] = ["__main__", "__name__", "__file__", "__init__", "%index%"];

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    // Another call may be the one to replace it.
    let all_keys: BTreeSet<_> =
        subject.replacements().filter_map(|it| it.params.as_map()).flat_map(Map::keys).collect();
    for Replacement { template, params } in &subject.root.replacements {
        let Some((text, params)) = template.as_text().zip(params.as_map()) else { continue };
        let segments = segments(text, params);
        let kept = segments
            .iter()
            .filter_map(|it| if let Segment::Kept(kept) = it { Some(*kept) } else { None });
        let kept = Vec::from_iter(kept);
        let unused =
            Vec::from_iter(params.keys().filter(|key| !segments.contains(&Segment::Key(key))));
        let mut left = BTreeSet::from_iter(of_the_same_form(&kept, params));
        left.extend(
            variables(&kept, params, subject)
                .filter(|(_, name)| !assigns(text, name))
                .map(|(word, _)| word),
        );
        // A key that is not found is `unused-replacement`'s to tell.
        left.retain(|word| {
            !all_keys.contains(word.as_str())
                && nearest(word, unused.iter().copied()).is_none()
                && !unused.contains(&word.replace(['{', '}'], "").as_str())
        });
        if let Some(span) = template.span().filter(|_| !left.is_empty()) {
            let title = format!("nothing replaces {}", heatgen_hot::quoted(left.iter().take(5)));
            report.at(span, title, "add it to `params`, or spell it as its key is spelt");
        }
    }
}

fn of_the_same_form(kept: &[&str], params: &Map) -> Vec<String> {
    let mut found = Vec::new();
    for (open, close) in FORMS {
        let name_in = |text: &'_ str| {
            let name = leading(text.strip_prefix(open)?);
            let name = if close == "__" { name.split_once(close)?.0 } else { name };
            let is_closed = text[open.len() + name.len()..].starts_with(close);
            (is_closed && name.len() > 2 && name.starts_with(char::is_alphabetic))
                .then(|| format!("{open}{name}{close}"))
        };
        if params.keys().any(|key| name_in(key).is_some_and(|it| it == key)) {
            let starts =
                kept.iter().flat_map(|text| text.match_indices(open).map(|(at, _)| &text[at..]));
            found.extend(
                starts.filter_map(name_in).filter(|it| !NO_PLACEHOLDERS.contains(&it.as_str())),
            );
        }
    }
    // A tag of XML has its end.
    found.retain(|word| {
        !kept.iter().any(|text| word.starts_with('<') && text.contains(&word.replace('<', "</")))
    });
    found
}

/// Each `$name` or `${name}` that seems meant for Heat, and its name.
fn variables<'a>(
    kept: &'a [&str],
    params: &'a Map,
    subject: &'a Subject<'_>,
) -> impl Iterator<Item = (String, &'a str)> {
    let names = Vec::from_iter(
        params.keys().filter_map(|key| Some(key.strip_prefix('$')?.trim_matches(['{', '}']))),
    );
    let has_such_keys = !names.is_empty();
    let uses = kept.iter().filter(move |_| has_such_keys).flat_map(|text| text.split('$').skip(1));
    uses.filter_map(move |after| {
        let name = leading(after.strip_prefix('{').unwrap_or(after));
        let word = if after.starts_with('{') { format!("${{{name}}}") } else { format!("${name}") };
        let is_slip = name.len() > 7
            && names
                .iter()
                .any(|key| strsim::osa_distance(key, name) == 1 && !differ_in_a_digit(key, name));
        let is_parameter =
            subject.template.parameters.contains_key(name) && name.contains(char::is_lowercase);
        (after.starts_with(&word[1..]) && (names.contains(&name) || is_slip || is_parameter))
            .then_some((word, name))
    })
}

fn differ_in_a_digit(one: &str, other: &str) -> bool {
    one.replace(char::is_numeric, "") == other.replace(char::is_numeric, "")
}
