//! The request that creates or updates a stack.

use std::collections::BTreeMap;

use heatgen_analyze::{MASK, Submission};
use serde_json::{Value as Json, json};

/// What a stack is to become.
pub struct Order {
    pub submission: Submission,
    /// [`MASK`] keeps the value that the stack has.
    pub parameters: BTreeMap<String, String>,
    pub timeout_minutes: u32,
}

impl Order {
    pub fn body(&self, tags: &[&str]) -> Json {
        let mut body = json!(self.submission);
        let given = self.parameters.iter().filter(|(_, value)| *value != MASK);
        body["parameters"] = json!(BTreeMap::from_iter(given));
        body["timeout_mins"] = self.timeout_minutes.into();
        body["tags"] = tags.join(",").into();
        body
    }

    /// Heat gives no hidden value back, so only `PATCH` can keep one. That keeps all else too,
    /// unless it is told otherwise.
    pub fn needs_patch(&self) -> bool {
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

    pub fn as_patch(&self, mut body: Json, running: &Submission) -> Json {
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
