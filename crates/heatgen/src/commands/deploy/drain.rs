//! Takes the nodes that an update deletes out of their cluster.

use heatgen_analyze::diff::Action;
use heatgen_cloud::{Host, Session};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

use crate::commands::diff::Update;
use crate::console::{self, counted};
use crate::failure::{Answer, Failure};
use crate::nodes;
use crate::running::Running;
use crate::ssh::{Fleet, SshArgs};

const SKIP: &str = "to delete the servers as they are, pass `--no-drain`";

pub(super) fn leavers(
    session: &Session,
    running: &Running,
    update: &Update,
    ssh: &SshArgs,
) -> Result<Answer, Failure> {
    let ranks = nodes::ranks(&update.old);
    let deleted = update.diff().changes.iter().filter(|it| it.action == Action::Delete);
    let leaving = Vec::from_iter(deleted.map(|it| &it.path).filter(|it| ranks.contains_key(it)));
    let manages = |path: &ResourcePath| ranks.get(path).is_some_and(|it| it.manages());
    let stays_in_charge = |path: &ResourcePath| manages(path) && !leaving.contains(&path);
    if leaving.is_empty() || !ranks.keys().any(|it| stays_in_charge(it)) {
        return Ok(Answer::Yes);
    }
    console::note(format_args!("Draining {}", counted(leaving.len(), "node")));
    let fleet = Fleet::read(session, &running.stack, &running.resources, ssh)?;
    let argument = |host: &Host| {
        let rank = if manages(&host.path) { "manager" } else { "worker" };
        Some(format!("{rank}={}", host.addresses.first()?))
    };
    let leavers = fleet.hosts.iter().filter(|it| leaving.contains(&&it.path));
    let arguments = Vec::from_iter(leavers.filter_map(argument));
    let managers = fleet.hosts.iter().filter(|it| stays_in_charge(&it.path));
    match fleet.run_on_any(managers, include_str!("drain.sh"), &arguments) {
        Ok(Some(_)) => Ok(Answer::Yes),
        Ok(None) => {
            let error = Diagnostic::error("the drain has failed, so the stack was not changed");
            Ok(super::refuse(error.help("mend what it says above, and run this again").help(SKIP)))
        }
        Err(Failure(errors)) => Err(Failure(errors.into_iter().map(|it| it.help(SKIP)).collect())),
    }
}
