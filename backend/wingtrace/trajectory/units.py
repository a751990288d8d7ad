"""The tracks that a model learns from: whole animals or their trips, each knowing whose it is."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wingtrace.arrays import SECOND, Floats, Ints
from wingtrace.errors import InputError, listed
from wingtrace.trajectory.individuals import animal_columns
from wingtrace.trajectory.kinematics import with_kinematics
from wingtrace.trajectory.paths import Paths, groups
from wingtrace.trajectory.selection import ANIMAL, names_trips
from wingtrace.trajectory.tracks import COLUMNS


class Units(Paths):
    def __init__(self, fixes: pl.DataFrame, max_gap_minutes: float | None = None, animal: str | None = None) -> None:
        """`animal` is a column that names the animal, where the individuals are its trips or deployments."""
        super().__init__(fixes, max_gap_minutes)
        self._arguments = max_gap_minutes, animal
        self._whole, self._rows = self, np.arange(len(self.names))
        self._kept: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def animal_column(self) -> str | None:
        """The one that was named or else, of those headed like bird or ring, the one that groups the units most."""
        if self._arguments[1] or self._whole is not self:
            return self._arguments[1] or self._whole.animal_column
        firsts = self.table[self.offsets[:-1]]
        counts = {ANIMAL: firsts[ANIMAL].n_unique()} if names_trips(firsts) else {}
        for name in animal_columns(firsts.columns[len(COLUMNS) :], certain=True):
            with suppress(InputError):  # it changes within a track
                if 3 <= (count := len(np.unique(self._numbered(name)))) < len(self):
                    counts[name] = count
        return min(counts, key=counts.__getitem__, default=None)

    @cached_property
    def owner(self) -> Ints:
        """Numbers each unit's animal."""
        if (column := self._arguments[1]) and (nameless := self.attribute(column).is_null()).any():
            raise InputError(f"'{column}' names no animal for {listed(self.names.filter(nameless).to_list())}.")
        return self._numbered(self.animal_column) if self.animal_column else np.arange(len(self))

    def _numbered(self, column: str) -> Ints:
        return self.attribute(column).fill_null("\0" + self.names).rank("dense").to_numpy().astype(np.int64) - 1

    @cached_property
    def speed(self) -> Floats:
        """That of the step to each fix or, after a break, from it. NaN for a fix between two breaks."""
        speed = np.where(self.breaks, np.nan, self.numbers("speed_ms"))
        return np.where(self.breaks, np.append(speed[1:], np.nan), speed)

    def attribute(self, name: str) -> pl.Series:
        return attribute(self.table, name, self.animal, self.names)

    @cached_property
    def intervals(self) -> Floats:
        """Each unit's median step in seconds; 0 if it has none."""
        steps = (self.step_s[rows][~self.breaks[rows]] for rows in self.animals())
        return np.array([np.median(own) if len(own) else 0 for own in steps])

    def thinned(self, interval_s: float) -> Units:
        """Units with far more frequent fixes keep the first in each interval."""
        finer = (self.intervals > 0) & (self.intervals < interval_s / 1.5)
        if not finer.any():
            return self
        moves_on = np.diff(self.time // max(round(interval_s * SECOND), 1), prepend=0) != 0
        return Units(with_kinematics(self.table.filter(~finer[self.animal] | self.breaks | moves_on)), *self._arguments)

    def part(self, rows: Ints) -> Units:
        """Some of the units, given in rising order."""
        if len(rows) == len(self):
            return self
        part = Units(self.table.filter(np.isin(np.arange(len(self)), rows)[self.animal]), *self._arguments)
        part._whole, part._rows = self._whole, self._rows[rows]
        return part

    def each(self, describe: Callable[..., Any], *settings: Hashable) -> Any:
        """The rows of `describe(units, *settings)`, worked out once for all parts.

        A row must depend on its own unit alone, or held-out units would leak into it.
        """
        kept, key = self._whole._kept, (describe, settings)
        if key not in kept:
            kept[key] = describe(self._whole, *settings)
        return kept[key][self._rows]


def attribute(table: pl.DataFrame, name: str, unit: Ints, names: pl.Series) -> pl.Series:
    """Each unit's value in a column, as text; null where it has none. `unit` is each row's."""
    values = pl.DataFrame({"unit": unit, "value": groups(table, name)}).drop_nulls()
    distinct = values.filter((values["unit"].diff() != 0) | values["value"].ne_missing(values["value"].shift()))
    if len(changing := distinct["unit"].filter(distinct["unit"].is_duplicated()).unique()):
        raise InputError(
            f"'{name}' changes within {listed(names.gather(changing).to_list())}. Choose a column with one "
            "value for each animal or, with unit=trip, for each trip."
        )
    return pl.repeat(None, len(names), dtype=pl.String, eager=True).scatter(distinct["unit"], distinct["value"])
