//! Parameters, and what their types do to a value.

use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Span};

use crate::{Constraint, Fault, Kind, Shape, Value};

#[derive(Debug)]
pub struct Parameter {
    pub name: Arc<str>,
    /// The place of the name.
    pub span: Span,
    /// `None` if the declaration is faulty.
    pub data_type: Option<ParameterType>,
    pub default: Option<Value>,
    pub constraints: Vec<Constraint>,
    pub hidden: bool,
    pub immutable: bool,
    /// What the template's user calls it, if a tag says so.
    pub key: Option<String>,
}

/// The start of that tag.
pub(crate) const KEY_TAG: &str = "key:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterType {
    String,
    Number,
    Boolean,
    CommaDelimitedList,
    Json,
}

impl Parameter {
    pub fn shape(&self) -> Shape {
        self.data_type.map_or(Shape::Any, ParameterType::shape)
    }

    /// The value that `get_param` sees when `given` is supplied. Constraints are not checked.
    pub fn convert(&self, given: &Value) -> Result<Value, Diagnostic> {
        let given = given.clone().hidden_if(self.hidden);
        let Some(data_type) = self.data_type else { return Ok(given.failed()) };
        data_type.convert(&given).ok_or_else(|| {
            let title = format!("the parameter `{}` must be {}", self.name, data_type.wanted());
            given
                .blame(Fault::WrongType.titled(title), format!("this is {given}"))
                .also(&self.span, "declared here")
        })
    }

    /// The first constraint that a converted value breaks.
    pub fn check(&self, value: &Value) -> Result<(), Diagnostic> {
        self.check_against(&self.constraints, value)
    }

    /// Heat holds a default to the constraints even when a value is given, custom ones aside.
    pub fn fault_of_default(&self) -> Option<Diagnostic> {
        let built_in = || self.constraints.iter().filter(|it| !matches!(it, Constraint::Custom(_)));
        let is_list = self.data_type == Some(ParameterType::CommaDelimitedList);
        let default = self.default.as_ref().filter(|_| is_list || built_in().next().is_some())?;
        self.convert(default).and_then(|it| self.check_against(built_in(), &it)).err()
    }

    fn check_against<'a>(
        &self,
        constraints: impl IntoIterator<Item = &'a Constraint>,
        value: &Value,
    ) -> Result<(), Diagnostic> {
        let Some(demand) = constraints.into_iter().find_map(|each| each.unmet_by(value)) else {
            return Ok(());
        };
        let title = format!("the parameter `{}` must {demand}", self.name);
        let fault = value.blame(Fault::BrokenConstraint.titled(title), format!("this is {value}"));
        Err(fault.also(&self.span, "declared here"))
    }
}

impl ParameterType {
    pub(crate) const ALL: [Self; 5] =
        [Self::String, Self::Number, Self::Boolean, Self::CommaDelimitedList, Self::Json];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::CommaDelimitedList => "comma_delimited_list",
            Self::Json => "json",
        }
    }

    fn shape(self) -> Shape {
        match self {
            Self::String => Shape::Text,
            Self::Number => Shape::Number,
            Self::Boolean => Shape::Bool,
            Self::CommaDelimitedList => Shape::List(&Shape::Text),
            Self::Json => Shape::Any,
        }
    }

    /// What a value must be, for messages.
    pub fn wanted(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::CommaDelimitedList => "a list, or text with commas",
            Self::Json => "data, or text in JSON",
        }
    }

    /// `None` if the value cannot have this type.
    pub fn convert(self, value: &Value) -> Option<Value> {
        let retyped = |symbol| value.with_kind(Kind::unknown(symbol, self.shape()));
        match (self, value.kind()) {
            (Self::String, Kind::Partial(_)) => Some(value.clone()),
            (Self::Json, Kind::Unknown(unknown)) if unknown.shape != Shape::Text => {
                Some(value.clone())
            }
            (_, Kind::Unknown(unknown)) if unknown.shape == self.shape() => Some(value.clone()),
            (_, Kind::Unknown(unknown)) => Some(retyped(unknown.symbol.clone())),
            (_, Kind::Partial(_)) => Some(retyped(crate::Symbol::Part(vec![value.clone()]))),
            (Self::String, _) => Some(value.python_text()),
            (Self::Number, _) => value.python_number(),
            (Self::Boolean, Kind::Bool(_)) => Some(value.clone()),
            (Self::Boolean, _) => {
                let holds = match value.python_text().as_text()?.trim().to_lowercase().as_str() {
                    "1" | "t" | "true" | "on" | "y" | "yes" => true,
                    "0" | "f" | "false" | "off" | "n" | "no" => false,
                    _ => return None,
                };
                Some(value.with_kind(Kind::Bool(holds)))
            }
            (Self::CommaDelimitedList, Kind::List(items)) => {
                Some(value.with_kind(Kind::List(items.iter().map(Value::python_text).collect())))
            }
            (Self::CommaDelimitedList, Kind::Text(text)) => {
                let items = text.split(',').filter(|_| !text.is_empty());
                Some(value.with_kind(Kind::List(items.map(|item| value.with_kind(item)).collect())))
            }
            (Self::CommaDelimitedList, _) => None,
            (Self::Json, Kind::Text(text)) if !text.is_empty() => {
                let json = serde_json::from_str(text).ok()?;
                Some(Value::from_json(&json, value.origin()).hidden_if(value.is_hidden()))
            }
            (Self::Json, _) => Some(value.clone()),
        }
    }
}
