from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import selectinload, undefer

from wingtrace.analysis.contract import validated
from wingtrace.analysis.reading_options import OPTIONS
from wingtrace.api.access import Access, Editor, Viewer
from wingtrace.api.downloads import Format, RowLimit, RowOffset, download, first_rows, stored_table
from wingtrace.api.schemas import DatasetOut, JobOut, Name
from wingtrace.errors import InputError
from wingtrace.projection.layers import layers_of
from wingtrace.store import bin, studies
from wingtrace.store.edits import current_edits, edited_folder
from wingtrace.store.models import Dataset, Job
from wingtrace.store.outputs import ImportRequest
from wingtrace.trajectory.edits import LABEL, Edits
from wingtrace.trajectory.tracks import TracksInfo

router = APIRouter(prefix="/studies/{study_id}", tags=["datasets"])


class DatasetChange(BaseModel):
    name: Name | None = None
    draft: Literal[False] | None = None


@router.post("/imports", status_code=202)
def start_import(body: ImportRequest, access: Editor) -> JobOut:
    if body.kind:
        validated(OPTIONS[body.kind], body.options)
    elif body.options:
        raise InputError("Reading options need a kind. Give the kind of the files.")
    with access.server.store.read() as session:
        studies.whole_uploads(session, access.study_id, body.files)
    return access.submit(Job(kind="import", name="import", lane="short", parameters=body.model_dump()))


@router.get("/datasets")
def list_datasets(access: Viewer) -> list[DatasetOut]:
    rows = select(Dataset).where(Dataset.study_id == access.study_id).order_by(Dataset.created)
    edits = current_edits(access.server.store, access.study_id)
    with access.server.store.read() as session:
        return [
            _described(access, row, edits)
            for row in session.scalars(rows.options(undefer("*"), selectinload(Dataset.files)))
        ]


@router.get("/datasets/{dataset_id}")
def get_dataset(dataset_id: str, access: Viewer) -> DatasetOut:
    with access.server.store.read() as session:
        dataset = session.get_one(Dataset, access.get(Dataset, dataset_id).id)
        return _described(access, dataset, current_edits(access.server.store, access.study_id))


@router.patch("/datasets/{dataset_id}", status_code=204)
def change_dataset(dataset_id: str, body: DatasetChange, access: Editor) -> None:
    access.get(Dataset, dataset_id)
    with access.server.store.write() as session:
        dataset = session.get_one(Dataset, dataset_id)
        dataset.name = body.name or dataset.name
        if dataset.draft and body.draft is False:
            studies.accept(session, dataset)


@router.delete("/datasets/{dataset_id}", status_code=204)
def delete_dataset(dataset_id: str, access: Editor, keep_files: bool = False) -> None:
    """Puts it in the bin. With `keep_files`, a draft goes at once and leaves its uploads for another reading."""
    dataset = access.get(Dataset, dataset_id)
    bin.throw_away(access.server.store, Dataset, dataset.id)
    if dataset.draft and keep_files:
        bin.purge(access.server.store, Dataset, dataset.id, keep_files=True)


@router.get("/datasets/{dataset_id}/tables/{table}.{format}", response_class=FileResponse)
def download_dataset_table(dataset_id: str, table: str, format: Format, access: Viewer) -> FileResponse:
    dataset = access.get(Dataset, dataset_id)
    return download(access, _table(access, dataset, table), dataset.name, format)


@router.get("/datasets/{dataset_id}/tables/{table}/rows")
def dataset_rows(
    dataset_id: str,
    table: str,
    access: Viewer,
    offset: RowOffset = 0,
    limit: RowLimit = 50,
) -> list[list[str | None]]:
    return first_rows(_table(access, access.get(Dataset, dataset_id), table), offset, limit)


def _table(access: Access, dataset: Dataset, name: str) -> Path:
    """Fixes come with the study's edits applied, labels included."""
    store, study = access.server.store, access.study_id
    if (dataset.kind, name) == ("tracks", "fixes"):
        edits = current_edits(store, study)
        folder = edited_folder(store, study, dataset.id, edits, labels=True)
        if reason := edits.expired(TracksInfo.load(folder).basis, dataset.name):
            raise InputError(reason)
        return stored_table(folder, name)
    return stored_table(store.dataset_path(study, dataset.id), name)


def _described(access: Access, dataset: Dataset, edits: Edits) -> DatasetOut:
    out = DatasetOut.model_validate(dict(DatasetOut.model_validate(dataset)) | {dataset.kind: dataset.info})
    if out.grid:
        out.layers = layers_of(out.grid)
    if out.tracks:
        folder = edited_folder(access.server.store, access.study_id, dataset.id, edits)
        out.tracks, out.edits = TracksInfo.load(folder), folder.name
        if reason := edits.expired(out.tracks.basis, dataset.name):
            out.tracks.notes.append(reason)
        if edits.labels and LABEL not in out.tracks.text_columns:
            out.tracks.text_columns.append(LABEL)
    return out
