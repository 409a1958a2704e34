//! What type names mean to a template that is not part of one deployment.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_yaml::Span;

use crate::load::{Registry, Target, beside, is_template_name};
use crate::{Files, Library, ResourceType};

/// The registries of the environments that a template may be deployed with.
#[derive(Clone, Debug, Default)]
pub struct TypeMap {
    pub(super) registry: Registry,
    /// Where each name is mapped.
    entries: Arc<BTreeMap<String, Span>>,
}

/// What stands behind a type's name.
pub enum Provider {
    Builtin(&'static ResourceType),
    /// By its path.
    Template(String),
}

impl TypeMap {
    /// Of two `environments` that map one name, the earlier wins.
    pub fn of(environments: &[String], files: &dyn Files) -> Self {
        let text = |path: &String| Some((path.clone(), files.read(path).ok()?));
        // With no other file in the library, no template is read before it is used.
        let mut library = Library::new(BTreeMap::from_iter(environments.iter().filter_map(text)));
        let (mut registry, mut places) = (Registry::default(), BTreeMap::new());
        for path in environments.iter().rev() {
            let entries = library.environment(path).map(|it| it.registry).unwrap_or_default();
            registry.extend(&entries, &mut library);
            let named = entries.entries().filter_map(|(name, at, _)| Some((name, at.clone()?)));
            places.extend(named.map(|(name, at)| (name.to_string(), at)));
        }
        Self { registry, entries: Arc::new(places) }
    }

    /// As `template` sees them, which may wrap the type that it stands for.
    #[must_use]
    pub fn inside(&self, template: &str) -> Self {
        let without = |registry: Registry, name: &str| registry.within("", Some(name.into()));
        let registry = self.names_of(template).fold(self.registry.clone(), without);
        Self { registry, entries: self.entries.clone() }
    }

    /// The names that are mapped one by one.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.registry.names().filter(|name| !name.ends_with('*'))
    }

    /// The names that stand for a template.
    pub fn names_of(&self, template: &str) -> impl Iterator<Item = &str> {
        self.names().filter(move |name| {
            matches!(self.registry.resolve(name, ""), Target::Template(path, _) if path == template)
        })
    }

    /// The place of a name in its environment.
    pub fn entry(&self, name: &str) -> Option<&Span> {
        self.entries.get(name)
    }

    /// What `type_name` means for the resource of that name in `template`.
    pub fn provider(&self, template: &str, resource: &str, type_name: &str) -> Option<Provider> {
        if is_template_name(type_name) {
            return Some(Provider::Template(beside(template, type_name)));
        }
        match self.registry.resolve(type_name, resource) {
            Target::Builtin(builtin) => Some(Provider::Builtin(builtin)),
            Target::Template(path, _) => Some(Provider::Template(path)),
            Target::Nothing(_) => None,
        }
    }
}
