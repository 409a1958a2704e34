"""One sandboxed node: running its boot script, and looking at what that has done."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from node_image import SCRIPT, write_image
from outside_world import LOGIN_TOKEN, World
from server_spec import Port, Server

ENVIRONMENT = {"PATH": "/stand-ins/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"}
NAMESPACES = ["--mount", "--net", "--uts", "--ipc", "--pid"]
PATIENCE = 180


class Node:
    def __init__(self, server: Server, disk: Path, world: World) -> None:
        self.server, self.disk, self.world = server, disk, world
        self.name, self.values = server.name, server.values
        # The names run against the order of the ports, so that only a MAC finds the right NIC.
        self.nics = {f"ens{12 - index}": port for index, port in enumerate(server.ports)}
        self.log = ""
        if key := self.values.get("signal.key"):
            world.deployments[key] = [{"server_id": server.instance_id}]
        write_image(disk / "root", server, self.nics, world.certificate)

    def power_on(self, judges: Path, cluster: Path) -> int:
        """Makes the node's namespaces, and returns the process that holds them."""
        script = Path(__file__).with_name("power-on.sh")
        self.machine = subprocess.Popen(
            ["unshare", *NAMESPACES, "--kill-child", script, self.disk, judges, cluster, self.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.machine.stdout and self.machine.stdout.readline() == b"ready\n"
        self.pid = int(
            Path(f"/proc/{self.machine.pid}/task/{self.machine.pid}/children").read_text()
        )
        # Like Ubuntu 18.04, the image has no jq.
        self.run("[ -e /usr/lib/jq ] || { cp /usr/bin/jq /usr/lib/ && rm /usr/bin/jq; }")
        return self.pid

    def power_off(self) -> None:
        self.machine.communicate()

    def start_network(self) -> None:
        self.run("/usr/sbin/ip link set lo up && netplan generate")
        self.run("systemctl restart systemd-networkd")
        gateways = sum(bool(port.gateway) for port in self.nics.values())
        control = next(iter(self.nics))
        if gateways:
            wait_for(lambda: control in self.run("/usr/sbin/ip route show default"))
        self.path("/var/log/calls").write_text("")

    def start_enabled_units(self) -> None:
        for unit in self.read("/etc/systemd/enabled").split():
            if not unit.endswith(".timer"):
                self.run(f"systemctl start {unit}")

    def enter(self, *command: str) -> list[str]:
        return ["/usr/bin/nsenter", "--target", str(self.pid), *NAMESPACES, *command]

    def run(self, command: str) -> str:
        """Runs a shell command on the node, which must succeed."""
        done = subprocess.run(
            self.enter("bash", "-c", command),
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return done.stdout

    def run_script(self) -> dict[str, Any]:
        """Returns the one signal that the script must send, and holds it to every rule."""
        with (self.disk / "output").open("w+") as output:
            status = subprocess.call(
                self.enter(SCRIPT),
                env=ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=PATIENCE,
            )
            output.seek(0)
            self.log = output.read()
        print(f"--- {self.name}\n{self.log}")
        if "signal.key" in self.values:
            user = json.loads(self.values["signal.user"])
            url = user["alarm_url"].replace("/wait_handle/", "/ready/")
            [signal] = (s for s in self.world.signals if url.endswith(s.url))
            self.world.signals.remove(signal)
            status_word = "FAILURE" if "failure" in signal.body else "SUCCESS"
            signal.body.update(status=status_word, reason=signal.body.get("failure"))
            credential = user["password"]
        elif self.values["signal"]:
            [signal] = (s for s in self.world.signals if self.values["signal"].endswith(s.url))
            assert f"'X-Auth-Token: {signal.token}'" in self.values["signal"]
            credential = signal.token
        else:
            user = json.loads(self.values["signal.user"])
            [signal] = (s for s in self.world.signals if user["alarm_url"].endswith(s.url))
            assert signal.token == f"{LOGIN_TOKEN}-{len(self.world.logins)}"
            credential = user["password"]
        assert (status == 0) == (signal.body["status"] == "SUCCESS")
        self.check_secrets(credential, json.dumps(signal.body))
        return signal.body

    def check_secrets(self, credential: str, signal: str) -> None:
        names = "worker_secret", "manager_secret", "admin_password", "ucp_license"
        secrets = [self.values[name] for name in names if self.values.get(name)]
        secrets += [credential, LOGIN_TOKEN, "K0STKN", "KUBEADM-TOKEN", "KUBEADM-KEY"]
        secrets += ["MKE-SESSION", "ADMIN-KUBECONFIG", "PRIVATE KEY"]
        written = self.log + self.read("/var/log/journal") + signal
        # `docker swarm join` takes its token in no other way than on the command line.
        assert not [secret for secret in [*secrets, "SWMTKN"] if secret in written]
        assert not [secret for secret in secrets if secret in self.read("/var/log/calls")]

    def succeed(self) -> Self:
        self.signal = self.run_script()
        assert self.signal["status"] == "SUCCESS", self.signal["reason"]
        return self

    def failure(self) -> str:
        """Runs the script, which must fail, and returns the reason that it gives Heat."""
        self.signal = self.run_script()
        assert self.signal["status"] == "FAILURE"
        return str(self.signal["reason"])

    def with_cgroup_v1(self) -> Self:
        self.path("/sys/fs/cgroup/cgroup.controllers").unlink()
        return self

    def distrusting_the_world(self) -> Self:
        """Gives the image a certificate authority that has signed nothing."""
        other = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=other -keyout /dev/null"
        self.write("/etc/ssl/certs/ca-certificates.crt", self.run(other))
        return self

    def break_command(self, beginning: str, times: int = 1000) -> Self:
        """Makes the stand-ins fail the next calls that begin so."""
        name = re.sub(r"\W", "-", beginning)
        self.write(f"/var/faults/{name}", f"{beginning}\n{times}\n")
        return self

    def path(self, name: str) -> Path:
        return Path(f"/proc/{self.pid}/root{name}")

    def read(self, name: str) -> str:
        return self.path(name).read_text()

    def write(self, name: str, text: str) -> None:
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_text(text)

    def mode(self, name: str) -> int:
        return self.path(name).stat().st_mode & 0o777

    def calls(self, beginning: str) -> list[str]:
        """The recorded commands that begin so, since the last boot."""
        records = self.read("/var/log/calls").split("\x1e")
        lines = (record.removesuffix("\x1f").replace("\x1f", " ") for record in records)
        return [line for line in lines if line.startswith(beginning)]

    @property
    def steps(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"^heatgen: step (\w+):", self.log, re.MULTILINE)))

    def nic(self, purpose: str) -> tuple[str, Port]:
        [mac] = (nic["mac"] for nic in self.values["nics"] if nic["purpose"] == purpose)
        [found] = ((name, port) for name, port in self.nics.items() if port.mac == mac)
        return found

    def links(self) -> dict[str, dict[str, Any]]:
        links = json.loads(self.run("/usr/sbin/ip -json -details address"))
        return {link["ifname"]: link for link in links}

    def addresses(self) -> dict[str, list[str]]:
        """The IPv4 addresses of each link that has any."""
        links = json.loads(self.run("/usr/sbin/ip -json -4 address show scope global"))
        found = {
            link["ifname"]: [f"{a['local']}/{a['prefixlen']}" for a in link["addr_info"] if a]
            for link in links
        }
        return {name: addresses for name, addresses in found.items() if addresses}

    def routes(self) -> set[tuple[str, str, str]]:
        """Destination, next hop and link of each route that has a next hop."""
        routes = json.loads(self.run("/usr/sbin/ip -json -4 route"))
        return {(r["dst"], r["gateway"], r["dev"]) for r in routes if "gateway" in r}


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE / 4
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
