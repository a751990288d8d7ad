"""Corrections of a recording or of 2D points. They are tied to its fingerprint, so they also serve a second upload."""

from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException

from wingtrace.api.access import Access, Editor, Viewer
from wingtrace.api.edits import Stroke
from wingtrace.api.review_frames import recording_of
from wingtrace.corrections import CORRECTED, Correction
from wingtrace.store.edits import correction_rows
from wingtrace.store.models import CorrectionRow, Dataset, new_id, now
from wingtrace.vision.names import camera_index

router = APIRouter(prefix="/studies/{study_id}", tags=["review"])


class CorrectionOut(Correction):
    stroke: str
    created: datetime
    mine: bool = False


@router.get("/datasets/{dataset_id}/corrections")
def list_corrections(dataset_id: str, access: Viewer) -> list[CorrectionOut]:
    """Oldest first."""
    fingerprint = _corrected(access, dataset_id).fingerprint
    with access.server.store.read() as session:
        return [
            CorrectionOut.model_validate(row).model_copy(update={"mine": row.user_id == access.user_id})
            for row in correction_rows(session, access.study_id)
            if row.recording == fingerprint
        ]


@router.post("/datasets/{dataset_id}/corrections", status_code=201)
def add_corrections(
    dataset_id: str, body: Annotated[list[Correction], Body(min_length=1, max_length=100_000)], access: Editor
) -> Stroke:
    """They apply to every analysis of this dataset that is started afterwards."""
    dataset = _corrected(access, dataset_id)
    cameras = [one["name"] if dataset.kind == "recording" else one for one in dataset.info["cameras"]]
    lone = dataset.kind == "recording" and len(cameras) == 1
    given = {name for one in body for name in (one.camera, one.to_camera) if name is not None}
    halves = [half.info.name for half in recording_of(access, dataset_id).streams[0].halves()] if lone else []
    known = {name: name if name in halves else cameras[camera_index(name, cameras, "a correction")] for name in given}
    stroke, first = new_id(), now()
    own = {"study_id": access.study_id, "user_id": access.user_id, "stroke": stroke, "recording": dataset.fingerprint}
    with access.server.store.write() as session:
        for place, one in enumerate(body):  # `created` keeps their order, however coarse the clock
            names = {"camera": known[one.camera], "to_camera": one.to_camera and known[one.to_camera]}
            session.add(CorrectionRow(**one.model_dump() | own | names, created=first + timedelta(microseconds=place)))
    return Stroke(stroke=stroke)


@router.delete("/corrections/{stroke}", status_code=204)
def undo_corrections(stroke: str, access: Editor) -> None:
    """Its rows are kept."""
    access.undo(CorrectionRow, stroke)


def _corrected(access: Access, dataset_id: str) -> Dataset:
    if (dataset := access.get(Dataset, dataset_id, whole=True)).kind not in CORRECTED:
        raise HTTPException(404, "Only recordings and 2D points have corrections.")
    return dataset
