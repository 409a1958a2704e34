"""Tries the commands that talk to a cloud, and holds what they say against what the lab has."""

import json
import signal
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import cloud
from cloud import listing
from expect import holds, same
from flaky_proxy import FAULTS, flaky_proxy
from operator_shell import Operator
from progress import eventually
from project import Failure, Project
from stack import Stack

DEPLOY = "deploy --profile prod --stack {stack}"
DIFF = "diff --stack {stack} --profile prod"
RANGE = "198.19.128.0/24"
ADMINS = f"defaults: {{admins: [{RANGE}]}}"
FAILING = "metadata: {lab_signal: FAILURE}"

HAND_WRITTEN = """\
heat_template_version: queens
parameters:
  size: {type: number, default: 1}
  password: {type: string, hidden: true}
resources:
  texts:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def: {type: parts/text.yaml, properties: {salt: {get_param: password}}}
  mapped: {type: My::Text, properties: {salt: plain}}
"""
ITS_PART = """\
heat_template_version: queens
parameters:
  salt: {type: string}
resources:
  secret: {type: OS::Heat::RandomString, properties: {salt: {get_param: salt}}}
  note: {type: OS::Heat::Value, properties: {value: {get_file: ../note.txt}}}
"""


def begin(project: Project, stack: Stack, template: str, profile: str) -> Operator:
    operator = Operator(project, stack)
    operator.run(f"init --template {template} --os-cloud lab --admins {RANGE}", "chose")
    edit(operator, profile)
    return operator


def edit(operator: Operator, profile: str) -> None:
    operator.project.write("profiles/prod.yaml", profile)
    operator.project.heatgen("render", "--profile", "prod")


def openstack(operator: Operator, line: str) -> None:
    home = operator.project.folder
    command = ["openstack", "--os-cloud=lab", "stack", *line.split(), operator.stack.name]
    done = subprocess.run(command, cwd=home, env={"HOME": str(home)}, capture_output=True)
    if done.returncode:
        raise Failure(f"`openstack stack {line}` failed:\n{done.stderr.decode()}")


def test_life_cycle(project, stack):
    sized = "roles: {{managers: {{count: 1}}, workers: {{count: {}}}}}".format
    operator = begin(project, stack, "kubernetes", sized(0))
    operator.run(DEPLOY, "Nothing was changed", status=1)
    holds("with no terminal and no --yes there is no stack", same("stack", stack.exists(), False))
    operator.run(f"{DEPLOY} --yes", "is ready, with 2 servers")
    before, servers = stack.show(), operator.servers()
    operator.run(f"{DEPLOY} --yes", "No change")
    holds("a second deploy sends nothing", same("stack", stack.show(), before))

    project.write("profiles/prod.yaml", sized(1))
    operator.run(f"{DEPLOY} --yes", "out of date", status=1)
    edit(operator, sized(1))
    operator.run(f"{DEPLOY} --yes", "1 to create", "with 3 servers")
    grown = operator.servers()
    listed = json.loads(operator.run("inventory --stack {stack} --format json"))["servers"]
    holds(
        "a scale up keeps the others, and the inventory has them all",
        same("kept", {name: grown.get(name) for name in servers}, servers),
        same("inventory", {it["name"]: it["id"] for it in listed}, grown),
        same("bastions", [it["role"] for it in listed if it["bastion"]], ["bastion"]),
    )

    edit(operator, sized(0))
    operator.run(f"{DEPLOY} --yes", "--allow-destructive", status=1)
    # This operator has no ssh, and these servers never boot.
    operator.run(f"{DEPLOY} --yes --allow-destructive", "--no-drain", status=2)
    operator.run("destroy --stack {stack}", "3 Server", status=1)
    holds("what is refused deletes nothing", same("servers", operator.servers(), grown))
    operator.run(f"{DEPLOY} --yes --allow-destructive --no-drain", "with 2 servers")
    holds("a scale down keeps the others", same("servers", operator.servers(), servers))
    operator.run("destroy --stack {stack} --yes", "is deleted")
    holds("destroy leaves no stack", same("stack", stack.exists(), False))


def test_preflight(project, stack):
    operator = begin(project, stack, "kubernetes", "roles: {workers: {count: 3}}")
    operator.run("preflight --profile prod", "has what prod needs")
    workers = "{count: 3, flavor: m1.lagre}"
    edit(operator, f"image: debian-21\npublic_network: pubilc\nroles: {{workers: {workers}}}")
    admin, owner = stack.tenant.admin, stack.tenant.user.project_id
    admin.neutron.put(f"/quotas/{owner}", json={"quota": {"port": 3}})
    admin.nova.put(f"/os-quota-sets/{owner}", json={"quota_set": {"cores": 7}})
    operator.run(f"{DEPLOY} --yes", "`public`?", "`m1.large`?", "profiles/prod.yaml:1", status=1)
    told = json.loads(operator.run("preflight --profile prod --format json", status=1))
    names = [it["name"] for it in told["lacking"]]
    holds(
        "one run tells all, before anything is made",
        same("lacking", names, ["debian-21", "m1.lagre", "pubilc", "cores", "ports"]),
        same("unchecked", told["unchecked"], []),
        same("stack", stack.exists(), False),
    )
    admin.cinder.put(f"/os-quota-sets/{owner}", json={"quota_set": {"gigabytes": 5}})
    project.write("heatgen.yaml", "base: kubernetes\nroles: {workers: {volumes: 1}}\n" + ADMINS)
    edit(operator, "roles: {workers: {count: 1}}")
    operator.run("preflight --profile prod", "quota of volume gigabytes", status=1)


def test_with_the_client(project, stack):
    """The client and heatgen take turns on one stack, which has a secret."""
    small = "extends: kubeadm\nroles: {workers: {count: 0}}\n"
    operator = begin(project, stack, "lab", small + "boot: {ntp_servers: [192.0.2.1]}")
    tree = "-t heat-templates/top.yaml -e heat-templates/env/prod.yaml"
    project.write("key", stack.public_key)
    given = "--parameter-file cluster_public_key=../key --parameter admin_password=in-no-file"
    openstack(operator, f"create --wait {tree} {given}")
    operator.run(f"{DIFF} --fail-on any", "No change")
    servers = operator.servers()

    openstack(operator, "update --wait --existing --parameter ucp_flavor=m1.small")
    operator.run(f"{DIFF} --fail-on any", "m1.small", status=1)
    edit(operator, small)
    operator.run(f"{DEPLOY} --yes --no-drain", "is ready")
    shown = stack.tenant.user.heat.get(f"{stack.path()}/environment").json()["parameters"]
    holds(
        "deploy keeps the secret and the server, and forgets what the env file dropped",
        same("the password", shown.get("admin_password"), "******"),
        same("the NTP server", "192.0.2.1" in json.dumps(shown), False),
        same("servers", operator.servers(), servers),
    )
    operator.run(f"{DIFF} --fail-on any", "No change")
    openstack(operator, "update --wait --existing")
    openstack(operator, f"update --wait {tree} {given}")
    holds("the client still updates it", same("servers", operator.servers(), servers))


def test_hand_written(project, stack):
    operator = Operator(project, stack)
    project.write("app.yaml", HAND_WRITTEN)
    project.write("parts/text.yaml", ITS_PART)
    project.write("note.txt", "one: two\n")
    project.write("env.yaml", "resource_registry: {My::Text: parts/text.yaml}")
    openstack(operator, "create --wait -t app.yaml -e env.yaml --parameter password=hush")
    diff = "diff --stack {stack} -t app.yaml -e env.yaml --fail-on any"
    operator.run(diff, "No change")
    openstack(operator, "update --wait --existing --parameter size=2")
    operator.run(diff, "texts[1]", "size: was 2, now 1", status=1)
    stack.mark_unhealthy("mapped")
    operator.run(f"{diff} --parameter size=2", "mapped", "marked unhealthy", status=1)


def retry(operator: Operator, profile: str, node: str) -> None:
    """`profile` has `%s` among the keys of the role that is to fail."""
    edit(operator, profile % FAILING)
    failed = f"{node}-{operator.stack.name} failed in step stand_in"
    operator.run(f"{DEPLOY} --yes", failed, "--allow-destructive", status=1)
    before = operator.servers()
    edit(operator, profile % "")
    operator.run(f"{DEPLOY} --yes", "it failed to boot", status=1)
    operator.run(f"{DEPLOY} --yes --allow-destructive", "is ready")
    after = operator.servers()
    new = [name for name in before if after[name] != before[name]]
    holds("the failed node alone is new", same("new", new, [f"{node}-{operator.stack.name}"]))


def test_failed_first_node(project, stack):
    operator = begin(project, stack, "lab", "extends: kubeadm")
    retry(operator, "extends: kubeadm\nroles: {workers: {count: 0}, ucp: {%s}}", "ucp")
    retry(operator, "extends: kubeadm\nroles: {workers: {count: 1, %s}}", "workers-0")


def test_failed_manager(project, stack):
    # A real worker would wait for the manager, but these report at once that they have joined.
    profile = "roles: {workers: {count: 0}, managers: {count: 1, %s}}"
    retry(begin(project, stack, "kubernetes", profile % ""), profile, "managers-0")


def test_on_a_terminal(project, stack):
    operator = begin(project, stack, "servers", f"roles: {{apps: {{count: 1, {FAILING}}}}}")
    operator.variables = {"TERM": "xterm"}
    operator.run_on_terminal(DEPLOY, "n\n", "Nothing was changed", status=1)
    shown = ("00:00:01", "1 failed", "Try again", "1 to replace")
    operator.run_on_terminal(DEPLOY, "y\ny\ny\nn\n", *shown, status=1)
    operator.run_on_terminal("destroy --stack {stack}", "yes\n", "is deleted")


def test_flaky_network(project, stack):
    operator = begin(project, stack, "servers", "roles: {apps: {count: 1}}")
    with flaky_proxy() as proxy:
        operator.variables = {"HTTP_PROXY": proxy.url}
        operator.run(f"{DEPLOY} --yes", "with 2 servers")
        edit(operator, "roles: {apps: {count: 2}}")
        operator.run(f"{DEPLOY} --yes", "with 3 servers")
        holds("the stack is right", same("status", stack.show()["stack_status"], "UPDATE_COMPLETE"))
        operator.run("destroy --stack {stack} --yes", "is deleted")
    print(dict(proxy.faults))
    holds(
        "Heat got each change once, through every kind of fault",
        same("changes", +proxy.changes, {"POST": 1, "PUT": 1, "DELETE": 1}),
        same("faults not met", set(FAULTS) - set(proxy.faults), set()),
    )


def test_killed(project, stack):
    operator = begin(project, stack, "servers", "roles: {apps: {count: 2}}")
    first = operator.start(f"{DEPLOY} --yes")
    eventually(lambda: holds("the stack is begun", same("stack", stack.exists(), True)), 120)
    first.kill()
    first.communicate()
    second = operator.start(f"{DEPLOY} --yes")
    assert second.stderr
    begun = [second.stderr.readline() for _ in range(2)]
    second.send_signal(signal.SIGINT)
    said = "".join(begun) + second.communicate()[1]
    holds("Ctrl-C stops only the watching", same(said, "Heat has not" in said, True))
    operator.run(f"{DEPLOY} --yes", "watching that first", "No change")
    holds(
        "there is one stack, made once",
        same("status", stack.show()["stack_status"], "CREATE_COMPLETE"),
        same("servers", len(stack.tenant.inventory().servers), 3),
    )
    edit(operator, "roles: {apps: {count: 3, metadata: {lab_signal: none}}}")
    stuck = operator.start(f"{DEPLOY} --yes")
    eventually(lambda: holds("an update hangs", same("servers", len(operator.servers()), 4)), 120)
    operator.run("destroy --stack {stack} --yes", "is deleted")
    said = stuck.communicate()[1]
    holds("the deploy that watched it fails", same(said, stuck.returncode, 1))


def test_logins(project, stack):
    operator, user = Operator(project, stack), stack.tenant.user
    wanted = {"application_credential": {"name": "deployer"}}
    (owner,) = listing(stack.tenant.admin.keystone, "/users", name=user.name)
    made = user.keystone.post(f"/users/{owner['id']}/application_credentials", json=wanted)
    credential = made.json()["application_credential"]
    login = stack.tenant.environment() | {"OS_CLOUD": ""}
    with untrusted_server(project.folder) as url:
        mistakes = {
            "Keystone answers 401": {"OS_PASSWORD": "wrong"},
            "did you mean `lab`?": {"OS_CLOUD": "lba"},
            "OS_CACERT": {"OS_AUTH_URL": url},
            # Once it is trusted, the server gets as far as to say that it is no Keystone.
            "answers 501": {"OS_AUTH_URL": url, "OS_CACERT": "server.pem"},
        }
        for message, variables in mistakes.items():
            operator.variables = login | variables
            operator.run("inventory --stack any", message, status=2)
    operator.variables = login | {"OS_AUTH_URL": url}
    operator.run("inventory --stack any", "cannot reach Keystone", "refused", status=2)
    operator.variables = {
        "OS_CLOUD": "",
        "OS_AUTH_URL": cloud.url("keystone"),
        "OS_INTERFACE": "internal",
        "OS_REGION_NAME": "RegionOne",
        "OS_APPLICATION_CREDENTIAL_ID": credential["id"],
        "OS_APPLICATION_CREDENTIAL_SECRET": credential["secret"],
    }
    operator.run("init --os-cloud", "chose")


@contextmanager
def untrusted_server(folder: Path) -> Iterator[str]:
    """Yields its URL."""
    pem = folder / "server.pem"
    issue = ["openssl", "req", "-x509", "-noenc", "-subj", "/CN=x", "-out", pem, "-keyout", pem]
    issue += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:false"]
    subprocess.run(list(map(str, issue)), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}/v3"
        finally:
            server.shutdown()
