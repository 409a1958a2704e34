"""Hand-written templates through the cloud commands."""

import json

import pytest

from operator_shell import Operator

TOP = """heat_template_version: wallaby
parameters:
  label: {type: string}
  length: {type: number}
  salt: {type: string, hidden: true}
resources:
  net: {type: My::Net, properties: {name: {get_param: label}}}
  secret:
    type: OS::Heat::RandomString
    properties: {length: {get_param: length}, salt: {get_param: salt}}
"""
NET = """heat_template_version: wallaby
parameters: {name: {type: string}}
resources: {net: {type: OS::Neutron::Net, properties: {name: {get_param: name}}}}
"""
FILES = "-t ./app/top.yaml -e base.yaml -e app/prod.yaml --stack {stack}"


@pytest.mark.gate
def test_deploy(project, stack):
    operator, registry = Operator(project, stack), {"My::Net": "app/net.yaml"}
    base = {"parameters": {"label": "old", "length": 8}, "resource_registry": registry}
    files = {"app/top.yaml": TOP, "app/net.yaml": NET, "base.yaml": json.dumps(base)}
    for name, text in files.items():
        project.write(name, text)
    project.write("app/prod.yaml", "parameters: {label: one}")
    operator.run(f"preflight {FILES}", "has what")
    operator.run(f"deploy {FILES} --yes", "no value for `salt`", status=2)
    operator.run(f"deploy {FILES} --yes --parameter salt=x")
    operator.run(f"deploy {FILES} --yes", "No change")
    before = stack.snapshot()["secret"].physical_id
    project.write("app/prod.yaml", "parameters: {label: two}")
    operator.run(f"deploy {FILES} --yes", 'was "one", now "two"')
    project.write("app/prod.yaml", "parameters: {label: two, length: 9}")
    operator.run(f"deploy {FILES} --yes", "--allow-destructive", status=1)
    assert stack.snapshot()["secret"].physical_id == before
