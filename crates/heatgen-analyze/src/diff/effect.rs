//! What Heat does when one property changes.
//!
//! A schema says only whether a resource keeps its id. Whether it keeps its data is in the type's
//! `handle_update`, so each property that is harmless in place is named here.

use heatgen_hot::Value;
use wildmatch::WildMatch;

use super::change::{NO_RULE, UNKNOWN_CONTENTS, UNKNOWN_VALUE};
use super::compare::{Fates, Verdict};
use super::rules::{self, INSTANCE, PORT, ROUTER, SERVER, VOLUME};
use super::{Action, paired};
use crate::{Resource, Stack};

/// Types, and those of their updatable properties that lose nothing. `*` is any text.
const HARMLESS: [(&str, &str); 31] = [
    ("*", "name description tags"),
    ("AWS::AutoScaling::*", "Cooldown *Size DesiredCapacity *Adjustment*"),
    ("AWS::CloudFormation::WaitCondition", "Count"),
    ("AWS::EC2::EIP", "InstanceId"),
    (INSTANCE, "InstanceType Tags"),
    ("AWS::EC2::NetworkInterface", "GroupSet"),
    ("AWS::EC2::SecurityGroup", "*"),
    ("AWS::ElasticLoadBalancing::LoadBalancer", "*"),
    ("OS::Aodh::*", "*"),
    ("OS::Cinder::Q*", "*"),
    (VOLUME, "metadata read_only size volume_type"),
    ("OS::Cinder::VolumeAttachment", "*"),
    ("OS::Cinder::VolumeType", "*"),
    ("OS::Designate::*", "*"),
    ("OS::Heat::AutoScalingGroup", "cooldown desired_capacity *_size rolling_updates"),
    ("OS::Heat::Delay", "*"),
    ("OS::Heat::InstanceGroup", "Size"),
    ("OS::Heat::ScalingPolicy", "*"),
    ("OS::Heat::TestResource", "*"),
    ("OS::Heat::Value", "*"),
    ("OS::Heat::WaitCondition", "count"),
    ("OS::Keystone::*", "email password roles groups"),
    ("OS::Magnum::Cluster*", "public"),
    ("OS::Manila::Share", "access_rules is_public metadata"),
    ("OS::Neutron::*", "*"),
    ("OS::Nova::Flavor", "*"),
    ("OS::Nova::FloatingIPAssociation", "*"),
    (SERVER, "admin_pass deployment_swift_data metadata software_config_transport"),
    ("OS::Octavia::*", "*"),
    ("OS::Trove::Instance", "flavor size"),
    ("OS::Zun::Container", "cpu memory"),
];

/// Keys of a resource's definition that are no properties.
pub(super) const METADATA: &str = "resource metadata";
pub(super) const REACH: &str = "a file, the registry or parameter_defaults";

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) action: Action,
    /// Whether something is lost although the resource stays.
    pub(super) loses: bool,
    pub(super) doubt: Option<&'static str>,
    pub(super) note: Option<&'static str>,
}

/// A resource that both trees have.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a, 'f> {
    pub(super) old: &'a Resource,
    pub(super) new: &'a Resource,
    pub(super) new_root: &'a Stack,
    pub(super) fates: &'f Fates<'a>,
}

impl Effect {
    const HARMLESS: Self = Self::of(Action::Update);
    const UNSURE: Self = Self { loses: true, doubt: Some(NO_RULE), ..Self::HARMLESS };

    const fn of(action: Action) -> Self {
        Self { action, loses: false, doubt: None, note: None }
    }

    const fn noting(self, note: &'static str) -> Self {
        Self { note: Some(note), ..self }
    }

    const fn doubting(self, doubt: &'static str) -> Self {
        Self { doubt: Some(doubt), ..self }
    }

    /// `keeps` says whether nothing goes, as far as that is known.
    fn losing_unless(keeps: Option<bool>, note: &'static str) -> Self {
        let loss = Self { loses: true, ..Self::HARMLESS }.noting(note);
        match keeps {
            Some(true) => Self::HARMLESS,
            Some(false) => loss,
            None => loss.doubting(UNKNOWN_VALUE),
        }
    }
}

impl Pair<'_, '_> {
    /// The new side's policies decide.
    pub(super) fn effect_of(&self, property: &str) -> Effect {
        let Self { old, new, .. } = self;
        let field = new.implementation.schema().and_then(|schema| schema.field(property));
        let type_name = new.builtin_name();
        match (type_name, property) {
            ("AWS::AutoScaling::LaunchConfiguration", METADATA) => Effect::of(Action::Replace),
            (_, "external_id" | "timeout" | "TimeoutInMinutes") if old.is_unread() => {
                Effect::HARMLESS
            }
            (PORT, _) if new.property("replacement_policy").is_some_and(|it| !it.is_known()) => {
                Effect::of(Action::Replace).doubting(UNKNOWN_VALUE)
            }
            _ if rules::is_policy(property) => Effect::HARMLESS,
            _ if field.is_some_and(|it| !it.update_allowed && !it.immutable) => {
                Effect::of(Action::Replace)
            }
            ("OS::Heat::AutoScalingGroup", _) if field.is_some() && property != "resource" => {
                by_table(type_name, property)
            }
            _ if old.is_unread() || new.is_unread() => {
                Effect::of(Action::Replace).doubting(UNKNOWN_CONTENTS)
            }
            // Heat refuses the last two, which `rules::annotate` tells.
            (_, METADATA | "external_id") => Effect::HARMLESS,
            _ if field.is_some_and(|it| it.immutable) => Effect::HARMLESS,
            // The properties are unknown as a whole, or the type has no schema here.
            (_, "properties") => Effect::of(Action::Replace).doubting(UNKNOWN_VALUE),
            _ if field.is_none() => Effect::of(Action::Replace).doubting(NO_RULE),
            _ => self
                .particular(type_name, property)
                .unwrap_or_else(|| by_table(type_name, property)),
        }
    }

    fn particular(&self, type_name: &str, property: &str) -> Option<Effect> {
        let is_deployment =
            type_name.starts_with("OS::Heat::S") && type_name.contains("Deployment");
        Some(match (type_name, property) {
            (SERVER, "flavor" | "image" | "user_data") => self.by_server_policy(property),
            (SERVER, "networks") => Effect::losing_unless(
                self.keeps_own_ports(),
                "a port that was made for a NIC that goes is deleted, and its address is lost",
            ),
            (ROUTER, "external_gateway_info") => Effect::losing_unless(
                Some(self.keeps_gateway()),
                "the router loses its external address",
            ),
            (PORT, "fixed_ips") => Effect::losing_unless(
                Some(self.keeps_addresses() == Some(true)),
                "the port may lose an address",
            ),
            (PORT, "no_fixed_ips") => Effect::losing_unless(
                self.new.property(property).map_or(Some(true), |it| Some(!it.as_bool()?)),
                "the port loses its addresses",
            ),
            (PORT | ROUTER, rules::VALUE_SPECS)
                if ["fixed_ips", "external_gateway_info"]
                    .iter()
                    .any(|it| self.differs_in(property, it)) =>
            {
                Effect::losing_unless(Some(false), "it may lose an address")
            }
            (VOLUME, "backup_id") => {
                Effect::of(Action::Rebuild).noting("the backup is restored over the volume's data")
            }
            ("OS::Neutron::SecurityGroup", "rules")
                if rules::separate_rules(self.new, self.new_root).next().is_some() =>
            {
                let note = "Heat deletes all its rules, and makes no SecurityGroupRule again";
                Effect::losing_unless(Some(false), note)
            }
            ("OS::Neutron::SecurityGroup", "rules") => {
                Effect::HARMLESS.noting("Heat deletes all its rules, and then makes the new ones")
            }
            ("OS::Trove::Instance", "databases" | "users") => Effect::losing_unless(
                self.keeps_named(property),
                "what is no longer listed is dropped",
            ),
            ("OS::Magnum::Cluster", "node_count" | "master_count") => {
                let count = |it: &Resource| it.property(property)?.as_int();
                let keeps = count(self.old).zip(count(self.new)).map(|(old, new)| new >= old);
                Effect::losing_unless(keeps, "Magnum deletes nodes")
            }
            (_, "LaunchConfigurationName") => match &self.new.update_policy {
                Some(policy) if policy.as_map().is_none_or(|it| !it.is_empty()) => {
                    let note =
                        "the rolling update replaces each member that cannot change in place";
                    Effect::losing_unless(None, note).doubting(NO_RULE)
                }
                _ => Effect::of(Action::Deferred).noting("it reaches new members only"),
            },
            ("OS::Heat::Stack", "timeout") => Effect::HARMLESS,
            ("OS::Heat::Stack", "context") if self.differs_in("context", "region_name") => {
                Effect::of(Action::Replace)
            }
            ("OS::Heat::TestResource", "value")
                if self.new.property("update_replace").and_then(Value::as_bool) != Some(false) =>
            {
                Effect::of(Action::Replace)
            }
            (_, "servers") if is_deployment => Effect::losing_unless(
                self.keeps_entries("servers"),
                "the deployment on a server that goes or changes is deleted",
            ),
            (_, "config" | "input_values") if is_deployment => self.of_deployment(),
            (_, "actions") if is_deployment => Effect::HARMLESS,
            _ => return None,
        })
    }

    fn by_server_policy(&self, property: &str) -> Effect {
        match self.new.property(&format!("{property}_update_policy")).map(Value::as_text) {
            Some(Some("RESIZE")) => Effect::HARMLESS,
            Some(Some("IGNORE")) => {
                Effect::of(Action::Deferred).noting("the new user_data reaches new servers only")
            }
            Some(Some("REBUILD" | "REBUILD_PRESERVE_EPHEMERAL")) => {
                Effect::of(Action::Rebuild).noting("the rebuild wipes the root disk")
            }
            Some(None) => Effect::of(Action::Replace).doubting(UNKNOWN_VALUE),
            _ => Effect::of(Action::Replace),
        }
    }

    fn of_deployment(&self) -> Effect {
        let config = self.new.property("config").and_then(Value::as_symbol);
        let config = config.and_then(|id| self.new_root.find(id.resource()?));
        let inputs = config.map(|it| it.items("inputs")).unwrap_or_default();
        let is_replacing = |input: &&Value| {
            input.get("replace_on_change").is_some_and(|it| it.as_bool() != Some(false))
        };
        let is_changed = |input: &Value| match input.get("name").and_then(Value::as_text) {
            // Without a value here the config's default counts, which may have changed with it.
            Some(name)
                if self.new.property("input_values").and_then(|it| it.get(name)).is_some() =>
            {
                self.differs_in("input_values", name)
            }
            _ => true,
        };
        if inputs.iter().filter(is_replacing).any(is_changed) {
            return Effect::of(Action::Replace).noting("an input with `replace_on_change` changes");
        }
        let actions = self.new.property("actions").filter(|it| it.is_known());
        let is_idle = actions.is_some_and(|it| !it.mentions("UPDATE"));
        let has_known_inputs = |it: &&Resource| {
            it.property("inputs").is_none_or(|all| {
                all.as_list().is_some_and(|all| all.iter().all(|it| it.as_map().is_some()))
            })
        };
        match config.filter(has_known_inputs) {
            None => Effect::of(Action::Replace).doubting(UNKNOWN_VALUE),
            Some(config) if is_idle && !config.is("OS::Heat::SoftwareComponent") => {
                Effect::of(Action::Deferred)
                    .noting("`actions` lacks UPDATE, so it reaches new servers only")
            }
            Some(_) => Effect::HARMLESS.noting("the configuration runs again on the server"),
        }
    }

    /// Whether each NIC stays that has no port of its own. With none named, Nova has made one.
    fn keeps_own_ports(&self) -> Option<bool> {
        let Some(old) = self.old.property("networks") else { return Some(false) };
        let (old, new) = (old.as_list()?, self.new.property("networks"));
        let new = new.map_or(Some(&[][..]), Value::as_list)?;
        let own =
            old.iter().filter(|nic| nic.get("port").is_none_or(|it| it.is_truthy() != Some(true)));
        Some(!old.is_empty() && self.all_stay(own, new.iter())?)
    }

    fn keeps_gateway(&self) -> bool {
        const GATEWAY: &str = "external_gateway_info";
        let asked = |it: &Resource, key| {
            it.property(GATEWAY).is_some_and(|it| it.as_map().is_none() || it.get(key).is_some())
        };
        let moves = |key| self.differs_in(GATEWAY, key);
        !asked(self.old, "network")
            || !(moves("network")
                || (asked(self.new, "external_fixed_ips") && moves("external_fixed_ips")))
    }

    /// A port that named none has one all the same.
    fn keeps_addresses(&self) -> Option<bool> {
        let [old, new] = [self.old, self.new].map(|it| it.property("fixed_ips")?.as_list());
        self.all_stay(old?.iter(), new?.iter())
    }

    fn keeps_named(&self, property: &str) -> Option<bool> {
        let names = |it: &'_ Resource| -> Option<Vec<Value>> {
            let Some(list) = it.property(property) else { return Some(Vec::new()) };
            list.as_list()?.iter().map(|item| item.get("name").cloned()).collect()
        };
        self.all_stay(names(self.old)?.iter(), names(self.new)?.iter())
    }

    fn keeps_entries(&self, property: &str) -> Option<bool> {
        let (old, new) = (self.old.property(property)?, self.new.property(property)?);
        let kept = paired(old.as_map()?, new.as_map()?).filter(|(_, old, _)| old.is_some());
        let worst = kept.map(|(_, old, new)| self.fates.compare_optional(old, new)).max();
        (worst != Some(Verdict::Maybe)).then_some(worst != Some(Verdict::Changed))
    }

    /// Whether each of `old` has a match of its own in `new`.
    fn all_stay<'v>(
        &self,
        old: impl Iterator<Item = &'v Value>,
        new: impl Iterator<Item = &'v Value>,
    ) -> Option<bool> {
        let mut unmatched = Vec::from_iter(new);
        for item in old {
            let verdicts = unmatched.iter().map(|other| self.fates.compare(item, other));
            match verdicts.enumerate().min_by_key(|(_, verdict)| *verdict) {
                Some((at, Verdict::Same)) => unmatched.swap_remove(at),
                Some((_, Verdict::Maybe)) => return None,
                _ => return Some(false),
            };
        }
        Some(true)
    }

    fn differs_in(&self, property: &str, key: &str) -> bool {
        let [old, new] = [self.old, self.new].map(|it| it.property(property));
        let is_open = old.into_iter().chain(new).any(|it| it.as_map().is_none());
        let [old, new] = [old, new].map(|it| it?.get(key));
        is_open || self.fates.compare_optional(old, new) != Verdict::Same
    }
}

fn by_table(type_name: &str, property: &str) -> Effect {
    let rows = HARMLESS.iter().filter(|(types, _)| WildMatch::new(types).matches(type_name));
    let mut properties = rows.flat_map(|(_, properties)| properties.split(' '));
    match properties.any(|it| WildMatch::new(it).matches(property)) {
        true => Effect::HARMLESS,
        false => Effect::UNSURE,
    }
}
