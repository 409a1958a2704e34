"""time_cluster.py WORK RUNS: times a new cluster on native nodes, beside the last release's."""

import os
import sys
import time
from pathlib import Path
from statistics import median

from admin import Admin
from project import scratch_project
from released import COMMIT, released_heatgen
from soundness import holds
from stack import new_stack
from testbed import new_bed

PROFILE = "mstr3-wrkr3"


def seconds_until_ready(heatgen: str, work: Path) -> float:
    os.environ["HEATGEN"] = heatgen
    with (
        scratch_project() as project,
        new_stack("timed") as stack,
        new_bed(stack, work, walled=False) as bed,
    ):
        admin = Admin(project, bed)
        admin.choose(PROFILE)
        admin.render({"kubernetes.manifests": "[]"})
        start = time.monotonic()
        admin.deploy()
        seconds = time.monotonic() - start
        holds("every node is Ready", admin.cluster().node_faults)
    return seconds


def main(work: Path, runs: int) -> None:
    programs = {COMMIT: str(released_heatgen(work)), "this checkout": os.environ["HEATGEN"]}
    # In turns, so that a host whose speed changes favours neither.
    rounds = [[seconds_until_ready(it, work) for it in programs.values()] for _ in range(runs)]
    times = dict(zip(programs, zip(*rounds, strict=True), strict=True))
    print(f"\n| `deploy {PROFILE}` | Median | Runs | Share |\n|---|---|---|---|")
    for name, seconds in times.items():
        share, each = median(seconds) / median(times[COMMIT]), (f"{it:.0f}" for it in seconds)
        print(f"| {name} | {median(seconds):.0f} s | {', '.join(each)} | {share:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
