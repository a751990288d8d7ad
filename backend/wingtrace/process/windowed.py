"""One windowed statistic, on the tracks' own columns or on sensor records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError
from wingtrace.process.passage import first_passage_time, residence_time, straightness
from wingtrace.process.windows import ValueStatistic, changes_of_state, held_mean, window_statistic, windows
from wingtrace.trajectory.deployments import Deployment
from wingtrace.trajectory.paths import Paths, is_direction, numbers
from wingtrace.trajectory.selection import ANIMAL, names_trips
from wingtrace.trajectory.sensors import Sensors
from wingtrace.trajectory.tracks import first_rows


@dataclass(frozen=True)
class Window:
    statistic: ValueStatistic | Literal["straightness", "first_passage_time", "residence_time"]
    column: str
    width: int
    centred: bool
    radius_m: float = 1000

    def __post_init__(self) -> None:
        if self.statistic in ("mean", "median", "variance", "range") and is_direction(self.column):
            raise InputError(
                f"'{self.column}' is a direction, so its {self.statistic} is wrong around north. Use circular_mean, "
                f"or straightness for how much it varies."
            )

    @property
    def name(self) -> str:
        if self.statistic == "straightness":
            return self.statistic
        return f"{self.statistic}_s" if self.statistic.endswith("_time") else f"{self.column}_{self.statistic}"


def along_paths(paths: Paths, window: Window) -> Floats:
    """The statistic at each fix in use."""
    spans = partial(windows, width=window.width, centred=window.centred)
    match window.statistic:
        case "straightness":
            return straightness(paths, spans(paths.time, paths.offsets))
        case "first_passage_time":
            return first_passage_time(paths, window.radius_m, window.centred)
        case "residence_time":
            return residence_time(paths, spans(paths.time, paths.offsets), window.radius_m)
        case statistic:
            values = paths.numbers(window.column)
            for rows in paths.animals():
                own = spans(paths.time[rows], np.array([0, rows.stop - rows.start]))
                values[rows] = window_statistic(values[rows], own, statistic)
            return values


def on_sensors(
    paths: Paths, sensors: Sensors, deployments: Sequence[Deployment], window: Window
) -> tuple[Floats, Sensors]:
    """The statistic of the samples around each fix in use, and the samples filtered at their own rate."""
    if (statistic := window.statistic) in ("straightness", "first_passage_time", "residence_time"):
        raise InputError(f"{statistic} describes the path, and takes no sensors. Leave them out.")
    # Where each trip is an individual, the samples go by the animal that made it.
    owners = paths.table[ANIMAL].gather(paths.offsets[:-1]) if names_trips(paths.table) else paths.names
    samples = sensors.of_animals(owners.unique().to_list(), deployments)
    if samples.is_empty():
        named = ", ".join(sensors.samples["individual"].unique().sort().head(5))
        raise InputError(
            f"The sensor records ({named}) belong to none of these animals. Name them alike, or add their tags to "
            f"the table of animals."
        )
    offsets, time = first_rows(samples["individual"]), samples["time"].to_physical().to_numpy(writable=True)
    values = numbers(samples, window.column)
    runs = dict(
        zip(samples["individual"].gather(offsets[:-1]), map(slice, offsets[:-1], offsets[1:], strict=True), strict=True)
    )

    def over(own: slice, at: Ints) -> Floats:
        if not changes_of_state(values[own]):
            everything = np.array([0, own.stop - own.start])
            spans = windows(time[own], everything, window.width, window.centred, at, np.array([0, len(at)]))
            return window_statistic(values[own], spans, statistic)
        if statistic != "mean":
            raise InputError(
                f"'{window.column}' records changes of state. Use the mean, which is the share of time at 1."
            )
        return held_mean(time[own], values[own], at, window.width, window.centred)

    at_fixes = np.full(len(paths.time), np.nan)
    for owner, rows in zip(owners, paths.animals(), strict=True):
        if own := runs.get(owner):
            at_fixes[rows] = over(own, paths.time[rows])
    filtered = np.concatenate([over(own, time[own]) for own in runs.values()])
    table = samples.select("individual", "time", pl.Series(window.name, filtered, nan_to_null=True))
    return at_fixes, replace(sensors, samples=table, rejected=sensors.rejected.clear())
