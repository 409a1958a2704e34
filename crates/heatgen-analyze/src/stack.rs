//! The tree of resources that a deployment makes.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_hot::{ByName, Map, Replacement, ResourcePath, Value};
use heatgen_yaml::Span;

use crate::{Property, ResourceType, TemplateFile};

pub(crate) const SERVER: &str = "OS::Nova::Server";
pub(crate) const KEY_PAIR: &str = "OS::Nova::KeyPair";
pub(crate) const PORT: &str = "OS::Neutron::Port";
pub(crate) const SUBNET: &str = "OS::Neutron::Subnet";

/// The root stack, a nested template, or the members of a group.
#[derive(Debug, Default)]
pub struct Stack {
    /// `None` for the members of a group.
    pub(crate) template: Option<Arc<TemplateFile>>,
    /// As `get_param` sees them.
    pub parameters: Map,
    /// In the order written, without those whose condition is false.
    pub resources: ByName<Arc<Resource>>,
    /// The conditions that are false, by the name of the resource that each leaves out.
    pub(crate) absent: Map,
    pub outputs: Map,
    pub(crate) replacements: Vec<Replacement>,
}

#[derive(Debug)]
pub struct Resource {
    pub path: ResourcePath,
    /// The place of the name, or for a group's member that of its definition.
    pub span: Span,
    /// As written, before the registry.
    pub type_name: Value,
    pub(crate) implementation: Implementation,
    /// True, or an unknown on which its existence depends. A group of unknown size has one such
    /// member, which stands for all.
    pub condition: Value,
    /// The resolved properties, spelt and typed as in the template.
    pub written: Value,
    /// The same as Heat compares them: converted, under their current names, with defaults.
    pub properties: Value,
    pub metadata: Option<Value>,
    pub(crate) update_policy: Option<Value>,
    pub deletion_policy: Option<Value>,
    pub external_id: Option<Value>,
    /// The registry's `restricted_actions`: `update`, `replace`, or both.
    pub(crate) restricted_actions: Vec<String>,
    pub(crate) dependencies: Vec<Dependency>,
    /// Its template's stack, or its members.
    pub nested: Option<Stack>,
    /// If it is unread: the files, registry and parameter defaults on which its contents may depend.
    pub(crate) within_reach: Option<Value>,
    /// Whether it was made with values that may not be meant for it, so that its faults mean nothing.
    pub(crate) speculative: bool,
}

/// What the registry makes of a type.
#[derive(Clone, Debug)]
pub(crate) enum Implementation {
    Builtin(&'static ResourceType),
    Template(Arc<TemplateFile>),
    /// Not found, unreadable, or behind a URL.
    Unknown,
}

/// A `depends_on`, `get_resource` or `get_attr`.
#[derive(Clone, Debug)]
pub(crate) struct Dependency {
    /// A resource of the same stack.
    pub(crate) name: Arc<str>,
    pub(crate) span: Span,
    /// False on one side of an `if` whose condition is unknown.
    pub(crate) certain: bool,
}

impl Stack {
    /// The resource at a path that starts in this stack.
    pub fn find(&self, path: &ResourcePath) -> Option<&Resource> {
        let (last, parents) = path.names().split_last()?;
        let stack =
            parents.iter().try_fold(self, |s, name| s.resources.get(name)?.nested.as_ref())?;
        stack.resources.get(last).map(|resource| &**resource)
    }

    /// What the user calls each parameter of the tree, where a template says so.
    pub(crate) fn keys(&self) -> BTreeMap<&str, &str> {
        let stacks = self.walk().filter_map(|it| it.nested.as_ref()).chain([self]);
        let parameters =
            stacks.filter_map(|it| it.template.as_ref()).flat_map(|it| it.parameters.values());
        parameters.filter_map(|it| Some((&*it.name, it.key.as_deref()?))).collect()
    }

    /// Every resource of the tree, each before those nested in it.
    pub fn walk(&self) -> impl Iterator<Item = &Resource> {
        let mut pending: Vec<&Resource> = self.resources.values().rev().map(|r| &**r).collect();
        std::iter::from_fn(move || {
            let resource = pending.pop()?;
            let nested = resource.nested.iter().flat_map(|stack| stack.resources.values());
            pending.extend(nested.rev().map(|r| &**r));
            Some(resource)
        })
    }
}

impl Resource {
    pub fn name(&self) -> &str {
        self.path.name()
    }

    pub(crate) fn builtin(&self) -> Option<&'static ResourceType> {
        match self.implementation {
            Implementation::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    /// Whether it is of this built-in type, by whatever name.
    pub fn is(&self, builtin: &str) -> bool {
        self.builtin_name() == builtin
    }

    /// Empty unless it is of a built-in type.
    pub fn builtin_name(&self) -> &'static str {
        self.builtin().map_or("", |builtin| builtin.name)
    }

    /// One of [`Self::properties`], unless it is absent or null.
    pub fn property(&self, name: &str) -> Option<&Value> {
        self.properties.get(name)
    }

    /// How many of a group's members Heat updates at once when their definition changes.
    pub fn batch_size(&self) -> Option<usize> {
        let rolling = self.update_policy.as_ref()?.get("rolling_update")?;
        usize::try_from(rolling.get("max_batch_size").map_or(Some(1), Value::as_int)?).ok()
    }

    /// A server's block devices, in both notations.
    pub(crate) fn disks(&self) -> impl Iterator<Item = &Value> {
        self.items("block_device_mapping").iter().chain(self.items("block_device_mapping_v2"))
    }

    /// The router that it adds routes to, and those routes.
    pub(crate) fn routes(&self) -> Option<(&Value, &[Value])> {
        Some(match self.builtin_name() {
            "OS::Neutron::ExtraRoute" => {
                (self.property("router_id")?, std::slice::from_ref(&self.properties))
            }
            "OS::Neutron::ExtraRouteSet" => (self.property("router")?, self.items("routes")),
            _ => return None,
        })
    }

    /// How many members a scaling group starts with.
    pub(crate) fn first_size(&self) -> Option<usize> {
        let size = self.property("desired_capacity").or(self.property("min_size"));
        size.filter(|_| self.is("OS::Heat::AutoScalingGroup"))?.as_int()?.try_into().ok()
    }

    /// Whether deleting it leaves it in the cloud.
    pub fn is_retained(&self) -> bool {
        let policy = self.deletion_policy.as_ref().and_then(Value::as_text);
        policy.is_some_and(|policy| policy.eq_ignore_ascii_case("retain"))
    }

    /// Whether it is a stack whose resources cannot be told offline.
    pub(crate) fn is_unread(&self) -> bool {
        const STACKS: [&str; 5] = [
            "AWS::CloudFormation::Stack",
            "OS::Heat::AutoScalingGroup",
            "OS::Heat::ResourceChain",
            "OS::Heat::ResourceGroup",
            "OS::Heat::Stack",
        ];
        let is_stack = self.builtin().is_none_or(|builtin| STACKS.contains(&builtin.name));
        is_stack && self.nested.is_none() && self.external_id.is_none()
    }

    /// The built-in type or the template, for a message.
    pub(crate) fn type_title(&self) -> String {
        match &self.implementation {
            Implementation::Template(file) => file.path().to_owned(),
            _ => self.type_name.as_text().unwrap_or_default().to_owned(),
        }
    }

    /// The items of a list among its properties, or none.
    pub fn items(&self, property: &str) -> &[Value] {
        self.property(property).map(Value::items).unwrap_or_default()
    }
}

impl Implementation {
    /// The schema of all properties, as one map. A stub takes anything, and has none.
    pub(crate) fn schema(&self) -> Option<&Property> {
        match self {
            Self::Builtin(builtin) => builtin.properties.as_ref(),
            Self::Template(file) => Some(&file.schema),
            Self::Unknown => None,
        }
    }
}
