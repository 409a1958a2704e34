//! The address plan inside each network.

use heatgen_yaml::Diagnostic;

use crate::NetworkSetting::{self, *};
use crate::{Cluster, Network, Pool, Problems, SettingId};

/// Neutron's DHCP needs a /30, and a gateway and a server do too.
const LONGEST_PREFIX: u8 = 30;

pub(super) fn check(cluster: &Cluster<'_>, problems: &mut Problems) {
    for network in &cluster.topology.networks {
        let is_flawed =
            |id: &SettingId| matches!(id, SettingId::Network(it, _) if *it == network.id);
        if let Some(cidr) = cluster.cidr((network.id, Cidr))
            && !cluster.flawed.iter().any(is_flawed)
        {
            problems.extend(Plan { cluster, network, cidr, usable: Pool::usable(cidr) }.faults());
        }
    }
}

struct Plan<'a> {
    cluster: &'a Cluster<'a>,
    network: &'a Network,
    cidr: ipnet::Ipv4Net,
    usable: Pool,
}

/// Addresses that are kept for one use, and the settings that say which.
struct Claim {
    what: &'static str,
    addresses: Pool,
    settings: [NetworkSetting; 2],
}

impl Plan<'_> {
    /// Each stage would only repeat the faults of the one before.
    fn faults(&self) -> Vec<Diagnostic> {
        let name = &self.network.name;
        if self.cidr.prefix_len() > LONGEST_PREFIX {
            let error = Diagnostic::error(format!("{} is too small for `{name}`", self.cidr));
            return vec![
                self.blame(error, &[Cidr]).help(format!("use a /{LONGEST_PREFIX} or wider")),
            ];
        }
        let claims = self.claims();
        let mut faults: Vec<_> = claims.iter().filter_map(|claim| self.misplaced(claim)).collect();
        faults.extend(self.missing_gateway());
        if faults.is_empty() {
            for (position, claim) in claims.iter().enumerate() {
                faults.extend(
                    claims[..position].iter().filter_map(|other| self.collision(claim, other)),
                );
            }
        }
        if faults.is_empty() {
            faults.extend(self.too_few_addresses(&claims));
        }
        faults
    }

    fn claims(&self) -> Vec<Claim> {
        let (cluster, network) = (self.cluster, self.network);
        let one = |address| Pool { start: address, end: address };
        let claims = [
            ("pool", cluster.pool(network), [PoolStart, PoolEnd]),
            ("inner pool", cluster.inner_pool(network), [InnerPoolStart, InnerPoolEnd]),
            ("gateway", cluster.gateway(network).map(one), [Gateway; 2]),
            (
                "router address",
                cluster.address((network.id, RouterAddress)).map(one),
                [RouterAddress; 2],
            ),
        ];
        let claim = |(what, addresses, settings): (_, Option<_>, _)| {
            Some(Claim { what, addresses: addresses?, settings })
        };
        claims.into_iter().filter_map(claim).collect()
    }

    fn misplaced(&self, claim: &Claim) -> Option<Diagnostic> {
        let (Claim { what, addresses, settings }, name) = (claim, &self.network.name);
        let ends = [addresses.start, addresses.end].into_iter().zip(*settings);
        let outside: Vec<_> =
            ends.filter(|(it, _)| !self.usable.contains(*it)).map(|(_, it)| it).collect();
        if !outside.is_empty() {
            let title = format!("the {what} {addresses} is outside `{name}`, {}", self.cidr);
            let error =
                self.blame(Diagnostic::error(title), &[outside.as_slice(), &[Cidr]].concat());
            return Some(
                error.help(format!(
                    "use addresses from {} to {}",
                    self.usable.start, self.usable.end
                )),
            );
        }
        (addresses.start > addresses.end).then(|| {
            let error = Diagnostic::error(format!(
                "the {what} {addresses} of `{name}` ends before it starts"
            ));
            self.blame(error, settings).help("give `start` the lower address")
        })
    }

    fn missing_gateway(&self) -> Option<Diagnostic> {
        let needs_one = self.network.purpose.is_on_router();
        (needs_one && self.cluster.gateway(self.network).is_none()).then(|| {
            let error =
                Diagnostic::error(format!("`{}` cannot do without a gateway", self.network.name));
            self.blame(error, &[Gateway]).help(format!("use {}", self.usable.start))
        })
    }

    fn collision(&self, claim: &Claim, other: &Claim) -> Option<Diagnostic> {
        claim.addresses.overlaps(other.addresses).then(|| {
            let error = Diagnostic::error(format!(
                "on `{}`, the {} {} overlaps the {} {}",
                self.network.name, claim.what, claim.addresses, other.what, other.addresses
            ));
            let mut causes = [claim.settings, other.settings].concat();
            causes.retain(|it| {
                self.cluster
                    .place((self.network.id, *it))
                    .is_some_and(|it| !crate::topology::is_standard(it))
            });
            if causes.is_empty() {
                causes.push(Cidr);
            }
            self.blame(error, &causes)
                .help(format!("move one of them, under `networks.{}`", self.network.name))
        })
    }

    fn too_few_addresses(&self, claims: &[Claim]) -> Option<Diagnostic> {
        let (cluster, network) = (self.cluster, self.network);
        let servers = cluster.nodes_where(|role| role.networks.contains(&network.id));
        let needed = u64::from(servers) + u64::from(network.dhcp);
        let pool = cluster.pool(network);
        let claimed: u64 = claims.iter().map(|claim| claim.addresses.size()).sum();
        let size = pool.map_or(self.usable.size().saturating_sub(claimed), Pool::size);
        if needed <= size || !cluster.builds(network) {
            return None;
        }
        let name = &network.name;
        let dhcp = if network.dhcp { " and DHCP" } else { "" };
        let error =
            Diagnostic::error(format!("`{name}` has {size} addresses for {servers} servers{dhcp}"));
        let on_it =
            cluster.topology.roles.iter().filter(|role| role.networks.contains(&network.id));
        let largest = on_it.max_by_key(|role| cluster.count(role))?;
        let (key, range) = if pool.is_some() { ("pool", PoolEnd) } else { ("cidr", Cidr) };
        let causes = [
            ((network.id, range).into(), "this is too small"),
            (largest.count_setting(), "the largest role on it"),
        ];
        Some(
            cluster
                .blame(error, &causes)
                .help(format!("widen `networks.{name}.{key}`, or use fewer servers")),
        )
    }

    fn blame(&self, error: Diagnostic, settings: &[NetworkSetting]) -> Diagnostic {
        let causes: Vec<_> =
            settings.iter().map(|it| ((self.network.id, *it).into(), "")).collect();
        self.cluster.blame(error, &causes)
    }
}
