"""Prints the structure of Heat's built-in resource types, one JSON line each, without prose."""

import json
import logging
import warnings
from importlib.metadata import version
from typing import Any
from unittest import mock

from heat.engine import constraints, properties, resources
from heat.engine.resources.openstack.heat.none_resource import NoneResource
from oslo_config import cfg

Json = dict[str, Any]


def without_blanks(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value not in (None, False, [], {})}


def is_deprecated(item: Any) -> bool:
    return item.support_status.status in ("DEPRECATED", "HIDDEN")


def dump_constraint(constraint: Any) -> Json:
    return {key: value for key, value in dict(constraint).items() if key != "description"}


def dump_property(legacy_or_schema: Any) -> Json:
    schema = properties.Schema.from_legacy(legacy_or_schema)
    is_list = isinstance(schema.schema, constraints.AnyIndexDict)
    dumped = without_blanks(
        {
            "type": schema.type.lower(),
            "required": schema.required,
            "update_allowed": schema.update_allowed,
            "immutable": schema.immutable,
            "deprecated": is_deprecated(schema),
            "unimplemented": not schema.implemented,
            "constraints": [dump_constraint(each) for each in schema.constraints],
            "item": dump_property(schema.schema.value) if is_list else None,
        }
    )
    if schema.schema is not None and schema.type == schema.MAP:
        dumped["fields"] = dump_fields(schema.schema)
    if schema.default is not None:
        dumped["default"] = schema.default
    return dumped


def dump_fields(schemas: Any) -> Json:
    return {name: dump_property(schemas[name]) for name in sorted(schemas)}


def find(fields: Json, path: list[str]) -> Json:
    found = fields.get(path[0], {})
    return find(found.get("item", found).get("fields", {}), path[1:]) if path[1:] else found


def mark_translations(plugin: Any, fields: Json) -> None:
    """Translation rules are code, so ask an instance that has no stack and no clients."""
    instance = object.__new__(plugin)
    instance.client_plugin = instance.stack = instance.properties = mock.MagicMock()
    for rule in instance.translation_rules(mock.MagicMock()) or []:
        path = rule.translation_path
        if rule.rule == rule.DELETE:
            find(fields, path)["ignored"] = True
        elif rule.rule in (rule.REPLACE, rule.ADD):
            old = rule.get_value_absolute_path(full_value_name=True)
            if rule.rule == rule.REPLACE and old and old[:-1] == path[:-1]:
                find(fields, old)["renamed_to"] = path[-1]
            else:
                find(fields, path)["derived"] = True


def dump_type(plugin: Any) -> Json:
    if issubclass(plugin, NoneResource):
        return without_blanks({"stub": True, "deprecated": plugin is not NoneResource})
    fields = dump_fields(plugin.properties_schema)
    mark_translations(plugin, fields)
    attributes = plugin.attributes_schema | plugin.base_attributes_schema
    return without_blanks(
        {
            "deprecated": is_deprecated(plugin),
            "snapshots": hasattr(plugin, "handle_snapshot_delete"),
            "properties": {"type": "map", "fields": fields},
            "update_policy": {"type": "map", "fields": dump_fields(plugin.update_policy_schema)},
            "attributes": {
                name: without_blanks(
                    {"type": each.type and each.type.lower(), "deprecated": is_deprecated(each)}
                )
                for name, each in sorted(attributes.items())
            },
        }
    )


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    cfg.CONF([], project="heat", default_config_files=[], default_config_dirs=[])
    cfg.CONF.set_override("plugin_dirs", [])
    cfg.CONF.set_override("environment_dir", "/nonexistent")
    resources.initialise()
    registry = resources.global_env()
    about = {"version": version("openstack-heat"), "constraints": sorted(registry.constraints)}
    lines: list[tuple[str, Json]] = [("heat", about)]
    for name in sorted(registry.registry._registry.keys() - {"resources"}):
        lines.append((name, dump_type(registry.get_class(name))))
    for line in lines:
        print(json.dumps(line, separators=(",", ":")))


if __name__ == "__main__":
    main()
