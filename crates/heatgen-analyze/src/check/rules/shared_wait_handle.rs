use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::{ResourcePath, Symbol, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;

pub(super) const RULE: Rule = Rule {
    name: "shared-wait-handle",
    severity: Severity::Warning,
    summary: "More servers signal a handle than its wait condition counts.",
    why: "The wait ends with the first `count` signals. One server's success then stands for \
        another's, and a later failure is never seen.",
    wrong: "
resources:
  handle: {type: OS::Heat::WaitConditionHandle}
  wait:
    type: OS::Heat::WaitCondition
    properties: {handle: {get_resource: handle}, timeout: 600}
  servers:
    type: OS::Heat::ResourceGroup
    properties:
      count: 3
      resource_def:
        type: OS::Nova::Server
        properties:
          image: ubuntu
          flavor: m1.small
          user_data: {get_attr: [handle, curl_cli]}
",
    mend: ("timeout: 600", "timeout: 600, count: 3"),
    check: Check::Tree(check),
};

const CONFIGS: [&str; 3] =
    ["OS::Heat::SoftwareConfig", "OS::Heat::CloudConfig", "OS::Heat::MultipartMime"];

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    // For each handle: how many signals are awaited, if that is known, and how many copies of it exist.
    let mut awaited = BTreeMap::new();
    for wait in
        subject.resources.iter().filter(|judged| judged.resource.is("OS::Heat::WaitCondition"))
    {
        if let Some(Symbol::Id(handle)) =
            wait.resource.property("handle").and_then(Value::as_symbol)
        {
            let count = wait.resource.property("count").and_then(Value::as_int);
            let count = count.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
            let (most, _) = awaited.entry(handle).or_insert((0, wait.copies));
            *most = count.max(*most);
        }
    }
    let mut signals = BTreeMap::<_, usize>::new();
    for server in
        subject.resources.iter().filter(|j| j.unconditional && j.resource.is("OS::Nova::Server"))
    {
        for path in told(subject, server.resource) {
            *signals.entry(path).or_default() += server.copies;
        }
    }
    for (path, (count, copies)) in awaited {
        let servers = signals.get(path).map_or(0, |servers| servers / copies);
        if let Some(handle) = subject.root.find(path).filter(|_| servers > count) {
            let title = format!(
                "several servers signal `{}`, and its wait counts only {count}",
                handle.name()
            );
            report.at(
                &handle.span,
                title,
                "raise `count`, or give each server a handle and a wait of its own",
            );
        }
    }
}

/// The resources that a server's user data and metadata tell it about, also through configs.
fn told<'a>(subject: &Subject<'a>, server: &'a Resource) -> BTreeSet<&'a ResourcePath> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> =
        ["user_data", "metadata"].into_iter().filter_map(|key| server.property(key)).collect();
    while let Some(value) = pending.pop() {
        value.for_each_symbol(&mut |symbol| {
            let new = symbol.resource().filter(|path| found.insert(*path));
            let config = new
                .and_then(|path| subject.root.find(path))
                .filter(|r| CONFIGS.iter().any(|name| r.is(name)));
            pending.extend(config.map(|config| &config.properties));
        });
    }
    found
}
