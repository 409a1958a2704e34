"""time_cluster.py WORK RUNS: times a new cluster on native nodes, beside the last release's."""

import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median

from admin import Admin
from cluster import Cluster
from project import scratch_project
from released import COMMIT, released_heatgen
from soundness import holds
from stack import new_stack
from testbed import new_bed

PROFILE = "mstr3-wrkr3"


@dataclass(frozen=True)
class Seconds:
    """From the start of `deploy`."""

    until_ready: float
    until_the_end: float


def last_became_ready(cluster: Cluster) -> float:
    """Kubernetes notes that itself, so nothing has to ask it while it is busy."""
    conditions = (it for node in cluster.get("nodes") for it in node["status"]["conditions"])
    moments = (it["lastTransitionTime"] for it in conditions if it["type"] == "Ready")
    return max(datetime.fromisoformat(it).timestamp() for it in moments)


def time_deploy(heatgen: str, work: Path) -> Seconds:
    os.environ["HEATGEN"] = heatgen
    with (
        scratch_project() as project,
        new_stack("timed") as stack,
        new_bed(stack, work, walled=False) as bed,
    ):
        admin = Admin(project, bed)
        admin.choose(PROFILE)
        admin.render({"kubernetes.manifests": "[]"})
        start = time.time()
        admin.deploy()
        end, cluster = time.time(), admin.cluster()
        holds("every node is Ready", cluster.node_faults)
        return Seconds(last_became_ready(cluster) - start, end - start)


def row(moment: str, released: Sequence[float], today: Sequence[float]) -> str:
    def cell(runs: Sequence[float]) -> str:
        return f"{median(runs):.0f} s ({', '.join(f'{it:.0f}' for it in runs)})"

    return (
        f"| {moment} | {cell(released)} | {cell(today)} | {median(today) / median(released):.2f} |"
    )


def main(work: Path, runs: int) -> None:
    programs = (str(released_heatgen(work)), os.environ["HEATGEN"])
    # In turns, so that a host whose speed changes favours neither.
    rounds = [[time_deploy(it, work) for it in programs] for _ in range(runs)]
    sides = list(zip(*rounds, strict=True))
    print(f"\n| `deploy {PROFILE}` | {COMMIT} | This checkout | Share |\n|---|---|---|---|")
    print(row("Every node is Ready", *([it.until_ready for it in side] for side in sides)))
    print(row("The command ends", *([it.until_the_end for it in side] for side in sides)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
