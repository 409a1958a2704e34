use heatgen_hot::Fault;

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: Fault::WrongType.name(),
    severity: Severity::Error,
    summary: "A property or parameter is given a value of the wrong type.",
    why: "Heat's validation does not look at values inside nested templates. Note that a text \
        property takes an integer but no float, and that a `comma_delimited_list` of a nested \
        template takes only text items.",
    wrong: "
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: private
      cidr: 10.0.0.0/24
      dns_nameservers: 9.9.9.9
",
    mend: ("9.9.9.9", "[9.9.9.9]"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for given in subject.properties.iter().filter(|given| given.converted.is_none()) {
        let value = given.written;
        let found = match value.as_text() {
            _ if !value.is_known() || value.is_hidden() => value.shape().to_string(),
            Some(_) => format!("the text {value}"),
            None => format!("{}: {value}", value.shape()),
        };
        let name = given.name.unwrap_or("properties");
        let is_item = given.schema.is_item;
        let title = format!(
            "{}`{name}` must be {}",
            if is_item { "an item of " } else { "" },
            given.schema.wanted()
        );
        report.add(title, |finding| {
            value.blame(finding.at(&given.resource.span, ""), format!("this is {found}"))
        });
    }
}
