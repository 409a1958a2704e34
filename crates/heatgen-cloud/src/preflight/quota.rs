//! Holds what a change takes against what is left of the project's quota.

use std::collections::BTreeMap;

use heatgen_analyze::Stack;
use heatgen_analyze::diff::QuotaChange;
use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;

use super::{Shortfall, Verdict};
use crate::Service::{Cinder, Neutron, Nova};
use crate::{CloudError, Flavor, Session};

/// Our name, and the keys of the limit and of the use in the service's answer.
const IN_NOVA: [[&str; 3]; 4] = [
    ["servers", "/limits/absolute/maxTotalInstances", "/limits/absolute/totalInstancesUsed"],
    ["cores", "/limits/absolute/maxTotalCores", "/limits/absolute/totalCoresUsed"],
    ["memory_megabytes", "/limits/absolute/maxTotalRAMSize", "/limits/absolute/totalRAMUsed"],
    ["server_groups", "/limits/absolute/maxServerGroups", "/limits/absolute/totalServerGroupsUsed"],
];
const IN_NEUTRON: [[&str; 3]; 6] = [
    ["ports", "/quota/port/limit", "/quota/port/used"],
    ["floating_ips", "/quota/floatingip/limit", "/quota/floatingip/used"],
    ["networks", "/quota/network/limit", "/quota/network/used"],
    ["subnets", "/quota/subnet/limit", "/quota/subnet/used"],
    ["routers", "/quota/router/limit", "/quota/router/used"],
    ["security_groups", "/quota/security_group/limit", "/quota/security_group/used"],
];
const IN_CINDER: [[&str; 3]; 2] = [
    ["volumes", "/limits/absolute/maxTotalVolumes", "/limits/absolute/totalVolumesUsed"],
    [
        "volume_gigabytes",
        "/limits/absolute/maxTotalVolumeGigabytes",
        "/limits/absolute/totalGigabytesUsed",
    ],
];

impl Session {
    pub(super) fn judge_quota(
        &self,
        stack: &Stack,
        changes: &[QuotaChange],
        flavors: &[Flavor],
        verdict: &mut Verdict,
    ) -> Result<(), CloudError> {
        let project = self.project_id();
        let services = [
            (Nova, &["limits"][..], &IN_NOVA[..]),
            (Neutron, &["quotas", &project, "details"], &IN_NEUTRON),
            (Cinder, &["limits"], &IN_CINDER),
        ];
        for (service, path, quotas) in services {
            let needs = quotas.iter().map(|quota| (quota, need(quota[0], changes, flavors)));
            let needs = Vec::from_iter(needs.filter(|(_, need)| *need > 0));
            if needs.is_empty() {
                continue;
            }
            let answer = self.get::<Json>(service, path, &[]);
            let Some(answer) = verdict.if_told(&format!("{service}'s quota"), answer)? else {
                continue;
            };
            for (quota @ [name, limit, _], need) in needs {
                if service == Nova && answer.pointer(limit).is_some_and(|it| it == 0) {
                    let why = "Nova gives 0, as it does where no limit is registered";
                    verdict.unchecked.push(format!("the quota of {name}: {why}"));
                } else {
                    verdict.shortfalls.extend(judge(quota, need, &answer));
                }
            }
            verdict.shortfalls.extend(crowded_groups(stack, &answer));
        }
        Ok(())
    }
}

fn crowded_groups(stack: &Stack, limits: &Json) -> Vec<Shortfall> {
    let limit = limits["limits"]["absolute"]["maxServerGroupMembers"].as_u64();
    let Some(limit) = limit.filter(|it| *it > 0) else { return Vec::new() };
    let mut members = BTreeMap::<_, u64>::new();
    for server in stack.walk().filter(|it| it.is("OS::Nova::Server")) {
        let group = server.property("scheduler_hints").and_then(|it| it.get("group"));
        if let Some(group) = group.and_then(|it| it.as_symbol()?.resource()) {
            *members.entry(group).or_default() += 1;
        }
    }
    let shortfall = |(group, count)| {
        let title = format!("{group} has {count} servers, and a server group may have {limit}");
        let way_out = "split the role, or have the quota `server_group_members` raised";
        let diagnostic = Diagnostic::error(title).help(way_out);
        Shortfall { kind: "quota", name: "server_group_members".to_owned(), diagnostic }
    };
    members.into_iter().filter(|(_, count)| *count > limit).map(shortfall).collect()
}

/// How much more the change holds at its peak. A resize takes only the difference.
fn need(name: &str, changes: &[QuotaChange], flavors: &[Flavor]) -> i128 {
    let weight = |change: &QuotaChange| {
        let flavor = change.name.strip_prefix("flavor ");
        match (name, flavors.iter().find(|it| flavor == Some(&it.name) || flavor == Some(&it.id))) {
            ("cores", Some(flavor)) => flavor.vcpus,
            ("memory_megabytes", Some(flavor)) => flavor.ram,
            _ => (change.name == name).into(),
        }
    };
    let growth = |it: &QuotaChange| {
        i128::from(if it.peak > it.old { it.peak } else { it.new }) - i128::from(it.old)
    };
    changes.iter().map(|it| growth(it) * i128::from(weight(it))).sum()
}

fn judge([name, limit, used]: &[&str; 3], need: i128, answer: &Json) -> Option<Shortfall> {
    // No limit is -1.
    let [limit, used] = [limit, used].map(|key| answer.pointer(key)?.as_u64().map(i128::from));
    let (limit, used) = (limit?, used.unwrap_or(0));
    let (left, words) = ((limit - used).max(0), name.replace('_', " "));
    let title =
        format!("too little quota of {words}: this takes {need}, and {left} of {limit} are left");
    let help = format!("free some, or have the quota raised to {}", used + need);
    let diagnostic = Diagnostic::error(title).help(help);
    (need > left).then(|| Shortfall { kind: "quota", name: (*name).to_owned(), diagnostic })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_resize_takes_the_difference_and_a_replacement_the_whole() {
        let flavor = |name: &str, vcpus| Flavor {
            id: String::new(),
            name: name.into(),
            vcpus,
            ram: 1,
            disk: 1,
        };
        let flavors = [flavor("small", 2), flavor("big", 8)];
        let change = |name: &str, old, new, peak| QuotaChange { name: name.into(), old, new, peak };
        let resize = [change("flavor small", 3, 0, 3), change("flavor big", 0, 3, 3)];
        assert_eq!(need("cores", &resize, &flavors), 18);
        assert_eq!(need("servers", &resize, &flavors), 0);
        let replacement = [change("servers", 3, 3, 6), change("flavor big", 3, 3, 6)];
        assert_eq!(need("cores", &replacement, &flavors), 24);
        assert_eq!(need("servers", &replacement, &flavors), 3);
    }

    #[test]
    fn what_is_in_use_counts_and_minus_one_is_no_limit() {
        let ports = |limit: i64| json!({"quota": {"port": {"limit": limit, "used": 7}}});
        assert!(judge(&IN_NEUTRON[0], 3, &ports(10)).is_none());
        assert!(judge(&IN_NEUTRON[0], 4, &ports(10)).is_some());
        assert!(judge(&IN_NEUTRON[0], 4, &ports(-1)).is_none());
    }
}
