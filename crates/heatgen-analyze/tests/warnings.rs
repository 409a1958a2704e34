//! Where each warning about user data, text and order starts and ends.
#![cfg(test)]

use heatgen_analyze::check::Example;

/// Each case is a text to put in the place of `$CASE`, and a part of the one title that it gets.
#[track_caller]
fn each(template: &str, cases: &[(&str, Option<&str>)]) {
    for (case, expected) in cases {
        let findings = Example::parse(&template.replace("$CASE", case)).findings();
        let titles = Vec::from_iter(findings.iter().map(|it| it.title()));
        let is_right = match (&titles[..], expected) {
            ([title], Some(expected)) => title.contains(expected),
            (titles, expected) => titles.is_empty() && expected.is_none(),
        };
        assert!(is_right, "{case}: {titles:?}");
    }
}

const CONFIGS: &str = r##"
resources:
  script: {type: OS::Heat::SoftwareConfig, properties: {config: "#!/bin/sh\ntrue"}}
  config: {type: OS::Heat::CloudConfig, properties: {cloud_config: {runcmd: [one], locale: C}}}
  inner: {type: OS::Heat::MultipartMime, properties: {parts: [{config: {get_resource: config}}]}}
"##;

#[test]
fn user_data_in_each_format() {
    let server = "  vm: {type: OS::Nova::Server, properties: {image: a, flavor: a, $CASE}}";
    each(
        &format!("{CONFIGS}{server}"),
        &[
            (r##"user_data: "#!/bin/sh\ntrue""##, None),
            (r##"user_data: "#ps1\necho a""##, None),
            (r##"user_data: "\n#!/bin/sh\ntrue""##, Some("cannot start")),
            (r##"user_data: "#!/bin/sh\r\ntrue""##, Some("carriage return")),
            (r##"user_data: "#cloud-config\nruncmd: [a]""##, Some("runs only scripts")),
            ("user_data: {get_attr: [config, config]}", Some("runs only scripts")),
            ("user_data: {get_resource: script}", Some("gets the id")),
            ("user_data: {get_attr: [script, config]}", None),
            ("user_data_format: RAW, user_data: {get_resource: inner}", None),
            ("user_data_format: RAW, user_data: hostname router1", None),
            (r#"user_data_format: RAW, user_data: '{"ignition": {}}'"#, None),
            ("user_data_format: SOFTWARE_CONFIG, user_data: yum update", Some("does not say")),
            (r##"user_data_format: RAW, user_data: "# cloud-config\na: b""##, Some("misspelt")),
            (r##"user_data_format: RAW, user_data: "\ufeff#!/bin/sh""##, Some("byte order mark")),
            (r##"user_data_format: RAW, user_data: "#cloud-config\na: b: c""##, Some("line 2")),
        ],
    );
}

#[test]
fn a_second_mime_part() {
    let rest = "  mime:
    type: OS::Heat::MultipartMime
    properties: {parts: [{config: {get_resource: config}}, {$CASE}]}
  vm:
    type: OS::Nova::Server
    properties: {image: a, flavor: a, user_data_format: RAW, user_data: {get_resource: mime}}";
    each(
        &format!("{CONFIGS}{rest}"),
        &[
            ("config: {get_resource: script}", None),
            ("config: {get_resource: script}, filename: setup.sh", Some("`text/setup`")),
            ("config: {get_resource: script}, filename: setup.sh, subtype: x-shellscript", None),
            ("config: {get_resource: script}, type: multipart", Some("Heat drops")),
            ("config: {get_resource: inner}", Some("does not unpack")),
            ("config: {get_resource: inner}, type: multipart", None),
            ("config: echo a", Some("does not say")),
            ("config: echo a, subtype: x-shellscript", Some("does not say")),
            ("config: 'runcmd: [two]', subtype: cloud-config", Some("`runcmd` replaces")),
            ("config: 'runcmd: [one, two]', subtype: cloud-config", None),
            ("config: '- a', subtype: cloud-config", Some("not a map")),
            (r#"config: "a: 1\na: 2", subtype: cloud-config"#, Some("`a` twice")),
            (r##"config: "#cloud-config\nruncmd: [two]""##, Some("`runcmd` replaces")),
            (r##"config: "#cloud-config\nruncmd: [two]\nmerge_how: list(append)""##, None),
            (r##"config: "#cloud-config\nlocale: POSIX""##, None),
            (r##"config: "#cloud-config\nwrite_files: [{permissions: 644}]""##, Some("decimal")),
            (r##"config: "#cloud-config\nwrite_files: [{permissions: 0644}]""##, None),
        ],
    );
}

#[test]
fn placeholders() {
    each(
        "
parameters:
  flag: {type: boolean, default: true}
outputs:
  flag: {value: {get_param: flag}}
  text: {value: {str_replace: {$CASE}}}",
        &[
            ("template: '$a ${a}', params: {$a: b}", Some("`${a}`")),
            ("template: 'a=$a; echo ${a}', params: {$a: b}", None),
            ("template: $a $flag, params: {$a: b}", Some("`$flag`")),
            ("template: $a $HOME, params: {$a: b}", None),
            (
                "template: $password $pasword1 $passwort, params: {$password: b}",
                Some("`$passwort`"),
            ),
            ("template: '%one% %two% +%Y%m%d', params: {'%one%': b}", Some("replaces `%two%`")),
            (
                "template: __one__ __two__ __main__, params: {__one__: b}",
                Some("replaces `__two__`"),
            ),
            ("template: $host_ip $host1, params: {$host: b}", None),
            ("template: host_ip=1; $host_ip, params: {$host: b}", Some("inside `$host_ip`")),
            ("template: username, params: {user: b}", Some("inside `username`")),
            ("template: enabled = $f, params: {$f: {get_param: flag}}", None),
            (
                r#"template: "A=$f\n[ $A = true ]", params: {$f: {get_param: flag}}"#,
                Some("a capital"),
            ),
            (r#"template: "A=$f\n[ $A = True ]", params: {$f: {get_param: flag}}"#, None),
            (r#"template: '{"a": $f}', params: {$f: {get_param: flag}}"#, Some("a capital")),
        ],
    );
}

#[test]
fn a_floating_ip_races_however_it_is_attached() {
    let race = Some("may be created before `uplink`");
    each(
        "
resources:
  net: {type: OS::Neutron::Net}
  subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: net}, cidr: 10.0.0.0/24}}
  uplink: {type: OS::Neutron::RouterInterface, properties: {router: a, subnet: {get_resource: subnet}}}
  port: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
  it: {$CASE}",
        &[
            ("type: OS::Neutron::FloatingIP, properties: {floating_network: a, port_id: {get_resource: port}}", None),
            ("type: OS::Neutron::FloatingIPAssociation, properties: {floatingip_id: a, port_id: {get_resource: port}}", race),
            ("type: OS::Nova::Server, properties: {image: a, flavor: a, networks: [{port: {get_resource: port}, floating_ip: a}]}", race),
            ("type: OS::Nova::Server, depends_on: uplink, properties: {image: a, flavor: a, networks: [{port: {get_resource: port}, floating_ip: a}]}", None),
            ("type: OS::Neutron::SecurityGroup, properties: {name: web}", Some("no server or port gets")),
        ],
    );
}

#[test]
fn a_long_list_of_choices_is_cut_short() {
    let rules =
        "resources: {it: {type: OS::Neutron::SecurityGroup, properties: {rules: [{$CASE}]}}}";
    each(
        rules,
        &[
            ("protocol: '112'", None),
            ("protocol: tpc", Some(r#"one of "tcp", "ah""#)),
            ("protocol: 256", Some("23 and 254 more")),
        ],
    );
}

#[test]
fn faults_that_the_lab_refuses_for_another_reason() {
    let subnet =
        "type: OS::Neutron::Subnet, properties: {network: a, ip_version: 6, cidr: 'fd00::/64',
        ipv6_ra_mode: slaac, ipv6_address_mode: dhcpv6-stateful}";
    let server = "type: OS::Nova::Server, properties: {image: a, flavor: a, security_groups: [web],
        networks: [{subnet: a, port_extra_properties: {port_security_enabled: false}}]}";
    each(
        "resources: {it: {$CASE}}",
        &[(subnet, Some("modes differ")), (server, Some("needs port security"))],
    );
}
