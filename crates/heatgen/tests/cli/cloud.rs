//! The commands that talk to a cloud, against a stand-in for what the lab cannot be made to do.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::support::{EVERY_COMMAND, Run, Sandbox};

const PASSWORD: &str = "hunter2-hunter2";

/// Given a request as `METHOD PATH` and how often that has come before, overrules the usual answer.
type Quirk = fn(&str, usize) -> Option<(u16, Value)>;

struct StandIn {
    url: String,
    /// Each with its body.
    requests: Arc<Mutex<Vec<(String, String)>>>,
    sandbox: Sandbox,
}

impl StandIn {
    fn new(quirk: Quirk) -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}", server.server_addr());
        let requests = Arc::new(Mutex::new(Vec::<(String, String)>::new()));
        let (own_url, log) = (url.clone(), Arc::clone(&requests));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let line = format!("{} {}", request.method(), request.url().trim_end_matches('?'));
                let mut log = log.lock().unwrap();
                let earlier = log.iter().filter(|(it, _)| *it == line).count();
                let (status, body) =
                    quirk(&line, earlier).unwrap_or_else(|| usual(&line, &own_url));
                log.push((line, std::io::read_to_string(request.as_reader()).unwrap()));
                let token: Header = "X-Subject-Token: a-token".parse().unwrap();
                let mut response = Response::from_string(body.to_string()).with_header(token);
                if let (302, Some(place)) = (status, body.as_str()) {
                    let place = own_url.replace("127.0.0.1", place) + "/elsewhere";
                    response.add_header(format!("Location: {place}").parse::<Header>().unwrap());
                }
                request.respond(response.with_status_code(status)).unwrap();
            }
        });
        let auth = format!("auth_url: {url}/v3, username: me, project_name: mine");
        let sandbox = Sandbox::with(&[
            (
                "clouds.yaml",
                &format!("clouds: {{mine: {{auth: {{{auth}}}, interface: internal}}}}"),
            ),
            ("secure.yaml", &format!("clouds: {{mine: {{auth: {{password: {PASSWORD}}}}}}}")),
        ]);
        Self { url, requests, sandbox }
    }

    fn with_project(quirk: Quirk) -> Self {
        let cloud = Self::new(quirk);
        cloud.sandbox.run("init --template kubernetes").succeeds();
        cloud
    }

    fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Run {
        let mut command = self.sandbox.command();
        command.env_clear().env("HOME", self.sandbox.path("")).envs(variables.iter().copied());
        let run = Run::from(command.args(line.split_whitespace()).output().unwrap());
        assert!(
            !run.to_string().contains(PASSWORD) && !run.to_string().contains("a-token"),
            "{run}"
        );
        run
    }

    fn run(&self, line: &str) -> Run {
        self.run_with(line, &[("OS_CLOUD", "mine")])
    }

    fn bodies_of(&self, line: &str) -> Vec<String> {
        let requests = self.requests.lock().unwrap();
        requests.iter().filter(|(it, _)| it == line).map(|(_, body)| body.clone()).collect()
    }
}

const LOGIN: &str = "POST /v3/auth/tokens";

fn usual(line: &str, url: &str) -> (u16, Value) {
    let service = |kind: &str| {
        let endpoint = |interface, url| json!({"id": "e", "interface": interface, "url": url});
        let endpoints = [
            endpoint("public", format!("{url}/{kind}")),
            endpoint("internal", format!("{url}/in/{kind}")),
        ];
        json!({"type": kind, "name": kind, "endpoints": endpoints})
    };
    let flavor = |name, vcpus, ram| json!({"id": name, "name": name, "vcpus": vcpus, "ram": ram, "disk": 20});
    let image = |name| json!({"id": name, "name": name, "status": "active"});
    let body = match line.replace("/in/", "/").as_str() {
        "GET /v3" | "GET /v3/" => {
            let links = [json!({"rel": "self", "href": format!("{url}/v3/")})];
            json!({"version": {"id": "v3.14", "status": "stable", "links": links}})
        }
        LOGIN => json!({"token": {
            "expires_at": "2999-01-01T00:00:00Z",
            "user": {"id": "u", "name": "me"},
            "project": {"id": "p", "name": "mine"},
            "catalog": (["orchestration", "compute", "network", "image"].map(service)),
        }}),
        "GET /image/v2/images?limit=1000" => {
            json!({"images": [image("cirros")], "next": "/v2/images?marker=1"})
        }
        "GET /image/v2/images?marker=1" => json!({"images": [image("debian-12")]}),
        "GET /compute/flavors/detail" => json!({
            "flavors": [flavor("m1.small", 1, 1024)],
            "flavors_links": [{"rel": "next", "href": "http://behind.invalid/flavors/detail?marker=1"}],
        }),
        "GET /compute/flavors/detail?marker=1" => json!({"flavors": [flavor("m1.large", 2, 4096)]}),
        "GET /compute/limits" => {
            json!({"limits": {"absolute": {"maxTotalCores": 20, "totalCoresUsed": 0}}})
        }
        it if it.starts_with("GET /network/v2.0/networks") => {
            json!({"networks": [{"id": "n", "name": "public", "router:external": true}]})
        }
        it if it.starts_with("GET /orchestration/stacks") => json!({"stacks": []}),
        _ => return (403, json!({"error": {"message": "policy forbids it"}})),
    };
    (200, body)
}

#[test]
fn every_page_is_read_and_what_policy_hides_is_said_and_passed_over() {
    let cloud = StandIn::with_project(|_, _| None);
    let run = cloud.run("preflight -p prod").succeeds();
    assert!(run.stderr.contains("cannot check Neutron's quota: Neutron answers 403"), "{run}");
    assert_eq!(cloud.bodies_of("GET /in/compute/limits").len(), 1);
    assert!(cloud.bodies_of(LOGIN)[0].contains(r#""domain":{"id":"default"}"#));
}

#[test]
fn cores_in_use_a_small_manager_and_a_missing_service_are_told_in_one_run() {
    let cloud = StandIn::with_project(|line, _| {
        let limits = json!({"limits": {"absolute": {"maxTotalCores": 20, "totalCoresUsed": 11}}});
        line.ends_with("/limits").then_some((200, limits))
    });
    let roles =
        "roles:\n  managers: {count: 3, flavor: m1.small}\n  workers: {count: 3, volumes: 1}\n";
    cloud.sandbox.write("profiles/prod.yaml", roles);
    cloud.sandbox.write(
        "heatgen.yaml",
        cloud.sandbox.read("heatgen.yaml").replace("  workers:\n", "  workers:\n    volumes: 1\n"),
    );
    insta::assert_snapshot!(cloud.run("preflight -p prod").exits(1));
}

#[test]
fn an_expired_token_and_a_busy_service_are_sat_out() {
    let cloud = StandIn::with_project(|line, earlier| match (line, earlier) {
        ("GET /in/compute/limits", 0) => Some((401, Value::Null)),
        (LOGIN, 1) | ("GET /in/compute/flavors/detail", 0 | 1) => Some((503, Value::Null)),
        _ => None,
    });
    cloud.run("preflight -p prod").succeeds();
    assert_eq!(cloud.bodies_of(LOGIN).len(), 3);
}

#[test]
fn a_wrong_password_is_tried_once_and_never_shown() {
    let cloud = StandIn::new(|line, _| {
        let refusal = json!({"error": {"code": 401, "message": format!("{PASSWORD} is wrong")}});
        (line == LOGIN).then_some((401, refusal))
    });
    let run = cloud.run("inventory --stack prod").exits(2);
    assert!(
        run.stderr.starts_with("error: Keystone answers 401 Unauthorized: ****** is wrong"),
        "{run}"
    );
    assert_eq!(cloud.bodies_of(LOGIN).len(), 1);
}

#[test]
fn each_way_to_miss_a_cloud_has_its_message() {
    let cloud = StandIn::new(|_, _| None);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let (closed, open) = (format!("http://{closed}/v3"), format!("{}/v3", cloud.url));
    cloud.sandbox.write("broken.yaml", format!("clouds: {{mine: {{auth: {{password: {PASSWORD}"));
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[], "no cloud is named"),
        (&[("OS_CLOUD", "mien")], "did you mean `mine`?"),
        (&[("OS_CLOUD", "mine"), ("OS_CLIENT_CONFIG_FILE", "broken.yaml")], "broken.yaml"),
        (&[("OS_CLOUD", "mine"), ("OS_CACERT", "gone.pem")], "gone.pem"),
        (
            &[("OS_CLOUD", "mine"), ("OS_REGION_NAME", "mars")],
            "no Heat with the interface `internal` in the region `mars`",
        ),
        (&[("OS_AUTH_URL", &closed)], "cannot reach Keystone at http://127.0.0.1"),
        (&[("OS_AUTH_URL", &open), ("OS_USERNAME", "me")], "cannot log in"),
        (&[("OS_CLOUD", "mine")], "this project has no stack `prod`"),
    ];
    for (variables, message) in cases {
        let run = cloud.run_with("destroy --stack prod --yes", variables).exits(2);
        assert!(run.stderr.contains(message) && !run.stderr.contains("\nerror"), "{run}");
    }
}

#[test]
fn an_application_credential_in_the_variables_logs_in() {
    let cloud = StandIn::new(|_, _| None);
    let variables = [
        ("OS_AUTH_URL", &*format!("{}/v3", cloud.url)),
        ("OS_APPLICATION_CREDENTIAL_ID", "abc"),
        ("OS_APPLICATION_CREDENTIAL_SECRET", PASSWORD),
    ];
    cloud.run_with("init --template kubernetes --os-cloud", &variables).succeeds();
    assert!(cloud.bodies_of(LOGIN)[0].contains(r#""methods":["application_credential"]"#));
    assert_eq!(cloud.sandbox.yaml("heatgen.yaml")["roles"]["bastion"]["flavor"], "m1.small");
}

#[test]
fn the_other_commands_and_a_wrong_deploy_ask_no_cloud() {
    let cloud = StandIn::new(|_, _| None);
    EVERY_COMMAND.iter().for_each(|line| drop(cloud.run(line)));
    let run = cloud.run("deploy -p lab --yes").exits(1);
    assert!(run.stderr.contains("heatgen render --profile lab"), "{run}");
    cloud.run("render -p lab").succeeds();
    assert!(cloud.run("deploy -p lab --yes").exits(1).stderr.contains("`admins` names nobody"));
    cloud.run("render -p lab --set admins=192.0.2.1").succeeds();
    let run = cloud.run("deploy -p lab --parameter admin_pasword=x --parameter image=y").exits(2);
    assert!(
        run.stderr.contains("did you mean `admin_password`?")
            && run.stderr.contains("`image` is no"),
        "{run}"
    );
    assert_eq!(*cloud.requests.lock().unwrap(), []);
}

#[test]
fn a_token_alone_logs_in() {
    let cloud = StandIn::new(|_, _| None);
    let url = format!("{}/v3", cloud.url);
    let variables = [("OS_AUTH_URL", &*url), ("OS_TOKEN", PASSWORD), ("OS_PROJECT_ID", "p")];
    let run = cloud.run_with("init --verbose --os-cloud", &variables).succeeds();
    assert!(run.stderr.contains("/compute/flavors/detail?: 200 OK"), "{run}");
    assert!(cloud.bodies_of(LOGIN)[0].contains(r#""methods":["token"]"#));
}

#[test]
fn a_token_follows_no_redirect_to_another_origin() {
    let cloud = StandIn::new(|line, _| line.contains("/stacks").then(|| (302, "localhost".into())));
    let run = cloud.run("inventory prod").exits(2);
    assert!(run.stderr.contains("it redirects to http://localhost"), "{run}");
    assert!(cloud.bodies_of("GET /elsewhere").is_empty());
}

#[test]
fn preflight_knows_unregistered_limits_full_groups_twin_images_and_example_addresses() {
    let cloud = StandIn::with_project(|line, _| {
        let image = |status| json!({"id": status, "name": "debian-12", "status": status});
        let limits = json!({"maxTotalCores": 0, "maxServerGroupMembers": 2});
        match line {
            "GET /in/compute/limits" => Some(json!({"limits": {"absolute": limits}})),
            _ if line.contains("/images") => {
                Some(json!({"images": (["active", "queued"].map(image))}))
            }
            _ => None,
        }
        .map(|body| (200, body))
    });
    cloud.sandbox.write("profiles/prod.yaml", "admins: [203.0.113.0/24]");
    let told: Value =
        serde_json::from_str(&cloud.run("preflight prod -f json").exits(1).stdout).unwrap();
    let names = Vec::from_iter(told["lacking"].as_array().unwrap().iter().map(|it| &it["name"]));
    assert_eq!(names, ["debian-12", "server_group_members", "admins"]);
    assert!(told["unchecked"].to_string().contains("the quota of cores"), "{told}");
}

#[test]
fn no_message_repeats_a_secret() {
    let cloud = StandIn::with_project(|_, _| None);
    cloud.run("render prod --set admins=10.0.0.1").succeeds();
    let key = format!(
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{PASSWORD}\n-----END OPENSSH PRIVATE KEY-----"
    );
    cloud.sandbox.write("id", key);
    let tree = "-t heat-templates/top.yaml -e heat-templates/env/prod.yaml";
    for command in
        ["deploy prod", "diff prod prod", &format!("check {tree}"), &format!("bundle {tree}")]
    {
        for given in [
            format!("--parameter db_password:{PASSWORD}"),
            format!("--parameter db_password:{PASSWORD}=="),
            format!("--parameter db_password {PASSWORD}"),
            format!("--parameter-file db_password={PASSWORD}"),
            "--parameter-file cluster_public_key=id".to_owned(),
        ] {
            let run = cloud.run(&format!("{command} {given}"));
            assert!(run.to_string().contains("error"), "{command} {given}: {run}");
        }
    }
}

#[test]
fn what_an_old_heat_gives_back_in_clear_is_masked() {
    let cloud = StandIn::new(|line, _| {
        let stack = json!({"id": "1", "stack_name": "app", "stack_status": "CREATE_COMPLETE"});
        let parameters = json!({"password": {"type": "string", "hidden": true, "default": ""}});
        let body = match line.strip_prefix("GET /in/orchestration/stacks")? {
            "?name=app" => json!({"stacks": [stack]}),
            "/app/1/template" => {
                json!({"heat_template_version": "queens", "parameters": parameters})
            }
            "/app/1/environment" => json!({"parameters": {"password": PASSWORD}}),
            "/app/1/files" => json!({}),
            _ => json!({"resources": []}),
        };
        Some((200, body))
    });
    cloud.sandbox.write(
        "app.yaml",
        "heat_template_version: queens\nparameters: {password: {type: string, default: open}}",
    );
    cloud.run("diff --stack app -t app.yaml").succeeds();
    cloud.sandbox.run("init --admins 10.0.0.1").succeeds();
    cloud.run("diff --stack app --profile lab").succeeds();
}

#[test]
fn clouds_yaml_reads_the_same_however_it_was_saved() {
    let cloud = StandIn::new(|_, _| None);
    let auth = format!("    AUTH:\r\n      auth-url: {}/v3\r\n      username: 007\r\n", cloud.url);
    let rest = "      project_id: 0123\r\n      password: 1e3\r\n\r\n";
    cloud.sandbox.write("clouds.yaml", format!("\u{feff}clouds:\r\n  mine:\r\n{auth}{rest}"));
    cloud.sandbox.write("secure.yaml", "");
    cloud.run("inventory prod").exits(2);
    let login = &cloud.bodies_of(LOGIN)[0];
    assert!([r#""007""#, r#""0123""#, r#""1e3""#].iter().all(|it| login.contains(it)), "{login}");
}
