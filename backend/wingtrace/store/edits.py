"""A study's edits in SQL, their snapshots for jobs, and its tracks as edited."""

import threading
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from wingtrace.corrections import Correction
from wingtrace.files import atomic, remove
from wingtrace.store.models import CorrectionRow, DeploymentRow, LabelRow, OverruleRow, now
from wingtrace.store.store import Store
from wingtrace.trajectory.deployments import Deployment, check_deployments
from wingtrace.trajectory.edits import Edits, Label, Overrule
from wingtrace.trajectory.tracks import Tracks

_KEPT_VERSIONS = 3
_editing = threading.Lock()


def deployment_rows(session: Session, study_id: str) -> Sequence[DeploymentRow]:
    """The order goes into the hash of the edits, so it is not left to a database's collation."""
    rows = session.scalars(select(DeploymentRow).filter_by(study_id=study_id, deleted=None))
    return sorted(rows, key=lambda row: (row.individual, row.start is not None, row.start, row.id))


def label_rows(session: Session, study_id: str) -> Sequence[LabelRow]:
    """Oldest first. Every stroke is a row of its own, so people who label at once cannot overwrite each other's."""
    rows = select(LabelRow).where(LabelRow.study_id == study_id, LabelRow.undone.is_(None))
    return session.scalars(rows.order_by(LabelRow.created, LabelRow.id)).all()


def correction_rows(session: Session, study_id: str) -> Sequence[CorrectionRow]:
    """Oldest first."""
    rows = select(CorrectionRow).filter_by(study_id=study_id, undone=None)
    return session.scalars(rows.order_by(CorrectionRow.created, CorrectionRow.id)).all()


def current_edits(store: Store, study_id: str, labels: bool = True, corrections: bool = False) -> Edits:
    with store.read() as session:
        overrules = select(OverruleRow).filter_by(study_id=study_id).order_by(OverruleRow.created, OverruleRow.id)
        return Edits(
            animals=[Deployment.model_validate(row) for row in deployment_rows(session, study_id)],
            overrules=[Overrule.model_validate(row) for row in session.scalars(overrules)],
            labels=[Label.model_validate(row) for row in label_rows(session, study_id)] if labels else [],
            corrections=list(map(Correction.model_validate, correction_rows(session, study_id))) if corrections else [],
        )


def check_animals(session: Session, study_id: str) -> None:
    check_deployments([Deployment.model_validate(row) for row in deployment_rows(session, study_id)])


def adopt_animals(session: Session, study_id: str, deployments: Sequence[Deployment]) -> None:
    """Merge an uploaded table.

    One without tags or times only adds attributes; otherwise its rows replace an animal's, which go to the bin.
    """
    earlier: dict[str, list[DeploymentRow]] = {}
    for row in deployment_rows(session, study_id):
        earlier.setdefault(row.individual, []).append(row)
    timed = any(one.tag or one.start or one.end for one in deployments)
    for one in deployments:
        rows = earlier.get(one.individual, [])
        known = {name: value for row in rows for name, value in row.attributes.items()}
        for row in rows:
            if timed:
                row.deleted = now()
            else:
                row.attributes = row.attributes | one.attributes
        if timed or not rows:
            session.add(DeploymentRow(study_id=study_id, **one.model_dump() | {"attributes": known | one.attributes}))
    check_animals(session, study_id)


def take_snapshot(store: Store, study_id: str) -> str:
    """Keep the edits as they are now, for a job. Returns their hash."""
    edits = current_edits(store, study_id, corrections=True)
    if (name := edits.fingerprint()) and not (path := store.snapshot_path(study_id, name)).exists():
        with atomic(path) as partial:
            partial.write_text(edits.model_dump_json(), encoding="utf-8")
    return name


def read_snapshot(store: Store, study_id: str, name: str) -> Edits:
    return Edits.model_validate_json(store.snapshot_path(study_id, name).read_bytes()) if name else Edits()


def edited_folder(store: Store, study_id: str, dataset_id: str, edits: Edits, labels: bool = False) -> Path:
    """A folder with the tracks as edited, made when first needed.

    The map adds labels itself, as they change so often.
    """
    folder = store.dataset_path(study_id, dataset_id)
    edits = edits.model_copy(update={"labels": edits.labels if labels else [], "corrections": []})
    if not (name := edits.fingerprint()):
        return folder
    with _editing:
        if not (edited := folder / "edited" / name[:24]).exists():
            for old in sorted(edited.parent.glob("*"), key=lambda path: path.stat().st_mtime)[: 1 - _KEPT_VERSIONS]:
                remove(old)
            with atomic(edited) as partial:
                edits.apply(Tracks.load(folder)).save(partial)
    return edited
