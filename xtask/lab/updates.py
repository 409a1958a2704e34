"""Makes edits to running stacks, and records what each update did and what Heat's dry run said.

Nothing here asks `heatgen diff`: the tests compare its predictions with this record.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from keystoneauth1.exceptions import HttpError

from cloud import Json, listing
from project import Failure, Project, run_chore, scratch_project
from stack import Stack, Update, new_stack, request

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
    found["nova_actions"] = dict(sorted(update.nova_actions().items()))
    return {key: value for key, value in found.items() if value}


def observe(steps: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    with scratch_project() as project, new_stack("updates") as stack:
        sources = Sources(project)
        sources.edit(steps[0])
        stack.create_from(*sources.deployment(stack))
        for step in steps[1:]:
            sources.edit(step)
            deployment = sources.deployment(stack)
            preview = dry_run(stack, request(*deployment))
            update = stack.update_from(*deployment)
            yield step["name"], effects(update, stack) | {"dry_run": preview}
            if update.error and step is not steps[-1]:
                raise Failure(f"{step['name']} failed before its series ended: {update.error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edits", type=Path)
    parser.add_argument("observed", type=Path)
    parser.add_argument("series", nargs="*")
    args = parser.parse_args()
    edits = yaml.safe_load(args.edits.read_text())
    if unknown := set(args.series) - edits.keys():
        raise Failure(f"there is no series {min(unknown)!r}; there are: {', '.join(edits)}")
    start = time.monotonic()
    for series in args.series or edits:
        seen = {}
        for name, found in observe(edits[series]):
            seen[name] = found
            record = json.loads(args.observed.read_text()) | {series: seen}
            current = {key: record[key] for key in edits if key in record}
            args.observed.write_text(json.dumps(current, indent=2) + "\n")
            outcome = found.get("error", "complete")
            print(f"[{time.monotonic() - start:4.0f}s] {series}: {name}: {outcome}", flush=True)


if __name__ == "__main__":
    run_chore(main)
