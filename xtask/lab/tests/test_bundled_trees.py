"""The current Heat, as a library, accepts the bundle of each template that it accepts."""

import os
import subprocess

from project import REPOSITORY

OUR_TREES = ("crates/heatgen-analyze/tests/data/awkward", "xtask/lab/released/heat-templates")


def test_bundled_trees(pytestconfig):
    folders = pytestconfig.option.trees or OUR_TREES
    command = [os.environ["HEAT_PYTHON"], "xtask/heat/bundle_trees.py", *folders]
    assert subprocess.run(command, cwd=REPOSITORY).returncode == 0
