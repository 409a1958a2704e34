use std::collections::BTreeMap;

use heatgen_hot::{Kind, Value};
use heatgen_yaml::{Source, Span};

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::networks::SERVER;
use crate::check::user_data::{Content, UNKNOWN, UserData, opens, outline};

pub(super) const RULE: Rule = Rule {
    name: "cloud-config",
    severity: Severity::Warning,
    summary: "cloud-init reads a cloud-config in another way than was meant.",
    why: "Of two parts with the same key, the later replaces the earlier, unless it has \
        `merge_how`. Text that is no valid YAML map is dropped whole. And a file's `permissions` without a leading zero are a decimal number.",
    wrong: "
resources:
  first:
    type: OS::Heat::CloudConfig
    properties: {cloud_config: {runcmd: [echo one]}}
  second:
    type: OS::Heat::CloudConfig
    properties: {cloud_config: {runcmd: [echo two]}}
  both:
    type: OS::Heat::MultipartMime
    properties:
      parts: [{config: {get_resource: first}}, {config: {get_resource: second}}]
  server:
    type: OS::Nova::Server
    properties:
      image: ubuntu
      flavor: m1.small
      user_data_format: RAW
      user_data: {get_resource: both}
",
    mend: ("two]}}", "two], merge_how: 'list(append)+dict(recurse_array)'}}"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for data in subject.all(SERVER).filter_map(|it| UserData::of(it, subject)) {
        let mut configs = Vec::new();
        gather(&data.content, false, &mut configs, report);
        check_merge(&configs, report);
        configs.iter().for_each(|config| check_permissions(config, report));
    }
}

struct Config<'a> {
    map: Value,
    /// The place of its text, if it is text. Its keys then have no places of their own.
    text: Option<&'a Span>,
}

impl Config<'_> {
    fn place<'s>(&'s self, holder: &'s Value, key: &str) -> Option<&'s Span> {
        self.text.or_else(|| holder.as_map()?.key_span(key))
    }
}

/// `is_declared` tells whether the type of its MIME part makes it a cloud-config.
fn gather<'a>(
    content: &Content<'a>,
    is_declared: bool,
    configs: &mut Vec<Config<'a>>,
    report: &mut Report<'_>,
) {
    let has_header = |text: &str| text.split_whitespace().next() == Some("#cloud-config");
    match content {
        Content::CloudConfig(map) => configs.push(Config { map: (*map).clone(), text: None }),
        Content::Mime(parts) => {
            for part in parts {
                gather(&part.content, part.subtype() == Some("cloud-config"), configs, report);
            }
        }
        Content::Text(value) if !is_declared && !opens(value, has_header) => {}
        Content::Text(value) => {
            // What is not known at the start of a line may be any YAML.
            let is_readable =
                |text: &String| !text.lines().any(|it| it.trim_start().starts_with(UNKNOWN));
            let text =
                outline(value).filter(|it| is_declared || has_header(it)).filter(is_readable);
            match text.map(read) {
                Some(Ok(map)) => configs.push(Config { map, text: value.span() }),
                Some(Err((title, help))) => report.add(title, |it| value.blame(it, "").help(help)),
                None => {}
            }
        }
    }
}

fn read(text: String) -> Result<Value, (String, &'static str)> {
    let document = heatgen_yaml::read(&Source::new("", text)).map_err(|fault| {
        let line = fault.span().map_or(1, Span::line);
        (
            format!("line {line} of this cloud-config is not valid YAML"),
            "check its indentation and quotes",
        )
    })?;
    if let Some(twice) = document.duplicates.iter().find(|it| !it.is_same) {
        return Err((
            format!("this cloud-config has `{}` twice", twice.key),
            "join the two; the first is lost",
        ));
    }
    match document.root.as_map().is_some() || document.root.is_null() {
        true => Ok(Value::from_node(&document.root)),
        false => Err(("this cloud-config is not a map".into(), "put commands under `runcmd`")),
    }
}

fn check_merge(configs: &[Config<'_>], report: &mut Report<'_>) {
    let is_merge_key = |key: &str| matches!(key, "merge_how" | "merge_type");
    let mut earlier = BTreeMap::new();
    for config in configs {
        let Some(map) = config.map.as_map() else { continue };
        let merge = map.iter().find(|(key, _)| is_merge_key(key)).map(|(_, how)| how);
        let joins_lists = merge
            .is_some_and(|it| !it.is_known() || it.mentions("append") || it.mentions("prepend"));
        for (key, value) in map.iter() {
            let Some(span) = config.place(&config.map, key) else { continue };
            // To set a plain value again is the usual way to override it.
            if let Some((lost, first)) = earlier.insert(key, (value, span))
                && !is_merge_key(key)
                && match lost.kind() {
                    Kind::List(items) => {
                        !joins_lists && items.iter().any(|it| !value.items().contains(it))
                    }
                    Kind::Map(entries) => {
                        merge.is_none() && entries.keys().any(|it| value.get(it).is_none())
                    }
                    _ => false,
                }
            {
                report.add(format!("this `{key}` replaces that of an earlier part"), |finding| {
                    let help = "add `merge_how: list(append)+dict(recurse_array)` to this part";
                    finding.at(span, "").also(first, "this one is lost").help(help)
                });
            }
        }
    }
}

fn check_permissions(config: &Config<'_>, report: &mut Report<'_>) {
    for file in config.map.get("write_files").into_iter().flat_map(Value::items) {
        let Some(mode) = file.get("permissions").filter(|it| it.as_int().is_some()) else {
            continue;
        };
        let typed = mode.source().map_or("", Span::text);
        if let Some(span) = config.place(file, "permissions")
            && typed.len() == 3
            && (typed.starts_with(['6', '7'])
                || ["400", "440", "444", "500", "550", "555"].contains(&typed))
        {
            report.at(
                span,
                format!("the permissions {typed} are read as a decimal number"),
                format!("write `'0{typed}'`"),
            );
        }
    }
}
