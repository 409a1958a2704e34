"""Someone who runs an app on a cluster, and minds what a change does to either."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from admin import Admin
from cluster import Cluster
from expect import same
from outages import api_at, app_at, measuring
from progress import eventually
from project import Failure, scratch_project
from soundness import check_cluster, holds
from stack import new_stack
from testbed import new_bed

SHOP, SHOP_PORT = Path(__file__).with_name("shop.yaml"), 30081
REHEARSED = re.compile(r"^(?:  steps)? +\d+\. ([^(\n]*[^ (\n])", re.MULTILINE)
UPDATE = "give Heat the tree as it is rendered"
TAKEN = re.compile(r"^Step \d+\. (.*)", re.MULTILINE)
LONGEST_API_OUTAGE = 3


class Shopkeeper:
    cluster: Cluster

    def __init__(self, admin: Admin) -> None:
        self.admin, self.bed = admin, admin.bed

    def open_shop(self) -> None:
        self.admin.render()
        self.admin.deploy()
        self.cluster = self.admin.cluster()
        self.cluster.kubectl("apply", f"--filename={SHOP}")
        self.cluster.kubectl("rollout", "status", "deployment/shop")
        self._data = self._stored()

    def roll(self, flags: str = "") -> list[str]:
        """Deploys while the shop and the API are asked each second. Returns the steps taken."""
        ask_shop = app_at(self.bed, SHOP_PORT)
        holds("the shop is open", lambda: same("open", ask_shop(), True), 30)
        with (
            measuring("the API", api_at(self.bed, self.cluster.url)) as api,
            measuring("the shop", ask_shop) as shop,
        ):
            deploy = self.admin.start_deploy(flags)
            plan, progress = deploy.communicate()
            print(plan, progress)
        # An update that comes first is not announced.
        first = [UPDATE] if "Step 1." not in progress and "UPDATE_COMPLETE" in progress else []
        taken = first + TAKEN.findall(progress)
        holds("deploy succeeds", lambda: same("status", deploy.returncode, 0))
        # A plan of one update lists no steps.
        planned = REHEARSED.findall(plan) or first
        holds("it takes the steps of its plan", lambda: same("steps", taken, planned))
        holds("the shop never fails", lambda: same("failures", shop.failures, 0))
        excess = max(api.longest_outage - LONGEST_API_OUTAGE, 0)
        holds("the API is never away for long", lambda: same("seconds too many", excess, 0))
        return taken

    def start_deploy(self, flags: str, until: str) -> subprocess.Popen[str]:
        """Returns it, still running, once it has said that."""
        deploy = self.admin.start_deploy(flags)
        for line in deploy.stderr or ():
            print(line, end="")
            if until in line:
                return deploy
        raise Failure(f"deploy has ended without saying {until!r}: {deploy.communicate()[0]}")

    def renewed_since(self, before: Mapping[str, str]) -> list[str]:
        """Names those of these servers that are gone or new."""
        now, ending = self.admin.servers(), f"-{self.admin.stack.name}"
        return sorted(name.removesuffix(ending) for name in before if now.get(name) != before[name])

    def check_whole(self) -> None:
        check_cluster(self.cluster)
        holds("it is the same cluster", lambda: same("data", self._stored(), self._data))
        holds("etcd has each manager once", self.cluster.etcd_faults)
        eventually(lambda: self.admin.run("status {stack}"), 20)
        self.admin.deploy("", "No change.")

    def _stored(self) -> list[str]:
        shop = self.cluster.kubectl("get", "deployment/shop", "--output=jsonpath={.metadata.uid}")
        return [self.cluster.identity(), shop]


@contextmanager
def new_shopkeeper(name: str, work: Path, **options: Any) -> Iterator[Shopkeeper]:
    with (
        scratch_project() as project,
        new_stack(name) as stack,
        new_bed(stack, work, **options) as bed,
    ):
        yield Shopkeeper(Admin(project, bed))
