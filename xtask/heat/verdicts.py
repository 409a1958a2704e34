"""What Heat's validator and `heatgen check` each say about one deployment."""

import contextlib
import io
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import offline_heat
from offline_heat import Request


def heat_objection(top: Path, envs: Sequence[Path], parameters: Mapping[str, str]) -> str | None:
    """Raises `offline_heat.NeedsCloud` if Heat cannot tell."""
    try:
        request = Request.load(top, envs, parameters)
    except Exception as error:  # Heat's client has no one class for a file it cannot read.
        return f"{type(error).__name__}: {error}"
    with contextlib.redirect_stderr(io.StringIO()):
        return offline_heat.validate(request)


def heatgen_errors(
    top: Path, envs: Sequence[Path], parameters: Mapping[str, str]
) -> list[dict[str, Any]]:
    command = [os.environ["HEATGEN"], "check", "--format", "json", "-t", str(top)]
    command += [f"--environment={env}" for env in envs]
    command += [f"--parameter={name}={value}" for name, value in parameters.items()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr}")
    return [each for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]
