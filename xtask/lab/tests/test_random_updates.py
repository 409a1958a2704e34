"""`heatgen diff` on edits that its rules were not fitted to."""

from random_updates.run import Run


def test_random_updates(lab, pytestconfig, tmp_path):
    run = Run(pytestconfig.option.seed, tmp_path)
    run.make(pytestconfig.option.count)
    assert run.score["updates"] == pytestconfig.option.count
    assert not run.score["miss"], "a loss was not predicted"
