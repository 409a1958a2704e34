//! Everything that a topology compiles to: the same files for each of its profiles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use heatgen_hot::side_by_side;
use heatgen_model::{Author, Candidate, Owner, Problems, ServerType, Topology};
use heatgen_yaml::{Diagnostic, Help, Node, Source, Writer, nearest};

use crate::boot::{self, Boot};
use crate::fragments::{self, Fragments};
use crate::own_fragments::{OwnServers, ProjectFragments};
use crate::registry::Mapping;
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
    /// By path in the tree.
    pub files: BTreeMap<String, File>,
    /// The fragments for `config_drive`, by path. Most trees have none, so they are built on demand.
    variants: BTreeMap<String, OnceLock<File>>,
    boot: Boot,
    own_servers: OwnServers,
}

impl Templates {
    pub fn compile(
        topology: &Topology,
        project: &ProjectFragments,
        problems: &mut Problems,
    ) -> Self {
        let boot = Boot::build(topology, project, problems);
        let own_servers = OwnServers::among(project);
        let fragments = Fragments::build(topology, &boot);
        let values =
            fragments.0.iter().flat_map(|(_, it)| &it.value_names).map(String::as_str).collect();
        boot.review(&boot::Vocabulary { topology, project, values }, problems);
        let (top, own_scripts) = top::build(topology, &fragments, &own_servers, &boot);
        let mut clashes: BTreeSet<_> =
            fragments.0.iter().flat_map(|(_, it)| repeated(&it.value_names)).collect();
        clashes.extend(repeated(&Vec::from_iter(
            Mapping::all(topology).into_iter().map(|it| it.kind),
        )));
        let nested =
            fragments.0.into_iter().map(|(file, it)| (format!("fragments/{file}"), it.template));

        let templates = Vec::from_iter([(TOP.to_owned(), top)].into_iter().chain(nested));
        let mut paths = BTreeSet::new();
        for (path, template) in &templates {
            clashes.extend(template.clashes().into_iter().map(str::to_owned));
            // Some file systems ignore letter case.
            if !paths.insert(path.to_lowercase()) {
                clashes.insert(path.clone());
            }
        }
        let mut files = BTreeMap::from_iter(side_by_side(templates, |writer, (path, template)| {
            let root = template.into_yaml(&path, &header::of_template(), writer);
            (path, File::Template(root.into()))
        }));
        problems.extend(clashes.iter().map(|name| clash(name, topology)));
        let carried = project.carried.iter();
        files.extend(carried.map(|(name, it)| (format!("fragments/{name}"), File::carrying(it))));
        let is_read = |path: &str| files.values().any(|file| file.text().contains(path));
        let mut scripts = Vec::from_iter(boot::module_files().filter(|(path, _)| is_read(path)));
        scripts
            .extend(own_scripts.is_empty().then(|| (boot::SCRIPT.to_owned(), boot.script.clone())));
        let scripts = scripts.into_iter().chain(own_scripts);
        files.extend(scripts.map(|(path, text)| (path, File::Script(text.into()))));
        let is_verbatim = |path: &&String| !path.ends_with(".yaml");
        let folders = files.keys().filter(is_verbatim).filter_map(|path| path.split_once('/'));
        let attributes =
            Vec::from_iter(folders.map(|(folder, _)| format!("{folder}/{GIT_ATTRIBUTES}")));
        let keep_lf = File::Script(format!("# {}\n* text=auto eol=lf\n", header::MARK).into());
        files.extend(attributes.into_iter().map(|path| (path, keep_lf.clone())));

        let variants =
            topology.server_types.iter().map(|kind| (variant_path(kind), OnceLock::new()));
        Self { files, variants: variants.collect(), boot, own_servers }
    }

    /// What would keep `cluster` from deploying on these templates.
    pub fn admit(&self, cluster: &Candidate<'_>) -> Vec<Diagnostic> {
        let known = || self.files.keys().filter_map(|path| path.strip_prefix("fragments/"));
        let missing = cluster.registry.values().filter(|file| known().all(|it| it != file.value));
        let missing = missing.map(|file| {
            let near = nearest(&file.value, known())
                .map(|it| Help::did_you_mean(file.span.text(), &format!("fragments/{it}")));
            Diagnostic::error(format!("the project has no fragments/{}", file.value))
                .at(&file.span, "")
                .help(near.unwrap_or("create that file".into()))
        });
        missing.chain(self.own_servers.admit(cluster)).collect()
    }

    /// The files of a tree that has these env files, by path.
    pub fn files_beside(
        &self,
        topology: &Topology,
        environments: &[&str],
    ) -> BTreeMap<&str, &File> {
        let variants = topology.server_types.iter().filter_map(|kind| {
            let (path, file) = self.variants.get_key_value(&variant_path(kind))?;
            let build = || {
                let template = fragments::with_config_drive(topology, kind, &self.boot);
                let root = template.into_yaml(path, &header::of_template(), &mut Writer::default());
                File::Template(root.into())
            };
            environments.iter().any(|it| it.contains(path)).then(|| (path, file.get_or_init(build)))
        });
        variants.chain(&self.files).map(|(path, file)| (path.as_str(), file)).collect()
    }
}

fn repeated(names: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.iter().filter(|name| !seen.insert(*name)).cloned().collect()
}

fn variant_path(kind: &ServerType) -> String {
    format!("fragments/{}", Mapping::of_server(kind).config_drive_file.unwrap_or_default())
}

impl File {
    pub fn text(&self) -> &str {
        match self {
            Self::Script(text) | Self::Carried { text, .. } => text,
            Self::Template(root) => root.span.source().text(),
        }
    }

    fn carrying(original: &Arc<Source>) -> Self {
        let text = original.text_with_lf();
        let (shebang, rest) = match text.split_once('\n') {
            Some((first, rest)) if first.starts_with("#!") => (format!("{first}\n"), rest),
            _ => (String::new(), text.as_str()),
        };
        let text = format!("{shebang}# {}\n{rest}", header::of_carried_file());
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
