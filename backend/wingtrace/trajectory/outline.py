"""Each animal's track as a line of few points, for a spatial index."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
import shapely

from wingtrace.trajectory.tracks import first_rows

_STEP_DEG = 0.02
SLACK_DEG = 3 * _STEP_DEG
"""No fix is farther from its outline: a cell's diagonal from thinning, and a step from simplifying."""


def outlines(fixes: pl.DataFrame) -> Iterator[tuple[datetime, datetime, Any]]:
    """The first time, the last time and the line of each animal, cut at the date line."""
    places = fixes.select("lon", "lat").to_numpy()
    for first, end in pairwise(first_rows(fixes["individual"]).tolist()):
        own = places[first:end]
        own = own[np.diff(own // _STEP_DEG, axis=0, prepend=np.inf).any(axis=1)]
        parts = np.split(own, np.flatnonzero(np.abs(np.diff(own[:, 0])) > 180) + 1)
        lines = [shapely.linestrings(part if len(part) > 1 else part[[0, 0]]) for part in parts]
        simple = shapely.simplify(lines, _STEP_DEG, preserve_topology=False)
        yield fixes["time"][first], fixes["time"][end - 1], shapely.multilinestrings(simple)
