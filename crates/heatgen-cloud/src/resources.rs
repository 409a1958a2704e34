//! The resources of a running stack, and of all that are nested in it.

use std::collections::BTreeMap;

use derive_more::Deref;
use heatgen_analyze::diff::{Health, Observed, Sighting};
use heatgen_hot::ResourcePath;
use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::Service::{Heat, Nova};
use crate::{CloudError, LiveStack, Phase, Session, Status};

#[derive(Debug, Default, Deref)]
pub struct LiveResources(BTreeMap<ResourcePath, LiveResource>);

#[derive(Clone, Debug, Deserialize)]
pub struct LiveResource {
    resource_name: String,
    #[serde(rename = "resource_type")]
    pub type_name: String,
    #[serde(rename = "resource_status")]
    pub status: Status,
    #[serde(rename = "resource_status_reason")]
    pub reason: Option<String>,
    physical_resource_id: Option<String>,
    links: Vec<Link>,
}

#[derive(Clone, Debug, Deserialize)]
struct Link {
    rel: String,
    href: String,
}

impl LiveResource {
    pub fn id(&self) -> Option<&str> {
        self.physical_resource_id.as_deref().filter(|it| !it.is_empty())
    }

    pub fn is_server(&self) -> bool {
        self.type_name == "OS::Nova::Server"
    }

    pub fn is_stack(&self) -> bool {
        self.linked_stack("nested").is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.status.phase() == Phase::Failed
    }

    /// Whether Heat has begun to make it.
    pub fn is_begun(&self) -> bool {
        self.status.action() != "INIT"
    }

    /// A stack's name and id.
    fn linked_stack(&self, relation: &str) -> Option<[&str; 2]> {
        let mut parts = self.links.iter().find(|it| it.rel == relation)?.href.rsplit('/');
        let (id, name) = (parts.next()?, parts.next()?);
        Some([name, id])
    }
}

impl LiveResources {
    /// Heat's list is flat. A row links to the stack that it is in, and to the one that it holds.
    fn of(rows: &[LiveResource]) -> Self {
        let owners = rows.iter().filter_map(|it| Some((it.linked_stack("nested")?, it)));
        let owners = BTreeMap::from_iter(owners);
        let path = |row: &LiveResource| {
            let owner = |it: &&LiveResource| owners.get(&it.linked_stack("stack")?).copied();
            let chain = Vec::from_iter(std::iter::successors(Some(row), owner).take(rows.len()));
            let names = chain.iter().rev().map(|it| it.resource_name.as_str().into());
            names.fold(ResourcePath::default(), |path, name| path.child(&name))
        };
        Self(rows.iter().map(|row| (path(row), row.clone())).collect())
    }

    pub fn servers(&self) -> impl Iterator<Item = (&ResourcePath, &LiveResource)> {
        self.iter().filter(|(_, it)| it.is_server())
    }

    /// The resource at `owner`, and all that is nested in it.
    pub fn within<'a>(
        &'a self,
        owner: &'a ResourcePath,
    ) -> impl Iterator<Item = (&'a ResourcePath, &'a LiveResource)> {
        self.range(owner..).take_while(|(path, _)| path.names().starts_with(owner.names()))
    }
}

impl Session {
    /// Those of a stack that is gone are none.
    pub fn resources(&self, stack: &LiveStack) -> Result<LiveResources, CloudError> {
        // Heat cuts this down to its own limit.
        let depth = [("nested_depth", "20")];
        match self.list(Heat, &stack.path(&["resources"]), "resources", &depth) {
            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(Default::default()),
            rows => Ok(LiveResources::of(&rows?)),
        }
    }

    /// Tells what Heat will make of the failed resources at the next update.
    pub fn observe(&self, stack: &LiveStack, all: &LiveResources) -> Result<Observed, CloudError> {
        let mut resources = BTreeMap::new();
        for (path, it) in all.iter().filter(|(_, it)| it.is_begun()) {
            let health = match it.id() {
                _ if !it.has_failed() => Health::Sound,
                None => continue,
                Some(_) if it.status.action() == "CHECK" => {
                    Health::Doomed("it is marked unhealthy")
                }
                Some(_) if it.is_stack() => Health::Sound,
                Some(id) if it.is_server() => self.health_of_server(id)?,
                Some(_) if it.type_name.starts_with("OS::Heat::") => {
                    Health::Doomed("it has failed")
                }
                Some(_) => Health::Ailing,
            };
            resources.insert(path.clone(), Sighting { type_name: it.type_name.clone(), health });
        }
        Ok(Observed { resources, is_unfinished: stack.status.phase() != Phase::Complete })
    }

    fn health_of_server(&self, id: &str) -> Result<Health, CloudError> {
        Ok(match self.get::<Json>(Nova, &["servers", id], &[]) {
            Ok(it) if it["server"]["status"] == "ERROR" => Health::Doomed("Nova has it in error"),
            Ok(_) => Health::Sound,
            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => {
                Health::Doomed("Nova no longer has it")
            }
            Err(error) => return Err(error),
        })
    }

    /// Has the next update replace it. Twice does no more than once.
    pub fn mark_unhealthy(&self, resource: &LiveResource) -> Result<(), CloudError> {
        let [name, id] = resource.linked_stack("stack").unwrap_or_default();
        let url = self.url(Heat, &["stacks", name, id, "resources", &resource.resource_name])?;
        let body = json!({"mark_unhealthy": true, "resource_status_reason": "it failed to boot"});
        self.patience.get().persist(|| self.send(Heat, &Method::PATCH, &url, Some(&body)).map(drop))
    }

    pub fn server_name(&self, id: &str) -> Result<String, CloudError> {
        let shown: Json = self.get(Nova, &["servers", id], &[])?;
        Ok(shown["server"]["name"].as_str().unwrap_or(id).to_owned())
    }

    pub fn console(&self, server: &str, lines: usize) -> Result<String, CloudError> {
        let url = self.url(Nova, &["servers", server, "action"])?;
        let body = json!({"os-getConsoleOutput": {"length": lines}});
        let answer = self.send(Nova, &Method::POST, &url, Some(&body))?;
        Ok(answer["output"].as_str().unwrap_or_default().to_owned())
    }
}
