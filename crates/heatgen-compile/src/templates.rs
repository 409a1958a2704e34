//! Everything that a topology compiles to: the same files for each of its profiles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use heatgen_hot::build::Template;
use heatgen_hot::side_by_side;
use heatgen_model::{At, Author, Candidate, Demands, Owner, Problems, Topology, mistake};
use heatgen_yaml::{Diagnostic, Help, Node, Source, Writer, nearest};
use memchr::memmem;

use crate::boot::{Boot, BootValue};
use crate::copies::{Copies, ProjectFragments};
use crate::fragments::{self, Fragment};
use crate::registry::{Mapping, Variant};
use crate::{header, top};

pub const TOP: &str = "top.yaml";
/// In a folder whose files Heat takes byte for byte. A script that opens `#!/bin/bash\r` never runs.
pub const GIT_ATTRIBUTES: &str = ".gitattributes";

/// A file of the tree. A clone shares its content.
#[derive(Clone, Debug)]
pub enum File {
    Script(Arc<str>),
    Template(Arc<Node>),
    /// A copy of a project's file. A fault in it is best shown in the original.
    Carried {
        text: Arc<str>,
        original: Arc<Source>,
    },
}

#[derive(Debug)]
pub struct Templates {
    /// Every file that a tree can have, by path.
    offered: BTreeMap<String, Offer>,
    mappings: Vec<Mapping>,
    boot: Boot,
    copies: Copies,
}

#[derive(Debug)]
enum Offer {
    Ready(File),
    /// Of the mapping at this index. Most trees have no variant, so it is built on demand.
    Variant(usize, Variant, OnceLock<File>),
}

impl Templates {
    pub fn compile(
        topology: &Topology,
        project: &ProjectFragments,
        demands: &Demands,
        problems: &mut Problems,
    ) -> Self {
        let mappings = Mapping::all(topology);
        let copies = Copies::of(project, &mappings, demands);
        problems.extend(copies.left_open());
        let boot = Boot::build(topology, project, (&copies, demands), problems);
        let build = |it| Fragment::build((topology, &boot, &copies), it, Variant::default());
        let fragments = Vec::from_iter(mappings.iter().map(build));
        let mut clashes = repeated(mappings.iter().map(|it| &it.kind));
        clashes.extend(fragments.iter().flat_map(|it| repeated(&it.value_names)));

        let mut templates = vec![(TOP.to_owned(), top::build(topology, &fragments, &boot))];
        let usual = fragments.into_iter().map(|it| (it.mapping.file.clone(), it.template));
        let nested = usual.chain(fragments::volumes(topology));
        templates.extend(nested.map(|(file, it)| (in_fragments(&file), it)));
        clashes.extend(templates.iter().flat_map(|(_, it)| it.clashes()).map(str::to_owned));
        let mut offered = side_by_side(templates, |writer, (path, template)| {
            (path.clone(), Offer::Ready(File::written(template, &path, writer)))
        });
        for (index, mapping) in mappings.iter().enumerate() {
            let offer = |it| Offer::Variant(index, it, OnceLock::new());
            offered.extend(mapping.variants().map(|(file, it)| (in_fragments(&file), offer(it))));
        }
        clashes.extend(repeated(offered.iter().map(|(path, _)| path)));
        problems.extend(clashes.iter().map(|name| clash(name, topology)));

        let text = |text: &str| Offer::Ready(File::Script(text.into()));
        offered.extend(boot.scripts.iter().map(|(path, it)| (path.clone(), text(it))));
        let keep_lf = format!("# {}\n* text=auto eol=lf\n", header::MARK);
        let folders = ["fragments", "scripts"];
        offered.extend(folders.map(|it| (format!("{it}/{GIT_ATTRIBUTES}"), text(&keep_lf))));
        for (name, source) in &project.carried {
            offered.push((in_fragments(name), Offer::Ready(File::carrying(source))));
        }
        Self { offered: offered.into_iter().collect(), mappings, boot, copies }
    }

    /// The names of the files that `fragments/` can have.
    pub fn fragment_files(&self) -> impl Iterator<Item = &str> {
        self.offered.keys().filter_map(|path| path.strip_prefix("fragments/"))
    }

    /// What would keep `cluster` from deploying on these templates.
    pub fn admit(&self, cluster: &Candidate<'_>) -> Vec<Diagnostic> {
        let is_missing = |file: &&At<String>| self.fragment_files().all(|it| it != file.value);
        let missing = cluster.registry.values().filter(is_missing).map(|file| {
            let near = nearest(&file.value, self.fragment_files())
                .map(|it| Help::did_you_mean(file.span.text(), &in_fragments(it)));
            let title = format!("the project has no fragments/{}", file.value);
            mistake(&file.span, title, near.unwrap_or("create that file".into()))
        });
        let values =
            |kind: usize| self.boot.kits[kind].values.iter().filter_map(BootValue::property);
        missing.chain(self.copies.admit(cluster, values)).collect()
    }

    /// The path of each resource type's template. Types whose generated ones are alike share the first.
    pub(crate) fn registry(&self, cluster: &Candidate<'_>) -> Vec<(String, String)> {
        let mut by_text = BTreeMap::new();
        let entries = self.mappings.iter().map(|mapping| {
            let mut path = in_fragments(&mapping.file_for(cluster));
            if let Some((own, file @ File::Template(_))) = self.file(cluster.topology, &path) {
                path = by_text.entry(file.text()).or_insert(own).to_string();
            }
            (mapping.kind.clone(), format!("../{path}"))
        });
        entries.collect()
    }

    /// The files of a tree that has these env files, by path: the top template, the project's own,
    /// and all that any of them names.
    pub fn files_beside(
        &self,
        topology: &Topology,
        environments: &[&str],
    ) -> BTreeMap<&str, &File> {
        let is_own = |offer: &Offer| matches!(offer, Offer::Ready(File::Carried { .. }));
        let roots = self.offered.iter().filter(|(path, offer)| *path == TOP || is_own(offer));
        let mut wanted = Vec::from_iter(roots.map(|(path, _)| path.clone()));
        wanted.extend(environments.iter().flat_map(|text| paths_named_in(text)));
        let mut files = BTreeMap::new();
        while let Some(path) = wanted.pop() {
            let Some((path, file)) = self.file(topology, &path) else { continue };
            if files.insert(path, file).is_none() {
                wanted.extend(paths_named_in(file.text()));
                let verbatim = path.split_once('/').filter(|_| !path.ends_with(".yaml"));
                wanted.extend(verbatim.map(|(folder, _)| format!("{folder}/{GIT_ATTRIBUTES}")));
            }
        }
        files
    }

    fn file(&self, topology: &Topology, path: &str) -> Option<(&str, &File)> {
        let (path, offer) = self.offered.get_key_value(path)?;
        let file = match offer {
            Offer::Ready(file) => file,
            Offer::Variant(index, variant, file) => file.get_or_init(|| {
                let parts = (topology, &self.boot, &self.copies);
                let fragment = Fragment::build(parts, &self.mappings[*index], *variant);
                File::written(fragment.template, path, &mut Writer::default())
            }),
        };
        Some((path, file))
    }
}

fn in_fragments(file: &str) -> String {
    format!("fragments/{file}")
}

/// Those in `fragments/` and `scripts/`, and others that lead nowhere.
fn paths_named_in(text: &str) -> impl Iterator<Item = String> {
    let is_gap = |it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it);
    let places = move |mark| memmem::find_iter(text.as_bytes(), mark);
    let name_after = move |at| text[at + "scripts/".len()..].split(is_gap).next();
    let stem_before = move |at| text[..at].rsplit(is_gap).next();
    let scripts = places("scripts/").filter_map(name_after).map(|it| format!("scripts/{it}"));
    scripts.chain(places(".yaml").filter_map(stem_before).map(|it| format!("fragments/{it}.yaml")))
}

/// Some file systems ignore letter case.
fn repeated<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.into_iter().filter(|name| !seen.insert(name.to_lowercase())).cloned().collect()
}

impl File {
    pub fn text(&self) -> &str {
        match self {
            Self::Script(text) | Self::Carried { text, .. } => text,
            Self::Template(root) => root.span.source().text(),
        }
    }

    fn written(template: Template, path: &str, writer: &mut Writer) -> Self {
        Self::Template(template.into_yaml(path, &header::made_from("heatgen.yaml"), writer).into())
    }

    fn carrying(original: &Arc<Source>) -> Self {
        let text = original.text_with_lf();
        let (shebang, rest) = match text.split_once('\n') {
            Some((first, rest)) if first.starts_with("#!") => (format!("{first}\n"), rest),
            _ => (String::new(), text.as_str()),
        };
        let text =
            format!("{shebang}# {}\n{rest}", header::made_from("the project's file of this name"));
        Self::Carried { text: text.into(), original: original.clone() }
    }
}

/// The error for a generated name that two things have. The project's own declaration with the
/// longest name in it is the likely cause.
fn clash(name: &str, topology: &Topology) -> Diagnostic {
    let roles = topology.roles.iter().map(|role| (&role.name, &role.declared_at));
    let networks = topology.networks.iter().flat_map(|network| {
        let chosen = network.chosen_names.iter().map(|name| (&name.value, &name.span));
        chosen.chain([(&network.name, &network.declared_at)])
    });
    let parameters = topology.settings.iter().filter(|(id, _)| id.owner != Owner::Cluster);
    let parameters =
        parameters.filter_map(|(_, it)| it.parameter.as_ref().zip(it.declared_at.as_ref()));
    let outputs = topology.outputs.iter().map(|it| (&it.name.value, &it.name.span));
    let folded = |name: &str| name.to_lowercase().replace('_', "");
    let suspects = roles.chain(networks).chain(parameters).chain(outputs).filter(|(own, span)| {
        Author::of(span) != Author::Standard && folded(name).contains(&folded(own))
    });
    let error = Diagnostic::error(format!("the templates would have two things named `{name}`"));
    match suspects.max_by_key(|(own, _)| own.len()) {
        Some((_, span)) => error.at(span, "one is named after this").help("choose another name"),
        None => error.help("choose another name for it in heatgen.yaml"),
    }
}
