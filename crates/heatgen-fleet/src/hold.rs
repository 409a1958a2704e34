//! Keeps servers as they are while Heat is given the rest of a change.
//!
//! Heat can only update a whole stack. So in what is sent for a step, each server's fragment reads
//! its build from a table, in place of its parameters. The table stays in the stack, where the next
//! look finds it. The last step sends the tree as it was rendered, and so leaves no trace.

use std::collections::BTreeMap;

use heatgen_analyze::{Stack, Submission};
use heatgen_hot::{ResourcePath, Value};
use serde_json::{Map, Value as Json, json};

use crate::description::{fragment_of, servers};
use crate::fleet::Fleet;
use crate::live::NameAndId;
use crate::node::StackNode;

const TABLE: &str = "heatgen_builds";
const NAME: &str = "server_name";
const OWN_IMAGE: &str = "role.image";
const ON_SCRIPT_CHANGE: &str = "user_data_update_policy";
/// The parameters of a server's fragment that the table stands in for.
const PARAMETERS: [&str; 6] =
    ["image", OWN_IMAGE, "flavor", "availability_zone", "root_volume_size", ON_SCRIPT_CHANGE];
/// Heat takes a script that it is told to ignore as the one that runs, so the table remembers.
const HAS_OLD_SCRIPT: &str = "has_old_script";

/// What one server is made from: its row of the table.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Build(Map<String, Json>);

impl Build {
    /// None unless a fragment of heatgen's is around the server.
    pub(crate) fn of(root: &Stack, server: &ResourcePath) -> Option<Self> {
        let given = &fragment_of(root, server).parameters;
        given.get("node_type").and(given.get(NAME))?;
        let row = given.get(TABLE).zip(name_of(root, server)).and_then(|(all, name)| all.get(name));
        let entry = |key: &str| {
            Some((key.to_owned(), row.map_or(given.get(key), |it| it.get(key))?.to_json()))
        };
        let build =
            Self(PARAMETERS.into_iter().chain([HAS_OLD_SCRIPT]).filter_map(entry).collect());
        // A row names its image once, whichever parameter has chosen it.
        let image = build.get(OWN_IMAGE).filter(|it| *it != "").or(build.get("image")).cloned();
        Some(build.with("image", image).with(OWN_IMAGE, ""))
    }

    pub(crate) fn get(&self, parameter: &str) -> Option<&Json> {
        self.0.get(parameter)
    }

    pub(crate) fn with(mut self, parameter: &str, value: impl Into<Json>) -> Self {
        self.0.insert(parameter.to_owned(), value.into());
        self
    }

    pub(crate) fn follows_script(&self) -> bool {
        self.get(ON_SCRIPT_CHANGE).is_some_and(|it| it == "REPLACE")
    }

    pub(crate) fn has_old_script(&self) -> bool {
        self.get(HAS_OLD_SCRIPT).is_some_and(|it| it == true)
    }

    /// The row that keeps it as it is, in a fragment whose parameters are those of `next`.
    pub(crate) fn kept(self, next: Self, has_old_script: bool) -> Self {
        let unset = next.0.into_iter().map(|(key, value)| match key.as_str() {
            "root_volume_size" => (key, 0.into()),
            _ => (key, value),
        });
        Self(unset.chain(self.0).collect())
            .with(ON_SCRIPT_CHANGE, "IGNORE")
            .with(HAS_OLD_SCRIPT, has_old_script)
    }
}

/// Whether the stack is in the middle of a roll.
pub(crate) fn has_table(root: &Stack) -> bool {
    servers(root).any(|server| fragment_of(root, &server.path).parameters.get(TABLE).is_some())
}

/// `submission`, whose expansion is `root`, with these servers built otherwise.
pub(crate) fn with_builds(
    submission: &Submission,
    root: &Stack,
    builds: &BTreeMap<ResourcePath, Build>,
) -> Submission {
    let row = |path: &ResourcePath| {
        let build = builds.get(path).cloned().or_else(|| Build::of(root, path))?;
        Some((name_of(root, path)?.to_owned(), Json::Object(build.0)))
    };
    let table = Json::Object(servers(root).filter_map(|server| row(&server.path)).collect());
    let mut held = submission.clone();
    held.edit_templates(|template| {
        if [NAME, "node_type"].iter().all(|it| template["parameters"].get(it).is_some()) {
            read_from_table(template);
            template["parameters"][TABLE] = json!({"type": "json", "default": table});
        }
    });
    // In batches of Heat's own, a server that is replaced out of turn would get the old script.
    let resources = held.template.get_mut("resources").and_then(Json::as_object_mut);
    for resource in resources.into_iter().flat_map(Map::values_mut).filter_map(Json::as_object_mut)
    {
        resource.remove("update_policy");
    }
    held
}

/// The true builds of the servers that an update did not get to, if there are any.
pub(crate) fn left_behind(fleet: &Fleet, root: &Stack) -> Option<BTreeMap<ResourcePath, Build>> {
    let in_nova = |node: &StackNode| {
        let (server, stated) = (node.server.as_ref()?, Build::of(root, &node.path)?);
        let mend = |build: Build, (key, found): (&str, &Option<NameAndId>)| {
            let agrees = |it: &&NameAndId| {
                build.get(key).is_none_or(|named| *named == it.name || *named == it.id)
            };
            match found.as_ref().filter(|it| !agrees(it)) {
                Some(found) => build.with(key, found.name.as_str()),
                None => build,
            }
        };
        let found = [("image", &server.image), ("flavor", &server.flavor)];
        let real = found.into_iter().fold(stated.clone(), mend);
        (real != stated).then(|| (node.path.clone(), real))
    };
    Some(BTreeMap::from_iter(fleet.nodes.iter().filter_map(in_nova))).filter(|it| !it.is_empty())
}

fn name_of<'a>(root: &'a Stack, server: &ResourcePath) -> Option<&'a str> {
    fragment_of(root, server).parameters.get(NAME).and_then(Value::as_text)
}

fn read_from_table(part: &mut Json) {
    match part {
        Json::Object(entries) => match entries.get_mut("get_param") {
            Some(name) if PARAMETERS.iter().any(|it| name == it) => {
                *name = json!([TABLE, {"get_param": NAME}, name]);
            }
            _ => entries.values_mut().for_each(read_from_table),
        },
        Json::Array(items) => items.iter_mut().for_each(read_from_table),
        _ => {}
    }
}
