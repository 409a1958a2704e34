"""validate.py TREE...: has Heat validate each profile of a rendered tree, then each fragment."""

import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import yaml
from heat.engine import function
from heat.engine.resources.template_resource import TemplateResource

import offline_heat
from offline_heat import Request
from project import new_public_key

SAMPLE_BY_CONSTRAINT = {"net_cidr": "192.0.2.0/24", "ip_addr": "192.0.2.1"}
SAMPLE_BY_LAST_WORD = {"cidr": "192.0.2.0/24", "ip": "192.0.2.1", "gateway": "192.0.2.1"}
SAMPLE_BY_TYPE = {"string": "sample", "number": 1, "boolean": False, "json": {}}

Values = dict[str, Any]
Verdicts = Iterator[tuple[Path, str | None]]


def sample_of(name: str, parameter: Values) -> object:
    if name == "cluster_public_key":
        return new_public_key()
    for constraint in parameter.get("constraints", []):
        if "allowed_values" in constraint:
            return constraint["allowed_values"][0]
        if constraint.get("custom_constraint") in SAMPLE_BY_CONSTRAINT:
            return SAMPLE_BY_CONSTRAINT[constraint["custom_constraint"]]
    by_type = SAMPLE_BY_TYPE.get(parameter["type"], "")
    return SAMPLE_BY_LAST_WORD.get(name.rpartition("_")[2], by_type)


def sample_ports(index: str) -> Values:
    """What a group of ports tells its servers, once it exists."""
    port = {
        "id": "sample",
        "mac_address": "fa:16:3e:00:00:01",
        "fixed_ips": [{"ip_address": "192.0.2.1"}],
    }
    return {attribute: {index: value} for attribute, value in port.items()}


def objection(template: Path, envs: list[Path], given: Values) -> str | None:
    """Validates with samples for the required parameters that only a deployment would give."""
    try:
        request = Request.load(template, envs)
    except Exception as error:  # Heat's client has no one class for a file it cannot read.
        return str(error)
    declared = request.template.get("parameters") or {}
    samples = {name: sample_of(name, it) for name, it in declared.items() if "default" not in it}
    known = {name: value for name, value in given.items() if name in declared}
    values = samples | known
    if "control_ports" in declared:
        values["control_ports"] = sample_ports(str(values["server_index"]))
    request = dataclasses.replace(request, parameters=values)
    return offline_heat.validate(request, empty_groups=True)


def verdicts(tree: Path) -> Verdicts:
    # Heat checks less in a nested template than in a top one. So each fragment is validated again
    # as a top one, with the values that the profiles passed it: once for each set of them that
    # differs in what is empty, zero or off, since that is what its conditions ask.
    calls: dict[str, dict[frozenset[str], Values]] = {}
    child_params = TemplateResource.child_params

    def record(resource: Any) -> Values:
        values = child_params(resource)
        # An attribute of a resource that does not exist yet is null here.
        passed = function.resolve(dict(resource.properties.data))
        known = {name: value for name, value in values.items() if passed[name] is not None}
        shape = frozenset(name for name, value in known.items() if value)
        calls.setdefault(resource.template_url, {}).setdefault(shape, known)
        return values

    with mock.patch.object(TemplateResource, "child_params", record):
        for env in sorted(tree.glob("env/*.yaml")):
            yield env, objection(tree / "top.yaml", [env], {})
    # A fragment that no profile uses borrows by name: top.yaml's defaults, and what others got.
    top = yaml.load((tree / "top.yaml").read_text(), yaml.CSafeLoader)
    defaults = {name: it.get("default") for name, it in top.get("parameters", {}).items()}
    lenders = [defaults, *(values for shapes in calls.values() for values in shapes.values())]
    borrowed = {name: value for values in lenders for name, value in values.items() if value}
    for fragment in sorted(tree.glob("fragments/*.yaml")):
        cases = list(calls.get(fragment.absolute().as_uri(), {}).values()) or [borrowed]
        yield fragment, next(filter(None, (objection(fragment, [], it) for it in cases)), None)


def main() -> int:
    trees = [Path(argument).resolve() for argument in sys.argv[1:]]
    for tree in trees:
        if not (tree / "top.yaml").is_file() or not any(tree.glob("env/*.yaml")):
            print(f"{tree} is not a rendered tree: it needs top.yaml and env/", file=sys.stderr)
            return 2
    offline_heat.start()
    rejected = 0
    for tree in trees:
        for file, reason in verdicts(tree):
            print(f"{file.relative_to(tree.parent)}: {reason or 'valid'}", flush=True)
            rejected += reason is not None
    return 1 if rejected else 0


if __name__ == "__main__":
    sys.exit(main())
