"""Creates the stacks of creates.yaml, and sees that each fails or completes as that file says."""

import json

import pytest
import yaml

import seed
from project import REPOSITORY, Failure

FILE = yaml.safe_load((REPOSITORY / "crates/heatgen-analyze/tests/data/creates.yaml").read_text())
CASES = [
    pytest.param(case, id=name, marks=[pytest.mark.octavia] * ("balancer" in case["resources"]))
    for name, case in FILE["cases"].items()
]


@pytest.mark.parametrize("case", CASES)
def test_create(project, stack, case):
    top, resources = project.folder / "top.yaml", FILE["base"] | case["resources"]
    top.write_text(json.dumps({"heat_template_version": "wallaby", "resources": resources}))
    if "balancer" in resources:
        seed.add_project(stack.tenant.admin, stack.tenant.user.name, ["load-balancer_member"])
    if "rule" not in case:
        stack.create_from(top, [], {})
        return
    if "stuck" in case:
        stack.timeout_minutes = 1
    with pytest.raises(Failure, match=r"^CREATE_FAILED") as failure:
        stack.create_from(top, [], {})
    if "stuck" in case:
        assert "timed out" in str(failure.value).lower()
        unfinished = (at for at, it in stack.snapshot().items() if it.status != "CREATE_COMPLETE")
        assert {at.partition("/")[0] for at in unfinished} == {case["stuck"]}
    else:
        assert case["reason"] in str(failure.value)
