"""The validation that Heat's engine does before it creates a stack, with no cloud.

Call `start` once, then `validate` as often as needed.
"""

import functools
import json
import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self
from unittest import mock

with warnings.catch_warnings(action="ignore"):
    from heat.common import context, environment_format, environment_util
    from heat.engine import constraints, environment, resource, resources, stack, template
    from heat.engine.clients import client_plugin, microversion_mixin
    from heat.engine.clients.os import nova
    from heat.engine.resources.openstack.heat.resource_group import ResourceGroup
    from heat.engine.resources.openstack.nova.server import Server
    from heat.rpc import client as rpc
    from heatclient.common import template_utils
    from oslo_config import cfg
    from oslo_serialization import jsonutils

NOVA_DEFAULT_LIMITS = {"maxServerMeta": 128, "maxPersonality": 5, "maxPersonalitySize": 10240}


class NeedsCloud(BaseException):
    """Not an Exception, because Heat would report one of those as a fault of the template."""


@dataclass(frozen=True)
class Request:
    """What `openstack stack create` sends."""

    template: dict[str, Any]
    files: dict[str, str]
    environment_files: list[str]
    parameters: dict[str, Any]

    @classmethod
    def load(
        cls,
        top: Path,
        environments: Iterable[Path] = (),
        parameters: Mapping[str, Any] | None = None,
    ) -> Self:
        """Reads the files with Heat's client, and raises what that raises."""
        files, parsed = template_utils.get_template_contents(template_file=str(top))
        names: list[str] = []
        more_files, _ = template_utils.process_multiple_environments_and_files(
            env_paths=[str(path) for path in environments], env_list_tracker=names
        )
        # JSON changes values too: it turns every key into a string.
        sent = jsonutils.dumps([parsed, files | more_files, names, parameters or {}])
        return cls(*json.loads(sent))


def start() -> None:
    """Loads Heat's resource types, and cuts this process off from every network."""
    warnings.simplefilter("ignore")
    logging.disable()
    sys.addaudithook(_refuse_network)
    cfg.CONF([], project="heat", default_config_files=[], default_config_dirs=[])
    cfg.CONF.set_override("plugin_dirs", [])
    cfg.CONF.set_override("environment_dir", "/nonexistent")
    resources.initialise()
    _assume_a_cloud()


def build(request: Request) -> Any:
    """Returns the `heat.engine.stack.Stack` that the request asks for, not yet validated."""
    # As in Heat, the environment files are merged last, so they win over --parameter.
    env = {"parameters": dict(request.parameters)}
    environment_format.default_for_missing(env)
    parsed = template.Template(request.template, files=request.files)
    schemata = parsed.all_param_schemata(request.files)
    environment_util.merge_environments(request.environment_files, request.files, env, schemata)
    parsed.env = environment.Environment(env)
    caller = context.RequestContext(is_admin=False, project_id="offline", roles=["member"])
    return stack.Stack(caller, "offline", parsed)


def validate(request: Request, *, empty_groups: bool = False) -> str | None:
    """Returns Heat's objection, if it has one. Raises `NeedsCloud` if it cannot tell.

    Heat skips the member of a group of count 0; `empty_groups` checks it as if of count 1.
    """
    size = ResourceGroup.get_size
    with mock.patch.object(ResourceGroup, "get_size", lambda it: size(it) or int(empty_groups)):
        try:
            build(request).validate()
        except Exception as error:
            return f"{type(error).__name__}: {error}"
    return None


def _refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("offline validation reads local files only")


def _needs_cloud(*args: object, **kwargs: object) -> NoReturn:
    raise NeedsCloud


def _until_cloud_is_needed(check: Callable[[Any], object]) -> Callable[[Any], object]:
    @functools.wraps(check)
    def wrapper(self: Any) -> object:
        try:
            return check(self)
        except NeedsCloud:
            print(f"note: {self.name} ({self.type()}) is only partly checked", file=sys.stderr)
            return None

    return wrapper


def _assume_a_cloud() -> None:
    """Assumes that every service is there and that every image, flavor or network exists."""
    resource.Resource._validate_service_availability = classmethod(lambda *args: None)
    # Constraints that need no cloud (net_cidr, ip_addr, ...) override this method and still run.
    constraints.BaseCustomConstraint.validate = lambda *args: True

    translate = resource.Resource.translate_properties
    resource.Resource.translate_properties = (
        lambda self, properties, client_resolve=True, ignore_resolve_error=False: translate(
            self, properties, False, ignore_resolve_error
        )
    )

    Server._validate_image_flavor = lambda *args: None
    nova.NovaClientPlugin.absolute_limits = lambda self: NOVA_DEFAULT_LIMITS
    nova.NovaClientPlugin.is_version_supported = lambda *args: True

    # Any other call to a service ends the checks of that one resource, with a note.
    client_plugin.ClientPlugin.client = _needs_cloud
    microversion_mixin.MicroversionMixin.client = _needs_cloud
    context.RequestContext.keystone_session = property(_needs_cloud)
    rpc.EngineClient.__init__ = lambda self: None
    rpc.EngineClient.call = _needs_cloud
    types = resources.global_env()
    for plugin in {types.get_class(name) for name in types.get_types()}:
        plugin.validate = _until_cloud_is_needed(plugin.validate)
