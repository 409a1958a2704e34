//! An expanded tree, laid out for the rules.

use std::cell::OnceCell;

use heatgen_hot::{Expr, Function, Kind, Parameter, Replacement, Symbol, Value};
use heatgen_yaml::Diagnostic;

use super::Expectations;
use super::networks::Networks;
use crate::expand::{Expanded, Plan, Values};
use crate::load::Inputs;
use crate::{Library, Limits, Property, Resource, Stack, TemplateFile};

pub(super) struct Subject<'a> {
    /// The root's template.
    pub(super) template: &'a TemplateFile,
    pub(super) root: &'a Stack,
    pub(super) expanded: &'a Expanded,
    pub(super) values: Values,
    pub(super) settings: &'a Inputs,
    pub(super) limits: &'a Limits,
    pub(super) expected: Expectations<'a>,
    pub(super) library: &'a Library,
    /// The resources to judge. Equal members of a group are here once.
    pub(super) resources: Vec<Judged<'a>>,
    /// Every property of those, and every part of one that has a schema.
    pub(super) properties: Vec<Given<'a>>,
    networks: OnceCell<Networks<'a>>,
    /// Each call in the template, with its arguments.
    calls: OnceCell<Vec<(Function, &'a Expr)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Judged<'a> {
    pub(super) resource: &'a Resource,
    /// How many members of groups it stands for. A group of unknown size counts as one.
    pub(super) copies: usize,
    /// Whether it, and all that holds it, is free of unknown conditions.
    pub(super) unconditional: bool,
    /// The same, and no group that holds it is of unknown size.
    pub(super) certain: bool,
    /// Whether all its properties are known to its type, and have their types.
    pub(super) well_formed: bool,
}

/// A value that meets a schema.
pub(super) struct Given<'a> {
    pub(super) resource: &'a Resource,
    /// The key that it stands under, or that its list does. `None` for all properties as one map.
    pub(super) name: Option<&'a str>,
    pub(super) schema: &'a Property,
    pub(super) written: &'a Value,
    /// `None` if it cannot have the schema's type.
    pub(super) converted: Option<Value>,
    pub(super) has_unknown_key: bool,
}

impl<'a> Subject<'a> {
    pub(super) fn new(
        template: &'a TemplateFile,
        expanded: &'a Expanded,
        plan: Plan<'a>,
        expected: Expectations<'a>,
        library: &'a Library,
    ) -> Self {
        let Plan { settings, limits, values, .. } = plan;
        let (root, resources, properties) = (&expanded.root, Vec::new(), Vec::new());
        let mut subject = Self {
            template,
            root,
            expanded,
            values,
            settings,
            limits,
            expected,
            library,
            resources,
            properties,
            networks: OnceCell::new(),
            calls: OnceCell::new(),
        };
        subject.gather(root, None, values == Values::Any);
        subject
    }

    /// `both_ways` tells whether both sides of an unknown `if` are to be judged.
    fn gather(&mut self, stack: &'a Stack, holder: Option<Judged<'a>>, both_ways: bool) {
        let scaled = |it: Judged<'_>| it.resource.first_size().unwrap_or(1).max(1);
        let copies = holder.map_or(1, |it| it.copies.saturating_mul(scaled(it)));
        let all: Vec<&Resource> = stack.resources.values().map(|resource| &**resource).collect();
        for equal in all.chunk_by(|a, b| std::ptr::eq(*a, *b)).filter(|equal| !equal[0].speculative)
        {
            let (resource, copies, first) =
                (equal[0], copies.saturating_mul(equal.len()), self.properties.len());
            if resource.external_id.is_none() {
                if let Some(schema) = resource.implementation.schema() {
                    self.meet(resource, None, schema, &resource.written, both_ways);
                }
                let schema = resource.builtin().and_then(|builtin| builtin.update_policy.as_ref());
                if let Some((schema, policy)) = schema.zip(resource.update_policy.as_ref()) {
                    self.meet(resource, Some("update_policy"), schema, policy, both_ways);
                }
            }
            let is_sound = |given: &Given<'_>| given.converted.is_some() && !given.has_unknown_key;
            let well_formed =
                resource.external_id.is_none() && self.properties[first..].iter().all(is_sound);
            let is_sure = resource.condition.is_known();
            let judged = Judged {
                resource,
                copies,
                unconditional: holder.is_none_or(|it| it.unconditional)
                    && (is_sure || stack.template.is_none()),
                certain: holder.is_none_or(|it| it.certain) && is_sure,
                well_formed,
            };
            self.resources.push(judged);
            if let Some(nested) = &resource.nested {
                self.gather(nested, Some(judged), both_ways && nested.template.is_none());
            }
        }
    }

    fn meet(
        &mut self,
        resource: &'a Resource,
        name: Option<&'a str>,
        schema: &'a Property,
        written: &'a Value,
        both_ways: bool,
    ) {
        if let Some(branches) = written.branches().filter(|_| both_ways) {
            return branches.iter().for_each(|side| self.meet(resource, name, schema, side, true));
        }
        let (at, converted) = (self.properties.len(), schema.convert(written));
        self.properties.push(Given {
            resource,
            name,
            schema,
            written,
            converted,
            has_unknown_key: false,
        });
        match (written.kind(), &schema.item) {
            (Kind::List(items), Some(item)) => {
                items.iter().for_each(|each| self.meet(resource, name, item, each, both_ways));
            }
            (Kind::Map(map), _) => {
                for (key, value) in map.iter() {
                    match schema.field(key) {
                        Some(field) => self.meet(resource, Some(key), field, value, both_ways),
                        None => self.properties[at].has_unknown_key = schema.fields.is_some(),
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn networks(&self) -> &Networks<'a> {
        self.networks.get_or_init(|| Networks::of(self))
    }

    pub(super) fn faults(&self) -> impl Iterator<Item = Diagnostic> {
        // In a nested template, `parameter_defaults` replaces a default before Heat judges it.
        let is_top = self.template.path() == self.settings.template;
        let parameters = self.template.parameters.values();
        let judged =
            parameters.filter(move |it| is_top || self.settings.defaults.get(&it.name).is_none());
        judged.filter_map(Parameter::fault_of_default).chain(self.expanded.faults.iter().cloned())
    }

    /// The resources of one built-in type.
    pub(super) fn all(&self, builtin: &str) -> impl Iterator<Item = &'a Resource> {
        self.resources
            .iter()
            .map(|judged| judged.resource)
            .filter(move |resource| resource.is(builtin))
    }

    /// The root, and each stack below it that is judged.
    pub(super) fn stacks(&self) -> impl Iterator<Item = &'a Stack> {
        let nested = self.resources.iter().filter_map(|judged| judged.resource.nested.as_ref());
        std::iter::once(self.root).chain(nested)
    }

    pub(super) fn replacements(&self) -> impl Iterator<Item = &'a Replacement> {
        self.stacks().flat_map(|stack| &stack.replacements)
    }

    /// The resource whose id this is.
    pub(super) fn target(&self, id: &Value) -> Option<&'a Resource> {
        match id.as_symbol()? {
            Symbol::Id(path) => self.root.find(path),
            _ => None,
        }
    }

    /// The arguments of each call of `function` in the root's template, on both sides of any `if`.
    pub(super) fn calls(&self, function: Function) -> impl Iterator<Item = &'a Expr> {
        let calls = self.calls.get_or_init(|| {
            let mut found = Vec::new();
            let mut visit = |expr: &'a Expr| {
                if let Expr::Call(_, called, arguments) = expr {
                    found.push((*called, &**arguments));
                }
            };
            self.template.expressions().for_each(|expr| expr.walk(&mut visit));
            found
        });
        calls.iter().filter(move |(called, _)| *called == function).map(|(_, arguments)| *arguments)
    }
}

impl Given<'_> {
    /// What to call it in a message.
    pub(super) fn title(&self) -> String {
        self.name.map_or_else(|| self.resource.type_title(), |name| format!("`{name}`"))
    }

    pub(super) fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        let fixed = self.written.as_map().filter(|_| self.has_unknown_key);
        fixed.into_iter().flat_map(|map| map.keys()).filter(|key| self.schema.field(key).is_none())
    }
}
