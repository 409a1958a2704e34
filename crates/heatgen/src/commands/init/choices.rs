//! Puts what a cloud has in place of the names in a starter project.

use heatgen_cloud::preflight::LeastSize;
use heatgen_cloud::{Flavor, Image, NamedNetwork, Session};
use heatgen_fleet::words::printable;
use heatgen_yaml::{Diagnostic, Writer};

use crate::console;
use crate::failure::Failure;

/// What an image's name may hold, the best tried first. A name counts without its punctuation.
const SYSTEMS: [&str; 8] =
    ["debian12", "bookworm", "ubuntu2404", "noble", "debian13", "trixie", "ubuntu2204", "jammy"];

/// An entry of the starters, and what is to stand in its place.
pub(super) struct Choice {
    key: &'static str,
    stand_ins: &'static [&'static str],
    /// What the cloud would need to have.
    wanted: &'static str,
    found: Option<String>,
}

pub(super) fn of_cloud(session: &Session) -> Result<[Choice; 4], Failure> {
    let (images, flavors, networks) = (session.images()?, session.flavors()?, session.networks()?);
    let image = best_image(&images);
    let flavor = |vcpus, ram: u64, disk: u64| {
        let (ram, disk) =
            image.map_or((ram, disk), |it| (ram.max(it.min_ram), disk.max(it.min_disk)));
        smallest(&flavors, &LeastSize { vcpus, ram, disk, ..LeastSize::default() })
    };
    let names_it = |image: &&Image| images.iter().filter(|it| it.name == image.name).count() == 1;
    let image = image.map(|it| {
        Some(it).filter(names_it).and_then(|it| it.name.clone()).unwrap_or(it.id.clone())
    });
    let choice = |key, stand_ins, wanted, found| Choice { key, stand_ins, wanted, found };
    Ok([
        choice("image", &["debian-12"], "image of Debian 12 or Ubuntu 22.04, or later", image),
        choice(
            "flavor",
            &["m1.small"],
            "flavor with 1 GB of memory and 10 GB of disk",
            flavor(1, 1000, 10),
        ),
        choice(
            "flavor",
            &["m1.large"],
            "flavor with 2 vCPUs, 4 GB of memory and 20 GB of disk",
            flavor(2, 3800, 20),
        ),
        choice("public_network", &["public"], "external network", external(&networks)),
    ])
}

fn best_image(images: &[Image]) -> Option<&Image> {
    let is_usable = |it: &&Image| {
        it.status == "active" && it.architecture.as_deref().is_none_or(|it| it == "x86_64")
    };
    let rank = |image: &Image| {
        let name =
            image.name.as_ref()?.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        // The shortest name has the fewest extras.
        Some((SYSTEMS.iter().position(|it| name.contains(it))?, name.len()))
    };
    images.iter().filter(is_usable).filter(|it| rank(it).is_some()).min_by_key(|it| rank(it))
}

/// Only its name shows that a flavor is for special hardware.
fn smallest(flavors: &[Flavor], least: &LeastSize) -> Option<String> {
    let is_special =
        |it: &Flavor| ["metal", "gpu"].iter().any(|word| it.name.to_lowercase().contains(word));
    let fitting = flavors.iter().filter(|it| it.disk > 0 && least.fits(it));
    let best = fitting.min_by_key(|it| (is_special(it), it.ram, it.vcpus, it.disk, &it.name));
    best.map(|it| it.name.clone())
}

fn external(networks: &[NamedNetwork]) -> Option<String> {
    let external = networks.iter().filter(|it| it.is_external);
    external
        .min_by_key(|it| (it.is_default != Some(true), it.name != "public"))
        .map(|it| it.name.clone())
}

/// A line at a time, since a cloud may call its small flavor what the starter calls the large one.
pub(super) fn apply(choices: &[Choice], starter: &str) -> String {
    let line = |line: &str| {
        let replaced = choices.iter().find_map(|choice| {
            let (start, rest) = line.split_once(&format!("{}: ", choice.key))?;
            let end = choice.stand_ins.iter().find_map(|it| rest.strip_prefix(it))?;
            Some(format!(
                "{start}{}{end}",
                entry(choice.key, choice.found.as_ref()?, end.contains('}'))
            ))
        });
        replaced.unwrap_or_else(|| line.to_owned())
    };
    starter.split_inclusive('\n').map(line).collect()
}

fn entry(key: &str, value: &str, is_in_braces: bool) -> String {
    if value.contains(char::is_control) || is_in_braces && value.contains([',', '{', '}', '[', ']'])
    {
        return format!("{key}: {}", serde_json::Value::from(value));
    }
    let mut writer = Writer::default();
    writer.top(key, &value.into());
    writer.finish().trim_end().to_owned()
}

pub(super) fn tell(choices: &[Choice]) {
    for Choice { key, wanted, found, .. } in choices {
        match found {
            Some(found) => console::note(format_args!("chose {key}: {}", printable(found))),
            None => console::report(&[Diagnostic::warning(format!("the cloud has no {wanted}"))
                .help(format!("set `{key}` yourself"))]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_goes_in_once_and_stays_text() {
        let choice = |stand_ins, found: &str| Choice {
            key: "flavor",
            stand_ins,
            wanted: "",
            found: Some(found.into()),
        };
        let choices = [choice(&["m1.small"], "m1.large"), choice(&["m1.large"], "4, no")];
        let applied = apply(&choices, "a:\n  flavor: m1.small\nb: {flavor: m1.large}\n");
        assert_eq!(applied, "a:\n  flavor: m1.large\nb: {flavor: \"4, no\"}\n");
    }

    #[test]
    fn the_plainest_image_of_the_best_tried_system_wins() {
        let image = |name: &str| serde_json::json!({"id": "", "name": name, "status": "active"});
        let names = ["Ubuntu 18.04", "Ubuntu 24.04", "Debian 12 - Docker", "Debian 12", "cirros"];
        let images: Vec<Image> = serde_json::from_value(names.map(image).into()).unwrap();
        assert_eq!(best_image(&images).unwrap().name.as_deref(), Some("Debian 12"));
        assert!(best_image(&images[..1]).is_none());
    }
}
