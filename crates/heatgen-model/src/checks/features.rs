//! Features and roles that need each other, or rule each other out.

use heatgen_yaml::Diagnostic;

use crate::cluster::Candidate;
use crate::problems::Problems;
use crate::settings::*;
use crate::topology::Role;
use crate::topology::file::Feature;
use crate::vocabulary::{NodeType, Purpose};

const ALL_IN_ONE: Key<bool> = Installation::all_in_one;

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    problems
        .extend(cluster.external_router.into_iter().flat_map(|it| external_router(cluster, it)));
    problems.extend(timeouts_beyond_the_token(cluster));
    problems.extend(exemptions_without_a_proxy(cluster));
    problems.extend(even_managers(cluster));
    problems.extend(no_managers(cluster));
    problems.extend(misleading_name(cluster));
    for role in &cluster.topology.roles {
        problems.extend(count_reset_by_a_name(cluster, role));
        problems.extend(feature_without_its_role(cluster, role));
        if cluster[role.id].count > 0 {
            problems.extend(role_without_its_feature(cluster, role));
            problems.extend(beside_all_in_one(cluster, role));
            problems.extend(without_peers(cluster, role));
            problems.extend(without_a_disk(cluster, role));
        }
    }
}

fn external_router(cluster: &Candidate<'_>, router: RouterName) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut refuse = |title: &str, causes: [SettingId; 2], way_out: &str| {
        errors.push(cluster.blame(title, &causes.map(|id| (id, ""))).help(way_out));
    };
    let (topology, vmx, has_vmx) = (cluster.topology, Vmx::enabled.id, cluster.is_on(Vmx::enabled));
    let router = if router == RouterName::Vmx { vmx } else { Vsrx::enabled.id };
    if has_vmx && router != vmx {
        let way_out = "choose one with `external_router.kind`";
        refuse("a cluster has a vMX or a vSRX, not both", [vmx, router], way_out);
    }
    if has_vmx && !cluster.is_on(Fabric::tungsten) {
        let causes = [Fabric::tungsten.id, vmx];
        refuse("a vMX needs Tungsten Fabric", causes, "turn it on, or use a vSRX");
    }
    if cluster.cloud.baremetal {
        let title = "bare metal has no networks for an external router";
        refuse(title, [router, Cloud::baremetal.id], "set `external_router.kind` to `none`");
    }
    let networks = [Purpose::RouterControl, Purpose::RouterData].map(|it| topology.network_for(it));
    let own = networks.into_iter().flatten().map(|it| NetworkSettings::router_ip.of(it.id));
    let needed = own.chain(topology.vmx_addresses().filter(|_| has_vmx).map(|(_, key)| key));
    for key in needed.filter(|key| cluster.get(*key) == Some(&None)) {
        let title = format!("the external router needs `{}`", topology.settings[key.id].name());
        refuse(&title, [key.id, router], "give it an address");
    }
    errors
}

fn timeouts_beyond_the_token(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    const USUAL_TOKEN_SECONDS: u32 = 3600;
    let too_long = [Booting::first_node_timeout, Booting::timeout].into_iter();
    let too_long = too_long.filter(|it| cluster.get(*it) > Some(&USUAL_TOKEN_SECONDS));
    let causes: Vec<_> = too_long.map(|it| (it.id, "longer than an hour")).collect();
    let has_token = !cluster.topology.waits_for_replacements;
    causes.first().filter(|_| has_token && cluster.provenance(Booting::signal).is_none())?;
    let warning = cluster.caution("a node's token may expire before its timeout", &causes);
    let why = "Keystone's tokens last an hour by default, and Heat refuses a later signal";
    let way_out = "for a new stack, set `boot.signal` to `login`; if yours last longer, to `token`";
    Some(warning.help(why).help(way_out))
}

fn exemptions_without_a_proxy(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    let has_proxy = cluster.provenance(Cloud::proxy_url).is_some();
    cluster.cloud.no_proxy.first().filter(|_| !has_proxy)?;
    let title = "`proxy.no_proxy` has no effect without a proxy";
    Some(cluster.caution(title, &[(Cloud::no_proxy.id, "")]).help("set `proxy.url`, or remove it"))
}

fn even_managers(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    let managers = cluster.count_where(|it| it.node_type.manages());
    let role = cluster.topology.roles.iter().find(|role| role.node_type == NodeType::Manager)?;
    let counted = if cluster.topology.api.is_some() { "" } else { ", the first node included" };
    let fewer = managers.checked_sub(1).filter(|_| managers.is_multiple_of(2))?;
    let title = format!("{managers} managers survive no more failures than {fewer}");
    let way_out = format!("a quorum is a majority: use an odd number{counted}");
    let warning = cluster.caution(title, &[(role.count_key().id, "")]).help(way_out);
    cluster.topology.has_kubernetes().then_some(warning)
}

fn no_managers(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    let managers = &cluster[cluster.topology.api?.managers];
    let causes = [(managers.role.count_key().id, "")];
    let error = cluster.blame("a cluster cannot do without a manager", &causes);
    (managers.count == 0).then(|| error.help("use one, or three to survive the loss of one"))
}

fn misleading_name(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    cluster.hinted.iter().find_map(|edit| {
        let count = cluster.value(edit.id).filter(|it| **it != edit.value)?.to_json();
        let key = cluster.topology.settings[edit.id].name();
        let warning = Diagnostic::warning(format!("despite the name, `{key}` is {count}"))
            .at(edit.provenance.span()?, "a name sets counts only if it has nothing else in it");
        Some(warning.help("put the tokens under `extends`"))
    })
}

/// A name sets every count, also those whose token it leaves out.
fn count_reset_by_a_name(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let (id, name, token) = (role.count_key().id, &role.name, role.token.as_ref()?);
    let is_reset = cluster.provenance(id)?.span().is_none() && !cluster.is_on(ALL_IN_ONE);
    let earlier = cluster.overruled.get(&id).filter(|_| is_reset)?;
    let (was, now) = (*earlier.value.get::<u32>()?, cluster[role.id].count);
    let title =
        format!("`{name}` has {now} instead of {was}, because a later name leaves out `{token}`");
    let warning =
        cluster.caution(title, &[]).also(earlier.provenance.span()?, "this count does not hold");
    (was != now).then(|| warning.help(format!("say which is meant: set `roles.{name}.count`")))
}

fn role_without_its_feature(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let feature = role.turns_on.map(Feature::key).filter(|it| !cluster.is_on(*it))?;
    let key = cluster.topology.settings.get(feature)?.name();
    let title = format!("`{}` has servers, but `{key}` is off", role.name);
    let causes = [(feature.id, "turned off here"), (role.count_key().id, "these are for it")];
    Some(cluster.caution(title, &causes).help("remove one of the two"))
}

fn feature_without_its_role(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let feature = role.turns_on.map(Feature::key).filter(|it| cluster.is_on(*it))?;
    let (name, key) = (&role.name, cluster.topology.settings[feature.id].name());
    let has_servers = cluster.count_where(|other| other.turns_on == role.turns_on) > 0;
    let title = format!("`{key}` is on, but `{name}` has no server to run it");
    let warning = cluster.caution(title, &[(feature.id, "")]);
    (!has_servers && !cluster.is_on(ALL_IN_ONE))
        .then(|| warning.help(format!("set `roles.{name}.count`")))
}

fn beside_all_in_one(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let is_replaced = role.node_type == NodeType::Manager || role.all_in_one_stand_in.is_some();
    (is_replaced && cluster.is_on(ALL_IN_ONE)).then(|| {
        let title = format!("an all-in-one cluster has no `{}`", role.name);
        let causes = [(role.count_key().id, "servers here"), (ALL_IN_ONE.id, "all in one here")];
        cluster.blame(title, &causes).help("set the count to 0, or turn `all_in_one` off")
    })
}

fn without_a_disk(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    (cluster.cloud.diskless_flavors && cluster[role.id].root_volume_size == 0).then(|| {
        let (name, causes) = (&role.name, [(Cloud::diskless_flavors.id, "")]);
        let error = cluster.blame(format!("`{name}` has no disk to boot from"), &causes);
        error.help(format!("set `roles.{name}.root_volume_size`"))
    })
}

fn without_peers(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let (name, mut causes) = (&role.name, vec![(role.count_key().id, "")]);
    let way_out = match role.peers.iter().map(|it| &cluster[it.role]).max_by_key(|it| it.count) {
        Some(peers) if peers.count == 0 => {
            causes.push((peers.role.count_key().id, "its peers"));
            format!("give `{}` a server, or `{name}` none", peers.role.name)
        }
        None if role.node_type == NodeType::BgpPeer => {
            format!("set `roles.{name}.peers` in heatgen.yaml")
        }
        _ => return None,
    };
    Some(cluster.blame(format!("`{name}` has no peers"), &causes).help(way_out))
}
