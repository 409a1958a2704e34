"""Savings that no configuration option offers. They change what an answer costs, not the answer.

Nearly all of the lab's time goes into building SQL queries and reading their results in Python.
"""

import gc
import re
from typing import Any

# The tables of Neutron's agents and of the extensions that the lab does not load stay empty.
UNUSED_TABLES = re.compile(
    r"qos_.*|.*agentbindings|ha_router_.*|ml2_distributed_port_bindings|segmenthostmappings"
    r"|trunks|subports|.*dnses|networkdnsdomains|subnet_dns_publish_fixed_ips|portforwardings"
    r"|conntrack_helpers|.*ndp_prox.*|meteringlabel.*|portdeviceprofiles|portdataplanestatuses"
    r"|portnumaaffinitypolicies|portuplinkstatuspropagation"
)
# These hold a row or two for each owner, so joining them costs less than a query of their own.
TINY_TABLES = re.compile(
    r"tags|.*rbacs|subnet_service_types|subnetroutes|dnsnameservers|ipallocationpools"
    r"|ipallocations|allowedaddresspairs|extradhcpopts|ml2_port_binding_levels"
)


def apply(program: str) -> None:
    # With the default threshold, these programs spend much of their time collecting.
    gc.set_threshold(50_000, 20, 100)
    trust_database_connections()
    if program == "neutron-server":
        load_relations_cheaply()
        push_nothing_to_agents()
    if program == "heat-engine":
        poll_less_as_time_passes()


def trust_database_connections() -> None:
    """oslo.db opens each transaction with a test query, in case a network dropped the link."""
    from oslo_db.sqlalchemy import engines

    engines._connect_ping_listener = lambda connection, branch: None


def load_relations_cheaply() -> None:
    """Neutron loads most relations by "subquery", whose statements SQLAlchemy builds each time."""
    from sqlalchemy.orm import RelationshipProperty

    set_up = RelationshipProperty.do_init

    def set_up_cheaply(self: Any) -> None:
        table = self.mapper.local_table.name
        if self.lazy in ("subquery", "joined") and UNUSED_TABLES.fullmatch(table):
            self.lazy = "noload"
            self.strategy_key = (("lazy", "noload"),)
        elif self.lazy == "subquery":
            # `lazy` itself stays, because Neutron reads it to tell which relations are eager.
            self.strategy_key = (
                ("lazy", "joined" if TINY_TABLES.fullmatch(table) else "selectin"),
            )
        set_up(self)

    RelationshipProperty.do_init = set_up_cheaply


def push_nothing_to_agents() -> None:
    """After each change Neutron reads the object again, to send it to agents. There are none."""
    from neutron.plugins.ml2.ovo_rpc import _ObjectChangeHandler

    _ObjectChangeHandler.handle_event = lambda *args, **kwargs: None


def poll_less_as_time_passes() -> None:
    """Heat asks after each unfinished resource every second, which slows the work it awaits."""
    from heat.engine.scheduler import TaskRunner

    sleep = TaskRunner._sleep

    def sleep_longer(self: Any, seconds: float | None) -> None:
        self.polls = getattr(self, "polls", 0) + 1
        sleep(self, seconds and seconds * min(self.polls / 2, 4))

    TaskRunner._sleep = sleep_longer
