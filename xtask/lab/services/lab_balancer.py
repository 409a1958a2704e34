"""Octavia's no-op network driver, but with a real port for the address of each load balancer."""

from typing import Any

from octavia.network.drivers.neutron.allowed_address_pairs import AllowedAddressPairsDriver
from octavia.network.drivers.noop_driver.driver import NoopNetworkDriver


class RealAddresses(NoopNetworkDriver):
    def __init__(self) -> None:
        super().__init__()
        self._neutron = AllowedAddressPairsDriver()

    def allocate_vip(self, load_balancer: Any) -> Any:
        return self._neutron.allocate_vip(load_balancer)

    def deallocate_vip(self, vip: Any) -> None:
        self._neutron.delete_port(vip.port_id)

    def get_subnet(self, subnet_id: str, context: Any = None) -> Any:
        return self._neutron.get_subnet(subnet_id)
