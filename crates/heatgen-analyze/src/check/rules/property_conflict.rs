use heatgen_hot::{ParameterType, Value, quoted};

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::schema::{DEMANDS, Demand};

pub(super) const RULE: Rule = Rule {
    name: "property-conflict",
    severity: Severity::Error,
    summary: "Properties that are each valid do not go together.",
    why: "Many types have rules across their properties, such as a server that has both a port \
        and security groups, or neither an image nor a volume. A property cannot be given \
        under both its old and its new name.",
    wrong: "
resources:
  server:
    type: OS::Nova::Server
    properties:
      image: ubuntu
      flavor: m1.small
      networks: [{port: uplink}]
      security_groups: [web]
",
    mend: ("      security_groups: [web]\n", ""),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for given in &subject.properties {
        let Some(map) = given.written.as_map() else { continue };
        for (old, value) in map.iter().filter(|(_, value)| is_set(value)) {
            let new = given.schema.field(old).and_then(|field| field.renamed_to.as_deref());
            if let Some(new) = new.filter(|new| map.get(new).is_some_and(is_set)) {
                let span = map.key_span(old).or(value.span()).unwrap_or(&given.resource.span);
                report.at(
                    span,
                    format!("`{old}` is the old name of `{new}`, and both are given"),
                    format!("remove `{old}`"),
                );
            }
        }
    }
    for resource in
        subject.resources.iter().filter(|judged| judged.well_formed).map(|judged| judged.resource)
    {
        for (_, within, demands) in DEMANDS.iter().filter(|(name, ..)| resource.is(name)) {
            let holder = if within.is_empty() {
                Some(&resource.properties)
            } else {
                resource.property(within)
            };
            let maps = holder.into_iter().flat_map(Value::one_or_many);
            for (map, demand) in
                maps.flat_map(|map| demands.iter().map(move |demand| (map, demand)))
            {
                if let Some((key, title, help)) = unmet(demand, map) {
                    let span = key.and_then(|key| map.as_map()?.key_span(key));
                    let span = span.or(map.source().filter(|_| !within.is_empty()));
                    report.at(span.unwrap_or(&resource.span), title, help);
                }
            }
        }
        if let Some((key, title, help)) = particular(subject, resource) {
            let span =
                resource.properties.as_map().zip(key).and_then(|(map, key)| map.key_span(key));
            report.at(span.unwrap_or(&resource.span), title, help);
        }
    }
}

/// The key at fault, if there is one; what is wrong; and the way out.
type Conflict = (Option<&'static str>, String, &'static str);

fn is_set(value: &Value) -> bool {
    value.is_truthy() == Some(true)
}

fn unmet(demand: &Demand, map: &Value) -> Option<Conflict> {
    let set = |key: &&str| map.get(key).is_some_and(is_set);
    let absent = |key: &&str| map.as_map().is_some_and(|map| map.get(key).is_none());
    let is = |key, values: &[&str]| {
        let value = map.get(key)?.python_text();
        values
            .contains(&value.as_text()?)
            .then(|| format!("`{key}` is {}", map.get(key).unwrap_or(&value)))
    };
    match *demand {
        Demand::AtMostOne(keys) => {
            let given: Vec<_> = keys.iter().copied().filter(set).collect();
            Some((
                Some(*given.get(1)?),
                format!("{} exclude each other", quoted(&given)),
                "keep one",
            ))
        }
        Demand::AtLeastOne(keys) => keys
            .iter()
            .all(absent)
            .then(|| (None, format!("one of {} is needed", quoted(keys)), "add one")),
        Demand::Needs(key, other) => (set(&key) && absent(&other))
            .then(|| (Some(key), format!("`{key}` needs `{other}`"), "add it")),
        Demand::NeededIf(needed, key, values) => {
            let reason = is(key, values).filter(|_| absent(&needed))?;
            Some((None, format!("`{needed}` is needed when {reason}"), "add it"))
        }
        Demand::BarredIf(barred, key, values) => {
            let reason = is(key, values).filter(|_| set(&barred))?;
            Some((Some(barred), format!("`{barred}` cannot be given when {reason}"), "remove it"))
        }
        Demand::Ordered(low, high) => (map.get(low)?.as_number()? > map.get(high)?.as_number()?)
            .then(|| (Some(low), format!("`{low}` is above `{high}`"), "change one of them")),
    }
}

/// The rules that fit no pattern.
fn particular(subject: &Subject<'_>, resource: &Resource) -> Option<Conflict> {
    let conflict = |key, title: &str, help| Some((Some(key), title.to_owned(), help));
    let text = |key| resource.property(key).and_then(Value::as_text);
    let target = |key| subject.target(resource.property(key)?);
    match resource.builtin()?.name {
        "OS::Nova::Server" => server(resource),
        "OS::Neutron::SecurityGroup" if text("name") == Some("default") => {
            conflict("name", "Neutron reserves the name `default`", "choose another")
        }
        "OS::Heat::WaitCondition"
            if !target("handle")?.builtin()?.name.ends_with("Handle")
                && !target("handle")?.builtin()?.stub =>
        {
            conflict(
                "handle",
                "`handle` is not a wait condition handle",
                "refer to an OS::Heat::WaitConditionHandle",
            )
        }
        "OS::Heat::SoftwareDeployment" | "OS::Heat::StructuredDeployment" => {
            let format = target("server")
                .filter(|server| server.is("OS::Nova::Server"))?
                .property("user_data_format")?;
            let help = "give the server `user_data_format: SOFTWARE_CONFIG`";
            conflict("server", "this server does not fetch deployments", help)
                .filter(|_| format.as_text().is_some_and(|f| f != "SOFTWARE_CONFIG"))
        }
        "OS::Heat::RandomString" => {
            let kinds = resource
                .items("character_classes")
                .iter()
                .chain(resource.items("character_sequences"));
            let least =
                kinds.filter_map(|kind| kind.get("min")?.as_int()).fold(0, i64::saturating_add);
            let title = "`length` is less than the sum of the minimums";
            conflict("length", title, "raise it").filter(|_| {
                resource
                    .property("length")
                    .and_then(Value::as_int)
                    .is_some_and(|length| length < least)
            })
        }
        "OS::Heat::Value" => {
            let data_type = ParameterType::named(text("type")?)?;
            let title = format!("`value` must be {}", data_type.wanted());
            data_type.convert(resource.property("value")?).is_none().then_some((
                Some("value"),
                title,
                "change it, or `type`",
            ))
        }
        // These find the conflict too, but do not act on it.
        "OS::Neutron::Port"
        | "OS::Neutron::Subnet"
        | "OS::Neutron::Router"
        | "OS::Neutron::FloatingIP" => None,
        name if name.starts_with("OS::Neutron::") => {
            let schema = resource.implementation.schema()?;
            let mut keys = resource.property("value_specs")?.as_map()?.keys();
            let key = keys.find(|&key| {
                matches!(key, "shared" | "tenant_id") || schema.field(key).is_some()
            })?;
            conflict(
                "value_specs",
                &format!("`value_specs` cannot set `{key}`"),
                "give it as a property",
            )
        }
        _ => None,
    }
}

fn server(server: &Resource) -> Option<Conflict> {
    let has = |map: &Value, key| map.get(key).is_some_and(is_set);
    let (networks, properties) = (server.items("networks"), &server.properties);
    let is_root_disk = |disk: &&Value| {
        ["volume_id", "snapshot_id", "image"].into_iter().any(|key| has(disk, key))
            && disk.get("boot_index").is_none_or(|index| index.as_int() == Some(0))
    };
    let roots = server.items("block_device_mapping_v2").iter().filter(is_root_disk).count();
    // To Heat even a null or empty `image` is a boot source.
    let has_image = properties.get("image").is_some_and(|image| image.branches().is_none());
    let (key, title, help) = if has(properties, "security_groups")
        && networks.iter().any(|nic| {
            nic.get("port")
                .is_some_and(|port| port.is_truthy() != Some(false) && port.branches().is_none())
        }) {
        (
            "security_groups",
            "a server with a `port` cannot have `security_groups`",
            "put them on the port",
        )
    } else if networks.len() > 1 && networks.iter().any(|nic| has(nic, "allocate_network")) {
        ("networks", "`allocate_network` excludes other networks", "keep one item")
    } else if roots + usize::from(has_image) > 1 {
        (
            "block_device_mapping_v2",
            "the server has more than one boot source",
            "give the other disks `boot_index: -1`",
        )
    } else {
        return None;
    };
    Some((Some(key), title.to_owned(), help))
}
