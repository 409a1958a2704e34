//! Loads a tree again after an edit, without reading what has not changed.

use std::sync::Arc;

use super::{Files, Library};

impl Library {
    /// A library of `files` that has all that this one has read, but for the file that has
    /// `changed`. It does not tell the faults of what it takes over.
    #[must_use]
    pub fn again(&self, files: Arc<dyn Files>, changed: &str) -> Self {
        let mut library = Self { files, ..self.twin() };
        // That a file is missing must be told again, where the new text names it.
        Arc::make_mut(&mut library.templates)
            .retain(|path, file| file.is_some() && path != changed);
        Arc::make_mut(&mut library.texts).retain(|path, text| text.is_some() && path != changed);
        library.recursive.clear();
        library
    }
}
