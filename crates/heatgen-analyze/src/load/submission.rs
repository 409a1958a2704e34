//! A deployment as Heat's API takes it, and gives it back: JSON in which a file is named by a key.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::Map;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{Deployment, Library, beside, is_template_name, is_upload, is_url, tidy};

/// What Heat shows in place of a hidden parameter's value.
pub const MASK: &str = "******";

/// Opens the path of each file of a running stack.
const RUNNING: &str = "/running/";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Submission {
    pub template: Json,
    pub environment: Json,
    pub files: BTreeMap<String, String>,
}

impl Library {
    /// What to send for a template and its env files, unless one of them cannot be read.
    pub fn submission(&mut self, deployment: &Deployment) -> Option<Submission> {
        let (root, inputs) =
            self.load(&Deployment { parameters: Vec::new(), ..deployment.clone() })?;
        let template = &inputs.template;
        let as_sent = |path: &str, mut json: Json| {
            rename_files(&mut json, &|name| key_of(&beside(path, name)));
            json
        };
        let mut paths = inputs.registry.all_template_paths();
        paths.extend(self.uploads_of(template).map(str::to_owned));
        let mut files = BTreeMap::new();
        for (path, text, _) in self.uploaded(paths) {
            let text = match self.templates.get(path) {
                Some(Some(file)) => as_sent(path, file.root.to_json()).to_string(),
                _ => text.to_owned(),
            };
            files.insert(key_of(path), text);
        }
        let mut sections = json!({});
        for environment in &inputs.environments {
            let (path, mut own) =
                (environment.root.span.source().name(), environment.root.to_json());
            // Only this copy tells the env file's parameters from those of the command line later on.
            files.insert(key_of(path), own.to_string());
            if let Some(registry) = own.get_mut("resource_registry") {
                rename_targets(registry, &|name| key_of(&beside(path, name)));
            }
            overlay(&mut sections, own, 2);
        }
        if let (Some(sections), [_, .., last]) =
            (sections.as_object_mut(), &inputs.environments[..])
        {
            let merged =
                |map: &Map| Json::from_iter(map.iter().map(|(name, it)| (name, it.to_json())));
            sections.shift_remove("parameter_merge_strategies");
            sections.insert("parameters".to_owned(), merged(&inputs.parameters));
            sections.insert("parameter_defaults".to_owned(), merged(&inputs.defaults));
            let copy = json!({"parameters": sections["parameters"]}).to_string();
            files.insert(format!("{}.merged", key_of(last.root.span.source().name())), copy);
        }
        let template = as_sent(template, root.root.to_json());
        Some(Submission { template, environment: sections, files })
    }

    /// The root template's parameters that no env file sets, and whether each has a default.
    pub fn open_parameters(&mut self, deployment: &Deployment) -> BTreeMap<String, bool> {
        let Some((root, inputs)) = self.load(deployment) else { return BTreeMap::new() };
        let sets = |section: &Map, name: &str| section.get(name).is_some();
        let open = root.parameters.values().filter(|it| {
            !inputs.environments.iter().any(|file| {
                sets(&file.parameters, &it.name) || sets(&file.parameter_defaults, &it.name)
            })
        });
        open.map(|it| (it.name.to_string(), it.default.is_some())).collect()
    }
}

impl Submission {
    /// The files of a running stack, as a library can read them.
    pub fn unpack(&self) -> (Library, Deployment) {
        let rename = |key: &str| match self.files.contains_key(key) {
            true => path_of(key),
            false => key.to_owned(),
        };
        let as_read = |mut template: Json| {
            rename_files(&mut template, &rename);
            format!("{template:#}")
        };
        let file = |(key, text): (&String, &String)| {
            let template = parsed(text).filter(is_template);
            (path_of(key), template.map_or_else(|| text.clone(), as_read))
        };
        let mut files: BTreeMap<_, _> = self.files.iter().map(file).collect();

        let mut environment = json!({});
        for name in ["parameters", "parameter_defaults", "resource_registry"] {
            environment[name] = self.section(name).cloned().unwrap_or_default().into();
        }
        rename_targets(&mut environment["resource_registry"], &rename);
        let deployment = Deployment::of("/running template", "/running environment");
        files.insert(deployment.template.clone(), as_read(self.template.clone()));
        files.insert(deployment.environments[0].clone(), format!("{environment:#}"));
        (Library::new(files), deployment)
    }

    /// Heat before 2023 gives hidden values back in clear.
    #[must_use]
    pub fn masked(mut self) -> Self {
        let declared = self.template["parameters"].as_object().into_iter().flatten();
        let is_on = |flag: &Json| as_text(flag).eq_ignore_ascii_case("true");
        for (name, _) in declared.filter(|(_, it)| is_on(&it["hidden"])) {
            let given = self.environment.get_mut("parameters").and_then(|it| it.get_mut(name));
            given.into_iter().for_each(|it| *it = MASK.into());
        }
        self
    }

    /// Edits each nested template.
    pub fn edit_templates(&mut self, edit: impl Fn(&mut Json)) {
        for text in self.files.values_mut() {
            if let Some(mut template) = parsed(text).filter(is_template) {
                edit(&mut template);
                *text = template.to_string();
            }
        }
    }

    pub fn section(&self, name: &str) -> Option<&serde_json::Map<String, Json>> {
        self.environment.get(name)?.as_object()
    }

    /// The parameters of a running stack that came from no env file. Heat keeps all in one map, but
    /// it also keeps the env files.
    pub fn deploy_time_parameters(&self) -> BTreeMap<String, String> {
        let documents = self.files.values().filter_map(|text| parsed(text));
        let env_files = Vec::from_iter(documents.filter(|it| !is_template(it)));
        let mut from_files = BTreeSet::new();
        for (name, value) in
            env_files.iter().filter_map(|it| it["parameters"].as_object()).flatten()
        {
            from_files.extend([(name, as_text(value)), (name, MASK.to_owned())]);
        }
        let all = self.section("parameters").into_iter().flatten();
        let all = all.map(|(name, value)| (name, as_text(value)));
        all.filter(|it| !from_files.contains(it)).map(|(name, text)| (name.clone(), text)).collect()
    }
}

/// Heat merges the entries of each section, and nothing deeper.
fn overlay(below: &mut Json, above: Json, levels: u8) {
    match (below, above) {
        (Json::Object(below), Json::Object(above)) if levels > 0 => {
            for (key, it) in above {
                overlay(below.entry(key).or_insert(Json::Null), it, levels - 1);
            }
        }
        (_, Json::Null) => {}
        (below, above) => *below = above,
    }
}

/// As `--parameter` would give it.
fn as_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Clients send a template as JSON, or as it was written.
fn parsed(text: &str) -> Option<Json> {
    let as_yaml = || heatgen_yaml::read(&heatgen_yaml::Source::new("", text)).ok();
    serde_json::from_str(text).ok().or_else(|| Some(as_yaml()?.root.to_json()))
}

fn is_template(document: &Json) -> bool {
    document.get("heat_template_version").is_some()
}

fn key_of(path: &str) -> String {
    if is_url(path) { path.to_owned() } else { format!("file:///{path}") }
}

fn path_of(key: &str) -> String {
    tidy(&format!("{RUNNING}{}", key.trim_start_matches("file:")))
}

fn rename_files(part: &mut Json, rename: &dyn Fn(&str) -> String) {
    for (key, value) in part.as_object_mut().into_iter().flatten() {
        match value {
            Json::String(name) if is_upload(key, name) => *name = rename(name),
            _ => rename_files(value, rename),
        }
    }
    part.as_array_mut().into_iter().flatten().for_each(|item| rename_files(item, rename));
}

fn rename_targets(registry: &mut Json, rename: &dyn Fn(&str) -> String) {
    for value in registry.as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
        match value {
            Json::String(name) if is_template_name(name) => *name = rename(name),
            _ => rename_targets(value, rename),
        }
    }
}
