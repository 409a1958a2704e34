"""A random tree of a few parts, and its files."""

import json
import shutil
from pathlib import Path
from random import Random

import yaml

from random_updates.nested_parts import Chain, Group, Nested, ScalingGroup
from random_updates.part import Part
from random_updates.plain_parts import Attachment, Firewall, Network, Server, Volume
from random_updates.settings import Files
from random_updates.subtle_parts import Query, Retained, Router

TOP, ENV = "top.yaml", "env/lab.yaml"
USUAL_SIZE = 3
WEIGHTS: dict[type[Part], int] = {
    Group: 5,
    ScalingGroup: 3,
    Server: 3,
    Network: 3,
    Nested: 2,
    Chain: 2,
    Volume: 2,
    Attachment: 2,
    Firewall: 2,
    Router: 3,
    Query: 3,
    Retained: 2,
}


class WithoutAnchors(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


class Tree:
    def __init__(self, random: Random) -> None:
        self.parts: list[Part] = []
        self.names_given = 0
        self.sorted_keys = False
        for _ in range(USUAL_SIZE):
            self.add_part(random)

    def add_part(self, random: Random) -> Part:
        (kind,) = random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.parts.append(kind(self.new_name(kind), random))
        return self.parts[-1]

    def new_name(self, kind: type[Part]) -> str:
        self.names_given += 1
        return f"{kind.__name__.lower()}{self.names_given}"

    def write(self, folder: Path) -> dict[str, str]:
        """Fills `folder` anew, and returns the parameters that none of its files gives."""
        files = Files()
        for part in self.parts:
            part.write(files)
        shutil.rmtree(folder, ignore_errors=True)
        (folder / ENV).parent.mkdir(parents=True)
        for path, content in {TOP: files.top, ENV: files.env, **files.nested}.items():
            text = yaml.dump(
                content, Dumper=WithoutAnchors, sort_keys=self.sorted_keys, default_flow_style=None
            )
            (folder / path).write_text(text)
        given = files.deploy_time.items()
        return {name: it if isinstance(it, str) else json.dumps(it) for name, it in given}
