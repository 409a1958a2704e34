//! Heat templates and environments as typed trees.
//! Internal to heatgen: no stable interface.
//!
//! A [`Template`] holds [`Expr`]essions, which an [`Evaluator`] turns into [`Value`]s. Nothing here
//! knows a resource type or opens a file: those reach the evaluator as its [`Surroundings`].

mod by_name;
mod constraint;
mod environment;
mod evaluate;
mod expr;
mod fault;
mod function;
mod functions;
mod parameter;
mod shape;
mod structure;
mod template;
mod threads;
mod value;
mod version;

pub use by_name::ByName;
pub use constraint::{Bounds, Constraint, Pattern};
pub use environment::Environment;
pub use evaluate::{Conditions, Evaluator, Memo, Notes, Replacement, Surroundings};
pub use expr::Expr;
pub use fault::{Fault, Hints, quoted, suggestion};
pub use function::Function;
pub use functions::{Segment, is_volatile_yaql, segments};
pub use parameter::{Parameter, ParameterType};
pub use shape::Shape;
pub use template::{Condition, Definition, Output, Template};
pub use threads::side_by_side;
pub use value::{Kind, Map, Origin, Piece, ResourcePath, Symbol, TextBuilder, Unknown, Value};
pub use version::Version;

pub mod build;
