"""Timing and reporting."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.deployment import ROOT


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    beside: str = ""
    target: str = ""

    def __str__(self) -> str:
        return f"| {self.job} | {self.ours} | {self.beside} | {self.target} |"


def best_of(runs: int, work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def command(*arguments: str | Path) -> None:
    subprocess.run(arguments, check=True, capture_output=True)


def figures_of(*arguments: str | Path, cwd: Path = ROOT) -> dict[str, float]:
    """Run a program that prints its figures as JSON on its last line."""
    return dict(json.loads(subprocess.check_output(arguments, cwd=cwd).splitlines()[-1]))


def peer(job: str, *arguments: Path) -> dict[str, float]:
    python = ROOT / ".peers" / ("Scripts" if os.name == "nt" else "bin") / "python"
    return figures_of(python, Path(__file__).with_name("peers.py"), job, *arguments)
