//! Reads `resource_registry`. heatgen derives it, so only a departure from that needs a word.

use std::collections::BTreeMap;

use heatgen_compile::{Mapping, Templates};
use heatgen_model::Topology;
use heatgen_yaml::Entry;

use super::remark::Remark;

pub(super) struct Registry {
    pub(super) is_baremetal: bool,
    /// Files of the tree that stand in for the usual ones, by resource type.
    pub(super) swapped: BTreeMap<String, String>,
}

impl Registry {
    pub(super) fn read(
        entries: &[Entry],
        topology: &Topology,
        templates: &Templates,
        remarks: &mut Vec<Remark>,
    ) -> Self {
        let fragments = Mapping::all(topology);
        let mut mapped = Vec::new();
        for entry in entries {
            let fragment = fragments.iter().find(|it| it.kind == entry.name());
            match fragment.zip(entry.value.text().and_then(|path| path.rsplit('/').next())) {
                Some((fragment, file)) => mapped.push((entry, fragment, file)),
                None => remarks.push(
                    left_out(entry, "a profile only maps heatgen's own types, each to a file")
                        .help(["keep it in a file of its own, for a second `-e`"]),
                ),
            }
        }
        let is_baremetal_file = |(_, fragment, file): &(_, &Mapping, &str)| {
            Some(fragment.baremetal_file.as_ref()? == file)
        };
        let is_virtual_file =
            |(_, it, file): &(_, &Mapping, &str)| it.baremetal_file.is_some() && it.file == *file;
        let is_baremetal = mapped.iter().any(|it| is_baremetal_file(it) == Some(true))
            && !mapped.iter().any(is_virtual_file);

        let mut registry = Self { is_baremetal, swapped: BTreeMap::new() };
        for (entry, fragment, file) in mapped {
            if file == registry.usual_file(fragment) {
                continue;
            }
            let is_template = [".yaml", ".template"].iter().any(|ending| file.ends_with(ending));
            if is_template && templates.fragment_files().any(|it| it == file) {
                registry.swapped.insert(fragment.kind.clone(), file.to_owned());
                continue;
            }
            let reason = format!("it is swapped for `{file}`, which is no template in fragments/");
            remarks.push(left_out(entry, &reason).help([format!(
                "put your template in the project's fragments/, and add `registry: {{\"{}\": fragments/FILE.yaml}}` to the profile",
                fragment.kind
            )]));
        }
        registry
    }

    pub(super) fn usual_file<'f>(&self, fragment: &'f Mapping) -> &'f str {
        fragment.baremetal_file.as_ref().filter(|_| self.is_baremetal).unwrap_or(&fragment.file)
    }
}

fn left_out(entry: &Entry, reason: &str) -> Remark {
    Remark::left_out(Some(&entry.key.span), entry.name(), reason)
}
