//! Turns templates and environments into the tree of resources that Heat would create.

mod attributes;
mod conversion;
mod group;
mod order;
mod parameters;
mod remote;
mod template;
mod types;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_hot::{Conditions, Fault, Hints, Map, Memo, ResourcePath, Value};
use heatgen_yaml::{Diagnostic, Span};

pub(crate) use self::group::{ANY_MEMBER, removed_names};
pub(crate) use self::order::dependencies_first;
use crate::load::{Inputs, MAX_CHAIN, Registry};
use crate::{
    Dependency, Deployment, Implementation, Library, Limits, Resource, Stack, TemplateFile,
};

/// The most resources that are expanded, whatever the cloud allows.
const MAX_RESOURCES: usize = 200_000;
/// How much data functions may make, for each resource that may be expanded.
const BYTES_PER_RESOURCE: usize = 64 << 10;

#[derive(Debug)]
pub struct Expansion {
    /// `None` if the template or an environment cannot be read.
    pub root: Option<Stack>,
    /// What went wrong on the way. A library tells the faults of a template only once.
    pub faults: Vec<Diagnostic>,
}

impl Library {
    /// Expands a deployment only to measure it. Each group's members are all its first one, so a
    /// stack of any size takes little time.
    pub fn sample(&mut self, deployment: &Deployment) -> Option<Stack> {
        let (file, settings) = self.load(deployment)?;
        let limits = &Limits { resources: MAX_RESOURCES, ..Limits::default() };
        let (values, aim) = (Values::Given, Aim::Measure);
        let plan = Plan { settings: &settings, limits, values, aim, custom_types: None };
        let Expanded { root, exhausted, .. } = plan.expand(self, &file, &settings.registry);
        (!exhausted).then_some(root)
    }

    /// Expands a deployment. A parameter without a value becomes a symbol, and the groups of the
    /// `running` stack remember their removed members.
    pub fn expand(
        &mut self,
        deployment: &Deployment,
        limits: &Limits,
        running: Option<&Stack>,
    ) -> Expansion {
        let Some((file, mut settings)) = self.load(deployment) else {
            return Expansion { root: None, faults: self.take_faults() };
        };
        let groups = running.into_iter().flat_map(Stack::walk).filter(|it| it.nested.is_some());
        settings.removed_members =
            groups.map(|it| (it.path.clone(), group::removed_names(it))).collect();
        let plan = Plan {
            settings: &settings,
            limits,
            values: Values::Given,
            aim: Aim::Compare,
            custom_types: None,
        };
        let Expanded { root, faults, .. } = plan.expand(self, &file, &settings.registry);
        Expansion { root: Some(root), faults }
    }
}

/// How to expand.
#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub(crate) settings: &'a Inputs,
    pub(crate) limits: &'a Limits,
    pub(crate) values: Values,
    pub(crate) aim: Aim,
    /// Set if a custom type may be mapped by a file that was not given, to the types that may not.
    pub(crate) custom_types: Option<&'a BTreeSet<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    /// A group's equal members are all its first one, with that one's path.
    Check,
    /// So are those that differ by their index.
    Measure,
    /// Nothing unknown is stood in for by something known, and `OS::Heat::Stack` is expanded too.
    Compare,
    /// As for a comparison, and each unknown can be spelt as HOT again. A secret is unknown.
    Flatten,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    /// Parameters have the values of the deployment.
    Given,
    /// The root's parameters are unknown, its conditions go both ways, and no group of it is empty.
    Any,
}

pub(crate) struct Expanded {
    pub(crate) root: Stack,
    pub(crate) faults: Vec<Diagnostic>,
    /// Each nested template, with the registry that it saw first.
    pub(crate) reached: Vec<(Arc<TemplateFile>, Registry)>,
    /// Whether expansion was cut short, which is among the faults.
    pub(crate) exhausted: bool,
}

impl Plan<'_> {
    pub(crate) fn expand(
        self,
        library: &mut Library,
        file: &Arc<TemplateFile>,
        registry: &Registry,
    ) -> Expanded {
        // Beyond the limit, so that the message can tell by how much it is passed.
        let room = self.limits.resources.saturating_mul(2).clamp(5000, MAX_RESOURCES);
        let allowance = Cell::new(room * BYTES_PER_RESOURCE);
        let mut expander = Expander {
            plan: self,
            root: file.path(),
            library,
            allowance: &allowance,
            hints: &Hints::default(),
            room: Some(room),
            faults: Vec::new(),
            reached: Vec::new(),
            earlier: BTreeMap::new(),
        };
        let conditions = match self.values {
            Values::Given => Conditions::Evaluated,
            Values::Any => Conditions::BothWays,
        };
        let site = Site {
            path: ResourcePath::default(),
            registry: registry.clone(),
            conditions,
            speculative: false,
        };
        let parameters = expander.root_parameters(file, &site);
        let root = expander.template_stack(file, parameters, &site, None, None);
        let Expander { mut faults, reached, room, .. } = expander;
        faults.splice(..0, library.take_faults());
        Expanded { root, faults, reached, exhausted: room.is_none() }
    }
}

struct Expander<'a> {
    plan: Plan<'a>,
    /// The path of the root template.
    root: &'a str,
    library: &'a mut Library,
    allowance: &'a Cell<usize>,
    /// Its own, so that its messages do not depend on an expansion on another thread.
    hints: &'a Hints,
    /// How many more resources may be made. `None` once that was not enough.
    room: Option<usize>,
    faults: Vec<Diagnostic>,
    reached: Vec<(Arc<TemplateFile>, Registry)>,
    /// By the address of the template, which the library keeps alive.
    earlier: BTreeMap<usize, Earlier>,
}

/// The last stack that was made of a template.
#[derive(Default)]
struct Earlier {
    passed: Map,
    parameters: Map,
    memo: Memo,
}

/// A stack that is being expanded.
struct Site {
    path: ResourcePath,
    registry: Registry,
    conditions: Conditions,
    speculative: bool,
}

/// A resource with its own values resolved, before its type is looked up.
struct Draft {
    name: Arc<str>,
    span: Span,
    type_name: Value,
    condition: Value,
    written: Value,
    metadata: Option<Value>,
    update_policy: Option<Value>,
    deletion_policy: Option<Value>,
    external_id: Option<Value>,
    dependencies: Vec<Dependency>,
    nulls: Nulls,
}

/// What becomes of a property that turns out to be null.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nulls {
    Passed,
    /// A `ResourceGroup` leaves it out, so the member's default applies.
    Dropped,
}

impl Expander<'_> {
    fn report(&mut self, site: &Site, fault: Diagnostic) {
        if !site.speculative {
            self.faults.push(fault);
        }
    }

    /// Takes room for `count` resources. `cause` points a fault at what asked for them.
    fn make_room(&mut self, count: usize, cause: impl FnOnce(Diagnostic) -> Diagnostic) -> bool {
        let Some(room) = self.room else { return false };
        self.room = room.checked_sub(count);
        if self.room.is_none() {
            let limit = self.plan.limits.resources;
            let fault = match limit < MAX_RESOURCES {
                true => Fault::HeatLimit
                    .titled(format!(
                        "the stack has far more than the {limit} resources that Heat allows"
                    ))
                    .help("if this cloud allows more, pass `--max-resources`"),
                false => Fault::HeatLimit
                    .titled(format!("heatgen expands at most {MAX_RESOURCES} resources")),
            };
            self.faults.push(cause(fault));
        }
        self.room.is_some()
    }

    fn resource(&mut self, draft: Draft, site: &Site) -> Resource {
        let is_doubtful = !draft.condition.is_known() && site.conditions == Conditions::Evaluated;
        let (implementation, entry) = self.implementation(&draft, site);
        let inside = Site {
            path: site.path.child(&draft.name),
            registry: site.registry.within(&draft.name, entry),
            conditions: site.conditions,
            speculative: site.speculative || is_doubtful,
        };
        let schema = implementation.schema();
        let mut resource = Resource {
            path: inside.path.clone(),
            properties: schema
                .map_or_else(|| draft.written.clone(), |s| s.normalise(&draft.written)),
            restricted_actions: site.registry.restricted_actions(&draft.name),
            span: draft.span,
            type_name: draft.type_name,
            implementation,
            condition: draft.condition,
            written: draft.written,
            metadata: draft.metadata,
            update_policy: draft.update_policy,
            deletion_policy: draft.deletion_policy,
            external_id: draft.external_id.filter(|id| !id.is_null()),
            dependencies: draft.dependencies,
            nested: None,
            within_reach: None,
            speculative: inside.speculative,
        };
        if self.make_room(1, |fault| fault.at(&resource.span, "")) && resource.external_id.is_none()
        {
            resource.nested = self.nested(&resource, draft.nulls, inside);
            if self.plan.aim == Aim::Compare && resource.is_unread() {
                resource.within_reach = Some(self.within_reach(&resource, site));
            }
        }
        resource
    }

    fn nested(&mut self, resource: &Resource, nulls: Nulls, mut inside: Site) -> Option<Stack> {
        let Implementation::Template(file) = &resource.implementation else {
            if resource.is(remote::STACK) && matches!(self.plan.aim, Aim::Compare | Aim::Flatten) {
                return self.remote_stack(resource, inside);
            }
            let members = group::Members::of(resource)?;
            return self
                .may_nest(resource, &inside)
                .then(|| self.group_stack(resource, members, &inside))?;
        };
        if self.plan.settings.is_shallow {
            return None;
        }
        if !self.reached.iter().any(|(known, _)| Arc::ptr_eq(known, file)) {
            self.reached.push((file.clone(), inside.registry.clone()));
        }
        inside.conditions = Conditions::Evaluated;
        self.may_nest(resource, &inside).then(|| {
            // A speculative stack tells no faults, so nothing may be taken over from it.
            let key = (!inside.speculative).then(|| Arc::as_ptr(file).addr());
            let mut earlier = key.and_then(|key| self.earlier.remove(&key)).unwrap_or_default();
            let parameters =
                self.nested_parameters(file, &resource.properties, nulls, &inside, &earlier);
            earlier.passed = resource.properties.as_map().cloned().unwrap_or_default();
            earlier.parameters = parameters.clone();
            let memo = key.map(|_| &mut earlier.memo);
            let stack = self.template_stack(file, parameters, &inside, Some(resource), memo);
            let is_reusable = resource.properties.as_map().is_some();
            self.earlier.extend(key.filter(|_| is_reusable).map(|key| (key, earlier)));
            stack
        })
    }

    fn may_nest(&mut self, resource: &Resource, inside: &Site) -> bool {
        let (depth, limit) = (inside.path.names().len(), self.plan.limits.depth.min(MAX_CHAIN));
        if depth > limit {
            let fault = Fault::HeatLimit
                .titled(format!("stacks nest more than {limit} deep"))
                .at(&resource.span, format!("{} is level {depth}", inside.path))
                .help("a group of templates takes two levels; if this cloud allows more, pass `--max-depth`");
            self.report(inside, fault);
        }
        depth <= limit
    }
}

fn empty_map(span: &Span) -> Value {
    Value::new(Map::default().into(), heatgen_hot::Origin::Written(span.clone()))
}
