"""Finds datasets by area, dates and species. The index narrows the tracks down, and their own fixes decide."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Literal

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, field_validator
from sqlalchemy import ColumnElement, Select, func, or_, select

from wingtrace.arrays import Bounds, bounds_of
from wingtrace.environment.grid import GridInfo
from wingtrace.errors import InputError
from wingtrace.store.edits import current_edits, edited_folder
from wingtrace.store.extents import FINDABLE, index_datasets, naming_damage
from wingtrace.store.models import Dataset, Extent, Member, Study
from wingtrace.store.store import Store
from wingtrace.tables.names import bare
from wingtrace.trajectory.outline import SLACK_DEG
from wingtrace.trajectory.tracks import IN_USE

_SPECIES = re.compile(
    r"(?:individual|animal)?(?:species|taxon|scientific|latin|common(?=name))(?:canonical)?(?:name|code)?"
)
_SHOWN_POINTS = 500


class Query(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True, extra="forbid")

    west: float = Field(-180, ge=-540, le=540)
    south: float = Field(-90, ge=-90, le=90)
    east: float = Field(180, ge=-540, le=540, description="Less than west for an area across the date line.")
    north: float = Field(90, ge=-90, le=90)
    start: date | None = Field(None, description="The first day, in UTC.")
    end: date | None = Field(None, description="The last day, which is included.")
    species: str = Field("", max_length=200, description="A part of its name, in any case.")
    kind: Literal["tracks", "grid", "shapes"] | None = None
    after: str = Field("", description="The `next` of the page before.")
    limit: int = Field(20, ge=1, le=100)

    @field_validator("start", "end", mode="before")
    @classmethod
    def _is_a_day(cls, given: object) -> object:
        if isinstance(given, str) and not re.match(r"\d{4}-\d\d-\d\d", given):
            raise ValueError("write a day, like 2015-08-31")
        return given

    def longitudes(self) -> tuple[float, float]:
        """West in -180..180, and east no less than that."""
        turns = 360 * ((self.west + 180) // 360)
        east = self.east + 360 * max(0, -((self.east - self.west) // 360))
        return self.west - turns, east - turns

    def period(self) -> tuple[datetime, datetime]:
        return datetime.combine(self.start or date.min, time.min, UTC), datetime.combine(
            self.end or date.max, time.max, UTC
        )


class Hit(BaseModel):
    """For tracks, everything describes only the fixes that match."""

    study_id: str
    study: str
    dataset_id: str
    dataset: str
    kind: str
    start: datetime | None = None
    end: datetime | None = None
    bounds: Bounds
    fixes: int = 0
    animals: list[str] = []
    species: list[str] = []
    points: list[tuple[float, float]] = []
    """An even sample of the fixes, as longitude and latitude."""


class Hits(BaseModel):
    hits: list[Hit]
    next: str | None = None


def search(store: Store, user_id: str, query: Query) -> Hits:
    """The uploaded datasets in the user's studies, newest first."""
    if query.south > query.north or query.period()[0] > query.period()[1]:
        raise InputError("The area or the period ends before it starts. Check south and north, and the dates.")
    found: list[Hit] = []
    for hit in _hits(store, user_id, query):
        if len(found) == query.limit:
            return Hits(hits=found, next=found[-1].dataset_id)
        found.append(hit)
    return Hits(hits=found)


def candidates(store: Store, query: Query) -> Select[str]:
    """The datasets that may match. For grids and layers, which are boxes, that is exact."""
    (west, east), (start, end) = query.longitudes(), query.period()

    def near(slack: float, turn: int) -> ColumnElement[bool]:
        box = west + turn - slack, query.south - slack, east + turn + slack, query.north + slack
        meets = (Extent.east >= box[0]) & (Extent.north >= box[1]) & (Extent.west <= box[2]) & (Extent.south <= box[3])
        if store.engine.dialect.name == "postgresql":
            meets &= func.ST_DWithin(Extent.shape, func.ST_MakeEnvelope(*box, 4326), 1e-9)
        return meets

    def within(slack: float) -> ColumnElement[bool]:
        return or_(*(near(slack, turn) for turn in (-360, 0, 360)))

    during = Extent.start.is_(None) | ((Extent.start <= end) & (Extent.end >= start))
    parts = select(Extent.dataset_id).join(Dataset).where(during, within(SLACK_DEG))
    return parts.where((Dataset.kind == "tracks") | within(0))


def _hits(store: Store, user_id: str, query: Query) -> Iterator[Hit]:
    wanted: list[ColumnElement[bool]] = [
        FINDABLE,
        Dataset.study_id.in_(select(Member.study_id).filter_by(user_id=user_id)),
    ]
    wanted += [Dataset.kind == kind for kind in (query.kind, query.species and "tracks") if kind]
    index_datasets(store, *wanted)
    with store.read() as session:
        rows = select(Dataset, Study).join(Study).where(*wanted, Dataset.id.in_(candidates(store, query)))
        found = session.execute(rows.order_by(Dataset.created.desc(), Dataset.id)).all()
    ids = ["", *(dataset.id for dataset, _ in found)]
    if query.after not in ids:
        raise InputError("The data have changed since the page before. Search again.")
    for dataset, study in found[ids.index(query.after) :]:
        with naming_damage(dataset.name):
            about = _matching_fixes(store, dataset, query) if dataset.kind == "tracks" else _whole(store, dataset)
        if about:
            names = {"study_id": study.id, "study": study.name, "dataset_id": dataset.id, "dataset": dataset.name}
            yield Hit.model_validate(names | {"kind": dataset.kind} | about)


def _whole(store: Store, dataset: Dataset) -> dict[str, object]:
    with store.read(binned=True) as session:
        info = session.get_one(Dataset, dataset.id).info
    if dataset.kind == "shapes":
        return {"bounds": info["bounds"]}
    fields = GridInfo.model_validate(info).fields
    start = min((field.start for field in fields if field.start), default=None)
    end = max((field.end for field in fields if field.end), default=None)
    return {"bounds": fields[0].bounds, "start": start, "end": end}


def _matching_fixes(store: Store, dataset: Dataset, query: Query) -> dict[str, object] | None:
    edits = current_edits(store, dataset.study_id, labels=False)
    table = pl.scan_parquet(edited_folder(store, dataset.study_id, dataset.id, edits) / "fixes.parquet", glob=False)
    named = [pl.col(name).cast(pl.String) for name in table.collect_schema() if _SPECIES.fullmatch(bare(name))]
    west, east = query.longitudes()
    fixes = table.filter(
        IN_USE,
        pl.col("time").is_between(*query.period()),
        pl.col("lat").is_between(query.south, query.north),
        pl.any_horizontal(pl.col("lon").is_between(west + turn, east + turn) for turn in (-360, 0, 360)),
    )
    if query.species:
        matches = (name.str.to_lowercase().str.contains(query.species.lower(), literal=True) for name in named)
        fixes = fixes.filter(pl.any_horizontal(False, *matches))
    species = pl.coalesce(*named, pl.lit(None, pl.String))
    found = fixes.select("individual", "time", "lon", "lat", species=species).collect()
    if found.is_empty():
        return None
    return {
        "start": found["time"].min(),
        "end": found["time"].max(),
        "bounds": bounds_of(found["lon"].to_numpy(), found["lat"].to_numpy()),
        "fixes": len(found),
        "animals": found["individual"].unique().sort().to_list(),
        "species": found["species"].drop_nulls().unique().sort().head(20).to_list(),
        "points": found.select("lon", "lat").gather_every(len(found) // _SHOWN_POINTS + 1).rows(),
    }
