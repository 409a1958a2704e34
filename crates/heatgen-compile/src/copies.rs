//! A project's own fragments, and what follows if they are copies of an earlier heatgen's.
//!
//! Heat refuses a property that a template does not declare. So the top template passes no property
//! that such a copy was made too early to have, and a profile that needs one is refused.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_model::settings::{Cloud, Installation, InstallerName, Kubeadm, RoleSettings};
use heatgen_model::{Candidate, Demands, SettingId};
use heatgen_yaml::{Diagnostic, Node, Source, Span};

use crate::parameters::is_after_format_1;
use crate::registry::{Mapping, Subject};
use crate::wires::Wire;

// The properties by which a copy shows its age.
pub(crate) const BOOT_VALUES: &str = "boot_values";
pub(crate) const BOOT_SECRETS: &str = "boot.secrets";
pub(crate) const OWN_IMAGE: &str = "role.image";
pub(crate) const PERIMETER: &str = "access.groups";
pub(crate) const ROOT_VOLUME_SIZE: &str = "root_volume_size";

const COPY_AFRESH: &str =
    "move that file away, render, and make your edits in a copy of the new one";

const OWN_DRIVE: &str = "remove the key, and give the server in your fragment `config_drive: true`";

/// The files in a project's `fragments/`, by name.
#[derive(Debug, Default)]
pub struct ProjectFragments {
    /// Those directly in it, which are carried into the tree.
    pub carried: BTreeMap<String, Arc<Source>>,
    /// Those in `boot/` and `boot/python/`, by their path in `boot/`.
    pub boot: BTreeMap<String, Arc<Source>>,
}

#[derive(Debug)]
pub(crate) struct Copies(Vec<OwnFragment>);

/// One that stands for a generated fragment, in any profile.
#[derive(Debug)]
pub(crate) struct OwnFragment {
    mapping: Mapping,
    file: String,
    parameters: Node,
}

impl Copies {
    pub(crate) fn of(project: &ProjectFragments, mappings: &[Mapping], demands: &Demands) -> Self {
        let copy = |mapping: &Mapping, file: String| {
            // The verifier reports a file that cannot be read.
            let root = heatgen_yaml::read(project.carried.get(&file)?).ok()?.root;
            let parameters = root.get("parameters")?.clone();
            Some(OwnFragment { mapping: mapping.clone(), file, parameters })
        };
        let copies = mappings.iter().flat_map(|mapping| {
            let registered = demands.registry.iter().filter(|(kind, _)| *kind == mapping.kind);
            let files = mapping.variants().map(|(file, _)| file).chain([mapping.file.clone()]);
            let files = files.chain(registered.map(|(_, it)| it.value.clone()));
            files.filter_map(|it| copy(mapping, it))
        });
        Self(copies.collect())
    }

    /// Whether a server's takes each boot value as a property, as all did in format 1.
    pub(crate) fn take_each_value(&self) -> bool {
        let mut servers =
            self.0.iter().filter(|it| matches!(it.mapping.subject, Subject::Server(_)));
        servers.any(|it| it.parameters.get(BOOT_VALUES).is_none())
    }

    /// The file that was copied before `property` existed, if there is one.
    pub(crate) fn lacking(&self, mapping: &Mapping, property: &str) -> Option<&str> {
        let is_late = is_after_format_1(property)
            || (property == ROOT_VOLUME_SIZE && mapping.root_on_demand.is_some());
        let mut copies =
            self.0.iter().filter(|it| is_late && it.mapping.subject == mapping.subject);
        copies.find(|it| it.parameters.get(property).is_none()).map(|it| it.file.as_str())
    }

    /// A warning for each copy whose ports heatgen cannot guard.
    pub(crate) fn left_open(&self) -> impl Iterator<Item = Diagnostic> {
        const OPEN: &str = "port_security_enabled: false";
        self.0.iter().filter_map(|OwnFragment { mapping, parameters, .. }| {
            let source = parameters.span.source();
            let is_old = mapping.has_perimeter && parameters.get(PERIMETER).is_none();
            let at = source.text().find(OPEN).filter(|_| is_old)?;
            let warning = Diagnostic::warning(format!("each {} stays open to all", mapping.kind));
            let warning = warning.at(&Span::new(source, at..at + OPEN.len()), "").help(COPY_AFRESH);
            Some(warning.help("if that is meant, write `port_security: false` in heatgen.yaml"))
        })
    }

    /// Refuses each value that a copy would ignore. `properties` are a server type's boot values.
    pub(crate) fn admit<'a, P: Iterator<Item = (&'a str, Wire)>>(
        &self,
        cluster: &Candidate<'_>,
        properties: impl Fn(usize) -> P,
    ) -> Vec<Diagnostic> {
        let (topology, installer, mut errors) =
            (cluster.topology, Installation::installer.id, Vec::new());
        let is_kubeadm = cluster.installer == Some(InstallerName::Kubeadm);
        for copy @ OwnFragment { mapping, file, parameters } in &self.0 {
            let Subject::Server(kind) = mapping.subject else { continue };
            let lacking = properties(kind).filter(|(name, _)| parameters.get(name).is_none());
            let roles = topology.server_types[kind].roles.iter().map(|id| &topology[*id]);
            let reached = |wire: Wire| roles.clone().filter(move |it| wire.reaches(topology, it));
            let settings =
                lacking.filter(|(name, _)| is_after_format_1(name)).flat_map(|(_, wire)| {
                    reached(wire).filter_map(move |role| match wire {
                        Wire::Setting(id) if is_kubeadm && id.is(Kubeadm::cni) => Some(installer),
                        Wire::Setting(id) => Some(id),
                        Wire::OfRole(key) => Some(key.of(role.id)),
                        _ => None,
                    })
                });
            let changed = settings.filter(|id| cluster.changes(*id));
            errors.extend(changed.chain(self.passed_over(copy, cluster)).map(|id| {
                let key = topology.settings[id].name();
                let title = format!("fragments/{file} would ignore this value of `{key}`");
                let way_out = if id.is(Cloud::config_drive) { OWN_DRIVE } else { COPY_AFRESH };
                cluster.blame(title, &[(id, "")]).help(way_out)
            }));
        }
        errors
    }

    /// The setting that asks for a variant, which is another file and would lose the copy's edits.
    fn passed_over(&self, copy: &OwnFragment, cluster: &Candidate<'_>) -> Option<SettingId> {
        let OwnFragment { mapping, file, .. } = copy;
        let (variant, used) = (mapping.variant_for(cluster), mapping.file_for(cluster));
        let is_passed_over = match cluster.registry.contains_key(&mapping.kind) {
            true => used == *file,
            false => *file == mapping.file && self.0.iter().all(|it| it.file != used),
        };
        let size = mapping.root_on_demand.map(|role| RoleSettings::root_volume_size.of(role).id);
        let diskless = cluster.cloud.diskless_flavors.then_some(Cloud::diskless_flavors.id);
        let root = diskless.or(size).filter(|_| variant.root_volume);
        root.or(variant.config_drive.then_some(Cloud::config_drive.id)).filter(|_| is_passed_over)
    }
}
