//! Gives each role what it takes from the one that it is `like`.

use indexmap::IndexMap;

use super::file::{ProjectFile, RoleEntry, declared};
use crate::problems::{At, Problems, unknown};
use crate::settings::RoleSettings;

/// The roles by name, each with the place of that name.
pub(super) type Entries<'a> = IndexMap<&'a str, At<RoleEntry>>;

pub(super) fn resolve<'a>(file: &'a ProjectFile, problems: &mut Problems) -> Entries<'a> {
    let written: IndexMap<_, _> = declared(&file.roles).map(|it| (it.0, (it.1, it.2))).collect();
    let complete = |name: &'a str, problems: &mut Problems| {
        let (span, mut current) = written[name];
        let mut entry = current.clone();
        let mut chain = vec![name];
        while let Some(At { value: like, span }) = &current.like {
            let Some((_, model)) = written.get(like.as_str()) else {
                problems.report(unknown("role", like, span, written.keys().copied()));
                entry.defaults.flawed = true;
                break;
            };
            if chain.contains(&like.as_str()) {
                // Every role in the circle finds it. The first by name tells.
                if like == name && chain.iter().min() == Some(&name) {
                    let title =
                        format!("`like` goes in a circle: {} -> {like}", chain.join(" -> "));
                    let way_out = "give one of these roles its own networks and flavor instead";
                    problems.refuse(span, title, way_out);
                }
                entry.defaults.flawed = true;
                break;
            }
            entry.node_type = entry.node_type.or_else(|| model.node_type.clone());
            entry.networks = entry.networks.or_else(|| model.networks.clone());
            let key = RoleSettings::flavor;
            if let Some((flavor, span)) = model.defaults.get(key).zip(model.defaults.place(key)) {
                entry.defaults.fill(key, flavor.clone(), span);
            }
            chain.push(like);
            current = model;
        }
        (name, At::new(entry, span))
    };
    written.keys().map(|name| complete(name, problems)).collect()
}
