"""The index of where and when each uploaded dataset lies."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import polars as pl
import shapely
from geoalchemy2 import WKBElement
from polars.exceptions import PolarsError
from sqlalchemy import ColumnElement, exists, insert, select
from sqlalchemy.orm import undefer

from wingtrace.environment.grid import GridInfo
from wingtrace.errors import InputError
from wingtrace.store.models import Dataset, Extent, Study
from wingtrace.store.store import Store
from wingtrace.trajectory.outline import outlines

FINDABLE = Dataset.kind.in_(("tracks", "grid", "shapes")) & Dataset.job_id.is_(None) & ~Dataset.draft
_UNINDEXED = ~exists().where(Extent.dataset_id == Dataset.id)


def index_datasets(store: Store, *conditions: ColumnElement[bool]) -> None:
    """Index those that are not yet. It runs in the background and before every search, so no import waits for it."""
    with store.read() as session:
        ids = session.scalars(select(Dataset.id).join(Study).where(FINDABLE, _UNINDEXED, *conditions)).all()
    for id in ids:
        with store.read() as session:
            dataset = session.get(Dataset, id, options=[undefer("*")])
        if dataset is None:
            continue
        with naming_damage(dataset.name):
            rows = [_row(store, id, number, *part) for number, part in enumerate(_parts(store, dataset))]
        with store.write() as session:
            if rows and session.scalar(select(Dataset.id).where(Dataset.id == id, _UNINDEXED)):
                session.execute(insert(Extent), rows)


def _parts(store: Store, dataset: Dataset) -> Iterator[tuple[datetime | None, datetime | None, Any]]:
    """Flagged fixes count too, since an edit can put them back in use."""
    if dataset.kind == "tracks":
        path = store.dataset_path(dataset.study_id, dataset.id) / "fixes.parquet"
        yield from outlines(pl.read_parquet(path, columns=["individual", "time", "lon", "lat"], glob=False))
    elif dataset.kind == "grid":
        for field in GridInfo.model_validate(dataset.info).fields:
            yield field.start, field.end, shapely.box(*field.bounds)
    else:
        yield None, None, shapely.box(*dataset.info["bounds"])


def _row(store: Store, id: str, part: int, start: datetime | None, end: datetime | None, shape: Any) -> dict[str, Any]:
    binary = shapely.to_wkb(shapely.set_srid(shape, 4326), include_srid=True)
    stored = WKBElement(binary, extended=True) if store.engine.dialect.name == "postgresql" else binary
    box = dict(zip(("west", "south", "east", "north"), shape.bounds, strict=True))
    return {"dataset_id": id, "part": part, "start": start, "end": end, "shape": stored, **box}


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Around the reading of a dataset's stored files."""
    try:
        yield
    except (FileNotFoundError, PolarsError) as error:
        raise InputError(
            f"The stored files of '{name}' are missing or damaged. Ask an admin to copy them back from a backup, "
            f"or delete it."
        ) from error
