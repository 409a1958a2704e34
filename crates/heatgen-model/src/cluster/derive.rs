//! Fills in what follows from the rest of a profile. What the profile wrote always stands.

use super::Choices;
use crate::forms::Pool;
use crate::provenance::Provenance;
use crate::settings::*;
use crate::topology::Network;
use crate::vocabulary::Guard;

pub(super) fn fill_in(choices: &mut Choices<'_>) {
    let topology = choices.topology;
    for role in &topology.roles {
        if choices.is_on(Installation::all_in_one) {
            choices.derive(role.count_key(), 0, "the cluster is all in one");
        }
        if let Some(feature) = role.turns_on.filter(|_| choices.count(role) > 0) {
            choices.derive(feature.key(), true, "a role with servers needs it");
        }
    }
    for network in &topology.networks {
        follow_cidr(choices, network);
    }
    if choices.get(Installation::installer) != Some(&InstallerName::Mke) {
        choices.derive(Installation::kubectl_version, String::new(), "the default suits only MKE");
    }
    if let Some(installer) = InstallerName::of(choices)
        && topology.control().guard == Guard::Strict
        && choices.get(Kubernetes::pod_cidr) == Some(&None)
    {
        let key = Kubernetes::pod_cidr;
        let range = SettingValue::new(Some(installer.range(key, choices)));
        choices.set(key.id, range, Provenance::Derived("port security has to know it".into()));
    }
    if choices.is_on(Vmx::enabled) {
        const REASON: &str = "the vMX needs it";
        choices.derive(Fabric::tungsten, true, REASON);
        for (network, key) in topology.vmx_addresses() {
            let first =
                choices.get(NetworkSettings::cidr.of(network)).map(|it| Pool::usable(*it).start);
            if choices.get(key) == Some(&None) {
                choices.derive(key, first, REASON);
            }
        }
    }
}

impl Choices<'_> {
    pub(super) fn derive<T: Plain>(&mut self, key: Key<T>, value: T, reason: &'static str) {
        self.derive_any(key.id, SettingValue::new(value), reason);
    }

    fn derive_any(&mut self, id: SettingId, value: SettingValue, reason: &'static str) {
        if self.topology.settings.find(id).is_some() && self.written_at(id).is_none() {
            self.set(id, value, Provenance::Derived(reason.into()));
        }
    }
}

fn follow_cidr(choices: &mut Choices<'_>, network: &Network) -> Option<()> {
    let (settings, cidr) = (&choices.topology.settings, NetworkSettings::cidr.of(network.id));
    let default = |id| settings.get(id)?.default.as_ref();
    let from = *default(cidr.id)?.get()?;
    let to = *choices.get(cidr).filter(|to| **to != from)?;
    for id in OF_NETWORK.iter().map(|(key, _)| key.of(network.id)) {
        if let Some(address) = default(id).and_then(|it| it.moved(from, to)) {
            choices.derive_any(id, address, "it moves with its network");
        }
    }
    Some(())
}
