//! Builds templates and environments as typed trees.
//!
//! Declaring a parameter, condition or resource returns the only handle that can refer to it, so
//! a template built here has no dangling reference.

mod environment;
mod expr;
mod parameter;
mod resource;
mod template;

pub use environment::Environment;
pub use expr::{Condition, Expr, Param, ResourceRef};
pub use parameter::{Constraint, Parameter};
pub use resource::Resource;
pub use template::Template;

fn finish(writer: &mut heatgen_yaml::Writer) -> String {
    writer.guard_end("This line keeps Heat's client from trimming the text above.");
    writer.finish()
}
