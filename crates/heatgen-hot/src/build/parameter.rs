//! The declaration of a parameter.

use heatgen_yaml::Tree;
use serde_json::Value;

use crate::ParameterType;
use crate::parameter::KEY_TAG;

#[derive(Clone, Debug)]
pub enum Constraint {
    Range {
        min: u32,
        max: u32,
    },
    NotEmpty,
    AllowedValues(Vec<&'static str>),
    /// A Python regular expression, and what Heat says of a value that does not match it.
    Pattern {
        regex: &'static str,
        meaning: &'static str,
    },
    Custom(&'static str),
}

impl Constraint {
    fn to_tree(&self) -> Tree {
        let bounds = |bounds: &[(&str, u32)]| Tree::map(bounds.iter().copied()).inline();
        match *self {
            Self::Range { min, max } => {
                Tree::map([("range", bounds(&[("min", min), ("max", max)]))])
            }
            Self::NotEmpty => Tree::map([("length", bounds(&[("min", 1)]))]),
            Self::AllowedValues(ref values) => {
                Tree::map([("allowed_values", Tree::list(values.iter().copied()).inline())])
            }
            Self::Pattern { regex, meaning } => {
                Tree::map([("allowed_pattern", regex), ("description", meaning)])
            }
            Self::Custom(name) => Tree::map([("custom_constraint", name)]),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub kind: ParameterType,
    pub description: String,
    pub default: Option<Value>,
    pub hidden: bool,
    pub immutable: bool,
    pub constraint: Option<Constraint>,
    /// What the template's user calls it, if that is not its name.
    pub key: Option<String>,
}

impl Parameter {
    pub fn new(kind: ParameterType, description: impl Into<String>) -> Self {
        let (description, hidden, immutable) = (description.into(), false, false);
        Self { kind, description, default: None, hidden, immutable, constraint: None, key: None }
    }

    pub fn string(description: impl Into<String>) -> Self {
        Self::new(ParameterType::String, description)
    }

    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    pub fn hidden(self) -> Self {
        Self { hidden: true, ..self }
    }

    pub(super) fn into_tree(self) -> Tree {
        let entries = [
            ("type", Some(self.kind.name().into())),
            ("description", Some(self.description).filter(|it| !it.is_empty()).map(Tree::from)),
            ("tags", self.key.map(|key| Tree::list([format!("{KEY_TAG}{key}")]).inline())),
            ("default", self.default.map(|value| Tree::from(value).inline())),
            ("hidden", self.hidden.then_some(true.into())),
            ("immutable", self.immutable.then_some(true.into())),
            ("constraints", self.constraint.map(|constraint| Tree::list([constraint.to_tree()]))),
        ];
        Tree::map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
    }
}
