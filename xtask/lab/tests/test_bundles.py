"""Holds bundled stacks against nested ones, and takes them through their life with `deploy`."""

import pytest

from expect import holds, same
from likeness import differences, portrait
from operator_shell import Operator
from project import REPOSITORY, Project
from stack import Stack, new_stack

AWKWARD = REPOSITORY / "crates/heatgen-analyze/tests/data/awkward"
KUBERNETES = "base: kubernetes\ndefaults: {admins: [198.19.128.0/24]}\n"
DEPLOY = "deploy prod --stack {stack} --bundle --yes"
DESTRUCTIVE = f"{DEPLOY} --allow-destructive --no-drain"
FAILING = "metadata: {lab_signal: FAILURE}"


def compare(project: Project, stack: Stack, profile: str) -> None:
    rendering = project.render(profile)
    stack.create(rendering)
    nested = portrait(stack)
    with new_stack(stack.name) as twin:
        twin.public_key = stack.public_key
        twin.create_bundled(rendering)
        bundled = portrait(twin)
    print(f"{profile}: compared", {kind: len(things) for kind, things in nested.items()})
    holds(f"{profile} is the same in both forms", differences(nested, bundled))


def test_same_lab(project, stack):
    compare(project, stack, "mstr3-wrkr3-cmp2")


def test_same_kubernetes(project, stack):
    project.write("heatgen.yaml", KUBERNETES)
    compare(project, stack, "mstr3-wrkr3")


@pytest.mark.parametrize(
    "given",
    [
        {"data": '{"list": "up,down", "number": "7", "flag": "True"}', "text": "a,,c"},
        {"data": '{"list": ["x,y", "z"], "number": 2.5, "flag": false}', "text": ""},
    ],
)
def test_same_across_borders(project, stack, given):
    top, flat = AWKWARD.with_name("borders") / "top.yaml", project.folder / "flat.yaml"
    project.heatgen("bundle", f"--template={top}", f"--out={flat}")
    with new_stack(stack.name) as twin:
        stack.create_from(top, [], given)
        twin.create_from(flat, [], given)
        assert twin.outputs() == stack.outputs() and twin.outputs()["seen"]["length"] == "26"


def test_same_by_hand(project, stack):
    top, env, flat = AWKWARD / "top.yaml", AWKWARD / "env.yaml", project.folder / "flat.yaml"
    project.heatgen("bundle", f"--template={top}", f"--environment={env}", f"--out={flat}")
    secrets = {"password": "the-password", "token": "the-token"}
    given = {"size": "large", "zones": "a,b", "port": "80", "is_spare_wanted": "true"}
    others = {"size": "small", "zones": "", "port": "8080", "is_spare_wanted": "false"}
    with new_stack(stack.name) as twin:
        stack.create_from(top, [env], given)
        twin.create_from(flat, [], given | secrets)
        created = stack.outputs(), twin.outputs()
        errors = [
            stack.update_from(top, [env], others),
            twin.update_from(flat, [], others | secrets),
        ]
        holds(
            "a hand-written tree gives the same outputs in both forms",
            same("once created", created[1], created[0]),
            same("the updates' errors", [it.error for it in errors], [None, None]),
            same("once updated", twin.outputs(), stack.outputs()),
            same("the cores", [created[1]["cores"], twin.outputs()["cores"]], [8, 1]),
        )


def test_scale(project, stack):
    def deploy(workers: int, line: str, *says: str, status: int = 0) -> dict[str, str]:
        roles = f"managers: {{count: 1}}, workers: {{count: {workers}}}"
        project.write("profiles/prod.yaml", f"roles: {{{roles}}}")
        operator.run(line, *says, status=status)
        return operator.servers()

    operator = Operator(project, stack)
    project.write("heatgen.yaml", KUBERNETES)
    one = deploy(1, DEPLOY, "with 3 servers", "heatgen kubeconfig")
    deploy(1, DEPLOY, "No change")
    three = deploy(3, DEPLOY, "Servers: 2 to create", "with 5 servers")
    operator.run("inventory {stack}", f"workers   workers-2-{stack.name}")
    # Only a node of the cluster is drained, and this operator has no ssh.
    deploy(1, f"{DEPLOY} --allow-destructive", "--no-drain", status=2)
    again = deploy(1, DESTRUCTIVE, "Servers: 2 to delete", "with 3 servers")
    holds(
        "a bundled stack grows and shrinks, and keeps its other servers",
        same("after growing", {name: three.get(name) for name in one}, one),
        same("after shrinking", again, one),
    )
    project.heatgen("render", "prod")
    operator.run("deploy prod --stack {stack} --yes", "replaces it", "pass `--bundle`", status=1)
    operator.run("destroy {stack} --yes", "is deleted")


def retry(project: Project, stack: Stack, profile: str, node: str) -> None:
    """`profile` has `%s` among the keys of the role that is to fail."""
    operator, name = Operator(project, stack), f"{node}-{stack.name}"
    project.write("profiles/prod.yaml", profile % FAILING)
    operator.run(DEPLOY, f"{name} failed in step stand_in", status=1)
    before = operator.servers()
    project.write("profiles/prod.yaml", profile % "")
    operator.run(DESTRUCTIVE, "is ready")
    after = operator.servers()
    new = [it for it in before if after[it] != before[it]]
    holds("the failed node alone is new", same("new", new, [name]))


def test_failed_deployment(project, stack):
    project.write("heatgen.yaml", KUBERNETES)
    retry(project, stack, "roles: {managers: {count: 1}, workers: {count: 1, %s}}", "workers-0")


def test_failed_wait_condition(project, stack):
    project.write("heatgen.yaml", KUBERNETES.replace("kubernetes", "lab"))
    retry(project, stack, "extends: kubeadm\nroles: {workers: {count: 1, %s}}", "workers-0")
