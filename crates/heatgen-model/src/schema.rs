//! JSON Schemas of the profile and project files, for editors and for the reference page.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use strum::{EnumMessage, VariantArray};

use crate::forms::labels;
use crate::profile::{TopKey, setting_members};
use crate::reading::{Domain, Member};
use crate::settings::{KeyId, OF_CLUSTER, OF_NETWORK, OF_ROLE, Setting};
use crate::topology::Topology;
use crate::topology::file::ProjectFile;

const ROLES: &str = "Roles by name. A role has a key with no default, such as `volumes`, only if \
    its topology gives it one.";
const LABELS: &str = "Kubernetes labels, merged over the derived ones. `null` removes one.";
const NETWORKS: &str = "Networks by name. A network has the keys to which its topology gives a \
    default. Moving `cidr` moves each address that the profile does not set.";

pub fn profile_schema() -> Json {
    let about =
        "How many servers, how big, with which addresses and features. Every key is optional.";
    root("heatgen profile", about, of_domain(&profile(TopKey::VARIANTS)))
}

/// The same for one topology: with its roles, networks and parameters, and just their keys.
pub fn profile_schema_of(topology: &Topology) -> Json {
    static GENERAL: LazyLock<Json> = LazyLock::new(profile_schema);
    let mut schema = of_record(&setting_members(topology));
    let (keys, general) = (&mut schema["properties"], &GENERAL["properties"]);
    for key in TopKey::VARIANTS.iter().map(<&str>::from) {
        keys[key] = general[key].clone();
    }
    for section in ["roles", "networks"] {
        keys[section]["description"] = general[section]["description"].clone();
    }
    for role in &topology.roles {
        for key in ["labels", "metadata"] {
            let any_role = &general["roles"]["additionalProperties"]["properties"];
            keys["roles"]["properties"][&role.name]["properties"][key] = any_role[key].clone();
        }
    }
    for (_, setting) in topology.settings.iter().filter(|(_, it)| !it.secret) {
        let Some(name) = &setting.parameter else { continue };
        let parameter = &mut keys["parameters"]["properties"][name];
        *parameter = of_domain(setting.domain());
        parameter["description"] = setting.description.replace('\n', " ").into();
    }
    schema
}

pub fn project_schema() -> Json {
    let mut schema = of_domain(&ProjectFile::form().domain);
    let defaults = &mut schema["properties"]["defaults"];
    let about = defaults["description"].take();
    *defaults = of_domain(&profile(&[TopKey::Parameters, TopKey::Registry]));
    defaults["description"] = about;
    let about =
        "A project's roles and networks, laid over the standard ones. Every key is optional.";
    root("heatgen.yaml", about, schema)
}

fn root(title: &str, about: &str, mut schema: Json) -> Json {
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    (schema["title"], schema["description"]) = (title.into(), about.into());
    schema
}

fn profile(top_keys: &[TopKey]) -> Domain {
    let members = |settings: &[(KeyId, Setting)], subject| {
        Vec::from_iter(settings.iter().filter_map(|(_, setting)| setting.to_member(subject)))
    };
    let by_name = |members| Domain::Map(Domain::Record(members).into());
    let role =
        [members(&OF_ROLE, "the role"), vec![Member::new("labels", LABELS, labels().domain)]];
    let sections = vec![
        Member::new("roles", ROLES, by_name(role.concat())),
        Member::new("networks", NETWORKS, by_name(members(&OF_NETWORK, "the network"))),
    ];
    let member =
        |it: &TopKey| Member::new(it.into(), it.get_documentation().unwrap_or(""), it.domain());
    let (maps, others) =
        top_keys.iter().map(member).partition(|it| matches!(it.domain, Domain::Map(_)));
    Domain::Record([others, members(&OF_CLUSTER, ""), sections, maps].concat())
}

fn of_domain(domain: &Domain) -> Json {
    const ADDRESS: &str = r"[0-9]{1,3}(\.[0-9]{1,3}){3}";
    let matching = |regex: &str| json!({"type": "string", "pattern": format!("^{regex}$")});
    let or_blank =
        |regex: &str| json!({"type": ["string", "null"], "pattern": format!("^({regex})?$")});
    match domain {
        Domain::Any => json!({}),
        Domain::Text | Domain::Pattern { .. } => json!({"type": "string"}),
        Domain::Name => json!({"type": ["string", "number"], "minLength": 1}),
        Domain::OneOf(words) if words.iter().all(|it| it.meaning.is_none()) => {
            json!({"enum": Vec::from_iter(words.iter().map(|it| it.word))})
        }
        Domain::OneOf(words) => {
            let words = words.iter().map(|it| json!({"const": it.word, "description": it.meaning}));
            json!({"oneOf": Vec::from_iter(words)})
        }
        Domain::Number { min, max } => json!({"type": "integer", "minimum": min, "maximum": max}),
        Domain::Port => of_domain(&Domain::Number { min: 1, max: u16::MAX.into() }),
        Domain::Flag | Domain::TextFlag => json!({"type": "boolean"}),
        Domain::Address => matching(ADDRESS),
        Domain::OrBlank(Domain::Address) => or_blank(ADDRESS),
        Domain::Cidr => matching(&format!("{ADDRESS}/[0-9]+")),
        Domain::OrBlank(Domain::Cidr) => or_blank(&format!("{ADDRESS}/[0-9]+")),
        Domain::OrBlank(_) => json!({"type": ["string", "number", "null"]}),
        // One item needs no brackets.
        Domain::Words(item) | Domain::List(item) => {
            json!({"type": ["array", "string", "integer", "object", "null"], "items": of_domain(item)})
        }
        Domain::Map(value) => {
            json!({"type": ["object", "null"], "additionalProperties": of_domain(value)})
        }
        Domain::Record(members) => of_record(members),
        Domain::Data => json!({"type": ["array", "object"]}),
    }
}

fn of_record(members: &[Member]) -> Json {
    let empty = || json!({"type": ["object", "null"], "additionalProperties": false});
    let mut record = empty();
    // Where topologies differ in what a key takes, the first declaration is the widest.
    let mut seen = BTreeSet::new();
    for Member { key, description, domain, default, parameter } in
        members.iter().filter(|it| seen.insert(&it.key))
    {
        let schema = key.split('.').fold(&mut record, |section, name| {
            *section = Some(section.take()).filter(|it| !it.is_null()).unwrap_or_else(empty);
            &mut section["properties"][name]
        });
        *schema = of_domain(domain);
        // Doc comments are wrapped, and an editor wraps them again.
        schema["description"] = description.replace('\n', " ").into();
        default.iter().for_each(|it| schema["default"] = it.clone());
        parameter.iter().for_each(|it| schema["x-parameter"] = it.clone().into());
    }
    record
}
