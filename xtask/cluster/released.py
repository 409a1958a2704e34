"""The heatgen of the last release, built from the repository's history."""

from pathlib import Path
from tempfile import TemporaryDirectory

from build_cache import BuildCache
from programs import run
from project import REPOSITORY

COMMIT = "926d8bb"


def released_heatgen(work: Path) -> Path:
    def build(out: Path) -> None:
        with TemporaryDirectory() as source:
            run("git", "archive", f"--output={source}/source.tar", COMMIT, cwd=REPOSITORY)
            run("tar", "--extract", "--file=source.tar", cwd=Path(source))
            install = ("install", "--locked", "--debug", f"--root={out}", "--path=crates/heatgen")
            run("cargo", *install, f"--target-dir={source}/target", cwd=Path(source))

    return BuildCache(work / "cache").get("released", build) / "bin/heatgen"
