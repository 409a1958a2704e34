"""What decides whether a project's nodes run, and how they are connected.

It is read from the lab's database, because asking the APIs this often would keep a core busy.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from database import rows

SERVERS = """
    SELECT uuid, vm_state, launched_at,
        (SELECT COUNT(*) FROM nova.instance_actions
            WHERE instance_uuid = uuid AND action IN ('reboot', 'start')),
        (SELECT COUNT(*) FROM nova.instance_actions JOIN nova.instance_actions_events AS event
            ON event.action_id = instance_actions.id AND event.result = 'Success'
            WHERE instance_uuid = uuid AND event = 'compute_rebuild_instance')
    FROM nova.instances WHERE project_id = %s AND deleted = 0 AND vm_state != 'building'"""
REVISIONS = """
    SELECT item.id, revision_number FROM neutron.{} AS item
    JOIN neutron.standardattributes AS attributes ON attributes.id = standard_attr_id
    WHERE project_id = %s ORDER BY item.id"""


@dataclass(frozen=True)
class Power:
    is_on: bool
    boot: object
    """Changes with each start, reboot and resize."""
    disk: object
    """Changes with each rebuild."""


@dataclass(frozen=True)
class CloudState:
    servers: Mapping[str, Power]
    network: object
    """Changes with any port, security group or floating IP."""

    @staticmethod
    def of(project: str) -> "CloudState":
        servers = {
            uuid: Power(state in ("active", "resized"), (launched, starts), rebuilds)
            for uuid, state, launched, starts, rebuilds in rows(SERVERS, project)
        }
        tables = ("ports", "securitygroups", "floatingips") if servers else ()
        return CloudState(servers, [rows(REVISIONS.format(table), project) for table in tables])
