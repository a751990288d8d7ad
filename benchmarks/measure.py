"""Timing and reporting."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from harness.deployment import COMMAND, ROOT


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


def peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # getrusage would count the parent's memory too
        status = Path(f"/proc/{psutil.Process().pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def analyse(name: str, out: Path, **values: object) -> tuple[dict[str, Any], float]:
    """The summary of `wingtrace run`, and the seconds that it took."""
    pairs = [
        f"{key.replace('__', '.')}={one}"
        for key, value in values.items()
        for one in (value if isinstance(value, list) else [value])
    ]
    seconds = best_of(1, lambda: command(COMMAND, "run", name, *pairs, "--out", out))
    return json.loads((out / "summary.json").read_text(encoding="utf-8")), seconds
