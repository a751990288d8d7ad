"""A result's tables as Arrow, from which the browser replays one pair of animals."""

import math

import polars as pl
from fastapi import APIRouter, HTTPException

from wingtrace.api.access import Viewer
from wingtrace.api.downloads import stored_table
from wingtrace.api.playback import ArrowResponse
from wingtrace.api.review import result_folder

router = APIRouter(prefix="/studies/{study_id}/jobs/{job_id}", tags=["jobs"])

_MOST_ROWS = 400_000


@router.get("/tables/{table}/drawn.arrow", response_class=ArrowResponse)
def rows_to_draw(job_id: str, table: str, access: Viewer, pair: str | None = None) -> ArrowResponse:
    """All the rows, or one pair's. Past 400,000 they are thinned evenly: download the table to have each."""
    rows = pl.scan_parquet(stored_table(result_folder(access, job_id), table), glob=False)
    if pair is not None:
        if "pair" not in rows.collect_schema():
            raise HTTPException(404, f"The table '{table}' has no pairs.")
        rows = rows.filter(pl.col("pair").cast(pl.String) == pair)
    count = rows.select(pl.len()).collect().item()
    if pair is not None and not count:
        raise HTTPException(404, f"The table '{table}' has no pair '{pair}'.")
    return ArrowResponse(rows.gather_every(max(1, math.ceil(count / _MOST_ROWS))).collect())
