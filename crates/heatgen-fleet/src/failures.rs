//! What is wrong with a stack, and the way out.

use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

use crate::fleet::Fleet;
use crate::live::LiveResource;
use crate::node::{Ailment, StackNode};
use crate::running::Running;
use crate::silence;
use crate::words::{one_line, printable, shell_word};

/// How many are read, and how many shown.
pub const CONSOLE_LINES: usize = 400;
const SHOWN_LINES: usize = 15;
/// When many nodes fail, they fail alike.
const MOST_CONSOLES: usize = 3;

/// Why its last action has failed. `console_of` gives the console of the server with an id.
pub fn explain(
    running: &Running,
    reason: Option<&str>,
    console_of: impl Fn(&str) -> Option<String>,
) -> Vec<Diagnostic> {
    let (all, fleet) = (&running.resources, running.fleet(&running.expanded()));
    let waits_at = |node: &&StackNode, path: &ResourcePath| {
        all.wait_for(&node.path).is_some_and(|it| it.0 == path)
    };
    // A stack fails with what is in it, and its reason only repeats that.
    let causes = all.iter().filter(|(path, it)| it.has_failed() && all.has_failed_itself(path));
    let mut errors = Vec::from_iter(causes.enumerate().map(|(index, (path, resource))| {
        let Some(node) = fleet.nodes.iter().find(|node| waits_at(node, path)) else {
            return Diagnostic::error(format!("{path} failed: {}", reason_of(resource)));
        };
        let server = node.server.as_ref().filter(|_| index < MOST_CONSOLES);
        of_boot(node, resource, &server.and_then(|it| console_of(&it.id)).unwrap_or_default())
    }));
    let summary = format!("{} is {}", running.name, running.status);
    errors.push(Diagnostic::error(match errors.is_empty() {
        true => format!("{summary}: {}", one_line(reason.unwrap_or_default())),
        false => summary,
    }));
    errors
}

fn of_boot(node: &StackNode, wait: &LiveResource, console: &str) -> Diagnostic {
    let (name, told) = (node.name(), reason_of(wait));
    let error = match told.find("step ") {
        Some(start) => Diagnostic::error(format!("{name} failed in {}", &told[start..])),
        None => Diagnostic::error(format!("{name} did not report that it is ready: {told}"))
            .help("it may lack cloud-init, a way to Heat, or trust in Heat's certificate"),
    };
    let error = silence::cause(console).into_iter().fold(error, Diagnostic::help);
    let lines = Vec::from_iter(console.lines().map(printable));
    match &lines[lines.len().saturating_sub(SHOWN_LINES)..] {
        [] => error,
        last => error.help(format!("its console ends with:\n{}", last.join("\n"))),
    }
}

fn reason_of(resource: &LiveResource) -> String {
    one_line(resource.reason.as_deref().unwrap_or_default())
}

/// The servers and volumes that are not as Heat takes them to be.
pub fn troubles(running: &Running, fleet: &Fleet) -> Vec<Diagnostic> {
    let of_node = |(node, ailment): (&StackNode, Ailment)| {
        let replace = format!("`heatgen replace {} {}`", running.name, shell_word(&node.name()));
        Diagnostic::error(format!("{}: {ailment}", node.name())).help(match ailment {
            Ailment::Stopped => format!("start it, or make it anew with {replace}"),
            Ailment::NotReady | Ailment::NotServing => {
                format!("mend it, or make it anew with {replace}")
            }
            Ailment::Expired => "`heatgen deploy` renews them".to_owned(),
            Ailment::Stray => "`heatgen deploy` takes it out".to_owned(),
            _ => format!("make it anew with {replace}"),
        })
    };
    let of_volume = |path: &ResourcePath| {
        Diagnostic::error(format!(
            "{}: Cinder no longer has this volume",
            printable(&path.to_string())
        ))
        .help("to get an empty one, mark that resource as unhealthy, and run `deploy`")
    };
    let cordoned = fleet.nodes.iter().filter(|node| node.is_cordoned() && node.ailment.is_none());
    let cordoned = cordoned.map(|node| {
        Diagnostic::error(format!("{}: {}", node.name(), node.health()))
            .help("if that has stopped, run it again: it goes on, or gives the node its work back")
    });
    let lost_volumes = running.lost_volumes.iter().map(of_volume);
    fleet.ailing().map(of_node).chain(cordoned).chain(lost_volumes).collect()
}

/// Unless the stack is as its last `deploy` meant it to be.
pub fn of_stack(running: &Running) -> Option<Diagnostic> {
    if let Some(refusal) = running.refusal() {
        return Some(refusal);
    }
    let state = match running.is_unfinished() {
        true => running.status.to_string(),
        false => running.is_in_mid_roll().then(|| "in the middle of a roll".to_owned())?,
    };
    let error = Diagnostic::error(format!("{} is {state}", running.name));
    Some(error.help("`heatgen deploy` goes on from here, or goes back if the profile does"))
}

/// Of nodes that do not run what the stack says.
pub fn out_of_date(fleet: &Fleet) -> Option<Diagnostic> {
    let names = Vec::from_iter(fleet.unfit().map(StackNode::name)).join(", ");
    let title = format!("these have another version or other settings than the stack: {names}");
    (!names.is_empty()).then(|| Diagnostic::error(title).help("`heatgen deploy` brings them there"))
}

pub fn shared_host(fleet: &Fleet) -> Option<Diagnostic> {
    let names =
        Vec::from_iter(fleet.managers_on_one_host().into_iter().map(StackNode::name)).join(", ");
    let warning =
        Diagnostic::warning(format!("{names} are on one host, without which etcd has no majority"));
    (!names.is_empty())
        .then(|| warning.help("move one with `heatgen replace`, once Nova has room elsewhere"))
}
