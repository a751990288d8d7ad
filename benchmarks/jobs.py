"""Work for the lab benchmarks' jobs. Job processes import it by name."""

import time
from typing import Any

import polars as pl


def spin(parameters: Any, context: Any, seconds: float) -> pl.DataFrame:
    """Uses this much processor time on one thread, and never looks up."""
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
    return pl.DataFrame({"seconds": [seconds]})
