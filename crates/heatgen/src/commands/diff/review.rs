//! Pairs the deployments of two sides, and predicts the update of each.

use std::collections::BTreeSet;

use heatgen_analyze::diff::Diff;
use heatgen_analyze::{Deployment, Expansion, Limits, Stack};
use heatgen_hot::{Fault, suggestion};
use heatgen_yaml::{Diagnostic, nearest};

use super::sides::Side;
use crate::console;
use crate::failure::Failure;

/// After one of these, whole parts of the stack are missing, and any answer would mislead.
const FATAL: [Fault; 8] = [
    Fault::InvalidYaml,
    Fault::InvalidStructure,
    Fault::MissingFile,
    Fault::RecursiveTemplate,
    Fault::UnknownType,
    Fault::WrongType,
    Fault::BrokenConstraint,
    Fault::HeatLimit,
];

pub(super) struct Review {
    pub(super) stacks: Vec<StackReview>,
}

pub(super) struct StackReview {
    /// The name of the env file, on the new side if it has one.
    pub(super) env: String,
    /// What it is called in a heading.
    pub(super) title: String,
    pub(super) presence: Presence,
    pub(super) diff: Diff,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Both,
    Added,
    /// Removing an env file deletes no stack.
    Removed,
}

struct Pair<'a> {
    env: &'a str,
    title: String,
    old: Option<&'a Deployment>,
    new: Option<&'a Deployment>,
}

impl Review {
    pub(super) fn of(old: &Side, new: &Side, given: &[(String, String)]) -> Result<Self, Failure> {
        // Whether a cloud takes a stack this large is for `check` to say.
        let limits = Limits { resources: usize::MAX, depth: usize::MAX, ..Limits::default() };
        let complete = |it: &Deployment| Deployment { parameters: given.to_vec(), ..it.clone() };
        let (mut stacks, mut warnings) = (Vec::new(), Vec::new());
        let mut declared = BTreeSet::new();
        for Pair { env, title, old: before, new: after } in pairs(old, new)? {
            let Some(after) = after.map(complete) else {
                let (presence, diff) = (Presence::Removed, Diff::default());
                stacks.push(StackReview { env: env.to_owned(), title, presence, diff });
                continue;
            };
            let before = before.map(|it| old.library.borrow_mut().expand(&complete(it), &limits));
            let before = before.map(|it| usable(it, old, &mut warnings)).transpose()?;
            let after = new.library.borrow_mut().expand_update(&after, &limits, before.as_ref());
            let after = usable(after, new, &mut warnings)?;
            for stack in before.iter().chain([&after]) {
                declared.extend(stack.parameters.keys().map(str::to_owned));
            }
            let (presence, diff) = match before {
                Some(before) => (Presence::Both, Diff::between(&before, &after)),
                None => (Presence::Added, Diff::from_nothing(&after)),
            };
            stacks.push(StackReview { env: env.to_owned(), title, presence, diff });
        }
        let idle = given.iter().filter(|(name, _)| !declared.contains(name));
        warnings.extend(idle.map(|(name, _)| {
            Diagnostic::warning(format!("no template has a parameter `{name}`"))
                .help(suggestion(name, declared.iter().map(String::as_str)))
        }));
        console::report(&warnings);
        Ok(Self { stacks })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stacks.iter().all(StackReview::is_unchanged)
    }

    pub(super) fn is_dangerous(&self) -> bool {
        self.stacks.iter().any(|stack| stack.diff.is_dangerous())
    }
}

impl StackReview {
    pub(super) fn is_unchanged(&self) -> bool {
        self.presence == Presence::Both && self.diff.is_empty()
    }
}

fn pairs<'a>(old: &'a Side, new: &'a Side) -> Result<Vec<Pair<'a>>, Failure> {
    let by_name = |env: &'a String| Pair {
        env,
        title: env.clone(),
        old: old.deployments.get(env),
        new: new.deployments.get(env),
    };
    if old.is_folder && new.is_folder {
        let gone = old.deployments.keys().filter(|env| !new.deployments.contains_key(*env));
        return Ok(new.deployments.keys().chain(gone).map(by_name).collect());
    }
    let (single, other) = if new.is_folder { (old, new) } else { (new, old) };
    let pair = |env: &'a String| {
        if !other.is_folder {
            let title = match old.label == new.label {
                true => new.label.clone(),
                false => format!("{} -> {}", old.label, new.label),
            };
            return Ok(Pair { title, old: old.deployments.values().next(), ..by_name(env) });
        }
        if other.deployments.contains_key(env) {
            return Ok(by_name(env));
        }
        let help = match nearest(env, other.deployments.keys().map(String::as_str)) {
            Some(near) => format!("name the env file itself; the nearest is that of `{near}`"),
            None => "name the env file itself".to_owned(),
        };
        Err(Diagnostic::error(format!("{} has no env file for `{env}`", other.label))
            .help(help)
            .into())
    };
    single.deployments.keys().map(pair).collect()
}

/// Lesser faults become warnings: a running stack may well have them.
fn usable(
    expansion: Expansion,
    side: &Side,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Stack, Failure> {
    let is_fatal = |fault: &Diagnostic| FATAL.iter().any(|it| fault.rule() == Some(it.name()));
    let (fatal, lesser): (Vec<_>, Vec<_>) = expansion.faults.into_iter().partition(is_fatal);
    let Some(root) = expansion.root.filter(|_| fatal.is_empty()) else {
        let mut faults = if fatal.is_empty() { lesser } else { fatal };
        faults.push(Diagnostic::error(format!("{} cannot be compared", side.label)));
        return Err(Failure(faults));
    };
    for fault in lesser {
        let told = |it: &Diagnostic| (it.title().to_owned(), it.span().map(ToString::to_string));
        if warnings.iter().all(|known| told(known) != told(&fault)) {
            warnings.push(fault.into_warning());
        }
    }
    Ok(root)
}
