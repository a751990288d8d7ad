"""Steps for the job tests. Job processes import them by name."""

import os
import subprocess
import sys
import time
from pathlib import Path

import polars as pl


def square(parameters, context, item):
    return pl.DataFrame({"square": [item**2]})


def refuse(parameters, context, item):
    raise MemoryError


def hang(parameters, context, item):
    """Never reports, and has a process of its own."""
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    Path(item).write_text(f"{os.getpid()} {helper.pid}")
    time.sleep(120)


def crash(parameters, context, item):
    os._exit(9)


def swell(parameters, context, item):
    held = [b"x" * 10**8 for _ in range(10)]
    time.sleep(120)
    return held


def until_told(parameters, context, item):
    """Notes each process that it runs in, and ends once a file appears."""
    with Path(item).open("a") as marks:
        print(os.getpid(), file=marks)
    while not Path(f"{item}.go").exists():
        context.progress(0.5)
        time.sleep(0.05)
    return pl.DataFrame({"a": [1]})
