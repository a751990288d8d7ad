"""Each animal's positions at the ticks of one clock."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.interpolate import CubicSpline

from wingtrace import limits
from wingtrace.arrays import Bools, Floats, runs
from wingtrace.errors import InputError

_LONGEST_FILL = 5.5
"""In ticks. A longer silence is a gap, unless the path always has fewer positions."""


@dataclass(frozen=True, eq=False)
class Record:
    name: str
    group: str | None
    """Its value in the column `pair`."""
    recording: str | None
    """Its value in that column. Paths of different recordings never met, whatever their times say."""
    first: int
    places: Floats
    """NaN in a gap."""

    @property
    def end(self) -> int:
        return self.first + len(self.places)

    @cached_property
    def seen(self) -> Bools:
        return np.asarray(np.isfinite(self.places[:, 0]))

    def during(self, values: Floats, first: int, end: int) -> Floats:
        """From a row for each of its own ticks, to one for each of these."""
        out = np.full((end - first, *values.shape[1:]), np.nan)
        if (low := max(first, self.first)) < (high := min(end, self.end)):
            out[low - first : high - first] = values[low - self.first : high - self.first]
        return out


@dataclass(frozen=True)
class Recorded:
    records: list[Record]
    tick_s: float
    start_s: float
    """The time of tick 0."""


def stretches(mask: Bools, shortest: int = 1) -> Iterator[slice]:
    return (slice(start, end) for start, end in runs(mask).tolist() if end - start >= shortest)


def on_one_clock(table: pl.DataFrame) -> Recorded:
    """From path, time_s, x, y, perhaps z, pair and recording. The tick is the usual time between positions."""
    axes = [axis for axis in "xyz" if axis in table.columns]
    labels = {
        name: pl.col(name).cast(pl.String).replace("", None) if name in table.columns else pl.lit(None, pl.String)
        for name in ("pair", "recording")
    }
    table = table.select("path", "time_s", *axes, **labels).sort("time_s")
    if table["recording"].n_unique() > 1:  # each may have a pair 1
        reused = (pl.n_unique("recording").over("pair") > 1) & (pl.n_unique("path").over("pair", "recording") > 1)
        whole = pl.concat_str("recording", "pair", separator=" ")
        table = table.with_columns(pair=pl.when(reused).then(whole).otherwise("pair"))
    parts = table.partition_by("pair", "path", "recording")
    parts.sort(key=lambda part: (part["pair"][0] or "", part["path"][0]))
    steps = np.concatenate([np.zeros(0), *(np.diff(part["time_s"].to_numpy()) for part in parts)])
    if not (steps := steps[steps > 0]).size:
        raise InputError("No path has two positions. Give each animal's path, with one name for all its rows.")
    usual = np.quantile(steps, 0.5, method="lower")
    # Times are often rounded, so the mean of the usual steps is truer than any one of them.
    tick_s, start_s = float(steps[np.abs(steps / usual - 1) < 0.4].mean()), float(table["time_s"][0])
    if (ticks := steps.sum() / tick_s) > limits.PATH_TICKS:
        raise InputError(
            f"At a position every {tick_s:.3g} s the paths span {ticks:,.0f} steps, gaps included, and "
            f"{limits.PATH_TICKS:,} are the most. Give each outing its own name, or fewer at a time."
        )
    records = [
        Record(
            part["path"][0],
            part["pair"][0],
            part["recording"][0],
            *_resampled((part["time_s"].to_numpy() - start_s) / tick_s, part[axes].to_numpy()),
        )
        for part in parts
    ]
    return Recorded(records, tick_s, start_s)


def _resampled(ticks: Floats, places: Floats) -> tuple[int, Floats]:
    ticks, once = np.unique(ticks, return_index=True)
    first, places = round(ticks[0]), places[once]
    out = np.full((round(ticks[-1]) - first + 1, places.shape[1]), np.nan)
    usual = np.median(np.diff(ticks)) if len(ticks) > 1 else 0
    for run in stretches(np.diff(ticks) <= max(_LONGEST_FILL, 2.5 * usual)):
        own, wanted = slice(run.start, run.stop + 1), np.arange(round(ticks[run.start]), round(ticks[run.stop]) + 1)
        out[wanted - first] = CubicSpline(ticks[own], places[own])(wanted)
    return first, out
