//! Heat's stacks: finding one, reading what it was made from, and changing it at most once.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::{Duration, Instant, SystemTime};

use derive_more::{Deref, Display};
use heatgen_analyze::Submission;
use heatgen_fleet::{Order, Phase, Status};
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

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct LiveStack {
    pub id: String,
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

impl LiveStack {
    pub(crate) fn path<'a>(&'a self, rest: &[&'a str]) -> Vec<&'a str> {
        [&["stacks", &self.name, &self.id], rest].concat()
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().flatten().map(String::as_str)
    }
}

impl Session {
    pub fn stack(&self, name: &str) -> Result<Option<LiveStack>, CloudError> {
        let mut stacks = self.stacks_named(name)?;
        match stacks.len() {
            0 | 1 => Ok(stacks.pop()),
            _ => Err(CloudError::Twins {
                name: name.to_owned(),
                ids: stacks.into_iter().map(|it| it.id).collect(),
            }),
        }
    }

    /// There can be several: Heat checks a name, and takes it only after it has validated the stack.
    pub fn stacks_named(&self, name: &str) -> Result<Vec<LiveStack>, CloudError> {
        let mut stacks = self.stacks(&[("name", name)])?;
        stacks.retain(|it| it.name == name);
        Ok(stacks)
    }

    /// Those of this project.
    pub fn stacks(&self, filter: &[(&str, &str)]) -> Result<Vec<LiveStack>, CloudError> {
        let mut stacks: Vec<LiveStack> = self.list(Heat, &["stacks"], "stacks", filter)?;
        let project = self.project_id();
        stacks.retain(|it| it.project.is_none() || it.project.as_ref() == Some(&project));
        Ok(stacks)
    }

    /// The same stack as it is now, unless it is gone. Another may have taken its name.
    pub fn refreshed(&self, stack: &LiveStack) -> Result<Option<LiveStack>, CloudError> {
        Ok(self.stacks_named(&stack.name)?.into_iter().find(|it| it.id == stack.id))
    }

    pub fn submission(&self, stack: &LiveStack) -> Result<Submission, CloudError> {
        let part = |name| self.get::<Json>(Heat, &stack.path(&[name]), &[]);
        let (template, environment) = (part("template")?, part("environment")?);
        let files: Option<BTreeMap<String, Json>> = typed(Heat, part("files")?)?;
        let as_text = |file: Json| file.as_str().map_or_else(|| file.to_string(), str::to_owned);
        let files = files.into_iter().flatten().map(|(key, file)| (key, as_text(file))).collect();
        Ok(Submission { template, environment, files }.masked())
    }

    pub fn outputs(&self, stack: &LiveStack) -> Result<BTreeMap<String, Json>, CloudError> {
        let shown: Json = self.get(Heat, &stack.path(&[]), &[])?;
        let outputs = shown["stack"]["outputs"].as_array().into_iter().flatten();
        let entry =
            |it: &Json| Some((it["output_key"].as_str()?.to_owned(), it["output_value"].clone()));
        Ok(outputs.filter_map(entry).collect())
    }

    /// Gives the request's tag.
    pub(crate) fn create(&self, name: &str, order: &Order) -> Result<String, CloudError> {
        let tag = request_tag();
        let mut body = order.body(&[&tag]);
        body["stack_name"] = name.into();
        self.change(Method::POST, &["stacks"], Some(&body), || self.has_tag(name, &tag))?;
        Ok(tag)
    }

    /// `running` is what the stack was made from. With no `order`, it stays that.
    pub(crate) fn update(
        &self,
        stack: &LiveStack,
        running: &Submission,
        order: Option<&Order>,
    ) -> Result<String, CloudError> {
        let tag = request_tag();
        let others = stack.tags().filter(|it| !it.starts_with(REQUEST_TAG));
        let tags = Vec::from_iter(others.chain([&*tag]));
        let (method, body) = match order {
            None => (Method::PATCH, json!({"tags": tags.join(",")})),
            Some(order) if order.needs_patch() => {
                (Method::PATCH, order.as_patch(order.body(&tags), running))
            }
            Some(order) => (Method::PUT, order.body(&tags)),
        };
        self.change(method, &stack.path(&[]), Some(&body), || self.has_tag(&stack.name, &tag))?;
        Ok(tag)
    }

    /// Has Heat give up on what is under way, and undo none of it.
    pub(crate) fn cancel(&self, stack: &LiveStack) -> Result<(), CloudError> {
        let has_ended =
            || Ok(self.refreshed(stack)?.is_none_or(|it| it.status.phase() != Phase::InProgress));
        let body = json!({"cancel_without_rollback": null});
        self.change(Method::POST, &stack.path(&["actions"]), Some(&body), has_ended)?;
        comes_true(STOPPING, has_ended).map(drop)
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
        // Heat acts with this token until the end. If there is no new one, the old may still do.
        let _ = self.log_in();
        self.patience.get().persist(|| {
            let Err(error) = self.send(Heat, &method, &url, body) else { return Ok(()) };
            let is_silent = matches!(error.status().map(u16::from), Some(403 | 500));
            if is_silent && method == Method::POST && self.is_refused_trusts() && !took_effect()? {
                return Err(CloudError::NoTrust);
            }
            let wait = if error.is_ambiguous() { SETTLING } else { Duration::ZERO };
            if comes_true(wait, &took_effect)? { Ok(()) } else { Err(error) }
        })
    }
}

pub(crate) fn comes_true(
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
