"""The grids' values wherever a real or a simulated animal is."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wingtrace.arrays import Floats, Ints
from wingtrace.environment.grid import Grid
from wingtrace.process.annotate import annotate
from wingtrace.trajectory.paths import is_direction, times


def weather_at(grids: Sequence[Grid], place: Floats, time: Ints) -> dict[str, Floats]:
    """The wind has one name whatever its product, so that a model can go on with another."""
    if not grids:
        return {}
    fixes = pl.DataFrame(
        {"lon": place[:, 0], "lat": place[:, 1], "time": times(time), "speed_ms": np.nan, "heading_deg": np.nan}
    )
    found = annotate(fixes, grids)
    names = [name for name in found.fields if name not in (found.wind or ()) and not is_direction(name)]
    return {name: found.fixes[name].to_numpy() for name in names + ["wind_east_ms", "wind_north_ms"] * bool(found.wind)}
