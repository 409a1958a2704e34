"""Has the lab's Heat create a stack whose servers really boot, and judges their cluster."""

import argparse
import fcntl
import os
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

from build_cache import BuildCache
from progress import say
from project import Failure, run_chore, scratch_project
from scenarios import Scenarios
from testbed import Testbed, new_testbed


def arguments() -> argparse.Namespace:
    """`cargo xtask cluster --help` explains them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--project", type=Path)
    parser.add_argument("--template")
    parser.add_argument("--set", action="append", default=[])
    scenarios = ("--grow", "--reboot", "--commands", "--bad-checksum", "--lose-manager")
    for flag in (*scenarios, "--no-proxy", "--hold"):
        parser.add_argument(flag, action="store_true")
    return parser.parse_args()


def play(scenarios: Scenarios, args: argparse.Namespace) -> None:
    if args.bad_checksum:
        scenarios.bad_checksum()
        return
    if args.lose_manager:
        scenarios.lose_the_first_manager()
        return
    scenarios.create()
    if args.grow:
        scenarios.grow()
    if args.reboot:
        scenarios.reboot()
    if args.commands:
        scenarios.commands()


def save_logs(testbed: Testbed, folder: Path) -> None:
    for guest in testbed.guests:
        try:
            for name, text in guest.logs().items():
                if name != "console":
                    (folder / f"{guest.name}.{name}").write_text(text)
        except Failure:
            say(f"{guest.name} cannot be logged in to, so there is only its console")
    say(f"the guests' consoles and logs are in {folder}")


def hold(testbed: Testbed) -> None:
    say("the guests stay up until an interrupt; to log in:")
    for guest in testbed.guests:
        print(f"# {guest.name}\n{shlex.join(guest.ssh)}", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        signal.pause()


def main() -> int:
    args = arguments()
    if os.geteuid():
        raise Failure("this chore needs root, to build a disk and to make a network namespace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    cache, logs = BuildCache(work / "cache"), work / "logs"

    with (work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"another run is using {work}") from None
        with (
            scratch_project(args.project) as project,
            new_testbed(args.profile, cache, logs, proxied=not args.no_proxy) as testbed,
        ):
            if args.template:
                project.heatgen("init", "--template", args.template)
            try:
                play(Scenarios(testbed, project, args.profile, args.set), args)
            except Failure as failure:
                say(str(failure))
                save_logs(testbed, logs)
                return 1
            finally:
                if args.hold:
                    hold(testbed)
    say("passed")
    return 0


if __name__ == "__main__":
    run_chore(main)
