"""Each track's class, from a column of the tracks or from a table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wingtrace.arrays import Ints, from_micros
from wingtrace.errors import InputError, listed
from wingtrace.mining.folds import animals_in
from wingtrace.trajectory.deployments import Deployment, animal_table, matching_rows
from wingtrace.trajectory.paths import groups, meaning
from wingtrace.trajectory.selection import ANIMAL, names_trips
from wingtrace.trajectory.trips import TRIP
from wingtrace.trajectory.units import Units

FEWEST_ANIMALS = 3
MOST_CLASSES = 50


def from_table(units: Units, rows: Sequence[Deployment], label: str) -> pl.Series:
    """A row names a track or its animal. Its dates, and its `trip` if tracks are trips, narrow that down."""
    table, firsts = animal_table(rows), units.table[units.offsets[:-1]]
    values = groups(table, label).to_list()
    by_trip = names_trips(firsts)
    animals = firsts[ANIMAL if by_trip else "individual"].to_list()
    trips = (
        table[TRIP].cast(pl.Float64, strict=False).to_list()
        if by_trip and TRIP in table.columns
        else [None] * len(rows)
    )
    matches = matching_rows({*animals, *units.names}, rows)
    middles = (units.time[units.offsets[:-1]] + units.time[units.offsets[1:] - 1]) // 2
    labels = []
    for n, (name, animal, middle) in enumerate(zip(units.names, animals, map(from_micros, middles), strict=True)):
        own = [row for row in matches[name] if rows[row].individual == name] or matches[animal]
        own = [row for row in own if values[row] is not None and (trips[row] is None or trips[row] == firsts[TRIP][n])]
        dated = [row for row in own if (rows[row].start or middle) <= middle <= (rows[row].end or middle)]
        found = sorted({values[row] for row in (dated if len({values[row] for row in own}) > 1 else own) or own})
        if len(found) > 1:
            raise InputError(
                f"The labels give '{name}' more than one {label}: {listed(found)}. Keep one or, for labels of trips, "
                "add a column `trip` and set unit=trip."
            )
        labels.append(found[0] if found else None)
    if not any(labels):
        raise InputError(
            f"No track has a {label} in the labels. They name {listed(table['individual'].head(3).to_list())}, and the "
            f"tracks are of {listed(animals[:3])}. Use the same names in both."
        )
    return pl.Series(labels, dtype=pl.String)


def without(labels: pl.Series, unlabelled: Sequence[str], column: str) -> pl.Series:
    """With null for the words that mean no label."""
    words, plain = [*meaning(pl.Series(unlabelled, dtype=pl.String), column), ""], meaning(labels, column)
    return labels.set((plain.is_in(words) | plain.str.strip_suffix(".0").is_in(words)).fill_null(False), None)


def number_classes(labels: pl.Series, label: str) -> tuple[list[str], Ints]:
    """The classes' names, and the number of each label's, which is -1 for none."""
    names = labels.drop_nulls().unique().sort().to_list()
    if not names:
        raise InputError(f"Nothing has a value in '{label}'. Add the labels, or choose another column.")
    if len(names) == 1:
        raise InputError(f"There is a single class: every '{label}' is '{names[0]}'. Label at least two.")
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"'{label}' has {len(names):,} values, and the limit is {MOST_CLASSES} classes. Group them, or choose "
            f"another column."
        )
    return names, labels.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()


def check_animals(names: list[str], classes: Ints, owners: Ints, label: str) -> None:
    animals = animals_in(classes, owners)
    if len(few := np.flatnonzero(animals < FEWEST_ANIMALS)):
        raise InputError(
            f"Too few animals: each {label} needs {FEWEST_ANIMALS}, and "
            f"{listed([f'{names[n]!r} has {animals[n]}' for n in few])}. "
            "Add animals, or name a rare class in `unlabelled` to leave it out."
        )
