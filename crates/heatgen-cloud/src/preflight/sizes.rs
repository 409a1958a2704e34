//! Flavors that are too small for what is to run on them.

use std::collections::BTreeSet;

use heatgen_analyze::{Resource, Stack};
use heatgen_hot::Value;
use heatgen_yaml::Diagnostic;

use super::Shortfall;
use crate::{Flavor, Image};

const DISKLESS: &str = "set `diskless_flavors: true`, and give each role a `root_volume_size`";

/// What something needs of a flavor, in its units.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeastSize {
    pub flavor: String,
    /// Such as "a manager".
    pub for_what: String,
    pub vcpus: u64,
    pub ram: u64,
    pub disk: u64,
}

impl LeastSize {
    pub fn fits(&self, flavor: &Flavor) -> bool {
        self.lack(flavor).is_none()
    }

    fn lack(&self, flavor: &Flavor) -> Option<String> {
        // One with no disk is for root volumes.
        let disk = if flavor.disk == 0 { self.disk } else { flavor.disk };
        let measures = [
            (flavor.vcpus, self.vcpus, "vCPU"),
            (flavor.ram, self.ram, "MB of memory"),
            (disk, self.disk, "GB of disk"),
        ];
        let (has, needs, unit) = measures.into_iter().find(|(has, needs, _)| has < needs)?;
        Some(format!("has {has} {unit}, and {} needs {needs}", self.for_what))
    }
}

pub(super) fn judge(
    stack: &Stack,
    least: &[LeastSize],
    flavors: &[Flavor],
    images: &[Image],
) -> Vec<Shortfall> {
    let flavor_named = |name: &str| flavors.iter().find(|it| it.id == name || it.name == name);
    let image_of = |resource: &Resource| {
        let name = resource.property("image")?.as_text()?;
        let image = images.iter().find(|it| it.id == name || it.name.as_deref() == Some(name))?;
        Some((name.to_owned(), image))
    };
    let (mut least, mut faults) = (BTreeSet::from_iter(least.iter().cloned()), BTreeSet::new());
    for server in stack.walk().filter(|it| it.is("OS::Nova::Server")) {
        let root = root_volume(stack, server);
        let flavor = server.property("flavor").and_then(|it| flavor_named(it.as_text()?));
        let Some(((name, image), flavor)) =
            image_of(server).or_else(|| image_of(root?)).zip(flavor)
        else {
            continue;
        };
        let (for_what, needs) = (format!("the image `{name}`"), image.min_disk);
        // Heat holds the flavor against the image that a server names, root volume or not.
        let disk = if server.property("image").is_some() { needs } else { 0 };
        if flavor.disk == 0 && (disk > 0 || !boots_from_volume(server)) {
            let title = format!("the flavor `{}` has no disk for {for_what}", flavor.name);
            faults.insert(("flavor", flavor.name.clone(), title, DISKLESS));
        }
        let size = root.and_then(|it| it.property("size")?.as_int());
        if let Some(size) = size.filter(|it| it.unsigned_abs() < needs) {
            let title = format!("a root volume has {size} GB, and {for_what} needs {needs}");
            faults.insert(("volume", name, title, "raise `root_volume_size`"));
        }
        let (flavor, ram) = (flavor.name.clone(), image.min_ram);
        least.insert(LeastSize { flavor, for_what, vcpus: 0, ram, disk });
    }
    let too_small = least.into_iter().filter_map(|least| {
        let name = &least.flavor;
        let lack = least.lack(flavor_named(name)?)?;
        let smallest =
            flavors.iter().filter(|it| least.fits(it)).min_by_key(|it| (it.ram, it.vcpus));
        let help = smallest.map_or("no flavor is large enough".to_owned(), |it| {
            format!("the smallest that would do is `{}`", it.name)
        });
        let diagnostic = Diagnostic::error(format!("the flavor `{name}` {lack}")).help(help);
        Some(Shortfall { kind: "flavor", name: least.flavor, diagnostic })
    });
    let others = faults.into_iter().map(|(kind, name, title, way_out)| Shortfall {
        kind,
        name,
        diagnostic: Diagnostic::error(title).help(way_out),
    });
    too_small.chain(others).collect()
}

fn disks(server: &Resource) -> impl Iterator<Item = &Value> {
    ["block_device_mapping", "block_device_mapping_v2"].into_iter().flat_map(|it| server.items(it))
}

fn boots_from_volume(server: &Resource) -> bool {
    disks(server).next().is_some()
}

fn root_volume<'a>(stack: &'a Stack, server: &Resource) -> Option<&'a Resource> {
    stack.find(disks(server).next()?.get("volume_id")?.as_symbol()?.resource()?)
}
