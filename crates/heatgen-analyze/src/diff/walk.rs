//! Pairs the resources of two trees by name, as Heat does, and decides the fate of each.

use std::collections::BTreeSet;
use std::sync::Arc;

use heatgen_hot::ResourcePath;

use super::cause::Step;
use super::change::UNKNOWN_EXISTENCE;
use super::compare::{Fate, Fates, Verdict};
use super::effect::Pair;
use super::observed::{AILING, Health, Observed};
use super::retention::mark_loss;
use super::trace::explain;
use super::{Action, Cause, Change, difference, membership, retention, rules};
use crate::expand::{ANY_MEMBER, dependencies_first};
use crate::{Resource, Stack};

pub(super) struct Walk<'a> {
    pub(super) changes: Vec<Change>,
    pub(super) refusals: Vec<String>,
    pub(super) fates: Fates<'a>,
    new_root: &'a Stack,
    observed: &'a Observed,
    /// The groups that a scaling policy may have resized.
    scaled: BTreeSet<&'a ResourcePath>,
    /// Whether the two trees differ in any text or value, so that there is an update at all.
    is_edited: bool,
}

/// Two stacks that are compared.
#[derive(Clone, Copy)]
struct Level<'a, 'c> {
    old: &'a Stack,
    new: &'a Stack,
    /// The old and new resource that they belong to.
    owners: Option<(&'a Resource, &'a Resource)>,
    /// The causes of the owner's replacement, which takes all inside with it.
    replaced_for: Option<&'c [Cause]>,
    doubt: Option<&'static str>,
}

impl<'a> Walk<'a> {
    pub(super) fn over(old: &'a Stack, new: &'a Stack, observed: &'a Observed) -> Self {
        let policies = old.walk().filter(|it| it.builtin_name().ends_with("::ScalingPolicy"));
        let mut scaled = BTreeSet::new();
        for policy in policies {
            policy.properties.for_each_symbol(&mut |symbol| scaled.extend(symbol.resource()));
        }
        let is_edited = old.parameters != new.parameters || !texts(old).eq(texts(new));
        let (changes, refusals, fates) = (Vec::new(), Vec::new(), Fates::in_tree(new));
        let mut walk =
            Self { changes, refusals, fates, new_root: new, observed, scaled, is_edited };
        walk.stacks(Level { old, new, owners: None, replaced_for: None, doubt: None });
        walk.lose_separate_rules();
        walk.count_scaled_members(old);
        walk.forget_member_names(old);
        retention::lose_volumes_with_servers(&mut walk.changes, old);
        walk
    }

    /// One member stands for all of a scaling group's. If the group goes whole, each of them does.
    fn count_scaled_members(&mut self, old: &Stack) {
        let gone =
            self.changes.iter().filter(|it| it.action >= Action::Replace && it.doubt.is_none());
        let groups = Vec::from_iter(gone.filter_map(|it| old.find(&it.path)));
        for group in groups {
            let least = || usize::try_from(group.property("min_size")?.as_int()?).ok();
            let is_scaled = self.scaled.contains(&group.path);
            let size = if is_scaled { least() } else { group.first_size() };
            let Some(size) = size.filter(|it| *it > 0) else { continue };
            let any = group.path.child(&ANY_MEMBER.into());
            let is_its = |it: &mut Change| {
                it.action >= Action::Replace && it.path.names().starts_with(any.names())
            };
            let member = Vec::from_iter(self.changes.extract_if(.., is_its));
            let sure = member.iter().map(|it| Change { doubt: None, ..it.clone() });
            let times = size.min(membership::MOST_MEMBERS as usize);
            self.changes.extend(std::iter::repeat_n(sure, times).flatten());
            self.changes.extend(member.into_iter().filter(|_| is_scaled));
        }
    }

    /// Once a member has been removed by its id, nothing shows which indexes the others have. The same
    /// may hold after an earlier list, so a group that goes whole names none.
    fn forget_member_names(&mut self, old: &Stack) {
        let gone = self.changes.iter().filter(|it| it.is_stack && it.action >= Action::Replace);
        let gone = BTreeSet::from_iter(gone.map(|it| it.path.clone()));
        let is_shuffled = |it: &&Resource| {
            let goes_unnamed = gone.contains(&it.path) && membership::may_remember_removals(it);
            it.is("OS::Heat::ResourceGroup") && (goes_unnamed || !membership::removes_by_index(it))
        };
        for group in old.walk().filter(is_shuffled) {
            for change in self.changes.iter_mut().filter(|it| it.action >= Action::Rebuild) {
                change.path = anonymous(&change.path, &group.path);
                change.part_of = change.part_of.as_ref().map(|it| anonymous(it, &group.path));
            }
        }
    }

    /// Heat empties a security group whose `rules` change, and does not notice what else was in it.
    fn lose_separate_rules(&mut self) {
        let is_emptied = |it: &&Change| {
            it.type_name == "OS::Neutron::SecurityGroup"
                && it.action == Action::Update
                && it.destructive
        };
        let mut lost = Vec::new();
        for change in self.changes.iter().filter(is_emptied) {
            let group = self.new_root.find(&change.path).into_iter();
            let rules = group.flat_map(|group| rules::separate_rules(group, self.new_root));
            lost.extend(rules.filter(|rule| self.fates.of(&rule.path).is_none()).map(|rule| {
                Change {
                    destructive: true,
                    doubt: change.doubt,
                    ..Change::new(rule, Action::Delete, change.causes.clone())
                }
            }));
        }
        self.changes.extend(lost);
    }

    fn stacks(&mut self, level: Level<'a, '_>) {
        self.refuse_immutable_parameters(level);
        for new in in_order(level.new) {
            match level.old.resources.get(new.name()) {
                Some(old) if old.condition.is_known() && self.observed.lacks(&old.path) => {
                    let causes = [Cause::plain("an action that failed has not made it", None)];
                    self.whole(new, Action::Create, &causes, level.doubt, None, false);
                }
                Some(old) => self.pair(old, new, level),
                None => self.comes_or_goes(new, Action::Create, level),
            }
        }
        for (name, old) in &level.old.resources {
            if !level.new.resources.contains_key(name) && !self.observed.lacks(&old.path) {
                self.comes_or_goes(old, Action::Delete, level);
            }
        }
    }

    fn refuse_immutable_parameters(&mut self, level: Level<'a, '_>) {
        let Some(template) = level.new.template.as_ref().filter(|_| level.replaced_for.is_none())
        else {
            return;
        };
        for name in template.parameters.values().filter(|it| it.immutable).map(|it| &it.name) {
            let values = level.old.parameters.get(name).zip(level.new.parameters.get(name));
            let refusal = format!("the parameter `{name}` of {} is immutable", template.path());
            if values.is_some_and(|(old, new)| self.fates.compare(old, new) == Verdict::Changed)
                && !self.refusals.contains(&refusal)
            {
                self.refusals.push(refusal);
            }
        }
    }

    /// A resource that only one side has.
    fn comes_or_goes(&mut self, resource: &'a Resource, action: Action, level: Level<'a, '_>) {
        let causes = self.why_alone(resource, action, level);
        let is_open_group = |stack: &Stack| {
            stack.template.is_none() && stack.resources.values().any(|it| !it.condition.is_known())
        };
        let is_open = is_open_group(level.old) || is_open_group(level.new);
        let doubt = level.doubt.or(is_open.then_some(UNKNOWN_EXISTENCE));
        let first = self.changes.len();
        self.whole(resource, action, &causes, doubt, None, false);
        if action == Action::Delete
            && let Some(name) = new_name(resource, level)
        {
            let note = format!("if `{name}` is its new name: Heat knows a resource by name alone");
            self.changes[first].notes.push(note);
        }
    }

    fn why_alone(&self, resource: &Resource, action: Action, level: Level<'a, '_>) -> Vec<Cause> {
        if let Some(causes) = level.replaced_for {
            return causes.to_vec();
        }
        let (name, mut causes) = (resource.name(), Vec::new());
        if let (None, Some((old, new))) = (&level.new.template, level.owners) {
            for key in ["count", "removal_policies", "removal_policies_mode", "resources"] {
                explain(&self.fates, key, (old.property(key), new.property(key)), &mut causes);
            }
            return causes;
        }
        let holds = Some(&resource.condition);
        let conditions = match action {
            Action::Create => (level.old.absent.get(name), holds),
            _ => (holds, level.new.absent.get(name)),
        };
        match (conditions, &level.new.template) {
            ((Some(_), Some(_)), _) => explain(&self.fates, "condition", conditions, &mut causes),
            ((None, _), _) => causes.push(Cause::plain("added", Some(&resource.span))),
            (_, template) => {
                let file = template.as_ref().map_or("the template", |file| file.path());
                causes.push(Cause::plain(format!("no longer in {file}"), None));
            }
        }
        causes
    }

    /// Creates or deletes a resource with all that it holds.
    fn whole(
        &mut self,
        resource: &'a Resource,
        action: Action,
        causes: &[Cause],
        doubt: Option<&'static str>,
        part_of: Option<&ResourcePath>,
        within_retained: bool,
    ) {
        let doubt = doubt.or((!resource.condition.is_known()).then_some(UNKNOWN_EXISTENCE));
        let is_retained = within_retained || resource.is_retained();
        let mut change = Change::new(resource, action, causes.to_vec());
        (change.doubt, change.part_of) = (doubt, part_of.cloned());
        if action == Action::Create {
            self.record(None, resource, &change, Vec::new());
        } else {
            mark_loss(&mut change, resource, is_retained);
        }
        self.changes.push(change);
        for inner in resource.nested.iter().flat_map(|stack| stack.resources.values()) {
            let outermost = part_of.or(Some(&resource.path));
            self.whole(inner, action, causes, doubt, outermost, is_retained);
        }
    }

    /// A resource that both sides have.
    fn pair(&mut self, old: &'a Resource, new: &'a Resource, level: Level<'a, '_>) {
        let mut doubt = level.doubt;
        if !new.condition.is_known() {
            doubt = Some(UNKNOWN_EXISTENCE);
            if self.fates.compare(&old.condition, &new.condition) != Verdict::Same {
                let mut causes = Vec::new();
                let conditions = (Some(&old.condition), Some(&new.condition));
                explain(&self.fates, "condition", conditions, &mut causes);
                self.whole(old, Action::Delete, &causes, doubt, None, false);
                return self.record_unknown(old, new, Verdict::Maybe, causes);
            }
        }
        let pair = Pair { old, new, new_root: self.new_root, fates: &self.fates };
        let differences = difference::between(&pair);
        let replaced = |why: &str| Change::new(old, Action::Replace, vec![Cause::plain(why, None)]);
        let mut change =
            match (forced_replacement(old, new, level), self.observed.health(&old.path)) {
                (Some(causes), _) => Some(Change::new(old, Action::Replace, causes)),
                (None, Health::Doomed(why)) => Some(replaced(why)),
                (None, Health::Ailing) => {
                    Some(Change { doubt: Some(AILING), ..replaced("it has failed") })
                }
                (None, Health::Sound) => difference::change(&pair, &differences),
            };
        let is_replaced = change.as_ref().is_some_and(|it| it.action == Action::Replace);
        let loss = membership::loss(&pair, self.scaled.contains(&old.path));
        let lapse = membership::lapse(old, new).filter(|_| self.is_edited);
        let loss = lapse.or(loss).filter(|_| !is_replaced);
        let first = self.changes.len();
        if let Some(change) = &mut change {
            // A change in doubt may be one in place, from which no policy saves anything.
            let is_kept = is_replaced && change.doubt.is_none() && old.is_retained();
            if change.action >= Action::Rebuild {
                mark_loss(change, old, is_kept);
            }
            let changed = differences.iter().map(|it| (it.name, it.verdict)).collect();
            self.record(Some(old), new, change, changed);
            change.doubt = change.doubt.or(doubt);
        } else if !old.condition.is_known() && new.condition.is_known() {
            let causes = [Cause::plain("its condition now holds for sure", Some(&new.span))];
            self.changes.push(Change {
                doubt: Some(UNKNOWN_EXISTENCE),
                ..Change::new(new, Action::Create, causes.to_vec())
            });
            self.record_unknown(old, new, Verdict::Maybe, causes.into());
        }

        let replaced_for = change.as_ref().filter(|it| it.action == Action::Replace).map(|it| {
            let step = [Step::Resource(new.path.clone(), "is replaced")];
            Vec::from_iter(it.causes.iter().map(|cause| cause.after(&step)))
        });
        // What may not happen to a stack may not happen to what it holds.
        let doubt = change.as_ref().filter(|_| is_replaced).and_then(|it| it.doubt).or(doubt);
        self.changes.extend(change);
        loss.into_iter().for_each(|loss| self.lose_members(old, new, &loss));
        let causes = replaced_for.as_deref();
        match (&old.nested, &new.nested) {
            (Some(inner_old), Some(inner_new)) => self.stacks(Level {
                old: inner_old,
                new: inner_new,
                owners: Some((old, new)),
                replaced_for: causes,
                doubt,
            }),
            (Some(stack), None) | (None, Some(stack)) if causes.is_some() => {
                let action = if old.nested.is_some() { Action::Delete } else { Action::Create };
                for inner in stack.resources.values() {
                    self.whole(inner, action, causes.unwrap_or_default(), doubt, None, false);
                }
            }
            _ => {}
        }
        // Some attributes of a built-in stack stay symbols, so that only its fate tells of them.
        let inside = self.changes[first..].iter().find(|it| it.action != Action::Deferred);
        if let Some(inside) = inside.filter(|_| new.builtin().is_some() && new.nested.is_some())
            && self.fates.of(&new.path).is_none()
        {
            self.record_unknown(old, new, Verdict::Same, inside.causes.clone());
        }
    }

    /// Deletes members that have no name offline. Any old member stands for them.
    fn lose_members(&mut self, old: &'a Resource, new: &'a Resource, loss: &membership::Loss) {
        let mut causes = Vec::new();
        for key in loss.properties {
            explain(&self.fates, key, (old.property(key), new.property(key)), &mut causes);
        }
        if causes.is_empty() {
            causes.push(Cause::plain("any edit gives the group its desired size", Some(&new.span)));
        }
        let first = self.changes.len();
        match old.nested.as_ref().and_then(|stack| stack.resources.first()) {
            Some((_, member)) => self.whole(member, Action::Delete, &causes, None, None, false),
            None => {
                let mut change = Change::new(old, Action::Delete, causes);
                let is_counted = old.is("OS::Heat::ResourceGroup");
                if !old.is_unread() && !is_counted {
                    rules::INSTANCE.clone_into(&mut change.type_name);
                }
                change.path = change.path.child(&ANY_MEMBER.into());
                self.changes.push(Change {
                    destructive: old.nested.is_none() || is_counted,
                    is_stack: false,
                    ..change
                });
            }
        }
        let member = self.changes.split_off(first);
        let anonymous = |path: &ResourcePath| anonymous(path, &old.path);
        for doubt in std::iter::repeat_n(None, loss.certain).chain(loss.doubt.map(Some)) {
            self.changes.extend(member.iter().map(|change| Change {
                path: anonymous(&change.path),
                part_of: change.part_of.as_ref().map(anonymous),
                doubt,
                ..change.clone()
            }));
        }
    }

    /// Records that any attribute of the resource may change.
    fn record_unknown(
        &mut self,
        old: &'a Resource,
        new: &'a Resource,
        new_id: Verdict,
        causes: Vec<Cause>,
    ) {
        let changed_properties = vec![("contents", Verdict::Maybe)];
        let (old, action) = (Some(old), Action::Update);
        self.fates.record(Fate { old, new, action, new_id, changed_properties, causes });
    }

    fn record(
        &mut self,
        old: Option<&'a Resource>,
        new: &'a Resource,
        change: &Change,
        changed_properties: Vec<(&'a str, Verdict)>,
    ) {
        let new_id = match (change.action, change.doubt) {
            // A key pair's id is its name.
            (Action::Replace, _)
                if old.is_some_and(|it| it.is(rules::KEY_PAIR) && new.is(rules::KEY_PAIR)) =>
            {
                self.fates
                    .compare_optional(old.and_then(|it| it.property("name")), new.property("name"))
            }
            (Action::Replace, Some(_)) => Verdict::Maybe,
            (Action::Create | Action::Replace, _) => Verdict::Changed,
            _ => Verdict::Same,
        };
        let (action, causes) = (change.action, change.causes.clone());
        self.fates.record(Fate { old, new, action, new_id, changed_properties, causes });
    }
}

fn texts(root: &Stack) -> impl Iterator<Item = &str> {
    let stacks = [root].into_iter().chain(root.walk().filter_map(|it| it.nested.as_ref()));
    stacks.filter_map(|stack| Some(stack.template.as_ref()?.root.span.source().text()))
}

/// The path with `*` for the member of `group` that it leads through, if it does.
fn anonymous(path: &ResourcePath, group: &ResourcePath) -> ResourcePath {
    match path.names().strip_prefix(group.names()) {
        Some([_, inner @ ..]) => {
            inner.iter().fold(group.child(&ANY_MEMBER.into()), |path, name| path.child(name))
        }
        _ => path.clone(),
    }
}

/// The resources of a stack, each after those that it reads.
fn in_order(stack: &Stack) -> impl Iterator<Item = &Resource> {
    let needs = |resource: &Arc<Resource>| {
        let names = resource.dependencies.iter().map(|dependency| &dependency.name);
        names.filter_map(|name| stack.resources.get_index_of(name)).collect()
    };
    let order = dependencies_first(&Vec::from_iter(stack.resources.values().map(needs)));
    order.into_iter().map(|index| &*stack.resources[index])
}

/// The causes of a replacement that no property asks for. One template may stand in for another.
fn forced_replacement(old: &Resource, new: &Resource, level: Level<'_, '_>) -> Option<Vec<Cause>> {
    let class = |resource: &Resource| resource.builtin().map_or("a template", |it| it.name);
    match level.replaced_for {
        Some(causes) => Some(causes.to_vec()),
        None if class(old) != class(new) => {
            let edit = format!("type: was {}, now {}", class(old), class(new));
            Some(vec![Cause::plain(edit, new.type_name.source())])
        }
        None => rules::always_replaced(new).map(|why| vec![Cause::plain(why, Some(&new.span))]),
    }
}

/// The one resource of the same type that the new template adds.
fn new_name<'a>(gone: &Resource, level: Level<'a, '_>) -> Option<&'a str> {
    let (old, new) = level.old.template.as_ref().zip(level.new.template.as_ref())?;
    let is_like = |it: &&Arc<Resource>| {
        it.type_name == gone.type_name && !old.resources.contains_key(it.name())
    };
    let mut added = level.new.resources.values().filter(is_like);
    let only = added.next().filter(|_| added.next().is_none())?;
    (!new.resources.contains_key(gone.name())).then(|| only.name())
}
