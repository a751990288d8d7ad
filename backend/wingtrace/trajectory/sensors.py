"""Sensor records (depth, immersion, acceleration), kept at their own rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Literal

import polars as pl
from pydantic import BaseModel

from wingtrace.arrays import SECOND
from wingtrace.errors import InputError, reading
from wingtrace.tables.names import bare
from wingtrace.tables.numbers import typed, uses_decimal_comma
from wingtrace.tables.sources import Source
from wingtrace.tables.table import TextTable, Wanted, check_size
from wingtrace.tables.time_columns import names_a_time
from wingtrace.tables.times import read_times
from wingtrace.tables.workbook import read_tables
from wingtrace.trajectory.deployments import Deployment, assign, within_name
from wingtrace.trajectory.individuals import find_individual
from wingtrace.trajectory.options import FILE_NAME, SensorOptions
from wingtrace.trajectory.order import in_order
from wingtrace.trajectory.paths import column
from wingtrace.trajectory.rows import named_column, time_columns
from wingtrace.trajectory.tracks import UTC_TIME, free_name

_NO_READING = -9999


class SensorsInfo(BaseModel):
    samples: int
    rejected: int
    names: list[str]
    """The animals or tags, as the files name them."""
    start: datetime
    end: datetime
    numeric_columns: list[str]
    text_columns: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Sensors:
    kind: ClassVar[Literal["sensors"]] = "sensors"

    samples: pl.DataFrame
    """individual, time, then the file's own columns; sorted."""
    rejected: pl.DataFrame
    notes: list[str]

    def only(self, name: str) -> Sensors:
        return replace(self, samples=self.samples.select("individual", "time", column(self.samples, name)).drop_nulls())

    def of_animals(self, animals: Sequence[str], deployments: Sequence[Deployment]) -> pl.DataFrame:
        """The samples that belong to these animals, under their names: by the table of animals, or else by name."""
        samples = self.samples
        if deployments:
            samples, outside = assign(samples, deployments, attributes=False)
            samples = samples.filter(~outside).select(self.samples.columns)

        def animal(name: str) -> str | None:
            holders = [one for one in animals if within_name(one, [name])]
            return (
                name if name in animals else within_name(name, animals) or (holders[0] if len(holders) == 1 else None)
            )

        names = {name: animal(name) for name in samples["individual"].unique()}
        named = samples.with_columns(pl.col("individual").replace_strict(names, default=None, return_dtype=pl.String))
        return in_order(named.drop_nulls("individual"))

    def save(self, folder: Path) -> SensorsInfo:
        folder.mkdir()
        self.samples.write_parquet(folder / "samples.parquet", compression="lz4")
        self.rejected.write_parquet(folder / "rejected.parquet")
        own = list(self.samples.schema.items())[2:]
        start, end = self.samples.select(pl.min("time"), end=pl.max("time")).row(0)
        return SensorsInfo(
            samples=len(self.samples),
            rejected=len(self.rejected),
            names=self.samples["individual"].unique().sort().to_list(),
            start=start,
            end=end,
            numeric_columns=[name for name, dtype in own if dtype.is_numeric()],
            text_columns=[name for name, dtype in own if not dtype.is_numeric()],
            notes=self.notes,
        )

    @classmethod
    def load(cls, folder: Path) -> Sensors:
        samples, rejected = (
            pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("samples", "rejected")
        )
        return cls(samples, rejected, [])


def has_a_time(names: Sequence[str]) -> bool:
    return any(len(name) < 40 and (names_a_time(name) or "yyyy" in name.lower()) for name in names)


def read_sensors(sources: Sequence[Source], options: SensorOptions) -> Sensors:
    parts: list[Sensors] = []
    for source in sources:
        with reading(source.name):
            parts += [_read(table, source, options) for table in read_tables(source, Wanted(has_a_time))]
            check_size(sum(len(part.samples) for part in parts), 0)
    samples = in_order(pl.concat((part.samples for part in parts), how="diagonal_relaxed"))
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    return Sensors(samples, pl.concat(part.rejected for part in parts), notes)


def _read(table: TextTable, source: Source, options: SensorOptions) -> Sensors:
    cells = table.cells
    if cells.is_empty():
        raise InputError("it has a header but no rows. Export it again with its records.")
    chosen = {key: named_column(table, key, name) for key in ("time", "date") if (name := getattr(options, key))}
    when = time_columns(table, chosen)
    who = None
    if options.individual != FILE_NAME:
        who = named_column(table, "individual", options.individual) if options.individual else find_individual(table)
    names = (
        cells[who] if who and not options.animal else pl.repeat(options.animal or source.stem, len(cells), eager=True)
    )
    times = read_times(table, when, timezone=options.timezone, order=options.date_order, groups=names)
    reasons = pl.select(
        pl.coalesce(table.faults, times.reasons, pl.when(names.is_null()).then(pl.lit("no individual")))
    ).to_series()
    sound, notes = reasons.is_null(), list(times.notes)
    samples = pl.DataFrame({"individual": names, "time": times.micros.cast(UTC_TIME)}).filter(sound)
    for name in (name for name in cells.columns if name not in (who, *when.names)):
        text = cells[name].filter(sound)
        if not text.count():
            continue
        if text.drop_nulls().head(1000).str.contains("(?i)^(wet|dry)$").all():
            text = text.str.to_lowercase().replace({"wet": "1", "dry": "0"})
            notes.append(f"In '{name}', wet is 1 and dry is 0.")
        thousands = text.drop_nulls().head(1000).str.contains(r"^-?\d{1,3}(,\d{3})*$").all()
        values = typed(text, uses_decimal_comma(text) and not thousands)
        if values.dtype.is_numeric() and (marks := (values == _NO_READING).fill_null(False)).any():
            values = values.set(marks, None)
            notes.append(f"In '{name}', {_NO_READING} is taken for no reading.")
        samples = samples.with_columns(values.alias(free_name(name, samples.columns)))
    if samples.width < 3:
        raise InputError("it has no values beside the time. Export it again with its sensor columns.")
    if duration := _elapsed_column(samples):
        samples = samples.with_columns(pl.col("time") - pl.duration(microseconds=pl.col(duration) * SECOND))
        notes.append(f"Each row was written at the end of its '{duration}', and is placed at the start.")
    rejected = pl.DataFrame({"line": table.lines, "reason": reasons, "value": times.text}).filter(~sound)
    return Sensors(samples, rejected.with_columns(file=pl.lit(source.name)), notes)


def _elapsed_column(samples: pl.DataFrame) -> str | None:
    """A column of varying durations that are the seconds since the row before."""
    steps = samples["time"].diff().dt.total_seconds()
    for name in (name for name in samples.columns if bare(name).startswith("duration")):
        seconds = samples[name]
        varies = seconds.dtype.is_numeric() and seconds.n_unique() > 2 and not seconds.has_nulls()
        if varies and ((seconds - steps).abs() <= 1).sum() >= 0.9 * (len(steps) - 1):
            return name
    return None
