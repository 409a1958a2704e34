use heatgen_hot::{Kind, Origin, Piece, TextBuilder, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::check::user_data::UserData;

pub(super) const RULE: Rule = Rule {
    name: "nova-limit",
    severity: Severity::Error,
    summary: "A server or key pair passes a limit of Nova.",
    why: "Nova takes 65535 bytes of user data after base64, which is 49149 before. That \
        includes what Heat wraps around it. Heat may fail to store Nova's refusal, and then cannot \
        even delete the stack. A server has at most 128 metadata items. Their keys are letters, digits, space and `-_:.`, and keys \
        and values have at most 255 characters; a map counts as its JSON. Only what is known \
        offline is counted.",
    wrong: "
resources:
  server:
    type: OS::Nova::Server
    properties:
      image: ubuntu
      flavor: m1.small
      metadata: {example.org/role: worker}
",
    mend: ("example.org/role", "example.org:role"),
    check: Check::Tree(check),
};

const MAX_TEXT: usize = 255;

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for server in subject.all("OS::Nova::Server") {
        check_user_data(subject, server, report);
        check_metadata(subject, server, report);
    }
    for name in subject.all("OS::Nova::KeyPair").filter_map(|pair| pair.property("name")) {
        if name.as_text().is_some_and(|text| !is_made_of(text, " _-.@")) {
            let help = "use letters, digits, space, `_` and `-`";
            report.add(format!("Nova refuses the key pair name {name}"), |f| {
                name.blame(f, "").help(help)
            });
        }
    }
}

fn is_made_of(text: &str, signs: &str) -> bool {
    (1..=MAX_TEXT).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn check_user_data<'a>(subject: &Subject<'a>, server: &'a Resource, report: &mut Report<'_>) {
    let Some(data) = UserData::of(server, subject) else { return };
    let (size, limit) = (data.bytes(), subject.limits.user_data / 4 * 3);
    if size > limit {
        let title = format!("`user_data` has at least {size} bytes, and Nova takes {limit}");
        report.add(title, |finding| {
            let text = data.content.value().unwrap_or(data.given);
            let finding = text.blame(finding, format!("for {}", server.path));
            finding.help("shorten it, or let the server download the rest")
        });
    }
}

fn check_metadata(subject: &Subject<'_>, server: &Resource, report: &mut Report<'_>) {
    let Some((metadata, map)) = server.property("metadata").and_then(|m| Some((m, m.as_map()?)))
    else {
        return;
    };
    if map.len() > subject.limits.metadata_items {
        let title = format!(
            "the server has {} metadata items, and Nova allows {}",
            map.len(),
            subject.limits.metadata_items
        );
        report.add(title, |f| {
            metadata.blame(f, "").help("if this cloud allows more, pass `--max-metadata-items`")
        });
    }
    for (key, value) in map.iter() {
        let (span, length) = (map.key_span(key).unwrap_or(&server.span), stored_length(value));
        if !is_made_of(key, " -_:.") {
            report.at(
                span,
                format!("Nova refuses the metadata key `{key}`"),
                "use letters, digits, space and `-_:.`",
            );
        } else if length > MAX_TEXT {
            let title =
                format!("the metadata `{key}` has {length} characters, and Nova takes {MAX_TEXT}");
            report.add(title, |f| {
                value.blame(f, "").help("shorten it, or spread it over several keys")
            });
        }
    }
}

/// Heat sends text as it is, and any other value as JSON.
fn stored_length(value: &Value) -> usize {
    let mut text = TextBuilder::default();
    match value.kind() {
        Kind::Text(_) | Kind::Partial(_) => text.push_python(value),
        _ => text.push_json(value),
    }
    let pieces = Value::new(text.finish(), Origin::Heat).pieces();
    pieces.iter().filter_map(Piece::text).map(|text| text.chars().count()).sum()
}
