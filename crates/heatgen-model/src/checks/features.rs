//! Features and roles that need each other, or rule each other out.

use heatgen_yaml::Diagnostic;

use crate::cluster::{Candidate, ExternalRouter};
use crate::problems::Problems;
use crate::settings::*;
use crate::topology::Role;
use crate::vocabulary::{NodeType, Purpose};

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    problems.extend(cluster.external_router.iter().flat_map(|it| external_router(cluster, it)));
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
        }
    }
}

fn external_router(cluster: &Candidate<'_>, router: &ExternalRouter) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut refuse = |title: &str, causes: [SettingId; 2], way_out: &str| {
        let error = cluster.blame(Diagnostic::error(title), &causes.map(|id| (id, "")));
        errors.push(error.help(way_out));
    };
    let (topology, vmx, has_vmx) =
        (cluster.topology, Vmx::enabled.id, cluster.choices.is_on(Vmx::enabled));
    let router = match router {
        ExternalRouter::Vmx(_) => vmx,
        ExternalRouter::Vsrx(_) => Vsrx::enabled.id,
    };
    if has_vmx && router != vmx {
        let way_out = "choose one with `external_router.kind`";
        refuse("a cluster has a vMX or a vSRX, not both", [vmx, router], way_out);
    }
    if has_vmx && !cluster.fabric.tungsten {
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
    for key in needed.filter(|key| cluster.choices.get(*key) == Some(&None)) {
        let title = format!("the external router needs `{}`", topology.settings[key.id].name());
        refuse(&title, [key.id, router], "give it an address");
    }
    errors
}

fn timeouts_beyond_the_token(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    const USUAL_TOKEN_SECONDS: u32 = 3600;
    let too_long = [Booting::first_node_timeout, Booting::timeout].into_iter();
    let too_long = too_long.filter(|it| cluster.choices.get(*it) > Some(&USUAL_TOKEN_SECONDS));
    let causes: Vec<_> = too_long.map(|it| (it.id, "longer than an hour")).collect();
    (!causes.is_empty()
        && !cluster.topology.waits_for_replacements
        && cluster.choices.provenance(Booting::signal).is_none())
    .then(|| {
        cluster
            .blame(Diagnostic::warning("a node's token may expire before its timeout"), &causes)
            .help("Keystone's tokens last an hour by default, and Heat refuses a later signal")
            .help("for a new stack, set `boot.signal` to `login`; if yours last longer, to `token`")
    })
}

fn exemptions_without_a_proxy(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    (!cluster.cloud.no_proxy.is_empty() && cluster.choices.provenance(Cloud::proxy_url).is_none())
        .then(|| {
            let warning = Diagnostic::warning("`proxy.no_proxy` has no effect without a proxy");
            cluster
                .blame(warning, &[(Cloud::no_proxy.id, "")])
                .help("set `proxy.url`, or remove it")
        })
}

fn even_managers(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    let managers =
        cluster.count_where(|it| matches!(it.node_type, NodeType::First | NodeType::Manager));
    let role = cluster.topology.roles.iter().find(|role| role.node_type == NodeType::Manager)?;
    let counted = if cluster.topology.api.is_some() { "" } else { ", the first node included" };
    (cluster.topology.has_kubernetes() && managers > 0 && managers.is_multiple_of(2)).then(|| {
        let warning = Diagnostic::warning(format!(
            "{managers} managers survive no more failures than {}",
            managers - 1
        ));
        cluster
            .blame(warning, &[(role.count_key().id, "")])
            .help(format!("a quorum is a majority: use an odd number{counted}"))
    })
}

fn no_managers(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    let managers = &cluster[cluster.topology.api?.managers];
    let error = Diagnostic::error("a cluster cannot do without a manager");
    let error = cluster.blame(error, &[(managers.role.count_key().id, "")]);
    (managers.count == 0).then(|| error.help("use one, or three to survive the loss of one"))
}

fn misleading_name(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    cluster.choices.hinted.iter().find_map(|edit| {
        let count = cluster.choices.value(edit.id).filter(|it| **it != edit.value)?.to_json();
        let key = cluster.topology.settings[edit.id].name();
        let warning = Diagnostic::warning(format!("despite the name, `{key}` is {count}"))
            .at(edit.provenance.span()?, "a name sets counts only if it has nothing else in it");
        Some(warning.help("put the tokens under `extends`"))
    })
}

/// A name sets every count, also those whose token it leaves out.
fn count_reset_by_a_name(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let (id, token) = (role.count_key().id, role.token.as_ref()?);
    let is_reset =
        cluster.choices.provenance(id)?.span().is_none() && !cluster.kubernetes.all_in_one;
    let earlier = cluster.choices.overruled.get(&id).filter(|_| is_reset)?;
    let (was, now) = (*earlier.value.get::<u32>()?, cluster[role.id].count);
    let warning = Diagnostic::warning(format!(
        "`{}` has {now} instead of {was}, because a later name leaves out `{token}`",
        role.name
    ));
    let warning =
        cluster.blame(warning, &[]).also(earlier.provenance.span()?, "this count does not hold");
    (was != now)
        .then(|| warning.help(format!("say which is meant: set `roles.{}.count`", role.name)))
}

fn role_without_its_feature(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let feature = role.turns_on?.key();
    let setting =
        cluster.topology.settings.get(feature).filter(|_| !cluster.choices.is_on(feature))?;
    let warning = Diagnostic::warning(format!(
        "`{}` has servers, but `{}` is off",
        role.name,
        setting.name()
    ));
    let causes = [(feature.id, "turned off here"), (role.count_key().id, "these are for it")];
    Some(cluster.blame(warning, &causes).help("remove one of the two"))
}

fn feature_without_its_role(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let feature = role.turns_on?.key();
    let has_servers = cluster.count_where(|other| other.turns_on == role.turns_on) > 0;
    (cluster.choices.is_on(feature) && !has_servers && !cluster.kubernetes.all_in_one).then(|| {
        let key = cluster.topology.settings[feature.id].name();
        let warning = Diagnostic::warning(format!(
            "`{key}` is on, but `{}` has no server to run it",
            role.name
        ));
        cluster.blame(warning, &[(feature.id, "")]).help(format!("set `roles.{}.count`", role.name))
    })
}

fn beside_all_in_one(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let is_replaced = role.node_type == NodeType::Manager || role.all_in_one_stand_in.is_some();
    (is_replaced && cluster.kubernetes.all_in_one).then(|| {
        let error = Diagnostic::error(format!("an all-in-one cluster has no `{}`", role.name));
        let causes =
            [(role.count_key().id, "servers here"), (Kubernetes::all_in_one.id, "all in one here")];
        cluster.blame(error, &causes).help("set the count to 0, or turn `all_in_one` off")
    })
}

fn without_peers(cluster: &Candidate<'_>, role: &Role) -> Option<Diagnostic> {
    let peers = role
        .peers
        .iter()
        .map(|it| &cluster.topology[it.role])
        .max_by_key(|it| cluster[it.id].count);
    let error = Diagnostic::error(format!("`{}` has no peers", role.name));
    match peers {
        Some(peers) if cluster[peers.id].count == 0 => Some(
            cluster
                .blame(error, &[(role.count_key().id, ""), (peers.count_key().id, "its peers")])
                .help(format!("give `{}` a server, or `{}` none", peers.name, role.name)),
        ),
        None if role.node_type == NodeType::BgpPeer => Some(
            cluster
                .blame(error, &[(role.count_key().id, "")])
                .help(format!("set `roles.{}.peers` in heatgen.yaml", role.name)),
        ),
        _ => None,
    }
}
