//! Flavors that are too small for what is to run on them.

use std::collections::BTreeSet;

use heatgen_analyze::Stack;
use heatgen_hot::Value;
use heatgen_yaml::Diagnostic;

use super::Shortfall;
use crate::{Flavor, Image};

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
        // With no disk of its own, a flavor takes the image's size.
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
    let of_images = stack.walk().filter(|it| it.is("OS::Nova::Server")).filter_map(|server| {
        let [flavor, name] =
            ["flavor", "image"].map(|it| server.property(it).and_then(Value::as_text));
        let image = images.iter().find(|it| name == Some(&it.id) || name == it.name.as_deref())?;
        let has_root_disk = server.items("block_device_mapping").is_empty();
        Some(LeastSize {
            flavor: flavor?.to_owned(),
            for_what: format!("the image `{}`", name?),
            vcpus: 0,
            ram: image.min_ram,
            disk: if has_root_disk { image.min_disk } else { 0 },
        })
    });
    let shortfall = |least: LeastSize| {
        let name = &least.flavor;
        let lack = least.lack(flavors.iter().find(|it| it.id == *name || it.name == *name)?)?;
        let smallest =
            flavors.iter().filter(|it| least.fits(it)).min_by_key(|it| (it.ram, it.vcpus));
        let help = smallest.map_or("no flavor is large enough".to_owned(), |it| {
            format!("the smallest that would do is `{}`", it.name)
        });
        let diagnostic = Diagnostic::error(format!("the flavor `{name}` {lack}")).help(help);
        Some(Shortfall { kind: "flavor", name: least.flavor, diagnostic })
    };
    let all = BTreeSet::from_iter(of_images.chain(least.iter().cloned()));
    all.into_iter().filter_map(shortfall).collect()
}
