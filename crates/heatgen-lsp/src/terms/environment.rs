//! The terms of an environment, which come from the templates that it may be for.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::ResourceType;
use heatgen_analyze::check::{Provider, TypeMap};
use heatgen_yaml::Node;
use lsp_types::CompletionItemKind as Kind;

use super::glossary::words;
use super::types::{TEMPLATE_ENDINGS, builtins};
use super::{Site, Term, declared};
use crate::cursor::Step::{Item, Key};

pub(super) fn keys(site: Site<'_>) -> Option<Vec<Term>> {
    Some(match site.path {
        [] => words("environment"),
        [Key(section @ ("parameters" | "parameter_defaults" | "parameter_merge_strategies"))] => {
            parameters(site, section)
        }
        [Key("resource_registry")] => {
            let types = own_types(site);
            let mut names = Tree::of(site).type_names;
            names.extend(types.names().map(str::to_owned));
            names.retain(|it| it.contains("::") && ResourceType::named(it).is_none());
            let term = |name: &String| match types.provider(site.file.path, "", name) {
                Some(Provider::Template(path)) => Term::new(name, Kind::CLASS).at_file(&path),
                _ => Term::new(name, Kind::CLASS),
            };
            names.iter().map(term).collect()
        }
        _ => return None,
    })
}

pub(super) fn values(site: Site<'_>) -> Option<Vec<Term>> {
    Some(match site.path {
        [Key(section @ ("parameters" | "parameter_defaults")), Key(name)] => {
            templates(site, section).iter().find_map(|it| declared::choices(it, name))?
        }
        [Key("parameter_merge_strategies"), _] => words("merge strategy"),
        [Key("encrypted_param_names"), Item(_)] => parameters(site, "parameters"),
        [Key("resource_registry"), _, ..] => {
            site.files(TEMPLATE_ENDINGS).into_iter().chain(builtins()).collect()
        }
        _ => return None,
    })
}

fn parameters(site: Site<'_>, section: &str) -> Vec<Term> {
    let (templates, mut seen) = (templates(site, section), BTreeSet::new());
    templates.iter().flat_map(declared::inputs).filter(|it| seen.insert(it.name.clone())).collect()
}

/// Those that a section reaches.
fn templates(site: Site<'_>, section: &str) -> Vec<Node> {
    match section {
        "parameter_defaults" => Tree::of(site).templates,
        _ => roots(site).iter().filter_map(|path| site.tree(path)).collect(),
    }
}

fn roots(site: Site<'_>) -> Vec<String> {
    site.file.top().map_or_else(|| site.file.templates().collect(), |top| vec![top])
}

fn own_types(site: Site<'_>) -> TypeMap {
    let path = site.file.path.to_owned();
    // The mended text, since the file as it is may be no YAML.
    let files = [(path.clone(), site.root.span.source().text().to_owned())];
    TypeMap::of(&[path], &BTreeMap::from(files))
}

/// The root templates and all that are nested in them.
#[derive(Default)]
struct Tree {
    templates: Vec<Node>,
    type_names: BTreeSet<String>,
}

impl Tree {
    fn of(site: Site<'_>) -> Self {
        let (types, mut tree) = (own_types(site), Self::default());
        let (mut pending, mut seen) = (roots(site), BTreeSet::new());
        while let Some(path) = pending.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            let Some(template) = site.tree(&path) else { continue };
            for resource in declared::section(&template, "resources") {
                for name in type_names(&resource.value) {
                    if let Some(Provider::Template(it)) =
                        types.provider(&path, resource.name(), name)
                    {
                        pending.push(it);
                    }
                    tree.type_names.insert(name.to_owned());
                }
            }
            tree.templates.push(template);
        }
        tree
    }
}

/// The type of a resource, and those of its members.
fn type_names(definition: &Node) -> impl Iterator<Item = &str> {
    let definitions = std::iter::successors(Some(definition), |it| {
        let properties = it.get("properties")?;
        properties.get("resource_def").or(properties.get("resource"))
    });
    definitions.filter_map(|it| it.get("type")?.text())
}
