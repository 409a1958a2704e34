//! The keys of kubeadm, and those that an ordinary cloud needs.

use serde_json::{Value, json};

use crate::{Outcome, messages, render};

const CERTIFICATE: &str = include_str!("certificate.pem");
const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n";

/// A profile of `text` over the built-in `kubeadm`.
fn kubeadm(text: &str) -> Outcome {
    let files = [
        ("lab", &*format!("extends: kubeadm\n{text}")),
        ("manifests/shop.yaml", &format!("\u{feff}{}", NAMESPACE.trim().replace('\n', "\r\n"))),
        ("manifests/notes.txt", "to do"),
    ];
    render("lab", &files)
}

#[track_caller]
fn quiet(text: &str) -> Value {
    let outcome = kubeadm(text);
    assert_eq!(outcome.messages, "");
    outcome.parameters.unwrap()
}

fn certificates(text: &str) -> String {
    format!("ca_certificates: |\n  {}", text.replace('\n', "\n  "))
}

#[test]
fn each_value_gets_its_one_right_spelling() {
    let values = quiet(
        "kubernetes: {version: V1.33.0, image_repository: Registry.Example.org:5000/k8s/}\n\
         proxy: {url: 'HTTP://Proxy.example.org:3128/', no_proxy: '*.Example.org, 10.0.0.0/8'}\n\
         roles: {workers: {taints: ['example.org/gpu=a100:noschedule', 'spot=:NoExecute']}}\n\
         boot: {signal: Login, timeout: 7200}\n",
    );
    assert_eq!(values["kubernetes.version"], "1.33.0");
    assert_eq!(values["kubernetes.image_repository"], "registry.example.org:5000/k8s");
    assert_eq!(values["proxy.url"], "http://proxy.example.org:3128");
    assert_eq!(values["proxy.no_proxy"], json!([".example.org", "10.0.0.0/8"]));
    let taints = json!(["example.org/gpu=a100:NoSchedule", "spot:NoExecute"]);
    assert_eq!(values["roles.workers.taints"], taints);
    assert_eq!(values["boot.signal"], "HEAT_SIGNAL");
    assert_eq!([&values["availability_zone"], &values["kubectl_version"]], ["", ""]);
}

#[test]
fn a_dotted_parameter_can_be_set_by_its_name() {
    assert_eq!(quiet("parameters: {proxy.url: 'http://p:1'}")["proxy.url"], "http://p:1");
}

#[test]
fn a_bundle_keeps_only_its_certificates() {
    let bundle = format!("# Root\n{CERTIFICATE}\nsubject=CN = test\n{CERTIFICATE}");
    let values = quiet(&certificates(&bundle).replace('\n', "\r\n"));
    assert_eq!(values["boot.ca_certificates"], CERTIFICATE.repeat(2));
}

#[test]
fn manifests_keep_their_order_and_a_file_travels_as_its_text() {
    let url = "https://example.org/a,b.yaml#sha256=";
    let values = quiet(&format!(
        "kubernetes: {{cni: none, manifests: ['{url}{}', manifests\\shop.yaml]}}",
        "AB".repeat(32)
    ));
    let expected =
        [format!("{url}{}", "ab".repeat(32)), format!("# manifests/shop.yaml\n{NAMESPACE}")];
    assert_eq!(values["kubernetes.manifests"], json!(expected));
}

#[test]
fn an_image_is_known_for_cgroup_v1_only_by_whole_words() {
    let warns = |image: &str| kubeadm(&format!("image: '{image}'")).messages.contains("cgroup v2");
    let old = ["Ubuntu 20.04 LTS", "ubuntu2004", "Ubuntu-Server-18.04", "focal-amd64", "debian10"];
    let new = ["ubuntu-22.04-20040101", "debian-12-20.04", "confocal", "debian-100", "noble-1804"];
    assert_eq!((old.map(warns), new.map(warns)), ([true; 5], [false; 5]));
}

#[test]
fn only_a_k0s_that_needs_cgroup_v2_is_warned_of() {
    let warns = |version: &str| {
        let request = format!("mstr1 kubernetes.installer=k0s k0s.version={version}");
        render(&request, &[]).messages.contains("cgroup v2")
    };
    assert_eq!(["v1.34.2+k0s.0", "v1.35.0+k0s.0", ""].map(warns), [false, true, true]);
}

#[test]
fn a_pod_range_that_just_fits_is_accepted() {
    quiet("kubernetes: {pod_cidr: 172.20.0.0/17}");
    quiet("kubernetes: {pod_cidr: 172.20.0.0/22, cni: none, manifests: manifests/shop.yaml}");
}

fn with_manifest(text: &str) -> Outcome {
    let profile = "extends: kubeadm\nkubernetes: {manifests: [manifests/app.yaml]}";
    render("lab", &[("lab", profile), ("manifests/app.yaml", text)])
}

#[test]
fn a_secret_is_refused_in_every_form_and_never_quoted() {
    let secret = "apiVersion: v1\nkind: Secret\nstringData: {password: hunter2}\n";
    let json = r#"{"apiVersion": "v1", "kind": "Secret", "data": {"password": "hunter2"}}"#;
    for (text, line) in [
        (secret.to_owned(), 2),
        (format!("\u{feff}{}", secret.replace('\n', "\r\n")), 2),
        (format!("{NAMESPACE}---\n\n---\n{}", secret.replace("Secret", "'Secret'")), 8),
        (json.to_owned(), 1),
        (format!("apiVersion: v1\nkind: List\nitems:\n- {json}\n"), 4),
        ("{apiVersion: v1, kind: SecretList, items: [{data: {password: hunter2}}]}".to_owned(), 1),
        ("apiVersion: v1\n<<: {kind: Secret, data: {password: hunter2}}\n".to_owned(), 2),
    ] {
        let Outcome { messages, parameters, .. } = with_manifest(&text);
        assert!(messages.contains(&format!("its Secret at line {line} ")), "{text}\n{messages}");
        assert!(parameters.is_none() && !messages.contains("hunter2"), "{messages}");
    }
    let inline = kubeadm(&format!("kubernetes: {{manifests: [{}]}}", json!(secret))).messages;
    assert!(inline.contains("manifest number 1: its Secret at line 2"), "{inline}");
}

#[test]
fn what_kubectl_takes_and_holds_no_secret_is_accepted() {
    for rest in [
        "kind: Secret\ntype: kubernetes.io/service-account-token\ndata: {}",
        "kind: Gateway\nspec: {certificateRefs: [{kind: Secret, name: tls}]}",
        "kind: Matcher\nenum:\n- =\na: &same 1\n---\nb: &same 2\nc: *same",
    ] {
        assert_eq!(with_manifest(&format!("apiVersion: v1\n{rest}")).messages, "");
    }
}

messages! { false, with_manifest:
    manifest_that_is_not_yaml: "apiVersion: v1\nkind: ConfigMap\ndata: {password: [hunter2}\n",
}

messages! { false, kubeadm:
    wrong_kubeadm_words: "kubernetes:\n  version: 1.30.9\n  image_repository: https://example.org\n  cni: calico\n",
    wrong_proxy: "proxy:\n  url: proxy.example.org:3128\n  no_proxy: [a b]\n",
    proxy_with_a_login: "proxy: {url: 'http://me:hunter2@proxy:3128'}",
    wrong_taints: "roles:\n  workers: {taints: [gpu]}\n  cmps: {taints: ['a b:NoSchedule']}\n  \
                   gtws: {taints: ['a=1:NoSchedule', 'a=2:NoSchedule']}\n",
    taints_outside_kubernetes: "roles: {frrs: {taints: ['a:NoSchedule']}}",
    manifest_outside_the_project: "kubernetes: {manifests: [../secret.yaml]}",
    manifest_over_plain_http: "kubernetes: {manifests: ['http://example.org/a.yaml']}",
    manifest_without_a_checksum: "kubernetes: {manifests: ['https://example.org/cilium.yaml']}",
    manifest_with_a_short_checksum: "kubernetes: {manifests: ['https://example.org/a.yaml#sha256=abc']}",
    manifests_that_cannot_be_used: "kubernetes: {manifests: [manifests/gone.yaml, manifests/notes.txt]}",
    pod_range_too_small_for_routes: "kubernetes: {pod_cidr: 172.20.0.0/18}",
    control_network_too_large_for_routes: "networks: {control: {cidr: 172.16.0.0/16}}",
    pod_range_too_small_for_k0s: "kubernetes: {installer: k0s, pod_cidr: 172.20.0.0/23}",
    certificate_by_its_path: "ca_certificates: /etc/ssl/ca.pem",
    certificate_without_a_line: &certificates(&CERTIFICATE.replace(CERTIFICATE.lines().nth(3).unwrap(), "")),
    certificate_without_its_end: &certificates(&CERTIFICATE[..200]),
    certificate_with_its_key: &certificates("-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n"),
}

messages! { true, kubeadm:
    image_with_cgroup_v1: "image: ubuntu-20.04",
    no_pod_network: "kubernetes: {cni: none}",
    timeout_beyond_the_token: "boot: {timeout: 7200}",
    no_proxy_without_a_proxy: "proxy: {no_proxy: .example.org}",
    kubeadm_key_with_k0s: "kubernetes: {installer: k0s, version: 1.33.0}",
}
