//! A setting as a Heat parameter.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Constraint, Parameter};
use heatgen_model::{Domain, Setting};
use serde_json::{Value as Json, json};

/// As the top template declares it, with its default and its constraint.
pub(crate) fn of_top(setting: &Setting) -> Parameter {
    let default = setting.default_in_template().map(|value| setting.to_parameter(value));
    Parameter {
        default,
        hidden: setting.secret,
        immutable: setting.immutable,
        constraint: constraint(setting.domain()),
        key: setting.key.clone().filter(|key| setting.parameter.as_ref() != Some(key)),
        ..Parameter::new(type_of(setting.domain()), &setting.description)
    }
}

/// As a fragment takes it from the top template, which has checked it.
pub(crate) fn of_fragment(setting: &Setting) -> Parameter {
    let is_new = setting.parameter.as_deref().is_some_and(is_after_format_1);
    let default = setting.default_in_template().filter(|_| is_new);
    let domain = Some(setting.domain()).filter(|it| **it != Domain::TextFlag);
    Parameter {
        default: default.map(|it| setting.to_parameter(it)),
        hidden: setting.secret,
        ..Parameter::new(type_of(domain.unwrap_or(&Domain::Flag)), &setting.description)
    }
}

/// Whether a copy of a server's fragment that a project made earlier may lack this parameter. Only
/// such parameters have a dot in their name.
pub(crate) fn is_after_format_1(parameter: &str) -> bool {
    parameter.contains('.')
}

/// The same, for a parameter that only some roles pass.
pub(crate) fn optional(parameter: Parameter) -> Parameter {
    if parameter.default.is_some() {
        return parameter;
    }
    let nothing: Json = match parameter.kind {
        ParameterType::String => "".into(),
        ParameterType::Number => 0.into(),
        ParameterType::Boolean => false.into(),
        ParameterType::Json | ParameterType::CommaDelimitedList => json!([]),
    };
    parameter.default(nothing)
}

pub fn type_of(domain: &Domain) -> ParameterType {
    use Domain::*;
    match domain {
        Number { .. } => ParameterType::Number,
        Flag => ParameterType::Boolean,
        Words(_) => ParameterType::CommaDelimitedList,
        Any | List(_) | Map(_) | Record(_) | Data => ParameterType::Json,
        Text | Name | Pattern { .. } | OneOf(_) | Port | TextFlag | Address | Cidr | OrBlank(_) => {
            ParameterType::String
        }
    }
}

fn constraint(domain: &Domain) -> Option<Constraint> {
    use Domain::*;
    let pattern = |regex, meaning| Constraint::Pattern { regex, meaning };
    Some(match *domain {
        Name => Constraint::NotEmpty,
        Pattern { regex, meaning } => pattern(regex, meaning),
        OneOf(ref words) => {
            Constraint::AllowedValues(words.iter().map(|it| it.parameter).collect())
        }
        Number { min, max } => Constraint::Range { min, max },
        Port => pattern("[1-9][0-9]{0,4}", "a port number"),
        // Heat turns an unquoted `true` into `True`.
        TextFlag => Constraint::AllowedValues(vec!["true", "false", "True", "False"]),
        Address => Constraint::Custom("ip_addr"),
        Cidr => Constraint::Custom("net_cidr"),
        OrBlank(Address) => {
            pattern(r"([0-9]{1,3}(\.[0-9]{1,3}){3})?", "an IPv4 address, or nothing")
        }
        OrBlank(Cidr) => {
            pattern(r"([0-9]{1,3}(\.[0-9]{1,3}){3}/[0-9]+)?", "an IPv4 range, or nothing")
        }
        Any | Text | OrBlank(_) | Flag | Words(_) | List(_) | Map(_) | Record(_) | Data => {
            return None;
        }
    })
}
