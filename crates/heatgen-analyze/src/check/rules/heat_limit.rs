use heatgen_hot::Fault;

use super::{Check, Report, Rule, Severity, Subject};
use crate::expand::Values;
use crate::load::json_size;
use crate::{Quota, Resource, Usage};

pub(super) const RULE: Rule = Rule {
    name: Fault::HeatLimit.name(),
    severity: Severity::Error,
    summary: "A deployment passes one of Heat's limits.",
    why: "By default Heat takes 1000 resources in a whole tree, 5 levels of nesting, 512 KiB in \
        one template and 1 MiB in a request. It counts resources only as it creates them, so a \
        stack fails when it is nearly done. For a cloud that allows more, see the `--max-*` \
        options.",
    wrong: "
resources:
  nets:
    type: OS::Heat::ResourceGroup
    properties:
      count: 1000
      resource_def: {type: OS::Neutron::Net}
",
    mend: ("1000", "999"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    if subject.values == Values::Any {
        let (size, limit) = (subject.template.size, subject.limits.template_size);
        if size > limit {
            let title = format!("the template has at least {size} bytes, and Heat takes {limit}");
            let help = "split it; if this cloud allows more, pass `--max-template-size`";
            report.at(&subject.template.root.span, title, help);
        }
    }
    // With a deployment to come, its count is the one to tell.
    if subject.values == Values::Given || subject.expected.alone {
        check_resources(subject, report);
        check_request(subject, report);
    }
}

fn check_resources(subject: &Subject<'_>, report: &mut Report<'_>) {
    let count = Usage::of(subject.root)[Quota::HeatResources];
    let limit = subject.limits.resources as u64;
    let size = |resource: &Resource| Usage::of_resource(resource)[Quota::HeatResources];
    let largest = || subject.root.resources.values().max_by_key(|resource| size(resource));
    if let Some(largest) = (count > limit && !subject.expanded.exhausted).then(largest).flatten() {
        report.add(
            format!("the stack has {count} resources, and Heat allows {limit}"),
            |finding| {
                let label = format!("`{}` makes {} of them", largest.name(), size(largest));
                let finding = match largest.property("count").filter(|count| count.span().is_some())
                {
                    Some(count) => count.blame(finding, label),
                    None => finding.at(&largest.span, label),
                };
                finding.help("if this cloud allows more, pass `--max-resources`")
            },
        );
    }
}

fn check_request(subject: &Subject<'_>, report: &mut Report<'_>) {
    let paths = subject.settings.registry.template_paths().chain([subject.template.path()]);
    let files = subject.library.upload_sizes(paths.map(str::to_owned).collect());
    let environments = subject.settings.environments.iter().map(|each| json_size(&each.root));
    let size: usize = files.iter().map(|(_, size)| *size).chain(environments).sum();
    let limit = subject.limits.request_size;
    if let Some((path, largest)) =
        files.iter().max_by_key(|(_, size)| size).filter(|_| size > limit)
    {
        let title = format!("the request has at least {size} bytes, and Heat takes {limit}");
        let help =
            format!("{path} has {largest}; if this cloud allows more, pass `--max-request-size`");
        report.at(&subject.template.root.span, title, help);
    }
}
