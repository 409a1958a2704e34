//! Names for what is not known offline.

use std::fmt;
use std::sync::Arc;

use heatgen_yaml::Span;

use super::{Kind, Map, Origin, Value};
use crate::{Function, Shape};

/// A value that is not known offline.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub symbol: Symbol,
    pub shape: Shape,
}

/// What an unknown stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    /// The physical id of a resource.
    Id(ResourcePath),
    /// An attribute of a resource: its name, then keys and indexes. The path is empty for all.
    Attribute { resource: ResourcePath, path: Vec<Value> },
    /// A parameter given at deploy time, or a pseudo parameter such as `OS::stack_name`.
    Parameter { stack: ResourcePath, name: Arc<str> },
    /// A part of another unknown: that unknown, then keys and indexes.
    Part(Vec<Value>),
    /// A call that needs the cloud. Those of `if` are the condition, then one or two branches.
    Call { function: Function, arguments: Value },
    /// Something that is known by name alone, such as the content of a URL.
    Opaque(Arc<str>),
    /// A value that is too large to follow. Two of one name may well differ.
    Untracked(Arc<str>),
    /// What is left of a value that has a fault. The fault is reported once, where it arose.
    Failed(Value),
}

impl Symbol {
    /// The values that the symbol is made of.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Attribute { path: parts, .. } | Self::Part(parts) => parts,
            Self::Call { arguments: part, .. } | Self::Failed(part) => std::slice::from_ref(part),
            Self::Id(_) | Self::Parameter { .. } | Self::Opaque(_) | Self::Untracked(_) => &[],
        }
    }

    /// The resource whose id or attribute this is.
    pub fn resource(&self) -> Option<&ResourcePath> {
        match self {
            Self::Id(resource) | Self::Attribute { resource, .. } => Some(resource),
            _ => None,
        }
    }
}

impl Value {
    /// The result of an `if` whose condition is unknown. It has one or two branches.
    pub fn either(at: &Span, condition: &Self, branches: &[Self]) -> Self {
        let shape = match branches {
            [yes, no] if yes == no && yes.shape() == no.shape() => return yes.clone(),
            [yes, no] if yes.shape() == no.shape() => yes.shape(),
            _ => Shape::Any,
        };
        let parts = [condition].into_iter().chain(branches).cloned().collect();
        let arguments = Self::new(Kind::List(parts), Origin::Written(at.clone()));
        let symbol = Symbol::Call { function: Function::If, arguments: arguments.clone() };
        let origin = Origin::Call { at: at.clone(), function: Function::If, arguments };
        Self::new(Kind::unknown(symbol, shape), origin)
    }

    /// What `yaql` will make of `data`. It takes this value's place.
    #[must_use]
    pub fn queried(&self, expression: &str, data: Self, shape: Shape) -> Self {
        let arguments = Map::from([("expression", self.with_kind(expression)), ("data", data)]);
        let symbol =
            Symbol::Call { function: Function::Yaql, arguments: self.with_kind(arguments) };
        self.with_kind(Kind::unknown(symbol, shape))
    }

    /// The branches of an `if` whose condition is unknown.
    pub fn branches(&self) -> Option<&[Self]> {
        match self.as_symbol()? {
            Symbol::Call { function: Function::If, arguments } => arguments.items().get(1..),
            _ => None,
        }
    }

    /// Stands in for this value once its fault is reported, so that no other fault follows from it.
    #[must_use]
    pub fn failed(&self) -> Self {
        self.with_kind(Kind::unknown(Symbol::Failed(self.clone()), Shape::Any))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dotted = |parts: &[Value]| {
            let step = |part: &Value| match part.as_text() {
                Some(key) if !part.is_hidden() => key.to_owned(),
                _ => part.to_string(),
            };
            parts.iter().map(step).collect::<Vec<_>>().join(".")
        };
        match self {
            Self::Id(resource) => write!(f, "id of {resource}"),
            Self::Attribute { resource, path } if path.is_empty() => {
                write!(f, "attributes of {resource}")
            }
            Self::Attribute { resource, path } => write!(f, "{} of {resource}", dotted(path)),
            Self::Parameter { stack, name } if stack.is_root() => f.write_str(name),
            Self::Parameter { stack, name } => write!(f, "{name} of {stack}"),
            Self::Part(parts) => f.write_str(&dotted(parts)),
            Self::Call { function, .. } => write!(f, "result of {function}"),
            Self::Opaque(name) | Self::Untracked(name) => f.write_str(name),
            Self::Failed(_) => f.write_str("faulty value"),
        }
    }
}

/// The names that lead from the root stack to a resource. A group's members are named by index.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourcePath(Arc<[Arc<str>]>);

impl ResourcePath {
    pub fn names(&self) -> &[Arc<str>] {
        &self.0
    }

    /// Whether this is the empty path, which names the root stack.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` for the root stack.
    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, names)| Self(names.into()))
    }

    /// The last of its names.
    pub fn name(&self) -> &str {
        self.0.last().map_or("", |name| name)
    }

    #[must_use]
    pub fn child(&self, name: &Arc<str>) -> Self {
        Self(self.0.iter().chain([name]).cloned().collect())
    }
}

impl fmt::Display for ResourcePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("/"))
    }
}
