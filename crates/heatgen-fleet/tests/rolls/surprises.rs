//! What only the cluster, or only a later look, can tell.

use heatgen_fleet::{Ailment, ClusterReport, Infrastructure, Rehearsal};
use serde_json::json;

use crate::world::{Profile, World};

const PROFILE: Profile = Profile { counts: [3, 1, 0], image: 0, flavor: 0, max_unavailable: 1 };

#[test]
fn a_member_of_etcd_with_no_server_counts_and_goes_first() {
    let mut fleet = World::running(PROFILE).look().unwrap();
    let address = |index: usize| format!("10.0.0.{index}");
    for (index, node) in fleet.nodes.iter_mut().enumerate() {
        node.addresses = vec![address(index).parse().unwrap()];
    }
    let node = |index| {
        json!({"addresses": [address(index)], "version": "", "runtime": "", "has_settings": true,
            "ready": true, "cordoned": false})
    };
    let member = |index| json!({"address": address(index), "serving": index < 3});
    let (nodes, etcd) = ([0, 1, 2, 3].map(node), [0, 1, 2, 8, 9].map(member));
    let report = json!({"nodes": nodes, "etcd": etcd, "spent_budgets": []});
    serde_json::from_value::<ClusterReport>(report).unwrap().add_to(&mut fleet);
    assert_eq!(fleet.etcd_margin(), Some(0));
    let steps = Rehearsal::of(&fleet, true).steps.into_iter().map(|(step, _)| step.to_string());
    assert_eq!(
        Vec::from_iter(steps),
        [8, 9].map(|it| format!("take 10.0.0.{it} out of the cluster"))
    );
}

#[test]
fn a_plan_allows_no_other_server_to_be_replaced() {
    let mut fleet = World::running(PROFILE).look().unwrap();
    let plan = Rehearsal::of(&fleet, true);
    fleet.nodes[3].ailment = Some(Ailment::InError);
    let later = Rehearsal::of(&fleet, true);
    assert!(plan.allows(&later.steps[0].0).is_err() && later.allows(&later.steps[0].0).is_ok());
}
