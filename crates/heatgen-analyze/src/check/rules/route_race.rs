use super::{Check, Report, Rule, Severity, Subject};
use crate::check::ordering::Ordering;

pub(super) const RULE: Rule = Rule {
    name: "route-race",
    severity: Severity::Warning,
    summary: "Two `ExtraRoute`s of one router are made at the same time.",
    why: "Each reads the router's routes, adds one and writes all back. So one may be lost while \
        the stack completes. An `ExtraRouteSet` adds its routes in one step.",
    wrong: "
resources:
  east:
    type: OS::Neutron::ExtraRoute
    properties: {router_id: edge, destination: 10.1.0.0/16, nexthop: 10.0.0.8}
  west:
    type: OS::Neutron::ExtraRoute
    properties: {router_id: edge, destination: 10.2.0.0/16, nexthop: 10.0.0.9}
",
    mend: ("  west:", "  west:\n    depends_on: east"),
    check: Check::Tree(check),
};

/// Each is compared with so many before it.
const NEIGHBOURS: usize = 20;

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let routes = subject.resources.iter().filter(|it| it.certain).map(|it| it.resource);
    let routes = Vec::from_iter(routes.filter(|it| it.is("OS::Neutron::ExtraRoute")));
    let mut ordering = Ordering::new(subject);
    for (at, route) in routes.iter().enumerate() {
        let mut rivals = routes[..at].iter().rev().take(NEIGHBOURS);
        let rival = rivals.find(|it| {
            it.property("router_id") == route.property("router_id")
                && !ordering.are_in_turn(it, route)
        });
        if let Some(rival) = rival {
            report.add("two routes are written to one router at the same time", |finding| {
                let help = "use one `OS::Neutron::ExtraRouteSet`, or chain them with `depends_on`";
                finding.at(&route.span, "").also(&rival.span, "this may undo it").help(help)
            });
        }
    }
}
