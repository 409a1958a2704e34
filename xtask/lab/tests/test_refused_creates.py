"""Creates the stacks of creates.yaml, and sees that each fails or completes as that file says."""

import json

import pytest
import yaml

from project import REPOSITORY, Failure

FILE = yaml.safe_load((REPOSITORY / "crates/heatgen-analyze/tests/data/creates.yaml").read_text())


@pytest.mark.parametrize("name", FILE["cases"])
def test_create(project, stack, name):
    case, top = FILE["cases"][name], project.folder / "top.yaml"
    resources = FILE["base"] | case["resources"]
    top.write_text(json.dumps({"heat_template_version": "wallaby", "resources": resources}))
    if "reason" in case:
        with pytest.raises(Failure, match=r"^CREATE_FAILED") as failure:
            stack.create_from(top, [], {})
        assert case["reason"] in str(failure.value)
    else:
        stack.create_from(top, [], {})
