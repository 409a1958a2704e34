//! The update of a stack that a cloud runs, or its creation.

use std::collections::BTreeMap;

use heatgen_analyze::diff::{Diff, Health};
use heatgen_analyze::{Deployment, Library, MASK, Stack};
use heatgen_yaml::Diagnostic;

use super::expander::Expander;
use super::review::{Presence, Review, StackReview};
use super::{alerts, text};
use crate::failure::Failure;
use crate::nodes;
use crate::running::Running;

const UNFINISHED: &str =
    "The stack's last action did not finish. An update also does what that left undone.";

/// Who would send the update.
#[derive(Clone, Copy)]
pub(crate) enum Updater<'a> {
    /// It keeps deploy-time parameters but these, and tries failed nodes again.
    Deploy { forget: &'a [String] },
    /// `openstack stack update`, whose caller must repeat what has no default, and the secrets.
    Client,
}

pub(crate) struct Update {
    /// Empty if there is no stack yet.
    pub(crate) old: Stack,
    pub(crate) new: Stack,
    /// Those that were given, and those that the stack keeps.
    pub(crate) parameters: BTreeMap<String, String>,
    pub(super) review: Review,
}

impl Update {
    /// `deployment` is the new side, with the parameters that were given.
    pub(crate) fn predict(
        name: &str,
        mut running: Option<&mut Running>,
        library: &mut Library,
        deployment: &Deployment,
        updater: Updater<'_>,
    ) -> Result<Self, Failure> {
        let mut expander = Expander::default();
        let mut parameters = BTreeMap::from_iter(deployment.parameters.clone());
        let mut old = Stack::default();
        if let Some(running) = &mut running {
            let (mut its_library, its_deployment) = running.submission.unpack();
            old = expander.expand(&mut its_library, &its_deployment, None, name)?;
            let open = library.open_parameters(deployment);
            updater.keep_parameters(running, &open, &mut parameters, &mut expander.warnings);
            updater.retry_nodes(running);
        }
        let whole =
            Deployment { parameters: Vec::from_iter(parameters.clone()), ..deployment.clone() };
        let new = expander.expand(library, &whole, Some(&old), &deployment.template)?;
        expander.finish(&deployment.parameters);

        let mut diff = match &running {
            Some(running) => Diff::of_running(&old, &new, &running.observed),
            None => Diff::from_nothing(&new),
        };
        let members = running.as_ref().map(|it| nodes::members(&old, &it.resources));
        let mut alerts = alerts::alerts(&old, &new, &members.unwrap_or_default(), &diff.changes);
        match running {
            Some(it) => alerts.extend(it.observed.is_unfinished.then(|| UNFINISHED.to_owned())),
            // That the stack is new is the cause of them all.
            None => diff.changes.iter_mut().for_each(|it| it.causes.clear()),
        }
        let (env, title, presence) = (name.to_owned(), name.to_owned(), Presence::Both);
        let stack = StackReview { env, renamed_from: None, title, presence, diff, alerts };
        Ok(Self { old, new, parameters, review: Review { stacks: vec![stack] } })
    }

    pub(crate) fn diff(&self) -> &Diff {
        &self.review.stacks[0].diff
    }

    /// As `heatgen diff` prints it.
    pub(crate) fn to_text(&self) -> String {
        text::render(&self.review)
    }
}

impl Updater<'_> {
    /// `open` are the parameters that no env file sets, and whether each has a default.
    fn keep_parameters(
        self,
        running: &Running,
        open: &BTreeMap<String, bool>,
        parameters: &mut BTreeMap<String, String>,
        warnings: &mut Vec<Diagnostic>,
    ) {
        for (name, value) in running.submission.deploy_time_parameters() {
            let Some(&has_default) = open.get(&name).filter(|_| !parameters.contains_key(&name))
            else {
                continue;
            };
            let overrides_the_tree = has_default && value != MASK;
            match self {
                Self::Deploy { forget } if forget.contains(&name) => continue,
                Self::Client if overrides_the_tree => continue,
                Self::Deploy { .. } if overrides_the_tree => warnings.push(
                    Diagnostic::warning(format!(
                        "the stack keeps `{name}` = {value:?} from a command line"
                    ))
                    .help(format!(
                        "put it in the profile, or drop it with `deploy --forget {name}`"
                    )),
                ),
                _ => {}
            }
            parameters.insert(name, value);
        }
    }

    fn retry_nodes(self, running: &mut Running) {
        let Self::Deploy { .. } = self else { return };
        for path in nodes::retries(&running.resources) {
            if let Some(sighting) = running.observed.resources.get_mut(&path) {
                sighting.health = Health::Doomed("it failed to boot, and is tried again");
            }
        }
    }
}
