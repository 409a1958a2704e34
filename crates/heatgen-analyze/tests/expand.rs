#![cfg(test)]

use std::collections::BTreeMap;

use heatgen_analyze::{Deployment, Library, Limits, Stack};
use heatgen_hot::Origin;
use serde_json::json;

const TOP: &str = "
heat_template_version: wallaby
parameters:
  size: {type: number, default: 1}
  password: {type: string, hidden: true, default: secret}
  key: {type: string}
conditions:
  many: {not: {equals: [{get_param: size}, 1]}}
resources:
  net: {type: OS::Neutron::Net}
  spare: {type: OS::Neutron::Net, condition: {not: many}}
  nodes:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      removal_policies: [{resource_list: [1]}]
      resource_def:
        type: My::Node
        properties:
          name: node-%index%
          net: {get_resource: net}
outputs:
  ips: {value: {get_attr: [nodes, ip]}}
  script:
    value:
      str_replace:
        template: {get_file: boot.sh}
        params: {VALUES: {net: {get_resource: net}, key: {get_param: key}, many: {if: [many, true, false]}}}
  login: {value: {list_join: [':', [root, {get_param: password}]]}}
";

const NODE: &str = "
heat_template_version: wallaby
parameters:
  name: {type: string}
  net: {type: string}
  secure: {type: boolean, default: true}
resources:
  port:
    type: OS::Neutron::Port
    properties:
      name: {get_param: name}
      network_id: {get_param: net}
      port_security_enabled: {get_param: secure}
outputs:
  ip: {value: {get_attr: [port, fixed_ips, 0, ip_address]}}
";

const ENV: &str = "
resource_registry: {My::Node: ../node.yaml}
parameters: {size: '2'}
parameter_defaults: {secure: 'no'}
";

fn expand(later: &[&str]) -> Stack {
    let files = [("top.yaml", TOP), ("node.yaml", NODE), ("env/0", ENV), ("boot.sh", "v='VALUES'")];
    let mut files: BTreeMap<_, _> =
        files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
    files.extend(
        later.iter().enumerate().map(|(n, text)| (format!("env/{}", n + 1), text.to_string())),
    );
    let environments = (0..=later.len()).map(|n| format!("env/{n}")).collect();
    let deployment =
        Deployment { template: "top.yaml".into(), environments, ..Deployment::default() };
    let expansion = Library::new(files).expand(&deployment, &Limits::default(), None);
    assert_eq!(expansion.faults, []);
    expansion.root.unwrap()
}

#[test]
fn groups_conditions_and_nested_templates_are_expanded() {
    let root = expand(&[]);
    let paths: Vec<_> = root.walk().map(|resource| resource.path.to_string()).collect();
    assert_eq!(paths, ["net", "nodes", "nodes/0", "nodes/0/port", "nodes/2", "nodes/2/port"]);
    assert_eq!(
        root.walk().last().unwrap().properties.to_json(),
        json!({
            "name": "node-2",
            "network": "<id of net>",
            "port_security_enabled": false,
            "admin_state_up": true,
            "device_id": "",
            "device_owner": "",
            "no_fixed_ips": false,
            "replacement_policy": "AUTO",
            "value_specs": {},
            "binding:vnic_type": "normal",
        })
    );
}

#[test]
fn unknowns_stay_symbolic() {
    let outputs = expand(&[]).outputs;
    assert_eq!(
        outputs.get("ips").unwrap().to_json(),
        json!([
            "<fixed_ips.0.ip_address of nodes/0/port>",
            "<fixed_ips.0.ip_address of nodes/2/port>"
        ])
    );
    assert_eq!(
        outputs.get("script").unwrap().to_json(),
        r#"v='{"key": "<key>", "many": true, "net": "<id of net>"}'"#
    );
    assert_eq!(outputs, expand(&["parameters: {size: 2}"]).outputs);
    assert_ne!(outputs, expand(&["parameters: {key: k}"]).outputs);
}

#[test]
fn a_value_knows_its_way_and_whether_it_is_hidden() {
    let root = expand(&[]);
    let secure = root.walk().last().unwrap().property("port_security_enabled").unwrap();
    assert!(matches!(secure.origin(), Origin::Parameter { name, .. } if &**name == "secure"));
    assert_eq!(secure.source().unwrap().to_string(), "env/0:4:30");
    assert_eq!(root.outputs.get("login").unwrap().to_string(), "<hidden>");
}

#[test]
fn later_files_win_unless_null_or_merged() {
    let key = |later: &[&str]| expand(later).parameters.get("key").unwrap().to_json();
    assert_eq!(key(&["parameters: {key: a}", "parameters: {key: b}"]), "b");
    assert_eq!(key(&["parameters: {key: a}", "parameters: {key: null}"]), "a");
    let merging = "parameters: {key: a}\nparameter_merge_strategies: {key: merge}";
    assert_eq!(key(&[merging, "parameters: {key: b}"]), "ab");
}

#[test]
fn the_registry_has_aliases_wildcards_and_entries_for_one_resource() {
    let net = |later| expand(&[later]).resources["net"].builtin_name();
    assert_eq!(net("resource_registry: {'OS::Neutron::N*': OS::Heat::None}"), "OS::Heat::None");
    assert_eq!(net("resource_registry: {'OS::Neutron::*': 'No::Such::*'}"), "OS::Neutron::Net");
    let own =
        "resource_registry: {A::B: OS::Heat::None, resources: {net: {OS::Neutron::Net: A::B}}}";
    assert_eq!(net(own), "OS::Heat::None");
}
