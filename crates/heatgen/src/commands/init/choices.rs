//! Picks what a starter project is to use of a cloud.

use heatgen_cloud::preflight::LeastSize;
use heatgen_cloud::{Flavor, Image, NamedNetwork, Session};
use heatgen_fleet::words::printable;
use heatgen_yaml::Diagnostic;

use super::text::Edit;
use crate::console;
use crate::failure::Failure;

/// What an image's name may hold, the best tried first. A name counts without its punctuation.
const SYSTEMS: [&str; 8] =
    ["debian12", "bookworm", "ubuntu2404", "noble", "debian13", "trixie", "ubuntu2204", "jammy"];

/// The flavor that a starter names, and the vCPUs, MB of memory and GB of disk that it stands for.
const SIZES: [(&str, [u64; 3]); 2] = [("m1.small", [1, 1000, 10]), ("m1.large", [2, 3800, 20])];

/// `roles` has those of each size, or nothing for one that no role has.
pub(super) fn of_cloud(session: &Session, roles: [&str; 2]) -> Result<Vec<Edit>, Failure> {
    let (images, networks) = (session.images()?, session.networks()?);
    console::note(format_args!("Looking at {}.", session.place()));
    let image = best_image(&images);
    let is_unique = |image: &&Image| images.iter().filter(|it| it.name == image.name).count() == 1;
    let name = |it: &Image| Some(it).filter(is_unique).and_then(|it| it.name.clone());
    let name = image.map(|it| name(it).unwrap_or(it.id.clone()));
    let name = told("image", "image of Debian 12 or Ubuntu 22.04, or later", name);
    let mut edits = Vec::from_iter(name.map(|it| Edit::new("image", "debian-12", it)));
    edits.extend(flavors(&session.flavors()?, image, roles));
    let network = told("public_network", "external network", external(&networks, session));
    edits.extend(network.map(|it| Edit::new("public_network", "public", it)));
    Ok(edits)
}

fn told(what: &str, wanted: &str, found: Option<String>) -> Option<String> {
    match &found {
        Some(found) => console::note(format_args!("chose {what}: {}", printable(found))),
        None => console::report(&[Diagnostic::warning(format!("the cloud has no {wanted}"))
            .help(format!("set the {what} yourself"))]),
    }
    found
}

fn best_image(images: &[Image]) -> Option<&Image> {
    let rank = |image: &Image| {
        let name =
            image.name.as_ref()?.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        // The shortest name has the fewest extras.
        Some((SYSTEMS.iter().position(|it| name.contains(it))?, name.len()))
    };
    let usable = images.iter().filter(|it| it.status == "active" && it.is_for_x86());
    usable.filter(|it| rank(it).is_some()).min_by_key(|it| rank(it))
}

/// If a size has no flavor with a disk, all servers boot from volumes.
fn flavors(offered: &[Flavor], image: Option<&Image>, roles: [&str; 2]) -> Vec<Edit> {
    let (min_ram, min_disk) = image.map_or((0, 0), |it| (it.min_ram, it.min_disk));
    let sizes = SIZES.iter().zip(roles).filter(|(_, roles)| !roles.is_empty());
    let sizes = Vec::from_iter(sizes.map(|(&(stand_in, [vcpus, ram, disk]), roles)| {
        let (ram, disk) = (ram.max(min_ram), disk.max(min_disk));
        (stand_in, roles, LeastSize { vcpus, ram, disk, ..LeastSize::default() })
    }));
    let best = |least: &LeastSize, has_disk: bool| {
        smallest(offered.iter().filter(|it| (it.disk > 0) == has_disk && least.fits(it)))
    };
    let is_diskless =
        sizes.iter().any(|(.., least)| best(least, true).is_none() && best(least, false).is_some());
    let mut edits = Vec::new();
    if is_diskless {
        console::note("The flavors have no disk, so the servers boot from volumes.");
        edits.push(Edit::new("availability_zone", "\"\"", "").and("diskless_flavors", true));
    }
    for (stand_in, roles, least) in &sizes {
        let LeastSize { vcpus, ram, disk, .. } = least;
        let wanted = format!("flavor with {vcpus} vCPU, {ram} MB of memory and {disk} GB of disk");
        let found = best(least, !is_diskless).or(best(least, true));
        let found = told(&format!("flavor of {roles}"), &wanted, found);
        let edit = Edit::new("flavor", stand_in, found.unwrap_or((*stand_in).to_owned()));
        edits.push(if is_diskless { edit.and("root_volume_size", *disk) } else { edit });
    }
    edits
}

/// Only its name shows that a flavor is for special hardware.
fn smallest<'a>(flavors: impl Iterator<Item = &'a Flavor>) -> Option<String> {
    let is_special = |it: &Flavor| {
        ["metal", "gpu", "arm"].iter().any(|word| it.name.to_lowercase().contains(word))
    };
    let best = flavors.min_by_key(|it| (is_special(it), it.ram, it.vcpus, it.disk, &it.name));
    best.map(|it| it.name.clone())
}

fn external(networks: &[NamedNetwork], session: &Session) -> Option<String> {
    let mut external = Vec::from_iter(networks.iter().filter(|it| it.is_external));
    external.sort_by_key(|it| (it.is_default != Some(true), it.name != "public"));
    let [best, _, ..] = external[..] else { return external.first().map(|it| it.name.clone()) };
    let names = Vec::from_iter(external.iter().map(|it| printable(&it.name)));
    console::note(format_args!("The cloud has these external networks: {}.", names.join(", ")));
    let question = format!("Which is for {}? [{}]", session.place(), names[0]);
    let known = |answer: &str| {
        let found = external.iter().find(|it| it.name == answer);
        found.map(|it| it.name.clone()).ok_or("that is none of them")
    };
    console::ask(&question, known).or(Some(best.name.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plainest_image_of_the_best_tried_system_wins() {
        let image = |name: &str| serde_json::json!({"id": "", "name": name, "status": "active"});
        let names = ["Ubuntu 18.04", "Debian 12 arm", "Debian 12 - Docker", "Debian 12 x86-64"];
        let images: Vec<Image> = serde_json::from_value(names.map(image).into()).unwrap();
        assert_eq!(best_image(&images).unwrap().name.as_deref(), Some("Debian 12 x86-64"));
        assert!(best_image(&images[..2]).is_none());
    }
}
