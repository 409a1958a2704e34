"""Runs a chore's cases side by side, each with a project and a stack of its own."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from project import Failure, Project, scratch_project
from stack import Stack, new_stack


def run_cases(*functions: Callable[[Project, Stack], None]) -> int:
    """Runs all, or those that `--only` names. Returns the exit status."""
    cases = {case.__name__.replace("_", "-"): case for case in functions}

    def passes(name: str) -> bool:
        try:
            with scratch_project() as project, new_stack(name) as stack:
                cases[name](project, stack)
        except Failure as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            return False
        return True

    parser = argparse.ArgumentParser()
    parser.add_argument("--only", action="append", choices=cases)
    with ThreadPoolExecutor(3) as pool:
        verdicts = list(pool.map(passes, parser.parse_args().only or cases))
    return 0 if all(verdicts) else 1
