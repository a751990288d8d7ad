from datetime import UTC, datetime

import polars as pl
from fastapi import APIRouter
from sqlalchemy import select

from wingtrace.api.access import Viewer
from wingtrace.api.downloads import stored_table
from wingtrace.errors import InputError
from wingtrace.process.weather import Weather, weather_requests
from wingtrace.store.edits import current_edits, edited_folder
from wingtrace.store.models import Dataset

router = APIRouter(prefix="/studies/{study_id}", tags=["weather"])


@router.get("/weather")
def get_weather(access: Viewer) -> Weather:
    """ERDDAP links and an ERA5 request that cover the study's tracks. The server fetches none of them."""
    store = access.server.store
    tracks = select(Dataset.id).where(Dataset.study_id == access.study_id, Dataset.kind == "tracks", ~Dataset.draft)
    edits = current_edits(store, access.study_id, labels=False)
    with store.read() as session:
        ids = session.scalars(tracks.where(Dataset.job_id.is_(None))).all() or session.scalars(tracks).all()
    paths = [stored_table(edited_folder(store, access.study_id, id, edits), "fixes") for id in ids]
    if not paths:
        raise InputError("This study has no tracks to get the weather for. Add tracks first.")
    fixes = pl.concat(pl.scan_parquet(path, glob=False).select("time", "lon", "lat", "flag") for path in paths)
    return weather_requests(fixes, datetime.now(UTC).date())
