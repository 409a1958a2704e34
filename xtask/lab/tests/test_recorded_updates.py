"""Makes the updates of edits.yaml. What they and Heat's dry runs do must be as in observed.json.

Nothing here asks `heatgen diff`: `cargo test` compares its predictions with that record.
"""

import fcntl
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml
from keystoneauth1.exceptions import HttpError

from cloud import Json, listing
from progress import say
from project import REPOSITORY, Failure, Project
from stack import Stack, Update, request

OBSERVED = REPOSITORY / "crates/heatgen/tests/updates/observed.json"
EDITS = yaml.safe_load(OBSERVED.with_name("edits.yaml").read_text())
LONG_SERIES = ("small", "by hand", "standard")
SERIES = [pytest.param(it, marks=pytest.mark.long) if it in LONG_SERIES else it for it in EDITS]
KEY_PAIR = "OS::Nova::KeyPair"
CLOUD_TYPES = ("OS::Nova::", "OS::Neutron::", "OS::Cinder::")


@dataclass
class Sources:
    """A project, as the steps so far have left it."""

    project: Project
    profile: str | None = None
    settings: dict[str, str] = field(default_factory=dict)

    def edit(self, step: Json) -> None:
        for path, text in step.get("write", {}).items():
            self.project.write(path, text)
        for path, old, new in step.get("replace", []):
            text = (self.project.folder / path).read_text()
            if text.count(old) != 1:
                raise Failure(f"{step['name']}: {old!r} must occur once in {path}")
            self.project.write(path, text.replace(old, new))
        self.profile = step.get("profile", self.profile)
        self.settings |= step.get("set", {})

    def deployment(self, stack: Stack) -> tuple[Path, list[Path], dict[str, str]]:
        if self.profile is None:
            return self.project.folder / "top.yaml", [self.project.folder / "env/lab.yaml"], {}
        settings = [f"{key}={value}" for key, value in self.settings.items()]
        rendering = self.project.render(self.profile, settings)
        return rendering.top, [rendering.env], {"cluster_public_key": stack.public_key}


def dry_run(stack: Stack, body: Json) -> Json:
    """Counts, by type, the cloud's resources that `--dry-run --show-nested` replaces or deletes."""
    try:
        answer = stack.tenant.user.heat.put(f"{stack.path()}/preview?show_nested=True", json=body)
    except HttpError as refusal:
        return {"error": refusal.response.json()["error"]["type"]}
    changes = answer.json()["resource_changes"]
    types = sorted(row["resource_type"] for row in changes["replaced"] + changes["deleted"])
    return {"destroyed": Counter(kind for kind in types if kind.startswith(CLOUD_TYPES))}


def effects(update: Update, stack: Stack) -> Json:
    """Says what became of each resource that is not itself a stack."""
    if update.error:
        return {"error": update.error.splitlines()[0]}
    resources = update.before | update.after
    kept = update.after.keys() - update.created() - update.replaced()
    touched = {at for at in kept if update.before[at].updated_time != update.after[at].updated_time}
    # A key pair's id is its name, so only Nova can tell what became of it.
    keys = {at: it.physical_id for at, it in update.after.items() if it.type == KEY_PAIR}
    in_nova = {it["keypair"]["name"] for it in listing(stack.tenant.user.nova, "/os-keypairs")}
    vanished = {at for at, name in keys.items() if name not in in_nova}
    paths = {
        "created": update.created(),
        "deleted": update.deleted(),
        "replaced": update.replaced(),
        "updated": touched - vanished,
        "vanished": vanished,
    }

    def is_stack(path: str) -> bool:
        kind = resources[path].type
        return kind == "OS::Heat::ResourceGroup" or not kind.startswith("OS::")

    found: Json = {
        verb: {at: resources[at].type for at in sorted(some) if not is_stack(at)}
        for verb, some in paths.items()
    }
    found["nova_actions"] = {at: list(log) for at, log in sorted(update.nova_actions().items())}
    return {key: value for key, value in found.items() if value}


def observe(project: Project, stack: Stack, steps: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    sources = Sources(project)
    sources.edit(steps[0])
    stack.create_from(*sources.deployment(stack))
    for step in steps[1:]:
        sources.edit(step)
        deployment = sources.deployment(stack)
        preview = dry_run(stack, request(*deployment))
        # Heat's times are whole seconds, so a second change within one would not show.
        time.sleep(1)
        update = stack.update_from(*deployment)
        say(f"{step['name']}: {update.error or 'complete'}")
        yield step["name"], effects(update, stack) | {"dry_run": preview}
        if update.error and step is not steps[-1]:
            raise Failure(f"{step['name']} failed before its series ended: {update.error}")


def record(series: str, seen: Json) -> None:
    with OBSERVED.open("r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        known = json.load(file) | {series: seen}
        file.seek(0)
        file.write(json.dumps({it: known[it] for it in EDITS if it in known}, indent=2) + "\n")
        file.truncate()


def repeatable(series: Json) -> Json:
    """Cuts each error down to its kind. The rest has ids, and names whatever failed first."""
    return {
        name: step | {"error": step.get("error", "").partition(":")[0]}
        for name, step in series.items()
    }


@pytest.mark.parametrize("series", SERIES)
def test_recorded_updates(project, stack, series, pytestconfig):
    seen = dict(observe(project, stack, EDITS[series]))
    if pytestconfig.option.record:
        record(series, seen)
    else:
        assert repeatable(seen) == repeatable(json.loads(OBSERVED.read_text())[series])
