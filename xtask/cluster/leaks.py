"""Looks for secrets in the nodes' consoles and logs. It looks from the host, and so adds none."""

import json
import re
from collections.abc import Sequence

from expect import SECRETS, Faults
from node import Node
from project import Failure

# These are made on the nodes and kept nowhere, so only their form is known.
FORMS = {
    "a Keystone token": r"gAAAAA[\w-]{80,}",
    "a bootstrap token": r"(?i:token)\W+[a-z0-9]{6}\.[a-z0-9]{16}\b",
    "a certificate key": r"(?i:certificate.?key)\W+(?:.*\]: )?[0-9a-f]{64}\b",
    "a private key": r"PRIVATE KEY-----|client-key-data",
}
# A log without this is not the one that the boot script wrote to, and would prove nothing.
SCRIPT_OUTPUT = "heatgen: step"


def leak_faults(nodes: Sequence[Node], bootstrap_secrets: Sequence[str]) -> Faults:
    known = [secret for node in nodes for secret in secrets_given_to(node)]
    known += [("a bootstrap token", secret) for secret in bootstrap_secrets]
    patterns = {*FORMS.items(), *((what, re.escape(secret)) for what, secret in known)}
    for node in nodes:
        for log, text in node.logs().items():
            if SCRIPT_OUTPUT not in text:
                yield f"{node.name}: its {log} lacks the boot script's output"
            for what, pattern in patterns:
                if found := re.search(pattern, text):
                    line = text.count("\n", 0, found.start()) + 1
                    yield f"{node.name}: line {line} of its {log} has {what}"


def secrets_given_to(node: Node) -> list[tuple[str, str]]:
    values = node.values
    if token := re.search(r"X-Auth-Token: ([^']+)", values.get("signal") or ""):
        signal = token[1]
    elif not (signal := json.loads(values.get("signal.user") or "{}").get("password")):
        raise Failure(f"{node.name}: its values have neither a token nor a user to signal with")
    given = [(f"the {key}", values[key]) for key in SECRETS if values.get(key)]
    return [("the signal's credential", signal), *given]
