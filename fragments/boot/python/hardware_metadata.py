# Writes the files that a template lists for this machine, or prints what is wrong with it.
import glob
import json
import os
import re
import socket
import sys
from pathlib import Path
from typing import Any, Dict

import jinja2.sandbox
import yaml

SECRETS = "signal signal.user " + os.environ.get("CLUSTER_SECRETS", "")


# The template sees none of heatgen's own secrets, and cannot call into Python.
def expand(template: str, values: Dict[str, Any]) -> str:
    names = {name: value for name, value in values.items() if name not in SECRETS.split()}
    networks = {nic["network"]: nic for nic in values["nics"]}
    jinja = jinja2.sandbox.SandboxedEnvironment(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True
    )
    return jinja.from_string(template).render(
        names, hostname=socket.gethostname(), networks=networks
    )


def write_files(text: str) -> None:
    # YAML 1.1 would read the MAC 52:54:00:12:34:56 and the mode 0644 as integers.
    machines = {mac.lower(): it for mac, it in (yaml.load(text, yaml.BaseLoader) or {}).items()}
    for mac in machines:
        if not re.fullmatch("[0-9a-f]{2}(:[0-9a-f]{2})+", mac):
            raise ValueError(mac + " is not a MAC address")
    own = {Path(path).read_text().strip() for path in glob.glob("/sys/class/net/*/address")}
    # The loopback's MAC is all zeros, so that entry matches every machine, and sorts lowest.
    matches = own & set(machines)
    for file in machines[max(matches)]["write_files"] if matches else []:
        os.makedirs(os.path.dirname(file["path"]), exist_ok=True)
        with open(file["path"], "w") as out:
            os.fchmod(out.fileno(), int(file.get("permissions", "644"), 8))
            out.write(file["content"])


try:
    write_files(expand(Path(sys.argv[1]).read_text(), json.load(sys.stdin)))
except yaml.MarkedYAMLError as error:
    print(f"{type(error).__name__}: {error.problem} in line {error.problem_mark.line + 1}")
except Exception as error:
    print(f"{type(error).__name__}: {error}")
