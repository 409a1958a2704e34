//! Why a stack has failed: each node with its step and its console, and whatever else.

use heatgen_cloud::{LiveResource, LiveResources, LiveStack, Session};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

use crate::console::printable;
use crate::nodes::{self, Node};

const CONSOLE_LINES: usize = 15;
/// When many nodes fail, they fail alike.
const MOST_CONSOLES: usize = 3;

pub(super) fn explain(
    session: &Session,
    stack: &LiveStack,
    all: &LiveResources,
) -> Vec<Diagnostic> {
    // A stack fails with what is in it, and its reason only repeats that.
    let is_cause =
        |path: &ResourcePath| all.within(path).filter(|(_, it)| it.has_failed()).count() == 1;
    let causes = all.iter().filter(|(path, it)| it.has_failed() && is_cause(path));
    let mut errors = Vec::from_iter(causes.enumerate().map(|(index, (path, resource))| {
        match nodes::of(all).find(|node| node.wait().is_some_and(|(wait, _)| wait == path)) {
            Some(node) => of_node(session, node, resource, index < MOST_CONSOLES),
            None => {
                Diagnostic::error(format!("{path} failed: {}", reason(resource.reason.as_deref())))
            }
        }
    }));
    let summary = format!("{} is {}", stack.name, stack.status);
    errors.push(Diagnostic::error(match errors.is_empty() {
        true => format!("{summary}: {}", reason(stack.reason.as_deref())),
        false => summary,
    }));
    errors
}

/// What Nova does not tell is left out, so that the failure itself is always told.
fn of_node(
    session: &Session,
    node: Node<'_>,
    wait: &LiveResource,
    with_console: bool,
) -> Diagnostic {
    let id = node.server.id().unwrap_or_default();
    let name = session.server_name(id).unwrap_or_else(|_| node.path.to_string());
    let told = reason(wait.reason.as_deref());
    let error = match told.find("step ") {
        Some(start) => {
            Diagnostic::error(format!("{} failed in {}", printable(&name), &told[start..]))
        }
        None => Diagnostic::error(format!(
            "{} did not report that it is ready: {told}",
            printable(&name)
        ))
        .help("it may lack cloud-init, a way to Heat, or trust in Heat's certificate"),
    };
    let console = with_console.then(|| session.console(id, CONSOLE_LINES).ok()).flatten();
    let lines = Vec::from_iter(console.iter().flat_map(|it| it.lines()).map(printable));
    match &lines[lines.len().saturating_sub(CONSOLE_LINES)..] {
        [] => error,
        last => error.help(format!("its console ends with:\n{}", last.join("\n"))),
    }
}

fn reason(told: Option<&str>) -> String {
    printable(&Vec::from_iter(told.unwrap_or_default().split_whitespace()).join(" "))
}
