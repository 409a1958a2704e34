"""Creates a profile's stack as heatgen says to, and holds it against `heatgen show`."""

from pathlib import Path

import pytest
import yaml

import expect
from project import REPOSITORY, Project, scratch_project
from stack import new_stack


def pytest_generate_tests(metafunc):
    if "profile" in metafunc.fixturenames:
        metafunc.parametrize("profile", chosen_profiles(metafunc.config.option))


def chosen_profiles(option):
    if option.profile:
        return option.profile
    if option.project:
        return Project(option.project).profiles()
    built_in = sorted((REPOSITORY / "profiles").glob("*.yaml"))
    return [pytest.param(file.stem, marks=pytest.mark.long) for file in built_in]


def deploy(stack, rendering):
    """Returns the stack's resources."""
    stack.name = rendering.profile
    stack.create_as_printed(rendering)
    snapshot = stack.snapshot()
    expect.check(stack, rendering.plan, snapshot)
    return snapshot


@pytest.mark.gate
def test_in_the_checkout(stack, tmp_path):
    deploy(stack, Project(REPOSITORY).render("mstr3-wrkr3-cmp2", out=str(tmp_path / "tree")))


def test_profile(stack, profile, pytestconfig):
    with scratch_project(pytestconfig.option.project) as project:
        deploy(stack, project.render(profile, pytestconfig.option.set))


def test_every_fragment(lab):
    rendered, used = set(), set()
    with scratch_project(REPOSITORY / "xtask/lab/every-fragment") as project:
        for profile in project.profiles():
            rendering = project.render(profile)
            with new_stack(profile) as stack:
                snapshot = deploy(stack, rendering)
            registry = yaml.safe_load(rendering.env.read_text())["resource_registry"]
            rendered |= {file.name for file in (rendering.tree / "fragments").iterdir()}
            used |= {Path(registry.get(it.type, it.type)).name for it in snapshot.values()}
    assert rendered
    assert rendered <= used
