//! A whole stack in a few lines: how its update is getting on, and what its deletion takes.

use std::collections::BTreeMap;

use heatgen_analyze::Stack;
use heatgen_hot::ResourcePath;

use crate::description::role_name;
use crate::fold::fold;
use crate::live::{LiveResources, Phase};
use crate::node::State;
use crate::words::printable;

/// One line for each role, such as `workers  2 ready, 1 booting`, and one for the rest. `coming` are
/// servers that Heat may not list yet.
pub fn progress(resources: &LiveResources, coming: &[ResourcePath]) -> Vec<String> {
    let unlisted = coming.iter().filter(|it| !resources.contains_key(it));
    let mut roles = BTreeMap::<&str, BTreeMap<State, usize>>::new();
    for path in resources.servers().map(|(path, _)| path).chain(unlisted) {
        let state = state_in_update(path, resources);
        *roles.entry(role_name(path)).or_default().entry(state).or_default() += 1;
    }
    let told = |states: &BTreeMap<State, usize>| {
        Vec::from_iter(states.iter().map(|(state, count)| format!("{count} {state}"))).join(", ")
    };
    let mut rows = Vec::from_iter(roles.iter().map(|(role, states)| (*role, told(states))));

    let rest = resources.iter().filter(|(path, _)| !roles.contains_key(role_name(path)));
    let rest = Vec::from_iter(rest.map(|(_, it)| it).filter(|it| !it.is_stack()));
    let done = rest.iter().filter(|it| it.is_begun() && it.status.phase() == Phase::Complete);
    let in_place = format!("{} of {} in place", done.count(), rest.len());
    rows.extend((!rest.is_empty()).then_some(("the rest", in_place)));
    let width = rows.iter().map(|(role, _)| role.len()).max().unwrap_or(0);
    rows.iter().map(|(role, states)| printable(&format!("{role:<width$}  {states}"))).collect()
}

/// Heat lists what is to be made anew as failed, until its turn comes: first the server, and then
/// what waits for it.
fn state_in_update(path: &ResourcePath, resources: &LiveResources) -> State {
    let wait_is_marked = resources.wait_for(path).is_some_and(|(_, it)| it.is_marked());
    match (resources.get(path), State::of(path, resources)) {
        (Some(server), _) if server.is_marked() => State::Waiting,
        (Some(server), State::Failed) if wait_is_marked && !server.has_failed() => State::Booting,
        (_, state) => state,
    }
}

/// By type, without Heat's own records.
pub fn deletion(name: &str, resources: &LiveResources, planned: &Stack) -> String {
    let stays = |path: &ResourcePath| {
        let owners = std::iter::successors(Some(path.clone()), ResourcePath::parent);
        owners
            .filter_map(|it| planned.find(&it))
            .any(|it| it.is_retained() || it.external_id.is_some())
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (path, it) in resources.iter().filter(|(_, it)| it.id().is_some() && !it.is_stack()) {
        if !it.type_name.starts_with("OS::Heat::") {
            groups.entry((stays(path), !it.is_server(), &it.type_name)).or_default().push(path);
        }
    }
    let line = |((stays, _, type_name), paths): ((bool, bool, &String), Vec<&ResourcePath>)| {
        let (fate, kind) = (if stays { "keep" } else { "delete" }, type_name.rsplit("::").next());
        let text =
            format!("{} {}: {}", paths.len(), kind.unwrap_or_default(), fold(&paths).join(", "));
        format!("  {fate:<8}{}\n", printable(&text))
    };
    format!("{name}\n{}", String::from_iter(groups.into_iter().map(line)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mark_is_not_shown_as_a_failure() {
        let row = |name, kind, status| {
            json!({
                "resource_name": name, "resource_type": kind, "resource_status": status, "links": []
            })
        };
        for (server, wait, shown) in [
            ("CHECK_FAILED", "CHECK_FAILED", "1 waiting"),
            ("CREATE_IN_PROGRESS", "CHECK_FAILED", "1 building"),
            ("CREATE_FAILED", "CHECK_FAILED", "1 failed"),
            ("CREATE_COMPLETE", "CHECK_FAILED", "1 booting"),
            ("CREATE_COMPLETE", "CREATE_FAILED", "1 failed"),
            ("CREATE_COMPLETE", "CREATE_COMPLETE", "1 ready"),
        ] {
            let rows = [
                row("server", "OS::Nova::Server", server),
                row("wait_condition", "OS::Heat::WaitCondition", wait),
            ];
            let resources = LiveResources::of(&rows.map(|it| serde_json::from_value(it).unwrap()));
            let lines = progress(&resources, &[]);
            assert!(lines[0].ends_with(shown), "{server}, {wait}: {lines:?}");
        }
    }
}
