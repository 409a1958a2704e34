//! Expands the stack of one template.

use std::sync::Arc;

use heatgen_hot::{
    ByName, Definition, Evaluator, Expr, Fault, Hints, Kind, Map, Memo, Origin, Output, Shape,
    Surroundings, Symbol, Value,
};
use heatgen_yaml::Diagnostic;

use super::{Aim, Draft, Expander, Nulls, Site, attributes, empty_map, order};
use crate::{Dependency, Resource, Stack, TemplateFile};

/// The stack as far as it is made, as its functions see it.
struct Scope<'a> {
    file: &'a TemplateFile,
    site: &'a Site,
    hints: &'a Hints,
    parent: Option<&'a Resource>,
    /// The condition of each resource, in the template's order.
    conditions: Vec<Value>,
    made: ByName<Arc<Resource>>,
}

impl Expander<'_> {
    pub(super) fn template_stack(
        &mut self,
        file: &Arc<TemplateFile>,
        parameters: Map,
        site: &Site,
        parent: Option<&Resource>,
        memo: Option<&mut Memo>,
    ) -> Stack {
        let mut evaluator = Evaluator::new(
            file,
            &site.path,
            &parameters,
            site.conditions,
            self.allowance,
            self.hints,
        );
        if let Some(memo) = memo {
            evaluator = evaluator.remembering(memo);
        }
        if self.plan.aim == Aim::Flatten {
            evaluator = evaluator.keeping_calls();
        }
        let mut scope = Scope {
            file,
            site,
            hints: self.hints,
            parent,
            conditions: Vec::new(),
            made: ByName::default(),
        };
        evaluator.all_conditions(&scope);
        let conditions =
            file.resources.values().map(|d| scope.condition(d.condition.as_ref(), &mut evaluator));
        scope.conditions = conditions.collect();

        let mut dependencies: Vec<_> = file
            .resources
            .values()
            .map(|definition| scope.dependencies(definition, &mut evaluator))
            .collect();
        let indexes = |all: &Vec<Dependency>| {
            all.iter().filter_map(|d| file.resources.get_index_of(&d.name)).collect()
        };
        for index in
            order::dependencies_first(&dependencies.iter().map(indexes).collect::<Vec<_>>())
        {
            if self.room.is_some()
                && let Some(draft) =
                    scope.draft(index, std::mem::take(&mut dependencies[index]), &mut evaluator)
            {
                scope.made.insert(draft.name.clone(), Arc::new(self.resource(draft, site)));
            }
        }

        let mut outputs = Map::with_capacity(file.outputs.len());
        for (name, output) in &file.outputs {
            outputs.insert_at(
                name.clone(),
                Some(output.span.clone()),
                scope.output(output, &mut evaluator),
            );
        }
        let notes = evaluator.into_notes();
        notes.faults.into_iter().for_each(|fault| self.report(site, fault));
        let conditions = file.resources.keys().cloned().zip(scope.conditions);
        let absent = conditions.filter(|(_, holds)| holds.as_bool() == Some(false)).collect();
        let mut resources = scope.made;
        resources.sort_by_cached_key(|name, _| file.resources.get_index_of(name));
        Stack {
            template: Some(file.clone()),
            parameters,
            resources,
            absent,
            outputs,
            replacements: if self.plan.aim == Aim::Check { notes.replacements } else { Vec::new() },
        }
    }
}

impl Scope<'_> {
    fn condition(&self, expr: Option<&Expr>, evaluator: &mut Evaluator<'_>) -> Value {
        expr.map_or_else(
            || Value::new(Kind::Bool(true), Origin::Heat),
            |e| evaluator.condition(e, self),
        )
    }

    fn dependencies(
        &self,
        definition: &Definition,
        evaluator: &mut Evaluator<'_>,
    ) -> Vec<Dependency> {
        let mut found = Vec::new();
        let mut add = |name: Value, certain| {
            let declared = name.as_text().and_then(|name| self.file.resources.get_full(name));
            if let Some(((index, key, _), span)) = declared.zip(name.span())
                && self.conditions[index].as_bool() != Some(false)
            {
                found.push(Dependency { name: key.clone(), span: span.clone(), certain });
            }
        };
        definition.depends_on.iter().for_each(|name| add(name.clone(), true));
        definition.contents().for_each(|expr| evaluator.references(expr, self, &mut add));
        found
    }

    /// `None` if its condition is false.
    fn draft(
        &self,
        index: usize,
        dependencies: Vec<Dependency>,
        evaluator: &mut Evaluator<'_>,
    ) -> Option<Draft> {
        let (name, definition) = self.file.resources.get_index(index)?;
        let condition =
            self.conditions.get(index).filter(|holds| holds.as_bool() != Some(false))?;
        let mut value =
            |expr: &Option<Expr>| Some(evaluator.value_if(condition, expr.as_ref()?, self));
        Some(Draft {
            name: name.clone(),
            span: definition.span.clone(),
            type_name: definition.type_name.clone(),
            condition: condition.clone(),
            written: value(&definition.properties).unwrap_or_else(|| empty_map(&definition.span)),
            metadata: value(&definition.metadata),
            update_policy: value(&definition.update_policy),
            deletion_policy: value(&definition.deletion_policy),
            external_id: value(&definition.external_id),
            dependencies,
            nulls: Nulls::Passed,
        })
    }

    fn output(&self, output: &Output, evaluator: &mut Evaluator<'_>) -> Value {
        let condition = self.condition(output.condition.as_ref(), evaluator);
        let null = || Value::new(Kind::Null, Origin::Written(output.span.clone()));
        match condition.as_bool() {
            Some(true) => evaluator.value(&output.value, self),
            Some(false) => null().with_origin(Origin::Branch {
                at: output.span.clone(),
                condition,
                chosen: null(),
            }),
            None => {
                let value = evaluator.value_if(&condition, &output.value, self);
                Value::either(&output.span, &condition, &[value, null()])
            }
        }
    }

    /// `None` for one that is not made yet, as in a cycle.
    fn resource(&self, name: &Value) -> Result<Option<&Resource>, Diagnostic> {
        let text = name.as_text().unwrap_or_default();
        if let Some((index, _, definition)) = self.file.resources.get_full(text)
            && self.conditions.get(index).and_then(Value::as_bool) == Some(false)
        {
            let fault =
                Fault::DanglingReference.titled(format!("the resource `{text}` does not exist"));
            return Err(name
                .blame(fault, "")
                .also(&definition.span, "its condition is false")
                .help("put the reference under the same condition, or inside an `if`"));
        }
        Ok(self.made.get(text).map(|resource| &**resource))
    }

    fn not_made(&self, name: &Value, path: &[Value]) -> Value {
        let resource = self.site.path.child(&name.as_text().unwrap_or_default().into());
        let symbol = Symbol::Attribute { resource, path: path.to_vec() };
        Value::new(Kind::unknown(symbol, Shape::Any), Origin::Heat)
    }
}

impl Surroundings for Scope<'_> {
    fn id(&self, name: &Value) -> Result<Value, Diagnostic> {
        Ok(self.resource(name)?.map_or_else(|| self.not_made(name, &[]), attributes::id))
    }

    fn attribute(&self, name: &Value, path: &[Value]) -> Result<Value, Diagnostic> {
        match self.resource(name)? {
            Some(resource) => attributes::attribute(resource, path, self.hints),
            None => Ok(self.not_made(name, path)),
        }
    }

    fn file(&self, path: &Value) -> Result<Value, Diagnostic> {
        let literal = path.as_text().filter(|_| matches!(path.origin(), Origin::Written(_)));
        literal.and_then(|name| self.file.contents.get(name)).cloned().ok_or_else(|| {
            Fault::MissingFile
                .titled("the client does not upload a file whose path is computed")
                .help("write the path itself; to choose a file, put `get_file` inside an `if`")
        })
    }

    fn facade(&self, part: &str) -> Option<Value> {
        let parent = self.parent?;
        let or_empty = |map: &Option<Value>| map.clone().unwrap_or_else(|| empty_map(&parent.span));
        Some(match part {
            "metadata" => or_empty(&parent.metadata),
            "update_policy" => or_empty(&parent.update_policy),
            _ => {
                parent.deletion_policy.clone().unwrap_or(Value::new("Delete".into(), Origin::Heat))
            }
        })
    }
}
