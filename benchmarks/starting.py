import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.data import Data
from benchmarks.measure import Row, best_of, command
from harness.deployment import COMMAND


def run(data: Data) -> Iterator[Row]:
    helping = best_of(5, lambda: command(COMMAND, "--help"))
    importing, bare = (best_of(5, partial(command, sys.executable, "-c", c)) for c in ("import wingtrace", "pass"))
    yield Row(
        "`wingtrace --help`, `import wingtrace`",
        f"{helping:.2f} s, {importing:.2f} s",
        f"Python alone: {bare:.2f} s",
        "0.5 s",
    )
