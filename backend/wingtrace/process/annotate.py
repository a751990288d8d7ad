"""Adds the values of grids to fixes."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wingtrace.arrays import Floats
from wingtrace.environment.grid import Field, Grid
from wingtrace.environment.sampling import STATUSES, Method, Sampler
from wingtrace.environment.variables import Vector, find_vectors
from wingtrace.errors import InputError, listed
from wingtrace.process.wind import wind_columns
from wingtrace.trajectory.tracks import COLUMNS, with_new_columns

_BLOCK = 125_000
_STATUS = pl.Series(STATUSES, dtype=pl.Enum(STATUSES))


@dataclass(frozen=True)
class Annotation:
    fixes: pl.DataFrame
    fields: dict[str, Field]
    """The field behind each new column, which also has a column NAME_status."""
    wind: tuple[str, str] | None
    """The columns that the wind was taken from."""
    notes: list[str]


def annotated_columns(fixes: pl.DataFrame) -> list[str]:
    """The columns that `annotate` has added, known by their status columns. The wind's direction is left out."""
    sampled = [name for name in fixes.columns if f"{name}_status" in fixes.columns and fixes[name].dtype.is_float()]
    of_wind = ("wind_east_ms", "wind_north_ms", "wind_speed_ms", "wind_support_ms", "crosswind_ms", "airspeed_ms")
    return sampled + [name for name in of_wind if sampled and name in fixes.columns]


def annotate(
    fixes: pl.DataFrame,
    grids: Sequence[Grid],
    method: Method = "linear",
    progress: Callable[[float], None] = lambda done: None,
) -> Annotation:
    notes: list[str] = []
    tiles = {first: others for grid in grids for first, others in _tiles(grid.fields).items()}
    fields = _name_fields(_join(list(tiles)), notes)
    names = list(fields)
    vector = _choose_wind(list(fields.values()), notes)
    wind = (names[vector.u], names[vector.v]) if vector else None

    # Whole columns, which the system gives in large pages, fill much faster than an array for each block.
    columns: dict[str, NDArray[Any]] = {}

    def sample_block(start: int) -> None:
        block = fixes[start : start + _BLOCK]
        sampler = Sampler(block["lon"].to_numpy(), block["lat"].to_numpy(), method)
        times = block["time"].to_physical().to_numpy()
        samples = {name: sampler.sample(field, times) for name, field in fields.items()}
        for name, field in fields.items():
            for tile in tiles.get(field, ()):
                samples[name] = samples[name].or_else(sampler.sample(tile, times))
        numbers: dict[str, Floats] = {name: sample.values.astype(np.float32) for name, sample in samples.items()}
        if wind:
            east, north = sampler.east_north(fields[wind[0]], *(samples[name].values for name in wind))
            numbers |= wind_columns(east, north, block["speed_ms"].to_numpy(), block["heading_deg"].to_numpy())
        for name, values in (numbers | {f"{name}_status": one.status for name, one in samples.items()}).items():
            if name not in columns:
                columns.setdefault(name, np.empty(len(fixes), values.dtype))
            columns[name][start : start + _BLOCK] = values

    starts = range(0, len(fixes), _BLOCK)
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for done, _ in enumerate(pool.map(sample_block, starts), 1):
            progress(done / len(starts))
    finally:
        pool.shutdown(cancel_futures=True)
    added = pl.DataFrame(
        [
            _STATUS.gather(values).alias(name)
            if values.dtype == np.uint8
            else pl.Series(name, values, nan_to_null=True)
            for name, values in columns.items()
        ]
    )
    if taken := [name for name in fixes.columns if name in added.columns]:
        notes.append(f"The tracks had columns of the new names, which now end in _file: {listed(taken)}.")
    return Annotation(with_new_columns(fixes, *added), fields, wind, notes)


def _tiles(fields: list[Field]) -> dict[Field, list[Field]]:
    """Each field with the other pieces of it, where one product was downloaded as several areas."""
    groups: dict[Field, list[Field]] = {}
    for field in fields:
        first = next((first for first, others in groups.items() if all(map(field.adjoins, [first, *others]))), None)
        if first is None:
            groups[field] = []
        else:
            groups[first].append(field)
    return groups


def _join(fields: list[Field]) -> list[Field]:
    """Parts of one series that were imported apart become one field."""
    joined: list[Field] = []
    for field in dict.fromkeys(fields):
        index = next((n for n, earlier in enumerate(joined) if earlier.continues(field)), None)
        if index is None:
            joined.append(field)
        else:
            joined[index] = joined[index].joined(field)
    return joined


def _name_fields(fields: list[Field], notes: list[str]) -> dict[str, Field]:
    named: dict[str, Field] = {}
    for field in fields:
        name, copy = field.variable.name, 1
        while name in named or name in COLUMNS:
            name = f"{field.variable.name}_{(copy := copy + 1)}"
        if copy > 1:
            notes.append(f"The name '{field.variable.name}' was taken, so the later grid's column is '{name}'.")
        named[name] = field
    return named


def _choose_wind(fields: list[Field], notes: list[str]) -> Vector | None:
    """Of several winds, the lowest by the height in its name, and then the first given."""
    winds = [vector for vector in find_vectors([field.variable for field in fields]) if vector.kind == "wind"]

    def height(vector: Vector) -> tuple[bool, int, bool]:
        variable = fields[vector.u].variable
        return bool(variable.level), int((re.findall(r"\d+", variable.name) or ["10"])[0]), variable.name.endswith("n")

    if not winds:
        if any(re.search(r"wind|wnd|^[uv]\d|^[uv]as", field.variable.wording) for field in fields):
            notes.append("There are no wind columns, as no grid has both an eastward and a northward wind.")
        return None
    wind = min(winds, key=height)
    u = fields[wind.u]
    if u.variable.grid_relative is None and u.geometry.is_turned():
        raise InputError(f"'{u.variable.name}' does not say which way it points. Import both components together.")
    if len(winds) > 1:
        notes.append(f"The grids hold {len(winds)} winds. The wind columns come from the one in '{u.variable.name}'.")
    return wind
