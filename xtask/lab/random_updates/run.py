"""Makes random updates on the lab, and scores what `heatgen diff` predicted for each."""

import json
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Lock

from project import Failure
from random_updates.edits import Editor
from random_updates.tree import Tree
from random_updates.verdict import Verdict, predict
from random_updates.witness import WatchedStack
from tenant import new_tenant

UPDATES_IN_A_SERIES = 10
STACKS_AT_ONCE = 3
WORTH_KEEPING = ("miss", "false alarm", "failed unpredicted", "not compared")


@dataclass
class Run:
    seed: int
    out: Path
    score: Counter[str] = field(default_factory=Counter)
    start: float = field(default_factory=time.monotonic)
    lock: Lock = field(default_factory=Lock)

    def make(self, count: int) -> None:
        """Makes that many updates, and prints the score."""
        numbers = range(1, count + 1)
        starts = range(0, count, UPDATES_IN_A_SERIES)
        with ThreadPoolExecutor(STACKS_AT_ONCE) as pool:
            begun = [pool.submit(self._series, numbers[at:][:UPDATES_IN_A_SERIES]) for at in starts]
        print(f"\nseed {self.seed}, {self.seconds():.0f} s; the log and cases are in {self.out}")
        for fact, times in self.score.items():
            print(f"{times:5} {fact}")
        for series in begun:
            series.result()

    def _series(self, numbers: range) -> None:
        """Makes the updates of these numbers. They depend on no other series."""
        random = Random(f"{self.seed}/{numbers.start}")
        left = list(numbers)
        while left:
            with new_tenant() as tenant, TemporaryDirectory() as folder:
                stack = WatchedStack(tenant, "random", timeout_minutes=5)
                try:
                    for number in self._until_one_fails(stack, Path(folder), random, list(left)):
                        left.remove(number)
                except Failure as failure:
                    print(f"the series of update {left[0]} ends early: {failure}")
                    raise
                finally:
                    stack.delete()

    def _until_one_fails(
        self, stack: WatchedStack, folder: Path, random: Random, numbers: list[int]
    ) -> Iterator[int]:
        # Heat knows a nested template by its full path, so every update comes from one folder.
        tree, old, new = Tree(random), folder / "old", folder / "new"
        stack.begin(new, tree.write(new))
        foretold: list[str] = []
        for number in numbers:
            shutil.rmtree(old, ignore_errors=True)
            new.rename(old)
            ids = {path: it.physical_id for path, it in stack.latest.items()}
            scaling = {at for at, it in stack.latest.items() if it.type.endswith("ScalingGroup")}
            edits = Editor(tree, random, ids).edit()
            parameters = tree.write(new)
            prediction = predict(folder)
            self._log(update=number, edits=edits, deploy_time=parameters, **asdict(prediction))
            verdict = Verdict(prediction, *stack.apply(new, parameters), scaling, foretold)
            foretold = foretold + prediction.late_removals()
            self._record(number, edits, verdict, folder)
            yield number
            if verdict.error:
                return

    def _record(self, number: int, edits: list[str], verdict: Verdict, sides: Path) -> None:
        facts = verdict.facts()
        true = [fact for fact, holds in facts.items() if holds]
        missed, lost = ([asdict(it) for it in some] for some in (verdict.missed(), verdict.lost))
        seen = {"facts": true, "missed": missed, "lost": lost, "error": verdict.error}
        self._log(update=number, **seen)
        if kind := next((fact for fact in WORTH_KEEPING if facts[fact]), None):
            kept = shutil.copytree(sides, self.out / f"{kind.replace(' ', '-')}-{number}")
            case = {"edits": edits, **seen, "prediction": asdict(verdict.prediction)}
            (kept / "case.json").write_text(json.dumps(case, indent=2) + "\n")
        with self.lock:
            self.score.update({"updates": 1} | {fact: int(holds) for fact, holds in facts.items()})
            print(f"[{self.seconds():4.0f}s] {number}: {'; '.join(edits)}: {', '.join(true)}")

    def _log(self, **entry: object) -> None:
        with self.lock, (self.out / "log.jsonl").open("a") as log:
            log.write(json.dumps(entry) + "\n")

    def seconds(self) -> float:
        return time.monotonic() - self.start
