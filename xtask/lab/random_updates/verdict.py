"""Asks `heatgen diff`, and holds its answer against what happened."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cloud import Json
from random_updates.tree import ENV
from random_updates.witness import Loss


@dataclass(frozen=True)
class Prediction:
    status: int
    """The exit status under `--fail-on destructive`."""
    answer: Json

    def changes(self) -> list[Json]:
        return self.answer.get("changes", [])

    def late_removals(self) -> list[str]:
        """Returns the paths that it says Heat will delete only at a later update."""
        return [it["path"] for it in self.changes() if "at the next update" in (it["doubt"] or "")]

    def says_it_may_fail(self) -> bool:
        return bool(self.answer.get("refusals")) or any(it["fails"] for it in self.changes())


def predict(sides: Path) -> Prediction:
    """Compares `old` and `new` as a reviewer would: without the command line's parameters."""
    options = ["--format", "json", "--fail-on", "destructive"]
    command = [os.environ["HEATGEN"], "diff", f"old/{ENV}", f"new/{ENV}", *options]
    done = subprocess.run(command, cwd=sides, capture_output=True, text=True)
    answer = json.loads(done.stdout) if done.returncode in (0, 1) else {"error": done.stderr}
    return Prediction(done.returncode, answer)


@dataclass(frozen=True)
class Verdict:
    prediction: Prediction
    lost: list[Loss]
    error: str | None
    scaling_groups: set[str]
    foretold: list[str]
    """The late removals that earlier predictions of the series announced."""

    def missed(self) -> list[Loss]:
        return self._outside(self.foretold, self._unlisted())

    def _unlisted(self) -> list[Loss]:
        warned = [it["path"] for it in self.prediction.changes() if it["destructive"]]
        return self._outside(warned, self.lost)

    def _outside(self, paths: list[str], losses: list[Loss]) -> list[Loss]:
        return [it for it in losses if not any(self._covers(at, it.path) for at in paths)]

    def _covers(self, predicted: str, real: str) -> bool:
        """Whether the one path is the other, or a parent of it."""
        ours, theirs = predicted.split("/"), real.split("/")
        # `*` is a member whose name only the cloud knows. Heat names those of a scaling group at
        # random, so any name will do for one.
        return len(ours) <= len(theirs) and all(
            name in ("*", theirs[depth]) or "/".join(theirs[:depth]) in self.scaling_groups
            for depth, name in enumerate(ours)
        )

    def facts(self) -> dict[str, bool]:
        """Returns what the score counts."""
        is_stopped, has_failed = self.prediction.status != 0, self.error is not None
        is_harmless = not self.lost and not has_failed
        return {
            "destroyed something": bool(self.lost),
            "harmless": is_harmless,
            "miss": bool(self.missed()),
            "announced by an earlier update": self._unlisted() != self.missed(),
            "miss of the gate": bool(self.lost) and not is_stopped,
            "false alarm": is_harmless and is_stopped,
            "failed as predicted": has_failed and self.prediction.says_it_may_fail(),
            "failed unpredicted": has_failed and not self.prediction.says_it_may_fail(),
            "not compared": "error" in self.prediction.answer,
        }
