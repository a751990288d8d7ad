"""Forecasts of held-out tracks through `wingtrace run`, scored beside the baselines on the same moments."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from benchmarks.measure import analyse
from wingtrace.arrays import HOUR
from wingtrace.sequence.baselines import Baselines, energy_scores
from wingtrace.sequence.courses import Courses
from wingtrace.sequence.steps import Steps, between
from wingtrace.trajectory.read import read_tracks
from wingtrace.trajectory.units import Units

_MOMENTS = 1000
_SAMPLES = 200


def steps_of(path: Path, interval: int | None = None) -> Steps:
    courses = Courses.of_tracks(Units(read_tracks(path).fixes))
    return Steps.of(courses, interval or courses.interval())


@dataclass(frozen=True)
class Split:
    """Every fifth track is held out. Each moment is a fix of those with two unbroken hours before it and one after."""

    folder: Path
    truth: pl.DataFrame

    @property
    def learned(self) -> Path:
        return self.folder / "learned.csv"

    @classmethod
    def of(cls, tracks: Path, folder: Path, remainder: int = 0) -> Split:
        folder.mkdir(exist_ok=True)
        units = Units(read_tracks(tracks).fixes)
        table, held, time = units.table["individual", "time", "lon", "lat"], units.animal % 5 == remainder, units.time
        table.filter(~held).write_csv(folder / "learned.csv")
        table.filter(held).write_csv(folder / "held.csv")
        clock = np.cumsum(np.where(units.breaks, 4 * HOUR, np.diff(time, prepend=0)))
        first, last = np.searchsorted(clock, clock - 2 * HOUR, "right") - 1, np.searchsorted(clock, clock + HOUR)
        segment = np.append(units.segment, 0)
        fit = np.flatnonzero(held & (segment[first] == units.segment) & (segment[last] == units.segment))
        rows = np.sort(np.random.default_rng(remainder).choice(fit, _MOMENTS, replace=False))
        histories = (
            table[first[row] : row + 1].with_columns(individual=pl.lit(f"m{n:04}")) for n, row in enumerate(rows)
        )
        pl.concat(histories).write_csv(folder / "moments.csv")
        ends = {f"end_{name}": np.interp(clock[rows] + HOUR, clock, table[name]) for name in ("lon", "lat")}
        return cls(folder, table[rows].with_columns(**ends))

    def scores(self, model: Path) -> dict[str, float]:
        """Energy scores in km, and the share of the true ends in the 90% regions."""
        out, moments = self.folder / "forecast", self.folder / "moments.csv"
        analyse("forecast", out, model=model, tracks=moments, minutes=60, samples=_SAMPLES)
        last = pl.scan_csv(out / "samples.csv").group_by("individual", "sample", maintain_order=True).last().collect()
        start, end = self.truth["lon", "lat"].to_numpy(), self.truth["end_lon", "end_lat"].to_numpy()
        ends = between(start[:, None], last["lon", "lat"].to_numpy().reshape(_MOMENTS, _SAMPLES, 2), True)
        past = steps_of(self.learned)
        recent, baselines = steps_of(moments, past.interval), Baselines(past, HOUR // past.interval, 0)
        guesses = {
            "model": ends,
            "stay": 0 * ends[:, :1],
            "damped": baselines.damped(recent, recent.last_rows),
            "analogues": baselines.analogues(recent, recent.last_rows),
        }
        regions = shapely.from_wkt(pl.read_csv(out / "regions.csv").filter(percent=90)["geometry"].to_numpy())
        scores = {
            name: float(energy_scores(guess, between(start, end, True)).mean()) / 1000
            for name, guess in guesses.items()
        }
        return scores | {"coverage": shapely.contains_xy(regions, end).mean()}
