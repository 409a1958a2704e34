"""mutate.py SEED COUNT TREE ENV: breaks a tree COUNT times, and has Heat and heatgen judge each.

Fails if Heat's validator refuses a mutant in which `heatgen check` finds no error.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

import offline_heat
from offline_heat import Request
from project import new_public_key
from verdicts import heat_objection, heatgen_errors

STRANGERS = ["[a, b]", "{a: b}", "null", "-7", "2.5", "true", "'no such thing'", "''"]
PROSE = ("description", "label")


@dataclass(frozen=True)
class Edit:
    """Replaces a range of characters in a file."""

    start: int
    end: int
    text: str


def entries(node: yaml.Node) -> Iterator[tuple[yaml.Node | None, yaml.Node]]:
    """Each value with its key, if it has one. Prose is left out: no edit to it is a fault."""
    children: list[tuple[yaml.Node | None, yaml.Node]] = []
    if isinstance(node, yaml.MappingNode):
        children = [(key, value) for key, value in node.value if key.value not in PROSE]
    elif isinstance(node, yaml.SequenceNode):
        children = [(None, item) for item in node.value]
    for key, value in children:
        yield key, value
        yield from entries(value)


def end_of(node: yaml.Node) -> int:
    """A block collection's own mark lies at whatever follows it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return end_of(last[1] if isinstance(last, tuple) else last)
    return int(node.end_mark.index)


def misspell(node: yaml.Node, text: str, dice: random.Random) -> Edit:
    places = range(node.start_mark.index, node.end_mark.index)
    at = dice.choice([at for at in places if text[at].isalnum()] or [node.start_mark.index])
    return Edit(at, at + 1, dice.choice(["", text[at] * 2]))


def choose_edit(text: str, dice: random.Random) -> Edit:
    everything = list(entries(yaml.compose(text)))
    key, value = dice.choice(everything)
    start, end = value.start_mark.index, end_of(value)
    edits = [Edit(start, end, dice.choice(STRANGERS))]
    if key:
        edits += [misspell(key, text, dice), Edit(key.start_mark.index, end, "")]
    if isinstance(value, yaml.ScalarNode):
        names = [other.value for other, _ in everything if other]
        edits += [misspell(value, text, dice), Edit(start, end, f"'{dice.choice(names)}'")]
    return dice.choice(edits)


def is_yaml(text: str) -> bool:
    try:
        yaml.compose(text, yaml.CSafeLoader)
    except yaml.YAMLError:
        return False
    return True


def main(seed: str, count: int, tree: Path, env_name: str) -> int:
    top, envs = tree / "top.yaml", [tree / env_name]
    request = Request.load(top, envs)
    given = {"cluster_public_key": new_public_key()}
    given = {name: value for name, value in given.items() if name in request.template["parameters"]}
    if fault := heat_objection(top, envs, given) or heatgen_errors(top, envs, given):
        sys.exit(f"the tree is faulty as it is: {fault}")

    used = [Path(url.removeprefix("file://")) for url in request.files if url.endswith(".yaml")]
    files = sorted([top, *used])
    weights = [len(file.read_text()) ** 0.5 for file in files]
    dice, tally = random.Random(seed), Counter[tuple[bool, bool]]()
    while tally.total() < count:
        [file] = dice.choices(files, weights)
        original = file.read_text()
        edit = choose_edit(original, dice)
        mutant = original[: edit.start] + edit.text + original[edit.end :]
        if mutant == original or not is_yaml(mutant):
            continue
        file.write_text(mutant)
        objection, errors = heat_objection(top, envs, given), heatgen_errors(top, envs, given)
        file.write_text(original)
        tally[bool(objection), bool(errors)] += 1
        line = original.count("\n", 0, edit.start) + 1
        change = f"{original[edit.start : edit.end][:40]!r} to {edit.text!r}"
        place = f"{file.relative_to(tree)}:{line}, {change}"
        if objection and not errors:
            print(f"MISSED {place}: {objection}")
        elif errors and not objection:
            print(f"only heatgen: {place}: {errors[0]['message']}")

    missed = tally[True, False]
    print(
        f"{count} mutants: Heat refuses {tally[True, True] + missed}, "
        f"heatgen {tally[True, True] + tally[False, True]}; only Heat {missed}"
    )
    return int(missed > 0)


if __name__ == "__main__":
    offline_heat.start()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(Path(sys.argv[3]), Path(scratch, "tree"))
        sys.exit(main(sys.argv[1], int(sys.argv[2]), copy, sys.argv[4]))
