"""The map on a result's page: marks, the routes through each, and flat views in which to lasso them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from wingtrace.arrays import Floats, bounds_of
from wingtrace.trajectory.paths import Paths

FILE = "explorer.json"
VIEWS = ["pca_x", "pca_y", "tsne_x", "tsne_y"]
_ROUTE_POINTS = 100_000
_MOST_ROUTES = 5_000
Route = dict[str, Any]


def route(name: str, group: str | None, lines: Sequence[Floats]) -> Route:
    """Each line has rows of longitude and latitude."""
    return {"name": name, "group": group, "lines": [line.round(5).tolist() for line in lines]}


def routes_of(paths: Paths, groups: pl.Series | None = None) -> list[Route]:
    """Thinned, and broken at gaps. Past a few thousand, routes are counted but not drawn."""
    routes, budget = [], max(20, _ROUTE_POINTS // len(paths.names))
    for n, rows in enumerate(paths.animals()):
        at = np.unique(np.linspace(rows.start, rows.stop - 1, min(budget, 2000, rows.stop - rows.start)).astype(int))
        lines = np.split(
            np.column_stack([paths.lon[at], paths.lat[at]]), np.flatnonzero(np.diff(paths.segment[at])) + 1
        )
        routes.append(route(paths.names[n], None if groups is None else groups[n], lines * (n < _MOST_ROUTES)))
    return routes


def passing(visits: pl.DataFrame) -> pl.DataFrame:
    """key_point, and the numbers of the routes through it."""
    return visits.group_by("key_point").agg(routes=pl.col("unit").unique().sort())


def explorer(noun: str, marks: pl.DataFrame, routes: list[Route], legend: str = "") -> dict[str, bytes]:
    """`marks` has name, lon and lat, and may have size, colour (a class), note, routes, set and VIEWS.

    One set shows at a time, starting with the first mark's. A route may have VIEWS, `like` (the numbers of the routes
    most like it), a `set`, which the map then zooms to, and be `faint` or an `area`. With no noun, nothing is chosen.
    """
    known = ["name", "lon", "lat", "size", "colour", "note", "routes", "set", *VIEWS]
    marks = marks.select(name for name in known if name in marks.columns)
    points: dict[str, list[Any]] = defaultdict(list)
    for one in routes:
        points[one.get("set", "")] += chain(*one["lines"])
    if len(marks) and "" in points:
        points[""] += marks.select("lon", "lat").rows()
    content = {
        "noun": noun,
        "legend": legend,
        "bounds": bounds_of(*np.transpose([*chain(*points.values())])),
        "zooms": {name: bounds_of(*np.transpose(own)) for name, own in points.items() if name},
        "marks": marks.to_dicts(),
        "routes": routes,
    }
    return {FILE: json.dumps(content, separators=(",", ":"), allow_nan=False).encode()}
