//! The address plan inside each network.

use heatgen_yaml::Diagnostic;

use crate::cluster::{Candidate, Subnet};
use crate::forms::Pool;
use crate::problems::Problems;
use crate::provenance::is_standard;
use crate::settings::{KeyId, NetworkSettings as Of};
use crate::topology::Network;

/// Neutron's DHCP needs a /30, and a gateway and a server do too.
const LONGEST_PREFIX: u8 = 30;

const CIDR: KeyId = Of::cidr.id.key;

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    for subnet in &cluster.networks {
        let is_flawed = cluster.flawed.iter().any(|it| it.owner == subnet.network.id.into());
        if let Some(cidr) = subnet.cidr.filter(|_| !is_flawed) {
            problems.extend(Plan { cluster, subnet, cidr, usable: Pool::usable(cidr) }.faults());
        }
    }
}

struct Plan<'a> {
    cluster: &'a Candidate<'a>,
    subnet: &'a Subnet<'a>,
    cidr: ipnet::Ipv4Net,
    usable: Pool,
}

/// Addresses that are kept for one use, and the settings that say which.
struct Claim {
    what: &'static str,
    addresses: Pool,
    settings: [KeyId; 2],
}

impl Plan<'_> {
    /// Each stage would only repeat the faults of the one before.
    fn faults(&self) -> Vec<Diagnostic> {
        let name = &self.subnet.network.name;
        if self.cidr.prefix_len() > LONGEST_PREFIX {
            let error = self.blame(format!("{} is too small for `{name}`", self.cidr), &[CIDR]);
            return vec![error.help(format!("use a /{LONGEST_PREFIX} or wider"))];
        }
        if let Some(error) = self.ipv6_sorts_first() {
            return vec![error];
        }
        let claims = self.claims();
        let mut faults: Vec<_> = claims.iter().filter_map(|claim| self.misplaced(claim)).collect();
        faults.extend(self.missing_gateway());
        if faults.is_empty() {
            for (at, claim) in claims.iter().enumerate() {
                faults.extend(claims[..at].iter().filter_map(|it| self.collision(claim, it)));
            }
        }
        if faults.is_empty() {
            faults.extend(self.too_few_addresses(&claims));
        }
        faults
    }

    fn claims(&self) -> Vec<Claim> {
        let Subnet { pool, inner_pool, gateway, router_ip, .. } = *self.subnet;
        let one = |address| Pool { start: address, end: address };
        let claims = [
            ("pool", pool, [Of::pool_start.id.key, Of::pool_end.id.key]),
            ("inner pool", inner_pool, [Of::inner_start.id.key, Of::inner_end.id.key]),
            ("gateway", gateway.map(one), [Of::gateway.id.key; 2]),
            ("router address", router_ip.map(one), [Of::router_ip.id.key; 2]),
        ];
        let claim = |(what, addresses, settings): (_, Option<_>, _)| {
            Some(Claim { what, addresses: addresses?, settings })
        };
        claims.into_iter().filter_map(claim).collect()
    }

    fn misplaced(&self, claim: &Claim) -> Option<Diagnostic> {
        let (Claim { what, addresses, settings }, name) = (claim, &self.subnet.network.name);
        let ends = [addresses.start, addresses.end].into_iter().zip(*settings);
        let outside: Vec<_> =
            ends.filter(|(it, _)| !self.usable.contains(*it)).map(|(_, it)| it).collect();
        if !outside.is_empty() {
            let title = format!("the {what} {addresses} is outside `{name}`, {}", self.cidr);
            let error = self.blame(title, &[outside.as_slice(), &[CIDR]].concat());
            let Pool { start, end } = self.usable;
            return Some(error.help(format!("use addresses from {start} to {end}")));
        }
        (addresses.start > addresses.end).then(|| {
            let title = format!("the {what} {addresses} of `{name}` ends before it starts");
            self.blame(title, settings).help("give `start` the lower address")
        })
    }

    /// Neutron lists a port's addresses in the order of their text, and the templates take the first
    /// for the IPv4 one. Private ranges start with 1, so this is rare.
    fn ipv6_sorts_first(&self) -> Option<Diagnostic> {
        let ipv6 = self.subnet.network.ipv6_cidr.as_ref()?;
        (self.cidr.to_string().chars().next() >= ipv6.value.to_string().chars().next()).then(|| {
            let title = format!("heatgen cannot pair {} with {}", self.cidr, ipv6.value);
            self.blame(title, &[CIDR]).also(&ipv6.span, "").help("use a private IPv4 range")
        })
    }

    fn missing_gateway(&self) -> Option<Diagnostic> {
        let Network { name, purpose, existing, .. } = self.subnet.network;
        (purpose.is_on_router() && existing.is_none() && self.subnet.gateway.is_none()).then(|| {
            let title = format!("`{name}` cannot do without a gateway");
            self.blame(title, &[Of::gateway.id.key]).help(format!("use {}", self.usable.start))
        })
    }

    fn collision(&self, claim: &Claim, other: &Claim) -> Option<Diagnostic> {
        let Network { id, name, .. } = self.subnet.network;
        claim.addresses.overlaps(other.addresses).then(|| {
            let [one, another] =
                [claim, other].map(|it| format!("the {} {}", it.what, it.addresses));
            let mut causes = [claim.settings, other.settings].concat();
            let place = |key: &KeyId| self.cluster.place(key.of(*id));
            causes.retain(|key| place(key).is_some_and(|it| !is_standard(it)));
            causes.extend(causes.is_empty().then_some(CIDR));
            let error = self.blame(format!("on `{name}`, {one} overlaps {another}"), &causes);
            error.help(format!("move one of them, under `networks.{name}`"))
        })
    }

    fn too_few_addresses(&self, claims: &[Claim]) -> Option<Diagnostic> {
        let (cluster, network) = (self.cluster, self.subnet.network);
        let servers = cluster.count_where(|role| role.networks.contains(&network.id));
        let has_api = cluster.topology.api.is_some() && network.id == cluster.topology.control;
        let needed = u64::from(servers) + u64::from(network.dhcp) + u64::from(has_api);
        let pool = self.subnet.pool;
        let claimed: u64 = claims.iter().map(|claim| claim.addresses.size()).sum();
        let size = pool.map_or(self.usable.size().saturating_sub(claimed), Pool::size);
        if needed <= size || !self.subnet.is_in_use() {
            return None;
        }
        let name = &network.name;
        let dhcp = if network.dhcp { " and DHCP" } else { "" };
        let title = format!("`{name}` has {size} addresses for {servers} servers{dhcp}");
        let on_it = cluster.roles.iter().filter(|it| it.role.networks.contains(&network.id));
        let largest = on_it.max_by_key(|it| it.count)?.role;
        let (key, range) =
            if pool.is_some() { ("pool", Of::pool_end.id.key) } else { ("cidr", CIDR) };
        let causes = [
            (range.of(network.id), "this is too small"),
            (largest.count_key().id, "the largest role on it"),
        ];
        let way_out = format!("widen `networks.{name}.{key}`, or use fewer servers");
        Some(cluster.blame(title, &causes).help(way_out))
    }

    fn blame(&self, title: String, settings: &[KeyId]) -> Diagnostic {
        let causes = settings.iter().map(|it| (it.of(self.subnet.network.id), ""));
        self.cluster.blame(title, &Vec::from_iter(causes))
    }
}
