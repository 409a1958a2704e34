//! Stacks whose templates the client does not upload as templates.

use std::sync::Arc;

use heatgen_hot::{Conditions, Kind, Origin, Value};

use super::{Expander, Nulls, Site, empty_map};
use crate::{Implementation, Resource, Stack};

pub(super) const STACK: &str = "OS::Heat::Stack";

impl Expander<'_> {
    /// `None` unless the text of its template is known, sound, and names no file.
    pub(super) fn remote_stack(&mut self, resource: &Resource, mut inside: Site) -> Option<Stack> {
        let template = resource.property("template").filter(|it| !it.is_hidden())?;
        let name = template.trail().find_map(|step| match step.origin() {
            Origin::File { path, .. } => Some(path.to_string()),
            _ => None,
        });
        let name = name.unwrap_or_else(|| format!("the template of {}", resource.path));
        let file = Arc::new(crate::load::self_contained(&name, template.as_text()?)?);
        (inside.conditions, inside.speculative) = (Conditions::Evaluated, true);
        let given = resource.property("parameters").cloned();
        let given = given.unwrap_or_else(|| empty_map(&resource.span));
        self.may_nest(resource, &inside).then(|| {
            let parameters =
                self.nested_parameters(&file, &given, Nulls::Passed, &inside, &Default::default());
            self.template_stack(&file, parameters, &inside, None, None)
        })
    }

    /// All that a stack which cannot be expanded may read, beside its own properties.
    pub(super) fn within_reach(&self, resource: &Resource, site: &Site) -> Value {
        let made = |kind: Kind| Value::new(kind, Origin::Heat);
        let mut paths = site.registry.all_template_paths();
        let mut sources = site.registry.remote_targets();
        match (&resource.implementation, resource.type_name.as_text()) {
            (Implementation::Unknown, Some(name)) => sources.push(name.to_owned()),
            // A definition that is not known may name any template of the tree.
            _ => paths.extend(self.library.uploads_of(self.root).map(str::to_owned)),
        }
        sources.extend(self.library.uploaded_texts(paths));
        sources.sort();
        let sources = sources.iter().map(|text| made(text.as_str().into())).collect::<Vec<_>>();
        let defaults = self.plan.settings.defaults.clone();
        made(vec![made(sources.into()), made(defaults.into())].into()).hidden_if(true)
    }
}
