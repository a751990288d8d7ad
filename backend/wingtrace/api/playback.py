"""Fixes for the map and the dashboard, as Arrow. Times are milliseconds."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field

from wingtrace.api.access import Viewer
from wingtrace.process.playback import Playback, Stretch, Window
from wingtrace.process.series import ColumnInfo, thin_series
from wingtrace.store.edits import current_edits, edited_folder
from wingtrace.trajectory.edits import Overrule
from wingtrace.trajectory.paths import numbers
from wingtrace.trajectory.sensors import Sensors

router = APIRouter(prefix="/studies/{study_id}/datasets/{dataset_id}", tags=["playback"])

_LIMIT_MS = 1e15
_Degrees = Annotated[float, Field(ge=-1e5, le=1e5)]
_GapSeconds = Annotated[float | None, Field(gt=0, le=1e10, description="Longer steps are gaps. Default: by animal.")]


class ArrowResponse(Response):
    media_type = "application/vnd.apache.arrow.stream"

    def render(self, content: pl.DataFrame) -> bytes:
        out = io.BytesIO()
        content.rechunk().write_ipc_stream(out, compat_level=pl.CompatLevel.oldest())
        return out.getvalue()


class WindowQuery(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    start: float = Field(-_LIMIT_MS, ge=-_LIMIT_MS, le=_LIMIT_MS)
    end: float = Field(_LIMIT_MS, ge=-_LIMIT_MS, le=_LIMIT_MS)
    aligned: bool = Field(False, description="Whether start and end count from each animal's first fix.")
    zoom: float = Field(22, ge=0, le=24)
    west: float = -180
    south: float = -90
    east: float = 180
    north: float = 90
    interval_s: float = Field(0, ge=0, le=1e10)
    gap_s: _GapSeconds = None
    column: str | None = None


@lru_cache(maxsize=8)
def _open(folder: Path) -> Playback:
    return Playback(pl.scan_parquet(folder / "fixes.parquet", glob=False))


@lru_cache(maxsize=2)
def _open_sensors(folder: Path) -> Sensors:
    return Sensors.load(folder)


def _playback(dataset_id: str, access: Viewer) -> Playback:
    store, dataset = access.server.store, access.dataset(dataset_id, "tracks")
    edits = current_edits(store, access.study_id)
    return _open(edited_folder(store, access.study_id, dataset.id, edits)).with_labels(edits.labels)


_Playback = Annotated[Playback, Depends(_playback)]


def _micros(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1e6)


@router.get("/fixes.arrow", response_class=ArrowResponse)
def fixes_in_window(playback: _Playback, query: Annotated[WindowQuery, Query()]) -> ArrowResponse:
    """Columns animal, time, lon, lat, gap and value, thinned to what the zoom shows."""
    view = (query.west, query.south, query.east, query.north)
    start, end, interval = round(query.start * 1000), round(query.end * 1000), round(query.interval_s * 1e6)
    window = Window(start, end, query.aligned, query.zoom, view, interval)
    return ArrowResponse(playback.window(window, query.column, _micros(query.gap_s)))


@router.get("/series.arrow", response_class=ArrowResponse)
def column_over_time(
    playback: _Playback,
    animal: int,
    column: str,
    bins: Annotated[int, Query(ge=1, le=100_000)] = 4000,
    gap_s: _GapSeconds = None,
) -> ArrowResponse:
    return ArrowResponse(playback.series(animal, column, bins, _micros(gap_s)))


@router.get("/column")
def describe_column(playback: _Playback, name: str) -> ColumnInfo:
    return playback.column(name)[1]


@router.get("/flagged.arrow", response_class=ArrowResponse)
def flagged_fixes(playback: _Playback) -> ArrowResponse:
    """Columns individual, time (ISO 8601), lon, lat and flag."""
    return ArrowResponse(playback.flagged())


@router.get("/fix")
def nearest_fix(
    playback: _Playback, animal: int, time: Annotated[float, Query(ge=-_LIMIT_MS, le=_LIMIT_MS)]
) -> Overrule:
    """The animal's fix in use that is nearest to the time."""
    return playback.nearest_fix(animal, round(time * 1000))


class Lasso(BaseModel):
    outline: list[tuple[_Degrees, _Degrees]] = Field(
        min_length=3, max_length=20_000, description="Longitudes and latitudes."
    )
    animals: list[int]


@router.post("/lasso")
def stretches_in_lasso(playback: _Playback, body: Lasso) -> list[Stretch]:
    """Each run of these animals' fixes that lies inside the outline."""
    return playback.within(body.outline, body.animals)


@router.get("/sensor.arrow", response_class=ArrowResponse)
def sensor_over_time(
    dataset_id: str, access: Viewer, animal: str, column: str, bins: Annotated[int, Query(ge=1, le=100_000)] = 4000
) -> ArrowResponse:
    """One column of a dataset of sensors, for the animal of this name. It has no rows if none are that animal's."""
    store, dataset = access.server.store, access.dataset(dataset_id, "sensors")
    sensors = _open_sensors(store.dataset_path(access.study_id, dataset.id))
    samples = sensors.only(column).of_animals([animal], current_edits(store, access.study_id, labels=False).animals)
    return ArrowResponse(thin_series(samples["time"].to_physical().to_numpy(), numbers(samples, column), bins))


@router.get("/shapes.geojson", response_class=FileResponse)
def shapes_for_the_map(dataset_id: str, access: Viewer) -> FileResponse:
    folder = access.server.store.dataset_path(access.study_id, access.dataset(dataset_id, "shapes").id)
    return FileResponse(folder / "shapes.geojson", media_type="application/geo+json")
