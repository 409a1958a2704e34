"""Renders text that YAML 1.1 likes to retype or reshape, and has PyYAML read it back."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import yaml

from project import Failure, Project, run_chore, scratch_project

# These are also legal as label values, or at least as Nova's metadata keys.
LABELS = ["on", "No", "OFF", "y", "null", "010", "0x1F", "0b11", "1_000", "1.10", "2018-03-02"]
KEYS = [*LABELS, "22:22", "1:30.5", "52:54:00:12:34:56", ".inf", ".NaN", "-", "---", "a: b", "- a"]
WORDS = [*KEYS, "", " ", "~", "=", "<<", "%x", "@x", "?a", "a?b", "*a", "&a", "!a", "|", "a #b"]
WORDS += ["{a: 1}", "[a]", "a,b", "'", '"', "\\", "1.0e+3", "é", "😀", "\u2028", "\x85", "\ufeff"]
SCRIPTS = [
    "one() { :; }\n\ntwo() { :; }\n",
    "no final newline\nhere",
    "three final newlines\n\n\n",
    "\n\n  starts blank, then indented\nflush\n",
    "\ttab first\nspace last \ntab last\t\n",
    "---\n...\n# not a comment\nkey: value\n",
    "Windows\r\nlines\r\n",
    "a long line " * 30 + "\n",
]
SYNTAX = "-?:,[]{}#&*!|>'\"%@`\\ \t\n01._ae~=<"
RANDOM_PER_PROFILE = 50  # Nova allows a server 128 metadata entries.


def cases() -> Iterator[dict[str, object]]:
    """Yields the parameters that each profile must come out with."""
    seeded = random.Random(1)
    for script in SCRIPTS:
        mixes = [
            "".join(seeded.choices(SYNTAX, k=seeded.randint(1, 8)))
            for _ in range(RANDOM_PER_PROFILE)
        ]
        values = {f"v{index}": text for index, text in enumerate([*WORDS, *mixes])}
        keys = {key: key for key in KEYS}
        labels = {"labels": {label: label for label in LABELS}}
        yield {"functions_override": script, "cmp_metadata": values, "frr_metadata": keys | labels}


def disagreements(project: Project) -> Iterator[str]:
    expected = {f"awkward-{index}": case for index, case in enumerate(cases())}
    for name, parameters in expected.items():
        # JSON is YAML in which every string is quoted, so the input is not in doubt.
        profile = {"extends": "mstr1-wrkr1", "parameters": parameters}
        text = json.dumps(profile, ensure_ascii=False, indent=1)
        for unprintable in "\u2028\x85\ufeff":
            text = text.replace(unprintable, json.dumps(unprintable)[1:-1])
        project.write(f"profiles/{name}.yaml", text)
    project.heatgen("render", "--all", "--out", "out")

    for name, parameters in expected.items():
        written = Path(project.folder, "out", "env", f"{name}.yaml").read_text()
        for loader in (yaml.SafeLoader, yaml.CSafeLoader):
            read = yaml.load(written, loader)["parameters"]
            for parameter, value in parameters.items():
                if read.get(parameter) != value:
                    yield f"{loader.__name__} reads {read.get(parameter)!r}, not {value!r}"


def main() -> None:
    with scratch_project() as project:
        if found := list(disagreements(project)):
            raise Failure("\n".join(found))
    count = len(WORDS) + len(SCRIPTS) * (1 + RANDOM_PER_PROFILE)
    print(f"PyYAML, pure and with libyaml, reads {count} awkward strings as they were given")


if __name__ == "__main__":
    run_chore(main)
