//! What is found, and where. A line that must have a finding ends with `# <- RULE`.
#![cfg(test)]

use std::collections::BTreeMap;

use heatgen_analyze::check::{Checker, Example};
use heatgen_analyze::{Library, Limits};
use heatgen_yaml::Diagnostic;

fn places(findings: &[Diagnostic]) -> Vec<String> {
    let place = |finding: &Diagnostic| {
        let span = finding.span().unwrap();
        format!("{}:{} {}", span.source().name(), span.line(), finding.rule().unwrap())
    };
    findings.iter().map(place).collect()
}

fn marked(example: &Example) -> Vec<String> {
    let files: BTreeMap<_, _> = example.files.iter().cloned().collect();
    let lines =
        files.iter().flat_map(|(path, text)| text.lines().zip(1..).map(move |line| (path, line)));
    let marks = lines.filter_map(|(path, (line, n))| {
        Some(format!("{path}:{n} {}", line.split_once("# <- ")?.1))
    });
    marks.collect()
}

/// As `check -t top.yaml -e env.yaml`.
#[track_caller]
fn deployment(text: &str) {
    let example = Example::parse(text);
    assert_eq!(places(&example.findings()), marked(&example));
}

/// As `check FOLDER`.
#[track_caller]
fn folder(text: &str) {
    let example = Example::parse(text);
    let files: BTreeMap<_, _> = example.files.iter().cloned().collect();
    let mut library = Library::new(files.clone());
    let mut checker = Checker::new(&mut library, Limits::default(), &[]);
    checker.files(&[], &Vec::from_iter(files.keys().cloned()));
    assert_eq!(places(&checker.finish()), marked(&example));
}

const FAULTY: &str = "
resources:
  a:
    type: OS::Neutron::Net
    properties:
      nmae: x # <- unknown-property
      shared: maybe # <- wrong-type
      dns_domain: {get_param: nothing} # <- undeclared-parameter
      qos_policy: {get_resource: nothing} # <- dangling-reference
      value_specs: {get_parm: x} # <- unknown-function
  b: # <- missing-property
    type: OS::Neutron::Port
    depends_on: nobody # <- dangling-reference
  c:
    type: OS::Neutron::Subnet
    depends_on: d # <- dependency-cycle
    properties:
      network: n
      cidr: 10.0.0/24 # <- broken-constraint
  d:
    type: OS::Neutron::Subnet
    depends_on: c
    properties:
      network: n
      cidr: 10.0.0.0/24
      allocation_pools: [{start: 10.1.0.2, end: 10.1.0.9}] # <- subnet-addresses
outputs:
  e: {value: {get_attr: [a, nmae]}} # <- unknown-attribute
  f: {value: {yaql: {expression: '$.data.(', data: 1}}} # <- function-arguments
  g: {value: {str_replace_strict: {template: a, params: {b: c}}}} # <- function-arguments
  h: {value: {str_replace: {template: a, params: {b: c}}}} # <- unused-replacement
  i: {value: {get_file: absent}} # <- missing-file
";

#[test]
fn each_fault_is_found_once_wherever_its_template_is_used() {
    deployment(FAULTY);
    let group = |count| {
        format!(
            "{{type: OS::Heat::ResourceGroup, properties: {{count: {count}, resource_def: {{type: n.yaml}}}}}}"
        )
    };
    for user in ["{type: n.yaml}", "{type: n.yaml, condition: false}", &group(0), &group(3)] {
        let tree = format!("resources:\n  x: {user}\n  y: {user}\n--- n.yaml{FAULTY}");
        deployment(&tree);
        folder(&tree);
    }
}

#[test]
fn interfaces_are_checked_in_empty_groups_and_on_both_sides() {
    deployment(
        "
parameters:
  names: {type: comma_delimited_list, default: a}
conditions:
  never: false
resources:
  empty:
    type: OS::Heat::ResourceGroup
    properties:
      count: 0
      resource_def:
        type: n.yaml
        properties:
          size: 9 # <- broken-constraint
          colour: red # <- unknown-property
          cidr: wide # <- broken-constraint
  single:
    type: n.yaml
    properties:
      size: {if: [never, many, 1]} # <- wrong-type
      cidr: {get_param: names} # <- wrong-type
outputs:
  a: {value: {get_attr: [empty, idd]}} # <- unknown-attribute
  b: {value: {get_attr: [empty, attributes, ib]}} # <- unknown-attribute
  c: {value: {get_attr: [single, resource.subnet.cdr]}} # <- unknown-attribute
  d: {value: {get_attr: [single, pools, 0, begin]}} # <- attribute-path
  e: {value: {if: [nevr, 1, 2]}} # <- invalid-condition
--- n.yaml
parameters:
  size: {type: number, constraints: [{range: {max: 5}}]}
  cidr: {type: string}
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: n, cidr: {get_param: cidr}}
outputs:
  id: {value: {get_param: size}}
  pools: {value: {get_attr: [subnet, allocation_pools]}}
",
    );
}

#[test]
fn what_is_switched_off_may_have_placeholder_values() {
    let tree = "
parameters:
  cidr: {type: string, default: ''}
  size: {type: number, default: 0}
conditions:
  wanted: {not: {equals: [{get_param: cidr}, '']}}
resources:
  subnet:
    type: OS::Neutron::Subnet
    condition: wanted
    properties: {network: n, cidr: {get_param: cidr}}
  subnets:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Neutron::Subnet
        properties: {network: n, cidr: {get_param: cidr}}
  a: {type: OS::Heat::Value, properties: {value: {if: [wanted, {get_attr: [b, value]}, 1]}}}
  b: {type: OS::Heat::Value, properties: {value: {if: [wanted, 1, {get_attr: [a, value]}]}}}
outputs:
  part: {value: {if: [wanted, {str_split: [/, {get_param: cidr}, 1]}, '']}}
";
    deployment(tree);
    folder(tree);
}

#[test]
fn a_bad_value_is_blamed_once_where_it_is_written() {
    deployment(
        "
parameters:
  cidr: {type: string}
  size: {type: number}
  flavor: {type: string}
resources:
  a: {type: OS::Neutron::Subnet, properties: {network: a, cidr: {get_param: cidr}}}
  b: {type: OS::Neutron::Subnet, properties: {network: b, cidr: {get_param: cidr}}}
  c: {type: OS::Cinder::Volume, properties: {size: {get_param: size}, name: {get_param: flavor}}}
--- env.yaml
parameters:
  cidr: wide # <- broken-constraint
  size: large # <- wrong-type
  flavour: x # <- unknown-parameter
",
    );
}

#[test]
fn a_name_that_means_nothing_is_one_finding() {
    deployment(
        "
resources:
  a: {type: My::Node, properties: {size: {get_param: size}}}  # <- undeclared-parameter
  b: {type: OS::Heat::Value, properties: {value: {get_param: size}}}
--- env.yaml
resource_registry: {My::Node: OS::Heat::None}
",
    );
    let findings =
        Example::parse("resources:\n  a: {type: My::Node}\n  b: {type: My::Node}").findings();
    assert_eq!(places(&findings), ["top.yaml:3 unknown-type"]);
    assert_eq!(findings[0].secondary()[0].span.line(), 4);
}

#[test]
fn a_folder_needs_no_values_and_no_registry() {
    folder(
        "
parameters:
  key: {type: string}
resources:
  a: {type: My::Node, properties: {key: {get_param: key}}} # <- not-checked
  b: {type: OS::Nova::Servre} # <- unknown-type
--- env.txt
not: [yaml
",
    );
}

#[test]
fn a_rendered_tree_is_checked_with_each_of_its_profiles() {
    folder(
        "
parameters:
  key: {type: string}
  size: {type: number, default: 1}
resources:
  a:
    type: My::Node # <- unknown-type
    properties: {value: [{get_param: key}, {get_param: size}]}
--- env/a.yaml
resource_registry: {My::Node: OS::Heat::Value}
parameters: {size: big} # <- wrong-type
--- env/b.yaml
parameters: {size: 2}
--- env/c.yaml
parameter: {size: 2} # <- unknown-key
",
    );
}

#[test]
fn what_may_be_meant_is_no_error() {
    let example = Example::parse(
        "
resources:
  a: {type: n.yaml} # <- missing-property
outputs:
  optional: {value: {get_attr: [a, settings, extra]}} # <- attribute-path
  key: {value: {str_replace: {template: NET_ip, params: {NET: storage}}}}
--- n.yaml
parameters:
  region: {type: string}
outputs:
  settings: {value: {region: {get_param: region}}}
",
    );
    let files: BTreeMap<_, _> = example.files.iter().cloned().collect();
    let mut library = Library::new(files.clone());
    let mut checker = Checker::new(&mut library, Limits::default(), &[]);
    checker.template("top.yaml");
    let findings = checker.finish();
    assert_eq!(places(&findings), marked(&example));
    assert!(!findings.iter().any(Diagnostic::is_error));
}

#[test]
fn a_comment_silences_one_line() {
    deployment(
        "
parameters:
  a: {type: string, default: x} # heatgen: allow(unused-parameter)
  # heatgen: allow(exposed-secret, unused-parameter)
  password: {type: string, default: x}
  c: {type: string, default: x} # heatgen: allow(deprecated) # <- unused-parameter
",
    );
}

#[test]
fn the_version_decides_what_is_a_function() {
    deployment("heat_template_version: 2015-10-16 # <- invalid-structure");
    deployment(
        "
heat_template_version: 2015-10-15
outputs:
  a: {value: {map_merge: [{a: 1}]}} # <- unknown-function
  b: {value: {Ref: x}} # <- unknown-function
  c: {value: {get_param: x, default: y}} # <- unknown-function
  d: {value: [{filter: all}, {filters: [a, b]}, {or: [a, b]}, {get_role: x}, {list: [1]}]}
",
    );
}

#[test]
fn a_scalar_is_suspect_only_where_its_meaning_changes() {
    deployment(
        "
parameters:
  shared: {type: boolean, default: yes, hidden: no}
  country: {type: string, default: NO} # <- retyped-scalar
resources:
  net:
    type: OS::Neutron::Net
    properties: {shared: {get_param: shared}, admin_state_up: on, name: {get_param: country}}
    metadata:
      ports: 22:22 # <- retyped-scalar
      pin: 0644 # <- retyped-scalar
      mode: 0644
      fine: [True, 1.5, 10, '0644', 2020-01-01]
",
    );
}

#[test]
fn a_nested_template_sees_the_resource_that_made_it() {
    deployment(
        "
resources:
  inner:
    type: n.yaml
    metadata: {size: large} # <- wrong-type
--- n.yaml
resources:
  disk: {type: OS::Cinder::Volume, properties: {resource_facade: metadata}}
",
    );
}

#[test]
fn a_null_image_is_still_a_boot_source() {
    deployment(
        "
resources:
  server:
    type: OS::Nova::Server
    properties:
      flavor: f
      image: null
      block_device_mapping_v2: [{image: ubuntu, volume_size: 20}] # <- property-conflict
",
    );
}

#[test]
fn a_secret_is_never_shown() {
    let findings = Example::parse(
        "
parameters:
  password: {type: string, hidden: true, constraints: [{length: {min: 12}}]}
resources:
  a: {type: OS::Heat::Value, properties: {value: {get_param: password}}}
--- env.yaml
parameters: {password: hunter2}
",
    )
    .findings();
    assert_eq!(places(&findings), ["env.yaml:1 broken-constraint"]);
    assert!(!findings[0].render(false).contains("hunter2"));
    for (declared, secret) in [
        ("default: hunter2, constraints: [{length: {min: 12}}]", "hunter2"),
        ("default: 01234", "234"),
    ] {
        let text = format!(
            "parameters:\n  p: {{type: string, hidden: true, {declared}}}\n\
             resources:\n  a: {{type: OS::Heat::Value, properties: {{value: {{get_param: p}}}}}}"
        );
        let shown =
            String::from_iter(Example::parse(&text).findings().iter().map(|it| it.render(false)));
        assert!(shown.contains("*****") && !shown.contains(secret), "{shown}");
    }
}

#[test]
fn a_short_key_is_no_misspelt_if() {
    deployment("outputs:\n  o: {value: [{ip: [a, b, c]}, {ifs: [a, b, c]}]}");
}

#[test]
fn user_data_is_measured_after_substitution() {
    let server = |bytes: usize, mark| {
        let text =
            format!("{{str_replace: {{template: X X, params: {{X: {}}}}}}}", "x".repeat(bytes));
        format!(
            "resources:\n  s:\n    type: OS::Nova::Server\n    properties: {{image: i, flavor: f, user_data_format: RAW, user_data: {text}}}{mark}"
        )
    };
    deployment(&server(24_574, ""));
    deployment(&server(24_575, " # <- nova-limit"));
}

#[test]
fn a_folder_skips_nothing_that_may_be_for_heat() {
    let utf16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let files = [
        ("broken.yaml", b"parameters:\n  a: [".to_vec()),
        ("chart.yaml", b"{{ include }}: [".to_vec()),
        ("notes.yaml", utf16("a: b")),
        ("site.yaml", utf16("parameter_defaults: {}")),
        ("template.yaml", utf16("heat_template_version: wallaby")),
    ];
    let mut paths = Vec::from_iter(files.iter().map(|(path, _)| path.to_string()));
    paths.push("unreadable.yml".to_owned());
    let mut library =
        Library::new(BTreeMap::from(files.map(|(path, bytes)| (path.to_owned(), bytes))));
    let mut checker = Checker::new(&mut library, Limits::default(), &[]);
    checker.files(&[], &paths);
    let expected = [
        "broken.yaml:2 invalid-yaml",
        "notes.yaml:1 not-checked",
        "site.yaml:1 invalid-yaml",
        "template.yaml:1 invalid-yaml",
        "unreadable.yml:1 not-checked",
    ];
    assert_eq!(places(&checker.finish()), expected);
}

#[test]
fn conditions_cost_no_more_than_their_text() {
    let mut text = "parameters:\n".to_owned();
    text.extend((0..300).map(|n| format!("  p{n}: {{type: boolean, default: true}}\n")));
    text += "conditions:\n  c0: {get_param: p0}\n";
    text.extend(
        (1..300).map(|n| {
            format!("  c{n}: {{and: [c{0}, {{or: [c{0}, {{get_param: p{n}}}]}}]}}\n", n - 1)
        }),
    );
    text += "outputs:\n";
    text.extend((0..300).map(|n| format!("  o{n}: {{value: {{if: [c{n}, 1, 2]}}}}\n")));
    deployment(&text);
}

#[test]
fn what_would_never_end_is_refused() {
    let only_rule = |text: &str| {
        let findings = Example::parse(text).findings();
        assert_eq!(findings.len(), 1, "{:?}", places(&findings));
        findings[0].rule().unwrap()
    };
    let group = |count: u64, member: &str| {
        format!(
            "{{type: OS::Heat::ResourceGroup, properties: {{count: {count}, resource_def: {member}}}}}"
        )
    };
    let resource = |body: &str| format!("resources:\n  a: {body}\n");
    let indexed = "{type: OS::Heat::Value, properties: {value: '%index%'}}";
    assert_eq!(only_rule(&resource(&group(9_000_000_000_000, indexed))), "heat-limit");
    assert_eq!(only_rule(&resource(&group(900, &group(900, &group(900, indexed))))), "heat-limit");
    let deep = (0..6).fold(indexed.to_owned(), |member, _| group(1, &member));
    assert_eq!(only_rule(&resource(&deep)), "heat-limit");

    let circle = resource("{type: b.yaml}") + "--- b.yaml\n" + &resource("{type: top.yaml}");
    assert_eq!(only_rule(&circle), "recursive-template");
    let by_name = resource("{type: My::B}");
    let by_name =
        format!("{by_name}--- b.yaml\n{by_name}--- env.yaml\nresource_registry: {{My::B: b.yaml}}");
    assert_eq!(only_rule(&by_name), "recursive-template");
    let aliases = "--- env.yaml\nresource_registry: {A::A: B::B, B::B: A::A}";
    assert_eq!(only_rule(&(resource("{type: A::A}") + aliases)), "unknown-type");

    for pair in ["[X, X]", "{list_join: ['', [X, X]]}"] {
        let mut doubling =
            "resources:\n  v0: {type: OS::Heat::Value, properties: {value: x}}\n".to_owned();
        doubling.extend((1..40).map(|n| {
            let value = pair.replace('X', &format!("{{get_attr: [v{}, value]}}", n - 1));
            format!("  v{n}: {{type: OS::Heat::Value, properties: {{value: {value}}}}}\n")
        }));
        assert_eq!(only_rule(&doubling), "heat-limit");
    }
    assert_eq!(only_rule("\0\u{1}\u{2}"), "invalid-yaml");
}

#[test]
fn what_only_octavia_and_trunks_refuse() {
    deployment(
        "
resources:
  web: {type: OS::Octavia::Listener, properties: {loadbalancer: lb, protocol: HTTP, protocol_port: 53}}
  dns: {type: OS::Octavia::Listener, properties: {loadbalancer: lb, protocol: UDP, protocol_port: 53}}
  more: {type: OS::Octavia::Listener, properties: {loadbalancer: lb, protocol: UDP, protocol_port: 53}} # <- several-holders
  pool:
    type: OS::Octavia::Pool
    properties: {listener: {get_resource: web}, protocol: TCP, lb_algorithm: SOURCE_IP} # <- refused-at-create
  ping:
    type: OS::Octavia::HealthMonitor
    properties: {pool: p, type: PING, delay: 9, timeout: 1, max_retries: 1, http_method: GET} # <- refused-at-create
  http:
    type: OS::Octavia::HealthMonitor
    properties: {pool: p, type: HTTP, delay: 9, timeout: 1, max_retries: 1, url_path: /} # <- several-holders
  trunk:
    type: OS::Neutron::Trunk
    properties:
      port: parent
      sub_ports:
        - {port: parent, segmentation_type: vlan, segmentation_id: 7} # <- several-holders
        - {port: child, segmentation_type: vlan, segmentation_id: 7} # <- several-holders
",
    );
}

#[test]
fn a_scaling_group_shares_what_is_outside_it() {
    deployment(
        "
resources:
  disk: {type: OS::Cinder::Volume, properties: {size: 1, image: i}}
  typed: {type: OS::Cinder::Volume, properties: {size: 1, volume_type: shared}}
  group:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 2
      max_size: 3
      resource:
        type: OS::Nova::Server
        properties:
          flavor: f
          block_device_mapping_v2:
            - {volume_id: {get_resource: disk}} # <- several-holders
            - {volume_id: {get_resource: typed}, boot_index: -1}
  chain: {type: OS::Heat::ResourceChain, properties: {resources: [link.yaml]}} # <- refused-at-create
--- link.yaml
resources: {}",
    );
}

#[test]
fn equal_members_of_a_group_are_different_things() {
    deployment(
        "
resources:
  ports:
    type: OS::Heat::ResourceGroup
    properties: {count: 2, resource_def: {type: OS::Neutron::Port, properties: {network: private}}}
  first:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public, port_id: {get_attr: [ports, refs, 0]}}
  second:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public, port_id: {get_attr: [ports, resource.1]}}
",
    );
}

#[test]
fn functions_that_cannot_give_what_is_meant() {
    deployment(
        "
parameters:
  size: {type: string, default: s, constraints: [{allowed_values: [s, l]}]}
  names: {type: json, default: {ab: x}}
  list: {type: comma_delimited_list, default: ''}
conditions:
  large: {equals: [{get_param: size}, xl]} # <- never-equal
  empty: {equals: ['', {get_param: list}]} # <- never-equal
  none: {equals: [[], {get_param: list}]}
outputs:
  a: {value: {repeat: {for_each: {'%k': [ab]}, template: {get_param: [names, '%k']}}}} # <- index-in-function
  b: {value: {yaql: {expression: $.data.ba, data: {get_param: names}}}} # <- function-arguments
  c: {value: {yaql: {expression: $.data.size(), data: {get_param: names}}}} # <- function-arguments
  d: {value: {yaql: {expression: '$.data.get(ba) and $.data.ba', data: {get_param: names}}}}
  e: {value: {str_replace: {template: ROLEGroup, params: {ROLE: x}}}}
",
    );
}

#[test]
fn parameter_defaults_replace_a_default_only_in_a_nested_template() {
    deployment(
        "
parameters:
  n: {type: number, default: 0, constraints: [{range: {min: 1}}]} # <- broken-constraint
resources:
  part: {type: part.yaml}
--- part.yaml
parameters:
  n: {type: number, default: 0, constraints: [{range: {min: 1}}]}
outputs:
  n: {value: {get_param: n}}
--- env.yaml
parameter_defaults: {n: 1}",
    );
}

#[test]
fn a_type_that_an_env_file_nearby_maps_is_no_error() {
    folder(
        "
resources:
  a: {type: OS::Nova::Servers} # <- not-checked
--- env-site.yaml
resource_registry: {OS::Nova::Servers: OS::Heat::None}",
    );
}
