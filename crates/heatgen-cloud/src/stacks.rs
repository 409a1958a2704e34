//! Heat's stacks: finding one, reading what it was made from, and changing it at most once.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::{Duration, Instant, SystemTime};

use derive_more::{Deref, Display};
use heatgen_analyze::{MASK, Submission};
use http::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::Service::Heat;
use crate::session::typed;
use crate::{CloudError, Session};

/// Opens the tag by which a request that got no answer is recognised afterwards.
const REQUEST_TAG: &str = "heatgen-request-";
/// How long Heat may go on validating a request whose connection is gone.
const SETTLING: Duration = Duration::from_secs(40);
const STOPPING: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Deref, Display)]
pub struct StackName(String);

impl FromStr for StackName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
        let is_valid = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.chars().all(is_allowed)
            && name.len() <= 255;
        is_valid
            .then(|| Self(name.to_owned()))
            .ok_or("a stack's name is a letter, followed by letters, digits, `_`, `-` and `.`")
    }
}

/// Such as `CREATE_IN_PROGRESS`.
#[derive(Clone, Debug, Deserialize, Display, PartialEq, Eq)]
pub struct Status(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    InProgress,
    Complete,
    Failed,
}

impl Status {
    pub fn action(&self) -> &str {
        self.0.split('_').next().unwrap_or_default()
    }

    pub fn phase(&self) -> Phase {
        match self.0.rsplit('_').next() {
            Some("PROGRESS") => Phase::InProgress,
            Some("COMPLETE") => Phase::Complete,
            _ => Phase::Failed,
        }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct LiveStack {
    pub(crate) id: String,
    #[serde(rename = "stack_name")]
    pub name: String,
    #[serde(rename = "stack_status")]
    pub status: Status,
    #[serde(rename = "stack_status_reason")]
    pub reason: Option<String>,
    updated_time: Option<String>,
    tags: Option<Vec<String>>,
    /// Only an administrator is told, who sees the stacks of all projects.
    project: Option<String>,
}

/// What a stack is to become.
pub struct Order {
    pub submission: Submission,
    /// [`MASK`] keeps the value that the stack has.
    pub parameters: BTreeMap<String, String>,
    pub timeout_minutes: u32,
}

impl LiveStack {
    pub(crate) fn path<'a>(&'a self, rest: &[&'a str]) -> Vec<&'a str> {
        [&["stacks", &self.name, &self.id], rest].concat()
    }

    fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().flatten().map(String::as_str)
    }
}

impl Order {
    fn body(&self, tags: &[&str]) -> Json {
        let mut body = json!(self.submission);
        let given = self.parameters.iter().filter(|(_, value)| *value != MASK);
        body["parameters"] = json!(BTreeMap::from_iter(given));
        body["timeout_mins"] = self.timeout_minutes.into();
        body["tags"] = tags.join(",").into();
        body
    }

    /// Heat gives no hidden value back, so only `PATCH` can keep one. That keeps all else too,
    /// unless it is told otherwise.
    fn needs_patch(&self) -> bool {
        self.parameters.values().any(|it| it == MASK)
    }

    fn dropped<'a>(&self, running: &'a Submission, section: &str) -> Vec<&'a String> {
        let stays =
            |name: &str| self.submission.section(section).is_some_and(|it| it.contains_key(name));
        let names = running.section(section).into_iter().flat_map(|it| it.keys());
        names.filter(|name| !stays(name)).collect()
    }

    /// The `parameter_defaults` that the update should drop, and cannot.
    pub fn stuck_defaults<'a>(&self, running: &'a Submission) -> Vec<&'a String> {
        if self.needs_patch() { self.dropped(running, "parameter_defaults") } else { Vec::new() }
    }

    fn as_patch(&self, mut body: Json, running: &Submission) -> Json {
        let mut cleared = self.dropped(running, "parameters");
        cleared.retain(|name| !self.parameters.contains_key(*name));
        body["clear_parameters"] = json!(cleared);
        for name in self.dropped(running, "resource_registry") {
            if name != "resources" {
                body["environment"]["resource_registry"][name] = Json::Null;
            }
        }
        body
    }
}

impl Session {
    pub fn stack(&self, name: &str) -> Result<Option<LiveStack>, CloudError> {
        Ok(self.stacks(&[("name", name)])?.into_iter().find(|it| it.name == name))
    }

    /// Those of this project.
    pub fn stacks(&self, filter: &[(&str, &str)]) -> Result<Vec<LiveStack>, CloudError> {
        let mut stacks: Vec<LiveStack> = self.list(Heat, &["stacks"], "stacks", filter)?;
        let project = self.project_id();
        stacks.retain(|it| it.project.is_none() || it.project == project);
        Ok(stacks)
    }

    /// The same stack as it is now, unless it is gone. Another may have taken its name.
    pub fn refreshed(&self, stack: &LiveStack) -> Result<Option<LiveStack>, CloudError> {
        Ok(self.stack(&stack.name)?.filter(|it| it.id == stack.id))
    }

    pub fn submission(&self, stack: &LiveStack) -> Result<Submission, CloudError> {
        let part = |name| self.get::<Json>(Heat, &stack.path(&[name]), &[]);
        let (template, environment) = (part("template")?, part("environment")?);
        let files: Option<BTreeMap<String, Json>> = typed(Heat, part("files")?)?;
        let as_text = |file: Json| file.as_str().map_or_else(|| file.to_string(), str::to_owned);
        let files = files.into_iter().flatten().map(|(key, file)| (key, as_text(file))).collect();
        Ok(Submission { template, environment, files })
    }

    pub fn outputs(&self, stack: &LiveStack) -> Result<BTreeMap<String, Json>, CloudError> {
        let shown: Json = self.get(Heat, &stack.path(&[]), &[])?;
        let outputs = shown["stack"]["outputs"].as_array().into_iter().flatten();
        let entry =
            |it: &Json| Some((it["output_key"].as_str()?.to_owned(), it["output_value"].clone()));
        Ok(outputs.filter_map(entry).collect())
    }

    pub fn create(&self, name: &StackName, order: &Order) -> Result<(), CloudError> {
        let tag = request_tag();
        let mut body = order.body(&[&tag]);
        body["stack_name"] = name.as_str().into();
        self.change(Method::POST, &["stacks"], Some(&body), || self.has_tag(name, &tag))
    }

    /// `running` is what the stack was made from.
    pub fn update(
        &self,
        stack: &LiveStack,
        running: &Submission,
        order: &Order,
    ) -> Result<(), CloudError> {
        let tag = request_tag();
        let others = stack.tags().filter(|it| !it.starts_with(REQUEST_TAG));
        let body = order.body(&Vec::from_iter(others.chain([&*tag])));
        let (method, body) = match order.needs_patch() {
            true => (Method::PATCH, order.as_patch(body, running)),
            false => (Method::PUT, body),
        };
        self.change(method, &stack.path(&[]), Some(&body), || self.has_tag(&stack.name, &tag))
    }

    pub fn delete(&self, stack: &LiveStack) -> Result<(), CloudError> {
        let has_begun = |now: LiveStack| now.status.action() == "DELETE" && now != *stack;
        let is_going = || Ok(self.refreshed(stack)?.is_none_or(has_begun));
        self.change(Method::DELETE, &stack.path(&[]), None, is_going)?;
        // Heat answers at once, but first stops what is under way.
        comes_true(STOPPING, is_going).map(drop)
    }

    fn has_tag(&self, name: &str, tag: &str) -> Result<bool, CloudError> {
        Ok(self.stack(name)?.is_some_and(|stack| stack.tags().any(|it| it == tag)))
    }

    /// Repeats a request only once it is plain that the one before had no effect.
    fn change(
        &self,
        method: Method,
        path: &[&str],
        body: Option<&Json>,
        took_effect: impl Fn() -> Result<bool, CloudError>,
    ) -> Result<(), CloudError> {
        let url = self.url(Heat, path)?;
        self.patience.get().persist(|| {
            let Err(error) = self.send(Heat, &method, &url, body) else { return Ok(()) };
            let wait = if error.is_ambiguous() { SETTLING } else { Duration::ZERO };
            if comes_true(wait, &took_effect)? { Ok(()) } else { Err(error) }
        })
    }
}

fn comes_true(
    within: Duration,
    test: impl Fn() -> Result<bool, CloudError>,
) -> Result<bool, CloudError> {
    let deadline = Instant::now() + within;
    while !test()? {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        std::thread::sleep(Duration::from_secs(2));
    }
    Ok(true)
}

fn request_tag() -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{REQUEST_TAG}{:x}", now.as_micros())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_keeps_the_secrets_and_drops_what_the_env_file_dropped() {
        let made_from = |environment| Submission { environment, ..Submission::default() };
        let running = made_from(json!({
            "parameters": {"size": 2, "flavor": "big", "password": MASK, "key": "k"},
            "parameter_defaults": {"old": 1},
            "resource_registry": {"My::Old": "a.yaml", "resources": {}},
        }));
        let parameters = [("password", MASK), ("key", "k")];
        let order = Order {
            submission: made_from(json!({"parameters": {"size": 3}})),
            parameters: parameters.map(|(name, value)| (name.into(), value.into())).into(),
            timeout_minutes: 5,
        };
        let body = order.as_patch(order.body(&[]), &running);
        assert_eq!(body["parameters"], json!({"key": "k"}));
        assert_eq!(body["clear_parameters"], json!(["flavor"]));
        assert_eq!(body["environment"]["resource_registry"], json!({"My::Old": null}));
        assert_eq!(order.stuck_defaults(&running), ["old"]);
    }
}
