//! Finds what implements a resource's type.

use std::sync::Arc;

use heatgen_hot::{Fault, Value};
use heatgen_yaml::{Diagnostic, Help, nearest};

use super::{Draft, Expander, Site};
use crate::load::{Registry, Target, beside, is_template_name};
use crate::{Implementation, ResourceType};

impl Expander<'_> {
    /// The implementation, and the registry entry that led to it.
    pub(super) fn implementation(
        &mut self,
        draft: &Draft,
        site: &Site,
    ) -> (Implementation, Option<Arc<str>>) {
        let written = &draft.type_name;
        let Some((name, span)) = written.as_text().zip(written.source()) else {
            return (Implementation::Unknown, None);
        };
        let target = match is_template_name(name) {
            true => Target::Template(beside(span.source().name(), name), None),
            false => site.registry.resolve(name, &draft.name),
        };
        match target {
            Target::Builtin(builtin) => (Implementation::Builtin(builtin), None),
            Target::Template(path, entry) => {
                let file = self.library.template(&path, Some(span));
                let file = file.filter(|_| !self.library.is_recursive(&path));
                (file.map_or(Implementation::Unknown, Implementation::Template), entry)
            }
            Target::Nothing(dead_end) => {
                let fault = self.unknown_type(dead_end.as_ref().unwrap_or(written), &site.registry);
                self.report(site, fault);
                (Implementation::Unknown, None)
            }
        }
    }

    fn unknown_type(&self, written: &Value, registry: &Registry) -> Diagnostic {
        let name = written.as_text().unwrap_or_default();
        let unknown =
            || written.blame(Fault::UnknownType.titled(format!("there is no type `{name}`")), "");
        let unchecked = || {
            let fault =
                Fault::NotChecked.titled(format!("resources of type `{name}` are not checked"));
            let help =
                "give the environment that maps it: `heatgen check -t TEMPLATE -e ENVIRONMENT`";
            written.blame(fault, "").help(help)
        };
        let maps_it = |entry: &String| {
            entry == name || entry.strip_suffix('*').is_some_and(|start| name.starts_with(start))
        };
        if self.plan.settings.mapped_nearby.iter().any(maps_it) {
            return unchecked();
        }
        if registry.hides(name) {
            let fault = Fault::RecursiveTemplate.titled(format!("`{name}` includes itself"));
            return written
                .blame(fault, "")
                .help("a template cannot use the type that it implements");
        }
        if registry.names().any(|known| known == name) {
            return unknown().help("its aliases in `resource_registry` go round in a circle");
        }
        if !name.contains("::") && name.contains('.') {
            return unknown().help("the name of a template must end in `.yaml` or `.template`");
        }
        if let Some(near) =
            nearest(name, ResourceType::names().map(|n| -> &str { n }).chain(registry.names()))
        {
            return unknown().help(Help::did_you_mean(name, near));
        }
        match self.plan.custom_types {
            Some(mapped) if is_custom(name) && !mapped.contains(name) => unchecked(),
            _ => unknown().help("map it to a template under `resource_registry` in an environment"),
        }
    }
}

/// Whether a name lies outside the namespaces of Heat's own types, such as `OS::Nova`.
fn is_custom(name: &str) -> bool {
    let namespace = |name| str::rsplit_once(name, "::").map(|(namespace, _)| namespace);
    !name.is_empty() && ResourceType::names().all(|builtin| namespace(builtin) != namespace(name))
}
