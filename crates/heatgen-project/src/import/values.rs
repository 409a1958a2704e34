//! Takes one parameter through Heat's conversions, and then through the model's checks.

use heatgen_compile::type_of;
use heatgen_hot::{ParameterType, Value};
use heatgen_model::{Domain, Problems, Setting, SettingValue};
use heatgen_yaml::{Diagnostic, Entry, Source, Writer};
use serde_json::{Value as Json, json};

use super::remark::{Remark, shown};

const SCRATCH: &str = "value";

/// The value that Heat would have used, or why no profile can hold it.
pub(super) fn read(
    entry: &Entry,
    setting: &Setting,
    remarks: &mut Vec<Remark>,
) -> Result<SettingValue, Diagnostic> {
    let (name, place) = (entry.name(), Some(&entry.key.span));
    let heat_type = type_of(setting.domain());
    let mut heats = heat_type
        .convert(&Value::from_node(&entry.value))
        .ok_or_else(|| Diagnostic::error(format!("Heat takes only {}", heat_type.wanted())))?
        .to_json();
    if matches!(setting.domain(), Domain::Map(_)) {
        drop_refused_entries(&mut heats, setting, entry, remarks);
    }
    let is_empty_collection = heat_type == ParameterType::Json && heats == "";
    let value = checked(setting, if is_empty_collection { Json::Null } else { heats.clone() })?;

    let ours = setting.to_parameter(&value);
    let is_same_number = ours.is_number() && ours.as_f64() == heats.as_f64();
    if ours != heats && !is_same_number {
        let text = format!("`{name}` becomes {}, where Heat had {}", shown(&ours), shown(&heats));
        let turns_on = *setting.domain() == Domain::TextFlag && value.get() == Some(&true);
        let caution = turns_on.then_some("a template that compares it with 'true' took it as off");
        remarks.push(Remark::new(place, text).help(caution));
    } else if let Some((typed, text)) = entry.value.text().zip(heats.as_str())
        && typed != text
    {
        let text = format!("`{name}` is {}, which is what Heat makes of `{typed}`", shown(&heats));
        remarks.push(Remark::new(place, text).help(["if that was not meant, correct the profile"]));
    }
    Ok(value)
}

/// Reads `value` as the model would from a profile.
fn checked(setting: &Setting, value: Json) -> Result<SettingValue, Diagnostic> {
    let mut writer = Writer::default();
    writer.top(SCRATCH, &value.into());
    let root = heatgen_yaml::read(&Source::new(SCRATCH, writer.finish()))?.root;
    let mut problems = Problems::default();
    root.get(SCRATCH).and_then(|node| setting.read(node, &mut problems)).ok_or_else(|| {
        let first = problems.into_sorted().into_iter().next();
        let error = first.unwrap_or_else(|| Diagnostic::error("a profile cannot hold it"));
        // An error about a secret has its place in its title.
        let title = error.title().trim_start_matches(&format!("{SCRATCH}:1: "));
        error.helps().iter().fold(Diagnostic::error(title), Diagnostic::help)
    })
}

/// One wrong label does not cost a role its others.
fn drop_refused_entries(
    metadata: &mut Json,
    setting: &Setting,
    entry: &Entry,
    remarks: &mut Vec<Remark>,
) {
    let mut passes = |path: String, alone: Json| {
        let Err(error) = checked(setting, alone) else { return true };
        let name = format!("{}.{path}", entry.name());
        remarks.push(
            Remark::left_out(Some(&entry.key.span), &name, error.title()).help(error.helps()),
        );
        false
    };
    if let Some(Json::Object(labels)) = metadata.get_mut("labels") {
        labels
            .retain(|key, value| passes(format!("labels.{key}"), json!({"labels": {key: value}})));
    }
    if let Json::Object(entries) = metadata {
        entries.retain(|key, value| passes(key.clone(), json!({key: value})));
    }
}
