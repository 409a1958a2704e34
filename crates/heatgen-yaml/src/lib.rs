//! YAML 1.1 with positions, and diagnostics that point into it.
//! Internal to heatgen: no stable interface.
//!
//! The dialect is that of PyYAML, which Heat uses. serde_yaml leaves `on`, `1:30` and MAC addresses
//! bare, which Heat reads as booleans and integers. So this takes only serde-saphyr's events, and
//! types and quotes by PyYAML's rules. Tests read its output with serde_yaml, which shares no code.

mod diagnostic;
mod locate;
mod node;
mod read;
mod scalar;
mod source;
mod style;
mod suggest;
mod tree;
mod write;

pub use diagnostic::{Diagnostic, Label};
pub use locate::locate;
pub use node::{Data, Entry, Node};
pub use read::{Document, Duplicate, MAX_BYTES, read, read_stream};
pub use scalar::{Resolved, Scalar, float_text, resolve_plain};
pub use source::{Source, Span};
pub use suggest::{Help, Slip, nearest};
pub use tree::Tree;
pub use write::Writer;
