"""Cases whose servers really boot. `cargo xtask cluster` runs them, one at a time."""

import fcntl
import os
import shlex
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from admin import Admin
from progress import say
from testbed import new_bed

WORK = Path(os.environ["CLUSTER_WORK"])


def pytest_addoption(parser):
    group = parser.getgroup("cluster", "real nodes")
    for flag, meaning in [
        ("--lose-manager", "only the case of every CI run: three managers, of which one is lost"),
        ("--emulated", "only the cases on qemu guests, in place of those on native nodes"),
        ("--hold", "keep each case's nodes up until an interrupt, to log in to them"),
    ]:
        group.addoption(flag, action="store_true", help=meaning)


def pytest_configure(config):
    config.addinivalue_line("markers", "bed(**options): what `new_bed` is given")
    if config.option.lose_manager:
        config.option.keyword = "test_lose_manager"
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def options_of(case):
    return {key: it for mark in case.iter_markers("bed") for key, it in mark.kwargs.items()}


def pytest_collection_modifyitems(config, items):
    others = [it for it in items if options_of(it).get("emulated", False) != config.option.emulated]
    config.hook.pytest_deselected(items=others)
    items[:] = [it for it in items if it not in others]


@pytest.fixture(scope="session")
def work():
    """The folder of the cache and the logs, which one run uses at a time."""
    WORK.mkdir(parents=True, exist_ok=True)
    with (WORK / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pytest.exit(f"another run is using {WORK}")
        yield WORK


@pytest.fixture
def bed(stack, work, request):
    failed_before = request.session.testsfailed
    with new_bed(stack, work, **options_of(request.node)) as bed:
        yield bed
        if request.session.testsfailed > failed_before:
            bed.save_logs()
        if request.config.option.hold:
            hold(bed)


@pytest.fixture
def admin(project, bed):
    return Admin(project, bed)


def hold(bed):
    say("the nodes stay up until an interrupt; to log in:")
    for node in bed.nodes():
        print(f"# {node.name}\n{shlex.join(node.ssh)}")
    with suppress(KeyboardInterrupt):
        signal.pause()
