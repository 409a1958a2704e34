//! What a survey learns of each folder once, however many of its files are open.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::check::TypeMap;

use crate::neighbours::Neighbours;

#[derive(Default)]
pub(crate) struct Vicinity {
    types: BTreeMap<String, TypeMap>,
    /// For each folder, its templates by the words that they hold.
    words: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
}

impl Vicinity {
    pub(crate) fn types(&mut self, file: Neighbours<'_>) -> TypeMap {
        let types = self.types.entry(file.folder().to_owned());
        types.or_insert_with(|| file.types_of_folder()).inside(file.path)
    }

    /// The templates nearby that name this one, or a type that it stands for.
    pub(crate) fn users(&mut self, template: Neighbours<'_>, types: &TypeMap) -> Vec<String> {
        let names = [template.path].into_iter().chain(types.names_of(template.path));
        let last_words = Vec::from_iter(names.filter_map(|name| words(name).last()));
        let mut users = Vec::new();
        for folder in template.nearby() {
            let index = self.words.entry(folder.into()).or_insert_with(|| index(template, folder));
            users.extend(last_words.iter().filter_map(|it| index.get(*it)).flatten().cloned());
        }
        users.retain(|path| path != template.path);
        users
    }
}

fn index(near: Neighbours<'_>, folder: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut index = BTreeMap::<_, BTreeSet<_>>::new();
    for path in near.templates_in(folder) {
        let Some(text) = near.texts.text(&path) else { continue };
        for word in BTreeSet::from_iter(words(text.body())) {
            index.entry(word.to_owned()).or_default().insert(path.clone());
        }
    }
    index
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_whitespace() || "/,[]{}'\"".contains(it))
}
