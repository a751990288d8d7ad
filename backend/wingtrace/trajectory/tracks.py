"""A set of tracks in memory and on disk."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel

from wingtrace.arrays import SECOND, Bounds, Ints, bounds_of

COLUMNS = ["individual", "time", "lon", "lat", "step_m", "speed_ms", "heading_deg", "flag"]
IN_USE = pl.col("flag") == ""
BY_HAND = "left out by hand"
OVERRULED = "overruled"
"""A column that is true for a fix that someone has put back in use by hand."""
RESUMES = "resumes"
"""A column that is true where a selection has dropped the fixes just before, so that the step is not joined up."""
TRUTHS = (OVERRULED, RESUMES, "trip_complete")
UTC_TIME = pl.Datetime("us", "UTC")
NONE_REJECTED = pl.DataFrame(schema={"line": pl.Int64, "reason": pl.String, "value": pl.String, "file": pl.String})


class FileReading(BaseModel):
    """How one file or sheet was read."""

    file: str
    format: str
    rows: int
    columns: list[str]
    lon: str
    lat: str
    time: list[str]
    individual: str | None
    timezone: str
    date_order: str | None
    order_in_doubt: bool = False
    """The dates were read in the order given, though the other order would keep them far closer together."""
    first_rows: list[list[str | None]] = []


class Animal(BaseModel):
    individual: str
    fixes: int
    start: datetime
    end: datetime
    length_m: float
    attributes: dict[str, str] = {}
    """Its value in each column that never changes within an animal."""


class Basis(BaseModel):
    """The analyses that made some tracks from the paths as then edited, and a hash of those edits."""

    analyses: list[str]
    edits: str


class TracksInfo(BaseModel):
    """What a set of tracks holds. Extent and animals count the fixes in use."""

    rows: int
    fixes: int
    individuals: int
    flagged: dict[str, int]
    rejected: dict[str, int]
    start: datetime | None
    end: datetime | None
    bounds: Bounds | None
    animals: list[Animal]
    numeric_columns: list[str]
    text_columns: list[str]
    readings: list[FileReading]
    notes: list[str]
    basis: Basis | None = None

    @classmethod
    def load(cls, folder: Path) -> TracksInfo:
        return cls.model_validate_json((folder / "tracks.json").read_bytes())


@dataclass(frozen=True)
class Tracks:
    kind: ClassVar[Literal["tracks"]] = "tracks"

    fixes: pl.DataFrame
    """COLUMNS and then the file's own, sorted by individual and time. `flag` is "" for a fix in use."""
    rejected: pl.DataFrame
    """line, reason, value, file."""
    readings: list[FileReading]
    notes: list[str]
    basis: Basis | None = None

    def of_positions(self, fixes: pl.DataFrame) -> Tracks:
        """Tracks of computed positions, which are no longer the rows of any file."""
        return replace(self, fixes=fixes, rejected=self.rejected.clear(), readings=[])

    def animals(self) -> pl.DataFrame:
        """One row for each animal that has a fix in use."""
        start, end = pl.first("time"), pl.last("time")
        duration = (end - start).dt.total_microseconds() / SECOND
        groups = self.fixes.lazy().filter(IN_USE).group_by("individual")
        table = groups.agg(fixes=pl.len(), start=start, end=end, duration_s=duration, length_m=pl.sum("step_m"))
        return table.sort("individual").collect()

    def attributes(self) -> pl.DataFrame:
        """One row for each animal, with the columns that never change within one."""
        own = self.fixes.drop(COLUMNS[1:])
        moves_on = pl.col("individual").ne_missing(pl.col("individual").shift())
        names = [name for name in own.columns[1:] if not name.endswith("_status")]
        for table in (own.gather_every(max(1, len(own) // 2000)), own):  # a sample rules most of them out
            kept = (pl.col(name).eq_missing(pl.col(name).shift()) | moves_on for name in names)
            steady = table.lazy().select(one.all() for one in kept).collect()
            names = [one.name for one in steady if one.item()]
        return own.select("individual", *names)[first_rows(own["individual"])[:-1]]

    def steady_columns(self) -> list[str]:
        """The columns whose value at a fix holds until the next: text, trips and the animals' attributes."""
        texts = [name for name, dtype in self.fixes.schema.items() if dtype == pl.String or name.startswith("trip")]
        steady = {*texts, *self.attributes().columns}
        return [name for name in self.fixes.columns if name in steady]

    def describe(self) -> TracksInfo:
        used = self.fixes.select("lon", "lat").filter(self.fixes["flag"] == "")
        animals = self.animals()
        table = self.attributes().cast(pl.String).iter_rows(named=True)
        attributes = {row.pop("individual"): {k: v for k, v in row.items() if v is not None} for row in table}
        start, end = animals.select(pl.min("start"), pl.max("end")).row(0)
        others = {name: dtype for name, dtype in self.fixes.schema.items() if name not in (*COLUMNS[:2], "flag")}
        return TracksInfo(
            rows=len(self.fixes) + len(self.rejected),
            fixes=len(self.fixes),
            individuals=len(first_rows(self.fixes["individual"])) - 1,
            flagged=tally(self.fixes["flag"].filter(self.fixes["flag"] != "")),
            rejected=tally(self.rejected["reason"]),
            start=start,
            end=end,
            bounds=bounds_of(used["lon"].to_numpy(), used["lat"].to_numpy()) if len(used) else None,
            animals=[Animal(**row, attributes=attributes[row["individual"]]) for row in animals.iter_rows(named=True)],
            numeric_columns=[name for name, dtype in others.items() if dtype.is_numeric()],
            text_columns=[name for name, dtype in others.items() if not dtype.is_numeric()],
            readings=self.readings,
            notes=self.notes,
            basis=self.basis,
        )

    def save(self, folder: Path) -> TracksInfo:
        folder.mkdir()
        self.fixes.write_parquet(folder / "fixes.parquet", compression="lz4")
        self.rejected.write_parquet(folder / "rejected.parquet")
        info = self.describe()
        (folder / "tracks.json").write_text(info.model_dump_json(), encoding="utf-8")
        return info

    @classmethod
    def load(cls, folder: Path) -> Tracks:
        info = TracksInfo.load(folder)
        fixes, rejected = (pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("fixes", "rejected"))
        return cls(fixes, rejected, info.readings, info.notes, info.basis)


def first_rows(individual: pl.Series) -> Ints:
    """Where each individual's rows begin in a sorted table, and then the table's length."""
    return np.concatenate([[0], individual.rle().struct.field("len").cum_sum().to_numpy()]).astype(np.int64)


def truth(schema: Mapping[str, Any], name: str) -> pl.Expr:
    """One of TRUTHS; false where the fixes lack it, or the file has some other column of that name."""
    return pl.col(name) if schema.get(name) == pl.Boolean else pl.lit(False)


def free_name(name: str, taken: list[str], suffix: str = "_file") -> str:
    while name in taken:
        name += suffix
    return name


def with_new_columns(fixes: pl.DataFrame, *columns: pl.Series) -> pl.DataFrame:
    """Add columns. Any of the same name that the fixes already have get the ending _file."""
    taken = fixes.columns + [column.name for column in columns]
    return fixes.rename({c.name: free_name(c.name, taken) for c in columns if c.name in fixes.columns}).hstack(
        list(columns)
    )


def tally(reasons: pl.Series) -> dict[str, int]:
    return dict(sorted(reasons.value_counts().iter_rows()))
