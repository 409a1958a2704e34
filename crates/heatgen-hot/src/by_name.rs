//! The map that templates and stacks are made of.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Things by name, in the order written. Evaluation is mostly lookups, hence the quick hash.
pub type ByName<T> = IndexMap<Arc<str>, T, RandomState>;
