//! The calls that stand for what is not known offline.

use std::sync::Arc;

use heatgen_hot::{Function, Kind, Origin, ResourcePath, Shape, Symbol, Value};
use heatgen_yaml::Tree;

use super::{Speller, lookup_name, reads_a_resource};
use crate::Resource;
use crate::bundle::calls::{call, held_by, join, never_null, replace};
use crate::bundle::flat_name;

impl Speller<'_> {
    pub(super) fn symbol(&mut self, value: &Value, symbol: &Symbol) -> Tree {
        match symbol {
            Symbol::Id(resource) => call(Function::GetResource, self.leaf(value, resource)),
            Symbol::Attribute { resource, path } => self.attribute(value, resource, path),
            Symbol::Parameter { stack, name } => self.parameter(value, stack, name),
            Symbol::Part(parts) => self.part(value, &parts[0], &parts[1..]),
            Symbol::Call { function, arguments } => self.call(value, *function, arguments),
            Symbol::Opaque(name) => {
                let help = "name a local copy of it; heatgen never fetches a URL";
                self.refuse(value, format!("{name} is a remote file"), help)
            }
            Symbol::Untracked(name) => {
                self.refuse(value, format!("heatgen cannot follow {name}"), "make it smaller")
            }
            // Its fault was only a warning: the path leads nowhere, and Heat gives null.
            Symbol::Failed(call) if is_call_of(call, Function::GetAttr) => Tree::Null,
            Symbol::Failed(_) => self.refuse(
                value,
                "this has a mistake, behind a condition that is not decided yet",
                "give each parameter a value, and run `heatgen check`",
            ),
        }
    }

    /// The name of a resource, unless it is a stack, which the bundle does not have.
    fn leaf(&mut self, value: &Value, path: &ResourcePath) -> Tree {
        if self.root.find(path).and_then(Resource::dissolved).is_some() {
            let help = "read one of its outputs; `get_resource` gives its output `OS::stack_id`";
            return self.refuse(
                value,
                format!("this needs `{path}` to be a stack of its own"),
                help,
            );
        }
        self.read.insert(path.clone());
        flat_name(path).into()
    }

    fn attribute(&mut self, value: &Value, resource: &ResourcePath, path: &[Value]) -> Tree {
        let name = self.leaf(value, resource);
        let path = path.iter().map(|step| self.value(step));
        call(Function::GetAttr, Tree::list([name].into_iter().chain(path)))
    }

    fn parameter(&mut self, value: &Value, stack: &ResourcePath, name: &Arc<str>) -> Tree {
        let read = call(Function::GetParam, name.clone());
        match &**name {
            "OS::stack_id" | "OS::stack_name" | "OS::project_id" if stack.is_root() => read,
            "OS::stack_name" => join("-", [read, flat_name(stack).into()]),
            "OS::stack_id" => self.refuse(
                value,
                "a nested stack has no id of its own in a bundle",
                "pass the top stack's id down as a parameter, or use `OS::stack_name`",
            ),
            _ => {
                self.spelt.parameters.insert((stack.clone(), name.clone()));
                read
            }
        }
    }

    /// Only `get_param` and `get_attr` take a path.
    fn part(&mut self, value: &Value, whole: &Value, path: &[Value]) -> Tree {
        if let Some(Symbol::Part(inner)) = whole.as_symbol() {
            return self.part(value, &inner[0], &[&inner[1..], path].concat());
        }
        if let Some(Symbol::Parameter { stack, name }) = whole.as_symbol() {
            self.parameter(value, stack, name);
            let path = path.iter().map(|step| self.value(step));
            return call(
                Function::GetParam,
                Tree::list([name.clone().into()].into_iter().chain(path)),
            );
        }
        let Some(path) = as_attribute_path(whole.shape(), path) else {
            let help = "give the index a value, or the type `number`";
            return self.refuse(value, "this index is text that is known only at run time", help);
        };
        if let Some(Symbol::Attribute { resource, path: start }) = whole.as_symbol() {
            return self.attribute(value, resource, &[&start[..], &path].concat());
        }
        // It may read a resource that exists only where it is needed.
        let whole = match (self.value(whole), self.guard()) {
            (whole, Some(guard)) => call(Function::If, Tree::list([guard, whole, Tree::Null])),
            (whole, None) => whole,
        };
        let (index, _) = self.spelt.lookups.insert_full(whole);
        let name = lookup_name(index, self.root);
        held_by(&name, path.iter().map(|step| self.value(step)))
    }

    pub(super) fn call(&mut self, value: &Value, function: Function, arguments: &Value) -> Tree {
        use Function as F;
        match (function, arguments.items()) {
            (F::If, [condition, branches @ ..]) => {
                let (condition, sure) = (self.condition(condition), self.read.clone());
                let guards = [condition.clone(), call(F::Not, condition.clone())];
                let branches =
                    Vec::from_iter(branches.iter().zip(guards).map(|(branch, guard)| {
                        self.guards.push(guard);
                        let branch = self.value(branch);
                        self.guards.pop();
                        branch
                    }));
                self.read = sure;
                call(F::If, Tree::list([condition].into_iter().chain(branches)))
            }
            (F::Not, [condition]) => call(F::Not, self.value(condition)),
            // Whether the keys are there was settled offline, where Heat would see null at first.
            (F::StrReplace | F::StrReplaceStrict, _) if arguments.as_map().is_some() => {
                let [template, params] = ["template", "params"].map(|key| arguments.get(key));
                let template = template.map_or(Tree::Null, |it| self.text(it));
                replace(template, params.map_or(Tree::Null, |it| self.value(it)))
            }
            (F::FnReplace, [params, template]) => replace(self.text(template), self.value(params)),
            (F::Digest, [algorithm, text]) => {
                call(function, Tree::list([self.text(algorithm), self.text(text)]))
            }
            // While Heat validates, text that is made of an attribute is empty, and has no such piece.
            (F::StrSplit, [mark, text, index]) if reads_a_resource(text) && !is_attribute(text) => {
                let arguments = arguments.with_kind(vec![mark.clone(), text.clone()]);
                let pieces = Kind::unknown(Symbol::Call { function, arguments }, Shape::LIST);
                self.part(value, &value.with_kind(pieces), std::slice::from_ref(index))
            }
            (F::FnJoin, _) => call(F::ListJoin, self.value(arguments)),
            (F::FnSplit, _) => call(F::StrSplit, self.value(arguments)),
            (F::FnSelect, [index, whole]) => self.part(value, whole, std::slice::from_ref(index)),
            (F::GetParam | F::GetResource | F::GetAttr | F::GetFile | F::Ref, _) => self.refuse(
                value,
                format!("the name that `{function}` reads is known only at run time"),
                "give it a value, in an env file or with `--parameter`",
            ),
            _ if function.name().starts_with("Fn::") => self.refuse(
                value,
                format!("`{function}` is gone from the template version that a bundle has"),
                "write it with today's functions",
            ),
            _ => call(function, self.value(arguments)),
        }
    }

    /// For where null is refused.
    fn text(&mut self, value: &Value) -> Tree {
        let spelt = self.value(value);
        let is_made = value.as_symbol().is_some_and(|it| matches!(it, Symbol::Call { .. }));
        if reads_a_resource(value) && !is_made { never_null(spelt) } else { spelt }
    }
}

fn is_attribute(value: &Value) -> bool {
    matches!(value.as_symbol(), Some(Symbol::Attribute { .. }))
}

fn is_call_of(value: &Value, wanted: Function) -> bool {
    matches!(value.origin(), Origin::Call { function, .. } if *function == wanted)
}

/// `get_param` takes text for an index, and `get_attr` does not.
fn as_attribute_path(mut shape: Shape, path: &[Value]) -> Option<Vec<Value>> {
    let step = |step: &Value| {
        let is_index = matches!(shape, Shape::List(_));
        shape = match (shape, step.as_text()) {
            (Shape::List(part) | Shape::Map(part), _) => *part,
            (Shape::Record(fields), Some(key)) => {
                fields.iter().find(|(name, _)| *name == key).map_or(Shape::Any, |(_, it)| *it)
            }
            _ => Shape::Any,
        };
        match is_index && step.shape() == Shape::Text {
            true => Some(step.with_kind(Kind::Int(step.python_int()?))),
            false => Some(step.clone()),
        }
    };
    path.iter().map(step).collect()
}
