"""The options of all cases, and the lab, project and stack that a case starts from."""

import subprocess

import pytest

from project import REPOSITORY, scratch_project
from stack import new_stack

CONTROL = REPOSITORY / "xtask/lab/lab"
# Each is a marker, and the command that adds it to the lab.
EXTRAS = ("zones", "octavia")
# A host name has 63 characters, and begins with the role and the index.
LONGEST_STACK_NAME = 40


def folder(path):
    found = REPOSITORY / path
    if not found.is_dir():
        raise pytest.UsageError(f"{found} is not a folder")
    return found


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def pytest_addoption(parser):
    group = parser.getgroup("lab", "the lab (write --option=VALUE; paths start at the repository)")

    def option(name, meaning, **how):
        group.addoption(name, help=meaning, **how)

    def repeated(name, meaning, **how):
        option(name, f"{meaning}; may be repeated", action="append", default=[], **how)

    option("--keep", "leave each case's stack up, to look at it", action="store_true")
    option("--project", "test_profile: the project folder", type=folder, metavar="DIR")
    repeated("--profile", "test_profile: a profile to deploy, in place of all")
    repeated("--set", "test_profile: passed to `heatgen render`", metavar="KEY=VALUE")
    option("--record", "test_recorded_updates: rewrite observed.json", action="store_true")
    option("--seed", "test_random_*: decides the trees and edits", type=int, default=1)
    option("--count", "test_random_*: how many to make", type=positive, default=10)
    option("--workers", "test_large_stack: its size", type=positive, default=2)
    repeated("--trees", "test_bundled_trees: a folder of templates", type=folder, metavar="DIR")


def pytest_configure(config):
    # How to log in to a kept stack is in the output of a case that has passed.
    if config.option.keep:
        config.option.reportchars += "P"


@pytest.fixture(scope="session")
def lab(request):
    """The lab is up, with the extras that any chosen case is marked with."""
    status = subprocess.run([CONTROL, "status"], capture_output=True, text=True)
    if status.returncode:
        pytest.fail(f"run `cargo xtask lab up` first:\n{status.stdout}", pytrace=False)
    # Before any case begins, since Nova would send servers to a host that is half set up.
    for extra in EXTRAS:
        if any(case.get_closest_marker(extra) for case in request.session.items):
            subprocess.run([CONTROL, extra], check=True)


@pytest.fixture
def project():
    """An empty project."""
    with scratch_project() as project:
        yield project


@pytest.fixture
def stack(lab, request):
    """A stack that is not created yet, in a tenant of its own. Its delete must leave nothing."""
    name = request.node.originalname.removeprefix("test_")[:LONGEST_STACK_NAME]
    with new_stack(name.strip("_").replace("_", "-"), keep=request.config.option.keep) as stack:
        yield stack
