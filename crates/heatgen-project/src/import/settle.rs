//! Amends a sketch until the real resolver gives it the env file's values.
//!
//! Nothing here knows what the model derives or refuses: it asks, and so cannot fall out of step.

use std::collections::BTreeMap;

use heatgen_compile::Mapping;
use heatgen_model::settings::RoleSettings;
use heatgen_model::{
    Candidate, Metadata, Owner, Problems, ProfileName, Role, SettingId, SettingValue, Topology,
};
use heatgen_yaml::{Diagnostic, Source, Writer};

use super::env_file::EnvFile;
use super::remark::{Remark, shown};
use super::sketch::{Difference, Sketch};
use crate::project::{Measured, Project};

type Errors = Vec<Diagnostic>;

pub(super) struct Trial<'t> {
    pub(super) name: &'t ProfileName,
    pub(super) topology: &'t Topology,
    pub(super) project: &'t Project,
}

impl<'t> Trial<'t> {
    /// Each round leaves out one more setting that the model refuses, so this ends.
    pub(super) fn settle(&self, file: &mut EnvFile<'_>) -> Result<Sketch<'t>, Errors> {
        let counts = self.counts(file)?;
        loop {
            let sketch = self.sketch(file, &counts)?;
            let text = sketch.write(Writer::default());
            let mut problems = Problems::default();
            let cluster = self.check(&text, &mut problems);
            let errors = errors_in(problems);
            match (cluster, errors.first()) {
                (Some(cluster), None) => {
                    own_up(file, &cluster);
                    return Ok(sketch);
                }
                (_, error) => {
                    let causes =
                        error.map(|it| self.causes(it, &sketch, &text)).unwrap_or_default();
                    give_way(file, &causes, errors)?;
                }
            }
        }
    }

    /// The cluster that `text` gives as this project's profile.
    pub(super) fn check(&self, text: &str, problems: &mut Problems) -> Option<Measured<'t>> {
        let cluster = self.project.check(self.candidate(text, problems)?, problems)?;
        let usage = self.project.usage(&cluster);
        Measured::of(cluster, usage, problems)
    }

    fn candidate(&self, text: &str, problems: &mut Problems) -> Option<Candidate<'t>> {
        let profiles = self.project.profiles.with_only(self.name, self.source(text));
        self.project.candidate(&self.name.clone().into(), &profiles, problems)
    }

    fn source(&self, text: &str) -> std::sync::Arc<Source> {
        Source::new(format!("profiles/{}.yaml", self.name), text)
    }

    /// Fails only for a name that is meant as counts, and is wrong.
    fn attempt(&self, sketch: &Sketch<'_>) -> Result<Candidate<'t>, Errors> {
        let mut problems = Problems::default();
        self.candidate(&sketch.write(Writer::default()), &mut problems).ok_or_else(|| {
            let errors = errors_in(problems).into_iter();
            errors.map(|error| error.help("or name the profile with `--name`")).collect()
        })
    }

    /// The counts to write: none that the name already says.
    fn counts(&self, file: &mut EnvFile<'_>) -> Result<BTreeMap<SettingId, SettingValue>, Errors> {
        let by_name = self.attempt(&Sketch::new(self.topology))?;
        let (mut counts, mut errors) = (BTreeMap::new(), Vec::new());
        for role in self.topology.roles.iter().filter(|role| !role.single) {
            let id = role.count_key().id;
            let (count, named) = (file.wanted_count(role), by_name[role.id].count);
            let parameter = self.topology.settings[id].parameter.as_deref().unwrap_or_default();
            if let Some(reason) = file.refused.get(&id) {
                let error =
                    Diagnostic::error(format!("`{parameter}` is no count: {}", reason.title()));
                errors.push(placed_in(file, &[id], &error).help("write the number of servers"));
            } else if file.absent_roles.contains(&role.id) {
                counts.insert(id, SettingValue::new(count));
            } else if by_name.provenance(id).is_some() {
                errors.extend((count != named).then(|| self.contradiction(file, role, named)));
            } else if count > 0 || named > 0 {
                counts.insert(id, SettingValue::new(count));
                if !file.given.contains_key(&id) {
                    let text = format!("`{parameter}` is not set, so it is {count}, its default");
                    file.remarks.push(Remark::new(None, text));
                }
            }
        }
        if errors.is_empty() { Ok(counts) } else { Err(errors) }
    }

    fn contradiction(&self, file: &EnvFile<'_>, role: &Role, named: u32) -> Diagnostic {
        let (id, count) = (role.count_key().id, file.wanted_count(role));
        let parameter = self.topology.settings[id].parameter.as_deref().unwrap_or_default();
        let unset = if file.given.contains_key(&id) { "" } else { " by default" };
        let error = Diagnostic::error(format!(
            "`{parameter}` is {count}{unset}, but the name `{}` makes it {named}",
            self.name
        ));
        let fitting = self.topology.name_for(|role| file.wanted_count(role));
        let fitting = if ProfileName::new(&fitting).is_some() { &fitting } else { "NAME" };
        placed_in(file, &[id], &error)
            .help(format!("to keep what Heat built, import it with `--name {fitting}`"))
            .help(format!("if the name is right, set `{parameter}: {named}` in the env file"))
    }

    /// The file's own values, and whatever else it takes to get the ones that Heat would have used.
    fn sketch(
        &self,
        file: &EnvFile<'_>,
        counts: &BTreeMap<SettingId, SettingValue>,
    ) -> Result<Sketch<'t>, Errors> {
        let mut sketch = Sketch::new(self.topology);
        sketch.values.extend(counts.clone());
        sketch.registry = file.registry.swapped.clone();
        for (id, value) in &file.given {
            match id.owner {
                _ if id.is(RoleSettings::count) => {}
                // Even with nothing in it, this gives a role without servers its derived labels.
                Owner::Role(role) if id.is(RoleSettings::metadata) => {
                    sketch.metadata.insert(role, Difference::default());
                }
                _ => drop(sketch.values.insert(*id, value.clone())),
            }
        }
        // One at a time, since pinning a range or a flag may put right what follows from it.
        let mut cluster = self.attempt(&sketch)?;
        while let Some((id, value)) = first_stray(file, &sketch, &cluster) {
            sketch.values.insert(id, value);
            cluster = self.attempt(&sketch)?;
        }
        pin_metadata(file, &mut sketch, &cluster);
        for fragment in Mapping::all(self.topology) {
            if cluster.registry.contains_key(&fragment.kind) {
                let usual = file.registry.usual_file(&fragment).to_owned();
                sketch.registry.entry(fragment.kind).or_insert(usual);
            }
        }
        Ok(sketch)
    }

    /// The sketch's settings that `error` points at, the main one first.
    fn causes(&self, error: &Diagnostic, sketch: &Sketch<'_>, text: &str) -> Vec<SettingId> {
        let Ok(document) = heatgen_yaml::read(&self.source(text)) else { return Vec::new() };
        let labels = error.primary().into_iter().chain(error.secondary());
        labels.flat_map(|label| sketch.settings_at(&document.root, &label.span)).collect()
    }
}

fn errors_in(problems: Problems) -> Errors {
    problems.into_sorted().into_iter().filter(Diagnostic::is_error).collect()
}

/// The first setting that the model or the project's defaults give another value than Heat did.
fn first_stray(
    file: &EnvFile<'_>,
    sketch: &Sketch<'_>,
    cluster: &Candidate<'_>,
) -> Option<(SettingId, SettingValue)> {
    let open = cluster.topology.settings.iter().filter(|(id, _)| !sketch.values.contains_key(id));
    open.filter_map(|(id, _)| Some((id, file.wanted(id)?)))
        .find(|(id, it)| !id.is(RoleSettings::metadata) && cluster.value(*id) != Some(it))
}

fn pin_metadata(file: &EnvFile<'_>, sketch: &mut Sketch<'_>, cluster: &Candidate<'_>) {
    for role in &cluster.topology.roles {
        let id = RoleSettings::metadata.of(role.id).id;
        let Some(wanted) = file.wanted(id).and_then(|it| it.get::<Metadata>().cloned()) else {
            continue;
        };
        let difference = Difference::between(&cluster[role.id].metadata, &wanted);
        let is_for_empty_role = cluster[role.id].count == 0 && file.given.contains_key(&id);
        if is_for_empty_role || !difference.is_empty() {
            sketch.metadata.insert(role.id, difference);
        } else {
            sketch.metadata.remove(&role.id);
        }
    }
}

/// Gives up a cause of the first error: a default before a value of the file, and never a count,
/// since a profile with other counts would add or delete servers.
fn give_way(file: &mut EnvFile<'_>, causes: &[SettingId], errors: Errors) -> Result<(), Errors> {
    let yielding = causes.iter().filter(|id| !id.is(RoleSettings::count));
    match (yielding.min_by_key(|id| file.given.contains_key(id)), errors.first()) {
        (Some(id), Some(error)) => {
            file.refuse(*id, error.clone());
            Ok(())
        }
        _ => Err(errors.iter().take(1).map(|error| placed_in(file, causes, error)).collect()),
    }
}

/// `error`, about the env file instead of a sketch that nobody has seen.
fn placed_in(file: &EnvFile<'_>, causes: &[SettingId], error: &Diagnostic) -> Diagnostic {
    let place = causes.iter().find_map(|id| file.places.get(id));
    let line = place.map(|span| format!(":{}", span.line())).unwrap_or_default();
    let title = format!("{}{line}: {}", file.source.name(), error.title());
    error.helps().iter().fold(Diagnostic::error(title), Diagnostic::help)
}

/// Names each parameter that the profile gives another value than Heat would have.
fn own_up(file: &mut EnvFile<'_>, cluster: &Candidate<'_>) {
    for (id, setting) in cluster.topology.settings.iter() {
        let (Some(name), place) = (setting.parameter.as_deref(), file.places.get(&id)) else {
            continue;
        };
        let value = cluster.value(id);
        let has = value.map_or("none".to_owned(), |it| shown(&setting.to_parameter(it)));
        let remark = match (file.refused.get(&id), place) {
            (Some(reason), Some(_)) => Remark::left_out(
                place,
                name,
                &format!("{}; the profile gives it {has}", reason.title()),
            )
            .help(reason.helps()),
            (Some(reason), None) => Remark::new(
                None,
                format!(
                    "`{name}` is not set, and its default will not do: {}; the profile gives it {has}",
                    reason.title()
                ),
            ),
            (None, _) if file.wanted(id).as_ref() == value => continue,
            (None, None) if !file.could_set(setting) => continue,
            (None, Some(_)) => Remark::new(place, format!("`{name}` becomes {has}")),
            (None, None) => {
                Remark::new(None, format!("`{name}` is not set; the profile gives it {has}"))
            }
        };
        file.remarks.push(remark);
    }
}
