"""Each track's start and the measures of Ardakani's Figures 5.16 and 5.17, which simulated tracks are held against."""

import numpy as np
import polars as pl

from wingtrace.sequence.steps import Steps
from wingtrace.trajectory.pace import resting_below

MEASURES = {
    "mean_speed_ms": "Mean speed (m/s)",
    "speed_sd_ms": "Spread of speed (m/s)",
    "stationary_share": "Stationary share",
}


def stationary_speed(steps: Steps) -> float:
    return resting_below(float(np.nanquantile(steps.speed, 0.9)))


def habits(steps: Steps, stationary_ms: float) -> pl.DataFrame:
    """unit, first_row, steps and MEASURES, for the units with two steps or more."""
    speed = pl.col("speed")
    table = pl.DataFrame({"unit": steps.unit, "speed": steps.speed}, nan_to_null=True).with_row_index("row")
    measures = zip(MEASURES, [speed.mean(), speed.std(), (speed < stationary_ms).mean()], strict=True)
    each = table.group_by("unit", maintain_order=True).agg(
        first_row=pl.first("row"), steps=speed.count(), **dict(measures)
    )
    return each.filter(pl.col("steps") > 1)
