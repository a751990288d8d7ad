"""Stored tables as files."""

import uuid
from pathlib import Path
from typing import Annotated

import polars as pl
from fastapi import HTTPException, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from wingtrace.api.access import Access
from wingtrace.files import remove
from wingtrace.formats import SUFFIXES
from wingtrace.formats import Format as Format
from wingtrace.tables.export import iso_times
from wingtrace.tables.geometry import shapes_as_text
from wingtrace.trajectory.export import export_table


class _Download(FileResponse):
    chunk_size = 1 << 20


def stored_table(folder: Path, name: str) -> Path:
    for path in folder.glob("*.parquet"):
        if path.stem == name:
            return path
    raise HTTPException(404, f"There is no table '{name}'.")


def download(access: Access, table: Path, title: str, format: Format) -> FileResponse:
    filename = f"{title.replace('/', ' ')} {table.stem}{SUFFIXES[format]}"
    if format == "parquet":
        return _Download(table, filename=filename)
    path = access.server.store.scratch_path("downloads") / uuid.uuid4().hex
    export_table(pl.scan_parquet(table, glob=False), path, format, name=table.stem)
    return _Download(path, filename=filename, background=BackgroundTask(remove, path))


RowOffset = Annotated[int, Query(ge=0, le=2**31)]
RowLimit = Annotated[int, Query(ge=1, le=1000)]


def first_rows(table: Path, offset: int, limit: int) -> list[list[str | None]]:
    """Rows as the CSV would show them, without its escaping, and with a geometry as its type."""
    rows = iso_times(shapes_as_text(pl.scan_parquet(table, glob=False).slice(offset, limit), brief=True))
    return [list(row) for row in rows.select(pl.all().cast(pl.String)).collect().iter_rows()]
